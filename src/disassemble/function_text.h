// The text of a function in a form that stays the same when the function, or what it uses, moves.
#pragma once

#include <string>

#include "disassemble/references.h"

namespace wavesmith::disassemble {

/// Stands in a line's text for a place within the same function.
inline constexpr std::string_view kInnerTarget = "<target>";

struct Line {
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

  /// The piece's symbol, or else its section.
  std::string_view name_of(const Piece& piece) const;

  /// Its instructions without the padding after them, or its data.
  std::vector<Line> lines_of(const Piece& piece) const;

 private:
  uint64_t end_of(const Piece& piece) const;
  std::string describe(Place target, const Piece& piece, Line& line) const;
  std::string describe(const Reference& reference, const Piece& piece, Line& line) const;
  std::vector<Line> code_lines(const Piece& piece) const;
  std::vector<Line> data_lines(const Piece& piece) const;

  Program program_;
  std::vector<Piece> pieces_;
  References references_;
};

}  // namespace wavesmith::disassemble
