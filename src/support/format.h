// String formatting. fmt's engine is compiled once, in format.cpp, not in every file that has a
// message to write.
#pragma once

#include <fmt/core.h>

#include <string>

namespace wavesmith {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Args>
std::string strformat(fmt::format_string<Args...> pattern, const Args&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace wavesmith
