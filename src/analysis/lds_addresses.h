// Which LDS bytes an instruction accesses, where its addresses depend only on work-item IDs and
// constants.
#pragma once

#include "analysis/lds_access.h"
#include "program/kernel.h"

namespace wavesmith::analysis {

enum class Overlap : uint8_t { None, Unknown, Certain };

/// Evaluates the addresses for each wave of the kernel's largest workgroup, along the branches that
/// the wave can take.
class LdsAddresses {
 public:
  /// `kernel` is null if the function is not a kernel. Only constant addresses are known then.
  LdsAddresses(const Function& function, const program::Kernel* kernel);

  /// Whether the two instructions access the same byte from different waves, or also from the same
  /// wave if `within_wave_too`.
  Overlap overlap(Index one, Index other, bool within_wave_too);

 private:
  struct Use {
    std::optional<LdsLayout> layout;
    std::vector<LdsFootprint> waves;
    ByteRange bounds = ByteRange::none();  ///< Of all waves.
  };

  void find_slice();
  void follow_wave(unsigned wave, const LaneValues& entry);
  void follow_block(Index block, unsigned wave, LaneValues& values);

  const Function& function_;
  unsigned waves_ = 1;
  bool knows_waves_ = false;
  std::vector<Use> uses_;
  std::vector<Index> use_of_step_;
  std::vector<std::vector<Index>> slice_;  ///< For each block, the instructions to evaluate.
};

}  // namespace wavesmith::analysis
