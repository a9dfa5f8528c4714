// Decides which line is read next: includes, macros, repeats and conditionals.
//
// Input is a stack of frames, each a run of lines. A macro call writes its expansion out and pushes
// it; a plain .rept pushes its body where it lies; a false condition is passed by a light scan.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "assemble/assemble.h"
#include "assemble/keywords.h"
#include "assemble/line_scan.h"
#include "assemble/macro.h"
#include "assemble/reporter.h"
#include "assemble/sources.h"

namespace wavesmith::assemble {

class Preprocessor {
 public:
  /// Adds its own directives to `keywords`.
  Preprocessor(const Options& options, Sources& sources, Keywords& keywords,
               ExpressionContext& expressions);

  void start(const InputFile& file);

  /// Moves the cursor to the next line, from anywhere in this one. False when input has ended.
  [[gnu::always_inline]] bool next_line() {
    const char* next = next_line_ != nullptr ? next_line_ : line_after(cursor_);
    next_line_ = nullptr;
    if (next >= frame_end_) {
      next = leave_finished_frames(next);
      if (next == nullptr) return false;
    }
    line_ = next;
    cursor_.seek(next);
    return true;
  }

  Cursor& cursor() { return cursor_; }
  const char* line_start() const { return line_; }

  /// The lines after this one, up to the end of the file or expansion that it is in.
  std::string_view following_lines() const {
    return {std::min(line_after(cursor_), frame_end_), frame_end_};
  }

  /// True if a line that starts with this word, which lies in source text, is more than text even
  /// within a block: it calls a macro, or steers the input.
  bool acts_on(std::string_view word) const { return keywords_.find_within_block(word) != nullptr; }

  /// Where the current statement's first word is.
  const char* statement() const { return statement_; }
  void begin_statement() { statement_ = cursor_.position(); }

  /// The macro call or repeat that led here, however deep the nesting; or else this statement.
  const char* outermost_statement() const;

  /// The text of the innermost macro that is being expanded; null if there is none. While that text
  /// is kept, it tells this expansion from all others.
  const char* current_macro() const;
  bool is_expanding(const char* macro) const;

  /// The cursor is at the arguments.
  void call(Macro& macro);

  /// The cursor is at a '#' that begins a statement.
  void skip_hash_comment(WarningSink& warnings);

  uint64_t macros_defined() const { return macros_defined_; }

  /// Ends the input here.
  void stop();

  /// Fails if a conditional is still open.
  void check_balance() const;

  /// The file that an .include or .incbin names, read only once. Throws Error.
  const InputFile& read_file(const std::string& name);
  const std::vector<std::string>& files_read() const { return files_read_; }

 private:
  enum class FrameKind : uint8_t { File, Macro, Repeat };

  struct Frame {
    FrameKind kind;
    const char* begin;
    const char* end;
    const char* resume;  ///< The next line of the frame below.
    const char* caller;
    Sources::Mark mark;
    size_t conditionals;       ///< How many were open on entry.
    uint64_t turns_left = 0;   ///< Of a repeat, after this one.
    bool substitutes = false;  ///< A repeat whose turns differ, with its entry in `loops_`.
  };

  /// What a substituting repeat needs for each turn.
  struct Loop {
    std::string_view directive;
    const char* caller = nullptr;
    const char* body = nullptr;
    Template pattern;
    ArgumentList values;
    std::string_view letters;  ///< For .irpc, in place of `values`.
    uint64_t all_calls = 0;    ///< The value of `\@` in every turn.
    uint64_t turn = 0;
  };

  struct Conditional {
    const char* where;
    bool seen_else = false;
  };

  struct Included {
    InputFile contents;
    Buffer buffer;  ///< Empty until it is first included as source.
  };

  // preprocessor.cpp
  void add(std::string_view name, Handler handler);
  void add_macro_directives();
  void push(FrameKind kind, const char* begin, const char* end, const Sources::Mark& mark);
  void pop();
  const char* leave_finished_frames(const char* next);
  void charge(uint64_t bytes, uint64_t times = 1);
  ArgumentList::Syntax syntax() { return {expressions_, alternate_}; }
  Included& load(const std::string& name);
  void include();
  void define_macro();
  void purge_macro();
  void exit_macro();
  std::string_view take_body(bool of_macro);
  void repeat();
  void repeat_over(std::string_view directive);
  Loop& new_loop(std::string_view directive, std::string_view body);
  void start_loop(uint64_t turns);
  Buffer expand_turn();

  // conditionals.cpp
  void add_conditional_directives();
  template <typename Test>
  void open_conditional(Test test);
  void skip_to_live_branch(bool already_taken);
  void leave_taken_branch(bool is_else);
  void close_conditional();

  const Options& options_;
  Sources& sources_;
  Keywords& keywords_;
  ExpressionContext& expressions_;

  Cursor cursor_{"\n"};
  const char* line_ = nullptr;
  const char* statement_ = nullptr;
  const char* next_line_ = nullptr;  ///< Null when it is simply the line after the cursor's.
  const char* frame_end_ = nullptr;
  std::vector<Frame> frames_;
  std::vector<Conditional> conditionals_;
  std::deque<Loop> loops_;  ///< The first `active_loops_` are in use; the rest await reuse.
  size_t active_loops_ = 0;
  uint64_t expansion_depth_ = 0;
  uint64_t expansion_left_;
  size_t charged_footprint_ = 0;

  std::deque<Macro> macros_;
  ArgumentList arguments_;
  uint64_t macros_defined_ = 0;
  uint64_t macro_calls_ = 0;
  bool alternate_ = false;

  std::map<std::string, Included> included_;
  std::vector<std::string> files_read_;
};

}  // namespace wavesmith::assemble
