#include "analysis/hazards/remedies.h"

#include "codec/counters.h"
#include "generated/opcodes.h"

namespace wavesmith::analysis::hazard {
namespace {

using enum Kind;

struct RemedyRow {
  Kinds kinds;
  std::string_view counter;  ///< The counter that s_waitcnt_depctr must drain, if any.
};

/// In the order of Remedy.
constexpr RemedyRow kRemedies[] = {
    {},
    {Valu | VectorNop},
    {Valu},
    {Salu},
    {StoreCountZero},
    {VmVsrcZero, "depctr_vm_vsrc"},
    {VaVdstZero, "depctr_va_vdst"},
    {VaSdstZero, "depctr_va_sdst"},
    {VaVccZero, "depctr_va_vcc"},
    {SaSdstZero, "depctr_sa_sdst"},
};

Instructions nops_for(const Target& target, unsigned wait_states) {
  constexpr unsigned kLongestNop = 16;
  Instructions nops;
  while (wait_states > 0) {
    const unsigned count = std::min(wait_states, kLongestNop);
    nops.push_back(build(target, Opcode::SNop, count - 1));
    wait_states -= count;
  }
  return nops;
}

}  // namespace

Kinds kinds_of(Remedy remedy) { return kRemedies[static_cast<size_t>(remedy)].kinds; }

Instructions instructions_for(const Target& target, Remedy remedy, unsigned missing) {
  const Argument null = null_argument(*target.processor);
  const Argument zero = number_argument(0);
  switch (remedy) {
    case Remedy::Nops: return nops_for(target, missing);
    case Remedy::VectorNops: return {missing, build(target, Opcode::VNop)};
    // A VALU instruction with no effect. Unlike v_nop, the hardware does not drop it.
    case Remedy::AnyValu: return {build(target, Opcode::VCmpEqU32, {null, zero, zero})};
    case Remedy::AnySalu: return {build(target, Opcode::SMovB32, {null, zero})};
    case Remedy::WaitStores: return {build(target, Opcode::SWaitcntVscnt, {null, zero})};
    default: return {dependency_wait(target, {kRemedies[static_cast<size_t>(remedy)].counter})};
  }
}

}  // namespace wavesmith::analysis::hazard
