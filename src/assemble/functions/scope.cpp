#include "assemble/functions/scope.h"

#include <algorithm>

#include "support/spelling.h"
#include "syntax/register_parser.h"

namespace wavesmith::assemble::functions {

bool Scope::is_constant(std::string_view name) const {
  const Symbol* symbol = as_.expressions().find_spelled(name);
  return symbol != nullptr &&
         (symbol->kind == Symbol::Kind::Constant || symbol->kind == Symbol::Kind::Variable);
}

Scope::Binding* Scope::find_binding(std::string_view word) {
  Binding* binding = table_.find(NameKey::of_padded(word), word);
  while (binding != nullptr && binding->hidden != nullptr &&
         !as_.input().is_expanding(binding->macro)) {
    binding = binding->hidden;
    table_.insert(*binding);
  }
  return binding;
}

/// A symbol of the source takes the place of such a name, even one that is defined later.
Scope::Binding* Scope::declare_built_in(std::string_view word) {
  const auto* found = std::ranges::find(lower::kBuiltInNames, word);
  if (found == lower::kBuiltInNames.end() || forecast_.symbols.contains(word)) return nullptr;
  const Symbol* symbol = as_.expressions().find(word);
  if (symbol != nullptr && (symbol->is_defined() || symbol->has_binding)) return nullptr;
  if (declaration_.convention != Convention::Kernel && declaration_.convention != Convention::C) {
    fail_at(word.data(), "only a kernel and a c function are given {}", word);
  }
  const auto which = static_cast<lower::BuiltIn>(found - lower::kBuiltInNames.begin());
  const Index element = declaration_.names.add_tuple(
      which <= lower::BuiltIn::ItemZ ? lower::RegisterFile::Vgpr : lower::RegisterFile::Sgpr, 1);
  declaration_.built_ins.emplace(which, element);
  const Index entry =
      declaration_.names.add_name({*found, as_.keep(word.data()), element, 1, true});
  Binding& binding = bindings_.emplace_back(Binding{*found, entry});
  table_.insert(binding);
  return &binding;
}

std::optional<NamedRegisters> Scope::find(std::string_view word) {
  const Binding* binding = find_binding(word);
  if (binding == nullptr) binding = declare_built_in(word);
  if (binding == nullptr) return std::nullopt;
  const lower::Name& name = declaration_.names.all()[binding->entry];
  if (is_constant(word) && !lds_symbols_.contains(word)) {
    if (name.is_read_only) return std::nullopt;
    fail_at(word.data(), "'{}' is both a register's name and a symbol", word);
  }
  const Argument first = declaration_.names.argument(name.first);
  return NamedRegisters{first.name_number(), name.count, first.code()};
}

void Scope::keep(const Statements& statements) { kept_ = declaration_.statements.add(statements); }

std::string_view Scope::read_new_name(Cursor& cursor) {
  const char* where = as_.keep(cursor.position());
  const std::string_view name = cursor.peek_identifier();
  if (name.empty() || name.find('.') != std::string_view::npos) {
    fail_at(where, "expected a name, of letters, digits and underscores");
  }
  const std::string alone = std::string(name) + '\n' + std::string(kSourcePadding, '\0');
  Cursor ahead(alone.data());
  const OperandReader reader{declaration_.target, as_.expressions(), ahead};
  RegisterCounts ignored;
  bool is_register = true;
  try {
    is_register = RegisterParser(reader, ignored).starts_at(alone.data());
  } catch (const SourceError&) {  // NOLINT(bugprone-empty-catch): a register that the target lacks.
  }
  if (is_register || name == "off") fail_at(where, "'{}' already means a register", name);
  if (objects.contains(name)) fail_at(where, "this function's frame already has '{}'", name);
  if (own_lds_.contains(name) || (is_constant(name) && !lds_symbols_.contains(name))) {
    fail_at(where, "'{}' is already a symbol", name);
  }
  const Binding* earlier = find_binding(name);
  if (earlier != nullptr && !earlier->is_expanded && !as_.sources().budget().is_expanding()) {
    fail_at(where, "this function already has a register called '{}'", name);
  }
  cursor.advance(name.size());
  return name;
}

/// Each declaration makes new registers, so a macro's temporaries are its own in each expansion.
void Scope::bind(Index name) {
  const std::string_view text = declaration_.names.all()[name].text;
  const char* macro = as_.input().current_macro();
  Binding* hidden = find_binding(text);
  if (hidden != nullptr && hidden->macro == macro) {
    hidden = hidden->hidden;
  } else if (hidden != nullptr && hidden->macro != nullptr &&
             !as_.input().is_expanding(hidden->macro)) {
    hidden = nullptr;
  }
  table_.insert(bindings_.emplace_back(
      Binding{text, name, macro, as_.sources().budget().is_expanding(), hidden}));
  if (text == "a" || text == "acc" || is_constant(text)) as_.forget_parsed_text();
}

void Scope::declare_lds(std::string_view name, uint32_t offset) {
  if (find_binding(name) != nullptr) {
    fail_at(name.data(), "this function already has a register called '{}'", name);
  }
  Symbol& symbol = as_.expressions().symbol(name);
  as_.assign(symbol, {offset});
  lds_symbols_.insert(symbol.name);
  own_lds_.insert(symbol.name);
  for (Extension* watcher : as_.watchers())
    watcher->on_assignment(name.data(), as_.expressions().symbol(name));
}

void Scope::require_writable(Index element, const char* where) const {
  const lower::Name& name = *declaration_.names.name_of(element);
  if (name.is_read_only) fail_at(where, "{} can only be read; copy it to change it", name.text);
}

void Scope::check_expression(const Expr& tree, const char* where) const {
  if (tree.op == Operator::Symbol && tree.specifier == Specifier::None &&
      !tree.symbol->is_defined() && table_.find(tree.symbol->name) != nullptr) {
    fail_at(where, "'{}' is a register, so it cannot be part of an expression", tree.symbol->name);
  }
  for (const Expr* operand = tree.first; operand != nullptr; operand = operand->next) {
    check_expression(*operand, where);
  }
}

std::string Scope::hint_for(std::string_view word) {
  const Symbol* symbol = as_.expressions().find(word);
  if (declaration_.names.empty() || symbol == nullptr || symbol->is_defined() ||
      table_.find(word) != nullptr) {
    return "";
  }
  NearestName nearest(word);
  if (hints_left_ > 0) {
    --hints_left_;
    for (const Binding& binding : bindings_) nearest.consider(binding.name);
  }
  return strformat("; no register '{}' is declared so far{}", word, nearest.hint());
}

}  // namespace wavesmith::assemble::functions
