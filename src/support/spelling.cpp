#include "support/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/format.h"

namespace wavesmith {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

NearestName::NearestName(std::string_view word)
    : word_(word), distance_to_beat_(std::clamp<size_t>((word.size() + 1) / 3, 1, 4) + 1) {}

void NearestName::consider(std::string_view name) {
  const auto [shorter, longer] = std::minmax({name.size(), word_.size()});
  if (longer - shorter >= distance_to_beat_) return;
  if (const size_t distance = edit_distance(word_, name); distance < distance_to_beat_) {
    best_ = name;
    distance_to_beat_ = distance;
  }
}

std::string NearestName::hint() const {
  return best_.empty() ? "" : strformat("; did you mean '{}'?", best_);
}

}  // namespace wavesmith
