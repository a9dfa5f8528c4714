// The counters of unfinished work: what each instruction adds to them, and what each wait asks.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "codec/build.h"
#include "isa/named_value.h"
#include "isa/operation.h"

namespace wavesmith {

inline constexpr size_t kCounterCount = static_cast<size_t>(Counter::None);

/// Operations leave a counter in the order of issue only if they are in the same queue.
enum class Queue : uint8_t {
  Unordered,
  Memory,
  Lds,
  Gds,
  AsyncLoad,
  AsyncStore,
  Parameters,
  ColorExport,
  PositionExport,
  ParameterExport,
  Alu,
  Transcendental,
  Matrix,
};

/// One unit of unfinished work: it raises the counter now, and lowers it when the work is done.
struct CounterEvent {
  Counter counter = Counter::None;
  Queue queue = Queue::Unordered;

  explicit operator bool() const { return counter != Counter::None; }
  bool operator==(const CounterEvent&) const = default;
};

/// The counters that one instruction raises.
struct CounterEvents {
  CounterEvent done;  ///< Falls when it has finished, and its results are in their registers.
  CounterEvent through_lds;  ///< A flat access must also leave this one,
  CounterEvent sources;      ///< and until this one falls it may still read its sources.
};

CounterEvents counter_events(const Target& target, const Instruction& instruction);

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

  /// What the instruction waits for before it runs; nothing if it is not one that waits. The SGPR
  /// that s_waitcnt_vscnt and its like add to their count is taken to be zero.
  std::optional<Wait> wait_of(const Instruction& instruction) const;

  /// The fewest instructions that wait for just this.
  Instructions instructions_for(const Wait& wait) const;

 private:
  struct Packed {
    Counter counter;
    const NamedValue* bits;
  };

  Wait wait_in_immediate(const Operation& operation, unsigned immediate) const;
  void unpack(std::span<const Packed> fields, unsigned immediate, Wait& wait) const;
  void add_packed(Opcode opcode, NameGroup group, std::span<const Packed> fields, const Wait& wait,
                  Instructions& instructions) const;

  const Processor& processor_;
  std::array<Packed, 3> waitcnt_fields_;
  std::array<Packed, 2> alu_fields_;
  Wait capacities_;
};

/// s_waitcnt_depctr, which gfx12 calls s_wait_alu, with 0 for each of these counters. Their names
/// are those of isa/symbols.isa, such as "depctr_sa_sdst".
Instruction dependency_wait(const Target& target, std::initializer_list<std::string_view> counters);

}  // namespace wavesmith
