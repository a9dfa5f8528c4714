// Turns what the rows say after "=" and "=>" into C++: a constant for each row, and a function for
// each distinct expression.
#pragma once

#include <map>
#include <string>

#include "array.h"
#include "forms.h"

namespace wavesmith::isagen {

class Operations {
 public:
  Operations(const Tables& tables, const Forms& forms);

  /// For src/isa/operation.cpp.
  std::string constants() const { return constants_.definition(); }

  /// For src/isa/folding.cpp.
  std::string foldings() const { return foldings_.definition(); }

  /// For src/execute/.
  std::string expressions() const;

 private:
  std::string add_expression(const Row& row, const OperandTypes& declared);

  Array constants_{"Operation", "kOperations"};
  Array foldings_{"Folding", "kFoldings"};
  std::map<std::string, size_t> function_numbers_;  ///< By body.
  std::string functions_;
};

/// For src/help/: the operations and the names of the fields, as the tables spell them.
std::string spelling_arrays(const Tables& tables);

}  // namespace wavesmith::isagen
