// Makes a routine of the recorded instructions in a range of code, and of the data between them.
#pragma once

#include "assemble/functions/image.h"

namespace wavesmith::assemble::functions {

class Importer {
 public:
  Importer(Image& image, Recording& recording, Reporter& reporter);

  lower::Routine routine_of(const CodeRange& range);

 private:
  Image& image_;
  Recording& recording_;
  Reporter& reporter_;
  std::vector<std::pair<Address, Index>> runs_;  ///< By address.
};

}  // namespace wavesmith::assemble::functions
