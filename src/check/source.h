// Checks and fixes assembly source. The assembled code is checked, and each finding is then traced
// back to its source line.
#pragma once

#include <stop_token>

#include "assemble/assemble.h"
#include "check/check.h"

namespace wavesmith::check {

/// Lines to put before a statement of the main file.
struct Insertion {
  uint32_t line = 0;
  uint32_t column = 0;  ///< 0 in the body of a macro, whose columns change as it expands.
  size_t pass = 0;
  std::string text;
};

struct SourceOutcome {
  assemble::Result assembly;
  std::vector<Fault> faults;          ///< None if it did not assemble.
  std::vector<Insertion> insertions;  ///< The remedies that can safely be applied.
  std::optional<Target> target;       ///< The target at the end of the source, if it assembled.
};

/// Where the statement begins in a line, given the column of an Insertion.
size_t statement_start(std::string_view line, uint32_t column);

/// The indent for the later lines of an insertion, given the text before the first.
std::string_view indent_after(std::string_view lead);

/// Another thread may ask it to stop early, and the outcome is then a failure.
SourceOutcome check_source(const InputFile& source, const assemble::Options& assembly,
                           const Options& options = {}, const std::stop_token& stop = {});

struct Repair {
  std::string text;
  size_t inserted = 0;    ///< The number of lines inserted.
  SourceOutcome outcome;  ///< The result of checking `text`.
};

/// Inserts remedies until none is left that can be applied. The rest of the text is unchanged.
Repair fix_source(const InputFile& source, const assemble::Options& assembly,
                  const Options& options = {});

/// Like fix_source, but first expands macros, repeats and includes, so that each expansion gets its
/// own remedies. Throws Error if the expanded text does not assemble to the same bytes.
Repair fix_expanded(const InputFile& source, const assemble::Options& assembly,
                    const Options& options = {});

/// Applies -w or -Werror: drops the warnings, or turns them into errors.
void apply_warning_mode(assemble::Warnings mode, std::vector<Fault>& faults);

}  // namespace wavesmith::check
