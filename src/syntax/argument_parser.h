// What follows a mnemonic, parsed once for all the forms that it may have.
#pragma once

#include "codec/arguments.h"
#include "syntax/candidates.h"
#include "syntax/register_parser.h"

namespace wavesmith {

class ArgumentParser {
 public:
  ArgumentParser(const OperandReader& reader, KnownOperands& known, RegisterCounts& counts,
                 RegisterCounter* counter)
      : reader_(reader),
        cursor_(reader.cursor),
        known_(known),
        counts_(counts),
        counter_(counter),
        registers_(reader, counts) {}

  /// Reads up to the end of the statement, or to the "::" of a dual instruction.
  void parse(const Spelt& mnemonic, Arguments& arguments);

  bool at_dual_separator() const { return cursor_.peek() == ':' && cursor_.peek(1) == ':'; }

 private:
  void count_earlier_operands() {
    if (counter_ != nullptr) counter_->count(counts_);
  }
  void parse_and_keep(Candidates candidates, const Operand& due, std::string_view text,
                      Arguments& arguments);
  void parse_one(Candidates candidates, const Operand* due, Arguments& arguments);
  bool accept_name(Candidates candidates, const Operand* due, Argument& argument, size_t index);
  bool accept_word(Candidates candidates, Argument& argument, Arguments& arguments);
  void refuse_early_modifier(Candidates candidates, const NamedValue& keyword,
                             std::string_view word, Arguments& arguments);
  bool accept_symbolic(const Operand& expected, Argument& argument, Arguments& arguments);
  void parse_address_list(Argument& argument, Arguments& arguments);
  void parse_signed(Argument& argument);
  void parse_magnitude(Argument& argument);
  void parse_value(Argument& argument, bool between_bars);
  void parse_number(Argument& argument, bool between_bars);
  bool accept_minus();

  const OperandReader& reader_;
  Cursor& cursor_;
  KnownOperands& known_;
  RegisterCounts& counts_;
  RegisterCounter* counter_;
  RegisterParser registers_;
};

/// The expression of a Pending argument.
inline const Expr* pending_expression(const Argument& argument) {
  return std::bit_cast<const Expr*>(argument.value);
}

}  // namespace wavesmith
