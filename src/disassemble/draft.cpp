#include "disassemble/draft.h"

namespace wavesmith::disassemble {

void Draft::append(std::string_view lines) {
  text += lines;
  abridged += lines;
}

void Draft::append(const Draft& other) {
  text += other.text;
  abridged += other.abridged;
  passages.insert(passages.end(), other.passages.begin(), other.passages.end());
}

DraftStream::DraftStream(Draft& draft)
    : TextStream([&draft](std::string_view part) { draft.text += part; }),
      draft_(draft),
      start_(draft.text.size()) {}

void DraftStream::mark_passage(size_t start, const Passage& passage) {
  if (!extents_.empty() && extents_.back().end == start) {
    auto& [bytes, target] = draft_.passages.back();
    if (bytes.data() + bytes.size() == passage.bytes.data() && target == passage.target) {
      bytes = {bytes.data(), bytes.size() + passage.bytes.size()};
      extents_.back().end = position();
      return;
    }
  }
  extents_.push_back({start, position()});
  draft_.passages.push_back(passage);
}

void DraftStream::finish() {
  flush();
  size_t copied = start_;
  for (const auto& [start, end] : extents_) {
    draft_.abridged.append(draft_.text, copied, start - copied);
    draft_.abridged.append(kPassageDirective).push_back('\n');
    copied = end;
  }
  draft_.abridged.append(draft_.text, copied);
}

}  // namespace wavesmith::disassemble
