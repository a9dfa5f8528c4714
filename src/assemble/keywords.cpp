#include "assemble/keywords.h"

#include "support/spelling.h"

namespace wavesmith::assemble {

Keyword& Keywords::entry(std::string_view name) {
  if (Keyword* found = table_.find(name)) return *found;
  has_undotted_ |= !name.starts_with('.');
  table_.insert(entries_.emplace_back(Keyword{.name = name}));
  return entries_.back();
}

const Keyword* Keywords::find_in_lower_case(std::string_view name) const {
  std::string lower(name);
  for (char& c : lower) c = is_letter(c) ? static_cast<char>(c | ' ') : c;
  const Keyword* keyword = table_.find(lower);
  return keyword != nullptr && keyword->handler && keyword->macro == nullptr ? keyword : nullptr;
}

std::string Keywords::spelling_hint(std::string_view name) const {
  NearestName nearest(name);
  for (const Keyword& keyword : entries_) {
    if (keyword.macro != nullptr || keyword.handler) nearest.consider(keyword.name);
  }
  return nearest.hint();
}

}  // namespace wavesmith::assemble
