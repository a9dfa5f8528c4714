#include "check/rules/memory_order.h"

#include <algorithm>

#include "analysis/memory_order.h"
#include "analysis/wait_tracker.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::OrderViolation;
using Kind = OrderViolation::Kind;

struct Row {
  std::string_view rule;
  std::string_view fault;  ///< {0} is what is in flight, {1} its counter, and {2} the later access.
  std::string_view doubt;  ///< Appended if the finding is not certain.
};

/// In the order of OrderViolation::Kind.
constexpr Row kRows[] = {
    {"wait-lds-copy", "this uses LDS that {0} may still be copying on {1}",
     ", if their addresses overlap"},
    {"wait-before-barrier",
     "{0} may still be in flight on {1} at this barrier, and after it {2} uses the same LDS in "
     "another wave",
     ", if their addresses overlap"},
    {"wait-before-barrier",
     "{0} may still be in flight on {1} at this barrier, and after it {2} may run on another "
     "compute unit",
     "; that matters if it loads what was stored"},
    {"wait-before-release", "{0} may still be in flight on {1}",
     "; that matters if this sets a flag for another workgroup"},
    {"wait-before-acquire", "{0} may still be in flight on {1} when this invalidates the caches",
     "; that matters if it loads a flag"},
    {"wait-before-deallocation",
     "{0} may still be in flight on {1} when this gives up the wave's registers and scratch"},
    {"barrier-signal-twice",
     "the wave signals the barrier again, and has not waited for it in between"},
    {"barrier-no-signal",
     "the wave waits for the barrier without having signalled it, and so hangs"},
};

std::string_view counter_of(const Counters& counters, const Wait& wait) {
  for (size_t number = 0; number < kCounterCount; ++number) {
    const auto counter = static_cast<Counter>(number);
    if (wait[counter] != Wait::kAny) return counters.name(counter);
  }
  return {};
}

Finding finding_of(const analysis::Function& function, const OrderViolation& violation) {
  const Counters counters(*function.target.processor);
  const Row& row = kRows[static_cast<size_t>(violation.kind)];
  const auto name = [&](analysis::Index step) {
    return step == analysis::kNoIndex ? std::string_view() : function.steps[step].name();
  };
  Finding finding{.rule = row.rule,
                  .basis = violation.is_certain ? Basis::Certain : Basis::Possible,
                  .victim = violation.step,
                  .cause = violation.cause,
                  .message = fmt::format(fmt::runtime(row.fault), name(violation.cause),
                                         counter_of(counters, violation.wait), name(violation.use)),
                  .remedy = counters.instructions_for(violation.wait),
                  .depends_on_time = !violation.wait.empty()};
  if (violation.kind == Kind::ScratchAtDeallocation) finding.basis = Basis::LlvmOnly;
  if (finding.basis == Basis::Possible) finding.message += row.doubt;
  return finding;
}

}  // namespace

void check_memory_order(const CheckedFunction& subject, Findings& findings) {
  // With unknown addresses every access of a pipelined loop would be reported, so keep the first.
  std::array<std::pair<size_t, size_t>, std::size(kRows)> doubts{};
  for (const OrderViolation& violation :
       analysis::find_order_violations(subject.function, subject.routine.kernel)) {
    const auto kind = static_cast<size_t>(violation.kind);
    auto& [first, count] = doubts[kind];
    const bool is_doubt = !violation.is_certain && !kRows[kind].doubt.empty();
    if (is_doubt && count++ != 0) continue;
    if (is_doubt) first = findings.size();
    findings.push_back(finding_of(subject.function, violation));
  }
  for (const auto& [first, count] : doubts) {
    if (count < 2) continue;
    findings[first].message += strformat("; likewise at {} more place{} in this function",
                                         count - 1, count == 2 ? "" : "s");
    findings[first].remedy.clear();  // A wait at each would defeat the pipelining.
  }
}

std::vector<std::string_view> memory_order_rules() {
  std::vector<std::string_view> names;
  for (const Row& row : kRows) {
    if (std::ranges::count(names, row.rule) == 0) names.push_back(row.rule);
  }
  return names;
}

}  // namespace wavesmith::check
