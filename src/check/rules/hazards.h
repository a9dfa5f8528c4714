// Pairs of instructions that come too close together.
#pragma once

#include "check/rules/registry.h"

namespace wavesmith::check {

void check_hazards(const CheckedFunction& subject, Findings& findings);

std::vector<std::string_view> hazard_rules();

}  // namespace wavesmith::check
