#include "lower/placed_name.h"

#include <charconv>
#include <optional>

#include "support/format.h"
#include "syntax/cursor.h"

namespace wavesmith::lower {
namespace {

namespace reg = analysis::reg;

/// A register or range in a message, as analysis::register_name writes it.
struct Mention {
  analysis::Register first;
  unsigned count;
  size_t length;
};

std::optional<Mention> mention_at(std::string_view text) {
  const size_t file = std::string_view("sva").find(text[0]);
  if (file == std::string_view::npos || text.size() < 2) return std::nullopt;
  const bool is_range = text[1] == '[';
  unsigned first = 0;
  auto read = std::from_chars(text.begin() + (is_range ? 2 : 1), text.end(), first);
  unsigned last = first;
  if (is_range && read.ptr != text.end()) read = std::from_chars(read.ptr + 1, text.end(), last);
  const size_t length = read.ptr - text.begin() + (is_range ? 1 : 0);
  if (read.ec != std::errc() || last < first || last >= reg::kAgpr - reg::kVgpr ||
      (length < text.size() && (is_letter(text[length]) || text[length] == '_'))) {
    return std::nullopt;
  }
  constexpr analysis::Register kFirsts[] = {0, reg::kVgpr, reg::kAgpr};
  return Mention{static_cast<analysis::Register>(kFirsts[file] + first), last - first + 1, length};
}

}  // namespace

std::string PlacedName::text() const {
  if (count == size) return name;
  if (count == 1) return strformat("{}[{}]", name, offset);
  return strformat("{}[{}:{}]", name, offset, offset + count - 1);
}

std::string describe_places(const Processor& processor, std::span<const PlacedName> names) {
  std::string text;
  for (const PlacedName& name : names) {
    text += strformat("{}{} = {}", text.empty() ? "" : ", ", name.text(),
                      analysis::register_name(processor, name.first(), name.count));
  }
  return text;
}

std::string name_for(std::span<const PlacedName> names, analysis::Register first, unsigned count) {
  for (const PlacedName& name : names) {
    if (first < name.first() || first + count > name.first() + name.count) continue;
    return PlacedName{name.name, name.start, name.size, unsigned{first} - name.start, count}.text();
  }
  return {};
}

std::string with_names(std::string_view message, std::span<const PlacedName> names) {
  if (names.empty()) return std::string(message);
  std::string text;
  while (!message.empty()) {
    const bool starts_word = text.empty() || !continues_identifier(text.back());
    const std::optional<Mention> mention = starts_word ? mention_at(message) : std::nullopt;
    const std::string name = mention ? name_for(names, mention->first, mention->count) : "";
    const std::string_view passed = message.substr(0, mention ? mention->length : 1);
    text += name.empty() ? std::string(passed) : strformat("{} ({})", name, passed);
    message.remove_prefix(passed.size());
  }
  return text;
}

}  // namespace wavesmith::lower
