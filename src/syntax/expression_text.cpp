// Expression trees back to text.
#include <algorithm>

#include "syntax/expression_tree.h"

namespace wavesmith {
namespace {

void append_tree(std::string& out, const Expr& tree);

bool is_binary(Operator op) { return op > Operator::Plus && !is_function(op); }
bool is_additive(Operator op) { return op == Operator::Add || op == Operator::Subtract; }

void append_operand(std::string& out, const Expr& operand, bool parenthesise) {
  if (parenthesise) out += '(';
  append_tree(out, operand);
  if (parenthesise) out += ')';
}

void append_symbol(std::string& out, const Expr& mention) {
  const Symbol& symbol = *mention.symbol;
  const Specifier specifier = mention.specifier;
  if (!symbol.unnamed) {
    out += symbol_text(symbol.name);
  } else {
    out += symbol.name;
    if (is_digit(symbol.name[0])) out += mention.number != 0 ? 'b' : 'f';
  }
  if (specifier == Specifier::None) return;
  out += '@';
  out += kSpecifierNames[static_cast<size_t>(specifier)];
}

void append_tree(std::string& out, const Expr& tree) {
  if (tree.op == Operator::Number) {
    out += std::to_string(tree.number);
  } else if (tree.op == Operator::Symbol) {
    append_symbol(out, tree);
  } else if (is_unary(tree.op)) {
    out += spelling(tree.op);
    append_operand(out, *tree.first, is_binary(tree.first->op));
  } else if (is_function(tree.op)) {
    out += spelling(tree.op);
    for (const Expr* operand = tree.first; operand != nullptr; operand = operand->next) {
      out += operand == tree.first ? "(" : ", ";
      append_tree(out, *operand);
    }
    out += ')';
  } else {
    const Expr& left = *tree.first;
    const bool chained = is_additive(left.op) && is_additive(tree.op);
    append_operand(out, left, is_binary(left.op) && !chained);
    out += spelling(tree.op);
    append_operand(out, *left.next, is_binary(left.next->op));
  }
}

}  // namespace

std::string_view spelling(Operator op) {
  static constexpr auto kSpellings = std::to_array<std::string_view>(
      {"",         "",   "-", "~",  "!",  "+",   "||", "&&",      "==",         "!=",
       "<",        "<=", ">", ">=", "+",  "-",   "|",  "!",       "^",          "&",
       "*",        "/",  "%", "<<", ">>", "max", "or", "alignto", "extrasgprs", "totalnumvgprs",
       "occupancy"});
  static_assert(kSpellings.size() == static_cast<size_t>(Operator::Occupancy) + 1);
  return kSpellings[static_cast<size_t>(op)];
}

std::string symbol_text(std::string_view name) {
  const bool plain = !name.empty() && starts_identifier(name[0]) && name != "." &&
                     std::ranges::all_of(name, continues_identifier);
  return plain ? std::string(name) : strformat("\"{}\"", name);
}

std::string expression_text(const Value& value) {
  if (value.known()) return std::to_string(value.number);
  std::string text;
  append_tree(text, *value.pending);
  return text;
}

}  // namespace wavesmith
