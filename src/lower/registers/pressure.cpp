#include "lower/registers/pressure.h"

#include <algorithm>
#include <numeric>

#include "support/format.h"

namespace wavesmith::lower {
namespace {

bool is_in_file(const Routine& routine, Variable variable, RegisterFile file) {
  if (is_named(variable))
    return routine.declaration->names.tuple_of(element_of(variable)).file == file;
  return variable - first_register(file) < file_size(*routine.target.processor, file);
}

/// Neighbouring variables that a message can write as one.
struct Run {
  Variable first;
  unsigned count;
};

bool continues(const Names& names, const Run& run, Variable next) {
  if (run.first + run.count != next || is_named(run.first) != is_named(next)) return false;
  return !is_named(next) || names.name_of(element_of(next)) == names.name_of(element_of(run.first));
}

/// For how many items after this one reusing the operand's register would risk a hazard.
unsigned margin_after(const Routine& routine, Index index, const Use& use) {
  constexpr unsigned kAfterMatrix = 16;
  constexpr unsigned kAfterStore = 2;
  constexpr unsigned kLongestClause = 16;
  const Shape& shape = routine.items[index].instruction.shape();
  if (shape.is(Trait::Matrix)) return use.writes != 0 || use.is(Field::Src2) ? kAfterMatrix : 0;
  if (!shape.is(Trait::Vmem, Trait::ScalarMemory) || use.reads == 0) return 0;

  // With xnack a run of memory instructions is replayed as a whole, from its sources.
  const Trait unit = shape.is(Trait::Vmem) ? Trait::Vmem : Trait::ScalarMemory;
  const auto is_in_run = [&](Index other) {
    return other < routine.items.size() && routine.items[other].instruction.shape().is(unit);
  };
  unsigned margin = 0;
  while (margin < kLongestClause && is_in_run(index + margin + 1)) ++margin;
  return shape.is(Trait::Store) ? std::max(margin, kAfterStore)
                                : margin + (margin != 0 || is_in_run(index - 1) ? 1 : 0);
}

}  // namespace

std::vector<unsigned> find_pressure(const Routine& routine, const LiveRanges& ranges,
                                    RegisterFile file) {
  std::vector<unsigned> pressure(read_point(routine.items.size()) + 1);
  for (Variable variable = 0; variable < variable_of(routine.declaration->names.element_count());
       ++variable) {
    if (!is_in_file(routine, variable, file)) continue;
    for (const auto [start, end] : ranges[variable]) {
      ++pressure[start];
      --pressure[end];
    }
  }
  std::partial_sum(pressure.begin(), pressure.end(), pressure.begin());
  return pressure;
}

std::string list_live(const Routine& routine, const LiveRanges& ranges,
                      std::span<const RegisterFile> files, ProgramPoint point) {
  constexpr size_t kMostListed = 300;
  const Names& names = routine.declaration->names;
  std::vector<Run> runs;
  for (Variable variable = 0; variable < variable_of(names.element_count()); ++variable) {
    const auto holds_it = [&](RegisterFile file) { return is_in_file(routine, variable, file); };
    if (!ranges.is_live(variable, point) || std::ranges::none_of(files, holds_it)) continue;
    if (is_named(variable) && names.name_of(element_of(variable)) == nullptr) continue;
    if (runs.empty() || !continues(names, runs.back(), variable)) runs.push_back({variable, 0});
    ++runs.back().count;
  }
  std::ranges::stable_sort(runs, std::greater(), &Run::count);
  std::string text;
  for (const auto& [first, count] : std::span(runs).first(std::min(runs.size(), kMostListed))) {
    if (!text.empty()) text += ", ";
    if (!is_named(first)) {
      text += analysis::register_name(*routine.target.processor, first, count);
      continue;
    }
    text += names.text_of(element_of(first), count);
    const bool is_whole_tuple = count > 1 && count == names.name_of(element_of(first))->count;
    if (is_whole_tuple) text += strformat("[0:{}]", count - 1);
  }
  if (runs.size() > kMostListed) text += strformat(", and {} more", runs.size() - kMostListed);
  return text;
}

LiveIntervals find_hazard_margins(const Routine& routine, const Uses& uses,
                                  const LiveRanges& ranges, RegisterFile file,
                                  std::vector<unsigned> pressure) {
  const unsigned peak = std::ranges::max(pressure);
  LiveIntervals margins;
  for (Index item = 0; item < uses.item_count(); ++item) {
    if (!routine.items[item].instruction.shape().is(Trait::Matrix, Trait::Vmem,
                                                    Trait::ScalarMemory))
      continue;
    for (const Use& use : uses[item]) {
      if (use.is_implicit || !is_in_file(routine, use.first, file)) continue;
      const ProgramPoint start = write_point(item) + (use.writes != 0 ? 1 : 0);
      const ProgramPoint wanted = std::min<ProgramPoint>(
          read_point(item + 1 + margin_after(routine, item, use)), pressure.size() - 1);
      if (wanted == read_point(item + 1)) continue;
      for (Variable variable = use.first; variable < use.end(); ++variable) {
        ProgramPoint end = start;
        while (end < wanted && pressure[end] < peak && !ranges.is_live(variable, end)) {
          ++pressure[end++];
        }
        if (end > start) margins.push_back({variable, {start, end}});
      }
    }
  }
  return margins;
}

}  // namespace wavesmith::lower
