#include "runner/profile_text.h"

#include <algorithm>
#include <numeric>

#include "support/demangle.h"
#include "support/printable.h"

namespace wavesmith::runner {
namespace {

using namespace execute::profile;
using Row = std::vector<std::string>;

constexpr size_t kWidestName = 40;

struct Column {
  enum class Form : uint8_t { Count, Mean, ShareOfCycles };

  std::string_view heading;
  Form form;
  ProfileColumns::Detail detail;
  uint64_t Counts::* count;
  uint64_t Counts::* second = nullptr;  ///< What a mean is over, or what is added to a count.
};

constexpr auto kColumns = [] {
  using enum Column::Form;
  using enum ProfileColumns::Detail;
  return std::to_array<Column>({
      {"~time", ShareOfCycles, Brief, &Counts::issue_cycles},
      {"~stall", Mean, Brief, &Counts::stall_cycles, &Counts::executions},
      {"runs", Count, Brief, &Counts::executions},
      {"lanes", Mean, Brief, &Counts::active_lanes, &Counts::vector_executions},
      {"operations", Count, Full, &Counts::vector_operations, &Counts::matrix_operations},
      {"bytes", Count, Full, &Counts::bytes_read, &Counts::bytes_written},
      {"cache-lines", Count, Brief, &Counts::cache_lines},
      {"LDS-bytes", Count, Full, &Counts::lds_bytes_read, &Counts::lds_bytes_written},
      {"conflicts", Count, Brief, &Counts::bank_conflicts},
  });
}();

double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string percent(double share) { return strformat("{:.1f}%", 100 * share); }

/// Empty for zero, which leaves the figures that matter easy to see.
std::string cell(const Column& column, const Counts& counts, const Counts& total) {
  const uint64_t first = counts.*column.count;
  const uint64_t second = column.second == nullptr ? 0 : counts.*column.second;
  switch (column.form) {
    case Column::Form::Count: return first + second == 0 ? "" : std::to_string(first + second);
    case Column::Form::Mean: return first == 0 ? "" : strformat("{:.1f}", ratio(first, second));
    default: return percent(ratio(counts.cycles(), total.cycles()));
  }
}

std::string counted(uint64_t count, std::string_view noun) {
  return strformat("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// The largest first, and none that is zero.
std::string shares_text(std::span<const std::string_view> names, std::span<const double> shares) {
  std::vector<size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t index) { return shares[index]; });
  std::string text;
  for (const size_t index : order) {
    if (shares[index] == 0) break;
    text += strformat("{}{} {}", text.empty() ? "" : ", ", in_words(names[index]),
                      percent(shares[index]));
  }
  return text.empty() ? "none" : text;
}

std::string assumed_text(const Assumptions& assumed) {
  std::string text;
  for (const AssumptionName& known : kAssumptionNames)
    text += strformat("{}{}={}", text.empty() ? "" : ", ", known.name, assumed.*known.member);
  return text;
}

std::string facts_text(std::string_view title, std::span<const ProfileFact> facts) {
  std::string text = strformat("\n{}\n", title);
  for (const auto& [label, fact] : facts) text += strformat("  {:<13} {}\n", label, fact);
  return text;
}

std::string line_text(const Profile::LineCounts& line) {
  const std::string_view file = *line.file;
  return strformat("{}:{}", printable(abbreviated(file.substr(file.rfind('/') + 1), kWidestName)),
                   line.number);
}

/// The function is named only if several have run.
std::string place_text(const Profile& profile, const Profile::Instruction& at) {
  const bool is_alone = profile.instructions.front().symbol == profile.instructions.back().symbol;
  const std::string name = at.symbol && !is_alone ? abbreviated(*at.symbol, kWidestName) : "";
  return strformat("{}+{:#x}", printable(name), at.offset);
}

/// Figures, and then a place and some text, both left-aligned.
class Table {
 public:
  explicit Table(const Profile& profile)
      : profile_(profile), columns_(profile, ProfileColumns::Detail::Full) {}

  void add(const Counts& counts, std::string place, std::string text) {
    figures_.push_back(columns_.cells(counts));
    width_ = std::max(width_, place.size());
    labels_.emplace_back(std::move(place), std::move(text));
  }

  void add(const Counts& counts, const Profile::Instruction& at, std::string text) {
    const std::string line = at.line ? " " + line_text(profile_.lines[*at.line]) : "";
    add(counts, place_text(profile_, at) + line, std::move(text));
  }

  /// Empties it. A table without rows is left out.
  std::string take(std::string_view title) {
    if (labels_.empty()) return {};
    figures_.insert(figures_.begin(), columns_.headings());
    const std::vector<std::string> rows = aligned(figures_);
    std::string text = strformat("\n{}\n  {}\n", title, rows[0]);
    for (size_t row = 0; row < labels_.size(); ++row) {
      text += strformat("  {}  {:<{}}  {}\n", rows[row + 1], labels_[row].first, width_,
                        labels_[row].second);
    }
    figures_.clear();
    labels_.clear();
    width_ = 0;
    return text;
  }

 private:
  const Profile& profile_;
  ProfileColumns columns_;
  std::vector<Row> figures_;
  std::vector<std::pair<std::string, std::string>> labels_;
  size_t width_ = 0;
};

std::string tables_text(const Profile& profile) {
  Table table(profile);
  const auto add_instruction = [&](const Profile::Instruction& instruction) {
    table.add(instruction.counts, instruction, instruction.text);
  };
  const auto lines_text = [&](std::span<const Profile::LineCounts> lines, std::string_view title) {
    for (const Profile::LineCounts& line : lines)
      table.add(line.counts, line_text(line),
                "from " + place_text(profile, profile.instructions[line.first]));
    return table.take(title);
  };
  for (const size_t index : longest_stalls(profile)) add_instruction(profile.instructions[index]);
  std::string text = table.take("Longest stalls");
  for (const Profile::Loop& loop : profile.loops) {
    table.add(by_iteration(profile, loop), profile.instructions[loop.header],
              strformat("depth {}", loop.depth));
  }
  text += table.take("Loops");
  text += lines_text(profile.expansions, "Macro calls and includes");
  // Where each line is one instruction, the next table says it all.
  if (profile.lines.size() < profile.instructions.size())
    text += lines_text(profile.lines, "Lines");
  std::ranges::for_each(profile.instructions, add_instruction);
  return text + table.take("Instructions");
}

}  // namespace

std::vector<ProfileFact> exact_facts(const Profile& profile) {
  const Counts& total = profile.total;
  return {
      {"Launch", strformat("{} of {}", counted(profile.groups, "workgroup"),
                           counted(profile.group_waves, "wave"))},
      {"Instructions",
       strformat("{}, of which {} run per lane; {:.1f} of {} lanes active on average",
                 total.executions, total.vector_executions,
                 ratio(total.active_lanes, total.vector_executions), profile.target.wave_size())},
      {"Operations", strformat("{} matrix; {} vector, of which {} float", total.matrix_operations,
                               total.vector_operations, total.float_operations)},
      {"Memory", strformat("{} bytes read, {} written; {} touched", total.bytes_read,
                           total.bytes_written, counted(total.cache_lines, "cache line"))},
      {"LDS", strformat("{} bytes read, {} written; {} of {} passes are bank conflicts",
                        total.lds_bytes_read, total.lds_bytes_written, total.bank_conflicts,
                        total.lds_passes)},
  };
}

std::vector<ProfileFact> estimated_facts(const Profile& profile) {
  const Estimate& estimate = profile.estimate;
  return {
      {"Cycles", strformat("{} for {} on {}", estimate.cycles,
                           counted(estimate.assumed.workgroups, "workgroup"),
                           counted(estimate.assumed.compute_units, "compute unit"))},
      {"Bound by", in_words(estimate.bound)},
      {"Unit use", shares_text(kUnitNames, estimate.unit_use)},
      {"Wave time", shares_text(kActivityNames, estimate.wave_time)},
      {"Occupancy", strformat("{} at a time on {} SIMDs; room for {}, limited by {}",
                              counted(estimate.resident_groups, "workgroup"), estimate.simds,
                              estimate.room, estimate.room_limit)},
      {"Simulated",
       strformat("{} of {}", estimate.sampled_groups, counted(profile.groups, "workgroup"))},
      {"Assumed", assumed_text(estimate.assumed)},
  };
}

ProfileColumns::ProfileColumns(const Profile& profile, Detail detail) : profile_(profile) {
  for (size_t index = 0; index < kColumns.size(); ++index) {
    const Column& column = kColumns[index];
    if (column.detail <= detail && !cell(column, profile.total, profile.total).empty())
      shown_.push_back(index);
  }
}

std::vector<std::string> ProfileColumns::headings() const {
  Row row;
  for (const size_t index : shown_) row.emplace_back(kColumns[index].heading);
  return row;
}

std::vector<std::string> ProfileColumns::cells(const Counts& counts) const {
  Row row;
  for (const size_t index : shown_) row.push_back(cell(kColumns[index], counts, profile_.total));
  return row;
}

std::vector<std::string> aligned(const std::vector<Row>& rows) {
  std::vector<std::string> lines(rows.size());
  for (size_t column = 0; column < rows.front().size(); ++column) {
    size_t width = 0;
    for (const Row& row : rows) width = std::max(width, row[column].size());
    for (size_t row = 0; row < rows.size(); ++row)
      lines[row] += strformat("{:>{}}", rows[row][column], width + (column == 0 ? 0 : 2));
  }
  return lines;
}

Counts by_iteration(const Profile& profile, const Profile::Loop& loop) {
  Counts counts = loop.counts;
  counts.executions = profile.instructions[loop.header].counts.executions;
  return counts;
}

std::vector<size_t> longest_stalls(const Profile& profile) {
  constexpr size_t kShown = 8;
  const auto stall = [&](size_t index) { return profile.instructions[index].counts.stall_cycles; };
  std::vector<size_t> worst;
  for (size_t index = 0; index < profile.instructions.size(); ++index) {
    if (stall(index) == 0) continue;
    worst.insert(std::ranges::upper_bound(worst, stall(index), std::greater(), stall), index);
    if (worst.size() > kShown) worst.pop_back();
  }
  return worst;
}

std::string in_words(std::string_view name) {
  std::string words(name);
  std::ranges::replace(words, '_', ' ');
  if (name.starts_with("lds")) return "LDS" + words.substr(3);
  if (name.starts_with("alu")) return "ALU" + words.substr(3);
  return words;
}

std::string profile_text(const Profile& profile) {
  return strformat(
      "Profile of {} on {}\n{}{}\n{}\n{}", printable(demangle(profile.kernel)),
      profile.target.processor->name(), facts_text("Exact counts", exact_facts(profile)),
      facts_text("Estimate, from a model and not from a GPU", estimated_facts(profile)),
      ProfileColumns::kLegend, tables_text(profile));
}

}  // namespace wavesmith::runner
