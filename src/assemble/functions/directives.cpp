// One reading of the source: records its functions, and has them lowered after the last line.
#include "assemble/functions/directives.h"

#include <algorithm>

#include "assemble/fixups.h"
#include "assemble/functions/descriptions.h"
#include "assemble/functions/reader.h"
#include "assemble/object_builder.h"
#include "support/spelling.h"

namespace wavesmith::assemble::functions {
namespace {

using lower::FunctionDeclaration;

/// Source whose conditions test what its own functions come to may never agree with itself.
constexpr unsigned kMostReadings = 32;

struct OpenFunction {
  OpenFunction(Assembler& assembler, FunctionDeclaration its_declaration, const Forecast& forecast,
               std::set<std::string_view>& lds_symbols)
      : declaration(std::move(its_declaration)),
        scope(assembler, declaration, forecast, lds_symbols) {}

  FunctionDeclaration declaration;
  Scope scope;
  Output::Destination destination;
  Location start;
  size_t first_run = 0;
};

class Reading final : public Descriptions {
 public:
  Reading(Assembler& assembler, Forecast& forecast)
      : Descriptions(assembler, forecast), forecast_(forecast) {
    as_.set_lowering(*this);
  }

  void open(Cursor& cursor) {
    if (open_) {
      fail("functions cannot nest, and '{}' has had no .end_function",
           open_->declaration.symbol->name);
    }
    is_skipping_ = true;
    const Target& target = as_.target();
    if (!target.has(Feature::Gfx8)) {
      fail(".function needs gfx8 or later, not {}", target.processor->name());
    }
    if (!is_in_code()) {
      fail("a function must be in a section of code, and '{}' is not one",
           as_.output().current_section().name);
    }
    const char* name = cursor.position();
    FunctionDeclaration declaration{&as_.parse_symbol(cursor), as_.keep(as_.statement()),
                                    Convention::C, target};
    if (declaration.symbol->is_defined() || declaration.symbol->name == ".") {
      fail_at(name, "symbol '{}' is already defined", declaration.symbol->name);
    }
    declaration.has_absolute_calls = as_.format().os == object::Os::Pal;
    auto function =
        std::make_unique<OpenFunction>(as_, std::move(declaration), forecast_, lds_symbols_);
    Reader(as_, function->declaration, function->scope, cursor).read_heading();
    cursor.expect_end();
    is_skipping_ = false;
    begin(std::move(function));
  }

  void close() {
    if (std::exchange(is_skipping_, false) && !open_) return;
    if (!open_) fail("there is no .function to end");
    const std::unique_ptr<OpenFunction> function = leave();
    if (!is_in_section_of(*function)) recording_.discard_from(function->first_run);
    require_own_section(*function);
    FunctionDeclaration& declaration =
        recording_.declarations.emplace_back(std::move(function->declaration));
    recording_.extents.push_back({function->start, as_.output().here()});
    declaration.end_where = as_.keep(as_.statement());
    const size_t index = recording_.declarations.size() - 1;
    const std::string_view name = declaration.symbol->name;
    as_.run_directive(strformat(".size {0}, .-{0}", symbol_text(name)), as_.statement());
    resource_symbols_.try_emplace(
        index, as_, name,
        index < forecast_.resources.size() ? forecast_.resources[index] : Resources());
  }

  /// Gives `read` a Reader, unless the function's first line had an error.
  template <typename Read>
  void read_within(Cursor& cursor, Read read) {
    if (open_) return read(Reader(as_, open_->declaration, open_->scope, cursor));
    if (!is_skipping_) throw Error(kOnlyWithinFunction);
    cursor.take_rest();
  }

  bool read_pseudo_instruction(std::string_view mnemonic, Cursor& cursor) override {
    if (is_skipping_) cursor.take_rest();  // Its names are unknown.
    if (open_) open_->scope.take_kept();  // An earlier statement may have failed after it was kept.
    const std::optional<Pseudo::Kind> kind = find_pseudo_instruction(mnemonic);
    if (!kind) return is_skipping_;
    read_within(cursor, [&](Reader reader) {
      require_own_section(*open_);
      add_pseudo(reader.read_pseudo(*kind));
    });
    return true;
  }

  bool defer_instruction(const char* where, const ParsedInstruction& parsed,
                         bool must_stay) override {
    const lower::Item item{.instruction = parsed.instruction,
                           .fixup = parsed.fixup,
                           .where = where,
                           .detail = open_ ? open_->scope.take_kept() : kNoIndex};
    if (item.has_names()) check_named(item);
    if (open_ && item.fixup.kind != FixupKind::None && item.fixup.kind != FixupKind::Branch16) {
      check_literal(item.fixup);
    }
    const bool is_deferred =
        (open_ && is_in_section_of(*open_)) || (as_.options().relax_branches && is_in_code());
    if (!is_deferred || (must_stay && !item.has_names())) return false;
    recording_.add(item);
    return true;
  }

  std::string hint_at(const char* where) override {
    if (!open_ || where == nullptr || where == as_.statement()) return "";
    return open_->scope.hint_for(Cursor(where).peek_identifier());
  }

  void end_of_source() {
    if (open_) {
      const std::unique_ptr<OpenFunction> function = leave();
      recording_.discard_from(function->first_run);
      as_.reporter().error(
          function->declaration.where,
          strformat("'{}' has no .end_function", function->declaration.symbol->name));
    }
    for (const FunctionDeclaration& declaration : recording_.declarations) {
      for (const Pseudo& pseudo : declaration.pseudos) {
        if (pseudo.callee != nullptr) protect(*pseudo.callee, pseudo.where);
      }
    }
    report_unknown_names();
    lower_recording();
    revise_forecast();
    if (recording_.declarations.empty()) return;
    define_maxima(as_, module_.resources.maxima);
    add_missing_blocks();
  }

  bool needs_another_reading() override {
    if (!was_misled_) return false;
    if (++forecast_.readings < kMostReadings) return true;
    if (as_.reporter().error_count() == 0) {
      as_.reporter().error(
          recording_.declarations.empty() ? nullptr : recording_.declarations.front().where,
          "the source depends on the code that is generated for it, and never settles");
    }
    return false;
  }

 private:
  /// An operand that is neither a register nor, so far, a symbol.
  struct UnknownName {
    const Symbol* symbol;
    const char* where;
    size_t function;
  };

  bool is_in_code() const {
    const Section& section = as_.output().current_section();
    return (section.flags & SHF_EXECINSTR) != 0 && section.has_contents();
  }

  bool is_in_section_of(const OpenFunction& function) const {
    return as_.output().destination() == function.destination;
  }

  void require_own_section(const OpenFunction& function) const {
    if (is_in_section_of(function)) return;
    fail("'{}' began in another section or subsection", function.declaration.symbol->name);
  }

  /// The distance to a function can be settled at link time only if nothing may replace it.
  void protect(const Symbol& function, const char* where) {
    if (function.visibility != STV_DEFAULT || binding_of(function) == STB_LOCAL ||
        function.is_temporary()) {
      return;
    }
    as_.run_directive(".protected " + symbol_text(function.name), where);
  }

  void begin(std::unique_ptr<OpenFunction> function) {
    constexpr unsigned kEntryAlignment = 8;
    constexpr unsigned kCodeAlignment = 2;
    const FunctionDeclaration& declaration = function->declaration;
    Symbol& symbol = *declaration.symbol;
    const std::string name = symbol_text(symbol.name);
    if (!symbol.has_binding && !symbol.is_temporary())
      as_.run_directive(".globl " + name, declaration.where);
    protect(symbol, declaration.where);
    as_.run_directive(
        strformat(".p2align {}", declaration.is_entry() ? kEntryAlignment : kCodeAlignment),
        declaration.where);
    as_.run_directive(strformat(".type {},@function", name), declaration.where);
    as_.define_label(symbol);
    function->destination = as_.output().destination();
    function->start = as_.output().here();
    function->first_run = recording_.runs().size();
    for (Extension* watcher : as_.watchers()) {
      watcher->on_function(declaration.where, symbol, declaration.convention);
    }
    open_ = std::move(function);
    as_.set_names(&open_->scope);
    add_pseudo({Pseudo::Kind::Enter, declaration.where});
  }

  std::unique_ptr<OpenFunction> leave() {
    as_.set_names(nullptr);
    return std::move(open_);
  }

  void add_pseudo(const Pseudo& pseudo) {
    FunctionDeclaration& declaration = open_->declaration;
    for (Extension* watcher : as_.watchers()) watcher->on_statement(pseudo.where);
    recording_.add({.instruction = stand_in_for(declaration, pseudo.kind),
                    .where = pseudo.where,
                    .detail = static_cast<Index>(declaration.pseudos.size()),
                    .origin = lower::Origin::Pseudo});
    declaration.pseudos.push_back(pseudo);
  }

  void check_named(const lower::Item& item) const {
    require_own_section(*open_);
    for (const bool second : {false, true}) {
      const std::span<const Argument> arguments =
          open_->declaration.statements.operands(item.detail, second);
      for (size_t i = 0; i < arguments.size(); ++i) {
        const Shape& shape = (second ? item.instruction.second : item.instruction.form)->shape();
        if (arguments[i].is_named() && shape.positional()[i].is(OperandFlag::Out)) {
          open_->scope.require_writable(lower::element_of(arguments[i]), arguments[i].where);
        }
      }
    }
  }

  void check_literal(const OperandFixup& fixup) {
    open_->scope.check_expression(*fixup.value, fixup.where);
    if (fixup.value->op == Operator::Symbol && fixup.value->specifier == Specifier::None) {
      unknown_names_.push_back(
          {fixup.value->symbol, as_.keep(fixup.where), recording_.declarations.size()});
    }
  }

  /// Among named registers, a word that nothing defines is a slip, and not a symbol of another
  /// file.
  void report_unknown_names() {
    constexpr unsigned kMostHints = 20;
    unsigned hints = 0;
    for (const auto& [symbol, where, function] : unknown_names_) {
      if (symbol->is_defined() || symbol->has_binding || symbol->unnamed ||
          function >= recording_.declarations.size() ||
          recording_.declarations[function].names.empty()) {
        continue;
      }
      NearestName nearest(symbol->name);
      bool is_declared_later = false;
      if (++hints <= kMostHints) {
        for (const lower::Name& name : recording_.declarations[function].names.all()) {
          nearest.consider(name.text);
          is_declared_later |= name.text == symbol->name;
        }
      }
      as_.reporter().error(
          where, is_declared_later ? strformat("'{}' is used before it is declared", symbol->name)
                                   : strformat("'{}' is neither a register's name nor a symbol{}",
                                               symbol->name, nearest.hint()));
    }
  }

  /// Takes the new value into the forecast, and notes if the source has gone by another.
  template <typename Known>
  void revise(Known& expected, Known actual) {
    was_misled_ |= expected != actual;
    expected = std::move(actual);
  }

  void revise_forecast() {
    was_misled_ = as_.has_plain_description;
    for (auto& [index, symbols] : resource_symbols_) {
      was_misled_ |= !symbols.settle(as_, module_.resources.of_functions[index]);
    }
    forecast_.resources = module_.resources.of_functions;
    if (as_.expressions().has_lacked_layout || !forecast_.run_ends.empty()) {
      revise(forecast_.run_ends, recording_.run_ends());
    }
    if (as_.has_read_counts()) revise(forecast_.generated_counts, recording_.generated_counts());
    for (const FunctionDeclaration& declaration : recording_.declarations) {
      for (const auto& [which, element] : declaration.built_ins) {
        const Symbol* symbol = as_.expressions().find(declaration.names.name_of(element)->text);
        if (symbol == nullptr || !(symbol->is_defined() || symbol->has_binding)) continue;
        was_misled_ |= forecast_.symbols.emplace(symbol->name).second;
      }
    }
  }

  Forecast& forecast_;
  std::unique_ptr<OpenFunction> open_;
  std::map<size_t, ResourceSymbols> resource_symbols_;  ///< By function.
  std::set<std::string_view> lds_symbols_;
  std::vector<UnknownName> unknown_names_;
  bool is_skipping_ = false;  ///< A .function had an error, and its lines should draw no more.
  bool was_misled_ = false;
};

/// Does nothing until the source uses one of its directives.
class FunctionDirectives final : public Extension {
 public:
  explicit FunctionDirectives(Assembler& as) : as_(as) {
    using enum FrameObject::Kind;
    using enum lower::RegisterFile;
    as.add_directive(".function", [this](Cursor& c) { reading().open(c); }, Echo::ByHandler);
    as.add_directive(".end_function", [this](Cursor&) { reading().close(); }, Echo::ByHandler);
    add(".frame_object", [](Reader reader) { reader.read_object(Local); });
    add(".incoming_argument", [](Reader reader) { reader.read_object(Incoming); });
    add(".outgoing_argument", [](Reader reader) { reader.read_object(Outgoing); });
    add(".clobbers", [](Reader reader) { reader.read_clobbers(); });
    add(".sgpr", [](Reader reader) { reader.read_registers(Sgpr); });
    add(".vgpr", [](Reader reader) { reader.read_registers(Vgpr); });
    add(".agpr", [](Reader reader) { reader.read_registers(Agpr); });
    add(".argument", [](Reader reader) { reader.read_argument(); });
    add(".lds", [](Reader reader) { reader.read_lds(); });
  }

  void follow(std::shared_ptr<Forecast>& forecast) {
    forecast_ = &forecast;
    if (forecast != nullptr || as_.options().relax_branches) reading();
  }

  void end_of_source() override {
    if (reading_) reading_->end_of_source();
  }

 private:
  void add(std::string_view name, void (*read)(Reader)) {
    as_.add_directive(
        name, [this, read](Cursor& c) { reading().read_within(c, read); }, Echo::ByHandler);
  }

  Reading& reading() {
    if (*forecast_ == nullptr) *forecast_ = std::make_shared<Forecast>();
    if (!reading_) reading_ = std::make_unique<Reading>(as_, **forecast_);
    return *reading_;
  }

  Assembler& as_;
  std::shared_ptr<Forecast>* forecast_ = nullptr;
  std::unique_ptr<Reading> reading_;
};

}  // namespace
}  // namespace wavesmith::assemble::functions

void wavesmith::assemble::install_function_directives(
    Assembler& assembler, std::shared_ptr<functions::Forecast>& forecast) {
  assembler.install<functions::FunctionDirectives>().follow(forecast);
}
