#include "check/check.h"

#include <algorithm>
#include <unordered_map>

#include "check/cycles.h"
#include "check/repeats.h"
#include "check/rules/allocation.h"
#include "check/rules/conventions.h"
#include "check/rules/loading.h"
#include "check/rules/registry.h"
#include "program/line_table.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/spelling.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::check {
namespace {

using analysis::Function;
using analysis::Index;
using program::Program;
using program::Routine;

Severity severity_of(Basis basis, Standard standard) {
  const bool is_error =
      basis == Basis::Certain || (basis == Basis::LlvmOnly && standard == Standard::Llvm);
  return is_error ? Severity::Error : Severity::Warning;
}

/// Bytes of code that are worth a thread's while.
constexpr size_t kBatchSize = 8 << 10;

/// All that can be said of a routine without a look at the others.
struct Examined {
  Index routine;
  Function function;
  analysis::OwnUsage usage;
  std::vector<Findings> by_pass;  ///< In the order of `rule_sets()`.
  Findings of_launch;
};

class ProgramChecker {
 public:
  ProgramChecker(const Program& program, const Options& options)
      : code_(program, options.max_code_size),
        routines_(program.routines()),
        options_(options),
        loading_(examine_loading(program)) {}

  Outcome run(const StatedConventions& stated) && {
    std::vector<analysis::OwnUsage> usage;
    usage.reserve(routines_.size());
    ConventionChecker conventions(code_, stated, usage,
                                  [&](Index routine, const Function& function, Findings findings) {
                                    for (Finding& finding : findings)
                                      add(routine, function, std::move(finding));
                                  });
    examine_all([&](Examined& examined) {
      add_own_findings(examined);
      usage.push_back(std::move(examined.usage));
      conventions.visit(examined.routine, examined.function);
    });
    conventions.finish();
    check_kernels(analysis::through_callees(usage));
    add_load_faults();
    std::ranges::stable_sort(outcome_.faults, {}, [](const Fault& fault) {
      return std::pair(fault.victim.routine, fault.victim.offset);
    });
    return std::move(outcome_);
  }

 private:
  /// Examines the routines on any thread, and takes them on this one, in their order.
  void examine_all(const std::function<void(Examined&)>& take) const {
    const auto batches =
        batches_of(routines_, kBatchSize, [](const Routine& routine) { return routine.size; });
    run_in_order(batches.size(), options_.threads, [&](size_t index) -> Delivery {
      auto results = std::make_shared<std::vector<Examined>>();
      results->reserve(batches[index].size());
      for (const Routine& routine : batches[index]) results->push_back(examine(routine));
      return [&take, results] { std::ranges::for_each(*results, take); };
    });
  }

  Examined examine(const Routine& routine) const {
    Examined examined{static_cast<Index>(&routine - routines_.data()), code_.decode(routine)};
    const CheckedFunction subject{code_.program(), routine, examined.function, options_};
    examined.by_pass.reserve(rule_sets().size());
    for (const RuleSet& rules : rule_sets()) {
      Findings& findings = examined.by_pass.emplace_back();
      if (rules.check != nullptr) rules.check(subject, findings);
      add_cycles(examined.function, findings);
    }
    check_launch(subject, loading_, examined.of_launch);
    examined.usage = analysis::measure(examined.function, examined.routine);
    return examined;
  }

  void add_own_findings(Examined& examined) {
    auto& [routine, function, usage, by_pass, of_launch] = examined;
    outcome_.instructions += function.steps.size();
    for (size_t pass = 0; pass < by_pass.size(); ++pass) {
      for (Finding& finding : by_pass[pass]) add(routine, function, std::move(finding), pass);
    }
    for (Finding& finding : of_launch) add(routine, function, std::move(finding));
  }

  void add_load_faults() {
    std::unordered_map<const program::Kernel*, Index> routine_of;
    for (Index routine = 0; routine < routines_.size() && !loading_.faults.empty(); ++routine) {
      if (routines_[routine].kernel != nullptr) routine_of[routines_[routine].kernel] = routine;
    }
    for (const program::LoadFault& fault : loading_.faults) {
      Fault* added = add(finding_of(fault));
      if (added == nullptr) continue;
      if (const auto found = routine_of.find(fault.kernel); found != routine_of.end()) {
        added->victim = start_of(found->second);
      } else {
        added->victim.routine = analysis::kNoIndex;
        if (fault.kernel) added->victim.name = std::make_shared<std::string>(fault.kernel->name);
      }
      added->victim.declaration = std::make_shared<program::Declaration>(fault.declaration);
    }
  }

  void check_kernels(const std::vector<analysis::TotalUsage>& usage) {
    std::vector<RoutineFinding> findings;
    for (Index routine = 0; routine < routines_.size(); ++routine) {
      if (routines_[routine].kernel == nullptr) continue;
      check_allocation(code_, routine, usage[routine], findings);
    }
    std::ranges::stable_sort(findings, {}, &RoutineFinding::routine);
    for (auto next = findings.begin(); next != findings.end();) {
      const Index routine = next->routine;
      const Function function = code_.decode(routines_[routine]);
      for (; next != findings.end() && next->routine == routine; ++next) {
        add(routine, function, std::move(next->finding));
      }
    }
  }

  Place start_of(Index index) {
    const Routine& routine = routines_[index];
    SharedName& name = names_[index];
    if (!name) name = std::make_shared<std::string>(routine.name);
    return {index, name, routine.offset - routine.symbol_offset};
  }

  Place place(Index index, const Function& function, Index step) {
    const Routine& routine = routines_[index];
    Place place = start_of(index);
    if (step < function.steps.size()) {
      place.offset += function.steps[step].offset;
      place.instruction = instruction_text(function.target, function.steps[step].instruction);
    }
    place.debug_line = debug_line({routine.section, routine.symbol_offset + place.offset});
    return place;
  }

  std::optional<DebugLine> debug_line(program::Place place) {
    if (!lines_) lines_.emplace(code_.program());
    const std::optional<program::SourceLine> found = lines_->find(place);
    if (!found) return std::nullopt;
    SharedName& path = paths_[found->file];
    if (!path) path = std::make_shared<std::string>(found->file->path());
    return DebugLine{path, found->line, found->column};
  }

  /// Adds a fault without its locations. Returns null if its rule is allowed.
  Fault* add(Finding finding) {
    if (matches_any(options_.allowed, finding.rule)) return nullptr;
    constexpr uint64_t kBytesForEachFinding = 16;
    if (outcome_.faults.size() >= options_.max_code_size / kBytesForEachFinding) {
      fail(
          "there are over {} findings, the last under [{}]; --allow drops a rule, and "
          "--max-code-size raises the limit",
          outcome_.faults.size(), finding.rule);
    }
    Fault& fault = outcome_.faults.emplace_back(
        Fault{.rule = finding.rule,
              .severity = severity_of(finding.basis, options_.standard),
              .message = std::move(finding.message),
              .basis = finding.basis});
    fault.shortfall = finding.shortfall;
    fault.cycles = finding.cycles;
    return &fault;
  }

  void add(Index routine, const Function& function, Finding finding, size_t pass = 0) {
    const Index victim = finding.victim;
    const Index cause = finding.cause;
    const analysis::Register subject = finding.subject;
    const Instructions remedy = std::move(finding.remedy);
    Fault* fault = add(std::move(finding));
    if (fault == nullptr) return;
    fault->remedy = instructions_text(function.target, remedy);
    fault->pass = pass;
    fault->victim = place(routine, function, victim);
    if (cause != analysis::kNoIndex) fault->cause = place(routine, function, cause);
    if (subject != analysis::reg::kNone) {
      fault->subject = analysis::register_name(*function.target.processor, subject);
    }
  }

  const analysis::ProgramCode code_;
  std::span<const Routine> routines_;
  const Options& options_;
  const program::Loading loading_;
  Outcome outcome_;
  std::optional<program::LineTable> lines_;  ///< Read on demand, at the first finding.
  std::unordered_map<Index, SharedName> names_;
  std::unordered_map<const program::SourceFile*, SharedName> paths_;
};

}  // namespace

bool matches_rule(std::string_view pattern, std::string_view rule) {
  return pattern.ends_with('*') ? rule.starts_with(pattern.substr(0, pattern.size() - 1))
                                : rule == pattern;
}

std::vector<std::string_view> rule_names() {
  std::vector<std::string_view> names;
  for (const RuleSet& set : rule_sets()) std::ranges::copy(set.names(), std::back_inserter(names));
  return names;
}

bool matches_any(std::span<const std::string> patterns, std::string_view rule) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& one) { return matches_rule(one, rule); });
}

void Options::allow(const std::string& pattern, std::span<const std::string_view> others) {
  NearestName nearest(pattern);
  std::vector<std::string_view> rules = rule_names();
  rules.insert(rules.end(), others.begin(), others.end());
  for (const std::string_view rule : rules) {
    if (matches_rule(pattern, rule)) return allowed.push_back(pattern);
    nearest.consider(rule);
  }
  fail("there is no rule '{}'{}", pattern, nearest.hint());
}

Outcome check_program(const Program& program, const Options& options) {
  Outcome outcome = check_program(program, options, {});
  fold_repeats(outcome.faults, options);
  return outcome;
}

Outcome check_program(const Program& program, const Options& options,
                      const StatedConventions& stated) {
  return ProgramChecker(program, options).run(stated);
}

void keep_wanted(std::vector<Fault>& faults, const std::function<bool(std::string_view)>& wanted) {
  std::unordered_map<Index, bool> answers;
  std::erase_if(faults, [&](const Fault& fault) {
    // A fault of the whole file applies to each of its functions.
    if (fault.victim.routine == analysis::kNoIndex) {
      return fault.victim.name != nullptr && !wanted(fault.victim.symbol());
    }
    const auto [answer, is_new] = answers.try_emplace(fault.victim.routine);
    if (is_new) answer->second = wanted(fault.victim.symbol());
    return !answer->second;
  });
}

bool has_errors(std::span<const Fault> faults) {
  return std::ranges::find(faults, Severity::Error, &Fault::severity) != faults.end();
}

}  // namespace wavesmith::check
