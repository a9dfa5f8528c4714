// A scalar register is "confined" if, read as a lane mask, it is 0 in every lane that was inactive
// at entry. exec starts out confined. So are zero and any mask that the VALU writes, which is 0 in
// inactive lanes. For a bitwise instruction its truth table decides. Any other result may have any
// bit set.
#include "analysis/exec_masks.h"

#include <array>

#include "analysis/data_flow.h"

namespace wavesmith::analysis {
namespace {

/// Of a lane mask: bit 0 for lanes 0 to 31, and bit 1 for lanes 32 to 63.
using MaskHalves = uint8_t;
constexpr MaskHalves kEitherHalf = 0b11;

constexpr MaskHalves half(unsigned dword) { return dword < 2 ? 1U << dword : 0; }

/// For each scalar register, the halves of a lane mask for which it is confined on every path.
class ConfinedMasks {
 public:
  ConfinedMasks() {
    set(reg::kExec, half(0));
    set(reg::kExec + 1, half(1));
  }

  MaskHalves operator[](Register number) const {
    return reg::is_scalar(number) ? halves_[number] : 0;
  }

  void set(Register number, MaskHalves halves) {
    if (reg::is_scalar(number)) halves_[number] = halves;
  }

  /// Forgets every register but exec and these.
  void keep_only(const RegisterSet& kept) {
    for (Register number = 0; number < reg::kExec; ++number) {
      if (!kept.contains(number)) set(number, 0);
    }
  }

  bool join(const ConfinedMasks& other) {
    const auto before = halves_;
    for (size_t i = 0; i < halves_.size(); ++i) halves_[i] &= other.halves_[i];
    return halves_ != before;
  }

 private:
  std::array<MaskHalves, reg::kScc> halves_{};
};

/// Works out which of an instruction's results are confined, given the registers before it.
class Results {
 public:
  Results(const Function& function, const DecodedInstruction& step, const ConfinedMasks& before)
      : function_(function), step_(step), operation_(step.operation()), before_(before) {}

  MaskHalves of(const Access& written, unsigned dword) const {
    if (step_.shape().is(Trait::Valu)) return is_lane_mask(written) ? half(dword) : 0;
    if (!step_.shape().is(Trait::Salu)) return 0;
    if (!written.implicit) {
      return operation_.is(Qualifier::SavesExec) ? before_[reg::kExec + dword] : computed(dword);
    }
    if (written.first != reg::kExec || !operation_.is(Qualifier::SavesExec, Qualifier::SetsExec)) {
      return 0;
    }
    // The 32-bit forms leave exec_hi alone.
    return dword < operation_.result.dwords() ? computed(dword) : before_[reg::kExec + dword];
  }

 private:
  bool is_lane_mask(const Access& written) const {
    if (written.implicit) return written.first == reg::kExec || written.first == reg::kVcc;
    const Operand* operand = step_.shape().find(written.field);
    return operand != nullptr && operand->size_rule == SizeRule::LaneMask;
  }

  /// A literal never counts as zero, since a relocation may still fill it in.
  MaskHalves source(const Operand& operand, unsigned dword) const {
    if (operand.kind != OperandKind::Register) return 0;
    const unsigned value = step_.instruction.register_code(operand);
    if (value == code::kZero || value == code::null(*function_.target.processor))
      return kEitherHalf;
    if (!code::is_scalar(value)) return 0;
    for (const Access& access : function_.accesses(step_)) {
      if (access.is(operand.field)) return before_[access.first + dword];
    }
    return 0;
  }

  /// In the order of the truth table's inputs.
  std::array<MaskHalves, 3> sources(unsigned dword) const {
    const Shape& shape = step_.shape();
    std::array<MaskHalves, 3> inputs{};
    size_t count = 0;
    for (const Operand& operand : shape.positional()) {
      if (!operand.is(OperandFlag::Out)) inputs.at(count++) = source(operand, dword);
    }
    if (operation_.is(Qualifier::ReadsOld))
      inputs.at(count++) = source(*shape.find(Field::Sdst), dword);
    if (operation_.is(Qualifier::ReadsExec)) inputs.at(count) = before_[reg::kExec + dword];
    return inputs;
  }

  MaskHalves computed(unsigned dword) const {
    if (!operation_.bitwise ||
        operation_.is(Qualifier::RelativeSource, Qualifier::RelativeDestination)) {
      return 0;
    }
    const std::array<MaskHalves, 3> inputs = sources(dword);
    MaskHalves result = 0;
    for (const MaskHalves each : {half(0), half(1)}) {
      unsigned clear_inputs = 0;
      for (size_t i = 0; i < inputs.size(); ++i) {
        if ((inputs[i] & each) != 0) clear_inputs |= 1U << i;
      }
      if (!operation_.bitwise->may_be_set(clear_inputs)) result |= each;
    }
    return result;
  }

  const Function& function_;
  const DecodedInstruction& step_;
  const Operation& operation_;
  const ConfinedMasks before_;
};

void advance(const Function& function, const DecodedInstruction& step,
             const RegisterSet& kept_by_calls, ConfinedMasks& confined) {
  if (step.shape().is(Trait::Calls)) {
    // A subroutine inside the function follows no convention.
    const bool stays_within = step.target != kNoIndex && step.target != 0;
    confined.keep_only(stays_within ? RegisterSet() : kept_by_calls);
  }
  const Results results(function, step, confined);
  for (const Access& access : function.accesses(step)) {
    if (!access.writes || !reg::is_scalar(access.first)) continue;
    for (unsigned dword = 0; dword < access.count; ++dword) {
      confined.set(access.first + dword, results.of(access, dword));
    }
  }
  if (step.shape().is(Trait::Salu) && step.operation().is(Qualifier::RelativeDestination)) {
    confined.keep_only({});
  }
}

bool is_exec_confined(const Target& target, const ConfinedMasks& confined) {
  return (confined[reg::kExec] & half(0)) != 0 &&
         (target.wave32 || (confined[reg::kExec + 1] & half(1)) != 0);
}

}  // namespace

bool may_enable_lanes(const Function& function, const RegisterSet& kept_by_calls) {
  bool enables = false;
  run_forward(function, ConfinedMasks(), ConfinedMasks(),
              [&](const Block& block, ConfinedMasks& confined, bool /*settled*/) {
                for (Index index = block.first; index < block.end; ++index) {
                  advance(function, function.steps[index], kept_by_calls, confined);
                  enables |= !is_exec_confined(function.target, confined);
                }
              });
  return enables;
}

}  // namespace wavesmith::analysis
