// The names that isa/vocabulary.isa declares for the other tables to use. Each list is also an
// enum in C++.
#pragma once

#include <map>
#include <string>

#include "records.h"

namespace wavesmith::isagen {

struct Vocabulary {
  explicit Vocabulary(const std::vector<Record>& records);

  std::string enums() const;

  Words kinds;
  Words sizes;
  Words flags;
  Words traits;
  Words implicit_registers;
  Words fields;                            ///< Of operands, then of modifiers.
  std::map<std::string, Words> modifiers;  ///< The attributes that each starts with.
};

/// One bit for each of `names`, by its place in `declared`.
template <typename Names>
uint64_t mask_of(const Names& names, const Words& declared) {
  uint64_t mask = 0;
  for (const std::string& name : names) mask |= uint64_t{1} << index_of(declared, name);
  return mask;
}

}  // namespace wavesmith::isagen
