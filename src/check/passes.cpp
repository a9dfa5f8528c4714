#include "check/passes.h"

#include "analysis/waits.h"

namespace wavesmith::check {

std::span<const Pass> passes() {
  static constexpr Pass kPasses[] = {
      {analysis::check_waits, analysis::wait_rules},
  };
  return kPasses;
}

}  // namespace wavesmith::check
