// What each item does to registers, named and numbered alike, and in which lanes.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// A numbered register is its own number. Named elements are numbered from reg::kCount.
using Variable = uint32_t;

constexpr bool is_named(Variable variable) { return variable >= reg::kCount; }
constexpr Variable variable_of(Index element) { return reg::kCount + element; }
constexpr Index element_of(Variable variable) { return variable - reg::kCount; }

/// One operand, or a register that the instruction uses without naming it.
struct Use {
  Variable first = 0;
  uint16_t count = 1;
  Field field{};  ///< Means nothing if the use is implicit.
  bool is_implicit : 1 = false;
  bool is_second : 1 = false;  ///< Belongs to the Y half of a dual instruction.
  bool is_scalar : 1 = false;

  // Each of these is a set of analysis::kLowHalf and kHighHalf.
  uint8_t reads : 2 = 0;
  uint8_t writes : 2 = 0;
  uint8_t replaces : 2 = 0;  ///< Certainly overwritten, in the lanes that it writes.

  bool reads_inactive : 1 = false;  ///< It also reads the lanes that exec has switched off.
  bool writes_inactive : 1 = false;
  bool replaces_inactive : 1 = false;

  /// A source that is still being read when the first results are written.
  bool outlasts_result : 1 = false;

  Variable end() const { return first + count; }
  bool is(Field operand) const { return !is_implicit && field == operand; }
  bool overlaps(const Use& other) const { return first < other.end() && other.first < end(); }
};

class Uses {
 public:
  /// `function` is the routine's flow graph before allocation.
  Uses(const Routine& routine, const analysis::Function& function);

  std::span<const Use> operator[](Index item) const {
    return {all_.data() + starts_[item], all_.data() + starts_[item + 1]};
  }

  Index item_count() const { return starts_.size() - 1; }
  Variable variable_count() const { return variable_count_; }

 private:
  std::vector<Use> all_;
  std::vector<uint32_t> starts_;
  Variable variable_count_;
};

/// The argument that a statement with names has for an operand of its form; null if it has none.
const Argument* argument_for(const FunctionDeclaration& declaration, const Item& item, Field field,
                             bool second);

}  // namespace wavesmith::lower
