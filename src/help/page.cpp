#include "help/page.h"

#include <algorithm>

#include "support/format.h"
#include "syntax/cursor.h"

namespace wavesmith::help {
namespace {

constexpr size_t kLineWidth = 100;
constexpr size_t kIndent = 2;

/// Breaks the text at blanks. It starts in column `indent`, and so do its further lines.
std::string wrapped(std::string_view text, size_t indent) {
  constexpr size_t kNarrowest = 30;
  const size_t room = std::max(kLineWidth - std::min(indent, kLineWidth), kNarrowest);
  std::string lines;
  while (text.size() > room) {
    const size_t blank = text.rfind(' ', room);
    if (blank == text.npos) break;
    lines.append(text.substr(0, blank)).append("\n").append(indent, ' ');
    text.remove_prefix(blank + 1);
  }
  return lines.append(text);
}

std::string indented(std::string_view lines) {
  std::string text(kIndent, ' ');
  for (const char c : lines) text.append(1, c).append(c == '\n' ? kIndent : 0, ' ');
  return text + '\n';
}

std::string text_table(std::span<const Page::Row> rows) {
  constexpr size_t kGap = 2;
  std::vector<size_t> widths(rows[0].size());
  for (const Page::Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Page::Row& row : rows) {
    std::string line(kIndent, ' ');
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      line.append(row[i]).append(widths[i] + kGap - row[i].size(), ' ');
    }
    line += wrapped(row.back(), line.size());
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

/// An underscore within a word is no markup, and is left alone so that names stay searchable.
std::string escaped(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|~&#!$";
  const auto is_in_word = [&](size_t at) {
    return at < text.size() && (is_letter(text[at]) || is_digit(text[at]));
  };
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool joins_word = text[at] == '_' && is_in_word(at - 1) && is_in_word(at + 1);
    if (!joins_word && kMarkup.find(text[at]) != kMarkup.npos) plain += '\\';
    plain += text[at] == '\n' || text[at] == '\r' ? ' ' : text[at];
  }
  return plain;
}

/// The fence is longer than any run of backticks in the code.
std::string fenced(std::string_view code) {
  size_t longest = 2;
  size_t run = 0;
  for (const char c : code) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return strformat("{0}amdgpu\n{1}\n{0}\n", std::string(longest + 1, '`'), code);
}

std::string markdown_table(std::span<const Page::Row> rows) {
  std::string text;
  for (const Page::Row& row : rows) {
    for (const std::string& cell : row) text += strformat("| {} ", escaped(cell));
    text += "|\n";
    if (&row != rows.data()) continue;
    for (size_t i = 0; i < row.size(); ++i) text += "|---";
    text += "|\n";
  }
  return text;
}

}  // namespace

void Page::heading(std::string text) { blocks_.push_back({Block::Kind::Heading, std::move(text)}); }

void Page::paragraph(std::string text) {
  if (!text.empty()) blocks_.push_back({Block::Kind::Paragraph, std::move(text)});
}

void Page::code(std::string lines) {
  while (lines.ends_with('\n')) lines.pop_back();
  if (!lines.empty()) blocks_.push_back({Block::Kind::Code, std::move(lines)});
}

void Page::table(std::vector<Row> rows) {
  if (rows.size() > 1) blocks_.push_back({Block::Kind::Table, {}, std::move(rows)});
}

void Page::append(const Page& other) {
  blocks_.insert(blocks_.end(), other.blocks_.begin(), other.blocks_.end());
}

std::string Page::text() const {
  std::string text;
  bool needs_gap = false;
  for (const Block& block : blocks_) {
    if (needs_gap) text += '\n';
    needs_gap = block.kind != Block::Kind::Heading;
    switch (block.kind) {
      case Block::Kind::Heading: text += block.text + '\n'; break;
      case Block::Kind::Paragraph: text += indented(wrapped(block.text, 0)); break;
      case Block::Kind::Code: text += indented(block.text); break;
      case Block::Kind::Table: text += text_table(block.rows); break;
    }
  }
  return text;
}

std::string Page::markdown() const {
  std::string text;
  for (const Block& block : blocks_) {
    if (!text.empty()) text += '\n';
    switch (block.kind) {
      case Block::Kind::Heading: text += strformat("### {}\n", escaped(block.text)); break;
      case Block::Kind::Paragraph: text += escaped(block.text) + '\n'; break;
      case Block::Kind::Code: text += fenced(block.text); break;
      case Block::Kind::Table: text += markdown_table(block.rows); break;
    }
  }
  return text;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator) += part;
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return strformat("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = is_letter(c) ? static_cast<char>(c | ' ') : c;
  return lower;
}

}  // namespace wavesmith::help
