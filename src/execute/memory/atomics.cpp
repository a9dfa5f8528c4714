#include "execute/memory/atomics.h"

#include <atomic>

#include "execute/fault.h"
#include "execute/functions/floats.h"
#include "execute/observer.h"

namespace wavesmith::execute {
namespace {

template <typename T>
T swap_flagged(T old, T value) {
  constexpr u32 kFlag = 1U << 31;
  u64 result = old;
  for (unsigned low = 0; low < 8 * sizeof(T); low += 32) {
    const auto word = static_cast<u32>(u64(value) >> low);
    if ((word & kFlag) != 0)
      result = BitField{static_cast<uint8_t>(low), 32}.with(result, word & ~kFlag);
  }
  return static_cast<T>(result);
}

/// The count borrows from the phase above it when it passes zero, and then starts again.
u64 arrive(u64 barrier, u32 arrivals) {
  constexpr BitField kPending{0, 29};
  constexpr BitField kHasPassedZero{28, 1};
  constexpr BitField kPendingAndPhase{0, 32};
  constexpr BitField kInitialCount{32, 16};
  barrier = kPendingAndPhase.with(barrier, barrier - arrivals);
  return kHasPassedZero.get(barrier) != 0 ? kPending.with(barrier, kInitialCount.get(barrier))
                                          : barrier;
}

template <typename T>
T of_integers(AtomicKind kind, T old, T first, T second) {
  switch (kind) {
    case AtomicKind::Swap: return first;
    case AtomicKind::CompareSwap: return old == second ? first : old;
    case AtomicKind::Add: return old + first;
    case AtomicKind::Subtract: return old - first;
    case AtomicKind::SubtractReversed: return first - old;
    case AtomicKind::SubtractIfEnough: return old >= first ? old - first : old;
    case AtomicKind::SubtractClamped: return old >= first ? old - first : 0;
    case AtomicKind::SubtractOrAdd: return old >= first ? old - first : old + second;
    case AtomicKind::Minimum: return min(old, first);
    case AtomicKind::Maximum: return max(old, first);
    case AtomicKind::And: return old & first;
    case AtomicKind::Or: return old | first;
    case AtomicKind::Xor: return old ^ first;
    case AtomicKind::MaskOr: return (old & ~first) | second;
    case AtomicKind::Increment: return old >= first ? 0 : old + 1;
    case AtomicKind::Decrement: return old == 0 || old > first ? first : old - 1;
    case AtomicKind::Arrive: return static_cast<T>(arrive(old, static_cast<u32>(first)));
    case AtomicKind::SwapFlagged: break;
  }
  return swap_flagged(old, first);
}

template <typename F>
F of_floats(AtomicKind kind, F old, F first, F second) {
  switch (kind) {
    case AtomicKind::CompareSwap: return old == second ? first : old;
    case AtomicKind::Minimum: return min_number(old, first, 0);
    case AtomicKind::Maximum: return max_number(old, first, 0);
    default: return old + first;
  }
}

u32 add_pairs(u32 a, u32 b, f32 (*widen)(u32), u32 (*narrow)(f32)) {
  return narrow(widen(a) + widen(b)) | narrow(widen(a >> 16) + widen(b >> 16)) << 16;
}

u64 combine(const Atomic& atomic, u64 old, u64 first, u64 second) {
  const auto single = [&](u64 bits) {
    const auto value = std::bit_cast<f32>(static_cast<u32>(bits));
    return atomic.flushes_denormals ? flushed(value) : value;
  };
  const auto twice = [](u64 bits) { return std::bit_cast<f64>(bits); };
  switch (atomic.type.element) {
    case Element::F16: return add_pairs(old, first, from_f16, to_f16);
    case Element::Bf16: return add_pairs(old, first, from_bf16, to_bf16);
    case Element::F32:
      return to_bits(
          single(to_bits(of_floats(atomic.kind, single(old), single(first), single(second)))));
    case Element::F64:
      return to_bits(of_floats(atomic.kind, twice(old), twice(first), twice(second)));
    case Element::I32: return of_integers(atomic.kind, i32(old), i32(first), i32(second));
    case Element::I64: return of_integers(atomic.kind, i64(old), i64(first), i64(second));
    case Element::U32: return of_integers<u32>(atomic.kind, old, first, second);
    default: return of_integers(atomic.kind, old, first, second);
  }
}

template <typename Word>
u64 update(const Atomic& atomic, Wave& wave, uint8_t* place, u64 first, u64 second) {
  const std::atomic_ref<Word> word(*reinterpret_cast<Word*>(place));
  Word old = word.load();
  while (true) {
    const auto updated = static_cast<Word>(combine(atomic, old, first, second));
    if (updated == old) return old;
    if (word.compare_exchange_weak(old, updated)) break;
  }
  wave.has_written_memory = true;
  return old;
}

uint64_t update_lane(const Atomic& atomic, Wave& wave, const Access& access, unsigned lane,
                     uint64_t first, uint64_t second) {
  if (has_lane(access.clipped, lane)) return 0;
  if (has_lane(access.interleaved, lane)) {  // The memory is the lane's own, and may be in pieces.
    uint64_t old = 0;
    read_lane(wave, access, lane, &old);
    const uint64_t updated = combine(atomic, old, first, second);
    write_lane(wave, access, lane, &updated);
    return old;
  }
  const uint64_t address = access.address[lane];
  uint8_t* const place = wave.memory->locate(address, access.bytes, true, lane);
  if ((address | reinterpret_cast<uintptr_t>(place)) % access.bytes != 0) {
    const std::string& name = wave.memory->region_at(address).name;
    throw Fault{
        rule::kMisaligned,
        strformat("this atomic needs {}-byte alignment, but its address in {} is misaligned",
                  access.bytes, name),
        lane, address, name};
  }
  return access.bytes == sizeof(u32) ? update<u32>(atomic, wave, place, first, second)
                                     : update<u64>(atomic, wave, place, first, second);
}

}  // namespace

void Atomic::perform(Wave& wave, const Access& access, const AtomicRows& rows) const {
  const bool is_wide = type.dwords() == 2;
  for (const unsigned lane : LanesOf(access.lanes)) {
    const auto value = [&](const Row* halves) {
      return halves[0][lane] | (is_wide ? uint64_t{halves[1][lane]} << 32 : 0);
    };
    const uint64_t old =
        update_lane(*this, wave, access, lane, value(rows.first), value(rows.second));
    rows.old[0][lane] = old;
    if (is_wide) rows.old[1][lane] = old >> 32;
  }
}

void Atomic::apply(Wave& wave, const Access& access, const AtomicRows& rows) const {
  wave.observer != nullptr ? wave.observer->update(wave, access, *this, rows)
                           : perform(wave, access, rows);
}

uint64_t Atomic::apply(Wave& wave, const Access& access, uint64_t first, uint64_t second) const {
  std::array<Row, 2> firsts;
  std::array<Row, 2> seconds;
  std::array<Row, 2> old{};
  for (unsigned half = 0; half < 2; ++half) {
    firsts[half][0] = first >> 32 * half;
    seconds[half][0] = second >> 32 * half;
  }
  apply(wave, access, {firsts.data(), seconds.data(), old.data()});
  return old[0][0] | uint64_t{old[1][0]} << 32;
}

}  // namespace wavesmith::execute
