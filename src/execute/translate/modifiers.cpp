#include "execute/translate/modifiers.h"

#include "analysis/access.h"
#include "codec/constants.h"
#include "codec/registers.h"
#include "execute/mode.h"
#include "execute/translate/dpp.h"

namespace wavesmith::execute {
namespace {

/// The values of dst_unused.
enum SdwaRest : unsigned { Pad, ExtendSign, Preserve };

/// By the value of src0_sel and its like.
Part sdwa_part(unsigned select) {
  constexpr unsigned kFirstWord = 4;
  constexpr unsigned kDword = 6;
  if (select >= kDword) return {};
  return select >= kFirstWord ? Part{16 * (select - kFirstWord), 16} : Part{8 * select, 8};
}

}  // namespace

Modifiers::Modifiers(const Operands& operands) : operands_(operands), emitter_(operands.emitter()) {
  const Operand* first = operands.find(Field::Src0);
  if (first == nullptr || !operands.shape().is(Trait::UsesDpp)) return;
  rows_[Field::Src0] = apply_dpp(operands, operands.rows(*first), operands.dwords(*first));
}

RowSlot Modifiers::rows(const Operand& operand, bool is_signed) {
  const auto [entry, added] = rows_.try_emplace(operand.field);
  if (added) entry->second = operands_.rows(operand, is_signed);
  return entry->second;
}

/// A list such as op_sel has a bit for each source, and may have a last one for the result.
bool Modifiers::list_bit(Field list, const Operand& operand) const {
  const Operand* modifier = operands_.find(list);
  if (modifier == nullptr || operand.field == Field::K) return false;
  const unsigned position = operand_position(operands_.shape(), operand.field);
  return (operands_.get(list) >>
              (position == kResultPosition ? modifier->bits.width - 1 : position) &
          1) != 0;
}

bool Modifiers::selects_high_half(const Operand& operand) const {
  if (!operand.is(OperandFlag::Half)) return list_bit(Field::OpSel, operand);
  const bool has_half_bit = operands_.is_vector(operand) || !operand.is(OperandFlag::Low128);
  return has_half_bit && operands_.instruction().bits.test(operand.half_bit);
}

Part Modifiers::part_of(const Operand& operand, DataType type, unsigned half) const {
  const unsigned width = bits_of(type.element);
  const Field select = operand.field == Field::Src0 ? Field::Src0Sel : Field::Src1Sel;
  if (!operand.is(OperandFlag::Out) && operands_.has(select)) {
    const Part part = sdwa_part(operands_.get(select));
    if (type.count == 1) return {part.shift, std::min(part.width, width)};
    if (!part.is_whole()) operands_.refuse("SDWA on a packed operand is not documented");
  }
  if (type.count == 2) {
    const bool is_packed = operands_.shape().is(Trait::Packed);
    const bool is_high =
        is_packed ? list_bit(half == 0 ? Field::OpSel : Field::OpSelHi, operand) : half != 0;
    return {is_high ? width : 0, width};
  }
  return {width == 16 && selects_high_half(operand) ? width : 0, width};
}

Modifiers::Signs Modifiers::signs_of(const Operand& operand, Element element, unsigned half) const {
  if (is_float(element) && operands_.has(Field::NegLo)) {
    return {.negate = list_bit(half == 0 ? Field::NegLo : Field::NegHi, operand)};
  }
  const InstructionBits& bits = operands_.instruction().bits;
  return {operand.is(OperandFlag::Abs) && bits.test(operand.abs_bit),
          operand.is(OperandFlag::Neg) && bits.test(operand.neg_bit)};
}

bool Modifiers::flushes(Element element, unsigned keeping_bit) const {
  if (!is_float(element) || element == Element::Bf16) return false;
  return (emitter_.mode(element == Element::F32 ? mode::kDenormals32 : mode::kDenormals16And64) &
          keeping_bit) == 0;
}

/// On the stored bits of a float that starts at bit `shift`. The bits around it stay.
RowSlot Modifiers::flush(RowSlot to, RowSlot value, Element element, unsigned shift) {
  const FloatFormat format = format_of(element, *emitter_.machine().target.processor);
  const RowSlot exponent = emitter_.constant_pair(format.exponent_mask() << shift);
  const RowSlot kept = emitter_.constant_pair(~(low_mask(format.fraction_bits) << shift));
  const RowOperation operation =
      element == Element::F64 ? RowOperation::Flush64 : RowOperation::Flush;
  return emitter_.apply(operation, to, {value, exponent, kept});
}

RowSlot Modifiers::read_64(RowSlot value, Element element, Signs signs) {
  constexpr uint64_t kSign = kF64.sign_bit();
  if (signs.absolute || signs.negate) {
    value = emitter_.apply(RowOperation::Extract64, emitter_.temporary_rows(2),
                           {value, emitter_.constant_pair(signs.absolute ? ~kSign : UINT64_MAX),
                            emitter_.constant_pair(signs.negate ? kSign : 0)});
  }
  return flushes(element, mode::kKeepsSources) ? flush(emitter_.temporary_rows(2), value, element)
                                               : value;
}

RowSlot Modifiers::extend_sign(RowSlot value, Part part) {
  const RowSlot result = emitter_.temporary_rows();
  if (part.shift != 0) {
    value = emitter_.apply(RowOperation::Extract, result,
                           {value, emitter_.constant_row(UINT32_MAX), emitter_.constant_row(0)},
                           part.shift);
  }
  return emitter_.apply(RowOperation::ExtendSign, result, {value}, 32 - part.width);
}

RowSlot Modifiers::read_part(RowSlot value, Element element, Part part, Signs signs) {
  const unsigned width = bits_of(element);
  const uint32_t sign = 1U << (width - 1);
  const auto extract = [&](RowOperation operation) {
    const uint32_t kept = low_mask(part.width) & (signs.absolute ? ~sign : UINT32_MAX);
    return emitter_.apply(
        operation, emitter_.temporary_rows(),
        {value, emitter_.constant_row(kept), emitter_.constant_row(signs.negate ? sign : 0)},
        part.shift);
  };
  const bool is_flushed = flushes(element, mode::kKeepsSources);
  if (element == Element::F16 && !is_flushed) return extract(RowOperation::WidenF16);
  if (element == Element::I16 && part.width == 16) return extend_sign(value, part);
  if (!part.is_whole() || signs.absolute || signs.negate) value = extract(RowOperation::Extract);
  if (is_flushed) value = flush(emitter_.temporary_rows(), value, element);
  if (element != Element::F16 && element != Element::Bf16) return value;
  const std::array<Slot, 3> sources{value, emitter_.constant_row(UINT32_MAX),
                                    emitter_.constant_row(0)};
  return element == Element::F16 ? emitter_.apply(RowOperation::WidenF16, value, sources)
                                 : emitter_.apply(RowOperation::Insert, value, sources, 16);
}

RowSlot Modifiers::read(const Operand& operand, DataType type, unsigned half) {
  RowSlot value = rows(operand, type.element == Element::I64);
  if (operands_.operation().is(Qualifier::MixedPrecision) && !list_bit(Field::OpSelHi, operand)) {
    type = {Element::F32};
    if (operands_.is_inline_constant(operand)) {
      const unsigned code = operands_.instruction().register_code(operand);
      value = emitter_.constant_row(inline_constant_bits(code, ValueType::F32));
    }
  }
  const Signs signs = signs_of(operand, type.element, half);
  if (bits_of(type.element) == 64) return read_64(value, type.element, signs);
  Part part = part_of(operand, type, half);
  value = value + part.shift / 32;
  part.shift %= 32;
  const bool is_extended = operands_.shape().is(Trait::UsesSdwa) && operand.is(OperandFlag::Sext) &&
                           operands_.instruction().bits.test(operand.sext_bit);
  if (is_extended && part.width < bits_of(type.element)) {
    value = extend_sign(value, part);
    part = {0, bits_of(type.element)};
  }
  return read_part(value, type.element, part, signs);
}

/// Before gfx12 the hardware ignores omod where it would break IEEE's rules.
bool Modifiers::applies_omod(Element element) const {
  if (operands_.get(Field::Omod) == 0) return false;
  return emitter_.has(Feature::Gfx12) || element == Element::Bf16 ||
         (emitter_.mode(mode::kIeee) == 0 && flushes(element, mode::kKeepsResults));
}

bool Modifiers::adjusts_result(Element element) const {
  return is_float(element) && (applies_omod(element) || operands_.get(Field::Clamp) != 0);
}

void Modifiers::adjust_result(RowSlot value, Element element) {
  constexpr double kOutputScales[] = {1, 2, 4, 0.5};
  if (!is_float(element)) return;
  const bool is_64 = element == Element::F64;
  if (applies_omod(element)) {
    const double scale = kOutputScales[operands_.get(Field::Omod)];
    const RowSlot factor =
        emitter_.constant_pair(is_64 ? std::bit_cast<uint64_t>(scale)
                                     : std::bit_cast<uint32_t>(static_cast<float>(scale)));
    emitter_.apply(is_64 ? RowOperation::Scale64 : RowOperation::Scale, value, {value, factor});
  }
  if (operands_.get(Field::Clamp) != 0) {
    const bool clears_nan = emitter_.has(Feature::Gfx12) || emitter_.mode(mode::kDx10Clamp) != 0;
    emitter_.apply(is_64 ? RowOperation::Clamp64 : RowOperation::Clamp, value, {value},
                   clears_nan ? 1 : 0);
  }
}

Part Modifiers::result_part(DataType type) const {
  if (operands_.has(Field::DstSel)) return sdwa_part(operands_.get(Field::DstSel));
  if (type.bits() != 16) return {};
  const Operation& operation = operands_.operation();
  const bool is_high = operation.is(Qualifier::MixedPrecision)
                           ? operation.is(Qualifier::HighHalf)
                           : selects_high_half(*operands_.result());
  return {is_high ? 16U : 0U, 16};
}

RowSlot Modifiers::result_background(RowSlot destination, DataType type) const {
  bool keeps = type.bits() == 16 &&
               analysis::keeps_other_half(emitter_.machine().target, operands_.instruction());
  if (operands_.has(Field::DstUnused)) {
    keeps = operands_.get(Field::DstUnused) == Preserve && !result_part(type).is_whole();
  }
  return keeps && operands_.is_vector(*operands_.result()) ? destination : emitter_.constant_row(0);
}

Rounding Modifiers::rounding_of(Element element) const {
  const Operation& operation = operands_.operation();
  if (operation.is(Qualifier::TowardZero)) return Rounding::TowardZero;
  if (!is_float(element) || element == Element::Bf16 || operation.is(Qualifier::ToNearest) ||
      operands_.shape().is(Trait::Transcendental)) {
    return Rounding::Nearest;
  }
  return static_cast<Rounding>(
      emitter_.mode(element == Element::F32 ? mode::kRound32 : mode::kRound16And64));
}

/// To f16, in the modes that the vectorised conversion does not know.
RowSlot Modifiers::narrow_slowly(RowSlot value, Element element) {
  const RowSlot result = emitter_.temporary_rows();
  const Overflow overflow =
      emitter_.mode(mode::kFp16Saturates) != 0 ? Overflow::Saturate : Overflow::Special;
  emitter_.call([=, rounding = rounding_of(element), mask = emitter_.mask()](Wave& wave) {
    for (const unsigned lane : LanesOf(wave.mask(mask))) {
      wave[result][lane] =
          encode_float(std::bit_cast<float>(wave[value][lane]), kF16, rounding, overflow);
    }
  });
  return result;
}

bool Modifiers::writes_plainly(DataType type) const {
  return bits_of(type.element) >= 32 && result_part(type).is_whole() &&
         !flushes(type.element, mode::kKeepsResults);
}

void Modifiers::write(RowSlot to, RowSlot value, Element element, Part part, RowSlot background) {
  const bool is_flushed = flushes(element, mode::kKeepsResults);
  const unsigned width = bits_of(element);
  if (width >= 32 && part.is_whole()) {
    if (!is_flushed) return emitter_.copy(to, value, width / 32);
    flush(to, value, element);
    return;
  }
  const bool extends = operands_.has(Field::DstUnused) &&
                       operands_.get(Field::DstUnused) == ExtendSign && !part.is_whole();
  part.width = std::min(part.width, width);
  RowOperation insert = element == Element::F16    ? RowOperation::NarrowF16
                        : element == Element::Bf16 ? RowOperation::NarrowBf16
                                                   : RowOperation::Insert;
  if (element == Element::F16 &&
      (rounding_of(element) != Rounding::Nearest || emitter_.mode(mode::kFp16Saturates) != 0)) {
    value = narrow_slowly(value, element);
    insert = RowOperation::Insert;
  }
  if (is_flushed && width == 32) value = flush(emitter_.temporary_rows(), value, element);
  emitter_.apply(insert, to, {value, emitter_.constant_row(part.mask()), background}, part.shift);
  if (is_flushed && part.width == 16 && width == 16) flush(to, to, element, part.shift);
  if (extends) emitter_.apply(RowOperation::ExtendSign, to, {to}, 32 - part.shift - part.width);
}

}  // namespace wavesmith::execute
