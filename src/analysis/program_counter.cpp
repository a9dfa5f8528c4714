#include "analysis/program_counter.h"

#include <algorithm>

namespace wavesmith::analysis {
namespace {

bool reads_program_counter(const DecodedInstruction& step) {
  const Operation& operation = step.operation();
  return operation.action == Action::Control && operation.control == ControlKind::GetPc;
}

/// A copy, or the sign extension that gfx12 needs. Its result is still the program counter.
bool has_one_source(const DecodedInstruction& step) {
  return step.shape().is(Trait::Salu) && step.operation().action == Action::Compute &&
         step.shape().find(Field::Src0) != nullptr && step.shape().find(Field::Src1) == nullptr;
}

}  // namespace

// Only distances in the layout matter, so this goes in address order and ignores control flow.
std::vector<ProgramCounterUse> find_program_counter_uses(const Function& function) {
  std::vector<ProgramCounterUse> uses;
  std::array<Index, reg::kScc> sources{};
  sources.fill(kNoIndex);
  const auto held_by = [&](const Access& access) {
    if (!reg::is_scalar(access.first)) return std::span<Index>();
    return std::span(sources).subspan(access.first,
                                      std::min<size_t>(access.count, reg::kScc - access.first));
  };
  const auto first = std::ranges::find_if(function.steps, reads_program_counter);
  for (Index index = first - function.steps.begin(); index < function.steps.size(); ++index) {
    const DecodedInstruction& step = function.steps[index];
    Index source = kNoIndex;
    for (const Access& access : function.accesses(step)) {
      if (!access.reads) continue;
      for (const Index held : held_by(access)) source = std::min(source, held);
    }
    if (source != kNoIndex) uses.push_back({source, index});
    if (!has_one_source(step)) source = reads_program_counter(step) ? index : kNoIndex;
    for (const Access& access : function.accesses(step)) {
      if (access.writes) std::ranges::fill(held_by(access), source);
    }
  }
  return uses;
}

std::vector<bool> find_counted_steps(const Function& function,
                                     const std::function<bool(Index)>& is_symbolic) {
  std::vector<bool> is_counted(function.steps.size());
  std::vector<ProgramCounterUse> uses = find_program_counter_uses(function);
  Index awaited = kNoIndex;  // The earliest s_getpc_b64 with a use here or later.
  Index counted_from = kNoIndex;
  for (Index index = uses.empty() ? 0 : uses.back().step + 1; index-- > 0;) {
    if (!uses.empty() && uses.back().step == index) {
      awaited = std::min(awaited, uses.back().source);
      uses.pop_back();
    }
    // The offset may go through a register of its own on the way to its use.
    if (awaited < index && function.steps[index].target == kNoIndex && is_symbolic(index)) {
      counted_from = awaited;
    }
    is_counted[index] = counted_from < index;
  }
  return is_counted;
}

}  // namespace wavesmith::analysis
