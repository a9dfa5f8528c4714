// Quotes make almost any name a symbol, but they have no escapes.
#include "disassemble/names.h"

#include <algorithm>
#include <unordered_set>

#include "disassemble/proofreader.h"

namespace wavesmith::disassemble {
namespace {

constexpr std::string_view kStandIn = ".wavesmith.";

bool fits_in_quotes(std::string_view name) {
  return !name.empty() && std::ranges::none_of(as_bytes(name), [](uint8_t byte) {
    return byte < ' ' || byte == 0x7f || byte == '"' || byte == '\\';
  });
}

/// True for the names that the assembler defines, or treats in a way of their own.
bool is_reserved(const Program& program, const elf::Symbol& symbol) {
  const std::string_view name = symbol.name;
  if (name.starts_with(".L")) {
    // A compiler's ".L.str" stays in a relocatable file for the sake of its relocations.
    return program.is_linked() || !name.starts_with(".L.") || symbol.binding != STB_LOCAL ||
           !symbol.in_section() || (program.section(symbol.section).flags & SHF_MERGE) == 0;
  }
  constexpr std::string_view kPrefixes[] = {".wavesmith", ".amdgcn.", ".option.", ".kernel.",
                                            "UC_VERSION_"};
  return name == "." || std::ranges::any_of(kPrefixes, [&](std::string_view prefix) {
           return name.starts_with(prefix);
         });
}

}  // namespace

Names::Names(const Program& program)
    : program_(program),
      symbols_(program.object().symbols.size()),
      sections_(program.object().sections.size()) {
  std::unordered_set<std::string_view> taken;
  for (uint32_t index = 1; index < sections_.size(); ++index) {
    const elf::Section& section = program.section(index);
    if (first_code_section_ == 0 && is_code(section)) first_code_section_ = index;
    taken.insert(section.name);
    sections_[index] = fits_in_quotes(section.name) && !section.name.starts_with(kStandIn)
                           ? Name{symbol_text(section.name)}
                           : Name{strformat("{}section{}", kStandIn, index), true};
  }
  Proofreader proofreader;
  // Globals come last in the table, and have the first claim to their names.
  for (size_t index = symbols_.size() - 1; index > 0; --index) {
    const elf::Symbol& symbol = program.object().symbols[index];
    if (symbol.type == STT_SECTION || symbol.type == STT_FILE) continue;
    Name& name = symbols_[index];
    if (!fits_in_quotes(symbol.name) || is_reserved(program, symbol) ||
        !taken.insert(symbol.name).second) {
      name = {strformat("{}symbol{}", kStandIn, index), true};
      continue;
    }
    name.text = symbol_text(symbol.name);
    if (name.text[0] != '"' && !proofreader.reads_as_symbol(program.target(), name.text)) {
      name.text = strformat("\"{}\"", symbol.name);
    }
  }
}

const Name& Names::of(const elf::Symbol& symbol) const {
  if (symbol.type == STT_SECTION && symbol.in_section()) return sections_[symbol.section];
  return symbols_[&symbol - program_.object().symbols.data()];
}

const elf::Symbol* Names::local_at(Place place) const {
  for (const elf::Symbol* symbol : program_.symbols_at(place)) {
    if (symbol->binding == STB_LOCAL && symbol->visibility() == STV_DEFAULT &&
        !of(*symbol).text.empty()) {
      return symbol;
    }
  }
  return nullptr;
}

std::string Names::of(Place place) const {
  if (const elf::Symbol* symbol = local_at(place)) return of(*symbol).text;
  const uint64_t address = program_.section(place.section).address + place.offset;
  return place.section == first_code_section_ ? strformat(".L{:x}", address)
                                              : strformat(".L{}_{:x}", place.section, address);
}

}  // namespace wavesmith::disassemble
