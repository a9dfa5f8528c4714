#include "syntax/instruction_parser.h"

#include <algorithm>

#include "codec/encoder.h"
#include "codec/rules.h"
#include "syntax/argument_parser.h"
#include "syntax/explanation.h"
#include "syntax/expression_context.h"
#include "syntax/modifier_parser.h"

namespace wavesmith {
namespace {

/// The short dual encoding cannot even hold two results of one parity.
void part_result_stand_ins(Statements& statements) {
  auto& first = statements.first.arguments.positional;
  auto& second = statements.second.arguments.positional;
  if (first.size() == 0 || second.size() == 0) return;
  Argument& x = *first.begin();
  Argument& y = *second.begin();
  Argument& named = y.is_named() ? y : x;
  if (named.is_named() && named.dwords == 1 && x.code() % 2 == y.code() % 2) named.value ^= 1;
}

class FormChooser {
 public:
  FormChooser(const Target& target, const char* start, const Statements& statements,
              ParsedInstruction& parsed, bool applies_rules)
      : target_(target),
        start_(start),
        first_(statements.first),
        second_(statements.second),
        encoder_(target, parsed.instruction),
        parsed_(parsed),
        applies_rules_(applies_rules) {}

  [[gnu::always_inline]] void choose() {
    if (!second_.candidates.empty()) [[unlikely]] {
      choose_dual_forms();
    } else {
      choose_form();
    }
    if (encoder_.pending().operand != nullptr) note_fixup();
  }

  const LostBits& lost_bits() const { return encoder_.lost_bits(); }

 private:
  /// The first form that takes the arguments is the one meant, and must then keep the rules.
  void choose_form() {
    for (const Form* form : first_.candidates) {
      if (encoder_.encode(*form, first_.arguments)) continue;
      if (broken_rule()) refuse(broken_rule());
      return;
    }
    Refusal nearest;
    for (const Form* form : first_.candidates)
      note(nearest, *form, first_, encoder_.encode(*form, first_.arguments));
    refuse(nearest);
  }

  /// The long encoding has looser rules, so here a broken rule only moves on to the next pair.
  void choose_dual_forms() {
    Refusal nearest;
    Violation violation;
    for (const Form* x : first_.candidates) {
      for (const Form* y : second_.candidates) {
        if (!x->shape().is(Trait::DualX) || !y->shape().is(Trait::DualY) ||
            x->shape().size != y->shape().size)
          continue;
        if (note(nearest, *x, first_, encoder_.encode(*x, first_.arguments)) ||
            note(nearest, *y, second_, encoder_.encode_second(*y, second_.arguments))) {
          continue;
        }
        violation = broken_rule();
        if (!violation) return;
      }
    }
    if (violation) refuse(violation);
    if (nearest.form == nullptr)
      fail_at(start_, "these two instructions cannot be paired in this order");
    refuse(nearest);
  }

  Violation broken_rule() const {
    if (!applies_rules_) return {};
    return check_rules(target_, parsed_.instruction, encoder_.scalar_sources());
  }

  /// Keeps the mismatch if it is the nearest miss so far. False if it is none.
  bool note(Refusal& nearest, const Form& form, const Statement& statement,
            const Mismatch& mismatch) const {
    if (!mismatch) return false;
    const Refusal refusal{&form, &statement.arguments, mismatch, parsed_.instruction};
    if (refusal.is_nearer_than(nearest)) nearest = refusal;
    return true;
  }

  [[noreturn]] void refuse(const Refusal& refusal) const {
    refuse_absent_modifiers(target_, *refusal.form, *refusal.arguments);
    const char* where = refusal.mismatch.where;
    fail_at(where != nullptr ? where : start_, "{}", refusal.message(target_));
  }

  [[noreturn]] void refuse(const Violation& violation) const {
    const char* where = start_;
    for (const Statement* statement : {&first_, &second_}) {
      for (const Form* form : statement->candidates) {
        if (const char* place = place_of(violation.operand, form->shape(), statement->arguments))
          where = place;
      }
    }
    fail_at(where, "{}", violation.message);
  }

  /// Null if the operand is not this shape's, or was not written.
  static const char* place_of(const Operand* operand, const Shape& shape,
                              const Arguments& arguments) {
    if (operand == nullptr || shape.find(operand->field) != operand) return nullptr;
    for (const ModifierArgument& modifier : arguments.modifiers) {
      if (modifier.field == operand->field) return modifier.where;
    }
    const auto index = static_cast<size_t>(operand - shape.operands().data());
    return index < arguments.positional.size() ? arguments.positional[index].where : nullptr;
  }

  void note_fixup() {
    const auto& [operand, argument] = encoder_.pending();
    const uint8_t fixed_size = parsed_.instruction.shape().size;
    const FixupKind kind = operand->kind == OperandKind::Branch        ? FixupKind::Branch16
                           : parsed_.instruction.size - fixed_size > 4 ? FixupKind::Literal64
                                                                       : FixupKind::Literal32;
    parsed_.fixup = {kind, kind == FixupKind::Branch16 ? uint8_t{0} : fixed_size,
                     pending_expression(*argument), argument->where};
  }

  const Target& target_;
  const char* start_;
  const Statement& first_;
  const Statement& second_;
  Encoder encoder_;
  ParsedInstruction& parsed_;
  bool applies_rules_;
};

class InstructionParser {
 public:
  InstructionParser(const ParseContext& context, Cursor& cursor, ParsedInstruction& parsed)
      : context_(context),
        reader_{context.target, context.expressions, cursor, context.names},
        argument_parser_(reader_, context.mnemonics.operands(), parsed.registers, context.counter),
        parsed_(parsed) {}

  void parse(std::string_view mnemonic) {
    if (read(mnemonic, statements_.first).is_dual) [[unlikely]] {
      read_second_half();
    } else if (!reader_.cursor.at_end()) {
      fail_at(reader_.cursor.position(), "only v_dual_* instructions are joined by '::'");
    }
    const bool has_names = context_.names != nullptr && statements_.has_names();
    if (has_names) part_result_stand_ins(statements_);
    FormChooser chooser(context_.target, mnemonic.data(), statements_, parsed_, !has_names);
    chooser.choose();
    if (has_names) context_.names->keep(statements_);

    const LostBits& lost = chooser.lost_bits();
    if (lost.operand != nullptr) context_.warnings.warn(lost.where, lost_bits_message(lost));
    parsed_.is_repeatable = context_.expressions.dependencies.are_constants() &&
                            lost.operand == nullptr && parsed_.fixup.kind == FixupKind::None;
  }

 private:
  [[gnu::always_inline]] const Spelt& read(std::string_view name, Statement& statement) {
    const Spelt& mnemonic = context_.mnemonics.find(context_.target, name);
    statement.candidates = mnemonic.candidates;
    argument_parser_.parse(mnemonic, statement.arguments);
    if (statement.arguments.modifiers.size() != 0 && context_.target.has(Feature::Gfx12)) {
      check_bypass(statement.arguments);
    }
    return mnemonic;
  }

  void read_second_half() {
    Cursor& cursor = reader_.cursor;
    if (!argument_parser_.at_dual_separator())
      fail_at(cursor.position(), "expected '::' and a second instruction");
    cursor.advance(2);
    if (cursor.peek_identifier().empty())
      fail_at(cursor.position(), "expected a second instruction");
    read(cursor.take_identifier(), statements_.second);
    cursor.expect_end();
  }

  const ParseContext& context_;
  const OperandReader reader_;
  ArgumentParser argument_parser_;
  ParsedInstruction& parsed_;
  Statements statements_;
};

}  // namespace

bool Statements::has_names() const {
  return std::ranges::any_of(first.arguments.positional, &Argument::is_named) ||
         std::ranges::any_of(first.arguments.list, &Argument::is_named) ||
         std::ranges::any_of(second.arguments.positional, &Argument::is_named);
}

void parse_instruction(const ParseContext& context, std::string_view mnemonic, Cursor& cursor,
                       ParsedInstruction& parsed) {
  context.expressions.dependencies.clear();
  parsed.fixup = {};
  parsed.registers = {};
  InstructionParser(context, cursor, parsed).parse(mnemonic);
}

void encode_statements(const Target& target, const char* where, Statements& statements,
                       ParsedInstruction& parsed) {
  const bool has_names = statements.has_names();
  if (has_names) part_result_stand_ins(statements);
  parsed.fixup = {};
  FormChooser(target, where, statements, parsed, !has_names).choose();
}

}  // namespace wavesmith
