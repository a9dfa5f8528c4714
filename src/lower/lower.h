// Turns the functions of a source into plain instructions.
#pragma once

#include "lower/frames/body.h"
#include "lower/kernel_description.h"

namespace wavesmith::lower {

/// What the source says outside its functions.
struct ModuleDeclarations {
  unsigned version = 0;  ///< The code object version.
  StatedKernels kernels;
  std::array<unsigned, kConventionCount> input_sgprs{};  ///< For each stage, from PAL's metadata.
};

/// What the passes have found out about one function.
struct LoweredFunction {
  bool has_failed = false;  ///< An error has been reported, and the items may be half done.
  Body body;
  uint32_t frame_bytes = 0;
  uint32_t outgoing_bytes = 0;
  bool is_dynamic = false;
  std::optional<KernelInputs> inputs;  ///< Of an HSA kernel.
};

/// A placeholder instruction with the same control flow as the pseudo-instruction.
Instruction stand_in_for(const FunctionDeclaration& declaration, Pseudo::Kind kind);

/// Runs every pass up to and including waits and nops. `declarations` and `routines` are parallel.
/// The caller then relaxes far branches, which needs the layout, and calls `settle_distances`.
std::vector<LoweredFunction> lower_functions(std::span<FunctionDeclaration> declarations,
                                             std::span<Routine> routines,
                                             const ModuleDeclarations& stated, Context& context);

}  // namespace wavesmith::lower
