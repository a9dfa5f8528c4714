#include "analysis/memory_order.h"

#include <algorithm>

#include "analysis/data_flow.h"
#include "analysis/feasible_paths.h"
#include "analysis/in_flight.h"
#include "analysis/lds_addresses.h"

namespace wavesmith::analysis {
namespace {

using Kind = OrderViolation::Kind;

/// Facts about a function that all its searches share.
class OrderContext {
 public:
  OrderContext(const Function& function, const program::Kernel* kernel)
      : function_(function), kernel_(kernel) {
    roles_.reserve(function.steps.size());
    for (const DecodedInstruction& step : function.steps) {
      const MemoryRole role = roles_.emplace_back(role_of(function, step));
      present_ |= set_of(role);
      has_copies_ |= role == MemoryRole::Lds && is_copy(lds_use_of(step));
    }
  }

  MemoryRole role(Index step) const { return roles_[step]; }
  bool is_kernel() const { return kernel_ != nullptr; }

  bool has_anything() const {
    return has_copies_ || has_barriers() ||
           has(MemoryRole::FlagStore, MemoryRole::Invalidate, MemoryRole::BarrierWait) ||
           (has(MemoryRole::Deallocate) && has(MemoryRole::ScratchStore));
  }

  /// An access is tracked only if the function has an instruction that could depend on it.
  bool follows(MemoryRole role, LdsUse use) const {
    switch (role) {
      case MemoryRole::Lds: return is_copy(use) || has_barriers();
      case MemoryRole::Store:
        return has(MemoryRole::FlagStore) || (has_barriers() && spans_units());
      case MemoryRole::WriteBack: return has(MemoryRole::FlagStore);
      case MemoryRole::FlagLoad: return has(MemoryRole::Invalidate);
      case MemoryRole::ScratchStore: return has(MemoryRole::Deallocate);
      default: return false;
    }
  }

  bool spans_units() const {
    return kernel_ != nullptr && kernel_->descriptor &&
           !runs_on_one_unit(function_.target, *kernel_->descriptor);
  }

  /// Computed on demand, since most functions never need them.
  LdsAddresses& addresses() {
    if (!addresses_) addresses_.emplace(function_, kernel_);
    return *addresses_;
  }

 private:
  template <typename... Roles>
  bool has(Roles... any) const {
    return (present_ & set_of(any...)) != 0;
  }

  bool has_barriers() const {
    return has(MemoryRole::Barrier, MemoryRole::BarrierSignal, MemoryRole::OtherSignal);
  }

  const Function& function_;
  const program::Kernel* kernel_;
  std::vector<MemoryRole> roles_;
  uint64_t present_ = 0;
  bool has_copies_ = false;
  std::optional<LdsAddresses> addresses_;
};

/// The state after a call, or at the entry of a callable function.
InFlight unknown_state() {
  InFlight state;
  state.has_written_lds = true;
  return state;
}

bool conflict(LdsUse earlier, LdsUse later) {
  // Copies into LDS complete in order, and atomics need no order.
  if (earlier == later && (earlier == LdsUse::CopyIn || earlier == LdsUse::Update)) return false;
  return writes_lds(earlier) || writes_lds(later);
}

class OrderSearch {
 public:
  OrderSearch(const Function& function, OrderContext& context, std::vector<OrderViolation>& found)
      : function_(function),
        context_(context),
        counters_(*function.target.processor),
        found_(found) {}

  void operator()(const Block& block, InFlight& state) const {
    state.is_idle |= block.is_entry;
    for (Index index = block.first; index < block.end; ++index) {
      const MemoryRole role = context_.role(index);
      if (role == MemoryRole::None) continue;
      check(index, role, state);
      if (function_.steps[index].shape().is(Trait::Vmem, Trait::DataShare))
        issue(index, role, state);
    }
  }

 private:
  void check(Index index, MemoryRole role, InFlight& state) const {
    switch (role) {
      case MemoryRole::Wait:
        return state.wait(counters_.wait_of(function_.steps[index].instruction).value_or(Wait()));
      case MemoryRole::Lds: return check_lds(index, state);
      case MemoryRole::Load: return check_load(index, state);
      case MemoryRole::FlagStore:
        return require(Kind::AtRelease, index, set_of(MemoryRole::Store, MemoryRole::WriteBack),
                       state);
      case MemoryRole::Invalidate:
        return require(Kind::AtAcquire, index, set_of(MemoryRole::FlagLoad), state);
      case MemoryRole::Deallocate:
        return require(Kind::ScratchAtDeallocation, index, set_of(MemoryRole::ScratchStore), state);
      case MemoryRole::BarrierSignal: signal(index, state); [[fallthrough]];
      case MemoryRole::Barrier:
      case MemoryRole::OtherSignal: return state.meet_barrier(index);
      case MemoryRole::BarrierWait: return wait_at_barrier(index, state);
      case MemoryRole::Call: state = unknown_state(); return;
      default: return;
    }
  }

  void issue(Index index, MemoryRole role, InFlight& state) const {
    const DecodedInstruction& step = function_.steps[index];
    const LdsUse use = role == MemoryRole::Lds ? lds_use_of(step) : LdsUse::None;
    const bool is_followed = context_.follows(role, use);
    state.has_written_lds |=
        (writes_lds(use) && use != LdsUse::CopyIn) || step.shape().is(Trait::AnySegment);
    if (!is_followed && state.accesses().empty()) return;
    const CounterEvents events = counter_events(function_.target, step.instruction);
    for (const CounterEvent event : {events.done, events.through_lds}) {
      if (event && event.queue != Queue::Unordered)
        state.issue(event, counters_.capacity(event.counter));
    }
    if (is_followed && events.done) state.add({index, role, use, {events.done}});
  }

  /// Reports a violation if an access with one of these roles is in flight.
  void require(Kind kind, Index index, uint64_t roles, InFlight& state) const {
    OrderViolation violation{kind, index};
    for (const PendingAccess& access : state.accesses()) {
      if (access.is_finished || (set_of(access.role) & roles) == 0) continue;
      if (violation.cause == kNoIndex || access.role != MemoryRole::WriteBack)
        violation.cause = access.step;
      violation.wait.require(access.position.event.counter, access.position.later);
    }
    if (violation.cause != kNoIndex) found_.push_back(violation);
  }

  void check_load(Index index, const InFlight& state) const {
    if (!context_.spans_units()) return;
    for (const PendingAccess& access : state.accesses()) {
      if (access.role != MemoryRole::Store || access.barrier == kNoIndex) continue;
      found_.push_back(at_barrier(Kind::StoreAtBarrier, access, index, false));
    }
  }

  static OrderViolation at_barrier(Kind kind, const PendingAccess& access, Index use,
                                   bool is_certain) {
    OrderViolation violation{kind, access.barrier, access.step, use, is_certain};
    violation.wait.require(access.position.event.counter, access.later_at_barrier);
    return violation;
  }

  std::optional<OrderViolation> violation_of(const PendingAccess& access, Index index, LdsUse use,
                                             const InFlight& state) const {
    const bool is_copying = is_copy(access.use) && !access.is_finished;
    if (access.role != MemoryRole::Lds || (!is_copying && access.barrier == kNoIndex) ||
        !conflict(access.use, use))
      return std::nullopt;
    // No write to LDS has finished yet, so the read is wrong whatever its address.
    const bool finds_nothing = use == LdsUse::Read && !state.has_written_lds;
    const auto is_certain = [=](Overlap overlap) {
      return overlap == Overlap::Certain || finds_nothing;
    };
    const Overlap across = access.barrier != kNoIndex
                               ? context_.addresses().overlap(access.step, index, false)
                               : Overlap::None;
    const Overlap any = is_copying && across != Overlap::Certain
                            ? context_.addresses().overlap(access.step, index, true)
                            : across;
    if (across != Overlap::None && across >= any)
      return at_barrier(Kind::LdsAtBarrier, access, index, is_certain(across));
    if (any == Overlap::None) return std::nullopt;
    OrderViolation violation{Kind::CopyAtUse, index, access.step, kNoIndex, is_certain(any)};
    violation.wait.require(access.position.event.counter, access.position.later);
    return violation;
  }

  /// After a certain violation, the search continues as if its wait were there. It does not after a
  /// possible one, whose wait may be unnecessary and could hide a certain one.
  void check_lds(Index index, InFlight& state) const {
    const LdsUse use = lds_use_of(function_.steps[index]);
    const size_t first = found_.size();
    std::optional<OrderViolation> possible;
    for (const PendingAccess& access : state.accesses()) {
      const std::optional<OrderViolation> violation = violation_of(access, index, use, state);
      if (violation)
        violation->is_certain ? found_.push_back(*violation) : void(possible = violation);
    }
    for (const OrderViolation& certain : std::span(found_).subspan(first))
      certain.kind == Kind::CopyAtUse ? state.wait(certain.wait)
                                      : state.wait_before(certain.step, certain.wait);
    if (possible && found_.size() == first) found_.push_back(*possible);
  }

  void signal(Index index, InFlight& state) const {
    if (state.signal != kNoIndex)
      found_.push_back({Kind::SignalTwice, index, state.signal, kNoIndex, true});
    state.is_idle = false;
    state.signal = index;
  }

  void wait_at_barrier(Index index, InFlight& state) const {
    if (state.is_idle) found_.push_back({Kind::WaitWithoutSignal, index, kNoIndex, kNoIndex, true});
    state.is_idle = true;
    state.signal = kNoIndex;
  }

  const Function& function_;
  OrderContext& context_;
  Counters counters_;
  std::vector<OrderViolation>& found_;
};

/// Keeps one violation per kind and instruction. Its wait covers all the certain ones, if any are.
void merge(std::vector<OrderViolation>& found) {
  std::ranges::stable_sort(found, {}, [](const OrderViolation& one) {
    return std::tuple(one.step, one.kind, !one.is_certain);
  });
  size_t count = 0;
  for (const OrderViolation& one : found) {
    OrderViolation* const last = count == 0 ? nullptr : &found[count - 1];
    if (last == nullptr || last->step != one.step || last->kind != one.kind) {
      found[count++] = one;
    } else if (one.is_certain == last->is_certain && strengthen(last->wait, one.wait)) {
      last->cause = one.cause;
      last->use = one.use;
    }
  }
  found.resize(count);
}

}  // namespace

bool may_have_order_violations(const Function& function, const program::Kernel* kernel) {
  return OrderContext(function, kernel).has_anything();
}

std::vector<OrderViolation> find_order_violations(const Function& function,
                                                  const program::Kernel* kernel) {
  OrderContext context(function, kernel);
  if (!context.has_anything()) return {};
  InFlight at_entry = unknown_state();
  at_entry.has_written_lds = !context.is_kernel();
  at_entry.is_idle = context.is_kernel();
  std::vector<OrderViolation> violations =
      search_feasible_paths(function, [&](const Function& graph) {
        std::vector<OrderViolation> found;
        find_forward(graph, found, OrderSearch(graph, context, found), at_entry, unknown_state());
        return found;
      });
  merge(violations);
  return violations;
}

}  // namespace wavesmith::analysis
