// Runs the hazard table over a function. Each instruction is checked as a victim of the pending
// triggers, counted towards their distances, and then added as a trigger itself.
#include "analysis/hazards/search.h"

#include "analysis/data_flow.h"
#include "analysis/hazards/distances.h"
#include "analysis/hazards/remedies.h"
#include "analysis/hazards/state.h"

namespace wavesmith::analysis::hazard {
namespace {

/// Most hazards expire within this many wait states, and so within as many instructions.
constexpr unsigned kBriefDistance = 5;

Access hardware_register(const DecodedInstruction& step, Kinds kinds) {
  constexpr unsigned kTrapStatus = 3;
  const unsigned ids = kHardwareRegister.end - kHardwareRegister.first;
  const unsigned id =
      kinds.has(Kind::ReturnsFromTrap) ? kTrapStatus : step.instruction.get(Field::Simm16) % ids;
  return {.first = static_cast<Register>(kHardwareRegister.first + id)};
}

/// An empty access matches every trigger.
bool meets(const PendingTrigger& pending, const Access& access) {
  return access.count == 0 ||
         (access.first < pending.first + pending.count && pending.first < access.end());
}

Marks marks_of(const Access& access, bool by_pairs = false) {
  const Marks all = Marks().set();
  if (access.count == 0) return all;
  const unsigned first = by_pairs ? access.first & ~1U : access.first;
  const unsigned end = by_pairs ? (access.end() + 1) & ~1U : access.end();
  return ~(all << (end - first)) << first;
}

class Search {
 public:
  Search(const Roles& roles, const Policy& policy)
      : function_(roles.function()), roles_(roles), policy_(policy) {
    for (unsigned i = 0; i < roles.rules().size(); ++i) {
      const Rule& rule = *roles.rules()[i];
      const bool is_skipped = policy.skips && policy.skips(rule.name);
      const Evidence source = rule.source_on(function_.target);
      if (source >= policy.firmest && source <= policy.weakest && !is_skipped)
        followed_ |= rule_bit(i);
      if (rule.ends_if_replaced && policy.weakest < Evidence::Precaution)
        replaceable_ |= rule_bit(i);
      if (rule.distance.unit == Unit::WaitStates && rule.distance.most <= kBriefDistance &&
          policy.lengths.empty())
        brief_ |= rule_bit(i);
    }
    followed_ &= roles.with_victims();
  }

  std::vector<Hazard> run() && {
    if (followed_ == 0) return {};
    find_forward<State>(function_, hazards_, [&](const Block& block, State& state) {
      auto mended = std::ranges::lower_bound(policy_.mended, block.first, {}, &Hazard::victim);
      for (Index step = block.first; step < block.end; ++step) {
        for (; mended != policy_.mended.end() && mended->victim == step; ++mended)
          mend(*mended, state);
        find_victims(step, state);
        advance(step, block, state);
      }
    });
    std::ranges::stable_sort(hazards_, {}, &Hazard::victim);
    return std::move(hazards_);
  }

 private:
  const Rule& rule_at(unsigned index) const { return *roles_.rules()[index]; }

  template <typename Visit>
  void for_each_access(Index step, const AccessFilter& registers, Visit visit) const {
    if (registers.empty()) return visit(Access{.count = 0});
    if (registers.first == kHardwareRegister.first) {
      return visit(hardware_register(function_.steps[step], roles_[step].kinds));
    }
    for (const Access& access : function_.accesses(step)) {
      if (registers.includes(access)) visit(access);
    }
  }

  void find_victims(Index step, State& state) {
    while ((state.rules() & roles_[step].victim) != 0) {
      const std::optional<Hazard> hazard = worst_hazard(step, state);
      if (!hazard) return;
      hazards_.push_back(*hazard);
      mend(*hazard, state);
    }
  }

  /// The rules that the instruction triggers, without short ones that expire before any victim.
  RuleSet triggered(Index step, const Block& block) const {
    const RuleSet rules = roles_[step].trigger & followed_;
    if ((rules & brief_) == 0 || step + kBriefDistance >= block.end) return rules;
    RuleSet ahead = 0;
    for (Index next = step + 1; next <= step + kBriefDistance; ++next) ahead |= roles_[next].victim;
    return rules & (~brief_ | ahead);
  }

  void advance(Index index, const Block& block, State& state) const {
    const DecodedInstruction& step = function_.steps[index];
    const Role& its = roles_[index];
    if (step.shape().is(Trait::Calls)) {
      state = State();  // The callee's instructions are not known.
      return;
    }
    state.end(its.ends | released(index, state));
    if (its.kinds.has(Kind::Salu) && (state.rules() & replaceable_) != 0) replace(index, state);
    const bool stalls = policy_.counts_stalls && its.kinds.has(Kind::Mfma);
    if (stalls) state.wait_for(pipeline_of(function_.target, its.kinds));
    elapse(index, state);
    mark(index, state);
    const uint8_t reach = longest_distance(step, its.kinds);
    for_each_rule(triggered(index, block),
                  [&](unsigned rule) { trigger(index, rule, reach, state); });
    if (stalls) state.occupy(pipeline_of(function_.target, its.kinds), passes_of(step));
    use_up_marks(index, state);
  }

  void elapse(Index step, State& state) const {
    if (state.rules() == 0) return;
    const Kinds kinds = roles_[step].kinds;
    const unsigned written = wait_states_of(function_.target, function_.steps[step]);
    const unsigned length = policy_.lengths.empty() ? written : policy_.lengths[step];
    if (length < written) state.pass_shortened_nop(step);
    state.elapse(length, kinds.has(Kind::Valu) ? 1 : 0, kinds.has(Kind::Transcendental));
  }

  std::optional<Hazard> worst_hazard(Index step, const State& state) const {
    const auto gravity = [](const Hazard& hazard) {
      return std::pair(hazard.rule->source != Evidence::Reported, hazard.missing());
    };
    const Role& its = roles_[step];
    std::optional<Hazard> worst;
    for (const PendingTrigger& pending : state.pending()) {
      if ((its.victim & rule_bit(pending.rule)) == 0) continue;
      if (!policy_.lengths.empty() && pending.shortened_nop == kNoIndex) continue;
      const Rule& rule = rule_at(pending.rule);
      for_each_access(step, rule.victim.registers, [&](const Access& access) {
        if (!meets(pending, access)) return;
        HazardPair hazard_pair{function_,
                               pending.trigger,
                               step,
                               roles_[pending.trigger].kinds,
                               its.kinds,
                               {pending.first, pending.count},
                               access,
                               pending.elapsed,
                               pending.transcendentals};
        const Distance& distance = rule.distance;
        const unsigned needed = distance.measure ? distance.measure(hazard_pair) : distance.most;
        if (needed <= pending.elapsed) return;
        const Hazard hazard{&rule,  hazard_pair.trigger, step,   hazard_pair.unsafe,
                            access, pending.elapsed,     needed, pending.shortened_nop};
        if (!worst || gravity(hazard) > gravity(*worst)) worst = hazard;
      });
    }
    return worst;
  }

  /// Continues as if the remedy were in place. The remedy of a Reported rule may never be applied,
  /// so it must not hide another rule's hazard.
  void mend(const Hazard& hazard, State& state) const {
    const Remedy remedy = hazard.rule->remedy;
    if (hazard.rule->source == Evidence::Reported) {
      return state.end(
          rule_bit(std::ranges::find(roles_.rules(), hazard.rule) - roles_.rules().begin()));
    }
    const Kinds kinds = Kind::Any | kinds_of(remedy);
    const unsigned count = is_padding(remedy) ? hazard.missing() : 1;
    state.end(roles_.role_of(kinds).ends);
    state.elapse(count, kinds.has(Kind::Valu) ? count : 0, false);
    end_marks(kinds, state);
  }

  RuleSet released(Index step, const State& state) const {
    RuleSet found = 0;
    for_each_rule(roles_[step].may_release & state.rules(), [&](unsigned rule) {
      for_each_access(step, rule_at(rule).released_by.registers,
                      [&](const Access&) { found |= rule_bit(rule); });
    });
    return found;
  }

  void replace(Index step, State& state) const {
    for (const Access& access : function_.accesses(step)) {
      if (access.writes) state.replace(replaceable_, access);
    }
  }

  void trigger(Index step, unsigned index, uint8_t reach, State& state) const {
    const Rule& rule = rule_at(index);
    for_each_access(step, rule.trigger.registers, [&](const Access& access) {
      if (rule.precondition != nullptr &&
          (state.marks[roles_.precondition_slot(rule)] & marks_of(access)).none()) {
        return;
      }
      state.add({step, access.first, access.count, static_cast<uint8_t>(index), rule.distance.unit,
                 std::min(rule.distance.most, reach)});
    });
  }

  void end_marks(Kinds kinds, State& state) const {
    for (size_t slot = 0; slot < roles_.preconditions().size(); ++slot) {
      if (kinds.has(roles_.preconditions()[slot]->ended_by)) state.marks[slot].reset();
    }
  }

  void mark(Index step, State& state) const {
    end_marks(roles_[step].kinds, state);
    for (size_t slot = 0; slot < roles_.preconditions().size(); ++slot) {
      const Precondition& precondition = *roles_.preconditions()[slot];
      if (!precondition.pattern.may_be(roles_[step].kinds)) continue;
      for_each_access(step, precondition.pattern.registers, [&](const Access& access) {
        state.marks[slot] |= marks_of(access, precondition.by_pairs);
      });
    }
  }

  void use_up_marks(Index step, State& state) const {
    for (size_t slot = 0; slot < roles_.preconditions().size(); ++slot) {
      if (!roles_.preconditions()[slot]->used_up) continue;
      for (const Access& access : function_.accesses(step)) {
        if (access.writes && reg::is_scalar(access.first)) state.marks[slot] &= ~marks_of(access);
      }
    }
  }

  const Function& function_;
  const Roles& roles_;
  const Policy& policy_;
  RuleSet followed_ = 0;
  RuleSet replaceable_ = 0;
  RuleSet brief_ = 0;
  std::vector<Hazard> hazards_;
};

}  // namespace

Access Hazard::subject() const {
  if (unsafe.first >= reg::kCount) return {.count = 0};
  if (touched.count == 0) return unsafe;
  const Register first = std::max(unsafe.first, touched.first);
  return {first, static_cast<uint8_t>(std::min(unsafe.end(), touched.end()) - first)};
}

std::vector<Hazard> find_hazards(const Roles& roles, const Policy& policy) {
  return Search(roles, policy).run();
}

}  // namespace wavesmith::analysis::hazard
