// Removes every s_nop, then adds wait states back until the search finds no hazard.
#include "analysis/hazards/surplus.h"

#include <algorithm>

#include "generated/opcodes.h"

namespace wavesmith::analysis::hazard {
namespace {

using enum Kind;

/// A round lengthens at least one s_nop in each gap that is too short, and no distance is over 20.
constexpr unsigned kMostRounds = 32;

/// A run of consecutive s_nop instructions.
struct NopRun {
  Index first;
  Index end;
};

/// True if nops next to this instruction may serve a hazard outside the table or the function.
bool has_unknown_hazards(const DecodedInstruction& step) {
  if (step.shape().is(Trait::Calls) || (step.shape().is(Trait::Jumps) && step.target == kNoIndex))
    return true;
  if (step.operation().action != Action::Control) return false;
  using enum ControlKind;
  return (set_of(step.operation().control) &
          set_of(SetRegister, SetVectorSkip, IndexOn, IndexOff, SetIndex, SetIndexMode)) != 0;
}

/// True for the padding that .p2align puts before a loop header.
bool is_alignment(const Function& function, NopRun run) {
  constexpr Address kLeastAlignment = 16;
  const auto is_filler = [&](const DecodedInstruction& step) {
    return wait_states_of(function.target, step) == 1;
  };
  return function.blocks[function.block_of(run.end)].first == run.end &&
         (function.code.address + function.steps[run.end].offset) % kLeastAlignment == 0 &&
         std::all_of(&function.steps[run.first], &function.steps[run.end], is_filler);
}

bool must_stay_whole(const Roles& roles, NopRun run) {
  const Function& function = roles.function();
  if (run.end == function.steps.size() || is_alignment(function, run)) return true;
  if (run.first == 0) return function.code.is_callable;
  const DecodedInstruction& after = function.steps[run.end];
  if (after.shape().is(Trait::Calls, Trait::Jumps) && has_unknown_hazards(after)) return true;
  const DecodedInstruction& before = function.steps[run.first - 1];
  const bool follows_export =
      function.target.has(Feature::Gfx11) &&
      (before.opcode() == Opcode::SSetprio || before.opcode() == Opcode::SWaitcntExpcnt);
  return follows_export || has_unknown_hazards(before);
}

/// Some rules and errata ask only that two instructions are not neighbours.
bool must_separate(const Roles& roles, NopRun run) {
  const Target& target = roles.function().target;
  const Kinds before = run.first == 0 ? Kinds() : roles[run.first - 1].kinds;
  const Kinds after = roles[run.end].kinds;
  const bool may_replay = target.xnack == Setting::Any || target.xnack == Setting::On;
  const auto both = [&](Kind unit) { return before.has(unit) && after.has(unit); };
  if (may_replay && (both(Smem) || both(Vmem))) return true;
  if (target.has(Feature::Gfx11)) return after.has(SendsM0);
  if (target.has(Feature::Branch3fBug)) return before.has(Branch);
  const Kinds middle = target.has(Feature::Gfx90a) ? MfmaF64 : AccumulatorRead | AccumulatorWrite;
  return !target.has(Feature::Gfx9_4) && (before | after).has(middle);
}

/// The wait states of each step, with every s_nop as short as it could ever be.
std::vector<uint8_t> least_lengths(const Roles& roles) {
  const Function& function = roles.function();
  const auto is_nop = [&](Index step) {
    return step < function.steps.size() && function.steps[step].opcode() == Opcode::SNop;
  };
  std::vector<uint8_t> lengths;
  lengths.reserve(function.steps.size());
  for (const DecodedInstruction& step : function.steps)
    lengths.push_back(wait_states_of(function.target, step));
  for (NopRun run{0, 0}; run.first < lengths.size(); run.first = ++run.end) {
    while (is_nop(run.end)) ++run.end;
    if (run.first == run.end || must_stay_whole(roles, run)) continue;
    std::fill(&lengths[run.first], &lengths[run.end], 0);
    if (must_separate(roles, run)) lengths[run.end - 1] = 1;
  }
  return lengths;
}

std::vector<SurplusNop> shortened_nops(const Function& function, std::span<const uint8_t> lengths) {
  std::vector<SurplusNop> surplus;
  for (const Block& block : function.blocks) {
    if (block.rank == kNoIndex || (block.is_root && !block.is_entry)) continue;
    for (Index step = block.first; step < block.end; ++step) {
      const unsigned written = wait_states_of(function.target, function.steps[step]);
      if (lengths[step] < written) surplus.push_back({step, written, lengths[step]});
    }
  }
  return surplus;
}

}  // namespace

std::vector<SurplusNop> find_surplus_nops(const Roles& roles, Policy policy) {
  const Function& function = roles.function();
  std::vector<uint8_t> lengths = least_lengths(roles);
  policy.lengths = lengths;
  policy.counts_stalls = false;
  for (unsigned round = 0; round < kMostRounds; ++round) {
    const std::vector<Hazard> hazards = find_hazards(roles, policy);
    if (hazards.empty()) return shortened_nops(function, lengths);
    const std::vector<uint8_t> searched = lengths;
    for (const Hazard& hazard : hazards) {
      const Index nop = hazard.shortened_nop;
      const unsigned wanted = std::max<unsigned>(lengths[nop], searched[nop] + hazard.missing());
      lengths[nop] = std::min(wanted, wait_states_of(function.target, function.steps[nop]));
    }
  }
  return {};
}

}  // namespace wavesmith::analysis::hazard
