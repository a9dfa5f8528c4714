// Checks that a code object can load and its kernels launch, and that the code matches what it
// declares.
#pragma once

#include "check/rules/registry.h"
#include "program/loading/faults.h"

namespace wavesmith::check {

/// The finding has no instruction: its location is the fault's declaration.
Finding finding_of(const program::LoadFault& fault);

/// Checks a kernel's code against the arguments, LDS, scratch and wave size of its launch.
void check_launch(const CheckedFunction& subject, const program::Loading& loading,
                  Findings& findings);

std::vector<std::string_view> loading_rules();

}  // namespace wavesmith::check
