// Turns the YAML that assembly sources hold into standard YAML.
#pragma once

#include <string>
#include <string_view>

namespace wavesmith::metadata {

/// Drops `;` and `//` comments. Inside braces, LLVM also takes a line break for a comma and dashes
/// for a sequence, and hand-written kernels rely on both: they become commas and brackets.
/// Everything stays on its line.
std::string to_standard_yaml(std::string_view text);

}  // namespace wavesmith::metadata
