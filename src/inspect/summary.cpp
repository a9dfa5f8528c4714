#include "inspect/summary.h"

#include <algorithm>

#include "elf/reader.h"
#include "inspect/summary_sources.h"
#include "support/demangle.h"

namespace wavesmith::inspect {

CodeObject::CodeObject(ByteView bytes)
    : elf(elf::read_object(bytes)), identity(object::identify(elf)) {
  symbols_.reserve(elf.symbols.size());
  for (const elf::Symbol& symbol : elf.symbols) {
    if (!symbol.in_section()) continue;
    symbols_.emplace(symbol.name, &symbol);
    if (symbol.type == STT_FUNC || symbol.type == elf::kSymbolTypeHsaKernel) {
      function_starts_.emplace_back(symbol.section, symbol.value);
    }
  }
  std::ranges::sort(function_starts_);
}

const elf::Symbol* CodeObject::find_symbol(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : found->second;
}

uint64_t CodeObject::code_size(std::string_view name) const {
  const elf::Symbol* symbol = find_symbol(name);
  if (symbol == nullptr) return 0;
  if (symbol->size != 0) return symbol->size;
  const auto next =
      std::ranges::upper_bound(function_starts_, std::pair(symbol->section, symbol->value));
  const bool is_last = next == function_starts_.end() || next->first != symbol->section;
  const uint64_t end = is_last ? elf.sections[symbol->section].size : next->second;
  return end - std::min(end, symbol->value);
}

CodeObjectSummary summarize(ByteView code_object, const SummaryOptions& options) {
  const CodeObject code(code_object);
  const bool is_pal = code.identity.format.os == object::Os::Pal;
  CodeObjectSummary summary{code.identity, (is_pal ? pal_shaders : hsa_kernels)(code, options)};
  for (KernelSummary& kernel : summary.kernels) kernel.demangled_name = demangle(kernel.name);
  return summary;
}

}  // namespace wavesmith::inspect
