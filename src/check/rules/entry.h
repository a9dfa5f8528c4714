// Rules about how a kernel starts and ends: unwritten registers, preloading, traps and s_endpgm.
#pragma once

#include "check/rules/registry.h"

namespace wavesmith::check {

void check_entry(const CheckedFunction& subject, Findings& findings);

std::vector<std::string_view> entry_rules();

}  // namespace wavesmith::check
