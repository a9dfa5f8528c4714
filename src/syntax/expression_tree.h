// What is left of an expression that could not be folded, and the symbols that it mentions.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "syntax/expression.h"

namespace wavesmith {

struct Symbol;

enum class Operator : uint8_t {
  Number,
  Symbol,
  // With one operand.
  Negate,
  Complement,
  Not,
  Plus,
  // With two.
  LogicalOr,
  LogicalAnd,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Add,
  Subtract,
  Or,
  OrNot,
  Xor,
  And,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  // Functions.
  Max,
  OrAll,
  AlignTo,
  ExtraSgprs,
  TotalVgprs,
  Occupancy,
};

constexpr bool is_unary(Operator op) { return op >= Operator::Negate && op <= Operator::Plus; }
constexpr bool is_function(Operator op) { return op >= Operator::Max; }

/// How the operator or function is written.
std::string_view spelling(Operator op);

/// The relocation that `symbol@...` asks for.
enum class Specifier : uint8_t {
  None,
  Abs32Lo,
  Abs32Hi,
  Abs64,
  Rel32Lo,
  Rel32Hi,
  Rel64,
  GotPcRel,
  GotPcRel32Lo,
  GotPcRel32Hi,
};

inline constexpr std::array<std::string_view, 10> kSpecifierNames = {
    "",         "abs32@lo", "abs32@hi", "abs64",         "rel32@lo",
    "rel32@hi", "rel64",    "gotpcrel", "gotpcrel32@lo", "gotpcrel32@hi"};

struct Expr {
  Operator op;
  Specifier specifier = Specifier::None;
  uint32_t height = 1;
  int64_t number = 0;  ///< For a symbol, 1 if it was already defined where it was mentioned.
  Symbol* symbol = nullptr;
  const Expr* first = nullptr;  ///< The first operand.
  const Expr* next = nullptr;   ///< The next operand of the parent.
};

/// The start of a run of bytes whose size is fixed. Distances within the run are known at once;
/// distances between runs are known when both have been placed.
struct Anchor {
  uint32_t section = 0;
  bool placed = false;
  uint64_t offset = 0;  ///< Within the section.
};

struct Location {
  const Anchor* anchor = nullptr;
  uint64_t offset = 0;  ///< From the anchor.

  uint64_t section_offset() const { return anchor->offset + offset; }
};

/// An expression brought to the form `plus - minus + constant`, which a relocation can express.
struct Reduced {
  enum class Fault : uint8_t { None, NotLinear, DivisionByZero, Cycle, TooDeep, NoProcessor };

  int64_t constant = 0;
  Symbol* plus = nullptr;  ///< With a fault, the symbol to blame, if any.
  Symbol* minus = nullptr;
  Symbol* alias = nullptr;  ///< The variable through which the source named the label `plus`.
  Specifier specifier = Specifier::None;
  Fault fault = Fault::None;
  bool uses_layout = false;  ///< A distance between labels went into `constant`.

  bool is_absolute() const { return fault == Fault::None && plus == nullptr && minus == nullptr; }
};

struct Symbol {
  enum class Kind : uint8_t { Undefined, Constant, Variable, Label, Common };

  /// What a variable last reduced to.
  struct Memo {
    Reduced value;
    uint64_t epoch = 0;
    bool in_progress = false;
  };

  std::string_view name;
  Value value;  ///< Of a constant or variable. For a common symbol, its alignment.
  Kind kind = Kind::Undefined;
  bool unnamed : 1 = false;      ///< A numeric label or `.`, which the symbol table does not hold.
  bool referenced : 1 = false;   ///< A tree points here, so a new value needs a new Symbol.
  bool redefinable : 1 = false;  ///< Assigned by `.set` or `=`.
  bool superseded : 1 = false;   ///< A later assignment has taken over the name.
  bool relocated : 1 = false;    ///< A relocation needs it in the object.
  bool weak_reference : 1 = false;  ///< Reached through `.weakref`.
  bool hidden_from_object : 1 = false;
  bool has_binding : 1 = false;
  bool has_size : 1 = false;
  mutable bool was_read = false;  ///< An expression has taken its value as a constant.

  // As ELF numbers them.
  uint8_t binding = 0;
  uint8_t type = 0;
  uint8_t visibility = 0;
  uint16_t common_section = 0;  ///< SHN_COMMON, or the section index that marks LDS.
  uint32_t object_index = 0;    ///< Its place in the object's symbol table, once there is one.
  Value size;

  Location location;  ///< Of a label.
  Memo* memo = nullptr;
  const char* place = nullptr;  ///< The last statement to give it a value or size not yet known.

  bool is_defined() const { return kind != Kind::Undefined; }
  bool is_temporary() const { return unnamed || name.starts_with(".L"); }
};

/// The name, in quotes if it needs them.
std::string symbol_text(std::string_view name);

/// Wraps around on overflow. The divisor must not be zero.
[[gnu::always_inline]] constexpr int64_t apply(Operator op, int64_t a, int64_t b = 0) {
  const auto left = static_cast<uint64_t>(a);
  const auto right = static_cast<uint64_t>(b);
  constexpr int64_t kTrue = -1;
  switch (op) {
    case Operator::Negate: return static_cast<int64_t>(-left);
    case Operator::Complement: return ~a;
    case Operator::Not: return a == 0 ? 1 : 0;
    case Operator::LogicalOr: return a != 0 || b != 0 ? 1 : 0;
    case Operator::LogicalAnd: return a != 0 && b != 0 ? 1 : 0;
    case Operator::Equal: return a == b ? kTrue : 0;
    case Operator::NotEqual: return a != b ? kTrue : 0;
    case Operator::Less: return a < b ? kTrue : 0;
    case Operator::LessOrEqual: return a <= b ? kTrue : 0;
    case Operator::Greater: return a > b ? kTrue : 0;
    case Operator::GreaterOrEqual: return a >= b ? kTrue : 0;
    case Operator::Add: return static_cast<int64_t>(left + right);
    case Operator::Subtract: return static_cast<int64_t>(left - right);
    case Operator::Or: return a | b;
    case Operator::OrNot: return a | ~b;
    case Operator::Xor: return a ^ b;
    case Operator::And: return a & b;
    case Operator::Multiply: return static_cast<int64_t>(left * right);
    case Operator::Divide: return b == -1 ? static_cast<int64_t>(-left) : a / b;
    case Operator::Remainder: return b == -1 ? 0 : a % b;
    case Operator::ShiftLeft: return static_cast<int64_t>(left << right % 64);
    case Operator::ShiftRight: return static_cast<int64_t>(left >> right % 64);
    default: return a;
  }
}

constexpr bool divides_by_zero(Operator op, int64_t right) {
  return right == 0 && (op == Operator::Divide || op == Operator::Remainder);
}

}  // namespace wavesmith
