// Reads the files, carries out their directives, and hands on the tokens of the other lines.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpp/expander.h"
#include "cpp/headers.h"
#include "cpp/lexer.h"

namespace wavesmith::cpp {

class Reader final : public TokenSource {
 public:
  Reader(State& state, std::vector<std::string>& files_read)
      : state_(state), headers_(state, files_read), expander_(state, *this) {}

  /// Gives the tokens of the file that was started, with macros expanded, and then End.
  Expander& expander() { return expander_; }

  /// Each of these three starts a file, once the one before it has ended.
  void start_text(const std::string& name, std::string_view text);
  void start_forced_include(const std::string& name);
  void start_main_file(const InputFile& source);

  Token next() override;
  bool next_is_open_parenthesis() const override;

 private:
  struct Conditional {
    Place place;
    bool was_taken = false;  ///< One of its branches, so far.
    bool seen_else = false;
  };

  struct OpenFile {
    FoundHeader source;
    Lexer lexer;
    bool is_repeat = false;
    std::vector<Conditional> conditionals;
  };

  /// What follows a directive's name.
  struct DirectiveLine {
    Tokens tokens;
    Token end;
  };

  // reader.cpp
  Lexer& lexer() { return files_.back().lexer; }
  void open(FoundHeader source, std::optional<Place> from, bool is_main_file = false);
  bool run_directive();
  DirectiveLine take_line();
  Token take_macro_name();
  void expect_end(const Token& directive);
  void define(const Token& directive);
  void undefine(const Token& directive);
  void include(const Token& directive);
  void set_line(const Token& directive);
  void report(const Token& directive);
  void pragma(const Token& directive);
  void save_or_restore_macro(const Tokens& pragma);
  void ignore(const Token& directive);

  // conditionals.cpp
  void open_conditional(const Token& directive);
  void leave_branch(const Token& directive);
  bool enters_branch(const Token& directive);
  bool holds(const Token& directive);
  void skip_branch();

  State& state_;
  Headers headers_;
  Expander expander_;
  std::vector<OpenFile> files_;
  bool at_line_start_ = true;
  std::map<std::string_view, std::vector<Macro*>> saved_macros_;
};

}  // namespace wavesmith::cpp
