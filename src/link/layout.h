// Where the sections of a linked file go, in memory and in the file, and the segments that load
// them. Everything that depends on how one version of one linker arranges a file is here; the rest
// of the linker only asks for addresses.
#pragma once

#include <elf.h>

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace wavesmith::link {

inline constexpr std::string_view kRelroPadding = ".relro_padding";

/// With a section's name after it, a constant that states where that section is to be loaded.
inline constexpr std::string_view kPinPrefix = ".wavesmith.address";

struct OutputSection {
  std::string_view name;
  Elf64_Shdr header{};

  bool has(uint64_t flag) const { return (header.sh_flags & flag) != 0; }
  uint64_t file_size() const { return header.sh_type == SHT_NOBITS ? 0 : header.sh_size; }
};

/// The output section that gathers input sections of this name: ".text" for ".text.main".
std::string_view output_name(std::string_view input_name);

/// Sections are ordered by this, and otherwise as the inputs first name them.
unsigned rank(const OutputSection& section);

/// Addresses, by the name of the section.
using Pins = std::map<std::string_view, uint64_t>;

struct Layout {
  std::vector<Elf64_Phdr> segments;
  uint64_t section_headers_offset;
};

/// Sets the address and offset of sections that are in order and have their sizes, and the size of
/// .relro_padding. If a pinned section has no room at its address, it and the pinned ones after it
/// move up by whole pages. Throws Error if they are too large.
Layout lay_out(std::span<OutputSection> sections, const Pins& pins);

}  // namespace wavesmith::link
