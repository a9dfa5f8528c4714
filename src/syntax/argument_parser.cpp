#include "syntax/argument_parser.h"

#include <algorithm>
#include <utility>

#include "syntax/explanation.h"
#include "syntax/expression_context.h"
#include "syntax/modifier_parser.h"
#include "syntax/symbolic/symbolic.h"

namespace wavesmith {
namespace {

using Kind = Argument::Kind;

bool needs_more_operands(const Form* form, size_t so_far) {
  const std::span<const Operand> operands = form->shape().positional();
  return so_far < operands.size() && !operands[so_far].is(OperandFlag::Optional);
}

/// A switch such as "done" or "scc" may also be a symbol or a register. It is a modifier where some
/// form takes it next, or where no form takes an operand.
bool is_modifier_here(Candidates candidates, Field field, size_t operands_so_far) {
  const auto needs_more = [&](const Form* form) {
    return needs_more_operands(form, operands_so_far);
  };
  const auto takes_it = [&](const Form* form) {
    return !needs_more(form) && form->shape().find(field) != nullptr;
  };
  return std::ranges::none_of(candidates, needs_more) || std::ranges::any_of(candidates, takes_it);
}

}  // namespace

void ArgumentParser::parse(const Spelt& mnemonic, Arguments& arguments) {
  const Candidates candidates = mnemonic.candidates;
  const std::span<const Operand> expected = mnemonic.operands;
  // The encoder will want these.
  __builtin_prefetch(&candidates[0]->shape());
  while (!cursor_.at_end() && !at_dual_separator()) {
    const size_t index = arguments.positional.size();
    const Operand* due = index < expected.size() ? &expected[index] : nullptr;
    const std::string_view text = KnownOperands::text_at(cursor_.position());
    if (due == nullptr || due->kind != OperandKind::Register) {
      count_earlier_operands();
      parse_one(candidates, due, arguments);
    } else if (const KnownOperands::Entry* entry = known_.find(text)) [[likely]] {
      (arguments.positional.add() = entry->argument).where = text.data();
      counts_.include(entry->registers);
      cursor_.seek(text.end() + (*text.end() == ',' ? 1 : 0));
      continue;
    } else {
      count_earlier_operands();
      parse_and_keep(candidates, *due, text, arguments);
    }
    cursor_.accept(',');
  }
}

/// Keeps the operand if it is all of `text`, and means the same wherever it stands.
void ArgumentParser::parse_and_keep(Candidates candidates, const Operand& due,
                                    std::string_view text, Arguments& arguments) {
  const size_t index = arguments.positional.size();
  const size_t dependencies = reader_.expressions.dependencies.weight();
  const RegisterCounts earlier = std::exchange(counts_, {});
  parse_one(candidates, &due, arguments);
  if (cursor_.position() == text.end() && text.size() < NameKey::kShort &&
      arguments.positional.size() > index &&
      reader_.expressions.dependencies.weight() == dependencies) {
    known_.keep(text, arguments.positional[index], counts_);
  }
  counts_.include(earlier);
}

void ArgumentParser::parse_one(Candidates candidates, const Operand* due, Arguments& arguments) {
  if (arguments.positional.full()) fail_at(cursor_.position(), "too many operands");
  Argument& argument = arguments.positional.add() = {.where = cursor_.position()};
  if (due != nullptr && due->kind != OperandKind::Register &&
      accept_symbolic(*due, argument, arguments)) {
    return;
  }
  if (reader_.names != nullptr &&
      accept_name(candidates, due, argument, arguments.positional.size() - 1)) {
    return;
  }
  // After the last operand, a16 is a modifier and not an AGPR.
  if (due != nullptr && registers_.accept_numbered(argument)) return;
  if (is_letter(cursor_.peek()) && accept_word(candidates, argument, arguments)) return;
  if (is_digit(cursor_.peek())) return parse_number(argument, false);
  parse_signed(argument);
}

/// A label or a switch such as `lds` may share its name with a register. Its place tells them
/// apart.
bool ArgumentParser::accept_name(Candidates candidates, const Operand* due, Argument& argument,
                                 size_t index) {
  const Cursor start = cursor_;
  Argument named = argument;
  if (!registers_.accept_declared(named)) return false;
  const std::string_view word = start.peek_identifier();
  if (due != nullptr && due->kind == OperandKind::Branch) {
    cursor_ = start;
    parse_number(argument, false);
    return true;
  }
  const NamedValue* keyword = find_switch(word, find_spelled(word));
  if (keyword != nullptr &&
      is_modifier_here(candidates, static_cast<Field>(keyword->code), index)) {
    cursor_ = start;
    return false;
  }
  argument = named;
  return true;
}

/// Takes "off", a named register or a modifier, which does not count as an operand after all.
bool ArgumentParser::accept_word(Candidates candidates, Argument& argument, Arguments& arguments) {
  const std::string_view word = cursor_.peek_identifier();
  if (word == "off") {
    argument.kind = Kind::Off;
    cursor_.advance(word.size());
    return true;
  }
  const NamedValue* named = find_spelled(word);
  const NamedValue* keyword = find_switch(word, named);
  if (keyword != nullptr && is_modifier_here(candidates, static_cast<Field>(keyword->code),
                                             arguments.positional.size() - 1)) {
    parse_switch(reader_, *keyword, arguments);
  } else if (named == nullptr || !accept_modifier(reader_, named, arguments)) {
    // Such a word means another thing after other operands.
    if (keyword != nullptr) reader_.expressions.dependencies.add_other();
    if (named != nullptr && registers_.accept_named(named, argument)) return true;
    if (keyword != nullptr) refuse_early_modifier(candidates, *keyword, word, arguments);
    return false;
  }
  arguments.positional.remove_last();
  return true;
}

/// Taken for an undefined symbol, a modifier that follows too few operands would pass in silence.
void ArgumentParser::refuse_early_modifier(Candidates candidates, const NamedValue& keyword,
                                           std::string_view word, Arguments& arguments) {
  const auto has_it = [&](const Form* form) {
    return form->shape().find(static_cast<Field>(keyword.code)) != nullptr;
  };
  if (std::ranges::none_of(candidates, has_it) || reader_.is_symbol(word)) return;
  // A later modifier, such as lds, may ask for a form with fewer operands that the target lacks.
  for (Cursor ahead = cursor_; !ahead.at_end() && ahead.peek() != '"';) {
    const std::string_view later = ahead.take_identifier();
    if (later.empty()) ahead.advance();
    const NamedValue* found = find_switch(later, find_named(later));
    if (found == nullptr || arguments.modifiers.full()) continue;
    arguments.modifiers.add() = {.field = static_cast<Field>(found->code), .where = later.data()};
  }
  refuse_absent_modifiers(reader_.target, *candidates[0], arguments);
  fail_at(word.data(), "expected another operand before '{}'", word);
}

bool ArgumentParser::accept_symbolic(const Operand& expected, Argument& argument,
                                     Arguments& arguments) {
  switch (expected.kind) {
    case OperandKind::WaitCounts: argument.value = parse_wait_counts(reader_); break;
    case OperandKind::DependencyCounts: argument.value = parse_dependency_counts(reader_); break;
    case OperandKind::AluDelay: argument.value = parse_alu_delay(reader_); break;
    case OperandKind::Hwreg: argument.value = parse_hwreg(reader_); break;
    case OperandKind::Message: argument.value = parse_message(reader_); break;
    case OperandKind::GprIndex: argument.value = parse_gpr_index(reader_); break;
    case OperandKind::Attribute: argument.value = parse_attribute(reader_); break;
    case OperandKind::ExportTarget: argument.value = parse_export_target(reader_); break;
    case OperandKind::Choice:
      argument.value = reader_.name(expected.names, "p0, p10 or p20").code;
      break;
    case OperandKind::ImageAddress:
      if (cursor_.peek() != '[' || !reader_.target.has(Feature::Gfx10)) return false;
      parse_address_list(argument, arguments);
      return true;
    default: return false;
  }
  argument.kind = Kind::Integer;
  return true;
}

void ArgumentParser::parse_address_list(Argument& argument, Arguments& arguments) {
  argument.kind = Kind::List;
  cursor_.advance();
  do {
    if (arguments.list.full()) fail_at(cursor_.position(), "too many addresses");
    count_earlier_operands();
    Argument& member = arguments.list.add() = {.where = cursor_.position()};
    if (!registers_.accept(member)) fail_at(member.where, "expected a register");
  } while (cursor_.accept(','));
  cursor_.expect(']');
}

/// A minus is a modifier before a register or an absolute value, and otherwise part of a number.
bool ArgumentParser::accept_minus() {
  if (cursor_.peek() != '-') return false;
  const Cursor after(cursor_.position() + 1);
  if (after.peek() == '-') fail_at(cursor_.position(), "a double minus is ambiguous; use neg(...)");
  if (is_digit(after.peek())) return false;
  if (after.peek() != '|' && after.peek_identifier() != "abs" &&
      !registers_.starts_at(after.position())) {
    return false;
  }
  cursor_ = after;
  return true;
}

void ArgumentParser::parse_signed(Argument& argument) {
  if (reader_.accept_call("sext")) {
    argument.sext = true;
    parse_value(argument, false);
    cursor_.expect(')');
  } else if (reader_.accept_call("neg")) {
    argument.neg = true;
    parse_magnitude(argument);
    cursor_.expect(')');
  } else {
    argument.neg = accept_minus();
    parse_magnitude(argument);
  }
}

void ArgumentParser::parse_magnitude(Argument& argument) {
  if (reader_.accept_call("abs")) {
    argument.abs = true;
    parse_value(argument, false);
    cursor_.expect(')');
  } else if (cursor_.accept('|')) {
    argument.abs = true;
    parse_value(argument, true);
    argument.forced = ForcedLiteral::No;  // As in LLVM, lit() has no effect between bars.
    cursor_.expect('|');
  } else {
    parse_value(argument, false);
  }
}

void ArgumentParser::parse_value(Argument& argument, bool between_bars) {
  if (registers_.accept(argument)) return;
  if (reader_.accept_call("lit")) {
    argument.forced = ForcedLiteral::Lit;
  } else if (reader_.accept_call("lit64")) {
    if (!reader_.target.has(Feature::Gfx12_5))
      fail_at(argument.where, "64-bit literals came with gfx1250");
    argument.forced = ForcedLiteral::Lit64;
  } else {
    return parse_number(argument, between_bars);
  }
  const bool has_bars = cursor_.accept('|');
  argument.abs = argument.abs || has_bars;
  parse_number(argument, has_bars);
  if (has_bars) cursor_.expect('|');
  cursor_.expect(')');
}

void ArgumentParser::parse_number(Argument& argument, bool between_bars) {
  argument.kind = Kind::Integer;
  if (accept_lone_number(cursor_, argument.value)) return;
  Cursor ahead = cursor_;
  const bool is_negative = ahead.accept('-');
  if (const std::optional<double> real = accept_real(ahead)) {
    cursor_ = ahead;
    argument.kind = Kind::Real;
    argument.value = std::bit_cast<int64_t>(is_negative ? -*real : *real);
    return;
  }
  const Value value = between_bars ? parse_term(cursor_, reader_.expressions)
                                   : parse_expression(cursor_, reader_.expressions);
  argument.kind = value.known() ? Kind::Integer : Kind::Pending;
  argument.value = value.known() ? value.number : std::bit_cast<int64_t>(value.pending);
}

}  // namespace wavesmith
