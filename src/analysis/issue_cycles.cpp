#include "analysis/issue_cycles.h"

#include <queue>
#include <unordered_set>

#include "generated/opcodes.h"
#include "isa/costs.h"

namespace wavesmith::analysis {
namespace {

/// Keeps the time linear in the number of findings.
constexpr size_t kMostBlocks = 256;

}  // namespace

// An MFMA cannot issue until the previous one has finished its passes.
IssueCycles::IssueCycles(const Function& function)
    : function_(function), before_(function.steps.size() + 1) {
  constexpr BitField kNopCount{0, 4};
  const Costs& costs = costs_of(*function.target.processor);
  uint64_t now = 0;
  for (const Block& block : function.blocks) {
    uint64_t matrix_free = 0;
    for (Index index = block.first; index < block.end; ++index) {
      const DecodedInstruction& step = function.steps[index];
      if (step.shape().is(Trait::Matrix)) {
        now = std::max(now, matrix_free);
        matrix_free = now + step.shape().passes * costs.matrix_pass;
      }
      const bool is_nop = step.opcode() == Opcode::SNop;
      now += costs.issue * (is_nop ? kNopCount.get(step.instruction.get(Field::Simm16)) + 1 : 1);
      before_[index + 1] = now;
    }
  }
}

std::optional<uint64_t> IssueCycles::between(Index from, Index to) const {
  const Index start = function_.block_of(from);
  const Index goal = function_.block_of(to);
  if (start == goal && from < to) return before_[to] - before_[from + 1];
  using Arrival = std::pair<uint64_t, Index>;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals;
  std::unordered_set<Index> visited;
  const auto leave = [&](Index number, Index first, uint64_t cycles) {
    const Block& block = function_.blocks[number];
    for (const Index next : block.successors()) {
      if (next != kNoIndex) arrivals.emplace(cycles + before_[block.end] - before_[first], next);
    }
  };
  leave(start, from + 1, 0);
  while (!arrivals.empty() && visited.size() < kMostBlocks) {
    const auto [cycles, number] = arrivals.top();
    arrivals.pop();
    const Index first = function_.blocks[number].first;
    if (number == goal) return cycles + before_[to] - before_[first];
    if (visited.insert(number).second) leave(number, first, cycles);
  }
  return std::nullopt;
}

}  // namespace wavesmith::analysis
