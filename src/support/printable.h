// Names from a file, made safe to show.
#pragma once

#include <string>
#include <string_view>

#include "support/format.h"

namespace wavesmith {

/// Spells control characters as \xNN, so that a name can neither start a line nor steer a terminal.
inline std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (const char c : text) {
    if (const auto code = static_cast<unsigned char>(c); code < ' ' || code == 0x7f) {
      shown += strformat("\\x{:02x}", code);
    } else {
      shown += c;
    }
  }
  return shown;
}

}  // namespace wavesmith
