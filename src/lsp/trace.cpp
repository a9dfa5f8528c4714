#include "lsp/trace.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "analysis/program_code.h"
#include "assemble/assembler.h"

namespace wavesmith::lsp {
namespace {

using assemble::Assembler;

std::string number_text(int64_t number) {
  return number >= 0 && number < 10
             ? std::to_string(number)
             : strformat("{} ({:#x})", number, static_cast<uint64_t>(number));
}

/// Nothing unless `to` follows `from` in the same text, which ends in a zero byte.
std::optional<uint32_t> lines_between(const char* from, const char* to) {
  if (from == nullptr || std::less()(to, from)) return std::nullopt;
  uint32_t lines = 0;
  for (; from != to; ++from) {
    if (*from == '\0') return std::nullopt;
    if (*from == '\n') ++lines;
  }
  return lines;
}

class Tracer final : public assemble::Extension {
 public:
  explicit Tracer(Assembler& assembler) : assembler_(assembler) { assembler.watch(*this); }

  void report_to(Trace& trace, const Build& build, const std::stop_token& stop) {
    trace = {};
    trace_ = &trace;
    build_ = &build;
    stop_ = stop;
  }

  void begin() override {
    for (const auto& [name, value] : assembler_.options().definitions) {
      trace_->values[name] = {{kNone, number_text(value)}};
    }
  }

  // The instructions of a .function come only after the last line.
  void on_statement(const char* where) override {
    give_up_if_stopped();
    if (assembler_.lowering() != nullptr) statement_sites_[where] = add_site(where);
  }

  void on_names(const lower::PlacedNames& names) override { next_names_ = names; }

  void on_instruction(const char* where, const ParsedInstruction& parsed) override {
    const auto known = statement_sites_.find(where);
    const Expr* symbolic = parsed.fixup.kind == FixupKind::None ? nullptr : parsed.fixup.value;
    trace_->instructions.push_back(
        {parsed.instruction, assembler_.target(),
         known == statement_sites_.end() ? add_site(where) : known->second,
         symbolic ? expression_text({0, symbolic}) : "", std::exchange(next_names_, {})});
    locations_.push_back(assembler_.output().here());
  }

  void on_label(const char* where, Symbol& label) override { add_value(where, label); }
  void on_assignment(const char* where, Symbol& symbol) override { add_value(where, symbol); }

  void end_of_source() override {
    if (assembler_.has_target()) trace_->target = assembler_.target();
    for (Symbol* symbol : assembler_.expressions().symbols()) {
      const bool is_predefined = symbol->kind == Symbol::Kind::Constant && !symbol->superseded &&
                                 !trace_->values.contains(symbol->name);
      if (!is_predefined) continue;
      trace_->values[std::string(symbol->name)] = {{kNone, number_text(symbol->value.number)}};
    }
  }

  void finish(elf::Object& object) override {
    for (const auto& [symbol, values, number] : late_values_)
      (*values)[number].text = value_of(*symbol);
    if (!assembler_.has_target()) return;
    for (uint32_t number = 0; number < locations_.size(); ++number) {
      const Location& location = locations_[number];
      by_place_.push_back({{location.anchor->section, location.section_offset()}, number});
    }
    std::ranges::sort(by_place_);
    const program::Program program(object, program::Detail::Code, &assembler_.target());
    const analysis::ProgramCode code(program, build_->job().flags.checking.max_code_size);
    for (const program::Routine& routine : program.routines()) {
      give_up_if_stopped();
      add_function(routine, code.decode(routine));
    }
  }

 private:
  struct Call {
    uint32_t site = kNone;
    const char* last_place = nullptr;  ///< In its expansion.
    Site last{};
  };
  struct LateValue {
    Symbol* symbol;
    std::vector<TracedValue>* values;
    size_t number;
  };
  using SectionOffset = std::pair<uint32_t, uint64_t>;

  void give_up_if_stopped() const {
    if (stop_.stop_requested()) throw FatalError(nullptr, "the text has changed");
  }

  Site locate(const char* where, uint32_t caller) {
    const assemble::Position position = assembler_.sources().position(where);
    if (text_ == nullptr || text_->path() != position.file) {
      text_ = build_->text_of({.file = std::string(position.file)}).get();
    }
    return {text_, position.line - 1, caller};
  }

  /// Within an expansion, lines are counted on from the last place. Counting each from the start
  /// would take quadratic time in a long macro.
  uint32_t add_site(const char* where) {
    std::vector<Site>& sites = trace_->sites;
    const char* caller = assembler_.sources().caller_of(assembler_.keep(where));
    if (caller == nullptr) {
      sites.push_back(locate(where, kNone));
      return static_cast<uint32_t>(sites.size() - 1);
    }
    if (!calls_.contains(caller)) calls_.emplace(caller, Call{add_site(caller)});
    Call& call = calls_[caller];
    if (const std::optional<uint32_t> lines = lines_between(call.last_place, where)) {
      call.last.line += *lines;
    } else {
      call.last = locate(where, call.site);
    }
    call.last_place = where;
    sites.push_back(call.last);
    return static_cast<uint32_t>(sites.size() - 1);
  }

  void add_value(const char* where, Symbol& symbol) {
    constexpr size_t kMostForOneName = 4096;
    give_up_if_stopped();
    if (symbol.unnamed || where == nullptr) return;
    auto known = trace_->values.find(symbol.name);
    if (known == trace_->values.end())
      known = trace_->values.try_emplace(std::string(symbol.name)).first;
    std::vector<TracedValue>& values = known->second;
    if (values.size() == kMostForOneName) return;
    if (symbol.kind != Symbol::Kind::Constant)
      late_values_.push_back({&symbol, &values, values.size()});
    values.push_back({add_site(where), symbol.kind == Symbol::Kind::Constant
                                           ? number_text(symbol.value.number)
                                           : ""});
    if (values.size() == kMostForOneName) values.back().text = "further values, which are not kept";
  }

  /// After layout.
  std::string value_of(Symbol& symbol) {
    const Reduced value = assembler_.expressions().reduce(symbol);
    if (value.is_absolute()) return number_text(value.constant);
    const Symbol* label =
        value.fault == Reduced::Fault::None && !value.minus ? value.plus : nullptr;
    if (label == nullptr || label->kind != Symbol::Kind::Label)
      return expression_text(symbol.value);
    return strformat("{}+{:#x}",
                     assembler_.output().section_at(label->location.anchor->section).name,
                     label->location.section_offset() + value.constant);
  }

  /// kNone for bytes that were written as data.
  uint32_t instruction_at(SectionOffset place) const {
    const auto found = std::ranges::lower_bound(by_place_, std::pair(place, uint32_t{0}));
    return found != by_place_.end() && found->first == place ? found->second : kNone;
  }

  void add_function(const program::Routine& routine, const analysis::Function& function) {
    const std::vector<analysis::LiveCounts> live = live_counts(function);
    std::vector<uint32_t> numbers;
    for (const analysis::DecodedInstruction& step : function.steps) {
      const uint32_t number = instruction_at({routine.section, routine.offset + step.offset});
      if (number != kNone) {
        TracedInstruction& traced = trace_->instructions[number];
        traced.target = function.target;
        traced.instruction = step.instruction;  // Now with its fixups.
        traced.function = static_cast<uint32_t>(trace_->functions.size());
        traced.offset = routine.offset - routine.symbol_offset + step.offset;
        traced.live = live[numbers.size()];
      }
      numbers.push_back(number);
    }
    trace_->functions.emplace_back(routine.name);
    give_up_if_stopped();
    for (InFlightAtWait entry : in_flight_at_waits(function)) {
      entry.wait = numbers[entry.wait];
      entry.instruction = numbers[entry.instruction];
      if (entry.wait != kNone && entry.instruction != kNone) trace_->in_flight.push_back(entry);
    }
  }

  Assembler& assembler_;
  Trace* trace_ = nullptr;
  const Build* build_ = nullptr;
  std::stop_token stop_;
  const Text* text_ = nullptr;  ///< Of the last site.
  lower::PlacedNames next_names_;
  std::unordered_map<const char*, uint32_t> statement_sites_;
  std::unordered_map<const char*, Call> calls_;
  std::vector<Location> locations_;  ///< Of each instruction.
  std::vector<std::pair<SectionOffset, uint32_t>> by_place_;
  std::vector<LateValue> late_values_;
};

}  // namespace

const Text* Trace::version_of(const Text& text) const {
  const auto found = texts.find(text.path());
  return found == texts.end() ? nullptr : found->second.get();
}

std::vector<const TracedInstruction*> Trace::instructions_of(const Text* text, uint32_t first_line,
                                                             uint32_t last_line) const {
  std::vector<bool> is_reached;
  is_reached.reserve(sites.size());
  for (const Site& site : sites) {
    is_reached.push_back((site.text == text && site.line >= first_line && site.line <= last_line) ||
                         (site.caller != kNone && is_reached[site.caller]));
  }
  std::vector<const TracedInstruction*> found;
  for (const TracedInstruction& instruction : instructions) {
    if (is_reached[instruction.site]) found.push_back(&instruction);
  }
  return found;
}

Trace make_trace(Job job, const std::stop_token& stop) {
  Build build(std::move(job));
  Trace trace;
  while (!stop.stop_requested()) {
    const assemble::Result result = assemble::assemble(
        build.source(), build.options(),
        [&](Assembler& assembler) { assembler.install<Tracer>().report_to(trace, build, stop); });
    if (result.succeeded || !build.set_aside(result.diagnostics)) break;
  }
  for (Site& site : trace.sites) {
    // What stands in for a bad line is nothing that the author wrote.
    const bool is_stand_in = !build.is_whole() && site.text != nullptr &&
                             build.is_set_aside({.file = site.text->path(), .line = site.line + 1});
    if (is_stand_in) site.text = nullptr;
  }
  trace.texts = build.texts();
  return trace;
}

}  // namespace wavesmith::lsp
