// Compares what a kernel uses with what it declares, and its descriptor with its metadata.
#pragma once

#include "analysis/program_code.h"
#include "check/rules/finding.h"

namespace wavesmith::check {

/// A finding, and the routine that its indices refer to, which may be a callee of the kernel.
struct RoutineFinding {
  analysis::Index routine;
  Finding finding;
};

void check_allocation(const analysis::ProgramCode& code, analysis::Index kernel,
                      const analysis::TotalUsage& usage, std::vector<RoutineFinding>& findings);

std::vector<std::string_view> allocation_rules();

}  // namespace wavesmith::check
