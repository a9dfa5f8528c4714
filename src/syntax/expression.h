// Expressions, folded while they are parsed. A tree is built only for what is still unknown.
#pragma once

#include <cstdint>

#include "syntax/cursor.h"

namespace wavesmith {

struct Expr;

/// Gives symbols their values and owns the trees.
class ExpressionContext;

struct Value {
  int64_t number = 0;
  const Expr* pending = nullptr;  ///< Null when `number` is the whole answer.

  bool known() const { return pending == nullptr; }
};

Value parse_expression(Cursor& cursor, ExpressionContext& context);

/// One term with its unary operators, for places where '|' closes an operand.
Value parse_term(Cursor& cursor, ExpressionContext& context);

/// An expression whose value must be known here; a SourceError names the symbol that is not.
int64_t parse_absolute(Cursor& cursor, ExpressionContext& context);

}  // namespace wavesmith
