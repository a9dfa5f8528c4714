// Reads what a matrix instruction's row and modifiers ask for.
#include "execute/matrix/product.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "execute/matrix/modifiers.h"
#include "execute/matrix/multiply.h"
#include "execute/number_formats.h"
#include "isa/operation.h"
#include "support/error.h"

namespace wavesmith::execute {
namespace {

using enum Source;

MatrixFamily family_of(const Processor& processor) {
  if (processor.has(Feature::Gfx12_5)) return MatrixFamily::Gfx1250Wmma;
  if (processor.has(Feature::Gfx12)) return MatrixFamily::Gfx12Wmma;
  return processor.has(Feature::Gfx11) ? MatrixFamily::Gfx11Wmma : MatrixFamily::Mfma;
}

/// True of the f8f6f4 instructions. An MFMA then has the formats in cbsz and blgp.
bool names_formats(const Instruction& instruction) {
  return instruction.shape().find(Field::Src0)->size_rule == SizeRule::MatrixA;
}

Element factor_element(const Instruction& instruction, Source source) {
  using enum Element;
  if (names_formats(instruction)) {
    constexpr std::array kFormats{Fp8, Bf8, Fp6, Bf6, Fp4};
    const unsigned format = source == A
                                ? instruction.get(Field::Cbsz) | instruction.get(Field::MatrixAFmt)
                                : instruction.get(Field::Blgp) | instruction.get(Field::MatrixBFmt);
    if (format >= kFormats.size()) throw Error(fmt::format("matrix format {} is reserved", format));
    return kFormats[format];
  }
  // For integers, a WMMA's neg_lo says which factors are signed.
  const Element stated =
      operation_of(instruction.form->opcode).sources[static_cast<size_t>(source)].element;
  const bool is_unsigned = !is_float(stated) && instruction.shape().find(Field::NegLo) != nullptr &&
                           !has_bit(instruction, Field::NegLo, source);
  if (is_unsigned) return stated == I4 ? U4 : U8;
  return stated;
}

MatrixShape shape_of(const Instruction& instruction, const Target& target) {
  const Operation& operation = operation_of(instruction.form->opcode);
  MatrixShape shape{.family = family_of(*target.processor),
                    .size = operation.matrix,
                    .lanes = target.wave_size(),
                    .a_bits = bits_of(factor_element(instruction, A)),
                    .b_bits = bits_of(factor_element(instruction, B)),
                    .is_sparse = operation.is(Qualifier::Sparse)};
  if (shape.size.blocks > 1 && shape.a_bits != 64) {
    shape.broadcast_bits = instruction.get(Field::Cbsz);
    shape.broadcast_block = instruction.get(Field::Abid);
  }
  return shape;
}

Packing dense_packing(Element element, unsigned slots, unsigned lanes) {
  return {.element = element, .slot_bits = bits_of(element), .slots = slots, .lanes = lanes};
}

Packing factor_packing(const Instruction& instruction, const Processor& processor, Source source,
                       const MatrixLayout& layout) {
  const Element element = factor_element(instruction, source);
  Packing packing =
      dense_packing(element, source == A ? layout.a_slots : layout.b_slots, layout.lanes);
  if (!is_float(element)) return packing;

  packing.negates_even_slots =
      has_bit(instruction, Field::NegLo, source) || has_bit(instruction, Field::Neg, source);
  packing.negates_odd_slots = packing.slot_bits == 16 ? has_bit(instruction, Field::NegHi, source)
                                                      : packing.negates_even_slots;
  if (element == Element::Xf32) {
    constexpr FloatFormat kXf32{kF32.exponent_bits, kF16.fraction_bits, kF32.bias};
    packing.first_bit = kF32.bits() - kXf32.bits();
    packing.decoder = FactorDecoder(kXf32, false);
  } else if (element != Element::F64) {
    packing.decoder =
        FactorDecoder(format_of(element, processor), flushes_denormal_factors(processor, element));
  }
  return packing;
}

Packing sum_packing(const Instruction& instruction, const MatrixShape& shape, Element element,
                    unsigned slots) {
  Packing packing = dense_packing(element, slots, shape.lanes);
  if (shape.family == MatrixFamily::Gfx11Wmma && packing.slot_bits == 16) {
    packing.slot_bits = 32;
    packing.first_bit = has_bit(instruction, Field::OpSel, C) ? 16 : 0;
  }
  // With 8-bit floats, gfx12 ignores the modifiers of C.
  if (shape.family == MatrixFamily::Gfx12Wmma && shape.a_bits == 8) return packing;
  packing.takes_magnitude = has_bit(instruction, Field::NegHi, C);
  packing.negates_even_slots = packing.negates_odd_slots =
      has_bit(instruction, Field::NegLo, C) || has_bit(instruction, Field::Neg, C);
  return packing;
}

/// The index operand may hold several sets of indices, of which a modifier chooses one.
Packing index_packing(const Instruction& instruction, MatrixFamily family,
                      const MatrixLayout& layout) {
  if (family == MatrixFamily::Gfx1250Wmma && instruction.get(Field::IndexKey) != 0) {
    throw Error("the effect of index_key on this processor is not known");
  }
  constexpr unsigned kIndexBits = 2;
  const unsigned set_bits = layout.a_slots * kIndexBits;
  const unsigned sets = std::max(32 / set_bits, 1U);
  const bool uses_abid = instruction.get(Field::Cbsz) % 4 == 0;
  const unsigned set =
      instruction.get(Field::IndexKey) | (uses_abid ? instruction.get(Field::Abid) : 0);
  return {.element = Element::U8,
          .first_bit = set % sets * set_bits,
          .slot_bits = kIndexBits,
          .slots = layout.a_slots,
          .lanes = layout.lanes};
}

ScalePlace scale_place(const Instruction& instruction, const MatrixShape& shape, Source source) {
  const Operand& operand = *instruction.shape().find(source == A ? Field::Scale0 : Field::Scale1);
  const unsigned run = 32 / operand.dwords;
  const unsigned count = source == A ? shape.size.m : shape.size.n;
  if (shape.family == MatrixFamily::Mfma) {
    const unsigned byte = (has_bit(instruction, Field::OpSelHi, source) ? 2 : 0) +
                          (has_bit(instruction, Field::OpSel, source) ? 1 : 0);
    return {.run = run, .lane_step = count, .first_byte = byte};
  }
  const unsigned format =
      instruction.get(source == A ? Field::MatrixAScaleFmt : Field::MatrixBScaleFmt);
  if (format > static_cast<unsigned>(ScaleFormat::E4M3)) {
    throw Error(fmt::format("scale format {} is reserved", format));
  }
  const unsigned half = instruction.get(source == A ? Field::MatrixAScale : Field::MatrixBScale);
  return {.format = static_cast<ScaleFormat>(format),
          .run = run,
          .first_lane = half * count % shape.lanes,
          .byte_step = 1};
}

unsigned terms_between_clamps(const MatrixShape& shape, unsigned terms) {
  switch (shape.family) {
    case MatrixFamily::Gfx11Wmma: return 16 / shape.a_bits;
    case MatrixFamily::Gfx12Wmma: return terms / 2;
    default: return terms;
  }
}

}  // namespace

MatrixProduct::MatrixProduct(const Instruction& instruction, const Target& target, HostCode host)
    : host(host),
      shape(shape_of(instruction, target)),
      layout(shape),
      a(factor_packing(instruction, *target.processor, A, layout)),
      b(factor_packing(instruction, *target.processor, B, layout)) {
  const Operation& operation = operation_of(instruction.form->opcode);
  c = sum_packing(instruction, shape, operation.sources[2].element, layout.sum_slots);
  d = sum_packing(instruction, shape, operation.result.element, layout.sum_slots);
  if (shape.is_sparse) {
    index = index_packing(instruction, shape.family, layout);
    // B is negated after the indices have chosen from it, so by the slots of A.
    a.negates_even_slots ^= std::exchange(b.negates_even_slots, false);
    a.negates_odd_slots ^= std::exchange(b.negates_odd_slots, false);
  }
  if (operation.is(Qualifier::Scaled)) {
    a_scales = scale_place(instruction, shape, A);
    b_scales = scale_place(instruction, shape, B);
  }
  if (!names_formats(instruction) && a.element != Element::F64) {
    b_lane_pattern = instruction.get(Field::Blgp);
  }
  if (!is_float(d.element) && instruction.get(Field::Clamp) != 0) {
    terms_per_clamp = terms_between_clamps(shape, layout.terms.size());
  }
  multiply = names_formats(instruction) ? wide_multiplier(host)
                                        : choose_multiplier(*this, *target.processor);
}

}  // namespace wavesmith::execute
