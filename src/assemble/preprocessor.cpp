// Frames, includes, macros and repeats. Conditionals are in conditionals.cpp.
#include "assemble/preprocessor.h"

#include <algorithm>
#include <charconv>

#include "assemble/c_preprocessor.h"
#include "syntax/expression_context.h"

namespace wavesmith::assemble {
namespace {

/// What entering a frame or a turn counts as, in bytes of expansion, so that empty ones add up too.
constexpr uint64_t kCostOfFrame = 64;
constexpr uint64_t kCostOfTurn = 8;

/// +1 for a directive that opens a body of this kind, -1 for one that ends it.
int nesting_step(uint64_t directive, bool of_macro) {
  switch (directive) {
    case directive_code(".macro"): return of_macro ? 1 : 0;
    case directive_code(".endm"):
    case directive_code(".endmacro"): return of_macro ? -1 : 0;
    case directive_code(".rep"):
    case directive_code(".rept"):
    case directive_code(".irp"):
    case directive_code(".irpc"): return of_macro ? 0 : 1;
    case directive_code(".endr"): return of_macro ? 0 : -1;
    default: return 0;
  }
}

}  // namespace

Preprocessor::Preprocessor(const Options& options, Sources& sources, Keywords& keywords,
                           ExpressionContext& expressions)
    : options_(options),
      sources_(sources),
      keywords_(keywords),
      expressions_(expressions),
      expansion_left_(options.limits.expansion) {
  sources.budget().set_limit(options.limits.expansion);
  add_macro_directives();
  add_conditional_directives();
}

void Preprocessor::add(std::string_view name, Handler handler) {
  Keyword& keyword = keywords_.entry(name);
  keyword.handler = std::move(handler);
  keyword.steers_input = true;
}

void Preprocessor::add_macro_directives() {
  add(".include", [this](Cursor&) { include(); });
  add(".macro", [this](Cursor&) { define_macro(); });
  add(".purgem", [this](Cursor&) { purge_macro(); });
  add(".exitm", [this](Cursor&) { exit_macro(); });
  add(".altmacro", [this](Cursor&) { alternate_ = true; });
  add(".noaltmacro", [this](Cursor&) { alternate_ = false; });
  add(".irp", [this](Cursor&) { repeat_over(".irp"); });
  add(".irpc", [this](Cursor&) { repeat_over(".irpc"); });
  add(".endr", [](Cursor&) { fail("there is no .rept, .irp or .irpc to end"); });
  for (const char* name : {".rept", ".rep"}) add(name, [this](Cursor&) { repeat(); });
  // Met while running only when a label stands before it; it then ends the macro early.
  for (const char* name : {".endm", ".endmacro"}) add(name, [this](Cursor&) { exit_macro(); });
}

void Preprocessor::start(const InputFile& file) {
  const Buffer buffer = sources_.add_file(file, nullptr);
  next_line_ = buffer.end;
  push(FrameKind::File, buffer.begin, buffer.end, sources_.mark());
}

void Preprocessor::skip_hash_comment(WarningSink& warnings) {
  const std::string_view comment(cursor_.position(), newline_from(cursor_.position()));
  const std::string_view directive = c_directive_of(comment);
  if (!directive.empty() && !sources_.was_preprocessed(comment.data())) {
    warnings.warn(comment.data(),
                  strformat("#{} is only a comment here: the C preprocessor runs for a .S file or "
                            "with -x assembler-with-cpp, and never for what .include reads",
                            directive));
  }

  Cursor marker(cursor_.position() + 1);
  const bool at_line_start = cursor_.position() == line_;
  const char* newline = comment.end();
  cursor_.seek(newline);

  uint32_t line = 0;
  if (!at_line_start || !is_digit(marker.peek()) || marker.position() > newline) return;
  marker.seek(std::from_chars(marker.position(), newline, line).ptr);
  if (marker.peek() == '"' && *closing_quote(marker.position()) == '"') {
    sources_.add_line_marker(newline + 1, marker.take_quoted(), line);
  }
}

[[gnu::always_inline]] inline void Preprocessor::push(FrameKind kind, const char* begin,
                                                      const char* end, const Sources::Mark& mark) {
  if (kind != FrameKind::File && ++expansion_depth_ > options_.limits.macro_depth) {
    throw FatalError(statement_,
                     strformat("macros and repeats nest deeper than {}; --max-macro-depth raises "
                               "that",
                               options_.limits.macro_depth));
  }
  if (kind != FrameKind::File) sources_.budget().enter(statement_, frames_.size());
  const char* resume = next_line_ != nullptr ? next_line_ : line_after(cursor_);
  frames_.emplace_back(kind, begin, end, resume, statement_, mark, conditionals_.size());
  next_line_ = begin;
  frame_end_ = end;
}

const char* Preprocessor::outermost_statement() const {
  for (const Frame& frame : frames_) {
    if (frame.kind != FrameKind::File) return frame.caller;
  }
  return statement_;
}

const char* Preprocessor::current_macro() const {
  const auto frame =
      std::ranges::find(frames_.rbegin(), frames_.rend(), FrameKind::Macro, &Frame::kind);
  return frame == frames_.rend() ? nullptr : frame->begin;
}

bool Preprocessor::is_expanding(const char* macro) const {
  return std::ranges::find(frames_, macro, &Frame::begin) != frames_.end();
}

void Preprocessor::pop() {
  const Frame& frame = frames_.back();
  // A conditional may outlast the expansion that opened it, and then its place must too.
  if (conditionals_.size() > frame.conditionals) sources_.keep();
  if (frame.kind != FrameKind::File) --expansion_depth_;
  if (frame.substitutes) --active_loops_;
  sources_.release(frame.mark);
  frames_.pop_back();
  sources_.budget().leave(frames_.size());
  frame_end_ = frames_.empty() ? nullptr : frames_.back().end;
}

const char* Preprocessor::leave_finished_frames(const char* next) {
  // A short line can leave far more than its length behind, in trees and in the fixups beside them.
  if (const size_t footprint = expressions_.footprint(); footprint > charged_footprint_) {
    if (sources_.budget().is_expanding()) charge(footprint - charged_footprint_, 2);
    charged_footprint_ = footprint;
  }
  while (!frames_.empty()) {
    Frame& frame = frames_.back();
    if (next < frame.end) return next;
    if (frame.turns_left == 0) {
      next = frame.resume;
      pop();
      continue;
    }
    --frame.turns_left;
    if (conditionals_.size() > frame.conditionals) sources_.keep();
    if (frame.substitutes) {
      sources_.release(frame.mark);
      const Buffer turn = expand_turn();
      frame.begin = turn.begin;
      frame.end = frame_end_ = turn.end;
    }
    next = frame.begin;
  }
  next_line_ = next;
  return nullptr;
}

void Preprocessor::stop() {
  conditionals_.clear();
  sources_.keep();
  while (!frames_.empty()) pop();
}

void Preprocessor::charge(uint64_t bytes, uint64_t times) {
  uint64_t total = 0;
  if (__builtin_mul_overflow(bytes, times, &total) || total > expansion_left_) {
    throw FatalError(statement_,
                     strformat("macros, repeats and includes expand to more than {} bytes; "
                               "--max-expansion raises that",
                               options_.limits.expansion));
  }
  expansion_left_ -= total;
}

Preprocessor::Included& Preprocessor::load(const std::string& name) {
  if (const auto found = included_.find(name); found != included_.end()) return found->second;
  std::optional<InputFile> file =
      options_.read_include ? options_.read_include(name) : std::nullopt;
  if (!file) fail("cannot find '{}'; -I adds a directory to search", name);
  files_read_.push_back(file->name());
  return included_.emplace(name, Included{std::move(*file)}).first->second;
}

const InputFile& Preprocessor::read_file(const std::string& name) { return load(name).contents; }

void Preprocessor::include() {
  const std::string name = cursor_.take_string();
  cursor_.expect_end();
  if (frames_.size() - expansion_depth_ > options_.limits.include_depth) {
    throw FatalError(statement_,
                     strformat("includes nest deeper than {}; --max-include-depth raises that",
                               options_.limits.include_depth));
  }
  Included& file = load(name);
  if (file.buffer.begin == nullptr) {
    sources_.keep();
    file.buffer = sources_.add_file(file.contents, statement_);
    return push(FrameKind::File, file.buffer.begin, file.buffer.end, sources_.mark());
  }
  // A place must tell which inclusion it belongs to, so each later one reads a copy.
  const auto size = static_cast<size_t>(file.buffer.end - file.buffer.begin);
  charge(size + kCostOfFrame);
  const Sources::Mark mark = sources_.mark();
  char* copy = sources_.allocate(size);
  std::memcpy(copy, file.buffer.begin, size);
  copy[size] = '\0';
  sources_.push({copy, copy + size, file.buffer.name, statement_});
  sources_.budget().enter(statement_, frames_.size());
  push(FrameKind::File, copy, copy + size, mark);
}

/// The lines from the next one up to the matching .endm or .endr, after which reading goes on.
std::string_view Preprocessor::take_body(bool of_macro) {
  const char* begin = line_after(cursor_);
  int64_t depth = 1;
  for (const char* start = begin; start < frame_end_;) {
    Cursor line(start);
    depth += nesting_step(take_directive_code(line), of_macro);
    const char* next = line_after(start, line);
    if (depth == 0) {
      next_line_ = next;
      line.expect_end();
      return {begin, start};
    }
    start = next;
  }
  next_line_ = frame_end_;
  fail_at(statement_, "there is no {} to match this", of_macro ? ".endm" : ".endr");
}

void Preprocessor::define_macro() {
  Macro macro{.body = take_body(true)};
  macro.name = cursor_.take_name();
  macro.parameters = parse_parameters(cursor_, syntax());
  sources_.keep();
  Keyword& keyword = keywords_.entry(macro.name);
  if (keyword.macro != nullptr) {
    fail_at(macro.name.data(), "macro '{}' is already defined", macro.name);
  }
  charge(sizeof macro);
  ++macros_defined_;
  keyword.macro = &macros_.emplace_back(std::move(macro));
}

void Preprocessor::purge_macro() {
  const std::string_view name = cursor_.take_name();
  const Keyword* keyword = keywords_.find(name);
  if (keyword == nullptr || keyword->macro == nullptr) {
    fail_at(name.data(), "there is no macro '{}'", name);
  }
  keywords_.entry(name).macro = nullptr;
}

void Preprocessor::call(Macro& macro) {
  arguments_.parse_call(cursor_, macro.parameters, syntax());
  const Template::Style style{.alternate = alternate_, .counts_calls = true};
  if (macro.pattern.style() != style) macro.pattern.compile(macro.body, macro.parameters, style);

  const size_t size = macro.pattern.largest_size(arguments_);
  // Each parameter takes time in every call, even if it yields no text.
  charge(size + kCostOfFrame + macro.parameters.size());
  const Sources::Mark mark = sources_.mark();
  char* begin = sources_.allocate(size);
  char* end = macro.pattern.expand(begin, arguments_, {macro_calls_++, macro.calls++});
  *end = '\0';
  sources_.push({begin, end, macro.name, statement_, macro.body.data()});
  push(FrameKind::Macro, begin, end, mark);
}

/// As in LLVM, this leaves the innermost repeat if one is running, and otherwise the macro.
void Preprocessor::exit_macro() {
  cursor_.expect_end();
  Frame& frame = frames_.back();
  if (frame.kind == FrameKind::File) fail("there is no macro to leave");
  conditionals_.resize(std::min(conditionals_.size(), frame.conditionals));
  frame.turns_left = 0;
  next_line_ = frame.end;
}

void Preprocessor::repeat() {
  const std::string_view body = take_body(false);
  const char* where = cursor_.position();
  const int64_t count = parse_absolute(cursor_, expressions_);
  cursor_.expect_end();
  if (count < 0) fail_at(where, "cannot repeat {} times", count);
  if (count == 0) return;

  const auto turns = static_cast<uint64_t>(count);
  charge(body.size() + kCostOfTurn, turns);
  if (body.find('\\') == std::string_view::npos) {
    push(FrameKind::Repeat, body.data(), body.data() + body.size(), sources_.mark());
    frames_.back().turns_left = turns - 1;
    return;
  }
  new_loop(".rept", body).pattern.compile(body, {}, {});
  start_loop(turns);
}

void Preprocessor::repeat_over(std::string_view directive) {
  const std::string_view body = take_body(false);
  const Parameter parameter{.name = cursor_.take_name()};
  cursor_.expect(',');
  Loop& loop = new_loop(directive, body);
  const char* where = cursor_.position();
  loop.values.parse_list(cursor_, syntax());
  uint64_t turns = loop.values.size();
  if (directive == ".irpc") {
    if (turns != 1) fail_at(where, "expected one word, whose characters are the values");
    loop.letters = loop.values[0];
    turns = loop.letters.size();
  }
  if (turns == 0) return;
  charge(body.size() + kCostOfFrame, turns);
  loop.pattern.compile(body, Parameters({parameter}),
                       {.alternate = alternate_, .counts_calls = true});
  start_loop(turns);
}

Preprocessor::Loop& Preprocessor::new_loop(std::string_view directive, std::string_view body) {
  Loop& loop = active_loops_ < loops_.size() ? loops_[active_loops_] : loops_.emplace_back();
  loop.directive = directive;
  loop.caller = statement_;
  loop.body = body.data();
  loop.all_calls = macro_calls_;
  loop.turn = 0;
  return loop;
}

void Preprocessor::start_loop(uint64_t turns) {
  // The frame starts empty, so that its first turn is expanded as all the others are.
  push(FrameKind::Repeat, statement_, statement_, sources_.mark());
  frames_.back().turns_left = turns;
  frames_.back().substitutes = true;
  ++active_loops_;
}

Buffer Preprocessor::expand_turn() {
  Loop& loop = loops_[active_loops_ - 1];
  std::array<std::string_view, 1> value;
  if (loop.directive == ".irp") value[0] = loop.values[loop.turn];
  if (loop.directive == ".irpc") value[0] = loop.letters.substr(loop.turn, 1);

  statement_ = loop.caller;
  const size_t size = loop.pattern.largest_size(value);
  charge(size - loop.pattern.fixed_size());
  char* begin = sources_.allocate(size);
  char* end = loop.pattern.expand(begin, value, {loop.all_calls, loop.turn++});
  *end = '\0';
  const Buffer buffer{begin, end, loop.directive, loop.caller, loop.body};
  sources_.push(buffer);
  return buffer;
}

}  // namespace wavesmith::assemble
