// C++ names as their authors wrote them.
#pragma once

#include <string>
#include <string_view>

namespace wavesmith {

/// The name itself, if it is not a mangled one or would come to more than 64 KiB.
std::string demangle(std::string_view name);

}  // namespace wavesmith
