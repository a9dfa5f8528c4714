// Reduces a tree to `plus - minus + constant`, or says why it cannot.
#include <algorithm>
#include <utility>

#include "isa/register_counts.h"
#include "support/bits.h"
#include "syntax/expression_context.h"

namespace wavesmith {
namespace {

using Fault = Reduced::Fault;

Reduced faulty(Fault fault, Symbol* culprit = nullptr) { return {.plus = culprit, .fault = fault}; }

/// For an operand that had to be a number. An undefined symbol is the likelier mistake.
Reduced not_linear(const Reduced& operand) {
  if (operand.fault != Fault::None) return operand;
  const bool blame_minus =
      operand.plus == nullptr || (operand.minus != nullptr && !operand.minus->is_defined());
  return faulty(Fault::NotLinear, blame_minus ? operand.minus : operand.plus);
}

/// Cancels the pair, adding their distance to `sum`, if that distance is known.
void cancel(Symbol*& plus, Symbol*& minus, Reduced& sum) {
  if (plus == nullptr || minus == nullptr) return;
  if (plus->kind != Symbol::Kind::Label || minus->kind != Symbol::Kind::Label) return;
  const Anchor& to = *plus->location.anchor;
  const Anchor& from = *minus->location.anchor;
  if (&to != &from && (to.section != from.section || !to.placed || !from.placed)) return;
  const uint64_t distance = plus->location.section_offset() - minus->location.section_offset();
  sum.constant = apply(Operator::Add, sum.constant, static_cast<int64_t>(distance));
  sum.uses_layout = true;
  plus = minus = nullptr;
}

Reduced negated(Reduced value) {
  if (value.specifier != Specifier::None) return not_linear(value);
  std::swap(value.plus, value.minus);
  value.alias = nullptr;
  value.constant = apply(Operator::Negate, value.constant);
  return value;
}

Reduced sum_of(Reduced a, Reduced b) {
  if (b.fault != Fault::None) return b;
  Reduced sum{.constant = apply(Operator::Add, a.constant, b.constant),
              .uses_layout = a.uses_layout || b.uses_layout};
  if (a.specifier == Specifier::None) cancel(a.plus, b.minus, sum);
  if (b.specifier == Specifier::None) cancel(b.plus, a.minus, sum);
  if ((a.plus != nullptr && b.plus != nullptr) || (a.minus != nullptr && b.minus != nullptr)) {
    const Reduced first = not_linear(a);
    return first.plus->is_defined() ? not_linear(b) : first;
  }
  if (const Reduced& positive = a.plus != nullptr ? a : b; positive.plus != nullptr) {
    sum.plus = positive.plus;
    sum.alias = positive.alias;
    sum.specifier = positive.specifier;
  }
  sum.minus = a.minus != nullptr ? a.minus : b.minus;
  return sum;
}

using CallArguments = std::array<uint64_t, 7>;

OccupancyArguments for_occupancy(const CallArguments& arguments) {
  const auto [max_waves, granule, vgpr_file, generation, waves, sgprs, vgprs] = arguments;
  return {max_waves, granule, vgpr_file, generation, waves, sgprs, vgprs};
}

}  // namespace

Reduced ExpressionContext::reduce(Value value) {
  return value.known() ? Reduced{.constant = value.number} : reduce_tree(*value.pending, 0);
}

Reduced ExpressionContext::reduce_symbol(Symbol& symbol, uint32_t depth) {
  if (symbol.kind == Symbol::Kind::Constant) return {.constant = symbol.value.number};
  if (symbol.kind != Symbol::Kind::Variable) return {.plus = &symbol};

  Symbol::Memo& memo = *symbol.memo;
  if (memo.in_progress) return faulty(Fault::Cycle, &symbol);
  if (memo.epoch == epoch_) return memo.value;
  memo.in_progress = true;
  Reduced value = reduce_tree(*symbol.value.pending, depth + 1);
  memo.in_progress = false;
  if (value.fault == Fault::TooDeep) return value;
  if (value.fault == Fault::None && value.plus != nullptr && value.minus == nullptr &&
      value.plus->kind == Symbol::Kind::Label && value.specifier == Specifier::None) {
    value.alias = &symbol;
  }
  memo = {.value = value, .epoch = epoch_};
  return value;
}

Reduced ExpressionContext::reduce_tree(const Expr& tree, uint32_t depth) {
  if (depth > max_depth) return faulty(Fault::TooDeep);
  if (tree.op == Operator::Number) return {.constant = tree.number};
  if (is_function(tree.op)) return reduce_call(tree, depth);
  if (tree.op == Operator::Symbol) {
    Reduced value = reduce_symbol(*tree.symbol, depth);
    if (tree.specifier == Specifier::None || value.fault != Fault::None) return value;
    if (value.plus == nullptr || value.minus != nullptr) value = {.plus = tree.symbol};
    value.specifier = tree.specifier;
    return value;
  }

  const Reduced left = reduce_tree(*tree.first, depth + 1);
  if (left.fault != Fault::None || tree.op == Operator::Plus) return left;
  if (tree.op == Operator::Negate) return negated(left);
  const Reduced right = is_unary(tree.op) ? Reduced{} : reduce_tree(*tree.first->next, depth + 1);
  if (right.fault != Fault::None) return right;
  if (tree.op == Operator::Add) return sum_of(left, right);
  if (tree.op == Operator::Subtract) return sum_of(left, negated(right));

  if (!left.is_absolute()) return not_linear(left);
  if (!right.is_absolute()) return not_linear(right);
  if (divides_by_zero(tree.op, right.constant)) return faulty(Fault::DivisionByZero);
  return {.constant = apply(tree.op, left.constant, right.constant),
          .uses_layout = left.uses_layout || right.uses_layout};
}

Reduced ExpressionContext::reduce_call(const Expr& tree, uint32_t depth) {
  CallArguments arguments{};
  size_t count = 0;
  int64_t largest = INT64_MIN;
  int64_t all_bits = 0;
  bool uses_layout = false;
  for (const Expr* operand = tree.first; operand != nullptr; operand = operand->next) {
    const Reduced value = reduce_tree(*operand, depth + 1);
    if (!value.is_absolute()) return not_linear(value);
    if (count < arguments.size()) arguments[count++] = static_cast<uint64_t>(value.constant);
    largest = std::max(largest, value.constant);
    all_bits |= value.constant;
    uses_layout |= value.uses_layout;
  }

  const auto result = [&](auto number) {
    return Reduced{.constant = static_cast<int64_t>(number), .uses_layout = uses_layout};
  };
  if (tree.op == Operator::Max) return result(largest);
  if (tree.op == Operator::OrAll) return result(all_bits);
  if (tree.op == Operator::AlignTo || tree.op == Operator::Occupancy) {
    if (arguments[1] == 0) return faulty(Fault::DivisionByZero);
    return result(tree.op == Operator::AlignTo ? align_up(arguments[0], arguments[1])
                                               : occupancy(for_occupancy(arguments)));
  }
  if (processor == nullptr) return faulty(Fault::NoProcessor);
  if (tree.op == Operator::TotalVgprs) {
    return result(total_vgprs(*processor, arguments[0], arguments[1]));
  }
  return result(extra_sgprs(*processor, arguments[0] != 0, arguments[1] != 0, arguments[2] != 0));
}

int64_t ExpressionContext::absolute_of_tree(Value value, const char* where) {
  const Reduced result = reduce(value);
  if (result.is_absolute()) return result.constant;
  has_lacked_layout |= result.plus != nullptr && result.plus->kind == Symbol::Kind::Label;
  throw SourceError(where, explain(result));
}

std::string ExpressionContext::explain(const Reduced& value) const {
  switch (value.fault) {
    case Fault::DivisionByZero: return "division by zero";
    case Fault::Cycle: return strformat("symbol '{}' is defined by itself", value.plus->name);
    case Fault::NoProcessor: return "the value depends on the processor, and none is chosen";
    case Fault::TooDeep:
      return strformat("the expression nests deeper than {}; --max-expression-depth raises that",
                       max_depth);
    default: break;
  }
  const Symbol& culprit = *not_linear(value).plus;
  if (!culprit.is_defined()) {
    return strformat("expected a number, but symbol '{}{}' is not defined at this point{}",
                     culprit.name, culprit.unnamed ? "f" : "", spelling_hint(culprit));
  }
  if (value.plus != nullptr && value.minus != nullptr) {
    return strformat("expected a number, but the distance from '{}' to '{}' is not known here",
                     value.minus->name, value.plus->name);
  }
  return strformat("expected a number, but '{}' is an address that only the linker will know",
                   culprit.name);
}

}  // namespace wavesmith
