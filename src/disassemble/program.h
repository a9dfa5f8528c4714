// A code object, indexed for reading its code: the symbols of each section in order, its kernels,
// and the wave size at each place.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "codec/instruction.h"
#include "elf/object.h"
#include "object/format.h"

namespace wavesmith::disassemble {

inline constexpr size_t kWordSize = 4;

struct Place {
  uint32_t section = 0;
  uint64_t offset = 0;

  auto operator<=>(const Place&) const = default;
};

/// Tells whether the user asked for the code under a symbol. If empty, all is wanted.
using SymbolFilter = std::function<bool(std::string_view name)>;

class Program {
 public:
  /// The bytes must outlive it. Throws Error.
  static Program read(ByteView code_object);

  /// Bare code, as the .text of an object with no symbols.
  static Program from_code(ByteView code, const Target& target);

  // Symbols are held by address.
  Program(Program&&) = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const elf::Object& object() const { return object_; }
  const elf::Section& section(uint32_t index) const { return object_.sections[index]; }
  const object::Format& format() const { return identity_.format; }
  bool is_linked() const { return object_.type != ET_REL; }

  /// In the wave size of most of its kernels, which is also taken for code outside them.
  const Target& target() const { return identity_.target; }

  /// In the wave size of the kernel that the place is in.
  Target target_at(Place place) const;

  /// Those with a name, by offset and then by name.
  std::span<const elf::Symbol* const> symbols_in(uint32_t section) const {
    return symbols_[section];
  }

  /// The symbols whose value is this place.
  std::span<const elf::Symbol* const> symbols_at(Place place) const;

  /// Where an address of a linked file lies. The end of a section counts as within it.
  std::optional<Place> place_of(uint64_t address) const;

  bool is_descriptor(const elf::Symbol& symbol) const;

  /// Where the code of a descriptor's kernel begins.
  std::optional<Place> entry_of(const elf::Symbol& descriptor) const;

  /// True if an amd_kernel_code_t comes before the symbol's code.
  bool has_kernel_code(const elf::Symbol& symbol) const;

 private:
  Program(elf::Object object, object::Identity identity);

  void find_wave_sizes();
  void find_pal_wave_sizes();

  elf::Object object_;
  object::Identity identity_;
  std::vector<std::vector<const elf::Symbol*>> symbols_;
  std::map<Place, bool> wave32_from_;  ///< An entry for each kernel and function.
};

inline bool is_code(const elf::Section& section) {
  return (section.flags & SHF_EXECINSTR) != 0 && section.type == SHT_PROGBITS;
}

/// From the start of a branch to its target, in bytes; nothing for other instructions.
inline std::optional<int64_t> branch_distance(const Instruction& instruction) {
  const std::span<const Operand> operands = instruction.shape().positional();
  if (operands.empty() || operands.back().kind != OperandKind::Branch) return std::nullopt;
  const int64_t words = sign_extend(operands.back().bits.get(instruction.bits), 16);
  return (words + 1) * static_cast<int64_t>(kWordSize);
}

}  // namespace wavesmith::disassemble
