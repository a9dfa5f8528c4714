// Finds the uses of registers that come before the wait that they need, on any path.
#pragma once

#include "analysis/finding.h"

namespace wavesmith::analysis {

void check_waits(const Function& function, Findings& findings);

std::vector<std::string_view> wait_rules();

}  // namespace wavesmith::analysis
