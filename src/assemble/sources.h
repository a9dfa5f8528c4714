// Owns the text being assembled, and turns a pointer into it back into a file, line and column.
//
// A place is just such a pointer, so the path without errors never counts lines. Expansions live on
// a stack and vanish when they end, unless something asks to keep a place within them.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assemble/budget.h"
#include "support/arena.h"
#include "support/diagnostic.h"
#include "support/file.h"

namespace wavesmith::cpp {
struct Output;
struct Origin;
}  // namespace wavesmith::cpp

namespace wavesmith::assemble {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Throws Error if the file is something else, such as UTF-16 or an object.
void require_text(const InputFile& file);

/// Whole lines, followed by padding for a Cursor.
struct Buffer {
  const char* begin = nullptr;
  const char* end = nullptr;
  std::string_view name;         ///< Of the file, or of the macro or directive that was expanded.
  const char* caller = nullptr;  ///< The statement that brought it in; null for the main file.
  const char* body = nullptr;    ///< The text that was expanded; null for a file.
};

struct Position {
  std::string_view file;
  uint32_t line = 0;
};

/// A line as its file has it, before any macro substitution and whatever line markers say.
struct WrittenLine {
  std::string_view text;  ///< After the C preprocessor, if that ran.
  uint32_t number = 0;
  uint32_t column = 0;        ///< Of the place; 0 if that is in an expansion.
  bool in_main_file = false;  ///< And not in the middle of what a C macro yields.
};

class Sources {
 public:
  /// How to undo `push`.
  struct Mark {
    Arena::Mark text;
    size_t buffers = 0;
  };

  /// The main file is to be read as the C preprocessor left it. Null if that did not run.
  void set_preprocessed(const cpp::Output* output) { preprocessed_ = output; }

  /// True if the C preprocessor has seen the line that the place is on.
  bool was_preprocessed(const char* where) const;

  /// Drops a byte-order mark and makes every line end in a plain newline. Throws Error if the file
  /// is not text.
  Buffer add_file(const InputFile& file, const char* caller);

  Mark mark() const { return {text_.mark(), stack_.size()}; }

  /// Room for `size` bytes of text, and padding.
  char* allocate(size_t size) { return text_.allocate(size + InputFile::kPadding); }

  /// Records text that has been written to the room from `allocate`.
  void push(const Buffer& buffer) {
    stack_.emplace_back(buffer.begin, buffer.end, buffer.name, buffer.caller, buffer.body);
  }

  /// Frees what came after the mark, unless it is kept.
  void release(const Mark& mark) {
    if (mark.buffers < kept_.buffers) return release_to(kept_);
    release_to(mark);
  }

  /// Keeps all the text that exists now, so that places within it stay valid. The caller is about
  /// to record such a place, and is charged for that record.
  void keep() {
    kept_ = mark();
    budget_.charge(cost::kRecord);
  }

  Budget& budget() { return budget_; }

  /// A marker from the C preprocessor: the line that starts at `start` has this position.
  void add_line_marker(const char* start, std::string_view file, uint32_t line);

  /// For a place in an expansion, the position in the macro's body.
  Position position(const char* where) const;

  WrittenLine written_line(const char* where) const;

  /// The macro call or include that led to a place; null if there is none.
  const char* caller_of(const char* where) const;

  Diagnostic describe(Severity severity, const char* where, std::string message) const;

 private:
  struct File {
    InputFile contents;
    Buffer buffer;
    mutable std::vector<const char*> line_starts;  ///< Listed when first needed.
  };
  struct LineMarker {
    std::string file;
    uint32_t line;
    uint32_t physical_line;
  };

  void release_to(const Mark& mark) {
    text_.rewind(mark.text);
    stack_.resize(mark.buffers);
  }
  const File* file_of(const char* where) const;
  const Buffer* buffer_of(const char* where) const;
  const char* as_written(const char* where) const;
  std::optional<cpp::Origin> origin(const char* where) const;
  static uint32_t physical_line(const File& file, const char* where);
  Remark remark(const char* where, std::string message) const;

  const cpp::Output* preprocessed_ = nullptr;
  std::deque<File> files_;
  std::map<const char*, LineMarker, std::greater<>> markers_;
  Arena text_;
  std::vector<Buffer> stack_;
  Mark kept_;
  Budget budget_;
  mutable std::map<const char*, size_t, std::greater<>> kept_by_start_;  ///< Filled as needed.
};

}  // namespace wavesmith::assemble
