#include "check/rules/waits.h"

#include <algorithm>

#include "analysis/surplus_waits.h"
#include "analysis/waits.h"
#include "support/format.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::check {
namespace {

using analysis::Function;
using analysis::Index;
using analysis::WaitTracker;

constexpr std::string_view kOnEntry = "wait-on-entry";
constexpr std::string_view kBeforeReturn = "wait-before-return";
constexpr std::string_view kNeedless = "needless-wait";

/// By LLVM's conventions a caller may leave loads in flight, into any register, and relies on the
/// callee to wait. A function that does not wait on entry may follow a convention of its own.
void check_first_wait(const Function& function, const Counters& counters, Findings& findings) {
  const auto returns = [&](const analysis::DecodedInstruction& step) {
    return function.returns(step);
  };
  if (!function.code.is_callable || std::ranges::none_of(function.steps, returns)) return;
  std::vector<Counter> open{Counter::Load, Counter::Share};
  if (function.target.has(Feature::Gfx12)) open.push_back(Counter::Scalar);
  Index first_use = 0;
  for (; function.accesses(first_use).empty(); ++first_use) {
    const Wait wait = counters.wait_of(function.steps[first_use].instruction).value_or(Wait());
    std::erase_if(open, [&](Counter counter) { return wait[counter] == 0; });
  }
  if (open.empty()) return;
  Wait missing;
  for (const Counter counter : open) missing.require(counter, 0);
  findings.push_back(
      {.rule = kOnEntry,
       .basis = Basis::LlvmOnly,
       .victim = first_use,
       .message =
           strformat("the function starts while its caller's loads may still be in flight on {}",
                     counters.name(open[0])),
       .remedy = counters.instructions_for(missing)});
}

Finding finding_of(const WaitTracker& tracker, const analysis::UnwaitedUse& use) {
  const bool is_flat = use.missing.claim.kind == analysis::RegisterClaim::Kind::FlatResult;
  return {.rule = use.is_return ? kBeforeReturn : analysis::rule_of(use.missing),
          .basis = use.is_return ? Basis::LlvmOnly
                   : is_flat     ? Basis::Possible
                                 : Basis::Certain,
          .victim = use.step,
          .cause = use.missing.claim.owner,
          .subject = use.missing.subject,
          .message = tracker.explain(use.missing),
          .remedy = tracker.counters().instructions_for(use.missing.wait),
          .depends_on_time = true};
}

Finding finding_of(const Target& target, const analysis::SurplusWait& surplus) {
  std::string enough =
      instructions_text(target, Counters(*target.processor).instructions_for(surplus.enough));
  std::ranges::replace(enough, '\n', ';');
  return {
      .rule = kNeedless,
      .basis = Basis::Needless,
      .victim = surplus.step,
      .message = enough.empty()
                     ? "no register depends on this wait"
                     : strformat("this wait is stronger than it must be: '{}' is enough", enough)};
}

}  // namespace

void check_waits(const CheckedFunction& subject, Findings& findings) {
  const WaitTracker tracker(subject.function.target);
  check_first_wait(subject.function, tracker.counters(), findings);
  for (const analysis::UnwaitedUse& use : analysis::find_unwaited_uses(subject.function))
    findings.push_back(finding_of(tracker, use));
  if (!subject.options.finds_needless) return;
  for (const analysis::SurplusWait& surplus : analysis::find_surplus_waits(subject.function))
    findings.push_back(finding_of(subject.function.target, surplus));
}

std::vector<std::string_view> wait_rules() {
  using namespace analysis::wait_rule;
  return {kBeforeRead, kBeforeWrite, kForSource,    kFlat,
          kExpertMode, kOnEntry,     kBeforeReturn, kNeedless};
}

}  // namespace wavesmith::check
