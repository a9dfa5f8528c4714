#include "analysis/program_code.h"

#include "elf/relocation.h"
#include "program/preloading.h"
#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::analysis {
namespace {

/// A relocatable object has no GOT yet, so the entry for an address is taken to be at that address
/// plus this.
constexpr Address kImaginedTable = 1U << 31;

bool is_constant(const elf::Section& section) {
  const bool is_loaded = (section.flags & SHF_ALLOC) != 0 || program::is_code(section);
  return is_loaded && ((section.flags & SHF_WRITE) == 0 || section.name == ".got");
}

}  // namespace

ProgramCode::ProgramCode(const program::Program& program, uint64_t max_code_size)
    : program_(program) {
  for (const program::Routine& routine : program.routines()) {
    if (routine.size <= max_code_size) continue;
    fail("'{}' has {} bytes of code, over the limit of {}; --max-code-size raises it",
         abbreviated(routine.name.empty() ? program.section(routine.section).name : routine.name),
         routine.size, max_code_size);
  }
  for (uint32_t index = 0; index < program.object().sections.size(); ++index) {
    const elf::Section& section = program.section(index);
    if (program::is_code(section) && section.data.size() >= kImaginedTable) {
      fail("the section '{}' is too large to check: the limit is 2 GiB", section.name);
    }
    if (!is_constant(section)) continue;
    for (const elf::Relocation& relocation : section.relocations) {
      relocations_.emplace(program.address_of(program::Place{index, relocation.offset}),
                           &relocation);
    }
  }
}

Function ProgramCode::decode(const program::Routine& routine) const {
  return {program_.target_of(routine),
          {.bytes = program_.code_of(routine),
           .address = static_cast<Address>(program_.address_of(routine)),
           .is_kernel = routine.kernel != nullptr,
           .resolver = this,
           .is_callable = routine.is_callable,
           .second_entry = routine.kernel != nullptr ? second_entry_of(*routine.kernel) : 0}};
}

std::vector<TotalUsage> ProgramCode::measure() const {
  std::vector<OwnUsage> usage;
  usage.reserve(program_.routines().size());
  for (const program::Routine& routine : program_.routines()) {
    usage.push_back(analysis::measure(decode(routine), usage.size()));
  }
  return through_callees(usage);
}

std::optional<uint32_t> ProgramCode::literal(Address place, uint32_t stored) const {
  const auto found = relocations_.find(place);
  if (found == relocations_.end()) return stored;
  const elf::RelocationKind* kind = elf::find_relocation_kind(found->second->type);
  const std::optional<Address> address = program_.referent_of(*found->second);
  if (kind == nullptr || kind->high_half || !address) return std::nullopt;
  switch (kind->measure) {
    case elf::Measure::Address: return address;
    case elf::Measure::Distance: return *address - place;
    case elf::Measure::GotDistance: return *address + kImaginedTable - place;
    default: return std::nullopt;
  }
}

std::optional<Address> ProgramCode::pointer(Address place) const {
  if (!program_.is_linked() && place >= kImaginedTable) return place - kImaginedTable;
  const auto found = relocations_.find(place);
  return found == relocations_.end() ? std::nullopt : program_.referent_of(*found->second);
}

Address ProgramCode::branch_target(Address branch, Address encoded) const {
  const auto found = relocations_.find(branch);
  return found == relocations_.end() ? encoded : program_.referent_of(*found->second).value_or(0);
}

}  // namespace wavesmith::analysis
