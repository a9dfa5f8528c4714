// Counts cycles along straight-line code, with the costs of isa/costs.isa. A delay is inserted only
// if a source would not be ready.
#include "lower/waits/delays.h"

#include <algorithm>

#include "generated/opcodes.h"
#include "isa/costs.h"
#include "isa/counter_bits.h"
#include "lower/edits.h"

namespace wavesmith::lower {
namespace {

using analysis::Access;

enum class Unit : uint8_t { Vector, Transcendental, Scalar };

/// In the order of Unit: the name of the nearest dependence, and how far back one can reach.
constexpr struct {
  std::string_view nearest;
  unsigned reach;
} kDependences[] = {{"VALU_DEP_1", 4}, {"TRANS32_DEP_1", 3}, {"SALU_CYCLE_1", 3}};

constexpr size_t kUnitCount = std::size(kDependences);

/// instskip reaches this many instructions on.
constexpr Index kLongestSkip = 5;

CounterBits part_named(std::string_view name) { return CounterBits(*find_named(name)); }

class DelayPlanner {
 public:
  explicit DelayPlanner(const Routine& routine)
      : routine_(routine),
        costs_(costs_of(*routine.target.processor)),
        reader_(routine.target),
        results_(reg::kCount) {
    for (size_t unit = 0; unit < kUnitCount; ++unit) {
      nearest_[unit] = find_named(kDependences[unit].nearest)->code;
    }
  }

  Edits run() && {
    std::vector<bool> is_target(routine_.items.size());
    for (const Item& item : routine_.items) {
      if (item.target != kNoIndex) is_target[item.target] = true;
    }
    for (Index index = 0; index < routine_.items.size(); ++index) {
      const Item& item = routine_.items[index];
      if (is_target[index] || item.target != kNoIndex) is_open_ = false;
      visit(index, item);
    }
    Edits edits;
    for (const auto& [index, immediate] : delays_) {
      edits.insert_before(index, std::array{build(routine_.target, Opcode::SDelayAlu, immediate)});
    }
    return edits;
  }

 private:
  struct Result {
    uint64_t ready = 0;   ///< The cycle at which it is ready.
    uint64_t serial = 0;  ///< Its position among its unit's instructions.
    Unit unit{};
  };

  void visit(Index index, const Item& item) {
    const Shape& shape = item.instruction.shape();
    accesses_.clear();
    reader_.append(item.instruction, accesses_);
    const Action action = operation_of(item.opcode()).action;
    const bool computes = shape.is(Trait::Valu, Trait::Salu) && !shape.is(Trait::Matrix) &&
                          action != Action::Wait && action != Action::Branch &&
                          action != Action::NoEffect && action != Action::Control;
    if (!computes) {
      // Vector memory waits for the ALU by itself; a jump or a matrix product outlasts any latency.
      const bool drains = shape.is(Trait::Vmem, Trait::DataShare, Trait::Export, Trait::Matrix,
                                   Trait::Jumps, Trait::Calls);
      cycle_ += drains ? costs_.transcendental_64.latency : costs_.issue;
      return;
    }
    if (item.origin != Origin::Data) delay(index, shape.is(Trait::Salu));
    issue(item.instruction);
  }

  void delay(Index index, bool is_scalar) {
    std::array<unsigned, kUnitCount> distances{};
    uint64_t ready = cycle_;
    for (const Access& access : accesses_) {
      if (!access.reads || access.first == reg::kExec) continue;
      for (const Result& result : std::span(results_).subspan(access.first, access.count)) {
        if (result.ready <= cycle_ || (is_scalar && result.unit == Unit::Scalar)) continue;
        const auto unit = static_cast<size_t>(result.unit);
        const auto distance = static_cast<unsigned>(
            result.unit == Unit::Scalar ? result.ready - cycle_ : issued_[unit] - result.serial);
        if (distance > kDependences[unit].reach) continue;
        if (distances[unit] == 0 || distance < distances[unit]) distances[unit] = distance;
        ready = std::max(ready, result.ready);
      }
    }
    cycle_ = ready;
    std::vector<unsigned> causes;
    for (size_t unit = 0; unit < kUnitCount; ++unit) {
      if (distances[unit] == 0) continue;
      causes.push_back(nearest_[unit] + distances[unit] - 1);
    }
    if (!causes.empty()) add(index, causes);
  }

  /// One s_delay_alu has room for two causes, and the second may be for a later instruction.
  void add(Index index, std::span<const unsigned> causes) {
    if (is_open_ && causes.size() == 1 && index - delays_.back().first <= kLongestSkip) {
      auto& [earlier, immediate] = delays_.back();
      immediate = second_cause_.with(skip_.with(immediate, index - earlier), causes[0]);
      is_open_ = false;
      return;
    }
    is_open_ = causes.size() == 1;
    delays_.emplace_back(
        index, second_cause_.with(first_cause_.with(0, causes[0]), is_open_ ? 0 : causes[1]));
  }

  void issue(const Instruction& instruction) {
    const bool is_scalar = instruction.shape().is(Trait::Salu);
    const AluCost& cost = is_scalar ? costs_.scalar : costs_.vector_cost(*instruction.form);
    const Unit unit = is_scalar                         ? Unit::Scalar
                      : &cost == &costs_.transcendental ? Unit::Transcendental
                                                        : Unit::Vector;
    const unsigned halves = is_scalar ? 1 : routine_.target.wave_size() / costs_.native_lanes;
    const Result result{cycle_ + cost.latency, issued_[static_cast<size_t>(unit)]++, unit};
    for (const Access& access : accesses_) {
      if (access.writes) std::fill_n(results_.begin() + access.first, access.count, result);
    }
    cycle_ += uint64_t{halves} * (unit == Unit::Transcendental ? costs_.vector : cost).cycles;
  }

  const Routine& routine_;
  const Costs& costs_;
  const CounterBits first_cause_ = part_named("instid0");
  const CounterBits second_cause_ = part_named("instid1");
  const CounterBits skip_ = part_named("instskip");
  std::array<unsigned, kUnitCount> nearest_{};  ///< The code of each unit's nearest dependence.
  analysis::AccessReader reader_;
  std::vector<Access> accesses_;
  std::vector<Result> results_;  ///< Indexed by register.
  std::array<uint64_t, kUnitCount> issued_{};
  uint64_t cycle_ = 0;
  std::vector<std::pair<Index, unsigned>> delays_;
  bool is_open_ = false;  ///< The last s_delay_alu has room for another cause.
};

}  // namespace

void add_alu_delays(Routine& routine) {
  if (!routine.target.has(Feature::Gfx11) ||
      std::ranges::count(routine.items, Opcode::SDelayAlu, &Item::opcode) != 0) {
    return;
  }
  DelayPlanner(routine).run().apply(routine);
}

}  // namespace wavesmith::lower
