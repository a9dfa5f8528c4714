// A relocatable file lists its references. In a linked one, most must be worked out from the code
// and the descriptors.
#include "disassemble/references.h"

#include <algorithm>

#include "disassemble/code_scan.h"
#include "elf/relocation.h"
#include "object/descriptor.h"
#include "support/parallel.h"

namespace wavesmith::disassemble {
namespace {

using Kind = Reference::Kind;
namespace reloc = elf::reloc;

bool is_preemptible(const elf::Symbol& symbol) {
  return symbol.binding != STB_LOCAL && symbol.visibility() == STV_DEFAULT;
}

/// Bytes of code that are worth a thread's while.
constexpr size_t kBatchSize = 64 << 10;

class Finder {
 public:
  Finder(const Program& program, std::span<const Piece> pieces, Got got)
      : program_(program), pieces_(pieces), got_(got) {}

  References find(unsigned threads) {
    const auto batches = batches_of(pieces_, kBatchSize, [](const Piece& piece) {
      return piece.is_code ? piece.end - piece.start : 0;
    });
    run_in_order(batches.size(), threads, [&](size_t index) -> Delivery {
      return [this, batch = batches[index], scans = scan_code(program_, batches[index])] {
        for (size_t i = 0; i < batch.size(); ++i) add_piece(batch[i], scans[i]);
      };
    });
    for (uint32_t index = 1; index < program_.object().sections.size(); ++index) {
      const elf::Section& section = program_.section(index);
      if (!can_hold_label(index)) continue;
      for (const elf::Relocation& relocation : section.relocations) {
        const Place field{index, relocation.offset};
        program_.is_linked() ? add_dynamic(field, relocation) : add_static(field, relocation);
      }
    }
    return std::move(found_);
  }

 private:
  bool can_hold_label(uint32_t index) const {
    const elf::Section& section = program_.section(index);
    return !is_generated(program_, section) && (got_ == Got::Data || !is_got(program_, section));
  }

  const elf::Relocation* relocation_at(Place place) const {
    const std::vector<elf::Relocation>& all = program_.section(place.section).relocations;
    const auto found = std::ranges::lower_bound(all, place.offset, {}, &elf::Relocation::offset);
    return found != all.end() && found->offset == place.offset ? &*found : nullptr;
  }

  void add_piece(const Piece& piece, const CodeScan& scan) {
    found_.branches.insert(found_.branches.end(), scan.branches.begin(), scan.branches.end());
    for (const auto& [place, sum] : scan.pc_reads) {
      if (!sum || !add_sum(piece.section, *sum) || sum->pc_survives)
        found_.unfollowed.insert(place);
    }
    if (piece.symbol == nullptr || !program_.is_descriptor(*piece.symbol)) return;
    const Place field{piece.section, piece.start + object::kEntryOffsetPosition};
    anchors_[field] = piece.start;
    if (const auto entry = program_.entry_of(*piece.symbol); entry && program_.is_linked()) {
      add_linked(field, reloc::kRel64, *entry, piece.start);
    }
  }

  /// False if the sum leads to nothing that source can name.
  bool add_sum(uint32_t index, const AddressSum& sum) {
    const elf::Section& section = program_.section(index);
    if (!program_.is_linked() && relocation_at({index, sum.low}) != nullptr) {
      anchors_[{index, sum.low}] = sum.anchor;
      if (sum.high) anchors_[{index, *sum.high}] = sum.anchor;
      return true;
    }
    const uint64_t offset = sum.anchor + sum.distance;
    if (program_.is_linked() && !sum.subtracted && sum.bias == 0) {
      const std::optional<Place> target = program_.place_of(section.address + offset);
      if (!target) return false;
      const uint32_t low_type = sum.low_size == kWordSize ? reloc::kRel32Lo : reloc::kRel64;
      return add_linked({index, sum.low}, low_type, *target, sum.anchor) &&
             (!sum.high || add_linked({index, *sum.high}, reloc::kRel32Hi, *target, sum.anchor));
    }
    if (offset > section.size) return false;
    Reference reference{.kind = Kind::Difference,
                        .size = sum.low_size,
                        .place = {index, offset},
                        .addend = -sum.bias,
                        .anchor = sum.anchor,
                        .negated = sum.subtracted};
    add_once({index, sum.low}, reference);
    reference.high_half = true;
    if (sum.high) add_once({index, *sum.high}, reference);
    return true;
  }

  void add_once(Place field, const Reference& reference) {
    if (!found_.fields.contains(field)) found_.fields.emplace(field, reference);
  }

  /// Names a place of a linked file by a symbol there, or by the data object around it.
  Reference linked_reference(uint32_t type, Place target) const {
    Reference reference{.kind = Kind::Relocated,
                        .size = elf::find_relocation_kind(type)->size,
                        .type = type,
                        .place = target};
    const Piece& piece = pieces_[piece_index(pieces_, target)];
    const elf::Symbol* symbol = piece.symbol;
    const uint64_t within = target.offset - piece.start;
    if (symbol != nullptr && !is_preemptible(*symbol) &&
        (within == 0 || (!piece.is_code && within < symbol->size))) {
      reference.symbol = symbol;
      reference.addend = static_cast<int64_t>(within);
    }
    return reference;
  }

  bool add_linked(Place field, uint32_t type, Place target, uint64_t anchor) {
    if (got_ == Got::Generated && is_got(program_, program_.section(target.section))) {
      const elf::Symbol* symbol = got_symbol(target);
      if (symbol == nullptr) return false;
      found_.got[target.offset] = symbol;
      const uint32_t through_got = type == reloc::kRel32Lo   ? reloc::kGotPcRel32Lo
                                   : type == reloc::kRel32Hi ? reloc::kGotPcRel32Hi
                                                             : reloc::kGotPcRel;
      add_once(field, {.kind = Kind::Relocated,
                       .size = kWordSize,
                       .type = through_got,
                       .symbol = symbol,
                       .anchor = anchor});
      return true;
    }
    if (!can_hold_label(target.section)) return false;
    Reference reference = linked_reference(type, target);
    reference.anchor = anchor;
    add_once(field, reference);
    return true;
  }

  /// The symbol whose address the loader puts into this entry; null if source cannot ask for it.
  const elf::Symbol* got_symbol(Place entry) const {
    const elf::Relocation* relocation = relocation_at(entry);
    if (relocation == nullptr) return nullptr;
    if (relocation->type == reloc::kAbs64) return &program_.object().symbols[relocation->symbol];
    const std::optional<Place> target = program_.place_of(relocation->addend);
    if (!target) return nullptr;
    for (const elf::Symbol* symbol : program_.symbols_at(*target)) {
      if (symbol->visibility() != STV_DEFAULT) return symbol;
    }
    return nullptr;
  }

  void add_dynamic(Place field, const elf::Relocation& relocation) {
    if ((program_.section(field.section).flags & SHF_WRITE) == 0) return;
    if (relocation.type == reloc::kAbs64) {
      add_once(field, {.kind = Kind::Relocated,
                       .size = sizeof(uint64_t),
                       .type = reloc::kAbs64,
                       .symbol = &program_.object().symbols[relocation.symbol],
                       .addend = relocation.addend});
    } else if (relocation.type == reloc::kRelative64) {
      const std::optional<Place> target = program_.place_of(relocation.addend);
      if (target && can_hold_label(target->section)) {
        add_once(field, linked_reference(reloc::kAbs64, *target));
      }
    }
  }

  void add_static(Place field, const elf::Relocation& relocation) {
    const elf::RelocationKind* kind = elf::find_relocation_kind(relocation.type);
    const elf::Symbol& symbol = program_.object().symbols[relocation.symbol];
    Reference reference{.size = kind != nullptr ? kind->size : uint8_t{0},
                        .type = relocation.type,
                        .symbol = &symbol,
                        .addend = relocation.addend,
                        .relocation = &relocation};
    if (kind != nullptr && relocation.symbol != 0 && has_expression(field, relocation, *kind)) {
      const auto anchor = anchors_.find(field);
      if (anchor != anchors_.end() && kind->measure != elf::Measure::Address) {
        reference.anchor = anchor->second;
        reference.addend = static_cast<int64_t>(anchor->second - field.offset + relocation.addend);
      }
      if (symbol.type != STT_SECTION || aim_at_label(reference)) reference.kind = Kind::Relocated;
    }
    found_.fields.emplace(field, reference);
  }

  /// False if an assembler would make something else of the expression.
  bool has_expression(Place field, const elf::Relocation& relocation,
                      const elf::RelocationKind& kind) const {
    const elf::Symbol& symbol = program_.object().symbols[relocation.symbol];
    const ByteView data = program_.section(field.section).data;
    if (kind.size == 0 || kind.measure == elf::Measure::LoadAddress ||
        symbol.section == elf::kAbsoluteSection ||
        !lies_within(field.offset, kind.size, data.size())) {
      return false;
    }
    if (kind.measure == elf::Measure::Branch) {
      return symbol.in_section() && symbol.binding != STB_LOCAL;
    }
    const auto is_set = [](uint8_t byte) { return byte != 0; };
    if (!program_.object().addends_in_place &&
        std::ranges::any_of(data.subspan(field.offset, kind.size), is_set)) {
      return false;
    }
    if (!symbol.in_section() || symbol.binding != STB_LOCAL) return true;
    // Of a local target, an assembler keeps the symbol only where a linker may merge its section.
    const bool merged = (program_.section(symbol.section).flags & SHF_MERGE) != 0;
    if (symbol.type != STT_SECTION) return merged && relocation.addend != 0;
    return !merged || kind.measure == elf::Measure::Address;
  }

  /// Turns a section and an addend into a place.
  bool aim_at_label(Reference& reference) const {
    const elf::Symbol& base = *reference.symbol;
    const auto offset = static_cast<uint64_t>(reference.addend);
    if (!base.in_section() || !can_hold_label(base.section) ||
        offset > program_.section(base.section).size) {
      return false;
    }
    reference.place = {base.section, offset};
    reference.symbol = nullptr;
    reference.addend = 0;
    return true;
  }

  const Program& program_;
  std::span<const Piece> pieces_;
  Got got_;
  References found_;
  std::map<Place, uint64_t> anchors_;  ///< For the fields that relocations will fill.
};

}  // namespace

bool is_got(const Program& program, const elf::Section& section) {
  return program.is_linked() && section.name == ".got";
}

References find_references(const Program& program, std::span<const Piece> pieces, Got got,
                           unsigned threads) {
  return Finder(program, pieces, got).find(threads);
}

std::optional<uint64_t> branch_target(const Item& item, const elf::Section& section) {
  const std::optional<int64_t> distance = branch_distance(item.instruction);
  if (!distance || item.offset + *distance > section.size) return std::nullopt;
  return item.offset + *distance;
}

}  // namespace wavesmith::disassemble
