// The index from an instruction's first word to the few forms that it can be.
#pragma once

#include <string>

#include "forms.h"

namespace wavesmith::isagen {

/// Fails if two instructions have the same bits on some processor.
std::string decode_arrays(const Tables& tables, const Forms& forms);

}  // namespace wavesmith::isagen
