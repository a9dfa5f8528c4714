// PAL's shader stages: their prologues, and the metadata of stages and functions.
#pragma once

#include "lower/frames/generator.h"
#include "lower/resources.h"
#include "metadata/pal.h"

namespace wavesmith::lower {

metadata::Stage stage_of(Convention shader);

/// The number of input SGPRs before the scratch wave offset, according to the source's metadata;
/// zero if it does not say.
unsigned stated_input_sgprs(const metadata::PalMetadata& metadata, Convention stage);

/// Throws SourceError.
FrameCode lower_shader(const FrameContext& subject, unsigned stated_input_sgprs);

/// Adds a shader's hardware stage, or an amdgpu_gfx function's entry in .shader_functions.
void describe_for_pal(metadata::PalMetadata& metadata, const FunctionDeclaration& declaration,
                      const Resources& resources);

}  // namespace wavesmith::lower
