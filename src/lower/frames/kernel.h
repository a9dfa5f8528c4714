// The prologue of an HSA kernel.
#pragma once

#include "lower/frames/generator.h"
#include "object/descriptor.h"

namespace wavesmith::lower {

/// What a kernel asks the hardware and the runtime for.
struct KernelInputs {
  object::KernelDescriptor stated;  ///< The body expects its inputs where this puts them.
  object::KernelDescriptor actual;  ///< With the inputs that the prologue adds.
  uint64_t implicit_arguments = 0;  ///< Their offset among the kernel's arguments.
  bool passes_implicit_arguments = false;
};

/// Adds what the code needs to `inputs.actual`. Throws SourceError.
FrameCode lower_kernel(const FrameContext& subject, KernelInputs& inputs);

/// The number of SGPRs that the hardware initialises.
unsigned count_input_sgprs(const object::KernelDescriptor& descriptor, const Target& target);

}  // namespace wavesmith::lower
