// The names that a function declares, while it is being read.
#pragma once

#include <deque>
#include <set>

#include "assemble/assembler.h"
#include "assemble/functions/forecast.h"
#include "lower/routine.h"

namespace wavesmith::assemble::functions {

using lower::Index;

/// All of its members throw SourceError.
class Scope final : public NameScope {
 public:
  /// `lds_symbols` are those that .lds has defined, in this function and in earlier ones.
  Scope(Assembler& assembler, lower::FunctionDeclaration& declaration, const Forecast& forecast,
        std::set<std::string_view>& lds_symbols)
      : as_(assembler), declaration_(declaration), forecast_(forecast), lds_symbols_(lds_symbols) {}

  std::optional<NamedRegisters> find(std::string_view word) override;
  void keep(const Statements& statements) override;

  /// The statement that was just parsed, in FunctionDeclaration::statements; kNoIndex if it has no
  /// names.
  Index take_kept() { return std::exchange(kept_, lower::kNoIndex); }

  /// Takes the name for a declaration from the cursor, and refuses one that is not free.
  std::string_view read_new_name(Cursor& cursor);

  /// Makes an entry of FunctionDeclaration::names known by its text.
  void bind(Index name);

  void declare_lds(std::string_view name, uint32_t offset);

  /// For an operand that an instruction writes.
  void require_writable(Index element, const char* where) const;

  /// Refuses a register's name within an expression, which would pass for an undefined symbol.
  void check_expression(const Expr& tree, const char* where) const;

  /// "; did you mean 'NAME'?", or nothing.
  std::string hint_for(std::string_view word);

  std::map<std::string, size_t, std::less<>> objects;  ///< Of the frame.

 private:
  struct Binding {
    std::string_view name;
    Index entry;
    const char* macro;  ///< The expansion that declared it; null if none did.
    bool is_expanded;   ///< It was declared in a macro or a repeat.
    Binding* hidden;    ///< Of the same name, which comes back when that expansion ends.
  };

  Binding* find_binding(std::string_view word);
  Binding* declare_built_in(std::string_view word);
  bool is_constant(std::string_view name) const;

  Assembler& as_;
  lower::FunctionDeclaration& declaration_;
  const Forecast& forecast_;
  std::set<std::string_view>& lds_symbols_;
  std::set<std::string_view> own_lds_;
  std::deque<Binding> bindings_;
  NameTable<Binding> table_;
  Index kept_ = lower::kNoIndex;
  unsigned hints_left_ = 20;  ///< Each hint reads every name.
};

}  // namespace wavesmith::assemble::functions
