// Accesses to memory that a barrier, a fence or another access does not wait for.
#pragma once

#include "check/rules/registry.h"

namespace wavesmith::check {

void check_memory_order(const CheckedFunction& subject, Findings& findings);

std::vector<std::string_view> memory_order_rules();

}  // namespace wavesmith::check
