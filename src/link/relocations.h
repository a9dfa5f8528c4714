// Settles each relocation, or passes it on to the loader.
#pragma once

#include <map>
#include <string>

#include "elf/relocation.h"
#include "link/sections.h"
#include "link/symbol_tables.h"

namespace wavesmith::link {

class Relocator {
 public:
  /// Finds what the relocations need of the global offset table and of the loader. Throws Error
  /// for one that neither the linker nor the loader can settle.
  Relocator(const SymbolTable& symbols, const Options& options);

  uint64_t got_size() const { return got_.size() * sizeof(uint64_t); }
  size_t dynamic_count() const { return relative_count_ + symbolic_count_; }
  size_t relative_count() const { return relative_count_; }

  struct Destination {
    Bytes& file;
    const SectionMap& sections;
    const SymbolTables& tables;
    uint64_t got_address;
    uint64_t got_offset;
  };

  /// Patches the sections and fills the table. Returns the entries of .rela.dyn.
  std::vector<Elf64_Rela> apply(const Destination& destination) const;

 private:
  /// Who can know the address that a symbol stands for.
  enum class Binding : uint8_t {
    Constant,  ///< The linker: it is the same wherever the file is loaded.
    Relative,  ///< The loader, by adding where it put the file.
    Symbolic,  ///< The loader, by looking up the name.
  };

  struct Site {
    uint32_t file;
    uint32_t section_index;
    const elf::Section& section;
    const elf::Relocation& relocation;
    const elf::RelocationKind& kind;
    Reference target;
  };

  struct GotEntry {
    Reference target;
    uint64_t offset;
  };

  /// Orders the table: globals, then each input's locals.
  using GotKey = std::tuple<uint32_t, uint32_t, const elf::Symbol*>;
  static GotKey got_key(const Reference& target) {
    return {target.global, target.file, target.symbol};
  }

  template <typename Visit>
  void for_each_site(Visit visit) const;

  Binding binding(const Reference& target) const;
  void count(Binding binding);
  void scan(const Site& site);
  void check_target(const Site& site) const;
  void patch(const Site& site, const Destination& destination) const;
  Elf64_Rela for_loader(uint64_t address, const Reference& target, int64_t addend,
                        const Destination& destination) const;
  [[noreturn]] void refuse(const Site& site, std::string_view reason) const;

  const SymbolTable& symbols_;
  const Options& options_;
  std::map<GotKey, GotEntry> got_;
  size_t relative_count_ = 0;
  size_t symbolic_count_ = 0;
};

}  // namespace wavesmith::link
