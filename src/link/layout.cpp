// The layout of ld.lld 22. Each run of sections with the same permissions is a segment. A segment
// starts on a new page of memory but not of the file, so its address and offset agree modulo the
// page size.
#include "link/layout.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"

namespace wavesmith::link {
namespace {

constexpr uint64_t kPageSize = 0x1000;
constexpr uint64_t kLargestImage = uint64_t{1} << 48;
constexpr uint64_t kLargestFile = uint64_t{1} << 32;

/// Each gathers the sections that add a dot and more to its name.
constexpr std::string_view kGatheringNames[] = {
    ".text", ".data.rel.ro", ".data",       ".rodata", ".bss.rel.ro",
    ".bss",  ".init_array",  ".fini_array", ".ctors",  ".dtors"};

/// Written by the loader, and read-only from then on.
constexpr std::string_view kRelroNames[] = {".data.rel.ro", ".bss.rel.ro", ".init_array",
                                            ".fini_array",  ".ctors",      ".dtors",
                                            ".dynamic",     ".got",        kRelroPadding};

/// In the order of the file.
enum class Region : uint8_t { ReadOnly, Code, WritableCode, Relro, Data, NotLoaded };

Region region(const OutputSection& section) {
  if (!section.has(SHF_ALLOC)) return Region::NotLoaded;
  const bool writable = section.has(SHF_WRITE);
  if (section.has(SHF_EXECINSTR)) return writable ? Region::WritableCode : Region::Code;
  if (!writable) return Region::ReadOnly;
  return std::ranges::count(kRelroNames, section.name) != 0 ? Region::Relro : Region::Data;
}

uint32_t permissions(const OutputSection& section) {
  return PF_R | (section.has(SHF_WRITE) ? PF_W : 0) | (section.has(SHF_EXECINSTR) ? PF_X : 0);
}

/// A segment, before its sections have addresses.
struct Plan {
  uint32_t type;
  uint32_t flags;
  std::span<OutputSection> sections;

  uint64_t alignment() const {
    if (type == PT_GNU_RELRO) return 1;
    uint64_t largest = type == PT_LOAD ? kPageSize : 0;
    for (const OutputSection& section : sections) {
      largest = std::max(largest, section.header.sh_addralign);
    }
    return largest;
  }

  bool is_empty() const {
    return sections.back().header.sh_addr + sections.back().header.sh_size ==
           sections.front().header.sh_addr;
  }
};

/// Splits the sections wherever two neighbours do not belong together.
template <typename Together>
std::vector<std::span<OutputSection>> runs(std::span<OutputSection> sections, Together together) {
  std::vector<std::span<OutputSection>> result;
  size_t first = 0;
  for (size_t i = 1; i <= sections.size(); ++i) {
    if (i < sections.size() && together(sections[i - 1], sections[i])) continue;
    result.push_back(sections.subspan(first, i - first));
    first = i;
  }
  return result;
}

/// The first is a PT_LOAD, which also takes the file's headers.
std::vector<Plan> plan_segments(std::span<OutputSection> loaded) {
  const auto loads = runs(loaded, [](const OutputSection& left, const OutputSection& right) {
    return region(left) == region(right) &&
           (left.header.sh_type != SHT_NOBITS || right.header.sh_type == SHT_NOBITS);
  });
  const auto alike = runs(loaded, [](const OutputSection& left, const OutputSection& right) {
    return left.header.sh_type == right.header.sh_type &&
           left.header.sh_addralign == right.header.sh_addralign;
  });
  std::vector<Plan> plans;
  plans.reserve(loaded.size());
  for (const auto run : loads) plans.push_back({PT_LOAD, permissions(run[0]), run});
  for (const auto run : alike) {
    if (run[0].header.sh_type == SHT_DYNAMIC)
      plans.push_back({PT_DYNAMIC, permissions(run[0]), run});
  }
  for (const auto run : loads) {
    if (region(run[0]) == Region::Relro) plans.push_back({PT_GNU_RELRO, PF_R, run});
  }
  plans.push_back({PT_GNU_STACK, PF_R | PF_W, {}});
  for (const auto run : alike) {
    if (run[0].header.sh_type == SHT_NOTE) plans.push_back({PT_NOTE, PF_R, run});
  }
  return plans;
}

void assign_addresses(std::span<const Plan> loads, uint64_t address, const Pins& pins) {
  uint64_t shift = 0;
  for (const Plan& load : loads) {
    uint64_t lowest = address;
    if (&load != loads.data()) address = align_up(address, kPageSize) + address % kPageSize;
    for (auto& [name, header] : load.sections) {
      if (const auto pin = pins.find(name); pin != pins.end()) {
        const uint64_t wanted = std::min(pin->second, kLargestImage);
        if (wanted + shift < lowest)
          shift = align_up(align_up(lowest, kPageSize) - wanted, kPageSize);
        address = wanted + shift;
      }
      header.sh_addr = align_up(address, header.sh_addralign);
      // A pinned section may begin on the same page.
      if (name == kRelroPadding && pins.empty())
        header.sh_size = align_up(address, kPageSize) - address;
      if (!lies_within(header.sh_addr, header.sh_size, kLargestImage)) {
        fail("section '{}' ends beyond the 48 bits of an address", name);
      }
      if (name != kRelroPadding) lowest = address = header.sh_addr + header.sh_size;
    }
  }
}

/// Returns the end of the last section.
uint64_t pack(std::span<OutputSection> sections, uint64_t offset) {
  for (OutputSection& section : sections) {
    section.header.sh_offset = align_up(offset, section.header.sh_addralign);
    offset = section.header.sh_offset + section.file_size();
  }
  return offset;
}

/// Likewise, with the sections as far apart as they are in memory.
uint64_t assign_offsets(const Plan& load, uint64_t offset) {
  if (load.is_empty()) return pack(load.sections, offset);
  const uint64_t address = load.sections[0].header.sh_addr;
  const uint64_t start = offset + ((address - offset) & (load.alignment() - 1));
  offset = start;
  for (OutputSection& section : load.sections) {
    Elf64_Shdr& header = section.header;
    header.sh_offset = header.sh_type == SHT_NOBITS ? offset : start + header.sh_addr - address;
    offset = header.sh_offset + section.file_size();
  }
  return offset;
}

Elf64_Phdr describe(const Plan& plan, bool with_headers) {
  Elf64_Phdr segment{.p_type = plan.type, .p_flags = plan.flags, .p_align = plan.alignment()};
  if (plan.sections.empty()) return segment;
  if (!with_headers) {
    segment.p_offset = plan.sections.front().header.sh_offset;
    segment.p_vaddr = segment.p_paddr = plan.sections.front().header.sh_addr;
  }
  const OutputSection& last = plan.sections.back();
  segment.p_filesz = last.header.sh_offset + last.file_size() - segment.p_offset;
  segment.p_memsz = last.header.sh_addr + last.header.sh_size - segment.p_vaddr;
  return segment;
}

}  // namespace

std::string_view output_name(std::string_view input_name) {
  for (const std::string_view name : kGatheringNames) {
    if (input_name.starts_with(name) &&
        (input_name.size() == name.size() || input_name[name.size()] == '.')) {
      return name;
    }
  }
  return input_name;
}

unsigned rank(const OutputSection& section) {
  enum Within : uint8_t { Notes, Tables, Contents, Frames, Zeros, Count };
  const Region place = region(section);
  const uint32_t type = section.header.sh_type;
  Within within = type == SHT_NOBITS && place != Region::NotLoaded ? Zeros : Contents;
  if (place == Region::ReadOnly) {
    if (type == SHT_NOTE) within = Notes;
    if (type != SHT_NOTE && type != SHT_PROGBITS && type != SHT_NOBITS) within = Tables;
    if (section.name == ".eh_frame") within = Frames;
  }
  return static_cast<unsigned>(place) * Count + within;
}

Layout lay_out(std::span<OutputSection> sections, const Pins& pins) {
  const auto loaded = static_cast<size_t>(std::ranges::count_if(
      sections, [](const OutputSection& section) { return section.has(SHF_ALLOC); }));
  const std::vector<Plan> plans = plan_segments(sections.first(loaded));
  const std::span loads(plans.data(), std::ranges::count(plans, PT_LOAD, &Plan::type));

  // A segment that turns out empty is dropped, but its place in the table stays reserved.
  const uint64_t table_size = (1 + plans.size()) * sizeof(Elf64_Phdr);
  uint64_t offset = sizeof(Elf64_Ehdr) + table_size;
  assign_addresses(loads, offset, pins);
  for (const Plan& load : loads) offset = assign_offsets(load, offset);
  offset = pack(sections.subspan(loaded), offset);
  if (offset > kLargestFile) fail("the linked file would be larger than 4 GiB");

  Layout layout{.section_headers_offset = align_up(offset, alignof(Elf64_Shdr))};
  layout.segments.reserve(1 + plans.size());
  layout.segments.push_back({PT_PHDR, PF_R, sizeof(Elf64_Ehdr), sizeof(Elf64_Ehdr),
                             sizeof(Elf64_Ehdr), table_size, table_size, alignof(Elf64_Phdr)});
  for (const Plan& plan : plans) {
    if (plan.type == PT_LOAD && plan.is_empty()) continue;
    layout.segments.push_back(describe(plan, &plan == plans.data()));
  }
  return layout;
}

}  // namespace wavesmith::link
