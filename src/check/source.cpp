#include "check/source.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "analysis/program_counter.h"
#include "assemble/amdgpu/declaration_places.h"
#include "assemble/assembler.h"
#include "check/allow_comments.h"
#include "check/output.h"
#include "check/repeats.h"
#include "check/rules/conventions.h"

namespace wavesmith::check {
namespace {

using assemble::Assembler;
using program::Program;

/// An instruction of the source.
struct Statement {
  Location location;
  const char* where;
  int32_t counted_bytes;  ///< For a branch with a numeric offset, the bytes to its target.
  bool is_symbolic;       ///< It has a literal that the layout or the linker fills in.
  lower::PlacedNames names;

  uint64_t offset() const { return location.section_offset(); }
  auto position() const { return std::pair(location.anchor->section, offset()); }
};

class SourceChecker final : public assemble::Extension {
 public:
  explicit SourceChecker(Assembler& assembler)
      : assembler_(assembler), declarations_(assembler.install<assemble::DeclarationPlaces>()) {
    assembler.watch(*this);
  }

  void report_to(SourceOutcome& outcome, const Options& options, const std::stop_token& stop) {
    stop_ = stop;
    outcome_ = &outcome;
    options_ = &options;
  }

  void on_statement(const char* /*where*/) override { give_up_if_stopped(); }
  void on_assignment(const char* /*where*/, Symbol& /*symbol*/) override { give_up_if_stopped(); }

  void on_instruction(const char* where, const ParsedInstruction& parsed) override {
    const FixupKind fixup = parsed.fixup.kind;
    statements_.push_back({assembler_.output().here(), assembler_.keep(where),
                           counted_bytes(where, parsed.instruction),
                           fixup == FixupKind::Literal32 || fixup == FixupKind::Literal64,
                           std::exchange(next_names_, {})});
  }

  void on_names(const lower::PlacedNames& names) override { next_names_ = names; }

  void on_function(const char* /*where*/, Symbol& name, Convention convention) override {
    stated_.functions.emplace(name.name, convention);
  }

  void on_call(Convention callee) override {
    calls_.emplace_back(assembler_.output().here(), callee);
  }

  void finish(elf::Object& object) override {
    if (!assembler_.has_target()) return;
    give_up_if_stopped();
    outcome_->target = assembler_.target();
    if (!std::ranges::is_sorted(statements_, {}, &Statement::position)) {
      std::ranges::stable_sort(statements_, {}, &Statement::position);
    }
    for (const auto& [place, callee] : calls_) {
      stated_.calls.emplace(std::pair(place.anchor->section, place.section_offset()), callee);
    }
    const Program program(object, program::Detail::Resources, &assembler_.target());
    std::vector<Fault> faults = check_program(program, *options_, stated_).faults;
    if (!faults.empty()) {
      find_rigid_statements();
      add_counts_from_program_counter(program, faults);
    }
    for (Fault& fault : faults) trace(program, std::move(fault));
    fold_repeats(outcome_->faults, *options_);
  }

 private:
  void give_up_if_stopped() const {
    if (stop_.stop_requested()) throw FatalError(nullptr, "the check was cancelled");
  }

  /// True for `s_branch 3`, but not for `s_branch 3f`.
  static bool has_number_for_label(const char* where) {
    std::string_view text(where, std::strcspn(where, ";/\n"));
    text = text.substr(0, text.find_last_not_of(" \t") + 1);
    const std::string_view operand = text.substr(text.find_last_of(" \t,") + 1);
    if (operand.empty() || (!is_digit(operand[0]) && operand[0] != '-')) return false;
    return operand.starts_with("0x") || (!operand.ends_with('f') && !operand.ends_with('b'));
  }

  static int32_t counted_bytes(const char* where, const Instruction& instruction) {
    if (!instruction.shape().is(Trait::Salu)) return 0;
    const Operand* operand = instruction.shape().find(Field::Simm16);
    if (operand == nullptr || operand->kind != OperandKind::Branch ||
        !has_number_for_label(where)) {
      return 0;
    }
    return 4 * (static_cast<int16_t>(operand->bits.get(instruction.bits)) + 1);
  }

  /// Marks the statements before which an insertion would break a numeric branch offset.
  void find_rigid_statements() {
    rigid_.assign(statements_.size() + 1, 0);
    for (const Statement& statement : statements_) {
      if (statement.counted_bytes == 0) continue;
      const auto first_from = [&](int64_t bytes) {
        const int64_t offset =
            std::max<int64_t>(static_cast<int64_t>(statement.offset()) + bytes, 0);
        const std::pair<uint32_t, uint64_t> position(statement.position().first, offset);
        return std::ranges::lower_bound(statements_, position, {}, &Statement::position) -
               statements_.begin();
      };
      // A forward branch to a victim would land on what is inserted before it, as it should.
      ++rigid_[first_from(std::min(statement.counted_bytes, 1))];
      --rigid_[first_from(std::max(statement.counted_bytes, 1))];
    }
    std::partial_sum(rigid_.begin(), rigid_.end(), rigid_.begin());
  }

  /// Also marks where an insertion would break an offset from s_getpc_b64. Decodes only the
  /// functions that have a remedy.
  void add_counts_from_program_counter(const Program& program, std::span<const Fault> faults) {
    const analysis::ProgramCode code(program, options_->max_code_size);
    analysis::Index done = analysis::kNoIndex;
    for (const Fault& fault : faults) {
      if (fault.remedy.empty() || fault.victim.routine == done) continue;
      done = fault.victim.routine;
      const program::Routine& routine = program.routines()[done];
      const analysis::Function function = code.decode(routine);
      const auto statement_of = [&](analysis::Index step) {
        return statement_at(routine.section, routine.offset + function.steps[step].offset);
      };
      const std::vector<bool> is_counted = find_counted_steps(function, [&](analysis::Index step) {
        const Statement* statement = statement_of(step);
        return statement != nullptr && statement->is_symbolic;
      });
      for (analysis::Index step = 0; step < is_counted.size(); ++step) {
        const Statement* statement = is_counted[step] ? statement_of(step) : nullptr;
        if (statement != nullptr) ++rigid_[statement - statements_.data()];
      }
    }
  }

  /// Null for bytes that were written as data.
  const Statement* statement_at(uint32_t section, uint64_t offset) const {
    const std::pair position(section, offset);
    const auto found = std::ranges::lower_bound(statements_, position, {}, &Statement::position);
    return found == statements_.end() || found->position() != position ? nullptr : &*found;
  }

  const Statement* statement_at(const Program& program, const Place& place) const {
    const program::Routine& routine = program.routines()[place.routine];
    return statement_at(routine.section, routine.symbol_offset + place.offset);
  }

  /// Nothing where the C preprocessor has changed the line.
  std::optional<RemedySite> site_of(const char* where, const assemble::WrittenLine& line) const {
    const size_t start = statement_start(line.text, line.column);
    if (line.column == 0 && assembler_.sources().was_preprocessed(where)) return std::nullopt;
    const std::string_view lead = line.text.substr(0, start);
    const auto column = static_cast<uint32_t>(1 + start - (lead.size() - count_characters(lead)));
    return RemedySite{line.number, column, std::string(indent_after(lead))};
  }

  void trace_declaration(Fault fault, const program::Declaration& declaration) {
    if (const char* where = declarations_.find(declaration)) {
      if (matches_any(rules_allowed_at(assembler_.sources(), where), fault.rule)) return;
      fault.victim.source = assembler_.sources().describe(fault.severity, where, "");
    }
    outcome_->faults.push_back(std::move(fault));
  }

  void trace(const Program& program, Fault fault) {
    if (const auto declaration = fault.victim.declaration) {
      return trace_declaration(std::move(fault), *declaration);
    }
    const assemble::Sources& sources = assembler_.sources();
    const Statement* victim = statement_at(program, fault.victim);
    if (victim != nullptr && matches_any(rules_allowed_at(sources, victim->where), fault.rule))
      return;
    lower::PlacedNames names = victim != nullptr ? victim->names : lower::PlacedNames();
    if (fault.cause) {
      if (const Statement* cause = statement_at(program, *fault.cause)) {
        fault.cause->source = sources.describe(fault.severity, cause->where, "");
        names.insert(names.end(), cause->names.begin(), cause->names.end());
      }
    }
    fault.message = with_names(fault.message, names);
    if (victim != nullptr) {
      fault.victim.source = sources.describe(fault.severity, victim->where, "");
      const assemble::WrittenLine line = sources.written_line(victim->where);
      if (!fault.remedy.empty() && line.in_main_file && rigid_[victim - statements_.data()] == 0) {
        outcome_->insertions.push_back({line.number, line.column, fault.pass, fault.remedy});
        fault.remedy_site = site_of(victim->where, line);
      }
    }
    outcome_->faults.push_back(std::move(fault));
  }

  Assembler& assembler_;
  const assemble::DeclarationPlaces& declarations_;
  SourceOutcome* outcome_ = nullptr;
  const Options* options_ = nullptr;
  std::stop_token stop_;
  std::vector<Statement> statements_;
  lower::PlacedNames next_names_;
  std::vector<int> rigid_;  ///< For each statement, how many fixed offsets span its start.
  std::vector<std::pair<Location, Convention>> calls_;
  StatedConventions stated_;
};

}  // namespace

SourceOutcome check_source(const InputFile& source, const assemble::Options& assembly,
                           const Options& options, const std::stop_token& stop) {
  SourceOutcome outcome;
  outcome.assembly = assemble::assemble(source, assembly, [&](Assembler& assembler) {
    assembler.install<SourceChecker>().report_to(outcome, options, stop);
  });
  return outcome;
}

void apply_warning_mode(assemble::Warnings mode, std::vector<Fault>& faults) {
  if (mode == assemble::Warnings::Ignore) {
    std::erase_if(faults, [](const Fault& f) { return f.severity == Severity::Warning; });
  } else if (mode == assemble::Warnings::AreErrors) {
    for (Fault& fault : faults) fault.severity = Severity::Error;
  }
}

}  // namespace wavesmith::check
