// A register is dead at a label if no path from there reads it before writing it. Unknown code,
// such as a callee, is assumed to read all but the calling conventions' temporaries.
#include "lower/long_jumps.h"

#include <algorithm>

#include "analysis/liveness.h"
#include "lower/code.h"

namespace wavesmith::lower {
namespace {

using analysis::DecodedInstruction;
using enum Opcode;

constexpr std::pair<Opcode, Opcode> kOpposites[] = {
    {SCbranchScc0, SCbranchScc1}, {SCbranchVccz, SCbranchVccnz}, {SCbranchExecz, SCbranchExecnz}};

std::optional<Opcode> opposite_of(Opcode branch) {
  for (const auto& [one, other] : kOpposites) {
    if (branch == one || branch == other) return branch == one ? other : one;
  }
  return std::nullopt;
}

struct LongJump {
  Register pair;
  Register scc_keeper = reg::kNone;
};

class Relaxer {
 public:
  Relaxer(const Routine& routine, Context& context)
      : routine_(routine), flow_(routine, context.expressions), function_(flow_.function()) {
    for (Index index = 0; index < function_.steps.size(); ++index) {
      if (routine.items[index].is_generated()) continue;
      for (const analysis::Access& access : function_.accesses(index)) {
        if (access.first < sgprs()) named_sgprs_ = std::max<unsigned>(named_sgprs_, access.end());
      }
    }
    everything_.insert(0, sgprs());
    by_convention_ = everything_;
    everything_.insert(reg::kScc);
    for (unsigned number = 0; number < sgprs(); ++number) {
      if (abi::is_temporary_sgpr(function_.target, Convention::C, number) &&
          abi::is_temporary_sgpr(function_.target, Convention::Gfx, number)) {
        by_convention_.erase(number);
      }
    }
    live_ = analysis::live_into_blocks(
        function_, [this](Index at, RegisterSet& live) { add_hidden_reads(at, live); });
  }

  /// Throws Error with the reason.
  LongJump choose(const FarBranch& branch) const {
    const DecodedInstruction& step = function_.steps[branch.item];
    if (!routine_.items[branch.item].is_symbolic()) fail("its operand is not a plain label");
    if (step.shape().positional().size() != 1) fail("{} has no long form", step.name());
    if (step.target == kNoIndex) {
      fail("the label is {}, so no register is known to be dead there",
           branch.is_within_routine ? "not at an instruction" : "outside this function");
    }
    RegisterSet live = live_[function_.block_of(step.target)];
    LongJump jump{take_dead(live, 2)};
    if (live.contains(reg::kScc)) jump.scc_keeper = take_dead(live, 1);
    return jump;
  }

  /// Throws Error if the jump needs SGPRs that may not be allocated.
  void check_allocation(const LongJump& jump, unsigned stated_limit) const {
    constexpr unsigned kAlwaysAllocated = 2;
    const unsigned limit = std::max({stated_limit, named_sgprs_, kAlwaysAllocated});
    const unsigned needed =
        std::max(jump.pair + 2, jump.scc_keeper == reg::kNone ? 0 : jump.scc_keeper + 1);
    if (needed <= limit) return;
    fail(
        "too few of the {} SGPRs that its kernel is known to have are dead at the label; the long "
        "jump needs {}",
        limit, needed);
  }

 private:
  unsigned sgprs() const { return function_.target.processor->sgprs; }

  Register take_dead(RegisterSet& live, unsigned count) const {
    for (Register first = 0; first + count <= sgprs(); first += count) {
      if (live.meets(first, count)) continue;
      live.insert(first, count);
      return first;
    }
    if (count == 1) fail("scc is live at the label, and no SGPR is dead there to keep it in");
    fail("no aligned pair of SGPRs is dead at the label");
  }

  bool leaves_unseen(Index index) const {
    const DecodedInstruction& step = function_.steps[index];
    const Shape& shape = step.shape();
    if (shape.is(Trait::Calls)) return true;
    if (step.target == kNoIndex &&
        (shape.is(Trait::Jumps) || branch_destination(function_, step))) {
      return true;
    }
    const bool runs_on = !shape.is(Trait::Jumps, Trait::EndsProgram);
    return runs_on && (index + 1 == function_.steps.size() ||
                       function_.steps[index + 1].offset != step.end_offset());
  }

  void add_hidden_reads(Index index, RegisterSet& live) const {
    const DecodedInstruction& step = function_.steps[index];
    if (step.opcode() == STrap) live.insert(0, 2);  // The handler's argument.
    if (step.shape().is(Trait::Salu) && step.operation().is(Qualifier::RelativeSource)) {
      live.join(everything_);
    }
    if (!leaves_unseen(index)) return;
    const bool is_conventional =
        routine_.items[index].is_generated() || (routine_.is_callable && function_.returns(step));
    live.join(is_conventional ? by_convention_ : everything_);
  }

  const Routine& routine_;
  RoutineFlow flow_;
  const analysis::Function& function_;
  unsigned named_sgprs_ = 0;
  RegisterSet everything_;
  RegisterSet by_convention_;
  std::vector<RegisterSet> live_;
};

/// The instructions that replace the branch.
Sequence long_jump_code(const Target& target, const Item& branch, const LongJump& jump,
                        Context& context) {
  ExpressionContext& expressions = context.expressions;
  const std::string name = strformat(".Llong_jump.{}", context.long_jumps++);
  const bool is_conditional = branch.opcode() != SBranch;
  Symbol* const past = is_conditional ? &expressions.symbol(name + ".past") : nullptr;
  CodeBuilder code(target);
  if (const std::optional<Opcode> opposite = opposite_of(branch.opcode())) {
    code.branch(*opposite, expressions, *past);
  } else if (is_conditional) {
    code.branch(branch.opcode(), expressions, expressions.symbol(name));
    code.branch(SBranch, expressions, *past);
    code.label(expressions.symbol(name));
  }
  const bool keeps_scc = jump.scc_keeper != reg::kNone;
  if (keeps_scc) code.add(SCselectB32, {code.regs(jump.scc_keeper), imm(1), imm(0)});
  Symbol& pc = expressions.symbol(name + ".pc");
  code.read_pc(jump.pair, &pc);
  const Value distance =
      expressions.binary(Operator::Subtract, {0, branch.fixup.value}, expressions.reference(pc));
  const Argument low = code.regs(jump.pair);
  const Argument high = code.regs(jump.pair + 1);
  code.add(SAddU32, {low, low, late(expressions.binary(Operator::And, distance, {UINT32_MAX}))});
  code.add(SAddcU32, {high, high, late(expressions.binary(Operator::ShiftRight, distance, {32}))});
  code.settle_scalar_writes();
  if (keeps_scc) code.add(SCmpLgU32, {code.regs(jump.scc_keeper), imm(0)});
  Item& last = code.add(SSetpcB64, {code.regs(jump.pair, 2)});
  last.target = branch.target;
  last.label_after = past;
  return code.take();
}

}  // namespace

bool add_long_jumps(Routine& routine, std::span<const FarBranch> branches,
                    std::optional<unsigned> sgpr_limit, Context& context) {
  const Relaxer relaxer(routine, context);
  Edits edits;
  for (const FarBranch& branch : branches) {
    Item& item = routine.items[branch.item];
    try {
      const LongJump jump = relaxer.choose(branch);
      // Replace it even if the check below fails: the kernel's SGPR count may grow to fit the jump.
      edits.replace(branch.item, long_jump_code(routine.target, item, jump, context));
      if (sgpr_limit) relaxer.check_allocation(jump, *sgpr_limit);
    } catch (const Error& error) {
      if (branch.still_reaches) continue;
      item.cannot_be_relaxed = true;
      context.messages.error(
          item.where,
          strformat("the branch is out of range, and cannot be relaxed: {}", error.what()));
    }
  }
  return edits.apply(routine);
}

}  // namespace wavesmith::lower
