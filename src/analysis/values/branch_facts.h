// What one path knows about the conditions of the branches ahead: constants, and the outcomes of
// the tests that it has already taken.
#pragma once

#include "analysis/scalar_values.h"

namespace wavesmith::analysis {

/// The registers that a conditional branch tests, and whether it is taken when they are zero.
struct BranchTest {
  static std::optional<BranchTest> of(const Function& function, const DecodedInstruction& step);

  Register first;
  unsigned dwords;
  bool is_taken_on_zero;
};

class BranchFacts {
 public:
  void advance(const Function& function, const DecodedInstruction& step);

  /// Assumes that the tested registers are zero, or nonzero. False if that contradicts known facts.
  bool assume(const BranchTest& test, bool is_zero);

  /// Forgets the facts about all other registers.
  void keep_only(const RegisterSet& registers);

  bool operator==(const BranchFacts&) const = default;

 private:
  /// A condition: that the operation sets its flag for these sources or, without an operation, that
  /// the first source is nonzero.
  struct Test {
    bool reads(const Access& access) const;
    bool is_within(const RegisterSet& registers) const;
    bool operator==(const Test&) const = default;

    const Operation* operation = nullptr;
    std::array<Arithmetic::Source, 2> sources;
  };

  struct Outcome {
    bool operator==(const Outcome&) const = default;

    Test test;
    bool holds;
  };

  static bool can_agree(const Outcome& one, const Outcome& other);
  bool is_uniform(const Arithmetic& arithmetic) const;
  void forget(const Access& written);

  ScalarValues constants_;
  std::optional<Test> scc_;  ///< The conditions that scc and vcc currently hold.
  std::optional<Test> vcc_;
  std::vector<Outcome> outcomes_;
};

}  // namespace wavesmith::analysis
