// The table of relocation types.
#include "elf/relocation.h"

#include <iterator>

namespace wavesmith::elf {
namespace {

constexpr RelocationKind kKinds[] = {
    {"R_AMDGPU_NONE", Measure::Nothing, 0, false},
    {"R_AMDGPU_ABS32_LO", Measure::Address, 4, false},
    {"R_AMDGPU_ABS32_HI", Measure::Address, 4, true},
    {"R_AMDGPU_ABS64", Measure::Address, 8, false},
    {"R_AMDGPU_REL32", Measure::Distance, 4, false},
    {"R_AMDGPU_REL64", Measure::Distance, 8, false},
    {"R_AMDGPU_ABS32", Measure::Address, 4, false},
    {"R_AMDGPU_GOTPCREL", Measure::GotDistance, 4, false},
    {"R_AMDGPU_GOTPCREL32_LO", Measure::GotDistance, 4, false},
    {"R_AMDGPU_GOTPCREL32_HI", Measure::GotDistance, 4, true},
    {"R_AMDGPU_REL32_LO", Measure::Distance, 4, false},
    {"R_AMDGPU_REL32_HI", Measure::Distance, 4, true},
    {},
    {"R_AMDGPU_RELATIVE64", Measure::LoadAddress, 8, false},
    {"R_AMDGPU_REL16", Measure::Branch, 2, false},
};
static_assert(std::size(kKinds) == reloc::kRel16 + 1);

}  // namespace

const RelocationKind* find_relocation_kind(uint32_t type) {
  return type < std::size(kKinds) && !kKinds[type].name.empty() ? &kKinds[type] : nullptr;
}

}  // namespace wavesmith::elf
