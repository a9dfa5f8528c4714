// An ELF file in memory: what the assembler makes, the reader returns, the linker joins and the
// writer lays out. Symbol, string, group and relocation tables are not among its sections.
#pragma once

#include <elf.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace wavesmith::elf {

/// Where a symbol lives if not in a section. These are the file's 16-bit SHN_ values, moved up so
/// that they cannot be taken for the index of a section in an object that has very many.
inline constexpr uint32_t kReservedSections = 0xffff0000;
inline constexpr uint32_t kAbsoluteSection = kReservedSections | SHN_ABS;
inline constexpr uint32_t kCommonSection = kReservedSections | SHN_COMMON;
inline constexpr uint32_t kLdsSection = kReservedSections | SHN_LOPROC;

/// The symbol type of a kernel in code object v2.
inline constexpr uint8_t kSymbolTypeHsaKernel = STT_LOOS;

struct Symbol {
  std::string_view name;  ///< Empty for a section's own symbol.
  uint64_t value = 0;     ///< From the start of its section, even in a linked file. For a common or
                          ///< LDS symbol, the alignment.
  uint64_t size = 0;
  uint32_t section = SHN_UNDEF;  ///< An index into Object::sections, or one of the values above.
  uint8_t binding = STB_LOCAL;
  uint8_t type = STT_NOTYPE;
  uint8_t other = STV_DEFAULT;

  bool in_section() const { return section != SHN_UNDEF && section < kReservedSections; }
  uint8_t visibility() const { return ELF64_ST_VISIBILITY(other); }
};

struct Relocation {
  uint64_t offset = 0;  ///< From the start of its section, even in a linked file.
  uint32_t type = 0;    ///< See elf/relocation.h.
  uint32_t symbol = 0;  ///< An index into Object::symbols.
  int64_t addend = 0;   ///< Always here, wherever the file keeps it.
};

struct Section {
  std::string_view name;
  uint32_t type = SHT_NULL;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t alignment = 1;
  uint64_t entry_size = 0;
  uint64_t size = 0;  ///< Equal to data.size(), but for SHT_NOBITS.
  ByteView data;
  std::vector<Relocation> relocations;
  uint32_t link = 0;  ///< For SHF_LINK_ORDER: an index into Object::sections.
  uint32_t info = 0;
};

/// Sections that a linker keeps or drops together.
struct Group {
  uint32_t signature = 0;  ///< An index into Object::symbols.
  uint32_t flags = GRP_COMDAT;
  std::vector<uint32_t> sections;
};

struct Object {
  uint16_t type = ET_REL;
  uint8_t os_abi = 0;
  uint8_t abi_version = 0;
  uint32_t flags = 0;
  bool addends_in_place = false;     ///< The file has SHT_REL tables rather than SHT_RELA.
  std::vector<Section> sections{1};  ///< The first is the null section, as in the file.
  std::vector<Symbol> symbols{1};    ///< Likewise. In any order: the writer puts locals first.
  std::vector<Group> groups;
  std::shared_ptr<const void> storage;  ///< Keeps alive what the names and data point into.

  /// The first of this name; null if there is none.
  const Section* find_section(std::string_view name) const {
    for (const Section& section : sections) {
      if (section.name == name) return &section;
    }
    return nullptr;
  }

  uint64_t address_of(const Symbol& symbol) const {
    return symbol.value + (symbol.in_section() ? sections[symbol.section].address : 0);
  }
};

}  // namespace wavesmith::elf
