// One run of the assembler, as the families of directives see it.
//
// A family lives in its own file. It derives from Extension, adds its directives in its
// constructor, and is installed by one line in assemble.cpp:
//
//   struct Greetings : Extension {
//     explicit Greetings(Assembler& as) {
//       as.add_directive(".hello", [&as](Cursor& c) { as.output().emit(as_bytes(c.take_string()));
//       });
//     }
//   };
//
// Source is read in one pass. What is unknown then is kept as a Value, and evaluated after layout.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assemble/assemble.h"
#include "assemble/keywords.h"
#include "assemble/listing.h"
#include "assemble/output.h"
#include "assemble/preprocessor.h"
#include "assemble/recent_instructions.h"
#include "assemble/reporter.h"
#include "isa/calling_convention.h"
#include "lower/placed_name.h"
#include "syntax/expression_context.h"

namespace wavesmith::assemble {

class Lowering;

/// The steps run for each extension in the order of installation. Any of them may throw Error.
class Extension {
 public:
  virtual ~Extension() = default;

  /// Before the first line.
  virtual void begin() {}

  /// After the last line, even if there were errors. May emit, and define symbols.
  virtual void end_of_source() {}

  /// Every label has its offset. May patch bytes, and append to sections other than code. Not run
  /// if the source had errors.
  virtual void after_layout() {}

  /// The object is complete, and Symbol::object_index is set. Not run for text output.
  virtual void finish(elf::Object& /*object*/) {}

  // These are called only after Assembler::watch, and before anything is emitted for the statement.
  // The instructions of a .function are emitted after the last line, and so out of order.
  virtual void on_statement(const char* /*where*/) {}  ///< As an instruction or `call` is read.
  virtual void on_instruction(const char* /*where*/, const ParsedInstruction& /*parsed*/) {}
  virtual void on_names(const lower::PlacedNames& /*names*/) {}  ///< Of the next instruction.
  virtual void on_label(const char* /*where*/, Symbol& /*label*/) {}
  virtual void on_assignment(const char* /*where*/, Symbol& /*symbol*/) {}  ///< Just after it.
  virtual void on_function(const char* /*where*/, Symbol& /*name*/, Convention /*convention*/) {}
  virtual void on_call(Convention /*callee*/) {}  ///< The next instruction is that of a `call`.
};

/// A line within a block such as .amdhsa_kernel. It is valid until the next one is asked for.
struct BlockLine {
  const char* start;  ///< Before any indentation.
  Cursor& cursor;     ///< At the first word. It may be left anywhere in the line.

  /// The whole line as written, with its indentation and any comment.
  std::string_view text() const;
};

class Assembler {
 public:
  explicit Assembler(const Options& options);
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;

  // Setting up.

  template <typename Family>
  Family& install() {
    auto family = std::make_unique<Family>(*this);
    Family& installed = *family;
    extensions_.push_back(std::move(family));
    return installed;
  }

  /// The name is in lower case, and outlives the assembler.
  void add_directive(std::string_view name, Handler handler, Echo echo = Echo::Verbatim);

  void watch(Extension& watcher) {
    watchers_.push_back(&watcher);
    is_watched_ = true;
  }

  void set_lowering(Lowering& lowering) {
    lowering_ = &lowering;
    is_watched_ = true;
  }

  /// Null outside a function.
  void set_names(NameScope* names) { names_ = names; }

  /// Nothing if the lowering needs a new Assembler to read the source again.
  std::optional<Result> run(const InputFile& source);

  // The parts.

  const Options& options() const { return options_; }
  ExpressionContext& expressions() { return expressions_; }
  Output& output() { return output_; }
  Reporter& reporter() { return reporter_; }
  Sources& sources() { return sources_; }
  Preprocessor& input() { return input_; }

  /// Null unless the product is text.
  Listing* listing() { return listing_ ? &*listing_ : nullptr; }

  /// Null unless the source has functions, or branches are being relaxed.
  Lowering* lowering() { return lowering_; }
  const std::vector<Extension*>& watchers() const { return watchers_; }

  // The target.

  object::Format& format() { return format_; }
  bool has_target() const { return target_.has_value(); }

  /// Throws Error if neither the options nor the source has chosen one.
  const Target& target() const;

  /// Sets or changes it. The first call defines the symbols that describe it, which depend on
  /// `format()`; a later call should follow any change of OS or version.
  void set_target(const Target& target);

  // For directives.

  /// The current directive's name in the source.
  const char* statement() const { return input_.statement(); }

  /// A place within a macro's expansion dies with it. This returns `where`, made to last.
  const char* keep(const char* where) {
    sources_.keep();
    return where;
  }

  /// The next line that is not blank or a comment, after running any macros, repeats, includes and
  /// conditionals on the way; nothing at the end of input. A handler that reads a block should
  /// `keep(statement())` first, and leave the cursor at the end of the block's last statement.
  std::optional<BlockLine> next_block_line();

  Value parse_value(Cursor& cursor) { return parse_expression(cursor, expressions_); }
  int64_t parse_number(Cursor& cursor) { return parse_absolute(cursor, expressions_); }
  Symbol& parse_symbol(Cursor& cursor) { return expressions_.symbol_spelled(cursor.take_name()); }

  Symbol& define_label(Symbol& symbol) { return define_label(symbol, statement()); }
  Symbol& define_label(Symbol& symbol, const char* where);
  void assign(Symbol& symbol, Value value, bool redefinable = true);
  void assign(std::string_view name, Value value) { assign(expressions_.symbol(name), value); }

  /// Reads the value for the symbol that the source names, or for `.`, and assigns it.
  void read_assignment(std::string_view name, Cursor& cursor, bool redefinable = true);

  /// Runs a generated directive, as if it stood at `where`. No macro applies.
  void run_directive(std::string_view text, const char* where);

  /// Emits an instruction that the lowering has kept or made.
  void emit_lowered(const Target& target, const char* where, const ParsedInstruction& parsed,
                    const lower::PlacedNames& names);

  /// The next instruction is to be emitted where it stands, even in a function.
  void keep_next_instruction_in_place() { next_must_stay_ = true; }

  /// For when operands such as a[0:3] have come to mean something else.
  void forget_parsed_text();

  /// Raises .amdgcn.next_free_sgpr and its kin.
  void count(const RegisterCounts& used) { counters_.count(used); }
  bool has_read_counts() const;

  /// A descriptor or HSA metadata was written while there was no lowering to complete it.
  bool has_plain_description = false;

  /// Starts .kernel.sgpr_count and its kin again from zero, as each v2 kernel does.
  void restart_kernel_counts();

  /// Appends to Result::printed.
  void print(std::string_view text) { printed_ += text; }

 private:
  /// The symbols that follow the highest register named so far.
  struct Counters final : RegisterCounter {
    explicit Counters(Assembler& owner) : assembler(owner) {}
    void raise(const RegisterCounts& used) override { assembler.count_registers(used); }

    Assembler& assembler;
    Symbol* sgprs = nullptr;
    Symbol* vgprs = nullptr;
    Symbol* agprs = nullptr;
    bool per_kernel = false;
  };

  // statement.cpp
  void read_source();
  void read_statement(Cursor& cursor);
  bool read_unusual_start(Cursor& cursor);
  bool read_definition(std::string_view name, Cursor& cursor);
  void run_keyword(const Keyword& keyword, Cursor& cursor);
  void take_instruction(const Target& target, const ParsedInstruction& parsed);
  void take_watched_instruction(const ParsedInstruction& parsed);
  void emit_instruction(const Target& target, const ParsedInstruction& parsed);
  void read_instruction(std::string_view mnemonic, Cursor& cursor,
                        const RecentInstructions::Key& line);
  void report_bad_statement(const char* where, const char* message);

  // predefined.cpp
  Symbol& predefine(std::string_view name, int64_t value);
  void define_target_symbols();
  void count_registers(const RegisterCounts& counts);
  void count_kernel_registers(const RegisterCounts& counts);

  // assembler.cpp
  void run_step(void (Extension::*step)());
  bool read(const InputFile& source);
  void finish(Result& result);

  const Options& options_;
  object::Format format_;
  std::optional<Target> target_;
  Sources sources_;
  Reporter reporter_;
  ExpressionContext expressions_;
  Keywords keywords_;
  MnemonicTable mnemonics_;
  RecentInstructions recent_;
  Preprocessor input_;
  Output output_;
  std::optional<Listing> listing_;
  std::vector<std::unique_ptr<Extension>> extensions_;
  std::vector<Extension*> watchers_;
  Lowering* lowering_ = nullptr;
  bool is_watched_ = false;  ///< By either of those two.
  bool next_must_stay_ = false;
  NameScope* names_ = nullptr;
  Counters counters_{*this};
  std::string printed_;
};

/// As `assemble`, but `extend` may first install extensions, which run after the usual ones.
/// Source that uses the results of its own lowering is read again, each time by a new Assembler;
/// only the last of them goes on from Extension::end_of_source.
Result assemble(const InputFile& source, const Options& options,
                const std::function<void(Assembler&)>& extend);

}  // namespace wavesmith::assemble
