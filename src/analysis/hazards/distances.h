// The hazard distances that depend on the two instructions. Zero means no hazard.
#pragma once

#include "analysis/hazards/rules.h"

namespace wavesmith::analysis::hazard {

/// How far back a clause is searched for the registers that a replay would need.
inline constexpr uint8_t kClauseWindow = 5;

/// MFMAs in the same pipeline run one after another. Those in different pipelines may overlap.
enum class Pipeline : uint8_t { Main, F32, F64 };

Pipeline pipeline_of(const Target& target, Kinds mfma);

/// An upper bound on this trigger's hazard distances, which keeps the pending list short.
uint8_t longest_distance(const Step& step, Kinds kinds);

unsigned clause_replay(Encounter& encounter);
unsigned unless_only_preserved(Encounter& encounter);
unsigned dot_result(Encounter& encounter);
unsigned across_accumulator_move(Encounter& encounter);
unsigned across_mfma_f64(Encounter& encounter);
unsigned misaligned_buffer_offset(Encounter& encounter);
unsigned transcendental_result(Encounter& encounter);
unsigned partial_forwarding(Encounter& encounter);
unsigned lds_direct_overwrite(Encounter& encounter);

unsigned mfma_result_read(Encounter& encounter);
unsigned mfma_result_overwrite(Encounter& encounter);
unsigned mfma_result_to_mfma(Encounter& encounter);
unsigned mfma_addend_overwrite(Encounter& encounter);
unsigned wmma_result_to_wmma(Encounter& encounter);
unsigned wmma_beside_valu(Encounter& encounter);

}  // namespace wavesmith::analysis::hazard
