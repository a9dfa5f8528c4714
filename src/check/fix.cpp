// Fixes source in rounds. Each round applies the remedies of the first rule set that has any, since
// they may also fix what later sets found, and then checks the result again.
#include <algorithm>
#include <map>

#include "check/source.h"

namespace wavesmith::check {
namespace {

/// A round handles one rule set, or one more expansion of a macro that needs a stronger remedy.
constexpr unsigned kMostRounds = 64;

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// A source line with its line ending, and the remedies inserted before its statement.
struct DraftLine {
  std::string_view text;
  size_t statement = 0;
  std::vector<std::string> remedies;
};

size_t skip_blanks(std::string_view text, size_t from) {
  return std::min(text.find_first_not_of(kBlanks, from), text.size());
}

size_t after_labels(std::string_view text) {
  for (size_t start = skip_blanks(text, 0);;) {
    const size_t end = text.find_first_of(" \t:;/", start);
    if (end == std::string_view::npos || text[end] != ':') return start;
    start = skip_blanks(text, end + 1);
  }
}

class Draft {
 public:
  explicit Draft(std::string_view text) {
    if (text.starts_with(kByteOrderMark)) mark_ = kByteOrderMark;
    text.remove_prefix(mark_.size());
    while (!text.empty()) {
      const size_t end = std::min(text.find_first_of("\r\n"), text.size());
      const std::string_view ending = text.substr(end, text.substr(end, 2) == "\r\n" ? 2 : 1);
      if (lines_.empty() && !ending.empty()) newline_ = ending;
      lines_.push_back({text.substr(0, end + ending.size())});
      text.remove_prefix(lines_.back().text.size());
    }
  }

  std::vector<DraftLine>& lines() { return lines_; }

  /// The fixed text. Also records where each of its lines came from, for `apply`.
  std::string text() {
    std::string text(mark_);
    origins_.clear();
    for (size_t index = 0; index < lines_.size(); ++index) {
      const DraftLine& line = lines_[index];
      // A label stays ahead of the remedy, so that a branch to it is covered too.
      const std::string_view lead = line.text.substr(0, line.statement);
      const std::string_view indent = indent_after(lead);
      text += lead;
      for (size_t slot = 0; slot < line.remedies.size(); ++slot) {
        text.append(line.remedies[slot]).append(newline_).append(indent);
        origins_.push_back({index, slot});
      }
      text += line.text.substr(line.statement);
      origins_.push_back({index, line.remedies.size()});
    }
    return text;
  }

  /// If the expansions of one line need different remedies, each round applies one of them.
  void apply(const std::vector<Insertion>& insertions) {
    const size_t pass = std::ranges::min(insertions, {}, &Insertion::pass).pass;
    std::map<uint32_t, const Insertion*, std::greater<>> chosen;
    for (const Insertion& insertion : insertions) {
      if (insertion.pass == pass) chosen.emplace(insertion.line, &insertion);
    }
    for (const auto& [number, insertion] : chosen) {
      auto [index, slot] = origins_.at(number - 1);
      DraftLine& line = lines_[index];
      if (line.remedies.empty()) line.statement = statement_start(line.text, insertion->column);
      for (std::string_view rest = insertion->text; !rest.empty();) {
        const std::string_view remedy = rest.substr(0, rest.find('\n'));
        line.remedies.emplace(line.remedies.begin() + static_cast<ptrdiff_t>(slot++), remedy);
        rest.remove_prefix(std::min(remedy.size() + 1, rest.size()));
      }
    }
  }

 private:
  struct Origin {
    size_t line;
    size_t slot;  ///< Index into its remedies; one past the last is the statement itself.
  };

  std::string_view mark_;
  std::string_view newline_ = "\n";
  std::vector<DraftLine> lines_;
  std::vector<Origin> origins_;
};

std::string_view mnemonic_of(std::string_view remedy) { return remedy.substr(0, remedy.find(' ')); }

/// Removes waits that a later, stronger one made unnecessary. Each attempt costs a full check.
template <typename Check>
void drop_superseded(Draft& draft, Repair& repair, Check check) {
  unsigned tries = 0;
  for (DraftLine& line : draft.lines()) {
    for (size_t slot = line.remedies.size(); slot-- > 1 && tries < kMostRounds;) {
      const auto earlier = line.remedies.begin() + static_cast<ptrdiff_t>(slot - 1);
      if (mnemonic_of(*earlier) != mnemonic_of(line.remedies[slot])) continue;
      ++tries;
      const std::vector<std::string> all = line.remedies;
      line.remedies.erase(earlier);
      if (Repair leaner = check(); leaner.outcome.faults.size() <= repair.outcome.faults.size()) {
        repair = std::move(leaner);
      } else {
        line.remedies = all;
      }
    }
  }
}

}  // namespace

size_t statement_start(std::string_view line, uint32_t column) {
  return column != 0 ? column - 1 : after_labels(line);
}

std::string_view indent_after(std::string_view lead) {
  return skip_blanks(lead, 0) == lead.size() ? lead : "\t";
}

Repair fix_source(const InputFile& source, const assemble::Options& assembly,
                  const Options& options) {
  Draft draft(source.text());
  const auto check = [&] {
    Repair repair{.text = draft.text()};
    repair.outcome =
        check_source(InputFile::copy_of(source.name(), repair.text), assembly, options);
    return repair;
  };
  Repair repair = check();
  for (unsigned round = 0; round < kMostRounds && !repair.outcome.insertions.empty(); ++round) {
    draft.apply(repair.outcome.insertions);
    repair = check();
  }
  if (repair.outcome.assembly.succeeded) drop_superseded(draft, repair, check);
  for (const DraftLine& line : draft.lines()) repair.inserted += line.remedies.size();
  return repair;
}

}  // namespace wavesmith::check
