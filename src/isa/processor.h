// The processors of isa/processors.isa.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "generated/features.h"
#include "support/text_writer.h"

namespace wavesmith {

struct IsaVersion {
  uint8_t major;
  uint8_t minor;
  uint8_t stepping;
};

/// One bit for each processor, by its place in `processors()`.
using ProcessorSet = uint64_t;

struct Processor {
  PaddedText<20> padded_name;
  uint8_t index;
  IsaVersion version;
  uint8_t elf_machine;  ///< The EF_AMDGPU_MACH bits of e_flags.
  uint8_t
      generic_version;  ///< 0, unless this stands for several processors, as gfx11-generic does.
  uint8_t max_waves;    ///< Waves resident on one SIMD.
  uint8_t sgprs;        ///< Numbered SGPRs that an instruction can name.
  uint16_t vgpr_file;   ///< VGPRs of one SIMD, counted in wave64 registers.
  uint32_t lds_bytes;   ///< The most that one workgroup can address.
  uint64_t features;

  constexpr std::string_view name() const { return padded_name.view(); }
  constexpr ProcessorSet bit() const { return ProcessorSet{1} << index; }

  /// A family is a feature of all that descend from it: Feature::Gfx10 means "gfx10 or later".
  constexpr bool has(Feature feature) const {
    return (features >> static_cast<unsigned>(feature) & 1) != 0;
  }
};

std::span<const Processor> processors();

/// By name or by an old name such as "fiji"; null if there is none.
const Processor* find_processor(std::string_view name);

/// As find_processor, but an unknown name is an Error that suggests the nearest.
const Processor& processor_named(std::string_view name);

/// Null if no processor has these EF_AMDGPU_MACH bits.
const Processor* find_processor_by_machine(unsigned elf_machine);

}  // namespace wavesmith
