// Names are sorted by their reversed text, descending, which puts each one straight after the
// longer names that end with it.
#include "elf/string_table.h"

#include <algorithm>

#include "support/bytes.h"
#include "support/error.h"

namespace wavesmith::elf {
namespace {

struct Entry {
  uint64_t key;
  uint32_t index;
};

/// The eight bytes that end `depth` bytes before the end of the name. The last of them is the most
/// significant, so keys compare as the reversed text does.
uint64_t key_at(std::string_view name, size_t depth) {
  if (name.size() <= depth) return 0;
  const size_t end = name.size() - depth;
  if (end >= sizeof(uint64_t)) return load<uint64_t>(&name[end - sizeof(uint64_t)]);
  uint64_t key = 0;
  for (size_t i = 0; i < end; ++i) key = key >> 8 | uint64_t{static_cast<uint8_t>(name[i])} << 56;
  return key;
}

/// Sorts by one key, then each run of equal keys by the next. Mangled names are long and alike, so
/// this reads far less than comparing them whole.
void sort_by_tail(std::span<Entry> entries, std::span<const std::string_view> names) {
  struct Run {
    std::span<Entry> entries;
    size_t depth;
  };
  std::vector<Run> runs{{entries, 0}};
  while (!runs.empty()) {
    const Run run = runs.back();
    runs.pop_back();
    for (Entry& entry : run.entries) entry.key = key_at(names[entry.index], run.depth);
    if (!std::ranges::is_sorted(run.entries, std::greater{}, &Entry::key)) {
      std::ranges::sort(run.entries, std::greater{}, &Entry::key);
    }
    for (auto first = run.entries.begin(); first != run.entries.end();) {
      auto last = first + 1;
      while (last != run.entries.end() && last->key == first->key) ++last;
      if (last - first > 1 && first->key != 0) {
        runs.push_back({{first, last}, run.depth + sizeof(uint64_t)});
      }
      first = last;
    }
  }
}

}  // namespace

StringTable::StringTable(std::span<const std::string_view> names)
    : names_(names), offsets_(names.size()) {
  std::vector<Entry> entries;
  entries.reserve(names.size());
  for (uint32_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) entries.push_back({0, i});
  }
  sort_by_tail(entries, names);

  std::string_view previous;
  for (const Entry& entry : entries) {
    const std::string_view name = names[entry.index];
    if (!previous.ends_with(name)) {
      size_ += name.size() + 1;
      previous = name;
    }
    offsets_[entry.index] = static_cast<uint32_t>(size_ - 1 - name.size());
  }
  if (size_ > UINT32_MAX) fail("the names of symbols and sections take more than 4 GiB");
}

void StringTable::store(uint8_t* to) const {
  for (size_t i = 0; i < names_.size(); ++i) copy_to(to + offsets_[i], as_bytes(names_[i]));
}

}  // namespace wavesmith::elf
