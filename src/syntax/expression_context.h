// The symbol table, and the making and evaluating of expression trees.
//
// A name that is assigned again gets a new Symbol if any tree points to the old one. So a tree
// means what it meant where it was written, and a forward reference takes the next definition.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "support/arena.h"
#include "support/name_table.h"
#include "syntax/expression_tree.h"

namespace wavesmith {

struct Processor;

struct ConstantRead {
  const Symbol* symbol;
  int64_t value;

  bool still_holds() const {
    return symbol->kind == Symbol::Kind::Constant && !symbol->superseded &&
           symbol->value.number == value;
  }
};

/// What expressions have depended on since `clear`. While that is only a few constants, and they
/// keep their values, the same text means the same.
class Dependencies {
 public:
  void clear() { count_ = 0; }
  void add(const Symbol& constant) {
    constant.was_read = true;
    reads_[std::min(count_++, kMost)] = {&constant, constant.value.number};
  }
  void add_other() { count_ += kMost + 1; }

  /// Grows with each addition.
  size_t weight() const { return count_; }
  bool are_constants() const { return count_ <= kMost; }
  std::span<const ConstantRead> constants() const { return {reads_.data(), count_}; }

 private:
  static constexpr size_t kMost = 12;

  std::array<ConstantRead, kMost + 1> reads_{};
  size_t count_ = 0;
};

/// Works on its own as `ExpressionContext context;`, in which every symbol starts undefined.
class ExpressionContext {
 public:
  static constexpr uint32_t kDefaultMaxDepth = 1000;

  const Processor* processor = nullptr;        ///< For extrasgprs() and totalnumvgprs().
  std::function<Location()> current_location;  ///< The meaning of `.`, if it has one.
  uint32_t max_depth = kDefaultMaxDepth;
  Dependencies dependencies;

  /// `absolute` has failed for want of a distance between labels that layout will give.
  bool has_lacked_layout = false;

  // Symbols.

  Symbol* find(std::string_view name) const { return table_.find(name); }

  /// Makes an undefined symbol if there is none.
  Symbol& symbol(std::string_view name) { return symbol(NameKey::of(name), name); }

  /// The same two, and faster, for a name that lies in source text.
  [[gnu::always_inline]] Symbol* find_spelled(std::string_view name) const {
    return table_.find(NameKey::of_padded(name), name);
  }
  [[gnu::always_inline]] Symbol& symbol_spelled(std::string_view name) {
    return symbol(NameKey::of_padded(name), name);
  }

  /// An undefined symbol that no name leads to. `spelling` is for messages.
  Symbol& unnamed_symbol(std::string_view spelling = ".");

  /// The symbol that `Nf` refers to, and that the next `N:` defines.
  Symbol& next_numeric_label(uint64_t number);

  /// The symbol that `Nb` refers to, or null.
  Symbol* last_numeric_label(uint64_t number);

  /// Every named symbol in order of first mention, superseded ones too.
  const std::vector<Symbol*>& symbols() const { return symbols_; }

  /// Fails at `where` if the symbol is already defined and cannot be defined again.
  Symbol& define_label(Symbol& symbol, Location location, const char* where);
  Symbol& assign(Symbol& symbol, Value value, const char* where, bool redefinable = true) {
    // Counters in macros are assigned again and again.
    if (symbol.kind != Symbol::Kind::Constant || !symbol.redefinable || symbol.referenced ||
        !value.known() || !redefinable) {
      return assign_anew(symbol, value, where, redefinable);
    }
    symbol.value = value;
    return symbol;
  }

  // Trees. Each of these folds what it can.

  Value value_of(Symbol& symbol) {
    return symbol.kind == Symbol::Kind::Constant ? symbol.value : value_of_unfolded(symbol);
  }
  Value reference(Symbol& symbol, Specifier specifier = Specifier::None);
  Value unary(Operator op, Value operand);
  Value binary(Operator op, Value left, Value right);
  Value call(Operator function, std::span<const Value> arguments);

  /// A copy of the tree with the specifier on each of its symbols.
  Value with_specifier(const Expr& tree, Specifier specifier);

  // Evaluation, with what is known so far.

  Reduced reduce(Value value);
  Reduced reduce(Symbol& symbol) { return reduce_symbol(symbol, 0); }

  /// Fails at `where`, with the reason, unless the value is a plain number by now.
  int64_t absolute(Value value, const char* where) {
    return value.known() ? value.number : absolute_of_tree(value, where);
  }

  /// Why the value is not a plain number.
  std::string explain(const Reduced& value) const;

  /// "; did you mean ...?" for an undefined symbol, or nothing.
  std::string spelling_hint(const Symbol& symbol) const;

  /// Roughly the memory that symbols and trees take.
  size_t footprint() const { return arena_.footprint(); }

  /// To be called when an anchor moves, or a symbol changes other than through this class.
  void forget_results() { ++epoch_; }

 private:
  struct NumericLabel {
    Symbol* last = nullptr;
    Symbol* next = nullptr;
  };

  [[gnu::always_inline]] Symbol& symbol(NameKey key, std::string_view name) {
    Symbol* found = table_.find(key, name);
    return found != nullptr ? *found : add(key, name);
  }
  Symbol& add(NameKey key, std::string_view name);
  Symbol& assign_anew(Symbol& symbol, Value value, const char* where, bool redefinable);
  Symbol& prepare_definition(Symbol& symbol, const char* where);
  NumericLabel& numeric_label(uint64_t number);
  Value value_of_unfolded(Symbol& symbol);
  Value node(Operator op, std::span<const Value> operands);
  int64_t absolute_of_tree(Value value, const char* where);

  Reduced reduce_tree(const Expr& tree, uint32_t depth);
  Reduced reduce_symbol(Symbol& symbol, uint32_t depth);
  Reduced reduce_call(const Expr& tree, uint32_t depth);

  Arena arena_;
  NameTable<Symbol> table_;
  std::vector<Symbol*> symbols_;
  std::map<uint64_t, NumericLabel> numeric_labels_;
  uint64_t epoch_ = 1;
  mutable unsigned hints_left_ = 20;  ///< Each hint reads the whole table.
};

}  // namespace wavesmith
