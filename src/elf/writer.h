// Writes a relocatable file, in the order and with the string table that llvm-mc gives it.
#pragma once

#include "elf/object.h"

namespace wavesmith::elf {

Bytes write_object(const Object& object);

/// The identification, type, machine and flags of `object`; the caller fills in the tables.
Elf64_Ehdr file_header(const Object& object);

/// Stores the section header table at `header.e_shoff`, and the header itself. Counts too large
/// for the header go into the null section's entry.
void store_headers(Bytes& file, Elf64_Ehdr header, std::span<const Elf64_Shdr> sections,
                   uint32_t names_section);

/// The entry for a symbol whose section has the index `section` in the file, or is reserved. An
/// index that does not fit becomes SHN_XINDEX.
Elf64_Sym symbol_entry(const Symbol& symbol, uint32_t name, uint32_t section);

}  // namespace wavesmith::elf
