#include "lower/registers/loads_in_flight.h"

#include <algorithm>

#include "analysis/data_flow.h"
#include "analysis/scoreboard.h"

namespace wavesmith::lower {
namespace {

using analysis::Block;
using analysis::DecodedInstruction;
using analysis::QueuePosition;

struct PendingLoad {
  Use result;
  QueuePosition position;
  ProgramPoint since = 0;  ///< Its start within the current block.

  bool is_like(const PendingLoad& other) const {
    return result.first == other.result.first && result.count == other.result.count &&
           position.event == other.position.event;
  }
};

struct PendingLoads {
  bool join(const PendingLoads& other) {
    bool has_changed = false;
    for (const PendingLoad& theirs : other.loads) {
      const auto ours =
          std::ranges::find_if(loads, [&](const PendingLoad& one) { return one.is_like(theirs); });
      if (ours != loads.end() && ours->position.later <= theirs.position.later) continue;
      if (ours == loads.end() && is_full()) continue;
      (ours == loads.end() ? loads.emplace_back() : *ours) = theirs;
      has_changed = true;
    }
    return has_changed;
  }

  /// Further loads are not tracked. If the allocator reuses one's register, a wait is inserted.
  bool is_full() const { return loads.size() >= code::kVectorCount; }

  std::vector<PendingLoad> loads;
};

class Tracker {
 public:
  Tracker(const Routine& routine, const analysis::Function& function, const Uses& uses)
      : routine_(routine), function_(function), uses_(uses), counters_(*routine.target.processor) {}

  LiveIntervals run() && {
    analysis::run_forward(function_, PendingLoads(), PendingLoads(),
                          [this](const Block& block, PendingLoads& state, bool settled) {
                            is_recording_ = settled;
                            visit(block, state);
                          });
    return std::move(found_);
  }

 private:
  void visit(const Block& block, PendingLoads& state) {
    for (PendingLoad& load : state.loads) load.since = read_point(block.first);
    for (Index item = block.first; item < block.end; ++item) {
      const CounterEvents events = events_of(item);
      if (!state.loads.empty()) release(item, wait_before(item, events, state), state);
      for (const CounterEvent event : {events.done, events.through_lds}) {
        if (event) issue(item, event, state);
      }
    }
    for (const PendingLoad& load : state.loads) record(load, read_point(block.end));
  }

  CounterEvents events_of(Index index) const {
    const Item& item = routine_.items[index];
    if (item.origin != Origin::Pseudo) return counter_events(routine_.target, item.instruction);
    if (routine_.declaration->pseudos[item.detail].kind != Pseudo::Kind::Load) return {};
    return {.done = {Counter::Load, Queue::Memory}};
  }

  Wait wait_before(Index item, const CounterEvents& events, const PendingLoads& state) const {
    const DecodedInstruction& step = function_.steps[item];
    Wait wait;
    if (step.shape().is(Trait::Salu)) wait = counters_.wait_of(step.instruction).value_or(wait);
    for (const PendingLoad& load : state.loads) {
      // By convention a callee waits for everything. One load may follow another without a wait.
      const auto needs_it = [&](const Use& use) {
        return use.overlaps(load.result) && (use.reads != 0 || !events.done) &&
               ((use.reads | use.writes) & load.result.writes) != 0;
      };
      if (step.shape().is(Trait::Calls) || std::ranges::any_of(uses_[item], needs_it)) {
        wait.require(load.position.event.counter, load.position.later);
      }
    }
    return wait;
  }

  void release(Index item, const Wait& wait, PendingLoads& state) {
    std::erase_if(state.loads, [&](const PendingLoad& load) {
      if (!load.position.is_reached_by(wait)) return false;
      record(load, read_point(item));
      return true;
    });
  }

  void issue(Index item, CounterEvent event, PendingLoads& state) {
    if (event.queue != Queue::Unordered) {
      for (PendingLoad& load : state.loads) {
        if (load.position.event == event) ++load.position.later;
      }
      Wait stall;
      stall.require(event.counter, counters_.capacity(event.counter));
      release(item + 1, stall, state);
    }
    for (const Use& use : uses_[item]) {
      if (use.writes == 0) continue;
      const PendingLoad load{use, {event}, write_point(item)};
      const auto older = std::ranges::find_if(
          state.loads, [&](const PendingLoad& other) { return other.is_like(load); });
      if (older != state.loads.end()) {
        older->position = load.position;
        older->result.writes = use.writes;
      } else if (!state.is_full()) {
        state.loads.push_back(load);
      }
    }
  }

  void record(const PendingLoad& load, ProgramPoint end) {
    if (!is_recording_ || load.since >= end) return;
    for (Variable variable = load.result.first; variable < load.result.end(); ++variable) {
      found_.push_back({variable, {load.since, end}});
    }
  }

  const Routine& routine_;
  const analysis::Function& function_;
  const Uses& uses_;
  Counters counters_;
  bool is_recording_ = false;
  LiveIntervals found_;
};

}  // namespace

LiveIntervals find_loads_in_flight(const Routine& routine, const analysis::Function& function,
                                   const Uses& uses) {
  return Tracker(routine, function, uses).run();
}

}  // namespace wavesmith::lower
