#include "assemble/functions/relaxation.h"

#include <algorithm>

#include "assemble/functions/import.h"
#include "lower/long_jumps.h"
#include "lower/waits/padding.h"
#include "support/bits.h"

namespace wavesmith::assemble::functions {
namespace {

using lower::Item;

constexpr int64_t kWord = 4;

/// Each long jump pushes other branches further out. So that a chain of them cannot take a round
/// each, later rounds also relax the branches that are nearly too long.
int64_t reach_in_words(unsigned round) {
  constexpr unsigned kExactRounds = 4;
  constexpr unsigned kLargestShift = 13;
  if (round <= kExactRounds) return INT16_MAX;
  return INT16_MAX - (int64_t{1} << std::min(2 * (round - kExactRounds) + 4, kLargestShift));
}

struct Branch {
  Run* run;
  size_t position;  ///< Among the items of the run.
  uint64_t label;   ///< Its offset in the section.
  bool still_reaches;
};

class Relaxation {
 public:
  Relaxation(Assembler& assembler, Recording& recording, const SgprLimit& limit,
             lower::Context& context, std::deque<lower::Routine>& plain)
      : as_(assembler), recording_(recording), limit_(limit), context_(context), plain_(plain) {}

  /// True if it has relaxed any.
  bool run_round(unsigned round) {
    recording_.lay_out();
    const std::vector<Branch> branches = find_far_branches(reach_in_words(round));
    if (branches.empty()) return false;
    import_plain_code(branches);

    std::vector<lower::Routine*> routines;
    std::map<const lower::Routine*, std::vector<lower::FarBranch>> by_routine;
    for (const auto& [run, position, label, still_reaches] : branches) {
      if (run->routine == nullptr) continue;
      std::vector<lower::FarBranch>& list = by_routine[run->routine];
      if (list.empty()) routines.push_back(run->routine);
      list.push_back({static_cast<Index>(&run->items[position] - run->routine->items.data()),
                      holds(*run->routine, label), still_reaches});
    }
    bool has_relaxed = false;
    for (lower::Routine* routine : routines) has_relaxed |= relax(*routine, by_routine[routine]);
    return has_relaxed;
  }

 private:
  /// On gfx10.1 a branch may yet get a nop after it.
  int64_t most_padding(const Run& run, uint64_t from, uint64_t to) const {
    if (!run.target.has(Feature::Branch3fBug)) return 0;
    const std::vector<uint64_t>& branches = branch_offsets_.at(run.section());
    return std::ranges::upper_bound(branches, std::max(from, to)) -
           std::ranges::lower_bound(branches, std::min(from, to));
  }

  template <typename Visit>
  void for_each_branch(Visit visit) {
    for (Run& run : recording_.runs()) {
      uint64_t offset = run.offset();
      for (size_t position = 0; position < run.items.size(); ++position) {
        const Item& item = run.items[position];
        if (item.fixup.kind == FixupKind::Branch16) visit(run, position, offset);
        offset += item.instruction.size;
      }
    }
  }

  std::vector<Branch> find_far_branches(int64_t reach) {
    branch_offsets_.clear();
    for_each_branch([&](const Run& run, size_t, uint64_t offset) {
      if (run.target.has(Feature::Branch3fBug)) branch_offsets_[run.section()].push_back(offset);
    });
    for (auto& [section, offsets] : branch_offsets_) std::ranges::sort(offsets);
    std::vector<Branch> branches;
    for_each_branch([&](Run& run, size_t position, uint64_t offset) {
      const Item& item = run.items[position];
      if (item.is_generated() || item.cannot_be_relaxed) return;
      const auto label = offset_of_label(as_.expressions(), *item.fixup.value, run.section());
      if (!label) return;
      const int64_t words = (static_cast<int64_t>(*label - offset) - kWord) / kWord;
      const int64_t room = reach - most_padding(run, offset, *label);
      if (words > room || words < -room - 1) {
        branches.push_back({&run, position, *label, fits_signed(words, 16)});
      }
    });
    return branches;
  }

  void import_plain_code(std::span<const Branch> branches) {
    const auto is_plain = [](const Branch& branch) { return branch.run->routine == nullptr; };
    if (std::ranges::none_of(branches, is_plain)) return;
    Image image(as_, recording_);
    Importer importer(image, recording_, as_.reporter());
    for (const Branch& branch : branches) {
      const CodeRange* range =
          is_plain(branch) ? image.plain_range_at(image.address_of(*branch.run)) : nullptr;
      if (range == nullptr) continue;
      lower::Routine& routine = plain_.emplace_back(importer.routine_of(*range));
      limits_[&routine] = limit_(*range);
      recording_.follow(routine);
    }
  }

  bool holds(const lower::Routine& routine, uint64_t offset) const {
    const std::span<const Run> runs = recording_.runs();
    return offset >= runs[routine.runs.front()].offset() &&
           offset < runs[routine.runs.back()].gap.after->offset;
  }

  bool relax(lower::Routine& routine, std::span<const lower::FarBranch> branches) {
    if (!add_long_jumps(routine, branches, limits_[&routine], context_)) return false;
    as_.reporter().attempt(routine.items.front().where,
                           [&] { add_waits_and_nops(routine, context_); });
    recording_.follow(routine);
    return true;
  }

  Assembler& as_;
  Recording& recording_;
  const SgprLimit& limit_;
  lower::Context& context_;
  std::deque<lower::Routine>& plain_;
  std::map<const lower::Routine*, std::optional<unsigned>> limits_;
  std::map<uint32_t, std::vector<uint64_t>> branch_offsets_;  ///< By section.
};

}  // namespace

void relax_branches(Assembler& assembler, Recording& recording, const SgprLimit& limit,
                    lower::Context& context, std::deque<lower::Routine>& plain) {
  Relaxation relaxation(assembler, recording, limit, context, plain);
  for (unsigned round = 1; relaxation.run_round(round); ++round) {
  }
}

}  // namespace wavesmith::assemble::functions
