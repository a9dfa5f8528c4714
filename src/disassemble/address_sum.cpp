// The sums that compilers and kernel generators write, with any other instructions between:
//
//   s_getpc_b64 s[0:1]; s_add_u32 s0, s0, LOW; s_addc_u32 s1, s1, HIGH     or s_sub and s_subb
//   s_getpc_b64 s[0:1]; s_add_i32 s2, LOW, 4;  s_add_u32 s0, s0, s2        or s_abs and s_sub
//   s_get_pc_i64 s[0:1]; s_add_nc_u64 s[0:1], s[0:1], ALL
//   s_add_pc_i64 ALL
#include "disassemble/address_sum.h"

#include "codec/constants.h"
#include "generated/opcodes.h"

namespace wavesmith::disassemble {
namespace {

/// How many instructions may stand between two steps of a sum.
constexpr unsigned kWindow = 32;

Opcode opcode_of(const Item& item) { return item.instruction.form->opcode; }

unsigned operand_code(const Item& item, size_t index) {
  return item.instruction.register_code(item.instruction.shape().positional()[index]);
}

/// Of an instruction with a result and two sources, the source beside this one.
std::optional<unsigned> other_source(const Item& item, unsigned code) {
  if (operand_code(item, 1) == code) return operand_code(item, 2);
  if (operand_code(item, 2) == code) return operand_code(item, 1);
  return std::nullopt;
}

bool overwrites(const Item& item, unsigned code) {
  for (const Operand& operand : item.instruction.shape().positional()) {
    if (operand.kind == OperandKind::Register && operand.is(OperandFlag::Out) &&
        code - item.instruction.register_code(operand) < operand.dwords) {
      return true;
    }
  }
  return false;
}

bool step(Sweep& sweep, Item& item) {
  return sweep.next(item) && item.decoded &&
         !item.instruction.shape().is(Trait::Jumps, Trait::Calls, Trait::EndsProgram);
}

uint64_t literal_offset(const Item& item) { return item.offset + item.instruction.shape().size; }

/// Nothing if the instruction has no literal.
std::optional<AddressSum> sum_of_literal(const Item& item, uint64_t anchor) {
  const auto size = static_cast<uint8_t>(item.end() - literal_offset(item));
  if (size == 0) return std::nullopt;
  return AddressSum{.anchor = anchor,
                    .distance = sign_extend(item.instruction.literal(), 8 * size),
                    .low = literal_offset(item),
                    .low_size = size};
}

/// Completes the distance from the instruction that carries into the upper register.
bool add_upper_half(AddressSum& sum, unsigned upper, Sweep ahead) {
  const Opcode carry = sum.subtracted ? Opcode::SSubbU32 : Opcode::SAddcU32;
  Item item;
  for (unsigned count = 0; count < kWindow && step(ahead, item); ++count) {
    if (opcode_of(item) != carry) continue;
    const std::optional<unsigned> source = other_source(item, upper);
    if (!source || (*source != code::kLiteral && !code::is_inline_integer(*source))) return false;
    if (*source == code::kLiteral) sum.high = literal_offset(item);
    const uint64_t half = sum.high ? item.instruction.literal() : inline_integer_value(*source);
    const uint64_t whole = half << 32 | static_cast<uint32_t>(sum.distance);
    sum.distance = static_cast<int64_t>(sum.subtracted ? -whole : whole);
    return true;
  }
  return false;
}

/// The distance that `s_add_i32 sN, LITERAL, CONSTANT` prepares.
std::optional<AddressSum> prepared_sum(const Item& item, uint64_t anchor) {
  const std::optional<unsigned> constant = other_source(item, code::kLiteral);
  std::optional<AddressSum> sum = sum_of_literal(item, anchor);
  if (!sum || !constant || !code::is_inline_integer(*constant)) return std::nullopt;
  sum->bias = inline_integer_value(*constant);
  sum->distance += sum->bias;
  return sum;
}

std::optional<AddressSum> follow_register(unsigned pc, uint64_t anchor, Sweep ahead) {
  std::optional<AddressSum> prepared;
  unsigned prepared_in = 0;
  Item item;
  for (unsigned count = 0; count < kWindow && step(ahead, item); ++count) {
    const Opcode opcode = opcode_of(item);
    const bool subtracts = opcode == Opcode::SSubU32;
    const bool is_sum = subtracts || opcode == Opcode::SAddU32 || opcode == Opcode::SAddNcU64;
    if (const auto source = is_sum ? other_source(item, pc) : std::nullopt) {
      if (subtracts && operand_code(item, 1) != pc) break;
      if (prepared && *source == prepared_in && (!subtracts || prepared->distance < 0)) {
        return prepared;
      }
      std::optional<AddressSum> sum = sum_of_literal(item, anchor);
      if (!sum) break;
      sum->subtracted = subtracts;
      sum->pc_survives = !overwrites(item, pc);
      if (opcode != Opcode::SAddNcU64 && !add_upper_half(*sum, pc + 1, ahead)) break;
      return sum;
    }
    if (overwrites(item, pc)) break;
    if (opcode == Opcode::SAddI32) {
      prepared = prepared_sum(item, anchor);
      prepared_in = operand_code(item, 0);
    } else if (opcode != Opcode::SAbsI32 && overwrites(item, prepared_in)) {
      prepared.reset();
    }
  }
  return std::nullopt;
}

}  // namespace

bool reads_pc(const Form& form) {
  const Opcode opcode = form.opcode;
  return opcode == Opcode::SGetpcB64 || opcode == Opcode::SAddPcI64 ||
         opcode == Opcode::SPrefetchInstPcRel || opcode == Opcode::SPrefetchDataPcRel;
}

std::optional<AddressSum> find_address_sum(const Item& first, Sweep ahead) {
  switch (opcode_of(first)) {
    case Opcode::SGetpcB64: return follow_register(operand_code(first, 0), first.end(), ahead);
    case Opcode::SAddPcI64: return sum_of_literal(first, first.end());
    default: return std::nullopt;
  }
}

}  // namespace wavesmith::disassemble
