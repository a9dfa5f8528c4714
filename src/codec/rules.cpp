#include "codec/rules.h"

#include <algorithm>
#include <bit>

#include "codec/arguments.h"
#include "codec/constants.h"
#include "codec/operand_size.h"
#include "isa/named_value.h"

namespace wavesmith {
namespace {

using Flag = OperandFlag;

struct Registers {
  unsigned code;
  unsigned dwords;

  bool operator==(const Registers&) const = default;
  bool overlaps(const Registers& other) const {
    return code < other.code + other.dwords && other.code < code + dwords;
  }
};

bool is_source(const Operand& operand) {
  return operand.kind == OperandKind::Register && !operand.is(Flag::Out);
}

class Rules {
 public:
  Rules(const Target& target, const Instruction& instruction)
      : target_(target), instruction_(instruction), shape_(instruction.shape()) {}

  Violation constant_bus() const;
  Violation dual_results() const;
  Violation dual_banks() const;
  Violation scalar_low_half() const;
  Violation whole_accumulator() const;
  Violation dpp_on_64_bits() const;
  Violation fixed_selects() const;
  Violation cache_hint() const;
  Violation image() const;
  Violation wave_sync() const;

 private:
  Registers registers(const Operand& operand) const {
    return {instruction_.register_code(operand), operand_dwords(target_, instruction_, operand)};
  }
  uint32_t get(Field field) const { return instruction_.get(field); }
  Violation at(Field field, const char* message) const { return {message, shape_.find(field)}; }

  bool uses_bus(const Operand& operand, unsigned code) const;
  Registers bus_value(const Operand& operand, unsigned code) const;
  bool share_bank(const BankedPair& pair) const;

  const Target& target_;
  const Instruction& instruction_;
  const Shape& shape_;
};

bool Rules::uses_bus(const Operand& operand, unsigned code) const {
  const Processor& processor = *target_.processor;
  if (code::is_vector(code) || code::is_inline(code) || code == code::null(processor)) return false;
  if (code == code::m0(processor) && operand.is(Flag::LaneSelect)) return false;
  return code != code::kLdsDirect || code::is_literal(code, processor);
}

/// Two operands share a trip over the bus only if they read the same thing at the same size.
Registers Rules::bus_value(const Operand& operand, unsigned code) const {
  if (code::is_literal(code, *target_.processor))
    return {code::kLiteral, bits_of(operand.type) == 64 ? 2U : 1U};
  return code::is_status(code) ? Registers{code, 1} : registers(operand);
}

/// Scalar registers and the literal reach a vector instruction over one narrow bus.
Violation Rules::constant_bus() const {
  const unsigned one_half = target_.has(Feature::Gfx10) && !shape_.is(Trait::OneBusRead) ? 2 : 1;
  SmallList<Registers, 12> read;
  const auto overflows = [&](Registers value) {
    if (std::ranges::find(read, value) == read.end()) read.add() = value;
    return read.size() > one_half;
  };
  // What no operand names goes first, so that there is always an operand to blame.
  const auto reads = [&](ImplicitRegister unnamed) {
    const Form* second = instruction_.second;
    return shape_.reads(unnamed) || (second != nullptr && second->shape().reads(unnamed));
  };
  if (reads(ImplicitRegister::Vcc)) overflows({code::kVcc, 2});
  if (reads(ImplicitRegister::M0)) overflows({code::m0(*target_.processor), 1});
  for (const Form* form : {instruction_.form, instruction_.second}) {
    if (form == nullptr) break;
    for (const Operand& operand : form->shape().positional()) {
      const bool is_constant = operand.kind == OperandKind::Constant;
      if (!is_constant && !is_source(operand)) continue;
      const unsigned code = is_constant ? code::kLiteral : instruction_.register_code(operand);
      if (!uses_bus(operand, code)) continue;
      if (overflows(bus_value(operand, code))) {
        return {one_half == 1 ? "the constant bus carries only one scalar register or literal to "
                                "this instruction"
                              : "the constant bus carries only two scalar registers or literals to "
                                "this instruction",
                &operand};
      }
    }
  }
  return {};
}

/// An accumulator is read as the third source.
const Operand* banked_operand(const Shape& shape, Field field) {
  const Operand* result = shape.find(Field::Vdst);
  const bool adds_last = shape.positional().back().field == Field::Src1 && shape.find(Field::K);
  if (adds_last && field != Field::Src0) {
    return field == Field::Src2 ? shape.find(Field::Src1) : nullptr;
  }
  return field == Field::Src2 && result->is(Flag::In) ? result : shape.find(field);
}

bool Rules::share_bank(const BankedPair& pair) const {
  const Registers first = registers(*pair.x);
  const Registers second = registers(*pair.y);
  if (!code::is_vector(first.code) || !code::is_vector(second.code)) return false;
  if (target_.has(Feature::Gfx12_5) && first == second) return false;
  for (unsigned i = 0; i < first.dwords; ++i) {
    if ((first.code + i) % pair.banks == second.code % pair.banks) return true;
  }
  return false;
}

Violation Rules::dual_results() const {
  const Operand& result = *instruction_.second->shape().find(Field::Vdst);
  if (!registers(*shape_.find(Field::Vdst)).overlaps(registers(result))) return {};
  return {"the two halves must write different registers", &result};
}

Violation Rules::dual_banks() const {
  for (const BankedPair& pair : banked_pairs(target_, instruction_)) {
    if (share_bank(pair)) return {pair.message, pair.y};
  }
  return {};
}

Violation Rules::scalar_low_half() const {
  unsigned selects_high = get(Field::OpSel) | get(Field::OpSelHi);
  for (const Operand& source : shape_.positional().subspan(1)) {
    const unsigned code = instruction_.register_code(source);
    if (selects_high % 2 != 0 && code::is_scalar(code) && code != code::null(*target_.processor)) {
      return {"a scalar source has no high half here: its op_sel and op_sel_hi must be 0", &source};
    }
    selects_high /= 2;
  }
  return {};
}

Violation Rules::whole_accumulator() const {
  constexpr unsigned kWrittenAtOnce = 4;
  const Registers result = registers(*shape_.find(Field::Vdst));
  const Registers accumulator = registers(*shape_.find(Field::Src2));
  if (result.dwords <= kWrittenAtOnce || result == accumulator ||
      !code::is_vector(accumulator.code) || !result.overlaps(accumulator)) {
    return {};
  }
  return at(Field::Src2, "the accumulator must be the result's registers, or none of them");
}

Violation Rules::dpp_on_64_bits() const {
  const auto is_wide = [](const Operand& operand) {
    return operand.dwords > 1 && operand.is(Flag::V);
  };
  if (!target_.has(Feature::Gfx10) && std::ranges::none_of(shape_.positional(), is_wide)) return {};
  const NamedValue* control =
      name_of(NameGroup::DppPattern, get(Field::DppCtrl), *target_.processor);
  const std::string_view name = control == nullptr ? "" : control->text.view();
  if (name == "row_newbcast" || name == "row_share") return {};
  return at(Field::DppCtrl, target_.has(Feature::Gfx10) ? "64-bit DPP can only be row_share"
                                                        : "64-bit DPP can only be row_newbcast");
}

Violation Rules::fixed_selects() const {
  const char* message = "this instruction cannot select halves of its sources here";
  if (!shape_.is(Trait::Packed))
    return (get(Field::OpSel) & 3) == 0 ? Violation{} : at(Field::OpSel, message);
  if (get(Field::OpSel) != 0) return at(Field::OpSel, message);
  const Operand& high = *shape_.find(Field::OpSelHi);
  return high.bits.get(instruction_.bits) == high.bits.max() ? Violation{}
                                                             : Violation{message, &high};
}

Violation Rules::cache_hint() const {
  constexpr unsigned kFirstTwoLevelHint = 4;
  if (shape_.is(Trait::ScalarMemory) && get(Field::Th) >= kFirstTwoLevelHint) {
    return at(Field::Th, "scalar loads have no such cache hint");
  }
  return {};
}

Violation Rules::image() const {
  constexpr unsigned kFirstMsaaDimension = 6;
  const unsigned mask = get(Field::Dmask);
  if (shape_.is(Trait::ImageGather) && !std::has_single_bit(mask)) {
    return at(Field::Dmask, "a gather takes one component: dmask must have exactly one bit set");
  }
  if (shape_.is(Trait::Atomic)) {
    const Operand& data = *shape_.find(Field::Vdata);
    const unsigned dwords = registers(data).dwords;
    if ((mask != 1 && mask != 3 && mask != 15) || dwords < data.dwords ||
        dwords > 2 * data.dwords + 1U) {
      return at(Field::Dmask, data.dwords == 1 ? "this atomic needs dmask:0x1 or dmask:0x3"
                                               : "this atomic needs dmask:0x3 or dmask:0xf");
    }
  }
  if (shape_.is(Trait::ImageMsaa) && get(Field::Dim) < kFirstMsaaDimension) {
    return at(Field::Dim, "this instruction needs an MSAA dimension");
  }
  return {};
}

Violation Rules::wave_sync() const {
  if (!target_.has(Feature::AlignedVgprs) || get(Field::Data0) % 2 == 0) return {};
  return at(Field::Data0, "this register must have an even number");
}

bool may_overload_bus(const Shape& shape, unsigned most_scalar_sources) {
  const bool reads_unnamed = shape.reads(ImplicitRegister::Vcc) ||
                             shape.reads(ImplicitRegister::M0) || shape.is(Trait::DualX);
  return shape.is(Trait::ConstantBus) && most_scalar_sources > (reads_unnamed ? 0 : 1);
}

bool has_other_rules(const Shape& shape) {
  return shape.is(Trait::DualX, Trait::ScalarLowHalf, Trait::WholeAccumulator, Trait::WideDpp,
                  Trait::NoOpSel, Trait::ScalarMemory, Trait::ImageAccess, Trait::GdsOnly);
}

}  // namespace

/// The halves of a dual instruction read their VGPRs in one cycle, from different banks.
SmallList<BankedPair, 3> banked_pairs(const Target& target, const Instruction& instruction) {
  const Shape& first = instruction.shape();
  const Shape& second = instruction.second->shape();
  SmallList<BankedPair, 3> pairs;
  const auto add = [&](Field field, unsigned banks, const char* message) {
    const Operand* x = banked_operand(first, field);
    const Operand* y = banked_operand(second, field);
    if (x != nullptr && y != nullptr) pairs.add() = {x, y, banks, message};
  };
  // From gfx12, the second of two moves takes its source through the port of src2.
  const bool are_moves =
      target.has(Feature::Gfx12) && first.positional_count == 2 && second.positional_count == 2;
  if (!are_moves) {
    add(Field::Src0, 4,
        "the first sources must be in different VGPR banks: their numbers must differ modulo 4");
  }
  add(Field::Src1, 4,
      "the second sources must be in different VGPR banks: their numbers must differ modulo 4");
  const bool is_long = first.size > 8;
  add(Field::Src2, is_long ? 4 : 2, "the addends must be in different VGPR banks");
  return pairs;
}

bool may_break_rules(const Shape& shape, unsigned most_scalar_sources) {
  return may_overload_bus(shape, most_scalar_sources) || has_other_rules(shape);
}

Violation check_rules(const Target& target, const Instruction& instruction,
                      unsigned most_scalar_sources) {
  const Shape& shape = instruction.shape();
  const Rules rules(target, instruction);
  Violation found;
  const auto apply = [&](bool applies, Violation (Rules::*rule)() const) {
    if (applies && !found) found = (rules.*rule)();
  };
  apply(may_overload_bus(shape, most_scalar_sources), &Rules::constant_bus);
  if (!has_other_rules(shape)) return found;
  apply(shape.is(Trait::DualX), &Rules::dual_results);
  apply(shape.is(Trait::Banked), &Rules::dual_banks);
  apply(shape.is(Trait::ScalarLowHalf), &Rules::scalar_low_half);
  apply(shape.is(Trait::WholeAccumulator), &Rules::whole_accumulator);
  apply(shape.is(Trait::WideDpp), &Rules::dpp_on_64_bits);
  apply(shape.is(Trait::NoOpSel), &Rules::fixed_selects);
  apply(shape.is(Trait::ScalarMemory), &Rules::cache_hint);
  apply(shape.is(Trait::ImageAccess), &Rules::image);
  apply(shape.is(Trait::GdsOnly), &Rules::wave_sync);
  return found;
}

}  // namespace wavesmith
