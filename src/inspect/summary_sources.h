// The places where each kind of code object states its kernels, for summary.cpp.
#pragma once

#include <unordered_map>

#include "inspect/summary.h"

namespace wavesmith::inspect {

struct CodeObject {
  explicit CodeObject(ByteView bytes);

  /// Null unless it is defined in a section.
  const elf::Symbol* find_symbol(std::string_view name) const;

  /// The symbol's size. Hand-written kernels often state none: those reach to the next function.
  uint64_t code_size(std::string_view name) const;

  elf::Object elf;
  object::Identity identity;

 private:
  std::unordered_map<std::string_view, const elf::Symbol*> symbols_;
  std::vector<std::pair<uint32_t, uint64_t>> function_starts_;  ///< Section and offset, sorted.
};

/// HSA code objects of every version, and Mesa's.
std::vector<KernelSummary> hsa_kernels(const CodeObject& code, const SummaryOptions& options);

std::vector<KernelSummary> pal_shaders(const CodeObject& code, const SummaryOptions& options);

}  // namespace wavesmith::inspect
