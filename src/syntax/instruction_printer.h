// Instruction to text, spelt as LLVM spells it.
#pragma once

#include <string>
#include <string_view>

#include "codec/arguments.h"
#include "codec/instruction.h"
#include "codec/registers.h"
#include "isa/target.h"
#include "support/text_writer.h"

namespace wavesmith {

/// The room that print_instruction needs, besides the length of `symbolic`.
inline constexpr size_t kMaxInstructionText = 512;

/// LLVM prints a few operands in ways that drop some of their bits, such as s_waitcnt's unused
/// ones. Exact prints those as numbers, and everything else as LLVM does.
enum class Spelling : uint8_t { Exact, Llvm };

/// Where each positional operand was printed.
using OperandTexts = std::array<std::string_view, kMaxPositional>;

/// Writes no indent and no newline. If `symbolic` is given, it stands for the branch distance or
/// the literal.
void print_instruction(const Target& target, const Instruction& instruction, TextWriter& out,
                       std::string_view symbolic = {}, Spelling spelling = Spelling::Exact,
                       OperandTexts* operands = nullptr);

/// In LLVM's spelling, with a comment such as /*v328*/ after each VGPR that is in a higher bank.
void print_with_banks(const Target& target, const Instruction& instruction, VgprBanks banks,
                      TextWriter& out);

std::string instruction_text(const Target& target, const Instruction& instruction,
                             std::string_view symbolic = {}, Spelling spelling = Spelling::Exact);

/// One on each line, with no newline after the last. The count of s_waitcnt_vscnt is in decimal,
/// like those of s_waitcnt.
std::string instructions_text(const Target& target, std::span<const Instruction> instructions);

/// A register that is nameable at this size, or an inline constant as a 32-bit operand has it.
void print_register(const Processor& processor, unsigned code, unsigned dwords, TextWriter& out);

/// True if neg, abs or sext is set on the operand.
bool has_signs(const Instruction& instruction, const Operand& operand);

}  // namespace wavesmith
