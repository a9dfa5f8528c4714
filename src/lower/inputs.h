// The code that fills a function's arguments and IDs, which have names from its first line on.
#pragma once

#include "lower/routine.h"
#include "object/descriptor.h"

namespace wavesmith::lower {

/// Null if `.argument` has no such type.
const ArgumentType* find_argument_type(std::string_view name);
std::span<const ArgumentType> argument_types();

/// Gives the kernel its next argument, and that its registers. Returns its entry in the names.
Index add_argument(Outline& outline, std::string_view name, const ArgumentType& type);

/// Up to the end of the last one.
uint32_t argument_bytes(const Outline& outline);

/// Enables the inputs that the names need. Throws SourceError if the source has turned one off.
void enable_inputs(const Outline& outline, object::KernelDescriptor& descriptor);

/// Puts the loads and moves at the start. `descriptor` is null for a function that is called.
void add_input_code(Routine& routine, const object::KernelDescriptor* descriptor);

}  // namespace wavesmith::lower
