// Reads statements: labels, assignments, macro calls, directives and instructions.
#include <charconv>

#include "assemble/assembler.h"
#include "assemble/functions/directives.h"
#include "assemble/lowering.h"

namespace wavesmith::assemble {
namespace {

bool at_assignment(const Cursor& cursor) { return cursor.peek() == '=' && cursor.peek(1) != '='; }

/// A guess, which spares most other statements the search for a recent line.
[[gnu::always_inline]] inline bool may_be_mnemonic(const char* text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const uint64_t zero_at_underscores = load<uint64_t>(text) ^ kOnes * '_';
  const bool has_underscore =
      ((zero_at_underscores - kOnes) & ~zero_at_underscores & kOnes << 7) != 0;
  return is_letter(*text) && has_underscore;
}

}  // namespace

void Assembler::report_bad_statement(const char* where, const char* message) {
  // No parser expects these, so its own message would hide the cause.
  if (where != nullptr && where[0] == '/' && where[1] == '*') {
    throw FatalError(where, "the comment has no closing '*/'");
  }
  if (where != nullptr && where[0] == '\0') message = "a NUL byte is not allowed here";
  if (where != nullptr && static_cast<uint8_t>(where[0]) >= 0x80) {
    message = "a character outside ASCII is allowed only in a comment or in quotes";
  }
  if (where != nullptr && where == statement() && lowering_ == nullptr &&
      is_pseudo_instruction(Cursor(where).peek_identifier())) {
    message = kOnlyWithinFunction;
  }
  reporter_.error(where, message + (lowering_ != nullptr ? lowering_->hint_at(where) : ""));
}

/// Anything but an identifier. True if it was a label, after which the line goes on.
bool Assembler::read_unusual_start(Cursor& cursor) {
  input_.begin_statement();
  const char* start = cursor.position();
  if (*start == '#') {
    input_.skip_hash_comment(reporter_);
    return false;
  }
  if (*start == '\0') {  // LLVM reads it as a blank.
    cursor.advance();
    return true;
  }
  if (*start == '"' || *start == '$') {
    const std::string_view name = cursor.take_name();
    if (cursor.peek() == ':' || at_assignment(cursor)) return read_definition(name, cursor);
  } else if (uint64_t number = 0; is_digit(*start)) {
    const auto [end, error] = std::from_chars(start, identifier_end(start), number);
    cursor.seek(end);
    if (error == std::errc() && cursor.accept(':')) {
      define_label(expressions_.next_numeric_label(number));
      return true;
    }
  }
  fail_at(start, "expected a label, a directive or an instruction");
}

/// The cursor is at ':' or '='. True if it was a label.
bool Assembler::read_definition(std::string_view name, Cursor& cursor) {
  if (cursor.accept(':')) {
    if (name == ".") fail("'.' cannot be a label");
    define_label(expressions_.symbol_spelled(name));
    return true;
  }
  cursor.advance();
  read_assignment(name, cursor);
  return false;
}

Symbol& Assembler::define_label(Symbol& symbol, const char* where) {
  Symbol& label = expressions_.define_label(symbol, output_.here(), where);
  if ((output_.current_section().flags & SHF_TLS) != 0) label.type = STT_TLS;
  if (listing_) listing_->label(label);
  for (Extension* watcher : watchers_) watcher->on_label(where, label);
  return label;
}

void Assembler::read_assignment(std::string_view name, Cursor& cursor, bool redefinable) {
  const Value value = parse_value(cursor);
  cursor.expect_end();
  if (name != ".") {
    assign(expressions_.symbol_spelled(name), value, redefinable);
    for (Extension* watcher : watchers_)
      watcher->on_assignment(statement(), expressions_.symbol(name));
    return;
  }
  output_.advance_to(value, {}, statement());
  if (listing_) listing_->directive(".org", expression_text(value));
}

void Assembler::assign(Symbol& symbol, Value value, bool redefinable) {
  if (!counters_.per_kernel && (&symbol == counters_.sgprs || &symbol == counters_.vgprs)) {
    counters_.reached = {};
  }
  Symbol& assigned = expressions_.assign(symbol, value, statement(), redefinable);
  assigned.hidden_from_object = false;
  if (!value.known()) assigned.place = keep(statement());
  if (listing_) listing_->assignment(assigned);
}

[[gnu::always_inline]] inline void Assembler::run_keyword(const Keyword& keyword, Cursor& cursor) {
  if (keyword.macro != nullptr) return input_.call(*keyword.macro);
  Cursor operands = cursor;
  keyword.handler(cursor);
  cursor.expect_end();
  if (listing_ && keyword.echo == Echo::Verbatim) {
    listing_->directive(keyword.name, operands.take_rest());
  }
}

[[gnu::always_inline]] inline void Assembler::emit_instruction(const Target& target,
                                                               const ParsedInstruction& parsed) {
  output_.emit_instruction(target, parsed);
  counters_.count(parsed.registers);
  if (listing_) listing_->instruction(target, parsed);
}

[[gnu::always_inline]] inline void Assembler::take_instruction(const Target& target,
                                                               const ParsedInstruction& parsed) {
  if (is_watched_) [[unlikely]] {
    return take_watched_instruction(parsed);
  }
  emit_instruction(target, parsed);
}

[[gnu::noinline]] void Assembler::take_watched_instruction(const ParsedInstruction& parsed) {
  for (Extension* watcher : watchers_) watcher->on_statement(statement());
  if (lowering_ != nullptr &&
      lowering_->defer_instruction(statement(), parsed, std::exchange(next_must_stay_, false))) {
    return counters_.count(parsed.registers);
  }
  for (Extension* watcher : watchers_) watcher->on_instruction(statement(), parsed);
  emit_instruction(target(), parsed);
}

[[gnu::always_inline]] inline void Assembler::read_instruction(
    std::string_view mnemonic, Cursor& cursor, const RecentInstructions::Key& line) {
  if (lowering_ != nullptr && lowering_->read_pseudo_instruction(mnemonic, cursor)) return;
  ParsedInstruction parsed;
  const Target& chosen = target_ ? *target_ : target();
  parse_instruction({chosen, expressions_, reporter_, mnemonics_, &counters_, names_}, mnemonic,
                    cursor, parsed);
  const bool is_whole_line =
      mnemonic.data() == line.text.data() && cursor.position() <= line.text.end();
  if (parsed.is_repeatable && is_whole_line) {
    recent_.keep(line, parsed, expressions_.dependencies.constants());
  }
  take_instruction(chosen, parsed);
}

void Assembler::run_directive(std::string_view text, const char* where) {
  const InputFile line = InputFile::copy_of({}, text);
  Cursor cursor(line.text().data());
  Keyword directive = keywords_.entry(cursor.take_identifier());
  directive.macro = nullptr;
  try {
    run_keyword(directive, cursor);
  } catch (const FatalError&) {
    throw;
  } catch (const Error& error) {
    fail_at(where, "{} (in the generated '{}')", error.what(), text);
  }
}

void Assembler::emit_lowered(const Target& target, const char* where,
                             const ParsedInstruction& parsed, const lower::PlacedNames& names) {
  for (Extension* watcher : watchers_) {
    if (!names.empty()) watcher->on_names(names);
    watcher->on_instruction(where, parsed);
  }
  output_.emit_instruction(target, parsed);
  if (listing_) listing_->instruction(target, parsed, describe_places(*target.processor, names));
}

void Assembler::forget_parsed_text() {
  recent_.forget();
  mnemonics_.operands().forget();
}

[[gnu::always_inline]] inline void Assembler::read_statement(Cursor& cursor) {
  RecentInstructions::Key line;
  if (may_be_mnemonic(cursor.position()) && target_) {
    const Target& chosen = *target_;
    line = recent_.line_at(cursor.position(), chosen, input_.macros_defined());
    if (ParsedInstruction parsed; recent_.recall(line, parsed)) {
      input_.begin_statement();
      cursor.seek(line.text.end());
      return take_instruction(chosen, parsed);
    }
  }
  for (;;) {
    if (!starts_identifier(cursor.peek())) {
      if (cursor.at_end() || !read_unusual_start(cursor)) return;
      continue;
    }
    input_.begin_statement();
    const std::string_view word = cursor.take_identifier();
    if (cursor.peek() == ':' || at_assignment(cursor)) {
      if (read_definition(word, cursor)) continue;
      return;
    }
    if (const Keyword* keyword = keywords_.find(word)) return run_keyword(*keyword, cursor);
    if (word[0] == '.') fail("unknown directive '{}'{}", word, keywords_.spelling_hint(word));
    return read_instruction(word, cursor, line);
  }
}

void Assembler::read_source() {
  for (;;) {
    try {
      while (input_.next_line()) read_statement(input_.cursor());
      return;
    } catch (const FatalError&) {
      throw;
    } catch (const SourceError& error) {
      report_bad_statement(error.where(), error.what());
    } catch (const Error& error) {
      report_bad_statement(statement(), error.what());
    }
  }
}

std::string_view BlockLine::text() const {
  const char* end = start;
  while (*end != '\n') ++end;
  return {start, end};
}

std::optional<BlockLine> Assembler::next_block_line() {
  Cursor& cursor = input_.cursor();
  while (input_.next_line()) {
    if (cursor.peek() == '#') input_.skip_hash_comment(reporter_);
    if (cursor.at_end()) continue;

    input_.begin_statement();
    Cursor operands = cursor;
    const std::string_view word = operands.take_identifier();
    // In YAML and in key = value blocks, a key may have the name of a macro.
    const bool is_key = word.empty() || operands.peek() == ':' || at_assignment(operands);
    const Keyword* keyword = is_key ? nullptr : keywords_.find_within_block(word);
    if (keyword == nullptr) return BlockLine{input_.line_start(), cursor};
    cursor = operands;
    reporter_.attempt(statement(), [&] { run_keyword(*keyword, cursor); });
  }
  return std::nullopt;
}

}  // namespace wavesmith::assemble
