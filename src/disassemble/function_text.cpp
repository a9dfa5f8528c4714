// A reference is written as the name of what it points to, and never as a distance.
#include "disassemble/function_text.h"

#include <algorithm>

#include "disassemble/proofreader.h"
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

}  // namespace

FunctionReader::FunctionReader(ByteView code_object)
    : program_(Program::read(code_object)),
      pieces_(split_into_pieces(program_)),
      references_(find_references(program_, pieces_, Got::Generated)) {}

std::string_view FunctionReader::name_of(const Piece& piece) const {
  return piece.symbol != nullptr ? piece.symbol->name : program_.section(piece.section).name;
}

uint64_t FunctionReader::end_of(const Piece& piece) const {
  const uint64_t size = piece.symbol != nullptr ? piece.symbol->size : 0;
  return size != 0 && size < piece.end - piece.start ? piece.start + size : piece.end;
}

std::string FunctionReader::describe(Place target, const Piece& piece, Line& line) const {
  const Piece& home = pieces_[piece_index(pieces_, target)];
  if (target.section == piece.section && target.offset >= piece.start &&
      (&home == &piece || (target.offset == piece.end && home.symbol == nullptr))) {
    line.target = target.offset - piece.start;
    return std::string(kInnerTarget);
  }
  return with_offset(name_of(home), static_cast<int64_t>(target.offset - home.start));
}

std::string FunctionReader::describe(const Reference& reference, const Piece& piece,
                                     Line& line) const {
  if (reference.symbol == nullptr) return describe(reference.place, piece, line);
  return with_offset(reference.symbol->name, reference.addend);
}

std::vector<Line> FunctionReader::code_lines(const Piece& piece) const {
  const elf::Section& section = program_.section(piece.section);
  std::vector<Line> lines;
  size_t before_padding = 0;
  Proofreader proofreader;
  Sweep sweep(program_, piece);
  for (Item item; sweep.next(item) && item.offset < end_of(piece);) {
    Line& line = lines.emplace_back(Line{item.offset - piece.start});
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

std::vector<Line> FunctionReader::data_lines(const Piece& piece) const {
  const elf::Section& section = program_.section(piece.section);
  const uint64_t end = end_of(piece);
  if (section.type == SHT_NOBITS) return {{0, strformat(".zero {}", end - piece.start)}};
  std::vector<Line> lines;
  auto field = references_.fields.lower_bound(piece.place());
  for (uint64_t at = piece.start; at < end; at += kDataPerLine) {
    const uint64_t size = std::min(kDataPerLine, end - at);
    Line line{at - piece.start, bytes_text(section.data.subspan(at, size))};
    for (; field != references_.fields.end() && field->first < Place{piece.section, at + size};
         ++field) {
      const std::string target = describe(field->second, piece, line);
      line.text += "  ; " + target;
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<Line> FunctionReader::lines_of(const Piece& piece) const {
  return piece.is_code ? code_lines(piece) : data_lines(piece);
}

}  // namespace wavesmith::disassemble
