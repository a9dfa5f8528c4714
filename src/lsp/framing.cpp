#include "lsp/framing.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "help/page.h"
#include "support/format.h"

namespace wavesmith::lsp {
namespace {

std::optional<size_t> content_length(std::string_view header) {
  constexpr std::string_view kField = "content-length:";
  constexpr size_t kLongest = size_t{1} << 30;
  const size_t field = help::lower_case(header).rfind(kField);
  if (field == header.npos) return std::nullopt;
  const size_t digits =
      std::min(header.find_first_not_of(" \t", field + kField.size()), header.size());
  size_t length = 0;
  const auto result =
      std::from_chars(header.data() + digits, header.data() + header.size(), length);
  return result.ec == std::errc() && length <= kLongest ? std::optional(length) : std::nullopt;
}

}  // namespace

void MessageReader::append(std::string_view bytes) {
  bytes_.erase(0, std::exchange(taken_, 0));
  bytes_ += bytes;
}

std::optional<std::string_view> MessageReader::take() {
  const std::string_view rest = std::string_view(bytes_).substr(taken_);
  size_t start = 0;  // Of the content, after an empty line.
  do {
    start = rest.find('\n', start) + 1;
    if (start == 0) return std::nullopt;
  } while (!rest.substr(start).starts_with("\r\n") && !rest.substr(start).starts_with('\n'));
  start = rest.find('\n', start) + 1;
  const size_t length = content_length(rest.substr(0, start)).value_or(0);
  if (rest.size() - start < length) return std::nullopt;
  taken_ += start + length;
  return rest.substr(start, length);
}

std::string framed(std::string_view message) {
  return strformat("Content-Length: {}\r\n\r\n{}", message.size(), message);
}

}  // namespace wavesmith::lsp
