// Names from a file, made safe to show.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "support/format.h"

namespace wavesmith {

/// Spells control characters as \xNN, so that a name can neither start a line nor steer a terminal.
inline std::string printable(std::string_view text) {
  const auto is_control = [](unsigned char code) { return code < ' ' || code == 0x7f; };
  std::string shown;
  for (;;) {
    const auto control = std::ranges::find_if(text, is_control);
    shown.append(text.begin(), control);
    if (control == text.end()) return shown;
    shown += strformat("\\x{:02x}", static_cast<unsigned char>(*control));
    text = {control + 1, text.end()};
  }
}

/// The two ends of a name that is longer than `most`. Output that repeats a name for each finding
/// or instruction would otherwise grow with the square of the input.
inline std::string abbreviated(std::string_view name, size_t most = 1024) {
  if (name.size() <= most) return std::string(name);
  return strformat("{}...{}", name.substr(0, most / 2), name.substr(name.size() - most / 2));
}

}  // namespace wavesmith
