#include "inspect/diff_lines.h"

#include <algorithm>
#include <unordered_map>

#include "support/alignment.h"
#include "support/format.h"

namespace wavesmith::inspect {
namespace {

using alignment::Pair;
using disassemble::TextLine;
using Lines = std::span<const TextLine>;

constexpr size_t kContext = 2;

std::vector<Pair> match_texts(Lines before, Lines after) {
  std::unordered_map<std::string_view, size_t> numbers;
  const auto number = [&](Lines lines) {
    std::vector<uint64_t> result;
    for (const TextLine& line : lines) {
      result.push_back(numbers.try_emplace(line.text, numbers.size()).first->second);
    }
    return result;
  };
  const std::vector<uint64_t> left = number(before);
  return alignment::common_subsequence(left, number(after));
}

/// Two targets correspond if the same matched line is the first at or after each.
std::vector<Pair> without_retargeted(const std::vector<Pair>& matches, Lines before, Lines after) {
  const auto landing = [&](Lines lines, size_t Pair::* side, const Pair& match) {
    return std::ranges::lower_bound(matches, lines[match.*side].target.value_or(0), {},
                                    [&](const Pair& pair) { return lines[pair.*side].offset; });
  };
  std::vector<Pair> kept;
  std::ranges::copy_if(matches, std::back_inserter(kept), [&](const Pair& match) {
    return !before[match.before].target ||
           landing(before, &Pair::before, match) == landing(after, &Pair::after, match);
  });
  return kept;
}

void append_line(std::string& out, char sign, const TextLine& line) {
  std::string text = line.text;
  if (const size_t at = text.find(disassemble::kInnerTarget); at != text.npos && line.target) {
    text.replace(at, disassemble::kInnerTarget.size(), strformat("<+{:#x}>", *line.target));
  }
  out += strformat("{} {:6x}  {}\n", sign, line.offset, text);
}

}  // namespace

std::string diff_lines(Lines before, Lines after) {
  std::vector<Pair> matches = without_retargeted(match_texts(before, after), before, after);
  matches.push_back({before.size(), after.size()});
  std::string out;
  Pair next;           // Past the last match.
  size_t unshown = 0;  // The first line of `after` that has not been printed or passed over.
  const auto show_up_to = [&](size_t end) {
    for (; unshown < end; ++unshown) append_line(out, ' ', after[unshown]);
  };
  for (const Pair& match : matches) {
    if (match.before != next.before || match.after != next.after) {
      if (!out.empty()) show_up_to(std::min(unshown + kContext, next.after));
      if (unshown + kContext < next.after) {
        if (!out.empty()) out += "     ...\n";
        unshown = next.after - kContext;
      }
      show_up_to(next.after);
      for (size_t i = next.before; i < match.before; ++i) append_line(out, '-', before[i]);
      for (; unshown < match.after; ++unshown) append_line(out, '+', after[unshown]);
    }
    next = {match.before + 1, match.after + 1};
  }
  if (!out.empty()) show_up_to(std::min(unshown + kContext, after.size()));
  return out;
}

}  // namespace wavesmith::inspect
