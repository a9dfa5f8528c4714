// Reports reachable words that are not legal instructions.
#pragma once

#include "check/rules/registry.h"

namespace wavesmith::check {

void check_encodings(const CheckedFunction& subject, Findings& findings);
std::vector<std::string_view> encoding_rules();

}  // namespace wavesmith::check
