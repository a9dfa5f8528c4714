#include "analysis/scalar_values.h"

#include <algorithm>

#include "generated/opcodes.h"

namespace wavesmith::analysis {
namespace {

constexpr unsigned kLaneShift = 16;

/// Bounds the work per instruction. The oldest value is evicted.
constexpr size_t kMostKnown = 128;

}  // namespace

std::optional<uint32_t> ScalarValues::find(uint32_t place) const {
  if (!may_be_known_.contains(static_cast<Register>(place))) return std::nullopt;
  const auto found = std::ranges::find(known_, place, &Known::place);
  return found == known_.end() ? std::nullopt : std::optional(found->value);
}

std::optional<uint32_t> ScalarValues::operand(const Function& function,
                                              const DecodedInstruction& step, Field field) const {
  for (const Access& access : function.accesses(step)) {
    if (access.is(field)) return reg::is_scalar(access.first) ? find(access.first) : std::nullopt;
  }
  return constant_operand(function, step, field);
}

std::optional<uint32_t> ScalarValues::lane_place(const Function& function,
                                                 const DecodedInstruction& step, Field vgpr) const {
  const std::optional<uint32_t> lane = operand(function, step, Field::Src1);
  for (const Access& access : function.accesses(step)) {
    if (lane && access.is(vgpr)) return (*lane % 64 + 1) << kLaneShift | access.first;
  }
  return std::nullopt;
}

/// A result that is fetched, not computed: the program counter, a VGPR lane or a table entry.
std::optional<uint32_t> ScalarValues::fetched(const Function& function,
                                              const DecodedInstruction& step) const {
  switch (step.opcode()) {
    case Opcode::SGetpcB64: return function.code.address + step.end_offset();
    case Opcode::VReadlaneB32: {
      const auto place = lane_place(function, step, Field::Src0);
      return place ? find(*place) : std::nullopt;
    }
    case Opcode::SLoadDwordx2: {
      const auto base = operand(function, step, Field::Sbase);
      const AddressResolver* file = function.code.resolver;
      if (!base || file == nullptr || step.shape().find(Field::Immediate) == nullptr) break;
      return file->pointer(*base + step.instruction.get(Field::Immediate));
    }
    default: break;
  }
  return std::nullopt;
}

void ScalarValues::forget(Register first, unsigned count) {
  if (!may_be_known_.meets(first, count)) return;
  std::erase_if(known_, [&](const Known& known) {
    return static_cast<Register>(static_cast<Register>(known.place) - first) < count;
  });
  may_be_known_.erase(first, count);
}

void ScalarValues::remember(uint32_t place, uint32_t value) {
  if (known_.size() == kMostKnown) known_.erase(known_.begin());
  known_.push_back({place, value});
  may_be_known_.insert(static_cast<Register>(place));
}

void ScalarValues::set(Register number, std::optional<uint32_t> value) {
  forget(number, 1);
  if (value) remember(number, *value);
}

void ScalarValues::keep_only(const RegisterSet& registers) {
  std::erase_if(known_, [&](const Known& known) {
    return !registers.contains(static_cast<Register>(known.place));
  });
}

void ScalarValues::forget_results(const Function& function, const DecodedInstruction& step) {
  for (const Access& access : function.accesses(step)) {
    if (access.writes) forget(access.first, access.count);
  }
}

void ScalarValues::compute(const Function& function, const DecodedInstruction& step,
                           const Arithmetic& arithmetic) {
  const auto read = [this](Register number) {
    const std::optional<uint32_t> value = find(number);
    return value ? Value::constant(*value) : Value();
  };
  const std::optional<uint32_t> scc = find(reg::kScc);
  const auto [value, flag] = arithmetic.apply(read, scc ? std::optional(*scc != 0) : std::nullopt);
  forget_results(function, step);
  for (unsigned dword = 0; dword < arithmetic.result_dwords && arithmetic.result != reg::kNone;
       ++dword) {
    if (value[dword].is_constant()) remember(arithmetic.result + dword, value[dword].offset);
  }
  if (flag && arithmetic.flag_out != reg::kNone) remember(arithmetic.flag_out, *flag ? 1 : 0);
}

void ScalarValues::write_lane(const Function& function, const DecodedInstruction& step) {
  const std::optional<uint32_t> value = operand(function, step, Field::Src0);
  const std::span<const Access> accesses = function.accesses(step);
  if (accesses.empty() || (!value && !may_be_known_.contains(accesses.front().first))) return;
  const std::optional<uint32_t> place = lane_place(function, step, Field::Vdst);
  if (!place) return forget_results(function, step);
  std::erase_if(known_, [&](const Known& known) { return known.place == place; });
  if (value) remember(*place, *value);
}

void ScalarValues::advance(const Function& function, const DecodedInstruction& step) {
  if (step.opcode() == Opcode::VWritelaneB32) return write_lane(function, step);
  if (step.shape().is(Trait::Salu)) {
    if (const auto arithmetic = Arithmetic::of(function, step))
      return compute(function, step, *arithmetic);
  }
  const std::optional<uint32_t> value = fetched(function, step);
  forget_results(function, step);
  if (!value) return;
  const std::span<const Access> accesses = function.accesses(step);
  const auto result =
      std::ranges::find_if(accesses, [](const Access& access) { return access.writes; });
  if (result != accesses.end()) remember(result->first, *value);
}

bool ScalarValues::operator==(const ScalarValues& other) const {
  return std::ranges::is_permutation(known_, other.known_);
}

std::optional<Address> ScalarValues::destination(const Function& function,
                                                 const DecodedInstruction& step) const {
  if (const auto direct = branch_destination(function, step)) return direct;
  const std::optional<uint32_t> value = operand(function, step, Field::Src0);
  if (!value || step.opcode() != Opcode::SAddPcI64) return value;
  return function.code.address + step.end_offset() + *value;
}

bool ScalarValues::join(const ScalarValues& other) {
  return std::erase_if(known_, [&](const Known& known) {
           return std::ranges::find(other.known_, known) == other.known_.end();
         }) != 0;
}

}  // namespace wavesmith::analysis
