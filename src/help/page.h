// A page of help, which a terminal shows as plain text and an editor as Markdown.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavesmith::help {

/// Everything that is added is plain text: no character in it becomes markup.
class Page {
 public:
  using Row = std::vector<std::string>;

  void heading(std::string text);
  void paragraph(std::string text);

  /// Lines of assembly, or others that must keep their shape.
  void code(std::string lines);

  /// The first row names the columns. With no other row, nothing is added.
  void table(std::vector<Row> rows);

  void append(const Page& other);
  bool empty() const { return blocks_.empty(); }

  std::string text() const;
  std::string markdown() const;

 private:
  struct Block {
    enum class Kind : uint8_t { Heading, Paragraph, Code, Table };

    Kind kind;
    std::string text;
    std::vector<Row> rows;
  };

  std::vector<Block> blocks_;
};

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

/// Such as "1 cycle" or "4 cycles".
std::string counted(uint64_t count, std::string_view noun);

/// Of ASCII letters only.
std::string lower_case(std::string_view text);

}  // namespace wavesmith::help
