#include "lsp/waits.h"

#include <algorithm>

#include "analysis/data_flow.h"
#include "analysis/scoreboard.h"

namespace wavesmith::lsp {
namespace {

using analysis::Index;

/// Unlike a scoreboard, it also follows what claims no register, such as a store.
class Queues {
 public:
  struct Entry {
    Index step;
    analysis::QueuePosition position;
  };

  std::span<const Entry> entries() const { return entries_; }

  void issue(Index step, CounterEvent event, unsigned capacity) {
    if (!event) return;
    for (Entry& entry : entries_) {
      if (entry.position.event == event && event.queue != Queue::Unordered) ++entry.position.later;
    }
    std::erase_if(entries_, [&](const Entry& entry) {
      return entry.position.event == event && entry.position.later >= capacity;
    });
    add({step, {event}});
  }

  void wait(const Wait& wait) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.position.is_reached_by(wait); });
  }

  bool join(const Queues& other) {
    bool has_changed = false;
    for (const Entry& entry : other.entries_) has_changed |= add(entry);
    return has_changed;
  }

 private:
  /// Of two paths, the one with fewer operations behind it decides whether a wait ends it.
  bool add(const Entry& entry) {
    constexpr size_t kMost = 128;  // Keeps the time linear in code that never waits.
    const auto known = std::ranges::find_if(entries_, [&](const Entry& other) {
      return other.step == entry.step && other.position.event == entry.position.event;
    });
    if (known == entries_.end()) {
      if (entries_.size() == kMost) return false;
      entries_.push_back(entry);
      return true;
    }
    if (known->position.later <= entry.position.later) return false;
    known->position = entry.position;
    return true;
  }

  std::vector<Entry> entries_;
};

}  // namespace

std::vector<InFlightAtWait> in_flight_at_waits(const analysis::Function& function) {
  const Counters counters(*function.target.processor);
  std::vector<InFlightAtWait> found;
  const auto note = [&](Index step, const Wait& wait, const Queues& queues) {
    for (const auto& [instruction, position] : queues.entries()) {
      if (wait[position.event.counter] == Wait::kAny) continue;
      found.push_back({step, instruction, position.event.counter, position.is_reached_by(wait)});
    }
  };
  const auto transfer = [&](const analysis::Block& block, Queues& queues, bool is_settled) {
    for (Index step = block.first; step < block.end; ++step) {
      const Instruction& instruction = function.steps[step].instruction;
      if (const std::optional<Wait> wait = counters.wait_of(instruction)) {
        if (is_settled) note(step, *wait, queues);
        queues.wait(*wait);
      }
      if (instruction.shape().is(Trait::Calls)) queues = {};  // A callee waits for everything.
      const CounterEvents events = counter_events(function.target, instruction);
      for (const CounterEvent event : {events.done, events.through_lds, events.sources}) {
        queues.issue(step, event, counters.capacity(event.counter));
      }
    }
  };
  analysis::run_forward(function, Queues(), Queues(), transfer);
  return found;
}

}  // namespace wavesmith::lsp
