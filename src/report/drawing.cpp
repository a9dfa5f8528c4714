#include "report/drawing.h"

#include <algorithm>
#include <array>

#include "support/format.h"

namespace wavesmith::report {
namespace {

using analysis::LiveCounts;

constexpr unsigned kLanes = 12;
constexpr unsigned kLaneWidth = 7;
constexpr unsigned kArrowHead = 6;
constexpr unsigned kPlotWidth = 200;

unsigned top(const Arrow& arrow) { return std::min(arrow.from, arrow.to); }
unsigned bottom(const Arrow& arrow) { return std::max(arrow.from, arrow.to); }
unsigned middle_of(unsigned row) { return row * kRowHeight + kRowHeight / 2; }

/// In units of one register across and one row down.
std::string curve(std::span<const LiveCounts> rows, uint16_t LiveCounts::* kind,
                  std::string_view style) {
  std::string path;
  unsigned last = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].*kind == last) continue;
    last = rows[row].*kind;
    path += strformat("V{}H{}", row, last);
  }
  if (path.empty()) return path;
  return strformat(R"(<path class="{}" d="M0 0{}V{}H0"/>)", style, path, rows.size());
}

}  // namespace

void assign_lanes(std::vector<Arrow>& arrows) {
  std::ranges::sort(arrows, [](const Arrow& a, const Arrow& b) {
    return bottom(a) != bottom(b) ? bottom(a) < bottom(b) : top(a) > top(b);
  });
  std::array<unsigned, kLanes> free_from{};
  for (Arrow& arrow : arrows) {
    arrow.lane = 0;
    while (arrow.lane + 1 < kLanes && free_from[arrow.lane] > top(arrow)) ++arrow.lane;
    free_from[arrow.lane] = bottom(arrow) + 1;
  }
}

std::string draw_arrows(std::span<const Arrow> arrows, size_t rows) {
  unsigned lanes = 1;
  for (const Arrow& arrow : arrows) lanes = std::max(lanes, arrow.lane + 1);
  const unsigned width = (lanes + 1) * kLaneWidth + kArrowHead;
  std::string svg =
      strformat(R"(<svg class="arrows" width="{}" height="{}">)", width, rows * kRowHeight);
  for (const Arrow& arrow : arrows) {
    svg += strformat(R"(<path class="{}" d="M{} {}H{}V{}H{}m-5 -3l5 3l-5 3"/>)",
                     arrow.to <= arrow.from ? "back" : "forward", width, middle_of(arrow.from),
                     (lanes - arrow.lane) * kLaneWidth, middle_of(arrow.to), width);
  }
  return svg + "</svg>";
}

LiveCounts peak(std::span<const LiveCounts> rows) {
  LiveCounts most;
  for (const LiveCounts& row : rows) {
    most = {std::max(most.sgprs, row.sgprs), std::max(most.vgprs, row.vgprs),
            std::max(most.agprs, row.agprs)};
  }
  return most;
}

std::string draw_live_registers(std::span<const LiveCounts> rows) {
  const LiveCounts most = peak(rows);
  return strformat(
      R"(<svg class="plot" width="{}" height="{}" viewBox="0 0 {} {}" preserveAspectRatio="none">)"
      "{}{}{}</svg>",
      kPlotWidth, rows.size() * kRowHeight, std::max({most.sgprs, most.vgprs, most.agprs}) + 1,
      rows.size(), curve(rows, &LiveCounts::sgprs, "sgprs"),
      curve(rows, &LiveCounts::agprs, "agprs"), curve(rows, &LiveCounts::vgprs, "vgprs"));
}

}  // namespace wavesmith::report
