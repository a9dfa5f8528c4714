#include "analysis/wait_tracker.h"

#include <algorithm>

#include "generated/opcodes.h"
#include "support/format.h"

namespace wavesmith::analysis {
namespace {

constexpr std::string_view kRead = "read";
constexpr std::string_view kOverwritten = "overwritten";

Queue alu_queue(const Shape& shape) {
  if (shape.is(Trait::Matrix)) return Queue::Matrix;
  return shape.is(Trait::Transcendental) ? Queue::Transcendental : Queue::Alu;
}

/// Whether s_setreg turns the expert scheduling mode on; nothing if it sets something else.
std::optional<bool> expert_mode_set_by(const Instruction& instruction) {
  constexpr BitField kRegisterAndOffset{0, 11};
  constexpr unsigned kSchedulingMode = 26;
  constexpr BitField kMode{0, 2};
  constexpr unsigned kExpert = 2;
  const Opcode opcode = instruction.form->opcode;
  if (opcode != Opcode::SSetregImm32B32 && opcode != Opcode::SSetregB32) return {};
  if (kRegisterAndOffset.get(instruction.get(Field::Simm16)) != kSchedulingMode) return {};
  return opcode == Opcode::SSetregImm32B32 && kMode.get(instruction.literal()) == kExpert;
}

/// The hardware drains xcnt between a scalar access and a vector one.
void end_other_translations(const CounterEvents& events, Scoreboard& board) {
  if (events.sources.counter != Counter::Translation) return;
  const bool is_vector = events.sources.queue == Queue::Memory;
  board.release({Counter::Translation, is_vector ? Queue::Unordered : Queue::Memory});
}

uint64_t lanes_of(const IssuedInstruction& issued, const Access& access) {
  return reg::is_vector(access.first) ? issued.lanes : UINT64_MAX;
}

RegisterClaim claim_on(const IssuedInstruction& issued, const Access& access,
                       RegisterClaim::Kind kind, CounterEvent event, CounterEvent completion = {}) {
  return {.first = access.first,
          .count = access.count,
          .halves = access.halves,
          .kind = kind,
          .position = {event},
          .completion = {completion},
          .owner = issued.owner,
          .form = issued.instruction.form,
          .lanes = lanes_of(issued, access)};
}

/// An XNACK replay reads every source again. Otherwise only the data is read after issue, and for
/// exports and GDS also exec.
bool is_read_late(const Access& access, CounterEvent event) {
  if (event.counter == Counter::Translation) return true;
  if (event.queue == Queue::Memory) return access.is(Field::Vdata);
  return reg::is_vector(access.first) || access.first == reg::kExec;
}

void claim_result(const IssuedInstruction& issued, const Access& access, Scoreboard& board) {
  const CounterEvents& events = issued.events;
  const bool through_lds = events.through_lds && issued.may_reach_lds;
  if (through_lds && !issued.may_reach_memory)
    return board.add(claim_on(issued, access, RegisterClaim::Kind::Result, events.through_lds));
  board.add(claim_on(issued, access, RegisterClaim::Kind::Result, events.done));
  if (!through_lds) return;
  board.add(claim_on(issued, access, RegisterClaim::Kind::FlatResult, events.through_lds));
  if (events.through_lds.queue == Queue::Unordered) {
    board.add(claim_on(issued, access, RegisterClaim::Kind::FlatResult, {events.done.counter}));
  }
}

}  // namespace

std::string_view rule_of(const MissingWait& missing) {
  if (missing.claim.kind == RegisterClaim::Kind::FlatResult) return wait_rule::kFlat;
  if (is_expert_counter(missing.claim.position.event.counter)) return wait_rule::kExpertMode;
  if (missing.claim.kind == RegisterClaim::Kind::Source) return wait_rule::kForSource;
  return missing.use == kRead ? wait_rule::kBeforeRead : wait_rule::kBeforeWrite;
}

void MissingWait::add(const RegisterClaim& other, Register where, std::string_view its_use) {
  wait.require(other.position.event.counter, other.position.later);
  const bool is_plainer = claim.kind == RegisterClaim::Kind::FlatResult &&
                          other.kind != RegisterClaim::Kind::FlatResult;
  if (subject != reg::kNone && !is_plainer) return;
  claim = other;
  subject = where;
  use = its_use;
}

/// Two loads of one queue may share a destination: the later one's data lands last.
bool WaitTracker::lands_after(const IssuedInstruction& issued, const RegisterClaim& claim) const {
  const CounterEvent event = claim.position.event;
  // If a flat access can be out of order, its claim on the LDS counter covers that.
  if (claim.kind == RegisterClaim::Kind::FlatResult && event.counter == Counter::Load) {
    return issued.events.done.counter == Counter::Load;
  }
  if (event != issued.events.done || event.queue == Queue::Unordered) return false;
  if (event.queue != Queue::Memory || !target_.has(Feature::Gfx10)) return true;
  const uint64_t differences = issued.instruction.shape().traits ^ claim.form->shape().traits;
  return !target_.has(Feature::Gfx12) &&
         (differences & set_of(Trait::Sample, Trait::ImageRay)) == 0;
}

bool WaitTracker::conflicts(const IssuedInstruction& issued, const Access& access,
                            const RegisterClaim& claim) const {
  const CounterEvents& events = issued.events;
  const CounterEvent event = claim.position.event;
  if (event.counter == Counter::VectorResult && issued.instruction.shape().is(Trait::Valu))
    return false;
  if (claim.kind != RegisterClaim::Kind::Source) return access.reads || !lands_after(issued, claim);
  // A later operation in the same queue cannot overtake the read.
  const bool follows = events.done && event.queue != Queue::Unordered &&
                       (event == events.sources || claim.completion.event == events.done);
  return access.writes && !follows;
}

std::optional<MissingWait> WaitTracker::admit(const IssuedInstruction& issued,
                                              Scoreboard& board) const {
  end_other_translations(issued.events, board);
  if (!board.may_be_claimed(issued.accesses)) return std::nullopt;
  MissingWait missing;
  Wait implied;
  for (const Access& whole : issued.accesses) {
    if (!board.may_be_claimed(whole)) continue;
    const Access access = narrowed(issued.instruction, whole);
    for (const RegisterClaim& claim : board.claims()) {
      if (!claim.overlaps(access) || (claim.lanes & lanes_of(issued, access)) == 0) continue;
      if (conflicts(issued, access, claim)) {
        missing.add(
            claim, std::max(claim.first, access.first),
            access.reads && claim.kind != RegisterClaim::Kind::Source ? kRead : kOverwritten);
      } else if (access.writes && claim.position.event.counter == Counter::Translation) {
        // Addresses are translated in order, so this load implies the wait.
        implied.require(Counter::Translation, claim.position.later);
      }
    }
  }
  if (!implied.empty()) board.wait(implied);
  if (missing.wait.empty()) return std::nullopt;
  board.wait(missing.wait);
  return missing;
}

std::string WaitTracker::explain(const MissingWait& missing) const {
  const RegisterClaim& claim = missing.claim;
  return strformat(
      "{} is {} while {} may still be {} it on {}{}",
      register_name(*target_.processor, missing.subject), missing.use, claim.form->name().view(),
      claim.kind == RegisterClaim::Kind::Source ? "reading" : "writing",
      counters_.name(claim.position.event.counter),
      claim.kind == RegisterClaim::Kind::FlatResult ? ", if its address can be in LDS" : "");
}

void WaitTracker::enqueue(CounterEvent event, Scoreboard& board) const {
  if (event) board.issue(event, counters_.capacity(event.counter));
}

void WaitTracker::issue(const IssuedInstruction& issued, Scoreboard& board) const {
  const CounterEvents& events = issued.events;
  enqueue(events.done, board);
  enqueue(events.through_lds, board);
  enqueue(events.sources, board);
  if (target_.has(Feature::Gfx12)) {
    board.expert_mode = expert_mode_set_by(issued.instruction).value_or(board.expert_mode);
    if (board.expert_mode) issue_in_expert_mode(issued, board);
  }
  if (!events.done && !events.sources) return;
  for (const Access& access : issued.accesses) {
    if (access.reads && events.sources && is_read_late(access, events.sources)) {
      board.add(claim_on(issued, access, RegisterClaim::Kind::Source, events.sources, events.done));
    }
    if (access.writes && events.done)
      claim_result(issued, narrowed(issued.instruction, access), board);
  }
}

/// In this mode the hardware no longer orders the vector ALU against memory instructions.
void WaitTracker::issue_in_expert_mode(const IssuedInstruction& issued, Scoreboard& board) const {
  const Shape& shape = issued.instruction.shape();
  const bool is_alu = shape.is(Trait::Valu);
  if (!is_alu && !shape.is(Trait::Vmem, Trait::DataShare)) return;
  const CounterEvent event =
      is_alu
          ? CounterEvent{Counter::VectorResult, alu_queue(shape)}
          : CounterEvent{Counter::MemorySource, shape.is(Trait::Vmem) ? Queue::Memory : Queue::Lds};
  enqueue(event, board);
  for (const Access& access : issued.accesses) {
    if (!reg::is_vector(access.first)) continue;
    if (is_alu && access.writes) {
      board.add(claim_on(issued, access, RegisterClaim::Kind::Result, event));
    } else if (!is_alu && access.reads) {
      board.add(claim_on(issued, access, RegisterClaim::Kind::Source, event, issued.events.done));
    }
  }
}

}  // namespace wavesmith::analysis
