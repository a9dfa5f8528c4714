#include "execute/barriers.h"

#include "execute/fault.h"
#include "execute/observer.h"
#include "support/bits.h"

namespace wavesmith::execute {
namespace {

/// Barrier 0 stands for none. A launch has no clusters, which makes theirs a no-op too.
bool is_no_op(int id) { return id == 0 || id == Barriers::kCluster; }

}  // namespace

Barriers::Barriers(unsigned waves, Observer* observer) : observer_(observer) {
  barriers_[0] = {.members = waves, .listeners = static_cast<WaveSet>(low_mask(waves))};
}

size_t Barriers::index_of(int id) {
  if (id != kWorkgroup && (id < 1 || id >= static_cast<int>(kCount))) {
    raise(rule::kUnsupported, "barrier {} is not available to a kernel", id);
  }
  return id == kWorkgroup ? 0 : id;
}

void Barriers::complete_if_full(Barrier& barrier) {
  if (barrier.members == 0 || barrier.signals < barrier.members) return;
  barrier.signals = 0;
  barrier.may_pass |= barrier.listeners;
  if (observer_ != nullptr) observer_->complete_barrier(&barrier - barriers_.data());
}

bool Barriers::signal(int id, unsigned wave) {
  if (is_no_op(id)) return false;
  Barrier& barrier = barriers_[index_of(id)];
  const bool is_first = barrier.signals++ == 0;
  if (observer_ != nullptr) observer_->signal_barrier(index_of(id), wave);
  complete_if_full(barrier);
  return is_first;
}

bool Barriers::pass(int id, unsigned wave) {
  if (id == kCluster) return true;
  const WaveSet bit = WaveSet{1} << wave;
  const size_t end = id < 0 ? 1 : barriers_.size();
  for (size_t index = id < 0 ? index_of(id) : 1; index < end; ++index) {
    Barrier& barrier = barriers_[index];
    if ((barrier.listeners & bit) == 0) continue;
    const bool is_complete = (barrier.may_pass & bit) != 0;
    barrier.may_pass &= ~bit;
    if (is_complete && observer_ != nullptr) observer_->pass_barrier(index, wave);
    return is_complete;
  }
  return true;
}

void Barriers::set_member_count(int id, unsigned count) {
  if (id > 0) barriers_[index_of(id)].members = count;
}

void Barriers::join(int id, unsigned wave) {
  const WaveSet bit = WaveSet{1} << wave;
  for (size_t index = 1; index < barriers_.size(); ++index) {
    barriers_[index].listeners &= ~bit;
    barriers_[index].may_pass &= ~bit;
  }
  if (id > 0) barriers_[index_of(id)].listeners |= bit;
}

bool Barriers::leave(unsigned wave) {
  for (size_t index = 1; index < barriers_.size(); ++index) {
    Barrier& barrier = barriers_[index];
    if ((barrier.listeners >> wave & 1) == 0) continue;
    join(0, wave);
    if (barrier.members != 0) --barrier.members;
    complete_if_full(barrier);
    return barrier.members == 0;
  }
  return false;
}

void Barriers::end_wave(unsigned wave) {
  if (observer_ != nullptr) observer_->end_wave(wave);
  leave(wave);
  --barriers_[0].members;
  complete_if_full(barriers_[0]);
}

uint32_t Barriers::state(int id) const {
  constexpr BitField kValid{0, 1};
  constexpr BitField kMembers{4, 7};
  constexpr BitField kSignals{16, 7};
  if (is_no_op(id)) return 0;
  const Barrier& barrier = barriers_[index_of(id)];
  return kSignals.with(kMembers.with(kValid.mask(), barrier.members), barrier.signals);
}

}  // namespace wavesmith::execute
