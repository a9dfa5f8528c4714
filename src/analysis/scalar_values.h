// Constants in scalar registers, also while they are spilled to the lanes of a VGPR. They tell
// where jumps and calls go, and which way a branch does.
#pragma once

#include "analysis/values/arithmetic.h"

namespace wavesmith::analysis {

/// A state for `run_forward`. Only the low half of an address is tracked.
class ScalarValues {
 public:
  void advance(const Function& function, const DecodedInstruction& step);

  /// The target of a jump or call, if known. Call it before `advance` for that instruction.
  std::optional<Address> destination(const Function& function,
                                     const DecodedInstruction& step) const;

  /// The value of a register or constant operand.
  std::optional<uint32_t> operand(const Function& function, const DecodedInstruction& step,
                                  Field field) const;

  std::optional<uint32_t> get(Register number) const { return find(number); }
  void set(Register number, std::optional<uint32_t> value);

  /// Forgets all other registers.
  void keep_only(const RegisterSet& registers);

  bool operator==(const ScalarValues& other) const;

  /// Keeps what both agree on.
  bool join(const ScalarValues& other);

 private:
  struct Known {
    uint32_t place;  ///< An SGPR, or a lane of a VGPR that one was spilled to.
    uint32_t value;

    bool operator==(const Known&) const = default;
  };

  std::optional<uint32_t> find(uint32_t place) const;
  void forget(Register first, unsigned count);
  void remember(uint32_t place, uint32_t value);
  void compute(const Function& function, const DecodedInstruction& step,
               const Arithmetic& arithmetic);
  void forget_results(const Function& function, const DecodedInstruction& step);
  void write_lane(const Function& function, const DecodedInstruction& step);
  std::optional<uint32_t> fetched(const Function& function, const DecodedInstruction& step) const;
  std::optional<uint32_t> lane_place(const Function& function, const DecodedInstruction& step,
                                     Field vgpr) const;

  std::vector<Known> known_;
  RegisterSet may_be_known_;  ///< A filter that lets most writes skip the search.
};

}  // namespace wavesmith::analysis
