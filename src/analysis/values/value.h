// What an analysis knows of one 32-bit value.
#pragma once

#include "analysis/registers.h"

namespace wavesmith::analysis {

/// A symbolic base plus a constant offset. Two values or addresses can be compared only if they
/// have the same base.
struct Value {
  /// A register number as the base means that register's entry value. The other bases follow.
  static constexpr uint32_t kConstant = reg::kCount;
  static constexpr uint32_t kUnknown = kConstant + 1;
  static constexpr uint32_t kUnproven = kConstant + 2;  ///< Unknown, but perhaps a saved value.
  /// This base and those above it stand for unknown results of instructions.
  static constexpr uint32_t kFirstNamed = kConstant + 3;

  /// A flag on a base: the base divided by the wave size, as in buffer scratch addresses.
  static constexpr uint32_t kPerLane = 1U << 31;

  uint32_t base = kUnknown;
  int32_t offset = 0;

  static Value constant(uint32_t number) { return {kConstant, static_cast<int32_t>(number)}; }

  bool is_constant() const { return base == kConstant; }
  bool is_known() const { return base != kUnknown && base != kUnproven; }
  bool is_entry_value() const { return base < kConstant && offset == 0; }

  auto operator<=>(const Value&) const = default;
};

}  // namespace wavesmith::analysis
