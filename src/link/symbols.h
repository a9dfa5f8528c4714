// Decides which sections of the inputs are kept, and which definition each name stands for.
#pragma once

#include <unordered_map>
#include <vector>

#include "link/linker.h"

namespace wavesmith::link {

/// A name that inputs share, with the definition that won.
struct Global {
  elf::Symbol symbol;
  uint32_t file;    ///< The input whose sections `symbol.section` counts.
  uint32_t origin;  ///< The input that defines it. Only for a common symbol is that another.

  bool is_defined() const { return symbol.section != SHN_UNDEF; }

  /// True if it goes into .dynsym. The others become local.
  bool is_exported() const {
    return symbol.visibility() == STV_DEFAULT || symbol.visibility() == STV_PROTECTED;
  }
};

/// What an input means by one of its symbols.
struct Reference {
  static constexpr uint32_t kLocal = UINT32_MAX;

  const elf::Symbol* symbol;
  uint32_t file;
  uint32_t global;  ///< Its place among the globals, or kLocal.
};

class SymbolTable {
 public:
  /// Each common symbol gets a .bss section in `own`, which is the last input. Throws Error for a
  /// name with two definitions.
  SymbolTable(std::span<const Input> inputs, elf::Object& own, const Options& options);

  std::span<const Input> inputs() const { return inputs_; }

  /// In the order in which the inputs first name them.
  std::span<const Global> globals() const { return globals_; }

  uint32_t common_count() const { return common_count_; }

  Reference resolve(uint32_t file, uint32_t index) const;

  /// False for what a link leaves out: repeated groups, and sections meant for the linker alone.
  bool is_kept(uint32_t file, uint32_t section) const;

  bool is_in_dropped_section(const Reference& reference) const;

  /// True if the loader may bind the name to a definition in another code object.
  bool is_preemptible(const Reference& reference) const;

 private:
  struct FileState {
    std::vector<bool> repeated;    ///< For each section: an earlier input has its group.
    std::vector<uint32_t> global;  ///< For each symbol.
    bool has_commons = false;
  };

  void choose_groups();
  void allocate_commons(elf::Object& own);
  void add(uint32_t file, uint32_t index);
  void merge(Global& known, const Global& added) const;

  std::span<const Input> inputs_;
  const Options& options_;
  std::vector<FileState> files_;
  std::vector<Global> globals_;
  std::unordered_map<std::string_view, uint32_t> by_name_;
  uint32_t common_count_ = 0;
};

}  // namespace wavesmith::link
