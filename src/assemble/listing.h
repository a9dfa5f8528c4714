// The text output: the source with its macros, repeats, includes and conditionals worked out, and
// its instructions in their canonical spelling. It assembles to the same object.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assemble/budget.h"
#include "syntax/expression_tree.h"
#include "syntax/instruction_parser.h"

namespace wavesmith::assemble {

class Listing {
 public:
  Listing(bool show_encoding, Budget& budget) : show_encoding_(show_encoding), budget_(budget) {}

  /// Exactly this text, and a newline.
  void line(std::string_view text);

  void directive(std::string_view name, std::string_view operands = {});
  void label(const Symbol& label);
  void assignment(const Symbol& symbol);
  void instruction(const Target& target, const ParsedInstruction& parsed,
                   std::string_view comment = {});

  /// Room for lines that are written later. Gives its number.
  size_t open_gap();
  bool is_right_after(size_t gap) const { return gaps_[gap].position == text_.size(); }

  /// What `write` lists goes into the gap.
  template <typename Write>
  void fill_gap(size_t gap, Write write) {
    close_gap();  // An error may have left one open.
    text_.swap(gaps_[gap].text);
    open_ = gap;
    write();
    close_gap();
  }

  std::string take_text();

 private:
  struct Gap {
    size_t position;
    std::string text;
  };

  void close_gap();
  void start_comment(size_t line_start);
  void append_encoding(const ParsedInstruction& parsed, std::string_view symbolic,
                       size_t line_start);

  std::string text_;
  std::vector<Gap> gaps_;
  std::optional<size_t> open_;  ///< The gap whose text has changed places with `text_`.
  bool show_encoding_;
  Budget& budget_;
};

}  // namespace wavesmith::assemble
