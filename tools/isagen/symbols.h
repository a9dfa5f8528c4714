// The named values of isa/symbols.isa. Modifiers join them, in a group for each kind, so that one
// look-up tells what any word among an instruction's operands is.
#pragma once

#include <string>
#include <vector>

#include "processors.h"
#include "vocabulary.h"

namespace wavesmith::isagen {

class Symbols {
 public:
  Symbols(const std::vector<Record>& records, const ProcessorTree& processors,
          const Vocabulary& vocabulary);

  const Words& groups() const { return groups_; }

  /// The code of the first symbol of this name.
  int64_t code_of(const std::string& name) const;

  std::string arrays() const;

 private:
  struct Symbol {
    std::string name;
    size_t group = 0;
    int64_t code = 0;
    int64_t first = 1;  ///< The range of the number that follows the name; empty if none does.
    int64_t last = 0;
    ProcessorSet processors = 0;
  };

  void read_line(const Record& record, const Words& line, const ProcessorTree& processors);

  Words fields_;
  Words groups_;
  std::vector<Symbol> symbols_;
};

}  // namespace wavesmith::isagen
