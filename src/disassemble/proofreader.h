// Tells whether text means what it was printed from, by parsing it as the assembler will.
#pragma once

#include "syntax/expression_context.h"
#include "syntax/instruction_parser.h"

namespace wavesmith::disassemble {

/// The bytes of an instruction that a symbol stands for.
struct Gap {
  uint64_t offset = 0;
  uint64_t size = 0;
};

class Proofreader : private WarningSink {
 public:
  /// True if the instruction's text gives its bytes, with no warning. With `symbolic` for an
  /// operand, the text must leave just the gap to be filled in.
  bool rebuilds(const Target& target, const Instruction& instruction,
                std::string_view symbolic = {}, Gap gap = {});

  /// True if the text gives another encoding of the same length, which reads the same.
  bool differs_only_in_unused_bits(const Target& target, const Instruction& instruction);

  /// The text that was last judged.
  std::string_view text() const { return {line_.data(), length_}; }

  /// False for a name that an operand would take for something else, such as "vcc".
  bool reads_as_symbol(const Target& target, std::string_view name);

 private:
  void warn(const char* /*where*/, std::string /*message*/) override { warned_ = true; }
  void make_room(size_t size);
  void print(const Target& target, const Instruction& instruction, std::string_view symbolic);
  bool parse(const Target& target);

  ExpressionContext expressions_;
  MnemonicTable mnemonics_;
  ParsedInstruction parsed_;
  std::string line_;
  size_t length_ = 0;
  bool warned_ = false;
};

}  // namespace wavesmith::disassemble
