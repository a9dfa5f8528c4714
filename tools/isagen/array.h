// The rows of one generated array.
#pragma once

#include <map>
#include <string>

#include "records.h"

namespace wavesmith::isagen {

class Array {
 public:
  Array(std::string type, std::string name) : type_(std::move(type)), name_(std::move(name)) {}

  size_t size() const { return rows_.size(); }

  size_t add(const std::string& row) {
    rows_.push_back(row);
    return size() - 1;
  }

  /// Adds the rows unless they were interned before; gives the index of the first.
  size_t intern(const Words& rows) {
    const auto [entry, added] = interned_.try_emplace(rows, size());
    if (added) rows_.insert(rows_.end(), rows.begin(), rows.end());
    return entry->second;
  }

  std::string definition() const {
    return strformat("constexpr {} {}[] = {{\n{}}};\n", type_, name_, join(rows_, ",\n"));
  }

 private:
  std::string type_;
  std::string name_;
  Words rows_;
  std::map<Words, size_t> interned_;
};

/// The text of a braced initializer.
template <typename... Values>
std::string braced(const Values&... values) {
  return "{" + join({strformat("{}", values)...}, ",") + "}";
}

inline std::string quote(const std::string& text) { return '"' + text + '"'; }

inline std::string hex(uint64_t value) { return strformat("{:#x}", value); }

std::string enum_definition(const std::string& name, const std::string& base, const Words& values);

/// An open-addressed table from name_slot(name) to one more than the name's index. An empty name
/// is left out.
std::string name_table(const std::string& array_name, const Words& names);

}  // namespace wavesmith::isagen
