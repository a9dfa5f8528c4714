// Myers's shortest edit script, searched a bounded number of edits at a time, so that two unrelated
// functions take linear time and memory too.
#include "inspect/diff_lines.h"

#include <algorithm>
#include <unordered_map>

#include "support/format.h"

namespace wavesmith::inspect {
namespace {

using disassemble::Line;
using Lines = std::span<const Line>;

constexpr ptrdiff_t kMostEdits = 1024;
constexpr size_t kContext = 2;

/// An index into each version.
struct Pair {
  size_t before = 0;
  size_t after = 0;
};

/// One bounded search over lines that have been replaced by numbers.
class Search {
 public:
  Search(std::span<const size_t> before, std::span<const size_t> after)
      : before_(before), after_(after) {}

  /// Appends the equal lines on the way to the end, or to the furthest point found, and returns it.
  Pair run(Pair origin, std::vector<Pair>& matches) {
    ptrdiff_t best = 0;
    for (ptrdiff_t edits = 0; edits <= kMostEdits; ++edits) {
      best = extend(edits);
      const ptrdiff_t x = reach(edits, best);
      if (x == std::ssize(before_) && x - best == std::ssize(after_)) break;
    }
    const size_t first = matches.size();
    ptrdiff_t diagonal = best;
    for (ptrdiff_t edits = std::ssize(rows_) - 1; edits >= 0; --edits) {
      const auto [start, from] = arrive(edits, diagonal);
      for (ptrdiff_t x = reach(edits, diagonal); x-- > start;) {
        matches.push_back({origin.before + x, origin.after + x - diagonal});
      }
      diagonal = from;
    }
    std::reverse(matches.begin() + static_cast<ptrdiff_t>(first), matches.end());
    const ptrdiff_t x = reach(std::ssize(rows_) - 1, best);
    return {origin.before + x, origin.after + x - best};
  }

 private:
  static constexpr ptrdiff_t kNowhere = -1;

  /// How far into `before` so many edits get, on the diagonal where x - y is this.
  ptrdiff_t reach(ptrdiff_t edits, ptrdiff_t diagonal) const {
    return std::abs(diagonal) > edits ? kNowhere : rows_[edits][(diagonal + edits) / 2];
  }

  /// Where the last edit lands, and the diagonal that it came from.
  std::pair<ptrdiff_t, ptrdiff_t> arrive(ptrdiff_t edits, ptrdiff_t diagonal) const {
    if (edits == 0) return {0, 0};
    ptrdiff_t added = reach(edits - 1, diagonal + 1);
    ptrdiff_t removed = reach(edits - 1, diagonal - 1);
    if (added - diagonal > std::ssize(after_)) added = kNowhere;
    removed = removed == kNowhere || removed == std::ssize(before_) ? kNowhere : removed + 1;
    return added >= removed ? std::pair(added, diagonal + 1) : std::pair(removed, diagonal - 1);
  }

  /// Adds the row for one more edit, and returns the diagonal that got furthest.
  ptrdiff_t extend(ptrdiff_t edits) {
    rows_.emplace_back();
    ptrdiff_t best = 0;
    ptrdiff_t furthest = kNowhere;
    for (ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
      ptrdiff_t x = arrive(edits, diagonal).first;
      while (x != kNowhere && x < std::ssize(before_) && x - diagonal < std::ssize(after_) &&
             before_[x] == after_[x - diagonal]) {
        ++x;
      }
      rows_.back().push_back(x);
      if (x != kNowhere && 2 * x - diagonal > furthest) {
        furthest = 2 * x - diagonal;
        best = diagonal;
      }
    }
    return best;
  }

  std::span<const size_t> before_;
  std::span<const size_t> after_;
  std::vector<std::vector<ptrdiff_t>> rows_;
};

std::vector<Pair> match_texts(Lines before, Lines after) {
  std::unordered_map<std::string_view, size_t> numbers;
  const auto number = [&](Lines lines) {
    std::vector<size_t> result;
    for (const Line& line : lines) {
      result.push_back(numbers.try_emplace(line.text, numbers.size()).first->second);
    }
    return result;
  };
  const std::vector<size_t> left = number(before);
  const std::vector<size_t> right = number(after);
  std::vector<Pair> matches;
  for (Pair at; at.before < left.size() && at.after < right.size();) {
    at = Search(std::span(left).subspan(at.before), std::span(right).subspan(at.after))
             .run(at, matches);
  }
  return matches;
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

void append_line(std::string& out, char sign, const Line& line) {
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
