// One function's code as HTML, with its findings in place, between its two pictures.
#pragma once

#include <functional>

#include "analysis/program_code.h"
#include "check/check.h"
#include "program/line_table.h"

namespace wavesmith::report {

/// A column to the left of the code, in HTML. All its cells are as wide as its heading.
struct Margin {
  std::string heading;  ///< Empty if there is no such column.
  std::function<std::string(uint64_t address)> cell;
};

/// What to write after the instruction at an address, as plain text; often nothing.
using Comments = std::function<std::string(uint64_t address)>;

/// `faults` are those whose victims are in the routine, in their order. The anchor of an
/// instruction is `id`, a hyphen and its offset.
std::string code_view(const analysis::ProgramCode& code, const program::LineTable& lines,
                      const program::Routine& routine, std::span<const check::Fault> faults,
                      const std::string& id, const Margin& margin, const Comments& comments);

}  // namespace wavesmith::report
