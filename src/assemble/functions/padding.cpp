// Inserts the waits and nops that generated code needs.
#include "assemble/functions/padding.h"

#include <algorithm>

#include "analysis/hazards/remedies.h"
#include "analysis/hazards/search.h"
#include "analysis/program_counter.h"
#include "analysis/waits.h"
#include "assemble/functions/code.h"
#include "generated/opcodes.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::assemble::functions {
namespace {

namespace hazard = analysis::hazard;
using analysis::Index;
using analysis::kNoIndex;
using analysis::Step;

class Padder {
 public:
  Padder(const Image& image, const Routine& routine)
      : image_(image),
        function_(image.decode(routine)),
        is_rigid_(find_counted_steps(function_, [this](Index step) { return is_symbolic(step); })) {
    for (Index index = 0; index < function_.steps.size(); ++index) {
      is_generated(index) ? note_vector_reads(index) : note_counted_bytes(index);
    }
  }

  bool add_to(Plan& plan) const {
    bool added = false;
    const Counters counters(*function_.target.processor);
    for (const analysis::UnwaitedUse& use : analysis::find_unwaited_uses(function_)) {
      // As after any load, it is for the source to say when it waits for a frame_load.
      const bool is_load =
          use.is_return || analysis::rule_of(use.missing).starts_with("wait-before");
      if (is_ours(use.step, !is_load && is_generated(use.missing.claim.owner)))
        added |= insert(
            plan, use.step,
            instructions_text(function_.target, counters.instructions_for(use.missing.wait)));
    }
    for (const hazard::Hazard& found : hazard::find_hazards(hazard::Roles(function_))) {
      const hazard::Rule& rule = *found.rule;
      const bool is_primed = rule.name == "sgpr-reuse" && primed_.contains(found.subject().first);
      if (!is_ours(found.victim, is_generated(found.trigger) || is_primed)) continue;
      added |= insert(
          plan, found.victim,
          instructions_text(function_.target,
                            instructions_for(function_.target, rule.remedy, found.missing())));
    }
    return added;
  }

 private:
  bool insert(Plan& plan, Index step, const std::string& lines) const {
    const Site* site = image_.site_of(function_, step);
    if (site == nullptr || lines.empty()) return false;
    Code remedy(function_.target);
    remedy.add_lines(lines);
    std::ranges::move(remedy.take(), std::back_inserter(plan.padding[site->key]));
    return true;
  }

  bool is_generated(Index step) const {
    const Site* site = image_.site_of(function_, step);
    return site != nullptr && site->is_generated;
  }

  bool is_symbolic(Index step) const {
    const Site* site = image_.site_of(function_, step);
    return site != nullptr && site->is_symbolic;
  }

  /// On gfx120x, saving an SGPR makes the source's own later uses of it hazardous.
  void note_vector_reads(Index step) {
    if (!function_.steps[step].shape().is(Trait::Valu)) return;
    for (const analysis::Access& access : function_.accesses(step)) {
      if (access.reads && reg::is_scalar(access.first)) primed_.insert(access.first & ~1U, 2);
    }
  }

  /// Nothing may be put within a distance that the source has written as a number.
  void note_counted_bytes(Index index) {
    const Step& step = function_.steps[index];
    if (step.target == kNoIndex || is_symbolic(index) || step.opcode() == Opcode::SSetpcB64) return;
    const auto [first, last] = std::minmax(index, step.target);
    std::fill(is_rigid_.begin() + first + 1, is_rigid_.begin() + last + 1, true);
  }

  bool is_ours(Index victim, bool has_generated_cause) const {
    return is_generated(victim) || (has_generated_cause && !is_rigid_[victim]);
  }

  const Image& image_;
  analysis::Function function_;
  RegisterSet primed_;
  std::vector<bool> is_rigid_;
};

}  // namespace

bool add_padding(const Image& image, Plan& plan) {
  bool added = false;
  for (const Routine& routine : image.routines()) {
    const std::span<const PlacedSite> sites = image.sites_in(routine);
    if (std::ranges::any_of(sites,
                            [](const PlacedSite& placed) { return placed.site->is_generated; })) {
      added |= Padder(image, routine).add_to(plan);
    }
  }
  return added;
}

}  // namespace wavesmith::assemble::functions
