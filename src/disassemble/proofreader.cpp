// The decoder ignores stray bits and the rules between operands; the parser does not.
#include "disassemble/proofreader.h"

#include <algorithm>

#include "syntax/instruction_printer.h"

namespace wavesmith::disassemble {
namespace {

uint64_t fixup_size(FixupKind kind) {
  switch (kind) {
    case FixupKind::None: return 0;
    case FixupKind::Branch16: return sizeof(uint16_t);
    case FixupKind::Literal32: return sizeof(uint32_t);
    case FixupKind::Literal64: return sizeof(uint64_t);
  }
  return 0;
}

}  // namespace

void Proofreader::make_room(size_t size) {
  const size_t needed = kMaxInstructionText + size + 1 + kSourcePadding;
  if (line_.size() < needed) line_.resize(needed);
}

bool Proofreader::parse(const Target& target) {
  line_[length_] = '\n';
  std::fill_n(&line_[length_ + 1], kSourcePadding, '\0');
  expressions_.processor = target.processor;
  warned_ = false;
  try {
    Cursor cursor(line_.data());
    const std::string_view mnemonic = cursor.take_identifier();
    parse_instruction({target, expressions_, *this, mnemonics_}, mnemonic, cursor, parsed_);
  } catch (const Error&) {
    return false;
  }
  return !warned_;
}

void Proofreader::print(const Target& target, const Instruction& instruction,
                        std::string_view symbolic) {
  make_room(symbolic.size());
  TextWriter out(line_.data());
  print_instruction(target, instruction, out, symbolic);
  length_ = out.end() - line_.data();
}

bool Proofreader::differs_only_in_unused_bits(const Target& target,
                                              const Instruction& instruction) {
  print(target, instruction, {});
  return parse(target) && parsed_.fixup.kind == FixupKind::None &&
         parsed_.instruction.size == instruction.size &&
         instruction_text(target, parsed_.instruction) == text();
}

bool Proofreader::rebuilds(const Target& target, const Instruction& instruction,
                           std::string_view symbolic, Gap gap) {
  print(target, instruction, symbolic);
  if (!parse(target) || fixup_size(parsed_.fixup.kind) != gap.size) return false;
  if (gap.size != 0) {
    if (parsed_.fixup.offset != gap.offset) return false;
    copy_to(parsed_.instruction.bits.data() + gap.offset,
            instruction.bytes().subspan(gap.offset, gap.size));
  }
  return std::ranges::equal(parsed_.instruction.bytes(), instruction.bytes());
}

bool Proofreader::reads_as_symbol(const Target& target, std::string_view name) {
  make_room(name.size());
  TextWriter out(line_.data());
  out.put("s_mov_b32 s0, ");
  out.put(name);
  length_ = out.end() - line_.data();
  return parse(target) && parsed_.fixup.kind == FixupKind::Literal32;
}

}  // namespace wavesmith::disassemble
