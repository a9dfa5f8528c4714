// The commands. Each takes the arguments after its name and returns the exit status; `main` turns
// an Error into status 1 and a UsageError into status 2.
#pragma once

#include "cli/options.h"

namespace wavesmith::cli {

int run_as(Arguments arguments);
int run_bundle(Arguments arguments);
int run_check(Arguments arguments);
int run_diff(Arguments arguments);
int run_dis(Arguments arguments);
int run_extract(Arguments arguments);
int run_help(Arguments arguments);
int run_link(Arguments arguments);
int run_info(Arguments arguments);
int run_mc(Arguments arguments);
int run_replace(Arguments arguments);
int run_report(Arguments arguments);

}  // namespace wavesmith::cli
