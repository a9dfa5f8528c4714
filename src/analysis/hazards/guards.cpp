#include "analysis/hazards/guards.h"

#include "analysis/hazards/kinds.h"
#include "analysis/memory_roles.h"
#include "codec/counters.h"
#include "generated/opcodes.h"

namespace wavesmith::analysis::hazard {
namespace {

/// True if the instruction `distance` places before `index` has this opcode.
bool follows(const Function& function, Index index, Opcode opcode, Index distance = 1) {
  return index >= distance && function.steps[index - distance].opcode() == opcode;
}

bool reads_status(const DecodedInstruction& step) {
  constexpr uint64_t kStatusAndExceptionFlags = set_of(2, 4, 17, 18);
  const std::optional<unsigned> id = hardware_register_read(step);
  return id && (kStatusAndExceptionFlags >> *id & 1) != 0;
}

/// llc 22 compares the whole immediate with the register's number, so it guards bit 0 alone.
bool sets_mode(const DecodedInstruction& step) {
  constexpr unsigned kBitZeroOfMode = 1;
  return (step.opcode() == Opcode::SSetregB32 || step.opcode() == Opcode::SSetregImm32B32) &&
         step.instruction.get(Field::Simm16) == kBitZeroOfMode;
}

void add_gfx125_guards(const Function& function, Index index, std::vector<MissingGuard>& missing) {
  constexpr Opcode kArrival = Opcode::DsAtomicAsyncBarrierArriveB64;
  const DecodedInstruction& step = function.steps[index];
  const auto waits_for_sources = [&](const DecodedInstruction& other) {
    return kinds_of(function, other).has(Kind::VmVsrcZero);
  };
  const auto follows_full_wait = [&] {
    return follows(function, index, Opcode::SWaitcntDepctr) &&
           function.steps[index - 1].instruction.get(Field::Simm16) == 0;
  };
  const auto follows_two_nops = [&] {
    return follows(function, index, Opcode::VNop) && follows(function, index, Opcode::VNop, 2);
  };
  if (reads_status(step) && !follows_full_wait()) missing.push_back({index, Guard::StatusRead});
  if (sets_mode(step) && !follows_two_nops()) missing.push_back({index, Guard::ModeWrite});
  if (step.opcode() == kArrival && (index == 0 || !waits_for_sources(function.steps[index - 1]))) {
    missing.push_back({index, Guard::BeforeArrival});
  }
  if (follows(function, index, kArrival) && !waits_for_sources(step)) {
    missing.push_back({index, Guard::AfterArrival});
  }
}

}  // namespace

std::vector<MissingGuard> find_missing_guards(const Function& function) {
  std::vector<MissingGuard> missing;
  if (!function.target.has(Feature::Gfx11)) return missing;
  for (const Index block : function.order) {
    for (Index index = function.blocks[block].first; index < function.blocks[block].end; ++index) {
      const DecodedInstruction& step = function.steps[index];
      if (function.target.has(Feature::Gfx12_5)) {
        add_gfx125_guards(function, index, missing);
      } else if (step.opcode() == Opcode::SSendmsg &&
                 role_of(function, step) == MemoryRole::Deallocate &&
                 !follows(function, index, Opcode::SNop)) {
        missing.push_back({index, Guard::Deallocation});
      }
    }
  }
  return missing;
}

Instructions instructions_for(const Target& target, Guard guard) {
  switch (guard) {
    case Guard::Deallocation: return {build(target, Opcode::SNop, 0U)};
    case Guard::StatusRead: return {build(target, Opcode::SWaitcntDepctr, 0U)};
    case Guard::ModeWrite: return {2, build(target, Opcode::VNop)};
    default: return {dependency_wait(target, {"depctr_vm_vsrc"})};
  }
}

}  // namespace wavesmith::analysis::hazard
