// One HTML page about a binary, which needs no other file and runs no script. It is the start, a
// section for each code object, and the end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/check.h"
#include "object/container/walk.h"

namespace wavesmith::runner {
struct Profile;
struct Source;
}  // namespace wavesmith::runner

namespace wavesmith::report {

std::string page_start(std::string_view file_name);

/// The table of kernels, and then each function that `selection` wants. If the member was
/// assembled from source, `known_faults` are those of the source, and `source` gives the registers
/// their names; otherwise it is checked here. Throws Error.
std::string page_section(const container::Member& member, const container::Selection& selection,
                         const check::Options& options = {},
                         std::optional<std::vector<check::Fault>> known_faults = {},
                         const runner::Source* source = nullptr);

inline constexpr std::string_view kPageEnd = "</body></html>\n";

/// A whole page about one run: its profile, and the functions that ran with the run's findings.
std::string profile_page(std::string_view file_name, const runner::Profile& profile,
                         std::vector<check::Fault> faults);

}  // namespace wavesmith::report
