// Text from a file, made safe to put in a page.
#pragma once

#include <string>
#include <string_view>

#include "support/printable.h"

namespace wavesmith::report {

/// Fit for an element's content or a quoted attribute.
inline std::string escape(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    if (is_markup) {
      html += strformat("&#{};", static_cast<int>(c));
    } else {
      html += c;
    }
  }
  return html;
}

}  // namespace wavesmith::report
