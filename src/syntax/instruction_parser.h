// Text to Instruction.
#pragma once

#include <cstdint>
#include <string_view>

#include "codec/instruction.h"
#include "isa/target.h"
#include "syntax/cursor.h"
#include "syntax/expression.h"
#include "syntax/statement.h"

namespace wavesmith {

enum class FixupKind : uint8_t { None, Branch16, Literal32, Literal64 };

/// An operand whose value is not known yet. Its bits in the instruction are zero.
struct OperandFixup {
  FixupKind kind = FixupKind::None;
  uint8_t offset = 0;  ///< Of those bits, in bytes from the start of the instruction.
  const Expr* value = nullptr;
  const char* where = nullptr;
};

struct ParsedInstruction {
  Instruction instruction;
  OperandFixup fixup;
  RegisterCounts registers;
  /// The same text gives the same, with no warning, while the context's dependencies hold.
  bool is_repeatable = false;
};

struct ParseContext {
  const Target& target;
  ExpressionContext& expressions;
  WarningSink& warnings;
  MnemonicTable& mnemonics;
  RegisterCounter* counter = nullptr;
  NameScope* names = nullptr;
};

/// Parses the operands after `mnemonic`, a view of the source in any letter case, and leaves the
/// cursor at the end of the statement. Throws SourceError, for an unknown mnemonic too.
void parse_instruction(const ParseContext& context, std::string_view mnemonic, Cursor& cursor,
                       ParsedInstruction& parsed);

/// Chooses the form, and sets the instruction and the fixup of `parsed`. Throws SourceError, at
/// `where` if no operand is to blame. While an operand is still a name, the rules between operands
/// are not applied, and the stand-ins may be changed.
void encode_statements(const Target& target, const char* where, Statements& statements,
                       ParsedInstruction& parsed);

}  // namespace wavesmith
