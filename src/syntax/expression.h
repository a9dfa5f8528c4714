// Expressions, folded while they are parsed. A tree is built only for what is still unknown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "syntax/cursor.h"

namespace wavesmith {

struct Expr;

/// Gives symbols their values and owns the trees. See expression_context.h.
class ExpressionContext;

struct Value {
  int64_t number = 0;
  const Expr* pending = nullptr;  ///< Null when `number` is the whole answer.

  bool known() const { return pending == nullptr; }
};

/// The difference of two labels stays pending even when both are known, since LLVM encodes it as a
/// literal. A floating-point number stands for its bits as a double.
Value parse_expression(Cursor& cursor, ExpressionContext& context);

/// One term with its unary operators, for places where '|' closes an operand.
Value parse_term(Cursor& cursor, ExpressionContext& context);

/// An expression whose value must be known here; a SourceError names the symbol that is not.
int64_t parse_absolute(Cursor& cursor, ExpressionContext& context);

/// A real number written in decimal or hexadecimal, with no sign; or nothing, and the cursor
/// stays, if the number here has neither a point nor an exponent.
std::optional<double> accept_real(Cursor& cursor);

/// Text that parses back to the same value.
std::string expression_text(const Value& value);

}  // namespace wavesmith
