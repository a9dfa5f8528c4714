// Register counts, and the waves that they leave room for.
#include "isa/register_counts.h"

#include <algorithm>
#include <span>

#include "support/bits.h"

namespace wavesmith {
namespace {

/// The most SGPRs with which a SIMD holds ten waves, then nine, and so on.
constexpr uint8_t kGfx6SgprSteps[] = {48, 56, 64, 72, 80};
constexpr uint8_t kGfx8SgprSteps[] = {80, 88, 100};

uint64_t waves_by_sgprs(uint64_t sgprs, uint64_t generation, uint64_t max_waves) {
  if (generation >= generation_number(10)) return max_waves;
  std::span<const uint8_t> steps = kGfx6SgprSteps;
  if (generation >= generation_number(8)) steps = kGfx8SgprSteps;
  return 10 - std::ranges::count_if(steps, [&](uint8_t most) { return sgprs > most; });
}

uint64_t waves_by_vgprs(uint64_t vgprs, uint64_t granule, uint64_t file, uint64_t max_waves) {
  if (granule == 0 || vgprs < granule) return max_waves;
  const uint64_t blocks = (vgprs - 1) / granule + 1;
  return std::min(std::max<uint64_t>(file / granule / blocks, 1), max_waves);
}

}  // namespace

unsigned extra_sgprs(const Processor& processor, bool vcc, bool flat_scratch, bool xnack) {
  // The special pairs sit above the numbered registers in a fixed order, so the last one in use
  // brings those before it along.
  if (!processor.has(Feature::Gfx8)) {
    if (flat_scratch) return 4;
  } else if (!processor.has(Feature::Gfx10)) {
    if (flat_scratch || processor.has(Feature::ArchitectedFlatScratch)) return 6;
    if (xnack) return 4;
  }
  return vcc ? 2 : 0;
}

uint64_t total_vgprs(const Processor& processor, uint64_t agprs, uint64_t vgprs) {
  if (processor.has(Feature::Gfx90a) && agprs != 0) return align_up(vgprs, 4) + agprs;
  return std::max(agprs, vgprs);
}

uint64_t occupancy(const OccupancyArguments& arguments) {
  const auto& [max_waves, granule, file, generation, initial, sgprs, vgprs] = arguments;
  uint64_t waves = initial;
  if (sgprs != 0) waves = std::min(waves, waves_by_sgprs(sgprs, generation, max_waves));
  if (vgprs != 0) waves = std::min(waves, waves_by_vgprs(vgprs, granule, file, max_waves));
  return waves;
}

}  // namespace wavesmith
