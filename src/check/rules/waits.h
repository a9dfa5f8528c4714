// Registers that are used before the wait that they need.
#pragma once

#include "check/rules/registry.h"

namespace wavesmith::check {

void check_waits(const CheckedFunction& subject, Findings& findings);

std::vector<std::string_view> wait_rules();

}  // namespace wavesmith::check
