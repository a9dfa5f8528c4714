#include "analysis/scoreboard.h"

#include <algorithm>
#include <utility>

namespace wavesmith::analysis {

bool strengthen(Wait& wait, const Wait& other) {
  bool has_changed = false;
  for (size_t number = 0; number < kCounterCount; ++number) {
    const auto counter = static_cast<Counter>(number);
    has_changed |= other[counter] < wait[counter];
    wait.require(counter, other[counter]);
  }
  return has_changed;
}

/// Finds a claim on the same registers and queue. Keeping only one of those bounds the scoreboard's
/// size by the number of registers, not of instructions.
RegisterClaim* Scoreboard::find_like(const RegisterClaim& claim) {
  if (!claimed_.contains(claim.first)) return nullptr;
  const auto found = std::ranges::find_if(claims_, [&](const RegisterClaim& other) {
    return other.first == claim.first && other.count == claim.count &&
           other.halves == claim.halves && other.kind == claim.kind && other.lanes == claim.lanes &&
           other.signer == claim.signer && other.position.event == claim.position.event &&
           other.completion.event == claim.completion.event;
  });
  return found == claims_.end() ? nullptr : &*found;
}

template <typename Predicate>
void Scoreboard::drop(Predicate is_over) {
  if (std::erase_if(claims_, is_over) == 0) return;
  claimed_ = {};
  for (const RegisterClaim& claim : claims_) claimed_.insert(claim.first, claim.count);
}

void Scoreboard::add(const RegisterClaim& claim) {
  if (RegisterClaim* older = find_like(claim)) {
    *older = claim;
    return;
  }
  claims_.push_back(claim);
  claimed_.insert(claim.first, claim.count);
}

void Scoreboard::issue(CounterEvent event, unsigned capacity) {
  if (!event || event.queue == Queue::Unordered) return;
  bool overflows = false;
  for (RegisterClaim& claim : claims_) {
    for (QueuePosition* position : {&claim.position, &claim.completion}) {
      if (position->event == event) overflows |= ++position->later >= capacity;
    }
  }
  if (!overflows) return;
  Wait stall;
  stall.require(event.counter, capacity);
  wait(stall);
}

void Scoreboard::wait(const Wait& wait) {
  drop([&](const RegisterClaim& claim) {
    return claim.position.is_reached_by(wait) || claim.completion.is_reached_by(wait);
  });
}

void Scoreboard::sign(const Wait& wait, Index step) {
  for (RegisterClaim claim : std::exchange(claims_, {})) {
    if (claim.position.is_reached_by(wait) || claim.completion.is_reached_by(wait)) {
      claim.signer = step;
      claim.later_when_signed = claim.position.later;
    }
    add(claim);
  }
}

void Scoreboard::release(CounterEvent event) {
  drop([&](const RegisterClaim& claim) { return claim.position.event == event; });
}

bool Scoreboard::join(const Scoreboard& other) {
  bool changed = other.expert_mode && !expert_mode;
  expert_mode |= other.expert_mode;
  for (const RegisterClaim& theirs : other.claims_) {
    RegisterClaim* ours = find_like(theirs);
    if (ours == nullptr) {
      add(theirs);
      changed = true;
      continue;
    }
    if (theirs.position.later < ours->position.later) {
      ours->position = theirs.position;
      ours->owner = theirs.owner;
      ours->form = theirs.form;
      changed = true;
    }
    if (theirs.later_when_signed < ours->later_when_signed) {
      ours->later_when_signed = theirs.later_when_signed;
      changed = true;
    }
    if (theirs.completion.later < ours->completion.later) {
      ours->completion = theirs.completion;
      changed = true;
    }
  }
  return changed;
}

}  // namespace wavesmith::analysis
