// The file is planned first and then filled in, so that it is allocated once.
//
// Section indices: .strtab, each section with its group before and its relocations after it,
// .symtab. Contents: the sections, the groups, .symtab, the relocations, .strtab, the headers.
#include "elf/writer.h"

#include <string>

#include "elf/relocation.h"
#include "elf/string_table.h"
#include "support/bits.h"
#include "support/error.h"

namespace wavesmith::elf {
namespace {

constexpr uint32_t kStringTableIndex = 1;

class Writer {
 public:
  explicit Writer(const Object& object) : object_(object) {}

  Bytes write() {
    order_symbols();
    number_sections();
    const StringTable strings(names_);
    for (size_t i = 0; i < headers_.size(); ++i) {
      headers_[i].sh_name = strings.offset(object_.symbols.size() + i);
    }
    headers_[kStringTableIndex].sh_size = strings.size();

    Elf64_Ehdr header = file_header(object_);
    header.e_shoff = place_contents();
    file_.resize(header.e_shoff + headers_.size() * sizeof(Elf64_Shdr));
    for (size_t i = 1; i < object_.sections.size(); ++i) store_section(i);
    for (size_t i = 0; i < object_.groups.size(); ++i) store_group(i);
    store_symbols(strings);
    strings.store(contents(kStringTableIndex));
    store_headers(file_, header, headers_, kStringTableIndex);
    return std::move(file_);
  }

 private:
  void order_symbols() {
    const std::vector<Symbol>& symbols = object_.symbols;
    names_.reserve(symbols.size() + 2 * object_.sections.size() + 2);
    for (const Symbol& symbol : symbols) {
      if (symbol.in_section() && symbol.section >= object_.sections.size()) {
        fail("symbol '{}' is in section {}, which does not exist", symbol.name, symbol.section);
      }
      first_global_ += symbol.binding == STB_LOCAL ? 1 : 0;
      names_.push_back(symbol.name);
    }
    uint32_t next_local = 0;
    uint32_t next_global = first_global_;
    symbol_index_.reserve(symbols.size());
    for (const Symbol& symbol : symbols) {
      symbol_index_.push_back(symbol.binding == STB_LOCAL ? next_local++ : next_global++);
    }
  }

  uint32_t add_header(std::string_view name, const Elf64_Shdr& header) {
    names_.push_back(name);
    headers_.push_back(header);
    return static_cast<uint32_t>(headers_.size() - 1);
  }

  void number_sections() {
    const std::vector<Section>& sections = object_.sections;
    headers_.reserve(2 * sections.size() + 2);
    relocation_names_.reserve(sections.size());  // names_ points into them
    add_header("", {});
    add_header(".strtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1});

    std::vector<const Group*> group_of(sections.size());
    for (const Group& group : object_.groups) {
      for (const uint32_t member : group.sections) group_of[member] = &group;
    }
    group_index_.resize(object_.groups.size());
    section_index_.resize(sections.size());
    for (size_t i = 1; i < sections.size(); ++i) {
      if (group_of[i] != nullptr) add_group(*group_of[i]);
      section_index_[i] = add_section(sections[i]);
    }
    for (const Group& group : object_.groups) add_group(group);
    add_symbol_table();

    for (size_t i = 1; i < sections.size(); ++i) {
      headers_[section_index_[i]].sh_link = section_index_[sections[i].link];
      if (!sections[i].relocations.empty()) headers_[section_index_[i] + 1].sh_link = symbol_table_;
    }
    for (const uint32_t index : group_index_) headers_[index].sh_link = symbol_table_;
  }

  void add_group(const Group& group) {
    uint32_t& index = group_index_[&group - object_.groups.data()];
    if (index != 0) return;
    size_t words = 1;
    for (const uint32_t member : group.sections) {
      words += object_.sections[member].relocations.empty() ? 1 : 2;
    }
    index = add_header(".group", {.sh_type = SHT_GROUP,
                                  .sh_size = words * sizeof(uint32_t),
                                  .sh_info = symbol_index_[group.signature],
                                  .sh_addralign = sizeof(uint32_t),
                                  .sh_entsize = sizeof(uint32_t)});
  }

  uint32_t add_section(const Section& section) {
    const uint32_t index = add_header(
        section.name, {.sh_type = section.type,
                       .sh_flags = section.flags,
                       .sh_size = section.type == SHT_NOBITS ? section.size : section.data.size(),
                       .sh_info = section.info,
                       .sh_addralign = section.alignment,
                       .sh_entsize = section.entry_size});
    if (section.relocations.empty()) return index;

    const bool in_place = object_.addends_in_place;
    const size_t entry_size = in_place ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    relocation_names_.emplace_back(in_place ? ".rel" : ".rela").append(section.name);
    add_header(relocation_names_.back(), {.sh_type = in_place ? uint32_t{SHT_REL} : SHT_RELA,
                                          .sh_flags = SHF_INFO_LINK | (section.flags & SHF_GROUP),
                                          .sh_size = section.relocations.size() * entry_size,
                                          .sh_info = index,
                                          .sh_addralign = alignof(Elf64_Rela),
                                          .sh_entsize = entry_size});
    return index;
  }

  void add_symbol_table() {
    const size_t count = object_.symbols.size();
    symbol_table_ = add_header(".symtab", {.sh_type = SHT_SYMTAB,
                                           .sh_size = count * sizeof(Elf64_Sym),
                                           .sh_link = kStringTableIndex,
                                           .sh_info = first_global_,
                                           .sh_addralign = alignof(Elf64_Sym),
                                           .sh_entsize = sizeof(Elf64_Sym)});
    if (symbol_table_ <= SHN_LORESERVE) return;
    wide_indices_ = add_header(".symtab_shndx", {.sh_type = SHT_SYMTAB_SHNDX,
                                                 .sh_size = count * sizeof(uint32_t),
                                                 .sh_link = symbol_table_,
                                                 .sh_addralign = sizeof(uint32_t),
                                                 .sh_entsize = sizeof(uint32_t)});
  }

  /// Returns where the section headers go.
  uint64_t place_contents() {
    uint64_t end = sizeof(Elf64_Ehdr);
    const auto place = [&](uint32_t index) {
      Elf64_Shdr& header = headers_[index];
      header.sh_offset = align_up(end, std::max<uint64_t>(header.sh_addralign, 1));
      end = header.sh_offset + (header.sh_type == SHT_NOBITS ? 0 : header.sh_size);
    };
    for (size_t i = 1; i < section_index_.size(); ++i) place(section_index_[i]);
    for (const uint32_t index : group_index_) place(index);
    place(symbol_table_);
    if (wide_indices_ != 0) place(wide_indices_);
    for (size_t i = 1; i < section_index_.size(); ++i) {
      if (!object_.sections[i].relocations.empty()) place(section_index_[i] + 1);
    }
    place(kStringTableIndex);
    return align_up(end, alignof(Elf64_Shdr));
  }

  uint8_t* contents(uint32_t index) { return file_.data() + headers_[index].sh_offset; }

  void store_section(size_t index) {
    const Section& section = object_.sections[index];
    uint8_t* const data = contents(section_index_[index]);
    if (section.type != SHT_NOBITS) copy_to(data, section.data);
    if (section.relocations.empty()) return;

    uint8_t* next = contents(section_index_[index] + 1);
    for (const Relocation& relocation : section.relocations) {
      const uint64_t info = ELF64_R_INFO(symbol_index_[relocation.symbol], relocation.type);
      if (!object_.addends_in_place) {
        store(next, Elf64_Rela{relocation.offset, info, relocation.addend});
        next += sizeof(Elf64_Rela);
        continue;
      }
      store(next, Elf64_Rel{relocation.offset, info});
      next += sizeof(Elf64_Rel);
      const RelocationKind* kind = find_relocation_kind(relocation.type);
      if (relocation.addend != 0 && kind != nullptr &&
          lies_within(relocation.offset, kind->size, section.data.size())) {
        std::memcpy(data + relocation.offset, &relocation.addend, kind->size);
      }
    }
  }

  void store_group(size_t index) {
    uint8_t* next = contents(group_index_[index]);
    const auto put = [&](uint32_t word) {
      store(next, word);
      next += sizeof word;
    };
    put(object_.groups[index].flags);
    for (const uint32_t member : object_.groups[index].sections) {
      put(section_index_[member]);
      if (!object_.sections[member].relocations.empty()) put(section_index_[member] + 1);
    }
  }

  void store_symbols(const StringTable& strings) {
    uint8_t* const table = contents(symbol_table_);
    for (size_t i = 1; i < object_.symbols.size(); ++i) {
      const Symbol& symbol = object_.symbols[i];
      const uint32_t section =
          symbol.in_section() ? section_index_[symbol.section] : symbol.section;
      const Elf64_Sym entry = symbol_entry(symbol, strings.offset(i), section);
      store(table + symbol_index_[i] * sizeof entry, entry);
      if (entry.st_shndx == SHN_XINDEX) {
        store(contents(wide_indices_) + symbol_index_[i] * sizeof section, section);
      }
    }
  }

  const Object& object_;
  std::vector<std::string_view> names_;  ///< Of every symbol, then of every header.
  std::vector<std::string> relocation_names_;
  std::vector<Elf64_Shdr> headers_;
  // From an index in the object to one in the file.
  std::vector<uint32_t> symbol_index_;
  std::vector<uint32_t> section_index_;
  std::vector<uint32_t> group_index_;
  uint32_t first_global_ = 0;
  uint32_t symbol_table_ = 0;
  uint32_t wide_indices_ = 0;
  Bytes file_;
};

}  // namespace

Bytes write_object(const Object& object) { return Writer(object).write(); }

Elf64_Ehdr file_header(const Object& object) {
  return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                      object.os_abi, object.abi_version},
          .e_type = object.type,
          .e_machine = EM_AMDGPU,
          .e_version = EV_CURRENT,
          .e_flags = object.flags,
          .e_ehsize = sizeof(Elf64_Ehdr),
          .e_shentsize = sizeof(Elf64_Shdr)};
}

void store_headers(Bytes& file, Elf64_Ehdr header, std::span<const Elf64_Shdr> sections,
                   uint32_t names_section) {
  Elf64_Shdr null_section{};
  if (sections.size() < SHN_LORESERVE) {
    header.e_shnum = static_cast<uint16_t>(sections.size());
  } else {
    null_section.sh_size = sections.size();
  }
  if (names_section < SHN_LORESERVE) {
    header.e_shstrndx = static_cast<uint16_t>(names_section);
  } else {
    header.e_shstrndx = SHN_XINDEX;
    null_section.sh_link = names_section;
  }
  store(file.data(), header);
  std::memcpy(&file[header.e_shoff], sections.data(), sections.size_bytes());
  store(&file[header.e_shoff], null_section);
}

Elf64_Sym symbol_entry(const Symbol& symbol, uint32_t name, uint32_t section) {
  const bool too_wide = section >= SHN_LORESERVE && section < kReservedSections;
  return {.st_name = name,
          .st_info = static_cast<uint8_t>(ELF64_ST_INFO(symbol.binding, symbol.type)),
          .st_other = symbol.other,
          .st_shndx = static_cast<uint16_t>(too_wide ? SHN_XINDEX : section),
          .st_value = symbol.value,
          .st_size = symbol.size};
}

}  // namespace wavesmith::elf
