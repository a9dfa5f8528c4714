#include "analysis/hazards/distances.h"

#include <algorithm>

namespace wavesmith::analysis::hazard {
namespace {

using enum Kind;

bool has(const HazardPair& hazard_pair, Feature feature) {
  return hazard_pair.function.target.has(feature);
}

const DecodedInstruction& trigger(const HazardPair& hazard_pair) {
  return hazard_pair.function.steps[hazard_pair.trigger];
}

const DecodedInstruction& victim(const HazardPair& hazard_pair) {
  return hazard_pair.function.steps[hazard_pair.victim];
}

unsigned passes(const HazardPair& hazard_pair) { return passes_of(trigger(hazard_pair)); }

/// True if the only instruction between the two is of one of these kinds.
bool lies_between(const HazardPair& hazard_pair, Kinds kinds) {
  const Function& function = hazard_pair.function;
  return hazard_pair.trigger + 2 == hazard_pair.victim &&
         kinds_of(function, function.steps[hazard_pair.trigger + 1]).has(kinds);
}

/// An operand of `writer` that overwrites a source of `reader`; null if there is none.
const Access* overwritten_source(const Function& function, Index writer, Index reader) {
  for (const Access& result : function.accesses(writer)) {
    if (!result.writes) continue;
    for (const Access& source : function.accesses(reader)) {
      if (source.reads && source.overlaps(result)) return &result;
    }
  }
  return nullptr;
}

bool writes_exec(const Function& function, Index step) {
  return std::ranges::any_of(function.accesses(step), [](const Access& access) {
    return access.writes && access.overlaps({.first = reg::kExec, .count = 2});
  });
}

/// One bit for each of the instruction's accesses, set for the VGPRs that it computes with.
uint32_t vector_sources(const Function& function, Index step) {
  const bool accumulates = function.steps[step].operation().accumulates();
  uint32_t sources = 0;
  uint32_t bit = 1;
  for (const Access& access : function.accesses(step)) {
    if (access.reads && reg::is_vector(access.first) && (!access.writes || accumulates))
      sources |= bit;
    bit <<= 1;
  }
  return sources;
}

/// Clears in `open` the sources of `reader` that `writer` writes any part of. Returns the
/// overlapping result, or null if there is none.
const Access* take_sources(const Function& function, Index writer, Index reader, uint32_t& open) {
  const Access* taken = nullptr;
  for (const Access& result : function.accesses(writer)) {
    if (!result.writes) continue;
    uint32_t bit = 1;
    for (const Access& source : function.accesses(reader)) {
      if ((open & bit) != 0 && source.overlaps(result) && (source.halves & result.halves) != 0) {
        open &= ~bit;
        taken = &result;
      }
      bit <<= 1;
    }
  }
  return taken;
}

/// From gfx940, MFMAs with inputs narrower than 32 bits have a pipeline of their own.
bool is_narrow(Kinds mfma) { return !mfma.has(MfmaF32 | MfmaF64); }

bool is_small_f64(const HazardPair& hazard_pair) { return passes(hazard_pair) == 4; }

/// gfx950 needs one more wait state for narrow inputs, except in two-pass instructions.
unsigned gfx950_extra(const HazardPair& hazard_pair) {
  return has(hazard_pair, Feature::Gfx9_5) && passes(hazard_pair) > 2 ? 1 : 0;
}

/// The wait states until the result is in its registers, from gfx90a.
unsigned mfma_latency(const HazardPair& hazard_pair) {
  const unsigned count = passes(hazard_pair);
  if (hazard_pair.trigger_kinds.has(MfmaF64)) return is_small_f64(hazard_pair) ? 6 : count + 3;
  if (!has(hazard_pair, Feature::Gfx9_4)) return count + 3;
  return hazard_pair.trigger_kinds.has(MfmaF32) ? count + 2 : count + 3 + gfx950_extra(hazard_pair);
}

/// The victim's accumulator is exactly the registers that the trigger wrote.
unsigned same_addend(const HazardPair& hazard_pair) {
  if (hazard_pair.trigger_kinds.has(MfmaF64)) {
    return is_small_f64(hazard_pair) && hazard_pair.victim_kinds.has(MfmaF64) ? 4 : 0;
  }
  return has(hazard_pair, Feature::Gfx9_4) && passes(hazard_pair) == 2 ? 2 : 0;
}

unsigned overlapping_addend(const HazardPair& hazard_pair) {
  const unsigned count = passes(hazard_pair);
  const bool from_f64 = hazard_pair.trigger_kinds.has(MfmaF64);
  const unsigned f64_distance = is_small_f64(hazard_pair) ? count : count + 1;
  if (!has(hazard_pair, Feature::Gfx90a)) return 2;
  if (!has(hazard_pair, Feature::Gfx9_4)) {
    if (hazard_pair.victim_kinds.has(MfmaF64)) return from_f64 ? f64_distance : count + 1;
    return from_f64 ? 0 : count;
  }
  const bool to_narrow = is_narrow(hazard_pair.victim_kinds);
  if (!is_narrow(hazard_pair.trigger_kinds)) {
    if (to_narrow) return 0;
    return from_f64 ? f64_distance : count;
  }
  return count + 1 +
         (to_narrow && has(hazard_pair, Feature::Gfx9_5) ? 1 : gfx950_extra(hazard_pair));
}

}  // namespace

Pipeline pipeline_of(const Target& target, Kinds mfma) {
  if (mfma.has(MfmaF64)) return Pipeline::F64;
  return mfma.has(MfmaF32) && target.has(Feature::Gfx9_4) ? Pipeline::F32 : Pipeline::Main;
}

uint8_t longest_distance(const DecodedInstruction& step, Kinds kinds) {
  if (!kinds.has(Mfma | Wmma)) return UINT8_MAX;
  return kinds.has(MfmaF64) ? 2 * passes_of(step) + 2 : passes_of(step) + 4;
}

/// A page fault replays the whole clause. So no instruction in it may overwrite a source of any,
/// and no store may follow a load.
unsigned clause_replay(HazardPair& hazard_pair) {
  const Function& function = hazard_pair.function;
  const Index last = hazard_pair.victim;
  const Trait unit = hazard_pair.victim_kinds.has(Smem) ? Trait::ScalarMemory : Trait::Vmem;
  Index first = last;
  while (first > 0 && last - first < kClauseWindow && function.steps[first - 1].shape().is(unit)) {
    --first;
  }
  for (Index writer = first; writer <= last; ++writer) {
    for (Index reader = first; reader <= last; ++reader) {
      const Access* result = overwritten_source(function, writer, reader);
      if (result == nullptr) continue;
      if (std::min(writer, reader) != last) hazard_pair.trigger = std::min(writer, reader);
      hazard_pair.unsafe = *result;
      return hazard_pair.elapsed + 1;
    }
  }
  return victim(hazard_pair).shape().is(Trait::Store, Trait::Atomic) ? hazard_pair.elapsed + 1 : 0;
}

/// The part of its destination that an SDWA instruction preserves does not count as a source.
unsigned unless_only_preserved(HazardPair& hazard_pair) {
  return hazard_pair.touched.is(Field::Vdst) && victim(hazard_pair).shape().is(Trait::UsesSdwa) ? 0
                                                                                                : 1;
}

/// Dot products with the same opcode may accumulate back to back.
unsigned dot_result(HazardPair& hazard_pair) {
  const bool accumulates =
      hazard_pair.touched.is(Field::Src2) || hazard_pair.touched.is(Field::Vdst);
  return accumulates && trigger(hazard_pair).opcode() == victim(hazard_pair).opcode() ? 0 : 3;
}

unsigned across_accumulator_move(HazardPair& hazard_pair) {
  return lies_between(hazard_pair, AccumulatorRead | AccumulatorWrite) ? 2 : 0;
}

unsigned across_mfma_f64(HazardPair& hazard_pair) {
  return lies_between(hazard_pair, MfmaF64) ? 2 : 0;
}

unsigned misaligned_buffer_offset(HazardPair& hazard_pair) {
  constexpr unsigned kBitsOneAndTwo = 6;
  return (victim(hazard_pair).instruction.get(Field::Offset) & kBitsOneAndTwo) != 0 ? 1 : 0;
}

unsigned transcendental_result(HazardPair& hazard_pair) {
  return hazard_pair.transcendentals < 2 ? 6 : 0;
}

/// One source was last written just before exec changed, and another just after.
unsigned partial_forwarding(HazardPair& hazard_pair) {
  constexpr unsigned kMostSinceNewer = 4;
  constexpr unsigned kMostBetweenWrites = 2;
  constexpr Index kWindow = 32;
  const Function& function = hazard_pair.function;
  uint32_t open = vector_sources(function, hazard_pair.victim);
  unsigned valus = 0;
  std::optional<unsigned> since_newer;
  Index exec_write = kNoIndex;
  const Index first = hazard_pair.victim - std::min(hazard_pair.victim, kWindow);
  for (Index index = hazard_pair.victim; open != 0 && index-- > first;) {
    const DecodedInstruction& step = function.steps[index];
    const Kinds kinds = kinds_of(function, step);
    if (kinds.has(Vmem | Lds | Export | VaVdstZero)) break;
    if (step.shape().is(Trait::Jumps, Trait::Calls, Trait::EndsProgram)) break;
    if (kinds.has(Salu) && since_newer && exec_write == kNoIndex && writes_exec(function, index)) {
      exec_write = index;
    }
    if (!kinds.has(Valu)) continue;
    if (valus > (since_newer ? *since_newer + 1 + kMostBetweenWrites : kMostSinceNewer)) break;
    if (const Access* result = take_sources(function, index, hazard_pair.victim, open)) {
      if (exec_write != kNoIndex) {
        hazard_pair.trigger = exec_write;
        hazard_pair.unsafe = *result;
        return hazard_pair.elapsed + 1;
      }
      if (!since_newer) since_newer = valus;
    }
    ++valus;
  }
  return 0;
}

/// Transcendentals finish out of order, so with one in flight only a wait for zero is safe.
unsigned lds_direct_overwrite(HazardPair& hazard_pair) {
  const unsigned allowed = unfinished_valus_allowed(victim(hazard_pair));
  const bool in_order =
      hazard_pair.transcendentals == 0 && !hazard_pair.trigger_kinds.has(Transcendental);
  return in_order || allowed == 0 ? allowed : hazard_pair.elapsed + 1;
}

unsigned mfma_result_read(HazardPair& hazard_pair) {
  if (!has(hazard_pair, Feature::Gfx90a)) return passes(hazard_pair) + 2;
  if (hazard_pair.trigger_kinds.has(MfmaF64) && !hazard_pair.victim_kinds.has(Valu)) {
    return is_small_f64(hazard_pair) ? 9 : 18;
  }
  return mfma_latency(hazard_pair);
}

unsigned mfma_result_overwrite(HazardPair& hazard_pair) {
  if (!has(hazard_pair, Feature::Gfx90a)) return passes(hazard_pair) - 1;
  if (hazard_pair.trigger_kinds.has(MfmaF64) && !is_small_f64(hazard_pair)) return 11;
  return mfma_latency(hazard_pair);
}

unsigned mfma_result_to_mfma(HazardPair& hazard_pair) {
  const Access& operand = hazard_pair.touched;
  if (!operand.is(hazard_pair.victim_kinds.has(SparseMatrix) ? Field::Vdst : Field::Src2)) {
    return has(hazard_pair, Feature::Gfx90a) ? mfma_latency(hazard_pair) : 4;
  }
  const bool same =
      operand.first == hazard_pair.unsafe.first && operand.count == hazard_pair.unsafe.count;
  return same ? same_addend(hazard_pair) : overlapping_addend(hazard_pair);
}

unsigned mfma_addend_overwrite(HazardPair& hazard_pair) {
  const unsigned count = passes(hazard_pair);
  if (!has(hazard_pair, Feature::Gfx90a)) return std::max(count, 3U) - 3;
  return has(hazard_pair, Feature::Gfx9_4) && !is_narrow(hazard_pair.trigger_kinds) ? 0 : count - 1;
}

unsigned wmma_result_to_wmma(HazardPair& hazard_pair) {
  const bool is_addend =
      hazard_pair.touched.is(Field::Src2) && !hazard_pair.victim_kinds.has(SparseMatrix);
  return is_addend ? 0 : passes(hazard_pair) + 1;
}

unsigned wmma_beside_valu(HazardPair& hazard_pair) { return passes(hazard_pair); }

}  // namespace wavesmith::analysis::hazard
