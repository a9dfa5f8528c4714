// Decodes a program's routines for analysis, and resolves their relocations.
#pragma once

#include <unordered_map>
#include <vector>

#include "analysis/resources.h"
#include "program/program.h"

namespace wavesmith::analysis {

/// The default limit on the size of one function. Analysis takes about 17 times that in memory.
inline constexpr uint64_t kDefaultMaxCodeSize = uint64_t{16} << 20;

class ProgramCode final : private AddressResolver {
 public:
  /// The program must outlive this object, which must outlive the functions it decodes. Throws
  /// Error, for example if a routine is larger than `max_code_size`.
  explicit ProgramCode(const program::Program& program,
                       uint64_t max_code_size = kDefaultMaxCodeSize);
  ProgramCode(const ProgramCode&) = delete;
  ProgramCode& operator=(const ProgramCode&) = delete;

  const program::Program& program() const { return program_; }

  Function decode(const program::Routine& routine) const;

  /// The resource usage of each routine, with its callees.
  std::vector<TotalUsage> measure() const;

 private:
  std::optional<uint32_t> literal(Address place, uint32_t stored) const override;
  std::optional<Address> pointer(Address place) const override;
  Address branch_target(Address branch, Address encoded) const override;

  const program::Program& program_;
  std::unordered_map<Address, const elf::Relocation*> relocations_;  ///< In code and constant data.
};

}  // namespace wavesmith::analysis
