// The constraints that instructions put on register numbers, apart from interference between live
// values.
#pragma once

#include "lower/registers/uses.h"

namespace wavesmith::lower {

/// A constraint between the numbers of two variables. Either may be a numbered register.
struct Relation {
  enum class Kind : uint8_t {
    OtherBank,     ///< They differ modulo `size`.
    SameOrApart,   ///< Ranges of `size` from each are identical or disjoint.
    Apart,         ///< They differ.
    SameHighBits,  ///< They are in the same bank of 256 VGPRs.
    Alike,         ///< A preference for the same register.
  };

  bool holds(unsigned first_number, unsigned second_number) const;

  Kind kind;
  uint8_t size = 1;
  Variable first;
  Variable second;
};

/// Where a tuple may start.
struct StartConstraint {
  static constexpr unsigned kPeriod = 8;

  uint8_t remainders = UINT8_MAX;  ///< A bit for each allowed start, modulo kPeriod.
  int highest = INT16_MAX;
  int length = 0;  ///< Up to the last element that an instruction uses.
};

struct Constraints {
  std::vector<StartConstraint> placements;  ///< Indexed by tuple.
  std::vector<Relation> relations;
};

/// Throws SourceError if two operands need a tuple aligned in ways that exclude each other.
Constraints find_constraints(const Routine& routine, const Uses& uses);

/// A generated move from an input register, which is dropped if the name is given that register.
bool is_input_copy(const Item& item);

}  // namespace wavesmith::lower
