// A reference is written as the name of what it points to, and never as a distance.
#include "disassemble/function_text.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "disassemble/proofreader.h"
#include "elf/relocation.h"
#include "support/printable.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::disassemble {
namespace {

constexpr uint64_t kDataPerLine = 16;

std::string bytes_text(ByteView bytes) {
  std::string text = ".byte";
  for (const uint8_t& byte : bytes) {
    text += strformat("{} {:#04x}", &byte == bytes.data() ? "" : ",", byte);
  }
  return text;
}

std::string with_offset(std::string_view name, int64_t offset) {
  return offset == 0 ? printable(name) : strformat("{}{:+}", printable(name), offset);
}

std::string type_name(uint32_t relocation) {
  const elf::RelocationKind* kind = elf::find_relocation_kind(relocation);
  return kind != nullptr ? std::string(kind->name) : strformat("type {}", relocation);
}

/// Without the words of padding at its end.
ByteView trimmed(ByteView code) {
  while (code.size() >= kWordSize && is_filler(load<uint32_t>(code.last(kWordSize).data()))) {
    code = code.first(code.size() - kWordSize);
  }
  return code;
}

bool is_zero(ByteView bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
}

/// True if the bytes from `start` to `end` can be there only to align the piece after them.
bool only_aligns(const elf::Section& section, uint64_t start, uint64_t end) {
  const ByteView bytes =
      section.data.empty() ? ByteView() : section.data.subspan(start, end - start);
  if (is_code(section)) return is_zero(trimmed(bytes));
  const uint64_t alignment = std::min(section.alignment, end & -end);
  return start == end || (is_zero(bytes) && end < section.size && end - start < alignment);
}

}  // namespace

FunctionReader::FunctionReader(ByteView code_object)
    : program_(Program::read(code_object)),
      pieces_(split_into_pieces(program_)),
      references_(find_references(program_, pieces_, Got::Generated)) {
  std::unordered_map<std::string_view, size_t> uses;
  for (const Piece& piece : pieces_) {
    const std::string_view name =
        piece.symbol != nullptr ? piece.symbol->name : program_.section(piece.section).name;
    if (is_padding(piece)) {
      names_.push_back(strformat("{} of {}", piece.start == piece.end ? "end" : "padding", name));
    } else {
      const size_t count = ++uses[name];
      names_.push_back(count == 1 ? std::string(name) : strformat("{} #{}", name, count));
    }
  }
}

std::string FunctionReader::name_of(Place place, const Piece* self) const {
  const elf::Section& section = program_.section(place.section);
  if (is_generated(program_, section))
    return with_offset(section.name, static_cast<int64_t>(place.offset));
  const Piece& home = pieces_[piece_index(pieces_, place)];
  return with_offset(&home == self ? kOwnName : name_of(home),
                     static_cast<int64_t>(place.offset - home.start));
}

bool FunctionReader::is_padding(const Piece& piece) const {
  return piece.symbol == nullptr && relocations_in(piece).empty() &&
         only_aligns(program_.section(piece.section), piece.start, piece.end);
}

ByteView FunctionReader::tail_of(const Piece& piece) const {
  const elf::Section& section = program_.section(piece.section);
  const uint64_t start = end_of(piece);
  if (section.data.empty() || only_aligns(section, start, piece.end)) return {};
  const ByteView tail = section.data.subspan(start, piece.end - start);
  return is_code(section) ? trimmed(tail) : tail;
}

const Piece* FunctionReader::runs_on_into(const Piece& piece) const {
  const Piece* next = &piece + 1;  // A section ends with an empty piece.
  if (!piece.is_code || piece.start == piece.end || next->start == next->end) return nullptr;
  const ByteView data = program_.section(piece.section).data;
  const uint64_t end =
      piece.start + trimmed(data.subspan(piece.start, piece.end - piece.start)).size();
  bool stops = false;
  Sweep sweep(program_, piece);
  for (Item item; sweep.next(item) && item.offset < end;) {
    stops = item.decoded && item.instruction.shape().is(Trait::Jumps, Trait::EndsProgram);
  }
  return stops ? nullptr : next;
}

std::span<const elf::Relocation> FunctionReader::relocations_in(const Piece& piece) const {
  const std::vector<elf::Relocation>& all = program_.section(piece.section).relocations;
  const auto from = [&](uint64_t offset) {
    return std::ranges::lower_bound(all, offset, {}, &elf::Relocation::offset);
  };
  return {from(piece.start), from(piece.end)};
}

/// A local symbol goes by its place, since its name may be anything or that of another too.
std::string FunctionReader::target_of(const elf::Symbol& symbol, int64_t addend,
                                      const Piece* self) const {
  const bool is_self = self != nullptr && self->symbol == &symbol;
  if (!symbol.in_section() || (symbol.binding != STB_LOCAL && !is_self))
    return with_offset(symbol.name, addend);
  if (symbol.type == STT_SECTION) return name_of({symbol.section, symbol.value + addend}, self);
  return with_offset(name_of({symbol.section, symbol.value}, self), addend);
}

std::string FunctionReader::target_of(const Reference& reference, const Piece* self) const {
  if (reference.symbol != nullptr) return target_of(*reference.symbol, reference.addend, self);
  return with_offset(name_of(reference.place, self), reference.addend);
}

std::string FunctionReader::target_of(const elf::Relocation& relocation, const Piece* self) const {
  if (relocation.type == elf::reloc::kRelative64) {
    if (const auto place = program_.place_of(relocation.addend)) return name_of(*place, self);
  }
  return target_of(program_.object().symbols[relocation.symbol], relocation.addend, self);
}

std::string FunctionReader::exact_form_of(const Piece& piece, const Piece* self) const {
  const elf::Section& section = program_.section(piece.section);
  const uint64_t size = end_of(piece) - piece.start;
  if (section.data.empty()) return std::to_string(size);
  ByteView contents = section.data.subspan(piece.start, size);
  if (piece.is_code && (piece.symbol == nullptr || piece.symbol->size == 0))
    contents = trimmed(contents);
  std::string bytes(as_text(contents));
  std::string references;
  const auto replace = [&](uint64_t offset, uint64_t count, const std::string& meaning) {
    const size_t at = std::min<size_t>(offset - piece.start, bytes.size());
    std::fill_n(&bytes[at], std::min<size_t>(count, bytes.size() - at), '\0');
    references += strformat("\n{} {}", offset - piece.start, meaning);
  };

  const Place end{piece.section, piece.end};
  const auto& [fields, branches, unfollowed, got] = references_;
  for (auto at = fields.lower_bound(piece.place()); at != fields.end() && at->first < end; ++at) {
    const Reference& field = at->second;
    // The bytes under a relocation do not depend on places, unless they hold its addend.
    const bool holds_distance =
        field.relocation != nullptr ? program_.object().addends_in_place : field.anchor.has_value();
    replace(at->first.offset, holds_distance ? field.size : 0,
            strformat("{} {} {} {} {}", field.type, target_of(field, self),
                      field.anchor.value_or(piece.start) - piece.start, field.high_half,
                      field.negated));
  }
  auto branch = std::ranges::lower_bound(branches, piece.place(), {}, &Branch::from);
  for (; branch != branches.end() && branch->from < end; ++branch) {
    const bool is_inner = branch->to >= piece.start && branch->to < piece.end;
    if (!is_inner)
      replace(branch->from.offset, sizeof(int16_t), name_of({piece.section, branch->to}, self));
  }
  for (const elf::Relocation& relocation : relocations_in(piece)) {
    const bool is_told = fields.contains({piece.section, relocation.offset});
    replace(relocation.offset, 0,
            strformat("{} {}", relocation.type, is_told ? "" : target_of(relocation, self)));
  }
  return bytes + references;
}

std::vector<std::string> FunctionReader::address_table(const Piece& piece) const {
  const ByteView data = program_.section(piece.section).data;
  std::map<uint64_t, std::string> entries;
  for (uint64_t at = piece.start;
       at + sizeof(uint64_t) <= std::min<uint64_t>(piece.end, data.size());
       at += sizeof(uint64_t)) {
    const auto stored = load<uint64_t>(&data[at]);
    entries[at] = stored == 0 ? "" : strformat("{:#x} ", stored);
  }
  for (const elf::Relocation& relocation : relocations_in(piece)) {
    entries[relocation.offset] +=
        strformat("{} ({})", target_of(relocation, nullptr), type_name(relocation.type));
  }
  std::vector<std::string> texts;
  texts.reserve(entries.size());
  for (const auto& [offset, text] : entries) texts.push_back(text.empty() ? "0" : text);
  return texts;
}

std::optional<Place> FunctionReader::first_unfollowed_place() const {
  if (references_.unfollowed.empty()) return std::nullopt;
  return *references_.unfollowed.begin();
}

uint64_t FunctionReader::end_of(const Piece& piece) const {
  const uint64_t size = piece.symbol != nullptr ? piece.symbol->size : 0;
  return size != 0 && size < piece.end - piece.start ? piece.start + size : piece.end;
}

std::string FunctionReader::describe(Place target, const Piece& piece, TextLine& line) const {
  const Piece& home = pieces_[piece_index(pieces_, target)];
  if (target.section == piece.section && target.offset >= piece.start &&
      (&home == &piece || (target.offset == piece.end && home.symbol == nullptr))) {
    line.target = target.offset - piece.start;
    return std::string(kInnerTarget);
  }
  return name_of(target, &piece);
}

std::string FunctionReader::describe(const Reference& reference, const Piece& piece,
                                     TextLine& line) const {
  std::string target = reference.symbol == nullptr ? describe(reference.place, piece, line)
                                                   : target_of(reference, &piece);
  const elf::RelocationKind* kind = elf::find_relocation_kind(reference.type);
  if (reference.relocation != nullptr) return strformat("{}@{}", target, type_name(reference.type));
  return kind != nullptr && kind->measure == elf::Measure::GotDistance ? target + "@gotpcrel"
                                                                       : target;
}

std::vector<TextLine> FunctionReader::code_lines(const Piece& piece) const {
  const elf::Section& section = program_.section(piece.section);
  std::vector<TextLine> lines;
  size_t before_padding = 0;
  Proofreader proofreader;
  Sweep sweep(program_, piece);
  for (Item item; sweep.next(item) && item.offset < end_of(piece);) {
    TextLine& line = lines.emplace_back(TextLine{item.offset - piece.start});
    const ByteView bytes = section.data.subspan(item.offset, item.size);
    if (item.size != kWordSize || !is_filler(load<uint32_t>(bytes.data()))) {
      before_padding = lines.size();
    }
    if (!item.decoded) {
      line.text = bytes_text(bytes);
      continue;
    }
    const auto field = references_.fields.lower_bound({piece.section, item.offset});
    std::string symbolic;
    if (field != references_.fields.end() && field->first < Place{piece.section, item.end()}) {
      symbolic = describe(field->second, piece, line);
    } else if (const std::optional<uint64_t> to = branch_target(item, section)) {
      symbolic = describe(Place{piece.section, *to}, piece, line);
    }
    if (!symbolic.empty()) {
      line.text = instruction_text(sweep.target(), item.instruction, symbolic);
    } else if (proofreader.rebuilds(sweep.target(), item.instruction)) {
      line.text = proofreader.text();
    } else {
      line.text = strformat("{}  ; {}", bytes_text(bytes), proofreader.text());
    }
  }
  if (piece.symbol == nullptr || piece.symbol->size == 0) lines.resize(before_padding);
  return lines;
}

std::vector<TextLine> FunctionReader::data_lines(const Piece& piece) const {
  const elf::Section& section = program_.section(piece.section);
  const uint64_t end = end_of(piece);
  if (section.type == SHT_NOBITS) return {{0, strformat(".zero {}", end - piece.start)}};
  std::vector<TextLine> lines;
  auto field = references_.fields.lower_bound(piece.place());
  for (uint64_t at = piece.start; at < end; at += kDataPerLine) {
    const uint64_t size = std::min(kDataPerLine, end - at);
    TextLine line{at - piece.start, bytes_text(section.data.subspan(at, size))};
    for (; field != references_.fields.end() && field->first < Place{piece.section, at + size};
         ++field) {
      const std::string target = describe(field->second, piece, line);
      line.text += "  ; " + target;
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<TextLine> FunctionReader::lines_of(const Piece& piece) const {
  return piece.is_code ? code_lines(piece) : data_lines(piece);
}

}  // namespace wavesmith::disassemble
