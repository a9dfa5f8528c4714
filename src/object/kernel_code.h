// amd_kernel_code_t: the 256-byte header before a kernel's code, in code object v2 and for Mesa.
#pragma once

#include <array>
#include <span>
#include <string>

#include "object/format.h"
#include "support/bits.h"

namespace wavesmith::object {

inline constexpr size_t kKernelCodeSize = 256;

using KernelCodeBytes = std::array<uint8_t, kKernelCodeSize>;

struct KernelCodeField {
  std::string_view name;
  uint8_t offset;
  BitField bits;
  std::string_view alias;
  bool is_signed = false;
};

/// In the order in which they are printed.
std::span<const KernelCodeField> kernel_code_fields();

/// By name or alias; null if there is none.
const KernelCodeField* find_kernel_code_field(std::string_view name);

class KernelCode {
 public:
  /// With the defaults.
  KernelCode(const Format& format, const Target& target);
  explicit KernelCode(const KernelCodeBytes& bytes) : bytes_(bytes) {}

  int64_t get(const KernelCodeField& field) const;

  /// For a name that is known to exist.
  int64_t get(std::string_view name) const { return get(*find_kernel_code_field(name)); }

  /// Keeps the bits that fit, and returns false if that is not all of them.
  bool set(const KernelCodeField& field, int64_t value);

  /// Throws Error if the field's value asks for a mode that the target is not in.
  void check(const KernelCodeField& field, const Target& target) const;

  /// True if the printed fields give these bytes again: no reserved bit differs from its default.
  bool is_printable(const Format& format, const Target& target) const;

  /// A line for each field, without the first and last lines of the block.
  void print(std::string& out, std::string_view indent) const;

  const KernelCodeBytes& bytes() const { return bytes_; }

 private:
  KernelCodeBytes bytes_{};
};

}  // namespace wavesmith::object
