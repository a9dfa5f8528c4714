// An ELF file in memory: what the assembler makes, the reader returns, the linker joins and the
// writer lays out. Symbol, string and relocation tables are not among its sections.
#pragma once

#include <elf.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace wavesmith::elf {

struct Symbol {
  std::string_view name;  ///< Empty for a section's own symbol.
  uint64_t value = 0;
  uint64_t size = 0;
  uint32_t section = SHN_UNDEF;  ///< An index into Object::sections, or a reserved SHN_ value.
  uint8_t binding = STB_LOCAL;
  uint8_t type = STT_NOTYPE;
  uint8_t other = STV_DEFAULT;
};

struct Relocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  uint32_t symbol = 0;  ///< An index into Object::symbols.
  int64_t addend = 0;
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
};

struct Object {
  uint16_t type = ET_REL;
  uint8_t os_abi = 0;
  uint8_t abi_version = 0;
  uint32_t flags = 0;
  std::vector<Section> sections{1};  ///< The first is the null section, as in the file.
  std::vector<Symbol> symbols{1};    ///< Likewise. In any order: the writer puts locals first.
  std::shared_ptr<const void> storage;  ///< Keeps alive what the names and data point into.
};

}  // namespace wavesmith::elf
