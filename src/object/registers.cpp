// Register counts and occupancy.
#include "object/registers.h"

#include <algorithm>
#include <span>

#include "support/bits.h"

namespace wavesmith::object {
namespace {

constexpr uint64_t kGfx6Generation = 5;
constexpr uint64_t kGfx8Generation = 7;
constexpr uint64_t kGfx10Generation = 9;

/// The most SGPRs with which a SIMD holds ten waves, then nine, and so on.
constexpr uint8_t kGfx6SgprSteps[] = {48, 56, 64, 72, 80};
constexpr uint8_t kGfx8SgprSteps[] = {80, 88, 100};

uint64_t waves_by_sgprs(uint64_t sgprs, uint64_t generation, uint64_t max_waves) {
  if (generation >= kGfx10Generation) return max_waves;
  std::span<const uint8_t> steps = kGfx6SgprSteps;
  if (generation >= kGfx8Generation) steps = kGfx8SgprSteps;
  return 10 - std::ranges::count_if(steps, [&](uint8_t most) { return sgprs > most; });
}

uint64_t waves_by_vgprs(uint64_t vgprs, uint64_t granule, uint64_t file, uint64_t max_waves) {
  if (granule == 0 || vgprs < granule) return max_waves;
  const uint64_t blocks = (vgprs - 1) / granule + 1;
  return std::min(std::max<uint64_t>(file / granule / blocks, 1), max_waves);
}

/// The workgroups that fit share one LDS, and their waves spread over the SIMDs around it.
uint64_t waves_by_lds(const Target& target, const KernelResources& resources) {
  constexpr uint64_t kLargestWorkgroup = 1024;
  const bool paired_units = target.has(Feature::WgpMode);
  const uint64_t simds = paired_units && target.cu_mode ? 2 : 4;
  const uint64_t lds = target.processor->lds_bytes * (paired_units && !target.cu_mode ? 2 : 1);
  const uint64_t items = resources.workgroup_size == 0
                             ? kLargestWorkgroup
                             : std::min(resources.workgroup_size, kLargestWorkgroup);
  const uint64_t waves = lds / resources.lds_bytes * ((items - 1) / target.wave_size() + 1);
  return std::max<uint64_t>(align_up(waves, simds) / simds, 1);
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

unsigned vgpr_encoding_granule(const Processor& processor, bool wave32) {
  if (processor.has(Feature::Gfx90a)) return 8;
  return (processor.has(Feature::Vgprs1024) ? 8 : 4) * (wave32 ? 2 : 1);
}

unsigned vgpr_allocation_granule(const Processor& processor, bool wave32) {
  if (!processor.has(Feature::Gfx10_3)) return vgpr_encoding_granule(processor, wave32);
  constexpr unsigned kBlocksInFile = 64;
  return processor.vgpr_file / kBlocksInFile * (wave32 ? 2 : 1);
}

uint64_t occupancy(const OccupancyArguments& arguments) {
  const auto& [max_waves, granule, file, generation, initial, sgprs, vgprs] = arguments;
  uint64_t waves = initial;
  if (sgprs != 0) waves = std::min(waves, waves_by_sgprs(sgprs, generation, max_waves));
  if (vgprs != 0) waves = std::min(waves, waves_by_vgprs(vgprs, granule, file, max_waves));
  return waves;
}

Occupancy occupancy(const Target& target, const KernelResources& resources) {
  const Processor& processor = *target.processor;
  Occupancy result{processor.max_waves, Limit::Hardware};
  const auto limit_to = [&](uint64_t waves, Limit limit) {
    if (waves < result.waves) result = {static_cast<unsigned>(waves), limit};
  };
  limit_to(waves_by_vgprs(resources.vgprs, vgpr_allocation_granule(processor, target.wave32),
                          processor.vgpr_file * (target.wave32 ? 2 : 1), processor.max_waves),
           Limit::Vgprs);
  const uint64_t generation = kGfx6Generation + processor.version.major - 6;
  limit_to(waves_by_sgprs(resources.sgprs, generation, processor.max_waves), Limit::Sgprs);
  if (resources.lds_bytes != 0) limit_to(waves_by_lds(target, resources), Limit::Lds);
  return result;
}

}  // namespace wavesmith::object
