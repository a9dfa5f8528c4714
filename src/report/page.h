// One HTML page about a binary, which needs no other file and runs no script. It is the start, a
// section for each code object, and the end.
#pragma once

#include <string>

#include "check/check.h"
#include "object/container/walk.h"

namespace wavesmith::report {

std::string page_start(std::string_view file_name);

/// The table of kernels, and then each function that `selection` wants. Throws Error.
std::string page_section(const container::Member& member, const container::Selection& selection,
                         const check::Options& options = {});

inline constexpr std::string_view kPageEnd = "</body></html>\n";

}  // namespace wavesmith::report
