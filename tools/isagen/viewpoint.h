// The tables as one processor sees them. A viewpoint remembers which other processors would have
// answered all its conditions alike, so that they need not be asked again.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "tables.h"

namespace wavesmith::isagen {

class Viewpoint {
 public:
  Viewpoint(const Tables& tables, const Record& record, ProcessorSet among)
      : tables_(tables), record_(record), processor_(among & -among), alike_(among) {}

  const Tables& tables() const { return tables_; }
  const Record& record() const { return record_; }
  ProcessorSet alike() const { return alike_; }

  bool is_among(const std::string& processors);

  /// The word without its "@conditions", if they all hold.
  std::optional<std::string> admit(const std::string& word, const std::set<std::string>& tags = {});

 private:
  bool holds(const std::string& condition, const std::set<std::string>& tags);

  const Tables& tables_;
  const Record& record_;
  ProcessorSet processor_;
  ProcessorSet alike_;
};

/// Calls `visit` with as few viewpoints as cover the processors.
template <typename Visit>
void for_each_viewpoint(const Tables& tables, const Record& record, ProcessorSet among,
                        Visit visit) {
  for (ProcessorSet left = among; left != 0;) {
    Viewpoint view(tables, record, left);
    visit(view);
    left &= ~view.alike();
  }
}

}  // namespace wavesmith::isagen
