// Counters packed into an immediate. isa/symbols.isa gives each as the mask of its bits, which need
// not be neighbours.
#pragma once

#include <bit>

#include "isa/named_value.h"
#include "support/bits.h"

namespace wavesmith {

class CounterBits {
 public:
  explicit CounterBits(const NamedValue& counter) : mask_(counter.code) {}

  unsigned max() const { return get(mask_); }

  unsigned get(unsigned immediate) const {
    const auto [low, high] = runs();
    return static_cast<unsigned>(low.get(immediate) | high.get(immediate) << low.width);
  }

  unsigned with(unsigned immediate, unsigned count) const {
    const auto [low, high] = runs();
    return static_cast<unsigned>(high.with(low.with(immediate, count), count >> low.width));
  }

 private:
  static BitField lowest_run(unsigned mask) {
    if (mask == 0) return {};
    const int low = std::countr_zero(mask);
    return {static_cast<uint8_t>(low), static_cast<uint8_t>(std::countr_one(mask >> low))};
  }

  std::pair<BitField, BitField> runs() const {
    const BitField low = lowest_run(mask_);
    return {low, lowest_run(mask_ & ~low.mask())};
  }

  unsigned mask_;
};

/// The bits that the group's counters fill: the immediate that waits for none of them.
inline unsigned all_counter_bits(NameGroup group, const Processor& processor) {
  unsigned mask = 0;
  for (const NamedValue& counter : named_values(group)) {
    if (counter.is_on(processor)) mask |= counter.code;
  }
  return mask;
}

}  // namespace wavesmith
