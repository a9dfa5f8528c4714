// What is unsafe at one point of a function: the state that the search for hazards carries along
// each path.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>

#include "analysis/hazards/distances.h"
#include "analysis/hazards/roles.h"

namespace wavesmith::analysis::hazard {

/// Registers that a trigger has left unsafe under one rule.
struct PendingTrigger {
  Index trigger;
  Register first;
  uint8_t count;  ///< Zero if the rule involves no register.
  uint8_t rule;
  Unit unit;
  uint8_t reach;  ///< The entry expires when `elapsed` reaches this.
  uint8_t elapsed = 0;
  uint8_t transcendentals = 0;

  /// A lower bound on `elapsed` when the last MFMA's pipeline becomes free.
  uint8_t elapsed_when_free = 0;
  Pipeline pipeline = Pipeline::Main;

  Index shortened_nop = kNoIndex;  ///< The last one since the trigger; see Policy::lengths.

  /// Keeps the worse of two paths. True if that changed anything.
  bool join(const PendingTrigger& other) {
    const uint8_t when_free =
        pipeline == other.pipeline ? std::min(elapsed_when_free, other.elapsed_when_free) : 0;
    const bool changed = other.elapsed < elapsed || when_free < elapsed_when_free;
    if (other.elapsed < elapsed) *this = other;
    elapsed_when_free = when_free;
    return changed;
  }

  bool same_place(const PendingTrigger& other) const {
    return first == other.first && count == other.count && rule == other.rule;
  }
};

/// The scalar registers that a Precondition has marked. One that names no register marks them all.
using Marks = std::bitset<reg::kScc>;

/// Keeps only the nearest trigger for each rule and register range, so its size does not grow with
/// the function.
class State {
 public:
  /// No target has more.
  static constexpr size_t kPreconditions = 2;

  std::span<const PendingTrigger> pending() const { return pending_; }
  RuleSet rules() const { return rules_; }

  void add(const PendingTrigger& fresh) {
    if ((rules_ & rule_bit(fresh.rule)) != 0) {
      std::erase_if(pending_, [&](const PendingTrigger& old) { return old.same_place(fresh); });
    }
    pending_.push_back(fresh);
    rules_ |= rule_bit(fresh.rule);
  }

  void end(RuleSet ended) {
    if ((rules_ & ended) == 0) return;
    std::erase_if(pending_,
                  [&](const PendingTrigger& old) { return (ended & rule_bit(old.rule)) != 0; });
    rules_ &= ~ended;
  }

  /// Drops these rules' triggers whose registers all lie within `written`.
  void replace(RuleSet replaced, const Access& written) {
    std::erase_if(pending_, [&](const PendingTrigger& old) {
      return (replaced & rule_bit(old.rule)) != 0 && old.first >= written.first &&
             old.first + old.count <= written.end();
    });
  }

  void elapse(unsigned wait_states, unsigned valus, bool transcendental) {
    bool any_expired = false;
    for (PendingTrigger& entry : pending_) {
      if (entry.unit == Unit::Never) continue;
      const bool by_valus = entry.unit == Unit::Valus;
      entry.elapsed += by_valus ? valus : wait_states;
      if (transcendental && by_valus && entry.transcendentals < 2) ++entry.transcendentals;
      any_expired |= entry.elapsed >= entry.reach;
    }
    if (!any_expired) return;
    std::erase_if(pending_,
                  [](const PendingTrigger& entry) { return entry.elapsed >= entry.reach; });
    rules_ = 0;
    for (const PendingTrigger& entry : pending_) rules_ |= rule_bit(entry.rule);
  }

  /// An MFMA stalls until the previous one has finished its passes. The stall counts only for that
  /// MFMA and earlier triggers: a later instruction may itself have been delayed.
  void wait_for(Pipeline pipeline) {
    for (PendingTrigger& entry : pending_) {
      if (entry.pipeline == pipeline)
        entry.elapsed = std::max(entry.elapsed, entry.elapsed_when_free);
    }
  }

  /// Records that an MFMA has issued. Its first pass is already counted, as its wait state.
  void occupy(Pipeline pipeline, unsigned passes) {
    for (PendingTrigger& entry : pending_) {
      if (entry.unit != Unit::WaitStates) continue;
      entry.pipeline = pipeline;
      entry.elapsed_when_free = entry.elapsed + passes - 1;
    }
  }

  void pass_shortened_nop(Index nop) {
    for (PendingTrigger& entry : pending_) {
      if (entry.unit == Unit::WaitStates) entry.shortened_nop = nop;
    }
  }

  bool join(const State& other) {
    bool changed = false;
    for (const PendingTrigger& theirs : other.pending_) {
      const auto ours = std::ranges::find_if(pending_, [&](const PendingTrigger& entry) {
        return entry.same_place(theirs) && entry.reach == theirs.reach &&
               entry.transcendentals == theirs.transcendentals;
      });
      if (ours == pending_.end()) {
        pending_.push_back(theirs);
        changed = true;
      } else {
        changed |= ours->join(theirs);
      }
    }
    rules_ |= other.rules_;
    for (size_t i = 0; i < kPreconditions; ++i) {
      changed |= (other.marks[i] & ~marks[i]).any();
      marks[i] |= other.marks[i];
    }
    return changed;
  }

  std::array<Marks, kPreconditions> marks;

 private:
  std::vector<PendingTrigger> pending_;
  RuleSet rules_ = 0;
};

}  // namespace wavesmith::analysis::hazard
