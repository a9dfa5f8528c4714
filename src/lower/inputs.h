// Generates the code that initialises a function's named arguments and IDs.
#pragma once

#include "lower/routine.h"
#include "object/descriptor.h"

namespace wavesmith::lower {

/// Null if `.argument` has no such type.
const ArgumentType* find_argument_type(std::string_view name);
std::span<const ArgumentType> argument_types();

/// Appends a kernel argument, and declares its registers. Returns its index in the names.
Index add_argument(FunctionDeclaration& declaration, std::string_view name,
                   const ArgumentType& type);

/// The size of the arguments, without trailing padding.
uint32_t argument_bytes(const FunctionDeclaration& declaration);

/// Enables the inputs that the names need. Throws SourceError if the source has turned one off.
void enable_inputs(const FunctionDeclaration& declaration, object::KernelDescriptor& descriptor);

/// Inserts the loads and moves at the start. `descriptor` is null for a callable function.
void add_input_code(Routine& routine, const object::KernelDescriptor* descriptor);

}  // namespace wavesmith::lower
