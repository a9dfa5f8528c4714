#include "lower/waits/padding.h"

#include <algorithm>

#include "analysis/hazards/guards.h"
#include "analysis/hazards/remedies.h"
#include "analysis/hazards/search.h"
#include "analysis/hazards/stale_reads.h"
#include "analysis/waits.h"
#include "generated/opcodes.h"
#include "lower/registers/rewrite.h"
#include "lower/waits/automatic.h"
#include "lower/waits/delays.h"
#include "lower/waits/insertion.h"

namespace wavesmith::lower {
namespace {

namespace hazard = analysis::hazard;

/// One round of insertions.
class Padder {
 public:
  Padder(const Routine& routine, Context& context)
      : routine_(routine),
        is_automatic_(routine.declaration != nullptr && routine.declaration->has_auto_waits),
        flow_(routine, context.expressions),
        function_(flow_.function()),
        is_rigid_(find_rigid_items(routine, function_)) {
    for (Index index = 0; index < routine.items.size(); ++index) {
      if (is_generated(index)) note_vector_reads(index);
    }
  }

  Edits run() && {
    if (!is_automatic_) add_waits();
    add_nops();
    if (is_automatic_ && edits_.empty()) add_errata_remedies();
    return std::move(edits_);
  }

 private:
  bool is_generated(Index index) const { return routine_.items[index].is_generated(); }

  /// On gfx120x, saving an SGPR makes the source's own later uses of it hazardous.
  void note_vector_reads(Index index) {
    if (!function_.steps[index].shape().is(Trait::Valu)) return;
    for (const analysis::Access& access : function_.accesses(index)) {
      if (access.reads && reg::is_scalar(access.first)) primed_.insert(access.first & ~1U, 2);
    }
  }

  std::vector<Index> elements_at(Index index, Register number) const {
    if (routine_.declaration == nullptr) return {};
    return elements_behind(*routine_.declaration, routine_.items[index], number);
  }

  /// True if the two items use the register under different names, which the author cannot know.
  bool is_shared(Index earlier, Index later, Register number) const {
    const std::vector<Index> before = elements_at(earlier, number);
    const std::vector<Index> after = elements_at(later, number);
    return before.empty() ? !after.empty() : std::ranges::count(after, before.front()) == 0;
  }

  bool is_ours(Index victim, bool has_our_cause) const {
    if (is_automatic_) return true;
    if (routine_.items[victim].origin == Origin::Data) return false;
    return is_generated(victim) || (has_our_cause && !is_rigid_[victim]);
  }

  void insert(Index before, const Instructions& instructions) {
    require_room(routine_, before);
    edits_.insert_before(before, instructions);
  }

  /// True if the assembler caused the missing wait. A frame_load, like any load, is the source's to
  /// wait for.
  bool has_our_cause(const analysis::UnwaitedUse& use) const {
    const Index owner = use.missing.claim.owner;
    if (use.is_return) return false;
    if (is_shared(owner, use.step, use.missing.subject) && !is_generated(owner)) return true;
    const bool is_load = analysis::rule_of(use.missing).starts_with("wait-before");
    return routine_.items[owner].origin == Origin::Generated ? !is_load || routine_.is_managed()
                                                             : is_generated(owner) && !is_load;
  }

  void add_waits() {
    const Counters counters(*routine_.target.processor);
    for (const analysis::UnwaitedUse& use : analysis::find_unwaited_uses(function_)) {
      if (is_ours(use.step, has_our_cause(use))) {
        insert(use.step, counters.instructions_for(use.missing.wait));
      }
    }
  }

  bool has_our_cause(const hazard::Hazard& found) const {
    if (is_generated(found.trigger)) return true;
    const analysis::Access subject = found.subject();
    const hazard::Rule& rule = *found.rule;
    if (rule.name == "sgpr-reuse" && primed_.contains(subject.first)) return true;
    if (subject.count == 0) return false;
    // These rules involve a third instruction, which may use the register under another name.
    if (rule.precondition != nullptr || rule.source == hazard::Evidence::Replay) {
      return !elements_at(found.trigger, subject.first).empty() ||
             !elements_at(found.victim, subject.first).empty();
    }
    return is_shared(found.trigger, found.victim, subject.first);
  }

  /// Merges the nops for all hazards of one victim, and likewise its s_waitcnt_depctr waits.
  void add_merged(std::span<const hazard::Hazard> hazards) {
    unsigned wait_states = 0;
    Instructions remedies;
    for (const hazard::Hazard& found : hazards) {
      if (found.rule->remedy == hazard::Remedy::Nops) {
        wait_states += found.missing();
        continue;
      }
      for (const Instruction& one :
           instructions_for(routine_.target, found.rule->remedy, found.missing())) {
        const auto earlier = std::ranges::find(remedies, one.form, &Instruction::form);
        if (one.form->opcode == Opcode::SWaitcntDepctr && earlier != remedies.end()) {
          earlier->bits.words[0] &= one.bits.words[0];
        } else {
          remedies.push_back(one);
        }
      }
    }
    insert(hazards.front().victim, remedies);
    insert(hazards.front().victim,
           instructions_for(routine_.target, hazard::Remedy::Nops, wait_states));
  }

  void add_nops() {
    const std::vector<hazard::Hazard> hazards =
        hazard::find_hazards(hazard::Roles(function_), {.counts_stalls = is_automatic_});
    for (auto next = hazards.begin(); next != hazards.end();) {
      if (is_automatic_) {
        const auto end = std::ranges::upper_bound(next, hazards.end(), next->victim, {},
                                                  &hazard::Hazard::victim);
        add_merged({std::exchange(next, end), end});
        continue;
      }
      const hazard::Hazard& found = *next++;
      if (is_ours(found.victim, has_our_cause(found))) {
        insert(found.victim,
               instructions_for(routine_.target, found.rule->remedy, found.missing()));
      }
    }
  }

  /// Last, since a guard must stay right before its instruction.
  void add_errata_remedies() {
    for (const auto& stale :
         {hazard::find_stale_vccz(function_), hazard::find_stale_scratch_base(function_)}) {
      for (const hazard::StaleRead& read : stale) insert(read.reader, read.remedy);
    }
    for (const auto [step, guard] : hazard::find_missing_guards(function_)) {
      insert(step, instructions_for(routine_.target, guard));
    }
  }

  const Routine& routine_;
  bool is_automatic_;
  RoutineFlow flow_;
  const analysis::Function& function_;
  std::vector<bool> is_rigid_;
  RegisterSet primed_;
  Edits edits_;
};

}  // namespace

void add_waits_and_nops(Routine& routine, Context& context) {
  /// A remedy can itself be one side of a hazard, but no chain of those is long.
  constexpr unsigned kMostRounds = 16;
  const bool is_automatic = routine.declaration != nullptr && routine.declaration->has_auto_waits;
  if (is_automatic) add_automatic_waits(routine, context);
  for (unsigned round = 0; Padder(routine, context).run().apply(routine); ++round) {
    if (round == kMostRounds) {
      fail_at(routine.items.front().where,
              "the assembler could not finish inserting waits and nops: each round needed more");
    }
  }
  if (routine.is_managed()) repair_clauses(routine);
  if (is_automatic) add_alu_delays(routine);
}

}  // namespace wavesmith::lower
