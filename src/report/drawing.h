// The two pictures beside a function's code, as SVG: its branches, and its live registers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/liveness.h"

namespace wavesmith::report {

/// The height of a line of code in pixels, which the pictures share.
inline constexpr unsigned kRowHeight = 18;

struct Arrow {
  unsigned from;  ///< Rows.
  unsigned to;
  unsigned lane = 0;  ///< Counted outwards from the code.
};

/// Keeps arrows that overlap apart, inner ones nearer the code, until the lanes run out.
void assign_lanes(std::vector<Arrow>& arrows);

std::string draw_arrows(std::span<const Arrow> arrows, size_t rows);

/// The most of each kind that are live at once.
analysis::LiveCounts peak(std::span<const analysis::LiveCounts> rows);

/// One curve for each kind of register, running down the page.
std::string draw_live_registers(std::span<const analysis::LiveCounts> rows);

}  // namespace wavesmith::report
