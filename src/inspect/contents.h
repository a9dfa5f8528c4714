// A code object as `diff` sees it: kernels, functions and data objects, each with its text and its
// facts, and the facts of the file as a whole.
#pragma once

#include "disassemble/function_text.h"
#include "elf/reader.h"
#include "inspect/facts.h"

namespace wavesmith::inspect {

struct Item {
  std::string name;
  const disassemble::Piece* piece = nullptr;  ///< Null for a kernel whose code has no such symbol.
  bool is_kernel = false;
  Facts facts;

  /// What any edit is likely to change. It is reported only if nothing else about the item is.
  Facts details;
};

class Contents {
 public:
  /// The bytes must outlive it. Throws Error.
  explicit Contents(ByteView code_object);

  const elf::File& file() const { return file_; }
  std::span<const Item> items() const { return items_; }
  std::vector<disassemble::TextLine> lines_of(const Item& item) const;

  /// The header, and the notes that are not about one kernel.
  const Facts& target_facts() const { return target_facts_; }

  /// Sections, segments, the linker's tables, and symbols that lie in no item.
  const Facts& structure_facts() const { return structure_facts_; }

  /// What holds only as long as nothing moves: .eh_frame, and the distances between items if some
  /// code uses the program counter in a way that cannot be followed.
  Facts layout_facts() const;

  /// Equal for two files only if every section, item and exported name is in the same place.
  std::string layout() const;

 private:
  const program::Program& program() const { return reader_.program(); }
  Item& item_named(const std::string& name);
  void add_piece(const disassemble::Piece& piece);
  void add_descriptor(const disassemble::Piece& piece);
  void add_kernel_code(Item& item) const;
  void add_symbols();
  void add_symbol(const elf::Symbol& symbol, std::string_view table);
  void add_kernel_summaries();
  void add_notes();

  elf::File file_;
  disassemble::FunctionReader reader_;
  std::vector<elf::Symbol> dynamic_symbols_;
  std::vector<Item> items_;
  std::map<std::string, size_t> by_name_;
  std::map<const disassemble::Piece*, size_t> by_piece_;
  Facts target_facts_;
  Facts structure_facts_;
};

}  // namespace wavesmith::inspect
