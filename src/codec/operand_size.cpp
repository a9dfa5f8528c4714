#include "codec/operand_size.h"

#include <algorithm>

#include "codec/image.h"

namespace wavesmith {
namespace {

/// The operand's type is sized for 8-bit elements; formats 2 and 3 have six bits, and 4 has four.
unsigned matrix_dwords(const Operand& operand, unsigned format) {
  const unsigned element_bits = format == 4 ? 4 : format == 2 || format == 3 ? 6 : 8;
  return operand.dwords * element_bits / 8;
}

}  // namespace

unsigned variable_dwords(const Target& target, const Instruction& instruction,
                         const Operand& operand) {
  const auto get = [&](Field field) { return instruction.get(field); };
  switch (operand.size_rule) {
    case SizeRule::PerWave: return target.wave32 ? operand.dwords : std::max(operand.dwords / 2, 1);
    case SizeRule::BufferAddress:
      return get(Field::Offen) + get(Field::Idxen) + 2 * get(Field::Addr64);
    case SizeRule::WithTfe: return operand.dwords + get(Field::Tfe);
    case SizeRule::ImageData: return image_data_dwords(target, instruction);
    case SizeRule::MatrixA:
      return matrix_dwords(operand, get(Field::MatrixAFmt) | get(Field::Cbsz));
    case SizeRule::MatrixB:
      return matrix_dwords(operand, get(Field::MatrixBFmt) | get(Field::Blgp));
    default: return operand.dwords;
  }
}

}  // namespace wavesmith
