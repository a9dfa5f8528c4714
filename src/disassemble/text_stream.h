// Text that is written into one small buffer and handed on in large pieces.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "support/format.h"
#include "support/text_writer.h"

namespace wavesmith::disassemble {

using Sink = std::function<void(std::string_view)>;

class TextStream {
 public:
  explicit TextStream(Sink sink) : sink_(std::move(sink)) {}
  TextStream(const TextStream&) = delete;
  TextStream& operator=(const TextStream&) = delete;

  /// A writer that can take `size` more characters.
  TextWriter& room(size_t size) {
    const size_t needed = size + TextWriter::kSlack;
    if (static_cast<size_t>(buffer_.data() + buffer_.size() - writer_.end()) < needed) {
      flush();
      if (buffer_.size() < needed) buffer_.resize(needed);
      writer_.rewind(buffer_.data());
    }
    return writer_;
  }

  void put(std::string_view text) {
    if (!text.empty()) room(text.size()).put(text);
  }

  template <typename... Args>
  void print(fmt::format_string<Args...> pattern, const Args&... arguments) {
    put(strformat<Args...>(pattern, arguments...));
  }

  /// Must follow the last of the text.
  void flush() {
    if (!pending().empty()) sink_(pending());
    writer_.rewind(buffer_.data());
  }

 protected:
  /// What has not been handed on yet.
  std::string_view pending() const { return {buffer_.data(), writer_.end()}; }

 private:
  /// Small enough to stay in the processor's cache.
  static constexpr size_t kCapacity = 64 << 10;

  Sink sink_;
  std::vector<char> buffer_ = std::vector<char>(kCapacity);
  TextWriter writer_{buffer_.data()};
};

}  // namespace wavesmith::disassemble
