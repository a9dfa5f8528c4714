// A pseudo-instruction's placeholder is given the register accesses of its operands.
#include "lower/frames/body.h"

#include "analysis/exec_masks.h"
#include "analysis/liveness.h"
#include "analysis/resources.h"
#include "generated/opcodes.h"

namespace wavesmith::lower {
namespace {

using analysis::Access;
using analysis::DecodedInstruction;
using analysis::Function;

/// As in llc's code, a function may return while stores and asynchronous copies are unfinished.
bool is_left_to_caller(Counter counter) {
  using enum Counter;
  return counter == Store || counter == Translation || counter == Async || counter == Tensor;
}

class BodyReader {
 public:
  BodyReader(const Routine& routine, Context& context)
      : routine_(routine),
        declaration_(*routine.declaration),
        flow_(routine, context.expressions),
        function_(flow_.function()) {}

  Body run() && {
    for (Index index = 0; index < function_.steps.size(); ++index) {
      const Item& item = routine_.items[index];
      if (item.origin != Origin::Pseudo) {
        note_instruction(function_.steps[index]);
        continue;
      }
      if (vgpr_banks_ != 0) fail_at(item.where, "this needs 's_set_vgpr_msb 0' before it");
      stand_in_for(declaration_.pseudos[item.detail], function_.steps[index]);
    }
    for (Index index = 0; index < function_.steps.size(); ++index) note_accesses(index);

    body_.mentioned.join(declaration_.clobbers);
    body_.written.join(declaration_.clobbers);
    if (analysis::may_enable_lanes(function_, kept_by_calls())) body_.written_in_any_lane.fill();
    if (!function_.blocks.empty()) body_.read_at_entry = analysis::live_into_blocks(function_)[0];
    const analysis::Usage usage = analysis::measure(function_, 0).usage;
    body_.stack_by_hand = static_cast<uint32_t>(std::min<uint64_t>(usage.stack_bytes, INT32_MAX));
    body_.dynamic_by_hand = usage.dynamic_stack;
    body_.runs_off_end = runs_off_end();
    return std::move(body_);
  }

 private:
  RegisterSet kept_by_calls() const {
    const Convention callee = usual_callee(declaration_.convention);
    RegisterSet kept;
    for (unsigned number = 0; number < function_.target.processor->sgprs; ++number) {
      if (abi::keeps_sgpr(function_.target, callee, number)) kept.insert(number);
    }
    return kept;
  }

  void note_jump(const DecodedInstruction& step) {
    if (step.target != kNoIndex) {
      body_.may_repeat |= function_.steps[step.target].offset <= step.offset;
    } else {
      body_.may_repeat |= step.shape().is(Trait::Jumps) && !function_.returns(step);
    }
  }

  void note_instruction(const DecodedInstruction& step) {
    const Shape& shape = step.shape();
    if (step.opcode() == Opcode::SSetVgprMsb) {
      vgpr_banks_ = static_cast<uint8_t>(step.instruction.get(Field::Simm16));
    }
    body_.uses_flat |= shape.reads(ImplicitRegister::FlatScratch);
    const bool stays_within = step.target != kNoIndex && step.target != 0;
    body_.calls_by_hand |= shape.is(Trait::Calls) && !stays_within;
    note_jump(step);

    const CounterEvents events = counter_events(function_.target, step.instruction);
    for (const CounterEvent event : {events.done, events.through_lds, events.sources}) {
      if (event && !is_left_to_caller(event.counter)) body_.unfinished.require(event.counter, 0);
    }
  }

  void stand_in_for(const Pseudo& pseudo, DecodedInstruction& step) {
    step.first_access = function_.all_accesses.size();
    step.access_count = 0;
    const auto add = [&](RegisterRange registers, bool writes) {
      if (!registers) return;
      function_.all_accesses.push_back({.first = registers.first,
                                        .count = static_cast<uint8_t>(registers.count),
                                        .reads = !writes,
                                        .writes = writes,
                                        .implicit = true});
      ++step.access_count;
    };
    add(pseudo.source, false);
    add(pseudo.data, pseudo.kind != Pseudo::Kind::Store);
  }

  void note_accesses(Index index) {
    const DecodedInstruction& step = function_.steps[index];
    for (const Access& access : function_.accesses(step)) {
      body_.mentioned.insert(access.first, access.count);
      if (!access.writes) continue;
      body_.written.insert(access.first, access.count);
      if (step.opcode() == Opcode::VWritelaneB32) body_.written_in_any_lane.insert(access.first);
      for (Register number = access.first; number < access.end(); ++number) {
        if (!reg::is_scalar(number) || body_.first_writers.contains(number)) continue;
        body_.first_writers[number] = routine_.items[index].where;
      }
    }
  }

  bool runs_off_end() const {
    if (function_.blocks.empty()) return true;
    const analysis::Block& block = function_.blocks.back();
    if (block.rank == kNoIndex || block.is_root) return false;
    const DecodedInstruction& last = function_.steps.back();
    // Nothing need follow a trap, or a call that does not come back.
    return !last.shape().is(Trait::Jumps, Trait::EndsProgram, Trait::Calls) &&
           last.opcode() != Opcode::STrap;
  }

  const Routine& routine_;
  const FunctionDeclaration& declaration_;
  RoutineFlow flow_;
  Function& function_;
  Body body_;
  uint8_t vgpr_banks_ = 0;
};

}  // namespace

Body study_body(const Routine& routine, Context& context) {
  return BodyReader(routine, context).run();
}

}  // namespace wavesmith::lower
