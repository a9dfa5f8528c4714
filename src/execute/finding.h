// What went wrong in a run, and where.
#pragma once

#include "codec/build.h"
#include "execute/fault.h"
#include "execute/launch/launch.h"
#include "support/diagnostic.h"

namespace wavesmith::execute {

struct Finding : Fault {
  Severity severity = Severity::Error;
  uint64_t place = 0;  ///< The instruction's address in the code object.
  Extent workgroup{};
  unsigned wave = 0;
  std::optional<uint64_t> cause;  ///< The address of the earlier instruction, if there is one.
  std::string subject;            ///< The register's name, if it is about one.
  Instructions remedy;            ///< To insert before it.
  uint64_t count = 1;             ///< How often a wave met it.
};

}  // namespace wavesmith::execute
