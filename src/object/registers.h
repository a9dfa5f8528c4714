// The arithmetic of register counts, and how many waves they let a SIMD hold.
#pragma once

#include <cstdint>

#include "isa/target.h"

namespace wavesmith::object {

/// extrasgprs(): what a kernel needs beyond its numbered SGPRs.
unsigned extra_sgprs(const Processor& processor, bool vcc, bool flat_scratch, bool xnack);

/// totalnumvgprs(): from gfx90a on, AGPRs follow the VGPRs in one file.
uint64_t total_vgprs(const Processor& processor, uint64_t agprs, uint64_t vgprs);

/// The VGPRs that one step of a descriptor's count stands for.
unsigned vgpr_encoding_granule(const Processor& processor, bool wave32);

/// The VGPRs that the hardware hands out at a time.
unsigned vgpr_allocation_granule(const Processor& processor, bool wave32);

/// The arguments of occupancy(), in their order. A count of zero sets no limit.
struct OccupancyArguments {
  uint64_t max_waves;
  uint64_t vgpr_granule;
  uint64_t vgpr_file;
  uint64_t generation;  ///< 5 is gfx6, 7 is gfx8, 9 is gfx10.
  uint64_t initial;     ///< The limit from everything but registers.
  uint64_t sgprs;
  uint64_t vgprs;
};

uint64_t occupancy(const OccupancyArguments& arguments);

struct KernelResources {
  uint64_t sgprs = 0;  ///< With the extra ones.
  uint64_t vgprs = 0;  ///< As total_vgprs gives them.
  uint64_t lds_bytes = 0;
  uint64_t workgroup_size = 0;  ///< In work-items; 0 if it is not known.
};

enum class Limit : uint8_t { Hardware, Vgprs, Sgprs, Lds };

struct Occupancy {
  unsigned waves;  ///< On one SIMD.
  Limit limit;
};

/// Uses the target's wave size and CU mode.
Occupancy occupancy(const Target& target, const KernelResources& resources);

}  // namespace wavesmith::object
