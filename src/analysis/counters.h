// The counters of unfinished work: what each instruction adds to them, and what each wait asks.
#pragma once

#include <array>
#include <string>

#include "analysis/function.h"
#include "isa/named_value.h"

namespace wavesmith::analysis {

/// Named as on gfx12. Before it, vmcnt is Load, vscnt is Store, and lgkmcnt is Share.
enum class Counter : uint8_t {
  Load,
  Store,
  Sample,
  Bvh,
  Share,
  Scalar,
  Export,
  Translation,   ///< xcnt: until the address is translated, an access may be replayed.
  VectorResult,  ///< va_vdst and vm_vsrc, which software minds in the expert scheduling mode.
  MemorySource,
  None,
};

inline constexpr size_t kCounterCount = static_cast<size_t>(Counter::None);

/// Operations leave a counter in the order of issue only if they are in the same queue.
enum class Queue : uint8_t {
  Unordered,
  Memory,
  Lds,
  Gds,
  Parameters,
  ColorExport,
  PositionExport,
  ParameterExport,
  Alu,
  Transcendental,
  Matrix,
};

struct Ticket {
  Counter counter = Counter::None;
  Queue queue = Queue::Unordered;

  explicit operator bool() const { return counter != Counter::None; }
  bool operator==(const Ticket&) const = default;
};

/// The counters that one instruction raises.
struct Tickets {
  Ticket done;         ///< Falls when it has finished, and its results are in their registers.
  Ticket through_lds;  ///< A flat access must also leave this one,
  Ticket sources;      ///< and until this one falls it may still read its sources.
};

Tickets tickets_of(const Target& target, const Step& step);

/// For each counter, the most that may still be outstanding.
class Wait {
 public:
  static constexpr uint8_t kAny = UINT8_MAX;

  Wait() { counts_.fill(kAny); }

  uint8_t operator[](Counter counter) const { return counts_[static_cast<size_t>(counter)]; }
  bool empty() const { return counts_ == Wait().counts_; }

  void require(Counter counter, unsigned count) {
    uint8_t& most = counts_[static_cast<size_t>(counter)];
    if (count < most) most = count;
  }

 private:
  std::array<uint8_t, kCounterCount + 1> counts_;  ///< Counter::None is never waited for.
};

/// The counters of one processor.
class Counters {
 public:
  explicit Counters(const Processor& processor);

  /// A counter holds no more than this: the hardware stalls what would overflow it.
  unsigned capacity(Counter counter) const { return capacities_[counter]; }

  std::string_view name(Counter counter) const;

  /// What the instruction waits for before it runs; nothing if it is not one that waits.
  std::optional<Wait> wait_of(const Step& step) const;

  /// The fewest instructions that wait for just this, one on a line.
  std::string instructions_for(const Wait& wait) const;

 private:
  struct Packed {
    Counter counter;
    const NamedValue* bits;
  };

  void unpack(std::span<const Packed> fields, unsigned immediate, Wait& wait) const;

  const Processor& processor_;
  std::array<Packed, 3> waitcnt_fields_;
  std::array<Packed, 2> alu_fields_;
  Wait capacities_;
};

}  // namespace wavesmith::analysis
