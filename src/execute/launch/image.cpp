#include "execute/launch/image.h"

#include <algorithm>

#include "elf/relocation.h"
#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::execute {
namespace {

bool is_loaded(const elf::Section& section) { return (section.flags & SHF_ALLOC) != 0; }

uint64_t address_of(const elf::Object& object, const elf::Symbol& symbol) {
  if (symbol.in_section()) return kLoadAddress + object.address_of(symbol);
  if (symbol.section == elf::kAbsoluteSection) return symbol.value;
  if (symbol.binding == STB_WEAK || symbol.name.empty()) return 0;
  fail("the code object needs '{}', which it does not define", printable(symbol.name));
}

void relocate(const elf::Object& object, const elf::Section& section,
              const elf::Relocation& relocation, Bytes& image) {
  const elf::RelocationKind* kind = elf::find_relocation_kind(relocation.type);
  if (kind != nullptr && kind->measure == elf::Measure::Nothing) return;
  if (kind == nullptr ||
      (kind->measure != elf::Measure::Address && kind->measure != elf::Measure::LoadAddress) ||
      !lies_within(relocation.offset, kind->size, section.size)) {
    fail("a loader cannot apply the relocation at {}+{:#x}", printable(section.name),
         relocation.offset);
  }
  const uint64_t base = kind->measure == elf::Measure::LoadAddress
                            ? kLoadAddress
                            : address_of(object, object.symbols[relocation.symbol]);
  const uint64_t value = (base + relocation.addend) >> (kind->high_half ? 32 : 0);
  std::memcpy(&image[section.address + relocation.offset], &value, kind->size);
}

}  // namespace

Image load_image(const program::Program& program, uint64_t memory_limit) {
  constexpr uint64_t kPageBytes = 4096;
  const elf::Object& object = program.object();
  uint64_t size = 0;
  Image image{.read_only = UINT64_MAX};
  for (const elf::Section& section : object.sections) {
    if (!is_loaded(section)) continue;
    if (!lies_within(section.address, section.size,
                     std::min(memory_limit, AddressSpace::kMaxRegionBytes))) {
      fail("loading {} would exceed the memory limit of {} bytes; --memory-limit raises it",
           printable(section.name), memory_limit);
    }
    size = std::max(size, section.address + section.size);
    if ((section.flags & SHF_WRITE) != 0)
      image.read_only = std::min(image.read_only, section.address);
  }
  image.bytes.resize(align_up(size, kPageBytes));
  image.read_only = std::min<uint64_t>(image.read_only, image.bytes.size());
  for (const elf::Section& section : object.sections) {
    if (!is_loaded(section)) continue;
    copy_to(image.bytes.data() + section.address, section.data);
    for (const elf::Relocation& relocation : section.relocations)
      relocate(object, section, relocation, image.bytes);
  }
  return image;
}

}  // namespace wavesmith::execute
