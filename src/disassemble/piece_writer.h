// Writes functions and data objects as source.
#pragma once

#include <deque>

#include "disassemble/draft.h"
#include "disassemble/proofreader.h"
#include "disassemble/proven_stencils.h"
#include "disassemble/statements.h"

namespace wavesmith::disassemble {

/// What a thread keeps from one piece to the next. It changes no text, only the speed.
struct WriterMemory {
  Proofreader proofreader;
  std::deque<ProvenStencils> stencils;  ///< One set for each target.

  ProvenStencils& stencils_for(const Target& target);
};

class PieceWriter {
 public:
  /// The piece is one of the outline's.
  PieceWriter(const Outline& outline, const Piece& piece, WriterMemory& memory, DraftStream& out);

  void write();

 private:
  using Field = std::multimap<Place, Reference>::const_iterator;

  uint64_t next_mark() const;
  uint64_t next_field() const;
  void write_marks_up_to(uint64_t offset);
  void write_mark(const Mark& mark);
  void write_alignment();
  ExpressionNames names_for(const Reference& reference) const;

  void write_data(uint64_t at, uint64_t end);
  uint64_t write_field(uint64_t end);
  void write_descriptor();
  void write_block(const KernelBlock& block);
  void write_kernel_code(const Target& target, uint64_t end);

  void write_code();
  const Form* write_proven_lines(ProvenStencils& stencils, Sweep& sweep, uint64_t end);
  bool write_instruction(ProvenStencils& stencils, const Item& item);
  bool write_with_stated_encoding(const Target& target, const Item& item);
  void write_proofread_line(const Target& target, const Item& item);
  bool write_with_field(const Target& target, const Item& item);
  bool write_branch(const Target& target, const Item& item, int64_t distance);
  void write_as_data(const Target& target, const Item& item);
  void write_line(const Target& target, const Item& item, std::string_view symbolic,
                  std::string_view caution = {});
  uint64_t start_of_filler() const;
  void write_padding(uint64_t at);
  uint64_t alignment_after(uint64_t padding) const;

  const Outline& outline_;
  const Piece& piece_;
  const elf::Section& section_;
  WriterMemory& memory_;
  Proofreader& proofreader_;
  DraftStream& out_;
  std::span<const Mark> marks_;  ///< Those not yet written,
  Field field_;                  ///< and likewise the references.
  Field fields_end_;
};

}  // namespace wavesmith::disassemble
