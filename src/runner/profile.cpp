#include "runner/profile.h"

#include <algorithm>
#include <map>

#include "analysis/loops.h"
#include "codec/decoder.h"
#include "program/line_table.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::runner {
namespace {

using analysis::Index;
using analysis::kNoIndex;
using program::Program;
using program::Routine;

/// A file's name and a line's number.
using LineKey = std::pair<std::string, uint32_t>;
using InstructionsOfLines = std::map<LineKey, std::vector<size_t>>;

/// Gives the routines that have run.
std::vector<const Routine*> list_instructions(const Program& program,
                                              const execute::profile::Results& results,
                                              Profile& profile) {
  std::vector<const Routine*> routines;
  check::SharedName symbol;
  for (const auto& [address, counts] : results.instructions) {
    const program::Place place = program.place_of(address).value_or(program::Place{});
    Profile::Instruction& listed = profile.instructions.emplace_back();
    listed = {.address = address, .offset = place.offset, .counts = counts};
    if (Instruction instruction; decode(
            results.target, program.section(place.section).data.subspan(place.offset), instruction))
      listed.text = instruction_text(results.target, instruction);
    const Routine* const routine = program.routine_holding(place);
    if (routine == nullptr) continue;
    if (routines.empty() || routines.back() != routine) {
      routines.push_back(routine);
      symbol = std::make_shared<std::string>(routine->name);
    }
    listed.symbol = symbol;
    listed.offset -= routine->symbol_offset;
  }
  return routines;
}

std::vector<Profile::LineCounts> sum_lines(const InstructionsOfLines& found,
                                           const Profile& profile) {
  std::vector<Profile::LineCounts> lines;
  check::SharedName file;
  for (const auto& [key, instructions] : found) {
    if (!file || *file != key.first) file = std::make_shared<std::string>(key.first);
    lines.push_back({file, key.second, instructions.front()});
    for (const size_t index : instructions)
      lines.back().counts += profile.instructions[index].counts;
  }
  return lines;
}

void list_lines(const Program& program, const std::optional<Source>& source, Profile& profile) {
  const auto has_run = [&](uint64_t address) { return profile.find(address).has_value(); };
  const SourceLines written = source ? source_lines(program, *source, has_run) : SourceLines();
  const program::LineTable debug_lines(program);
  InstructionsOfLines lines;
  InstructionsOfLines expansions;
  for (size_t index = 0; index < profile.instructions.size(); ++index) {
    const uint64_t address = profile.instructions[index].address;
    if (const auto line = written.find(address); line != written.end()) {
      profile.instructions[index].names =
          describe_places(*profile.target.processor, line->second.names);
      const Diagnostic& where = line->second.where;
      lines[{where.file, where.line}].push_back(index);
      for (const Remark& call : where.notes) {
        // A macro that calls itself has one line several times in the trail.
        std::vector<size_t>& expanded = expansions[{call.file, call.line}];
        if (expanded.empty() || expanded.back() != index) expanded.push_back(index);
      }
    } else if (const auto place = program.place_of(address)) {
      if (const auto stated = debug_lines.find(*place))
        lines[{stated->file->path(), stated->line}].push_back(index);
    }
  }
  profile.lines = sum_lines(lines, profile);
  profile.expansions = sum_lines(expansions, profile);
  for (size_t number = 0; const auto& [key, instructions] : lines) {
    for (const size_t index : instructions) profile.instructions[index].line = number;
    ++number;
  }
}

void list_loops(const analysis::Function& function, uint64_t start, Profile& profile) {
  const analysis::LoopNest nest = find_loops(function);
  const auto find = [&](Index step) { return profile.find(start + function.steps[step].offset); };
  std::vector<Profile::Loop> loops(nest.loops.size());
  for (Index block = 0; block < function.blocks.size(); ++block) {
    if (nest.innermost[block] == kNoIndex) continue;
    for (Index step = function.blocks[block].first; step < function.blocks[block].end; ++step) {
      if (const auto index = find(step))
        loops[nest.innermost[block]].counts += profile.instructions[*index].counts;
    }
  }
  for (Index loop = 0; loop < loops.size(); ++loop) {
    const Index parent = nest.loops[loop].parent;
    if (parent != kNoIndex) loops[parent].counts += loops[loop].counts;
  }
  for (size_t loop = loops.size(); loop-- > 0;) {
    const auto& [header, parent] = nest.loops[loop];
    if (parent != kNoIndex) loops[loop].depth = loops[parent].depth + 1;
    if (const auto index = find(function.blocks[header].first)) {
      loops[loop].header = *index;
      profile.loops.push_back(loops[loop]);
    }
  }
}

}  // namespace

std::optional<size_t> Profile::find(uint64_t address) const {
  const auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
  if (found == instructions.end() || found->address != address) return std::nullopt;
  return found - instructions.begin();
}

Profile describe_profile(const Program& program, const program::Kernel& kernel,
                         const execute::profile::Results& results,
                         const std::optional<Source>& source) {
  Profile profile{.kernel = std::string(kernel.name),
                  .target = results.target,
                  .groups = results.groups,
                  .group_waves = results.group_waves,
                  .total = results.total,
                  .estimate = results.estimate,
                  .has_source = source.has_value(),
                  .code_object = Bytes(program.file().begin(), program.file().end())};
  const std::vector<const Routine*> routines = list_instructions(program, results, profile);
  list_lines(program, source, profile);
  const analysis::ProgramCode code(program, UINT32_MAX);
  for (const Routine* routine : routines) {
    if (routine->size <= analysis::kDefaultMaxCodeSize)
      list_loops(code.decode(*routine), program.address_of(*routine), profile);
  }
  std::ranges::sort(profile.loops, {}, &Profile::Loop::header);
  return profile;
}

}  // namespace wavesmith::runner
