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
uint8_t longest_distance(const DecodedInstruction& step, Kinds kinds);

unsigned clause_replay(HazardPair& hazard_pair);
unsigned unless_only_preserved(HazardPair& hazard_pair);
unsigned dot_result(HazardPair& hazard_pair);
unsigned across_accumulator_move(HazardPair& hazard_pair);
unsigned across_mfma_f64(HazardPair& hazard_pair);
unsigned misaligned_buffer_offset(HazardPair& hazard_pair);
unsigned transcendental_result(HazardPair& hazard_pair);
unsigned partial_forwarding(HazardPair& hazard_pair);
unsigned lds_direct_overwrite(HazardPair& hazard_pair);

unsigned mfma_result_read(HazardPair& hazard_pair);
unsigned mfma_result_overwrite(HazardPair& hazard_pair);
unsigned mfma_result_to_mfma(HazardPair& hazard_pair);
unsigned mfma_addend_overwrite(HazardPair& hazard_pair);
unsigned wmma_result_to_wmma(HazardPair& hazard_pair);
unsigned wmma_beside_valu(HazardPair& hazard_pair);

}  // namespace wavesmith::analysis::hazard
