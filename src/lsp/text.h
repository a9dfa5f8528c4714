// One version of one file, which never changes, so that threads may share it.
//
// Within the server a column counts bytes. protocol.h converts to and from the client's count.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "support/file.h"

namespace wavesmith::lsp {

struct Index;

/// Lines and columns count from 0.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
};

struct Range {
  Position start;
  Position end;

  auto operator<=>(const Range&) const = default;
};

enum class Encoding : uint8_t { Utf8, Utf16, Utf32 };

class Text {
 public:
  Text(std::string path, std::string_view contents);

  const InputFile& file() const { return file_; }
  const std::string& path() const { return file_.name(); }
  std::string_view contents() const { return file_.text(); }

  uint32_t line_count() const { return static_cast<uint32_t>(line_starts_.size()); }

  /// Without its ending, which is LF, CRLF or CR. Empty past the last line.
  std::string_view line(uint32_t number) const;

  /// Of a range within one line.
  std::string_view spelling(Range range) const {
    return line(range.start.line).substr(range.start.column, range.end.column - range.start.column);
  }

  /// A position past the end of a line or of the text stands for that end.
  size_t offset_of(Position position) const;
  Position position_of(size_t offset) const;

  /// Of the text between two positions, in the units of an encoding.
  uint32_t width(Range range, Encoding encoding) const;

  /// The first line's byte-order mark is skipped.
  uint32_t first_column(uint32_t line) const;

  /// The statement on a line, without labels, blanks and comment; or else all that is on it.
  Range statement(uint32_t line) const;

  /// A quick test, which spares most texts their index.
  bool may_include() const { return contents().find("include") != std::string_view::npos; }

  /// Made when it is first asked for.
  const Index& index() const;

 private:
  void find_line_starts();
  void find_wide_characters();

  InputFile file_;
  std::vector<uint32_t> line_starts_;
  std::vector<uint32_t> continuations_;  ///< The offsets of UTF-8's further bytes,
  std::vector<uint32_t> astral_;         ///< and of the characters beyond U+FFFF.
  mutable std::once_flag is_indexed_;
  mutable std::shared_ptr<const Index> index_;
};

using SharedText = std::shared_ptr<const Text>;

struct Place {
  std::string_view spelling() const { return text->spelling(range); }

  SharedText text;
  Range range;
};

struct Edit {
  Place place;
  std::string replacement;
};

/// Follows the lines that an edit has left alone, from one version of a text to another.
class LineMap {
 public:
  static constexpr uint32_t kGone = UINT32_MAX;

  LineMap(const Text& from, const Text& to);

  uint32_t operator()(uint32_t line) const;

 private:
  uint32_t from_count_;
  uint32_t to_count_;
  uint32_t same_at_start_ = 0;
  uint32_t same_at_end_ = 0;
};

}  // namespace wavesmith::lsp
