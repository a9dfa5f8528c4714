// Hardware bugs other than a distance between two instructions. docs/errata.md lists them.
#pragma once

#include "check/rules/registry.h"

namespace wavesmith::check {

void check_errata(const CheckedFunction& subject, Findings& findings);
std::vector<std::string_view> errata_rules();

}  // namespace wavesmith::check
