#include "lower/edits.h"

#include <algorithm>
#include <numeric>

namespace wavesmith::lower {

void Edits::add(Index at, Side side, const Sequence& sequence) {
  const auto first = static_cast<Index>(items_.size());
  edits_.push_back({at, side, first, static_cast<Index>(sequence.items.size())});
  items_.insert(items_.end(), sequence.items.begin(), sequence.items.end());
  for (const auto [from, to] : sequence.jumps) {
    jump_lengths_[first + from] = static_cast<int>(to) - static_cast<int>(from);
  }
}

void Edits::add(Index at, Side side, std::span<const Instruction> instructions) {
  if (instructions.empty()) return;
  edits_.push_back(
      {at, side, static_cast<Index>(items_.size()), static_cast<Index>(instructions.size())});
  for (const Instruction& instruction : instructions) {
    items_.push_back({.instruction = instruction, .origin = Origin::Generated});
  }
}

void Edits::insert_before(Index at, std::span<const Instruction> instructions) {
  add(at, Side::Before, instructions);
}

void Edits::insert_after(Index at, std::span<const Instruction> instructions) {
  add(at, Side::After, instructions);
}

void Edits::replace(Index at, const Sequence& sequence) { add(at, Side::InPlace, sequence); }

/// For each old item, the new index of it or of what is inserted before it; then the new length.
std::vector<Index> Edits::new_indices(size_t item_count) const {
  std::vector<Index> starts(item_count + 1, 1);
  starts[0] = 0;
  for (const Edit& edit : edits_) {
    starts[edit.at + 1] += edit.count - (edit.side == Side::InPlace ? 1 : 0);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

bool Edits::apply(Routine& routine) {
  if (edits_.empty()) return false;
  std::ranges::stable_sort(edits_, {}, [](const Edit& one) { return std::pair(one.at, one.side); });
  const std::vector<Index> starts = new_indices(routine.items.size());
  std::vector<Item> items;
  items.reserve(starts.back());
  const auto within = [&](Index index) { return index < starts.back() ? index : kNoIndex; };
  const auto append = [&](const Item& item) -> Item& {
    Item& added = items.emplace_back(item);
    if (added.target != kNoIndex) added.target = within(starts[added.target]);
    added.is_before_data = false;
    return added;
  };

  auto edit = edits_.begin();
  for (Index at = 0; at < routine.items.size(); ++at) {
    const Item& old = routine.items[at];
    const auto append_edits = [&](Side side) {
      const auto first = edit;
      for (; edit != edits_.end() && edit->at == at && edit->side == side; ++edit) {
        for (Index index = edit->first; index < edit->first + edit->count; ++index) {
          Item& added = append(items_[index]);
          added.run = old.run;
          added.where = old.where;
          const auto jump = jump_lengths_.find(index);
          if (jump != jump_lengths_.end()) added.target = within(items.size() - 1 + jump->second);
        }
      }
      return edit != first;
    };
    append_edits(Side::Before);
    if (!append_edits(Side::InPlace)) append(old);
    append_edits(Side::After);
    if (old.is_before_data && !items.empty()) items.back().is_before_data = true;
  }
  routine.items = std::move(items);
  *this = {};
  return true;
}

}  // namespace wavesmith::lower
