// Instruction to text, spelt as LLVM spells it.
#pragma once

#include <string>
#include <string_view>

#include "codec/instruction.h"
#include "isa/target.h"
#include "support/text_writer.h"

namespace wavesmith {

/// The room that print_instruction needs, besides the length of `symbolic`.
inline constexpr size_t kMaxInstructionText = 512;

/// Writes no indent and no newline. If `symbolic` is given, it stands for the branch distance or
/// the literal.
void print_instruction(const Target& target, const Instruction& instruction, TextWriter& out,
                       std::string_view symbolic = {});

std::string instruction_text(const Target& target, const Instruction& instruction,
                             std::string_view symbolic = {});

}  // namespace wavesmith
