// Documented rules get a search of their own, so that the remedy of a warning, which may never be
// applied, cannot hide an error.
#include "check/rules/hazards.h"

#include <algorithm>

#include "analysis/feasible_paths.h"
#include "analysis/hazards/remedies.h"
#include "analysis/hazards/surplus.h"
#include "check/check.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Function;
using namespace analysis::hazard;

constexpr std::string_view kNeedlessNop = "needless-nop";

std::string what_happens(const Function& function, const Hazard& hazard) {
  const std::string_view earlier = function.steps[hazard.trigger].name();
  const std::string_view later = function.steps[hazard.victim].name();
  const analysis::Access subject = hazard.subject();
  if (subject.count == 0) return strformat("{} comes too soon after {}", later, earlier);
  const std::string name =
      analysis::register_name(*function.target.processor, subject.first, subject.count);
  if (hazard.touched.count == 0) {
    return strformat("{} comes too soon after {}, given that {} is overwritten", later, earlier,
                     name);
  }
  const AccessFilter& cause = hazard.rule->trigger.registers;
  const std::string_view did = cause.read && cause.written ? "used" : cause.read ? "read" : "wrote";
  const bool reads = hazard.rule->victim.registers.read && hazard.touched.reads;
  return strformat("{} {} {} too soon after {} {} it", later, reads ? "reads" : "overwrites", name,
                   earlier, did);
}

Finding finding_of(const Function& function, const Hazard& hazard, Basis basis) {
  const Rule& rule = *hazard.rule;
  std::string message = what_happens(function, hazard);
  if (!rule.note.empty()) {
    message += strformat(": {}", rule.note);
  } else if (is_padding(rule.remedy)) {
    message += strformat(": {} of {} {}{} between them", hazard.elapsed, hazard.needed,
                         rule.remedy == Remedy::Nops ? "wait state" : "vector instruction",
                         hazard.needed == 1 ? "" : "s");
  }
  if (basis == Basis::LlvmOnly && rule.source != Evidence::Replay) {
    message += "; LLVM pads this, and AMD's guide does not ask for it";
  }
  const analysis::Access subject = hazard.subject();
  return {.rule = rule.name,
          .basis = basis,
          .victim = hazard.victim,
          .cause = hazard.trigger,
          .subject = subject.count == 0 ? analysis::reg::kNone : subject.first,
          .message = std::move(message),
          .remedy = instructions_for(function.target, rule.remedy, hazard.missing()),
          .shortfall = hazard.missing()};
}

/// The basis of a hazard that the documented rules do not find. llc pads wherever xnack may be on.
Basis lesser_basis(const Rule& rule, Standard standard) {
  const bool rests_on_xnack = rule.source == Evidence::Replay && standard == Standard::Amd;
  return rests_on_xnack || rule.source == Evidence::Reported ? Basis::Possible : Basis::LlvmOnly;
}

Policy policy_for(const Options& options) {
  Policy policy;
  policy.weakest = options.standard == Standard::Llvm ? Evidence::Precaution : Evidence::Reported;
  policy.counts_stalls = options.standard == Standard::Amd;
  policy.skips = [&options](std::string_view rule) { return matches_any(options.allowed, rule); };
  return policy;
}

/// If `lesser` is the same pair as a certain hazard, adds its missing distance to that one, so that
/// one finding asks for all the padding.
bool widens(const Hazard& lesser, std::span<Hazard> certain) {
  for (Hazard& hazard : std::ranges::equal_range(certain, lesser.victim, {}, &Hazard::victim)) {
    if (hazard.rule != lesser.rule || hazard.trigger != lesser.trigger) continue;
    hazard.elapsed -= std::min(hazard.elapsed, lesser.missing());
    return true;
  }
  return false;
}

/// Path splitting may report an instruction several times. Keeps the worst for each rule.
void keep_worst_copies(std::vector<Hazard>& hazards) {
  const auto place = [](const Hazard& hazard) { return std::pair(hazard.victim, hazard.rule); };
  std::ranges::stable_sort(hazards, {}, [&](const Hazard& hazard) {
    return std::pair(place(hazard), -static_cast<int>(hazard.missing()));
  });
  hazards.erase(std::ranges::unique(hazards, {}, place).begin(), hazards.end());
}

/// The hazards under the documented rules, on feasible paths.
std::vector<Hazard> find_certain(const Roles& roles, Policy policy) {
  policy.weakest = Evidence::Documented;
  policy.counts_stalls = true;
  std::vector<Hazard> hazards = find_hazards(roles, policy);
  if (hazards.empty()) return hazards;
  if (const std::optional<Function> feasible = analysis::with_feasible_paths(roles.function())) {
    hazards = find_hazards(Roles(*feasible), policy);
    keep_worst_copies(hazards);
  }
  return hazards;
}

void report_hazards(const Roles& roles, const Options& options, Findings& findings) {
  Policy policy = policy_for(options);
  std::vector<Hazard> certain = find_certain(roles, policy);
  policy.mended = certain;
  // llc pads more under the documented rules too, since it ignores stalls and pads every path.
  if (options.standard == Standard::Amd) policy.firmest = Evidence::Replay;
  std::vector<Hazard> lesser = find_hazards(roles, policy);
  std::erase_if(lesser, [&](const Hazard& hazard) { return widens(hazard, certain); });
  for (const Hazard& hazard : certain)
    findings.push_back(finding_of(roles.function(), hazard, Basis::Certain));
  for (const Hazard& hazard : lesser) {
    findings.push_back(
        finding_of(roles.function(), hazard, lesser_basis(*hazard.rule, options.standard)));
  }
}

std::string what_can_go(const SurplusNop& nop) {
  if (nop.needed == 0) {
    return strformat("no hazard needs this s_nop: {} wait state{} can go", nop.written,
                     nop.written == 1 ? "" : "s");
  }
  return strformat("{} of these {} wait states can go: 's_nop {}' is enough",
                   nop.written - nop.needed, nop.written, nop.needed - 1);
}

}  // namespace

void check_hazards(const CheckedFunction& subject, Findings& findings) {
  const Roles roles(subject.function);
  report_hazards(roles, subject.options, findings);
  if (!subject.options.finds_needless) return;
  for (const SurplusNop& nop : find_surplus_nops(roles, policy_for(subject.options))) {
    findings.push_back({.rule = kNeedlessNop,
                        .basis = Basis::Needless,
                        .victim = nop.step,
                        .message = what_can_go(nop)});
  }
}

std::vector<std::string_view> hazard_rules() {
  std::vector<std::string_view> names{kNeedlessNop};
  for (const Rule& rule : rules()) {
    if (std::ranges::find(names, rule.name) == names.end()) names.push_back(rule.name);
  }
  return names;
}

}  // namespace wavesmith::check
