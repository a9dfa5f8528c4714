// All that is decided before a source is written: its pieces, labels and references, and which
// descriptors become blocks. It is only read from then on, by any number of threads.
#pragma once

#include "disassemble/names.h"
#include "disassemble/references.h"
#include "object/descriptor.h"

namespace wavesmith::disassemble {

/// Something that source states at a place.
struct Mark {
  enum class Kind : uint8_t { EndOfSymbol, Symbol, Label };

  Place place;
  Kind kind;
  const elf::Symbol* symbol = nullptr;

  auto operator<=>(const Mark&) const = default;
};

/// A descriptor that an .amdhsa_kernel block gives.
struct KernelBlock {
  const elf::Symbol* entry;
  object::KernelDescriptor fields;
  object::DescriptorBytes extra_bits;  ///< Those that no field states.
};

struct OutlineOptions {
  SymbolFilter wanted;
  bool keep_debug = false;
  bool portable = false;
  Got got = Got::Generated;
  unsigned threads = 1;
};

class Outline {
 public:
  Outline(const Program& program, const OutlineOptions& options);

  const Program& program() const { return program_; }
  const Names& names() const { return names_; }
  const References& references() const { return references_; }
  std::span<const Piece> pieces() const { return pieces_; }

  /// True if unused bits are to be kept as data, and not by directives of our own.
  bool is_portable() const { return portable_; }

  /// True if only some functions were asked for. They come with whatever they refer to.
  bool is_excerpt() const { return excerpt_; }
  bool includes(const Piece& piece) const { return included_[&piece - pieces_.data()]; }
  bool includes(const elf::Symbol& symbol) const;

  /// In order. A symbol that ends where the piece does ends within it.
  std::span<const Mark> marks_in(const Piece& piece) const;

  /// Null unless the symbol is a descriptor that can be written so.
  const KernelBlock* block_of(const elf::Symbol* descriptor) const;

  /// What the source must declare for the file's binding and visibility to come out.
  uint8_t declared_binding(const elf::Symbol& symbol) const;
  uint8_t declared_visibility(const elf::Symbol& symbol) const;

 private:
  void choose_pieces(const OutlineOptions& options);
  void choose_excerpt(const SymbolFilter& wanted);
  std::vector<size_t> needs_of(size_t piece) const;
  void place_marks();
  void add_label(Place place);
  void add_block(const Piece& piece);
  const elf::Symbol* entry_symbol(const elf::Symbol& descriptor) const;

  const Program& program_;
  Names names_;
  std::vector<Piece> pieces_;
  References references_;
  bool portable_;
  bool excerpt_;
  std::vector<bool> included_;
  std::set<const elf::Symbol*> referenced_;
  std::vector<Mark> marks_;
  std::map<const elf::Symbol*, KernelBlock> blocks_;
  std::map<const elf::Symbol*, uint8_t> entry_visibility_;
};

}  // namespace wavesmith::disassemble
