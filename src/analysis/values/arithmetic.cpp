#include "analysis/values/arithmetic.h"

#include <algorithm>
#include <utility>

#include "codec/constants.h"

namespace wavesmith::analysis {
namespace {

bool is_whole(DataType type) {
  return !type || (type.count == 1 && (type.bits() == 32 || type.bits() == 64));
}

bool has_modifiers(const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  if (shape.is(Trait::UsesDpp, Trait::UsesSdwa)) return true;
  if (shape.operand_count != shape.positional_count &&
      (instruction.get(Field::Clamp) != 0 || instruction.get(Field::OpSel) != 0)) {
    return true;
  }
  return std::ranges::any_of(shape.positional(), [&](const Operand& operand) {
    return (operand.is(OperandFlag::Neg) && instruction.bits.test(operand.neg_bit)) ||
           (operand.is(OperandFlag::Abs) && instruction.bits.test(operand.abs_bit));
  });
}

std::optional<uint32_t> constant_of(const Function& function, const DecodedInstruction& step,
                                    const Operand& operand) {
  if (operand.kind != OperandKind::Register) return std::nullopt;
  const unsigned code = step.instruction.register_code(operand);
  if (code::is_inline_integer(code)) return inline_integer_value(code);
  if (!code::is_literal(code, *function.target.processor)) return std::nullopt;
  const auto stored = static_cast<uint32_t>(step.instruction.literal());
  const AddressResolver* file = function.code.resolver;
  if (file == nullptr) return stored;
  return file->literal(function.code.address + step.offset + step.shape().size, stored);
}

/// The high half of a literal depends on the processor and the type, and is left unknown.
ValuePair constant_pair(const Function& function, const DecodedInstruction& step,
                        const Operand& operand) {
  if (operand.field == Field::Simm16) {
    const uint32_t bits = operand.bits.get(step.instruction.bits);
    const bool is_signed = operand.is(OperandFlag::Signed, OperandFlag::EitherSign);
    return {Value::constant(is_signed ? static_cast<int16_t>(bits) : bits)};
  }
  const std::optional<uint32_t> low = constant_of(function, step, operand);
  if (!low) return {};
  if (!code::is_inline_integer(step.instruction.register_code(operand)))
    return {Value::constant(*low)};
  return {Value::constant(*low), Value::constant(static_cast<int32_t>(*low) >> 31)};
}

/// Maps operands to the expression's result, flags and sources. Sources are in operand order.
class OperandReader {
 public:
  OperandReader(const Function& function, const DecodedInstruction& step, bool second,
                Arithmetic& arithmetic)
      : function_(function),
        step_(step),
        second_(second),
        arithmetic_(arithmetic),
        operation_(*arithmetic.operation) {}

  void read(const Shape& shape) {
    if (shape.is(Trait::Salu)) {
      arithmetic_.flag_in = arithmetic_.flag_out = reg::kScc;
    } else {
      arithmetic_.flag_in = reg::kVcc;
      arithmetic_.flag_out = operation_.result ? reg::kNone : reg::kExec;
    }
    for (const Operand& operand : shape.positional()) read(operand);
    if (operation_.is(Qualifier::ReadsOld)) add_source({arithmetic_.result});
    if (operation_.is(Qualifier::SavesExec, Qualifier::SetsExec)) {
      add_source({reg::kExec});
      arithmetic_.saved = std::exchange(arithmetic_.result, reg::kExec);
    }
    if (!operation_.is(Qualifier::ReadsFlag)) arithmetic_.flag_in = reg::kNone;
    if (!operation_.is(Qualifier::WritesFlag)) arithmetic_.flag_out = reg::kNone;
  }

 private:
  /// kNone for a constant, and for an operand derived from a register, such as src_vccz.
  Register register_of(const Operand& operand) const {
    if (operand.kind != OperandKind::Register) return reg::kNone;
    const unsigned code = step_.instruction.register_code(operand);
    if (!code::is_scalar(code) && !code::is_vector(code)) return reg::kNone;
    for (const Access& access : function_.accesses(step_)) {
      if (access.is(operand.field) && access.second == second_) return access.first;
    }
    return reg::kNone;
  }

  void read(const Operand& operand) {
    const Register number = register_of(operand);
    if (operand.size_rule == SizeRule::LaneMask) {
      (operand.is(OperandFlag::Out) ? arithmetic_.flag_out : arithmetic_.flag_in) = number;
    } else if (operand.is(OperandFlag::Out)) {
      arithmetic_.result = number;
    } else {
      add_source({number, 0,
                  number == reg::kNone ? constant_pair(function_, step_, operand) : ValuePair()});
    }
  }

  void add_source(Arithmetic::Source source) {
    if (count_ == operation_.sources.size()) return;
    source.dwords = operation_.sources[count_].dwords();
    arithmetic_.sources[count_++] = source;
  }

  const Function& function_;
  const DecodedInstruction& step_;
  bool second_;
  Arithmetic& arithmetic_;
  const Operation& operation_;
  size_t count_ = 0;
};

}  // namespace

std::optional<uint32_t> constant_operand(const Function& function, const DecodedInstruction& step,
                                         Field field) {
  const Operand* operand = step.shape().find(field);
  return operand == nullptr ? std::nullopt : constant_of(function, step, *operand);
}

std::optional<Arithmetic> Arithmetic::of(const Function& function, const DecodedInstruction& step,
                                         bool second) {
  const Form& form = second ? *step.instruction.second : *step.instruction.form;
  const Operation& operation = operation_of(form.opcode);
  if (operation.action != Action::Compute || folding_of(operation).fold == nullptr ||
      !is_whole(operation.result) || !std::ranges::all_of(operation.sources, is_whole) ||
      operation.is(Qualifier::RelativeSource, Qualifier::RelativeDestination, Qualifier::Slides) ||
      (form.shape().is(Trait::Valu) && has_modifiers(step.instruction))) {
    return std::nullopt;
  }
  Arithmetic arithmetic;
  arithmetic.operation = &operation;
  arithmetic.result_dwords = operation.result.dwords();
  if (form.shape().is(Trait::Valu)) arithmetic.table = step.instruction.get(Field::Bitop3);
  OperandReader(function, step, second, arithmetic).read(form.shape());
  return arithmetic;
}

/// Substitutes `unknown` for each source that is not constant.
Arithmetic::Results Arithmetic::fold(const std::array<ValuePair, 3>& values, bool flag,
                                     unsigned lane, uint32_t unknown) const {
  FoldInputs inputs{.flag = flag ? 1U : 0U, .lane = lane, .table = table};
  const auto bits = [=](Value value) {
    return uint64_t{value.is_constant() ? static_cast<uint32_t>(value.offset) : unknown};
  };
  for (size_t index = 0; index < values.size(); ++index)
    inputs.sources[index] = bits(values[index][0]) | bits(values[index][1]) << 32;
  const Folded folded = folding_of(*operation).fold(inputs);
  return {{Value::constant(folded.value), Value::constant(folded.value >> 32)}, folded.flag};
}

Value Arithmetic::sum(const std::array<ValuePair, 3>& values, unsigned dword) const {
  const std::array<int8_t, 3>& signs = folding_of(*operation).signs;
  Value total = Value::constant(0);
  for (size_t index = 0; index < signs.size(); ++index) {
    const Value term = values[index][dword];
    if (signs[index] == 0) continue;
    if (!term.is_known() || (!term.is_constant() && (signs[index] < 0 || !total.is_constant())))
      return {};
    if (!term.is_constant()) total.base = term.base;
    total.offset = static_cast<int32_t>(total.offset + int64_t{signs[index]} * term.offset);
  }
  return total;
}

Arithmetic::Results Arithmetic::apply_to(const std::array<ValuePair, 3>& values,
                                         std::optional<bool> flag, unsigned lane) const {
  unsigned unknown_sources = 0;
  for (size_t index = 0; index < values.size(); ++index) {
    const auto used = std::span(values[index]).first(sources[index].dwords);
    if (!std::ranges::all_of(used, &Value::is_constant)) ++unknown_sources;
  }
  const bool has_flag = flag || !operation->is(Qualifier::ReadsFlag);
  if (has_flag && unknown_sources == 0) return fold(values, flag.value_or(false), lane, 0);
  if (operation->copies()) return {values[0]};

  Results results;
  if (folding_of(*operation).signs != std::array<int8_t, 3>{}) {
    results.value[0] = sum(values, 0);  // The low dword of a sum needs only the low dwords.
  } else if (operation->bitwise && has_flag && unknown_sources == 1) {
    // As in `x | -1`, the unknown source may not matter.
    const Results low = fold(values, flag.value_or(false), lane, 0);
    const Results high = fold(values, flag.value_or(false), lane, UINT32_MAX);
    for (unsigned dword = 0; dword < result_dwords; ++dword) {
      if (low.value[dword] == high.value[dword]) results.value[dword] = low.value[dword];
    }
  }
  return results;
}

}  // namespace wavesmith::analysis
