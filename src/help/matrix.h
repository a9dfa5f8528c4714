// Which lane and register hold each element of a matrix instruction's operands. The places are
// those that the emulator computes with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codec/instruction.h"
#include "help/page.h"

namespace wavesmith::help {

struct ElementPlace {
  unsigned block;
  unsigned row;
  unsigned column;
  unsigned lane;
  unsigned bit;  ///< Of its lowest bit, counted through the operand's registers.
};

struct MatrixHelp {
  std::string_view name;  ///< "A", "B", "C", "D", or "index" for the indices of a sparse A.
  std::string_view operand;
  std::string type;
  unsigned bits = 0;  ///< Of one element.
  unsigned blocks = 1;
  unsigned rows = 0;
  unsigned columns = 0;
  char row_letter = 'i';
  char column_letter = 'j';

  /// gfx11 wants a copy of each factor in every group of `kCopyLanes` lanes.
  static constexpr unsigned kCopyLanes = 16;
  unsigned copies = 1;

  std::vector<ElementPlace> elements;  ///< By block, row and column; of the first copy.
};

/// Empty for any other instruction, and where a modifier has a reserved value.
std::vector<MatrixHelp> matrices_of(const Target& target, const Instruction& instruction);

/// A formula for each matrix.
Page layout_formulas(std::span<const MatrixHelp> matrices);

/// A table for each matrix, with a row for each lane.
Page layout_tables(std::span<const MatrixHelp> matrices);

}  // namespace wavesmith::help
