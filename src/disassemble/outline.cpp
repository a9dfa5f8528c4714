// Chooses the pieces, and then marks the places that they refer to.
#include "disassemble/outline.h"

#include <algorithm>

#include "elf/relocation.h"

namespace wavesmith::disassemble {
namespace {

/// What must be added to the encoded fields to give the bytes; nothing if adding is not enough.
std::optional<object::DescriptorBytes> extra_bits(const object::KernelDescriptor& fields,
                                                  object::DescriptorBytes bytes) try {
  const object::DescriptorBytes encoded = fields.encode();
  store(&bytes[object::kEntryOffsetPosition], int64_t{0});
  for (size_t i = 0; i < bytes.size(); ++i) {
    if ((encoded[i] & ~bytes[i]) != 0) return std::nullopt;
    bytes[i] ^= encoded[i];
  }
  return bytes;
} catch (const object::FieldError&) {
  return std::nullopt;
}

}  // namespace

Outline::Outline(const Program& program, const OutlineOptions& options)
    : program_(program),
      names_(program),
      pieces_(split_into_pieces(program)),
      references_(find_references(program, pieces_, options.got, options.threads)),
      portable_(options.portable),
      excerpt_(options.wanted != nullptr),
      included_(pieces_.size()) {
  choose_pieces(options);
  place_marks();
  for (const Piece& piece : pieces_) {
    if (piece.symbol != nullptr && program.is_descriptor(*piece.symbol)) add_block(piece);
  }
}

void Outline::choose_pieces(const OutlineOptions& options) {
  if (excerpt_) return choose_excerpt(options.wanted);
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const elf::Section& section = program_.section(pieces_[i].section);
    included_[i] = (options.keep_debug || !is_debug(section)) &&
                   (options.got == Got::Data || !is_got(program_, section));
  }
}

void Outline::choose_excerpt(const SymbolFilter& wanted) {
  std::vector<size_t> waiting;
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const Piece& piece = pieces_[i];
    std::string_view name = piece.symbol != nullptr ? piece.symbol->name : "";
    const bool is_descriptor = piece.symbol != nullptr && program_.is_descriptor(*piece.symbol);
    if (is_descriptor) name.remove_suffix(object::kDescriptorSuffix.size());
    if (program_.section(piece.section).name == ".note" ||
        ((is_descriptor || piece.is_code) && !name.empty() && wanted(name))) {
      waiting.push_back(i);
    }
  }
  while (!waiting.empty()) {
    const size_t index = waiting.back();
    waiting.pop_back();
    if (included_[index]) continue;
    included_[index] = true;
    std::ranges::copy(needs_of(index), std::back_inserter(waiting));
  }
}

std::vector<size_t> Outline::needs_of(size_t index) const {
  const Piece& piece = pieces_[index];
  const Place end{piece.section, piece.end};
  std::vector<size_t> needs;
  const auto need = [&](Place place) {
    if (!is_generated(program_, program_.section(place.section))) {
      needs.push_back(piece_index(pieces_, place));
    }
  };
  const auto& [fields, branches, unfollowed, got] = references_;
  for (auto at = fields.lower_bound(piece.place()); at != fields.end() && at->first < end; ++at) {
    const elf::Symbol* symbol = at->second.symbol;
    if (symbol == nullptr) need(at->second.place);
    if (symbol != nullptr && symbol->in_section()) need({symbol->section, symbol->value});
    if (at->second.anchor) need({piece.section, *at->second.anchor});
  }
  auto branch = std::ranges::lower_bound(branches, piece.place(), {}, &Branch::from);
  for (; branch != branches.end() && branch->from < end; ++branch)
    need({piece.section, branch->to});
  if (piece.symbol != nullptr && piece.symbol->size > piece.end - piece.start) {
    const size_t last = piece_index(pieces_, {piece.section, piece.start + piece.symbol->size - 1});
    for (size_t next = index + 1; next <= last; ++next) needs.push_back(next);
  }
  return needs;
}

bool Outline::includes(const elf::Symbol& symbol) const {
  if (symbol.type == STT_SECTION || symbol.type == STT_FILE) return false;
  if (referenced_.contains(&symbol)) return true;
  if (symbol.name.empty()) return false;
  if (!symbol.in_section()) return !excerpt_;
  return !is_generated(program_, program_.section(symbol.section)) &&
         included_[piece_index(pieces_, {symbol.section, symbol.value})];
}

void Outline::add_label(Place place) {
  if (names_.local_at(place) == nullptr) marks_.push_back({place, Mark::Kind::Label});
}

void Outline::place_marks() {
  for (const auto& [field, reference] : references_.fields) {
    const Piece& piece = pieces_[piece_index(pieces_, field)];
    if (!includes(piece)) continue;
    if (reference.symbol == nullptr) {
      add_label(reference.place);
    } else if (reference.symbol != program_.object().symbols.data()) {
      referenced_.insert(reference.symbol);
    }
    if (reference.anchor && piece.is_code) add_label({field.section, *reference.anchor});
  }
  for (const auto& [from, to] : references_.branches) add_label({from.section, to});
  for (const elf::Symbol& symbol : program_.object().symbols) {
    if (!symbol.in_section() || !includes(symbol)) continue;
    marks_.push_back({{symbol.section, symbol.value}, Mark::Kind::Symbol, &symbol});
    if (symbol.size != 0 &&
        lies_within(symbol.value, symbol.size, program_.section(symbol.section).size)) {
      marks_.push_back(
          {{symbol.section, symbol.value + symbol.size}, Mark::Kind::EndOfSymbol, &symbol});
    }
  }
  std::ranges::sort(marks_);
  marks_.erase(std::unique(marks_.begin(), marks_.end()), marks_.end());
}

std::span<const Mark> Outline::marks_in(const Piece& piece) const {
  const auto first_from = [&](Place place) {
    return std::ranges::lower_bound(marks_, Mark{place, Mark::Kind::Symbol});
  };
  const bool is_last = piece.start == piece.end;
  return {first_from(piece.place()),
          first_from(is_last ? Place{piece.section + 1, 0} : Place{piece.section, piece.end})};
}

/// The symbol that a block would name; null if a block would not give both symbols as they are.
const elf::Symbol* Outline::entry_symbol(const elf::Symbol& descriptor) const {
  const std::optional<Place> place = program_.entry_of(descriptor);
  if (!place || descriptor.size != object::kDescriptorSize || names_.of(descriptor).is_stand_in ||
      !is_code(program_.section(place->section))) {
    return nullptr;
  }
  const std::string_view name =
      descriptor.name.substr(0, descriptor.name.size() - object::kDescriptorSuffix.size());
  const uint8_t visibility =
      descriptor.visibility() == STV_DEFAULT ? STV_PROTECTED : descriptor.visibility();
  for (const elf::Symbol* symbol : program_.symbols_at(*place)) {
    if (symbol->name == name && !names_.of(*symbol).is_stand_in &&
        symbol->binding == descriptor.binding && symbol->visibility() == visibility) {
      return symbol;
    }
  }
  return nullptr;
}

void Outline::add_block(const Piece& piece) {
  const elf::Symbol* entry = entry_symbol(*piece.symbol);
  const auto first = references_.fields.lower_bound(piece.place());
  const auto last = references_.fields.lower_bound({piece.section, piece.end});
  const auto is_inside = [&](const Mark& mark) {
    return mark.place.offset > piece.start && mark.place.offset < piece.end;
  };
  if (entry == nullptr || piece.end - piece.start != object::kDescriptorSize ||
      std::distance(first, last) != 1 || first->second.kind != Reference::Kind::Relocated ||
      first->second.type != elf::reloc::kRel64 || std::ranges::any_of(marks_in(piece), is_inside)) {
    return;
  }
  const auto bytes =
      load<object::DescriptorBytes>(&program_.section(piece.section).data[piece.start]);
  const auto fields =
      object::KernelDescriptor::decode(bytes, program_.target(), program_.format().version);
  const std::optional<object::DescriptorBytes> extra = extra_bits(fields, bytes);
  if (extra && (!portable_ || *extra == object::DescriptorBytes{})) {
    blocks_.emplace(piece.symbol, KernelBlock{entry, fields, *extra});
    entry_visibility_[entry] = piece.symbol->visibility();
  }
}

const KernelBlock* Outline::block_of(const elf::Symbol* descriptor) const {
  const auto found = blocks_.find(descriptor);
  return found != blocks_.end() ? &found->second : nullptr;
}

uint8_t Outline::declared_binding(const elf::Symbol& symbol) const {
  // The linker made it local; only a global can have an entry in the global offset table.
  const bool was_global = program_.is_linked() && symbol.binding == STB_LOCAL &&
                          symbol.visibility() == STV_HIDDEN && !names_.of(symbol).is_stand_in;
  return was_global ? STB_GLOBAL : symbol.binding;
}

uint8_t Outline::declared_visibility(const elf::Symbol& symbol) const {
  // A block copies its entry's visibility to the descriptor, and then protects the entry.
  const auto found = entry_visibility_.find(&symbol);
  return found != entry_visibility_.end() ? found->second : symbol.visibility();
}

}  // namespace wavesmith::disassemble
