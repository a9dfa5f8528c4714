// A profile in words and tables. The page of `report` is made from the same parts.
#pragma once

#include "runner/profile.h"

namespace wavesmith::runner {

struct ProfileFact {
  std::string_view label;
  std::string text;
};

std::vector<ProfileFact> exact_facts(const Profile& profile);
std::vector<ProfileFact> estimated_facts(const Profile& profile);

/// The figures of a table, whose rows are instructions, lines or loops.
class ProfileColumns {
 public:
  enum class Detail : uint8_t { Brief, Full };

  static constexpr std::string_view kLegend =
      "Estimated: ~time is the share of all waves' time, and ~stall the cycles that one execution "
      "waits.";

  /// A column is left out if it would be empty for the whole kernel.
  ProfileColumns(const Profile& profile, Detail detail);

  std::vector<std::string> headings() const;
  std::vector<std::string> cells(const Profile::Counts& counts) const;

 private:
  const Profile& profile_;
  std::vector<size_t> shown_;
};

/// Each row's cells, right-aligned in columns, as one string.
std::vector<std::string> aligned(const std::vector<std::vector<std::string>>& rows);

/// For a table, in which one run of a loop is an iteration.
Profile::Counts by_iteration(const Profile& profile, const Profile::Loop& loop);

/// The instructions that stall most, worst first. Each is a place in Profile::instructions.
std::vector<size_t> longest_stalls(const Profile& profile);

/// "lds_wait" as "LDS wait".
std::string in_words(std::string_view name);

/// The facts, and then the tables.
std::string profile_text(const Profile& profile);

}  // namespace wavesmith::runner
