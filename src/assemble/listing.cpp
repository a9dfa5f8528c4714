#include "assemble/listing.h"

#include <algorithm>

#include "assemble/object_builder.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::assemble {
namespace {

/// LLVM's name for the kind of fixup, which tests of its output look for.
std::string fixup_kind_name(const OperandFixup& fixup) {
  if (fixup.kind == FixupKind::Branch16) return "fixup_si_sopp_br";
  return strformat("FK_{}_{}", is_pc_relative_literal(*fixup.value) ? "PCRel" : "Data",
                   fixup_size(fixup.kind));
}

}  // namespace

void Listing::line(std::string_view text) {
  budget_.charge(cost::kRow + 2 * text.size());
  text_ += text;
  text_ += '\n';
}

void Listing::directive(std::string_view name, std::string_view operands) {
  text_ += '\t';
  text_ += name;
  if (!operands.empty()) text_ += '\t';
  line(operands);
}

void Listing::label(const Symbol& label) {
  text_ += label.unnamed ? std::string(label.name) : symbol_text(label.name);
  line(":");
}

void Listing::assignment(const Symbol& symbol) {
  line(strformat(".set {}, {}", symbol_text(symbol.name), expression_text(symbol.value)));
}

size_t Listing::open_gap() {
  gaps_.push_back({text_.size()});
  return gaps_.size() - 1;
}

void Listing::close_gap() {
  if (open_) text_.swap(gaps_[*open_].text);
  open_.reset();
}

std::string Listing::take_text() {
  close_gap();
  if (gaps_.empty()) return std::move(text_);
  std::string whole;
  size_t done = 0;
  for (const auto& [position, text] : gaps_) {
    whole.append(text_, done, position - done).append(text);
    done = position;
  }
  return whole.append(text_, done);
}

void Listing::instruction(const Target& target, const ParsedInstruction& parsed,
                          std::string_view comment) {
  const std::string symbolic =
      parsed.fixup.kind == FixupKind::None ? "" : expression_text({0, parsed.fixup.value});
  const size_t line_start = text_.size();
  text_.resize(line_start + 1 + kMaxInstructionText + symbolic.size());
  TextWriter out(text_.data() + line_start);
  out.put('\t');
  print_instruction(target, parsed.instruction, out, symbolic);
  text_.resize(static_cast<size_t>(out.end() - text_.data()));
  if (show_encoding_) append_encoding(parsed, symbolic, line_start);
  if (!comment.empty()) {
    start_comment(line_start);
    text_ += comment;
  }
  text_ += '\n';
  budget_.charge(2 * (text_.size() - line_start));
}

void Listing::start_comment(size_t line_start) {
  constexpr size_t kCommentColumn = 40;
  const size_t length = text_.size() - line_start;
  const size_t column = length == 0 ? 0 : length - 1;  // LLVM does not count the tab.
  text_.append(kCommentColumn - std::min(column, kCommentColumn - 1), ' ');
  text_ += "; ";
}

void Listing::append_encoding(const ParsedInstruction& parsed, std::string_view symbolic,
                              size_t line_start) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const OperandFixup& fixup = parsed.fixup;
  start_comment(line_start);
  text_ += "encoding: [";
  for (size_t i = 0; i < parsed.instruction.size; ++i) {
    const uint8_t byte = parsed.instruction.bytes()[i];
    if (i != 0) text_ += ',';
    if (i >= fixup.offset && i < fixup.offset + fixup_size(fixup.kind)) {
      text_ += 'A';
    } else {
      text_ += {'0', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  text_ += ']';
  if (fixup.kind == FixupKind::None) return;
  text_ += '\n';
  start_comment(text_.size());
  text_ += strformat("  fixup A - offset: {}, value: {}, kind: {}", fixup.offset, symbolic,
                     fixup_kind_name(fixup));
}

}  // namespace wavesmith::assemble
