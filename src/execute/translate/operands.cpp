#include "execute/translate/operands.h"

#include "codec/constants.h"
#include "codec/operand_size.h"
#include "codec/registers.h"
#include "execute/fault.h"
#include "execute/mode.h"
#include "execute/translate/transfers.h"

namespace wavesmith::execute {

const Operand* Operands::find(Field field) const {
  const Operand* operand = shape().find(field);
  return operand == nullptr || operand->kind == OperandKind::Off ? nullptr : operand;
}

const Operand& Operands::operator[](Field field) const {
  const Operand* operand = find(field);
  if (operand == nullptr)
    raise(rule::kIllegal, "this encoding lacks an operand that the instruction needs");
  return *operand;
}

uint32_t Operands::get(Field field) const {
  const Operand* operand = find(field);
  return operand == nullptr ? 0 : operand->bits.get(instruction_.bits);
}

int64_t Operands::offset(Field field) const {
  const Operand* operand = find(field);
  const bool is_signed =
      operand != nullptr && operand->is(OperandFlag::Signed, OperandFlag::EitherSign);
  return is_signed ? sign_extend(get(field), operand->bits.width) : get(field);
}

const Operand& Operands::source(size_t index) const {
  for (const Operand& operand : shape().positional()) {
    const bool is_value = !operand.is(OperandFlag::Out) && operand.size_rule != SizeRule::LaneMask;
    if (is_value && index-- == 0) return operand;
  }
  raise(rule::kIllegal, "this encoding lacks an operand that the instruction needs");
}

const Operand* Operands::result() const {
  for (const Operand& operand : shape().positional()) {
    if (operand.is(OperandFlag::Out) && operand.size_rule != SizeRule::LaneMask) return &operand;
  }
  return nullptr;
}

bool Operands::is_vector(const Operand& operand) const {
  return operand.kind == OperandKind::Register &&
         code::is_vector(instruction_.register_code(operand));
}

bool Operands::is_inline_constant(const Operand& operand) const {
  return operand.kind == OperandKind::Register &&
         code::is_inline(instruction_.register_code(operand));
}

unsigned Operands::dwords(const Operand& operand) const {
  return operand_dwords(emitter_.machine().target, instruction_, operand);
}

ScalarSlot Operands::m0() const {
  return slots::scalar(code::m0(*emitter_.machine().target.processor));
}

void Operands::refuse(std::string_view reason) const {
  raise(rule::kUnsupported, "{} cannot be run here: {}", form_.name().view(), reason);
}

/// What m0 adds to the number of the register.
unsigned Operands::index_of(const Operand& operand) const {
  constexpr BitField kSourceIndex{0, 10};
  constexpr BitField kResultIndex{16, 10};
  const unsigned position = operand_position(shape(), operand.field);
  const uint32_t m0 = emitter_.index();
  if (position == kResultPosition ? operation_.is(Qualifier::RelativeDestination)
                                  : operation_.is(Qualifier::RelativeSource)) {
    if (!operation_.is(Qualifier::SplitIndex)) return m0;
    return (position == kResultPosition ? kResultIndex : kSourceIndex).get(m0);
  }
  const bool is_indexed = emitter_.mode(mode::kIndexing) != 0 && !emitter_.has(Feature::Gfx10) &&
                          shape().is(Trait::Valu) && is_vector(operand) &&
                          (mode::kIndexedOperandsInM0.get(m0) >> position & 1) != 0;
  return is_indexed ? mode::kIndexInM0.get(m0) : 0;
}

uint64_t Operands::displacement_of(const Operand& operand) const {
  const uint64_t index = index_of(operand);
  if (!emitter_.has(Feature::Vgprs1024) || !is_vector(operand)) return index;
  const unsigned bits = emitter_.mode(mode::kResultBank) << mode::kSourceBanks.width |
                        emitter_.mode(mode::kSourceBanks);
  return index + VgprBanks{static_cast<uint8_t>(bits)}.offset(shape(), operand.field);
}

RowSlot Operands::vector_register(const Operand& operand) const {
  const Machine& machine = emitter_.machine();
  const unsigned its_code = instruction_.register_code(operand);
  const uint64_t number = code::vector_number(its_code) + displacement_of(operand);
  const unsigned first = code::is_agpr(its_code) ? machine.first_agpr : 0;
  if (first + number + dwords(operand) <= machine.vector_registers)
    return slots::kFirstVgpr + (first + number);

  // A lane that computes a wild index has often been switched off, and then no harm is done.
  const Fault fault{
      rule::kBeyondAllocation,
      strformat("{}{} is beyond the {} that the kernel's descriptor allocates",
                code::is_agpr(its_code) ? 'a' : 'v', number + dwords(operand) - 1,
                machine.vector_registers - std::min(first, machine.vector_registers))};
  emitter_.call([fault, is_masked = shape().reads(ImplicitRegister::Exec)](const Wave& wave) {
    if (!is_masked || wave.exec() != 0) throw Fault(fault);
  });
  return emitter_.temporary_rows(dwords(operand));
}

ScalarSlot Operands::scalar_register(const Operand& operand) const {
  const uint64_t number = uint64_t{instruction_.register_code(operand)} + index_of(operand);
  if (number + dwords(operand) > code::kZero) {
    raise(rule::kBeyondAllocation, "s{} is beyond the scalar registers", number);
  }
  return slots::scalar(number);
}

ScalarSlot Operands::status_register(unsigned its_code, unsigned dwords) const {
  constexpr uint64_t kApertureSize = UINT32_MAX;
  constexpr uint64_t kLaneScratch = AddressSpace::kLaneScratchAperture;
  switch (its_code) {
    case code::kScratchBaseLow: return emitter_.constant_scalar(kLaneScratch);
    case code::kScratchBaseHigh:
      return emitter_.constant_scalar(dwords == 1 ? kLaneScratch >> 32 : kLaneScratch);
    case code::kSharedBase: return emitter_.constant_scalar(AddressSpace::kSharedAperture);
    case code::kSharedLimit:
      return emitter_.constant_scalar(AddressSpace::kSharedAperture + kApertureSize);
    case code::kPrivateBase: return emitter_.constant_scalar(AddressSpace::kPrivateAperture);
    case code::kPrivateLimit:
      return emitter_.constant_scalar(AddressSpace::kPrivateAperture + kApertureSize);
    case code::kLdsDirect: return read_lds_directly(*this);
    case code::kScc:
    case code::kVccIsZero:
    case code::kExecIsZero: break;
    default: refuse("that source operand exists only in the graphics pipeline");
  }
  const ScalarSlot value = emitter_.temporary_scalars();
  emitter_.call([=](Wave& wave) {
    const bool is_set =
        its_code == code::kScc
            ? wave[slots::kScc] != 0
            : wave.mask(its_code == code::kVccIsZero ? slots::kVcc : slots::kExec) == 0;
    wave.set_pair(value, is_set ? 1 : 0);
  });
  return value;
}

std::optional<uint64_t> Operands::constant(const Operand& operand, bool is_signed) const {
  if (operand.kind == OperandKind::Constant) return instruction_.literal();
  if (operand.kind != OperandKind::Register) return offset(operand.field);
  const Processor& processor = *emitter_.machine().target.processor;
  const unsigned its_code = instruction_.register_code(operand);
  if (its_code == code::null(processor)) return 0;
  if (code::is_inline_integer(its_code) && operand.type != ValueType::F16Splat) {
    return int64_t{inline_integer_value(its_code)};
  }
  if (code::is_inline(its_code)) {
    const uint64_t bits = inline_constant_bits(its_code, operand.type);
    return operand.type == ValueType::F16Splat ? (bits & 0xffff) * 0x10001 : bits;
  }
  if (!code::is_literal(its_code, processor)) return std::nullopt;
  const uint64_t literal = instruction_.literal();
  if (its_code == code::kLiteral64) return literal;
  if (operand.type == ValueType::F64) return literal << 32;
  return is_signed ? sign_extend(literal, 32) : literal & UINT32_MAX;
}

ScalarSlot Operands::scalars(const Operand& operand, bool is_signed) const {
  if (is_vector(operand))
    raise(rule::kIllegal, "this operand must be a scalar register, not a vector one");
  if (const auto value = constant(operand, is_signed)) {
    if (dwords(operand) > 2)
      raise(rule::kIllegal, "this operand must be registers, not a constant");
    return emitter_.constant_scalar(*value);
  }
  const unsigned its_code = instruction_.register_code(operand);
  if (code::is_scalar(its_code)) return scalar_register(operand);
  if (dwords(operand) > 2) raise(rule::kIllegal, "this operand must be registers, not a constant");
  return status_register(its_code, dwords(operand));
}

ScalarSlot Operands::scalar_result(const Operand& operand) const {
  const unsigned its_code = instruction_.register_code(operand);
  if (its_code == code::null(*emitter_.machine().target.processor)) {
    return emitter_.temporary_scalars(dwords(operand));
  }
  if (!code::is_scalar(its_code)) raise(rule::kIllegal, "the destination is not a scalar register");
  return scalar_register(operand);
}

RowSlot Operands::rows(const Operand& operand, bool is_signed) const {
  if (is_vector(operand)) return vector_register(operand);
  if (operand.is(OperandFlag::Out))
    raise(rule::kIllegal, "the destination is not a vector register");
  const unsigned count = dwords(operand);
  // A wide operand repeats a constant, and on some processors so does a pair.
  const bool repeats = count > 2 || shape().is(Trait::ScalarLowHalf, Trait::Matrix);
  const unsigned period = !repeats || bits_of(operand.type) == 64 ? 2 : 1;
  if (const auto value = constant(operand, is_signed)) {
    std::vector<uint32_t> words(std::max(count, 1U));
    for (unsigned row = 0; row < words.size(); ++row) words[row] = *value >> 32 * (row % period);
    return emitter_.constant_rows(words);
  }
  const ScalarSlot from = scalars(operand);
  const RowSlot to = emitter_.temporary_rows(count);
  for (unsigned row = 0; row < count; ++row) {
    emitter_.apply(RowOperation::Broadcast, to + row,
                   {from + (shape().is(Trait::ScalarLowHalf) ? 0 : row)});
  }
  return to;
}

}  // namespace wavesmith::execute
