// Pieces begin at typed or global symbols and at kernel entries. Other symbols are only labels.
#include "disassemble/pieces.h"

#include <algorithm>
#include <set>

#include "codec/decoder.h"
#include "link/layout.h"
#include "object/descriptor.h"
#include "object/kernel_code.h"

namespace wavesmith::disassemble {
namespace {

/// Lists symbols by their index, which no source can state.
constexpr uint32_t kAddressSignificance = 0x6fff4c03;

std::set<Place> kernel_entries(const Program& program) {
  std::set<Place> entries;
  for (const elf::Symbol& symbol : program.object().symbols) {
    if (program.has_kernel_code(symbol)) entries.insert({symbol.section, symbol.value});
    if (!program.is_descriptor(symbol)) continue;
    if (const std::optional<Place> entry = program.entry_of(symbol)) entries.insert(*entry);
  }
  return entries;
}

/// Of several symbols at one place, the one that says most about it.
unsigned importance(const Program& program, const elf::Symbol* symbol) {
  if (symbol == nullptr) return 0;
  if (program.is_descriptor(*symbol) || program.has_kernel_code(*symbol)) return 4;
  if (symbol->type == STT_FUNC) return 3;
  return symbol->type == STT_NOTYPE ? 1 : 2;
}

void split_section(const Program& program, uint32_t index, const std::set<Place>& entries,
                   std::vector<Piece>& pieces) {
  const elf::Section& section = program.section(index);
  std::map<uint64_t, const elf::Symbol*> starts{{0, nullptr}, {section.size, nullptr}};
  for (const elf::Symbol* symbol : program.symbols_in(index)) {
    const bool is_label = symbol->type == STT_NOTYPE && symbol->binding == STB_LOCAL &&
                          !entries.contains({index, symbol->value});
    if (is_label || symbol->value >= section.size) continue;
    const elf::Symbol*& chosen = starts[symbol->value];
    if (importance(program, symbol) > importance(program, chosen)) chosen = symbol;
    if (program.is_descriptor(*symbol)) {
      starts.try_emplace(symbol->value + object::kDescriptorSize);
    } else if (is_code(section) && symbol->type == STT_OBJECT &&
               lies_within(symbol->value, symbol->size, section.size)) {
      starts.try_emplace(symbol->value + symbol->size);
    }
  }
  for (auto at = starts.begin(); at != starts.end();) {
    const auto [start, symbol] = *at++;
    pieces.push_back({.section = index,
                      .start = start,
                      .end = at == starts.end() ? start : at->first,
                      .symbol = symbol,
                      .is_code = is_code(section) && (!symbol || symbol->type != STT_OBJECT),
                      .is_kernel = entries.contains({index, start})});
  }
}

}  // namespace

bool is_generated(const Program& program, const elf::Section& section) {
  constexpr uint32_t kTables[] = {SHT_NULL, SHT_DYNSYM,   SHT_STRTAB,  SHT_REL,
                                  SHT_RELA, SHT_GNU_HASH, SHT_DYNAMIC, SHT_HASH};
  return section.type == kAddressSignificance || std::ranges::count(kTables, section.type) != 0 ||
         (program.is_linked() && section.name == link::kRelroPadding);
}

bool is_debug(const elf::Section& section) {
  return section.name.starts_with(".debug") && (section.flags & SHF_ALLOC) == 0;
}

std::vector<Piece> split_into_pieces(const Program& program) {
  const std::set<Place> entries = kernel_entries(program);
  std::vector<Piece> pieces;
  for (uint32_t index = 1; index < program.object().sections.size(); ++index) {
    if (!is_generated(program, program.section(index))) {
      split_section(program, index, entries, pieces);
    }
  }
  return pieces;
}

size_t piece_index(std::span<const Piece> pieces, Place place) {
  return std::ranges::upper_bound(pieces, place, {}, &Piece::place) - pieces.begin() - 1;
}

size_t undecoded_size(const Instruction& attempt, size_t available) {
  return std::min<size_t>(attempt.form != nullptr ? attempt.shape().size : kWordSize, available);
}

Sweep::Sweep(const Program& program, const Piece& piece)
    : target_(program.target_at(piece.place())),
      data_(program.section(piece.section).data),
      symbols_(program.symbols_in(piece.section)),
      at_(piece.start),
      end_(piece.end) {
  if (piece.symbol != nullptr && program.has_kernel_code(*piece.symbol)) {
    at_ = std::min(at_ + object::kKernelCodeSize, end_);
  }
  symbols_ = {std::ranges::upper_bound(symbols_, at_, {}, &elf::Symbol::value), symbols_.end()};
}

uint64_t Sweep::limit() {
  while (!symbols_.empty() && symbols_[0]->value <= at_) symbols_ = symbols_.subspan(1);
  return symbols_.empty() ? end_ : std::min(end_, symbols_[0]->value);
}

void Sweep::read(uint64_t offset, Item& item) {
  const uint64_t room = limit() - offset;
  item.offset = offset;
  item.decoded = decode(target_, data_.subspan(offset, room), item.instruction);
  item.size = item.decoded ? item.instruction.size : undecoded_size(item.instruction, room);
}

/// An item must start at any word that none of the words before it would reach over, if an item
/// started there. The search for such a word goes back from the offset, and seldom far.
void Sweep::skip_to(uint64_t offset) {
  Item item;
  uint64_t start = offset;
  for (uint64_t word = offset; word > at_ && start - word < kMaxInstructionBytes - kWordSize;) {
    word -= kWordSize;
    read(word, item);
    if (item.end() > start) start = word;
  }
  at_ = start;
  while (at_ < offset) next(item);
}

bool Sweep::next(Item& item) {
  if (at_ >= end_) return false;
  read(at_, item);
  at_ += item.size;
  return true;
}

}  // namespace wavesmith::disassemble
