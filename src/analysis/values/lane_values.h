// Tracks, lane by lane, the registers of one wave whose values depend only on work-item IDs and
// constants. Nearly all LDS addresses do.
#pragma once

#include <memory>

#include "analysis/values/arithmetic.h"
#include "program/entry_state.h"

namespace wavesmith::analysis {

struct LaneRow {
  std::array<uint32_t, 64> values{};
  uint64_t known = 0;  ///< A bit for each lane.
};

/// Rows are immutable, so states share them. Null means that no lane is known.
using SharedRow = std::shared_ptr<const LaneRow>;

/// Backward transfer function for the registers whose values are needed. A branch condition always
/// is. Returns false if LaneValues can skip the instruction.
bool trace_values(const Function& function, const DecodedInstruction& step, RegisterSet& needed);

class LaneValues {
 public:
  /// Nothing is known.
  explicit LaneValues(unsigned lanes) : lanes_(lanes) {}

  /// The state at kernel entry for wave `wave` of a workgroup of this size.
  LaneValues(unsigned lanes, const program::EntryState& entry, const std::array<uint64_t, 3>& size,
             unsigned wave);

  void advance(const Function& function, const DecodedInstruction& step);

  std::optional<uint32_t> scalar(Register number) const;
  std::optional<uint64_t> mask(Register first) const;
  SharedRow row(Register number) const;

  bool join(const LaneValues& other);

 private:
  struct Vector {
    Register number;
    SharedRow row;
  };

  struct VectorResults {
    std::array<LaneRow, 2> rows;
    std::optional<uint64_t> flags;
  };

  Value scalar_value(Register number) const;
  void set_scalar(Register number, Value value);
  void set_mask(Register first, std::optional<uint64_t> bits);
  void set_row(Register number, const LaneRow& row);
  void forget_results(const Function& function, const DecodedInstruction& step);
  bool knows_sources(const Function& function, const DecodedInstruction& step) const;
  void compute_scalar(const Function& function, const DecodedInstruction& step,
                      const Arithmetic& arithmetic);
  LaneRow row_of(const Arithmetic::Source& source, unsigned dword) const;
  VectorResults compute_lanes(const Arithmetic& arithmetic, uint64_t exec) const;
  void compute_vector(const Function& function, const DecodedInstruction& step, uint64_t exec);
  void read_first_lane(const Function& function, const DecodedInstruction& step, uint64_t exec);

  unsigned lanes_;
  RegisterSet known_;
  std::array<uint32_t, reg::kScc + 1> scalars_{};
  std::vector<Vector> vectors_;
};

}  // namespace wavesmith::analysis
