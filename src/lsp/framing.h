// The base protocol: each message follows a header that gives its length.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wavesmith::lsp {

class MessageReader {
 public:
  void append(std::string_view bytes);

  /// The next whole message, which is valid until `append`. A header with no usable length gives an
  /// empty one.
  std::optional<std::string_view> take();

 private:
  std::string bytes_;
  size_t taken_ = 0;
};

std::string framed(std::string_view message);

}  // namespace wavesmith::lsp
