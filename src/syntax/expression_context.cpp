// Defining symbols and building trees. Evaluation is in expression_evaluate.cpp.
#include "syntax/expression_context.h"

#include <algorithm>

#include "support/spelling.h"

namespace wavesmith {

Symbol& ExpressionContext::add(NameKey key, std::string_view name) {
  Symbol& symbol = arena_.make(Symbol{.name = arena_.copy(name)});
  table_.insert(key, symbol);
  symbols_.push_back(&symbol);
  return symbol;
}

Symbol& ExpressionContext::unnamed_symbol(std::string_view spelling) {
  return arena_.make(Symbol{.name = arena_.copy(spelling), .unnamed = true});
}

ExpressionContext::NumericLabel& ExpressionContext::numeric_label(uint64_t number) {
  NumericLabel& label = numeric_labels_[number];
  if (label.next != nullptr && label.next->is_defined()) label = {.last = label.next};
  return label;
}

Symbol& ExpressionContext::next_numeric_label(uint64_t number) {
  NumericLabel& label = numeric_label(number);
  if (label.next == nullptr) label.next = &unnamed_symbol(std::to_string(number));
  return *label.next;
}

Symbol* ExpressionContext::last_numeric_label(uint64_t number) {
  return numeric_label(number).last;
}

Symbol& ExpressionContext::prepare_definition(Symbol& symbol, const char* where) {
  if (!symbol.is_defined()) {
    if (symbol.referenced) forget_results();
    return symbol;
  }
  if (!symbol.redefinable) fail_at(where, "symbol '{}' is already defined", symbol.name);
  if (!symbol.referenced) return symbol;

  Symbol& successor = arena_.make(symbol);
  successor.referenced = false;
  successor.memo = nullptr;
  symbol.superseded = true;
  table_.insert(successor);
  symbols_.push_back(&successor);
  return successor;
}

Symbol& ExpressionContext::define_label(Symbol& symbol, Location location, const char* where) {
  Symbol& label = prepare_definition(symbol, where);
  label.kind = Symbol::Kind::Label;
  label.location = location;
  label.redefinable = false;
  return label;
}

Symbol& ExpressionContext::assign_anew(Symbol& symbol, Value value, const char* where,
                                       bool redefinable) {
  if (!redefinable && symbol.is_defined()) {
    fail_at(where, "symbol '{}' is already defined", symbol.name);
  }
  Symbol& variable = prepare_definition(symbol, where);
  variable.kind = value.known() ? Symbol::Kind::Constant : Symbol::Kind::Variable;
  variable.value = value;
  variable.redefinable = redefinable;
  if (!value.known()) variable.memo = &arena_.make(Symbol::Memo{});
  return variable;
}

Value ExpressionContext::value_of_unfolded(Symbol& symbol) {
  if (symbol.kind == Symbol::Kind::Variable) {
    if (const Reduced value = reduce(symbol); value.is_absolute() && !value.uses_layout) {
      symbol.kind = Symbol::Kind::Constant;
      symbol.value = {value.constant};
      return symbol.value;
    }
  }
  return reference(symbol);
}

Value ExpressionContext::reference(Symbol& symbol, Specifier specifier) {
  symbol.referenced = true;
  symbol.weak_reference = false;
  return {0, &arena_.make(Expr{.op = Operator::Symbol,
                               .specifier = specifier,
                               .number = symbol.is_defined() ? 1 : 0,
                               .symbol = &symbol})};
}

Value ExpressionContext::node(Operator op, std::span<const Value> operands) {
  Expr parent{.op = op};
  // Each operand's root is copied, since it is about to be linked to its siblings.
  for (size_t i = operands.size(); i-- > 0;) {
    const Value& value = operands[i];
    Expr& operand = arena_.make(value.known() ? Expr{.op = Operator::Number, .number = value.number}
                                              : *value.pending);
    operand.next = parent.first;
    parent.first = &operand;
    parent.height = std::max(parent.height, operand.height + 1);
  }
  return {0, &arena_.make(parent)};
}

Value ExpressionContext::unary(Operator op, Value operand) {
  return operand.known() ? Value{apply(op, operand.number)} : node(op, {&operand, 1});
}

Value ExpressionContext::binary(Operator op, Value left, Value right) {
  if (left.known() && right.known() && !divides_by_zero(op, right.number)) {
    return {apply(op, left.number, right.number)};
  }
  return node(op, std::array{left, right});
}

Value ExpressionContext::call(Operator function, std::span<const Value> arguments) {
  const Arena::Mark before = arena_.mark();
  const Value tree = node(function, arguments);
  if (!std::ranges::all_of(arguments, &Value::known)) return tree;
  const Reduced result = reduce(tree);
  if (!result.is_absolute()) return tree;
  arena_.rewind(before);
  return {result.constant};
}

Value ExpressionContext::with_specifier(const Expr& tree, Specifier specifier) {
  if (tree.op == Operator::Number) return {tree.number};
  if (tree.op == Operator::Symbol) return reference(*tree.symbol, specifier);
  std::vector<Value> operands;
  for (const Expr* operand = tree.first; operand != nullptr; operand = operand->next) {
    operands.push_back(with_specifier(*operand, specifier));
  }
  return node(tree.op, operands);
}

std::string ExpressionContext::spelling_hint(const Symbol& symbol) const {
  if (symbol.unnamed || hints_left_ == 0) return "";
  --hints_left_;
  NearestName nearest(symbol.name);
  for (const Symbol* other : symbols_) {
    if (other->is_defined()) nearest.consider(other->name);
  }
  return nearest.hint();
}

}  // namespace wavesmith
