// Adds to a finding the cycles between its cause and its use, which show how likely timing is to
// hide the fault.
#pragma once

#include "check/rules/finding.h"

namespace wavesmith::check {

/// Sets the cycles of each finding that depends on timing, and appends them to its message.
void add_cycles(const analysis::Function& function, Findings& findings);

}  // namespace wavesmith::check
