#include "analysis/hazards/stale_reads.h"

#include "analysis/data_flow.h"
#include "analysis/hazards/kinds.h"
#include "codec/counters.h"
#include "generated/opcodes.h"

namespace wavesmith::analysis::hazard {
namespace {

/// Sets `ours` to `theirs` if it is unset. True if it changed.
bool adopt(Index& ours, Index theirs) {
  if (ours != kNoIndex || theirs == kNoIndex) return false;
  ours = theirs;
  return true;
}

bool reads_vccz(const DecodedInstruction& step) {
  if (!step.shape().is(Trait::Salu)) return false;
  const Operation& operation = step.operation();
  return operation.action == Action::Branch && (operation.condition == Condition::VccZero ||
                                                operation.condition == Condition::VccNotZero);
}

struct Vccz {
  bool join(const Vccz& other) {
    const bool changed = adopt(spoiled_by, other.spoiled_by);
    return adopt(unfinished_load, other.unfinished_load) || changed;
  }

  void advance(const Function& function, Index index) {
    const DecodedInstruction& step = function.steps[index];
    if (step.shape().is(Trait::Calls)) *this = {};
    if (!function.target.has(Feature::Gfx8)) {
      const Kinds kinds = kinds_of(function, step);
      if (kinds.has(Kind::Smem)) spoiled_by = unfinished_load = index;
      if (kinds.has(Kind::LgkmZero)) unfinished_load = kNoIndex;
    }
    for (const Access& access : function.accesses(step)) {
      if (!access.writes || !access.overlaps({.first = reg::kVcc, .count = 2})) continue;
      spoiled_by = access.count == 1 ? index : unfinished_load;
    }
  }

  Index spoiled_by = kNoIndex;
  Index unfinished_load = kNoIndex;
};

Instructions refresh_vccz(const Function& function, Index cause) {
  Wait wait;
  if (function.steps[cause].shape().is(Trait::ScalarMemory)) wait.require(Counter::Share, 0);
  Instructions remedy = Counters(*function.target.processor).instructions_for(wait);
  const Argument vcc = register_argument(code::kVcc, 2);
  remedy.push_back(build(function.target, Opcode::SMovB64, {vcc, vcc}));
  return remedy;
}

/// `half` is 0 for the low half of the scratch base, and 1 for the high.
bool reads_scratch_base(const DecodedInstruction& step, unsigned half) {
  constexpr unsigned kLowRegister = 20;
  if (hardware_register_read(step) == kLowRegister + half) return true;
  return std::ranges::any_of(step.shape().positional(), [&](const Operand& operand) {
    return operand.kind == OperandKind::Register &&
           step.instruction.register_code(operand) == code::kScratchBaseLow + half;
  });
}

/// The last write of s102 or s103, while it can still be forwarded.
struct Forwarded {
  static constexpr Register kFirst = 102;
  static constexpr unsigned kScalarWritesToExpire = 10;

  bool join(const Forwarded& other) {
    if (other.writes_left <= writes_left) return false;
    *this = other;
    return true;
  }

  void advance(const Function& function, Index index, Register number) {
    const DecodedInstruction& step = function.steps[index];
    if (writes_left != 0) {
      const Kinds kinds = kinds_of(function, step);
      if (kinds.has(Kind::WritesScalar) && kinds.has(Kind::Salu | Kind::Valu)) --writes_left;
      if (kinds.has(Kind::SaSdstZero) && kinds.has(Kind::VaSdstZero)) writes_left = 0;
    }
    for (const Access& access : function.accesses(step)) {
      if (access.writes && access.contains(number)) *this = {index, kScalarWritesToExpire};
    }
  }

  Index writer = kNoIndex;
  unsigned writes_left = 0;
};

}  // namespace

std::vector<StaleRead> find_stale_vccz(const Function& function) {
  std::vector<StaleRead> found;
  const auto ends_in_read = [&](const Block& block) {
    return reads_vccz(function.steps[block.end - 1]);
  };
  if (function.target.has(Feature::Gfx10) || std::ranges::none_of(function.blocks, ends_in_read))
    return found;
  find_forward<Vccz>(function, found, [&](const Block& block, Vccz& state) {
    for (Index step = block.first; step < block.end; ++step) state.advance(function, step);
    if (state.spoiled_by == kNoIndex || !ends_in_read(block)) return;
    found.push_back({block.end - 1, state.spoiled_by, refresh_vccz(function, state.spoiled_by)});
    state = {};
  });
  return found;
}

std::vector<StaleRead> find_stale_scratch_base(const Function& function) {
  std::vector<StaleRead> found;
  if (!function.target.has(Feature::Gfx12_5)) return found;
  for (const unsigned half : {0U, 1U}) {
    const auto number = static_cast<Register>(Forwarded::kFirst + half);
    const auto is_write = [&](const Access& access) {
      return access.writes && access.contains(number);
    };
    if (std::ranges::none_of(function.all_accesses, is_write)) continue;
    find_forward<Forwarded>(function, found, [&](const Block& block, Forwarded& state) {
      for (Index step = block.first; step < block.end; ++step) {
        if (state.writes_left != 0 && reads_scratch_base(function.steps[step], half)) {
          found.push_back(
              {step,
               state.writer,
               {dependency_wait(function.target, {"depctr_sa_sdst", "depctr_va_sdst"})}});
          state = {};
        }
        state.advance(function, step, number);
      }
    });
  }
  return found;
}

}  // namespace wavesmith::analysis::hazard
