// Cuts sections into functions and data objects, and steps through a function's instructions.
#pragma once

#include "disassemble/common.h"

namespace wavesmith::disassemble {

inline constexpr uint32_t kNop = 0xbf800000;
inline constexpr uint32_t kCodeEnd = 0xbf9f0000;

/// True for the words that assemblers and linkers pad code with.
constexpr bool is_filler(uint32_t word) { return word == 0 || word == kNop || word == kCodeEnd; }

/// From one function or object to the next, with any padding after it.
struct Piece {
  uint32_t section = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  const elf::Symbol* symbol = nullptr;  ///< Null for what lies between symbols.
  bool is_code = false;
  bool is_kernel = false;

  Place place() const { return {section, start}; }
};

/// True for a section that the assembler or linker makes by itself, such as .dynsym.
bool is_generated(const Program& program, const elf::Section& section);

bool is_debug(const elf::Section& section);

/// Of all sections that are not generated, in order. Each section ends with an empty piece, so
/// that its end too is a place in some piece.
std::vector<Piece> split_into_pieces(const Program& program);

/// The piece that holds a place of a section that has pieces.
size_t piece_index(std::span<const Piece> pieces, Place place);

/// An instruction, or bytes that are none.
struct Item {
  uint64_t offset = 0;
  uint64_t size = 0;
  bool decoded = false;
  Instruction instruction;

  uint64_t end() const { return offset + size; }
};

/// How much to pass over when `decode` has failed: all of an instruction whose opcode is known, so
/// that its second word is not taken for another.
size_t undecoded_size(const Instruction& attempt, size_t available);

/// No item reaches over a symbol. A copy looks ahead without moving the original.
class Sweep {
 public:
  Sweep(const Program& program, const Piece& piece);

  const Target& target() const { return target_; }
  uint64_t position() const { return at_; }

  /// Where the next item must end at the latest.
  uint64_t limit();

  /// Passes whole instructions that the caller has decoded itself.
  void skip(uint64_t size) { at_ += size; }

  /// Passes all items that start before `offset`, without decoding most of them. It is a whole
  /// number of words from here, and before `limit()`.
  void skip_to(uint64_t offset);

  /// False at the end of the piece.
  bool next(Item& item);

 private:
  void read(uint64_t offset, Item& item);

  Target target_;
  ByteView data_;
  std::span<const elf::Symbol* const> symbols_;  ///< Those still to come.
  uint64_t at_;
  uint64_t end_;
};

}  // namespace wavesmith::disassemble
