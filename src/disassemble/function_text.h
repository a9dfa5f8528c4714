// The text of a function in a form that stays the same when the function, or what it uses, moves.
#pragma once

#include <string>

#include "disassemble/references.h"

namespace wavesmith::disassemble {

/// Stands in a line's text for a place within the same function.
inline constexpr std::string_view kInnerTarget = "<target>";

/// Stands for a function's own name, so that what is said of it survives a renaming.
inline constexpr std::string_view kOwnName = "<name>";

struct TextLine {
  uint64_t offset = 0;  ///< From the start of the function, as is the target.
  std::string text;
  std::optional<uint64_t> target;
};

class FunctionReader {
 public:
  /// The bytes must outlive it. Throws Error.
  explicit FunctionReader(ByteView code_object);

  const Program& program() const { return program_; }
  std::span<const Piece> pieces() const { return pieces_; }

  /// The piece's symbol, or else its section; numbered if an earlier piece has that name too.
  const std::string& name_of(const Piece& piece) const { return names_[&piece - pieces_.data()]; }

  /// As a piece and an offset. The piece `self` goes by kOwnName.
  std::string name_of(Place place, const Piece* self) const;

  /// True for the zeros or nops that only align what follows them, and for a section's end.
  bool is_padding(const Piece& piece) const;

  /// Its instructions without the padding after them, or its data.
  std::vector<TextLine> lines_of(const Piece& piece) const;

  /// What lies between the end of its symbol and the next piece, unless that is padding.
  ByteView tail_of(const Piece& piece) const;

  /// The next piece, if this is code whose last instruction may go on to it.
  const Piece* runs_on_into(const Piece& piece) const;

  /// Every bit and relocation of the piece, with distances replaced by what they lead to. It is
  /// cheaper than the lines and says more, but is not for reading.
  std::string exact_form_of(const Piece& piece, const Piece* self) const;

  /// For each entry of a global offset table, what it will hold.
  std::vector<std::string> address_table(const Piece& piece) const;

  /// A use of the program counter that leads to no known place, if there is one.
  std::optional<Place> first_unfollowed_place() const;

 private:
  uint64_t end_of(const Piece& piece) const;
  std::string target_of(const elf::Symbol& symbol, int64_t addend, const Piece* self) const;
  std::string target_of(const Reference& reference, const Piece* self) const;
  std::string target_of(const elf::Relocation& relocation, const Piece* self) const;
  std::span<const elf::Relocation> relocations_in(const Piece& piece) const;
  std::string describe(Place target, const Piece& piece, TextLine& line) const;
  std::string describe(const Reference& reference, const Piece& piece, TextLine& line) const;
  std::vector<TextLine> code_lines(const Piece& piece) const;
  std::vector<TextLine> data_lines(const Piece& piece) const;

  Program program_;
  std::vector<Piece> pieces_;
  References references_;
  std::vector<std::string> names_;
};

}  // namespace wavesmith::disassemble
