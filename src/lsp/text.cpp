#include "lsp/text.h"

#include <algorithm>

#include "assemble/sources.h"
#include "check/source.h"
#include "lsp/index.h"
#include "syntax/cursor.h"

namespace wavesmith::lsp {
namespace {

/// After any labels and block comments. One of those may have begun on an earlier line.
size_t code_start(std::string_view line, size_t at) {
  if (const size_t close = line.find("*/");
      close < line.find_first_of(";\"") && close < line.find("/*") && close < line.find("//")) {
    at = close + 2;
  }
  for (;;) {
    at += check::statement_start(line.substr(at), 0);
    const size_t close = line.substr(at).starts_with("/*") ? line.find("*/", at + 2) : line.npos;
    if (close == line.npos) return at;
    at = close + 2;
  }
}

/// Before any blanks and comments at the end.
size_t code_end(std::string_view line, size_t start) {
  size_t end = start;
  for (size_t at = start; at < line.size() && line[at] != ';' && line.substr(at, 2) != "//"; ++at) {
    if (line.substr(at, 2) == "/*") {
      at = std::min(line.find("*/", at + 2), line.size()) + 1;
      continue;
    }
    if (line[at] == '"') at = std::min(line.find('"', at + 1), line.size() - 1);
    if (line[at] != ' ' && line[at] != '\t') end = at + 1;
  }
  return end;
}

}  // namespace

Text::Text(std::string path, std::string_view contents)
    : file_(InputFile::copy_of(std::move(path), contents)), line_starts_{0} {
  find_line_starts();
  find_wide_characters();
}

// A word at a time, since this runs at every edit. The file's padding allows that.
void Text::find_wide_characters() {
  constexpr uint64_t kTopBits = 0x8080808080808080;
  const char* bytes = contents().data();
  for (uint32_t word = 0; word < contents().size(); word += sizeof kTopBits) {
    if ((load<uint64_t>(bytes + word) & kTopBits) == 0) continue;
    for (uint32_t at = word; at < word + sizeof kTopBits; ++at) {
      const auto byte = static_cast<uint8_t>(bytes[at]);
      if ((byte & 0xc0) == 0x80) continuations_.push_back(at);
      if (byte >= 0xf0) astral_.push_back(at);
    }
  }
}

uint32_t Text::width(Range range, Encoding encoding) const {
  const size_t start = offset_of(range.start);
  const size_t end = offset_of(range.end);
  const auto count = [&](const std::vector<uint32_t>& offsets) {
    return std::ranges::lower_bound(offsets, end) - std::ranges::lower_bound(offsets, start);
  };
  if (encoding == Encoding::Utf8) return end - start;
  return end - start - count(continuations_) + (encoding == Encoding::Utf16 ? count(astral_) : 0);
}

void Text::find_line_starts() {
  const std::string_view contents = file_.text();
  const auto add_after_each = [&](char ending) {
    for (size_t at = contents.find(ending); at != contents.npos; at = contents.find(ending, at)) {
      if (contents.substr(at++, 2) != "\r\n") line_starts_.push_back(static_cast<uint32_t>(at));
    }
  };
  add_after_each('\n');
  const size_t without_lone_returns = line_starts_.size();
  add_after_each('\r');
  if (line_starts_.size() != without_lone_returns) std::ranges::sort(line_starts_);
}

std::string_view Text::line(uint32_t number) const {
  if (number >= line_count()) return {};
  const size_t end = number + 1 < line_count() ? line_starts_[number + 1] : contents().size();
  std::string_view text = contents().substr(line_starts_[number], end - line_starts_[number]);
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

size_t Text::offset_of(Position position) const {
  if (position.line >= line_count()) return contents().size();
  return line_starts_[position.line] +
         std::min<size_t>(position.column, line(position.line).size());
}

Position Text::position_of(size_t offset) const {
  const auto start = std::ranges::upper_bound(line_starts_, offset) - 1;
  return {static_cast<uint32_t>(start - line_starts_.begin()),
          static_cast<uint32_t>(offset - *start)};
}

uint32_t Text::first_column(uint32_t line) const {
  const bool has_mark = line == 0 && contents().starts_with(assemble::kByteOrderMark);
  return has_mark ? assemble::kByteOrderMark.size() : 0;
}

Range Text::statement(uint32_t number) const {
  const std::string_view text = line(number);
  const size_t first = first_column(number);
  size_t start = code_start(text, first);
  size_t end = code_end(text, start);
  if (start == end) {
    start = std::min(text.find_first_not_of(" \t", first), text.size());
    end = code_end(text, start);
  }
  if (start == end) end = text.size();
  return {{number, static_cast<uint32_t>(start)}, {number, static_cast<uint32_t>(end)}};
}

const Index& Text::index() const {
  std::call_once(is_indexed_, [this] { index_ = std::make_shared<Index>(*this); });
  return *index_;
}

LineMap::LineMap(const Text& from, const Text& to)
    : from_count_(from.line_count()), to_count_(to.line_count()) {
  const uint32_t most = std::min(from_count_, to_count_);
  if (&from == &to) same_at_start_ = most;
  while (same_at_start_ < most && from.line(same_at_start_) == to.line(same_at_start_)) {
    ++same_at_start_;
  }
  while (same_at_start_ + same_at_end_ < most &&
         from.line(from_count_ - 1 - same_at_end_) == to.line(to_count_ - 1 - same_at_end_)) {
    ++same_at_end_;
  }
}

uint32_t LineMap::operator()(uint32_t line) const {
  if (line < same_at_start_) return line;
  const bool is_kept = line < from_count_ && from_count_ - line <= same_at_end_;
  return is_kept ? to_count_ - (from_count_ - line) : kGone;
}

}  // namespace wavesmith::lsp
