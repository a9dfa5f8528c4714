#include "analysis/lds_addresses.h"

#include <algorithm>

#include "analysis/data_flow.h"
#include "analysis/values/branch_facts.h"

namespace wavesmith::analysis {
namespace {

constexpr uint64_t kMaxGroupItems = 1024;

/// Later waves repeat the pattern of these, and would only cost time.
constexpr unsigned kMostWaves = 8;

/// Nothing if the launch may pick any shape, which leaves each lane's work-item IDs unknown.
std::optional<std::array<uint64_t, 3>> workgroup_size_of(const program::Kernel* kernel) {
  if (kernel == nullptr || !kernel->descriptor) return std::nullopt;
  const auto is_valid = [](uint64_t items) { return items != 0 && items <= kMaxGroupItems; };
  const auto& required = kernel->metadata.required_workgroup_size;
  if (required && std::ranges::all_of(*required, is_valid)) return required;
  const uint64_t most = kernel->metadata.max_workgroup_size.value_or(0);
  if (!is_valid(most) ||
      find_input(kernel->descriptor->entry_state, program::Input::WorkitemIdY) != nullptr)
    return std::nullopt;
  return {{most, 1, 1}};
}

}  // namespace

LdsAddresses::LdsAddresses(const Function& function, const program::Kernel* kernel)
    : function_(function) {
  const unsigned lanes = function.target.wave_size();
  const auto size = workgroup_size_of(kernel);
  knows_waves_ = size.has_value();
  find_slice();
  if (!size || !kernel->descriptor) {
    follow_wave(0, LaneValues(lanes));
    return;
  }
  waves_ =
      std::min<uint64_t>(((*size)[0] * (*size)[1] * (*size)[2] + lanes - 1) / lanes, kMostWaves);
  for (unsigned wave = 0; wave < waves_; ++wave)
    follow_wave(wave, LaneValues(lanes, kernel->descriptor->entry_state, *size, wave));
}

/// Finds the few instructions that affect an LDS address, exec or a branch. The rest are skipped.
void LdsAddresses::find_slice() {
  std::vector<bool> matters(function_.steps.size());
  use_of_step_.assign(function_.steps.size(), kNoIndex);
  for (Index index = 0; index < function_.steps.size(); ++index) {
    if (lds_use_of(function_.steps[index]) == LdsUse::None) continue;
    use_of_step_[index] = uses_.size();
    uses_.push_back({LdsLayout::of(function_, function_.steps[index])});
  }
  run_backward<RegisterSet>(function_, [&](Index index, RegisterSet& needed) {
    const Index use = use_of_step_[index];
    if (trace_values(function_, function_.steps[index], needed) || use != kNoIndex)
      matters[index] = true;
    if (use == kNoIndex) return;
    needed.insert(reg::kExec, 2);
    if (const std::optional<LdsLayout>& layout = uses_[use].layout) needed.insert(layout->address);
  });
  slice_.resize(function_.blocks.size());
  for (const Index block : function_.order) {
    for (Index index = function_.blocks[block].first; index < function_.blocks[block].end;
         ++index) {
      if (matters[index]) slice_[block].push_back(index);
    }
  }
}

/// Values only ever become unknown, so the last visit to a block has what holds on every path.
void LdsAddresses::follow_wave(unsigned wave, const LaneValues& entry) {
  std::vector<std::optional<LaneValues>> states(function_.order.size());
  BlockWorklist stale(states.size());
  const auto offer = [&](Index block, const LaneValues& values) {
    if (block == kNoIndex) return;
    const Index rank = function_.blocks[block].rank;
    std::optional<LaneValues>& known = states[rank];
    if (known && !known->join(values)) return;
    if (!known) known = values;
    stale.add(rank);
  };
  for (const Index block : function_.order) {
    const Block& root = function_.blocks[block];
    if (block == 0 || root.is_entry) {
      offer(block, entry);
    } else if (root.is_root) {
      offer(block, LaneValues(function_.target.wave_size()));
    }
  }
  while (const std::optional<Index> rank = stale.take()) {
    const Block& block = function_.blocks[function_.order[*rank]];
    LaneValues values = states[*rank].value_or(entry);
    follow_block(function_.order[*rank], wave, values);
    std::optional<bool> is_taken;
    if (const auto test = BranchTest::of(function_, function_.steps[block.end - 1])) {
      const std::optional<uint64_t> bits = test->first == reg::kScc
                                               ? std::optional<uint64_t>(values.scalar(reg::kScc))
                                               : values.mask(test->first);
      if (bits) is_taken = (*bits == 0) == test->is_taken_on_zero;
    }
    if (is_taken != true) offer(block.next, values);
    if (is_taken != false) offer(block.taken, values);
  }
}

void LdsAddresses::follow_block(Index block, unsigned wave, LaneValues& values) {
  for (const Index index : slice_[block]) {
    if (use_of_step_[index] != kNoIndex) {
      Use& use = uses_[use_of_step_[index]];
      use.waves.resize(waves_);
      use.waves[wave] = {function_.target, use.layout, values};
      use.bounds.include(use.waves[wave].bounds());
    }
    values.advance(function_, function_.steps[index]);
  }
}

Overlap LdsAddresses::overlap(Index one, Index other, bool within_wave_too) {
  Use& first = uses_[use_of_step_[one]];
  Use& second = uses_[use_of_step_[other]];
  Overlap overlap = Overlap::None;
  if (!first.bounds.meets(second.bounds)) return overlap;
  for (unsigned a = 0; a < waves_; ++a) {
    for (unsigned b = 0; b < waves_; ++b) {
      LdsFootprint& ours = first.waves[a];
      LdsFootprint& theirs = second.waves[b];
      if ((a == b && knows_waves_ && !within_wave_too) || !ours.bounds().meets(theirs.bounds()))
        continue;
      const bool are_known = ours.is_known() && theirs.is_known();
      if (are_known && !ours.meets(theirs)) continue;
      if (are_known && ours.has_exact_lanes() && theirs.has_exact_lanes()) return Overlap::Certain;
      overlap = Overlap::Unknown;
    }
  }
  return overlap;
}

}  // namespace wavesmith::analysis
