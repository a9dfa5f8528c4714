// The table of hazards. docs/hazards.md explains each, and conformance/hazards.py compares them
// with what llc inserts.
#include "analysis/hazards/rules.h"

#include "analysis/hazards/distances.h"

namespace wavesmith::analysis::hazard {
namespace {

using enum Kind;
using F = Feature;

constexpr AccessFilter kScalars = {0, reg::kScc};
constexpr AccessFilter kSgprs = {0, reg::kVcc};
constexpr AccessFilter kSgprsAndVcc = {0, reg::kVcc + 2};
constexpr AccessFilter kVcc = {reg::kVcc, reg::kVcc + 2};
constexpr AccessFilter kM0 = {reg::kM0, reg::kM0 + 1};
constexpr AccessFilter kExec = {reg::kExec, reg::kExec + 2};
constexpr AccessFilter kVgprs = {reg::kVgpr, reg::kAgpr};
constexpr AccessFilter kAgprs = {reg::kAgpr, reg::kCount};
constexpr AccessFilter kVectors = {reg::kVgpr, reg::kCount};
constexpr AccessFilter kAll = {0, reg::kCount};

constexpr AccessFilter reads(AccessFilter which) { return {which.first, which.end, true, false}; }
constexpr AccessFilter writes(AccessFilter which) { return {which.first, which.end, false, true}; }
constexpr AccessFilter touches(AccessFilter which) { return {which.first, which.end, true, true}; }

/// Read as data, unlike the exec mask that every vector instruction obeys.
constexpr AccessFilter uses(AccessFilter which) {
  return reads(which).as(~AccessFilter::kImplicitOthers);
}

constexpr uint64_t kFactors = set_of(Field::Src0, Field::Src1);
constexpr uint64_t kThird = set_of(Field::Src2);
constexpr uint64_t kMask = kThird | AccessFilter::kImplicitVcc;

constexpr Distance wait_states(uint8_t most, unsigned (*measure)(HazardPair&) = nullptr) {
  return {Unit::WaitStates, most, measure};
}
constexpr Distance valus(uint8_t most, unsigned (*measure)(HazardPair&) = nullptr) {
  return {Unit::Valus, most, measure};
}
constexpr Distance kUntilEnded;

bool may_replay(const Target& target) {
  return target.xnack == Setting::Any || target.xnack == Setting::On;
}
bool is_before_gfx940(const Target& target) { return !target.has(F::Gfx9_4); }
bool is_wave64(const Target& target) { return !target.wave32; }

constexpr TargetRange kGcn = {F::Gfx6, F::Gfx10};
constexpr TargetRange kGfx8And9 = {F::Gfx8, F::Gfx10};
constexpr TargetRange kCdna = {F::Gfx908, F::Gfx10};
constexpr TargetRange kGfx908 = {F::Gfx908, F::Gfx90a};
constexpr TargetRange kGfx90a = {F::Gfx90a, F::Gfx9_4};
constexpr TargetRange kFromGfx90a = {F::Gfx90a, F::Gfx10};
constexpr TargetRange kFromGfx940 = {F::Gfx9_4, F::Gfx10};
constexpr TargetRange kGfx950 = {F::Gfx9_5, F::Gfx10};
constexpr TargetRange kGfx101x = {F::Gfx10, F::Gfx10_3};
constexpr TargetRange kGfx11Wave64 = {F::Gfx11, F::Gfx12, is_wave64};
constexpr TargetRange kGfx120x = {F::Gfx12, F::Gfx12_5};
constexpr TargetRange kGfx125x = {F::Gfx12_5};

constexpr Kinds kMemory = Vmem | Lds | Export;
constexpr Kinds kAccumulatorMove = AccumulatorRead | AccumulatorWrite;

constexpr Precondition kLdsAccess = {{Lds}, Vmem | StoreCountZero};
constexpr Precondition kVmemAccess = {{Vmem}, Lds | StoreCountZero};
constexpr Precondition kMaskRead = {
    .pattern = {ReadsMask | DivideFmas, reads(kSgprsAndVcc).as(kMask)}, .used_up = true};
constexpr Precondition kValuRead = {.pattern = {Valu, reads(kSgprsAndVcc)}, .by_pairs = true};

constexpr std::string_view kReplayNote = "a page fault would replay both, unless xnack is off";
constexpr std::string_view kReuseNote = "a VALU instruction read that SGPR pair before the write";

// Name and processors; trigger, victim; distance, remedy, and what else ends the hazard.
// A trigger or victim is {kinds, registers, kinds excepted}. A row with no source is documented.
// clang-format off
constexpr Rule kRules[] = {
    // Scalar registers.
    {"sgpr-to-smem", {F::Gfx6, F::Gfx7},
     {Valu, writes(kScalars)}, {Smem, uses(kScalars)}, wait_states(4)},
    {.name = "sgpr-to-smem", .scope = {F::Gfx6, F::Gfx7},
     .trigger = {Salu, writes(kScalars)}, .victim = {SmemBuffer, uses(kScalars)},
     .distance = wait_states(4), .source = Evidence::Llvm},
    {.name = "sgpr-to-vmem", .scope = kGfx8And9,
     .trigger = {Valu, writes(kScalars)}, .victim = {Vmem, uses(kScalars)},
     .distance = wait_states(5), .ends_if_replaced = true},
    {.name = "sgpr-to-vmem", .scope = kGfx8And9,
     .trigger = {Valu, writes(kExec)}, .victim = {Vmem, reads(kExec)},
     .distance = wait_states(5), .source = Evidence::Precaution},
    {"sgpr-to-lane-select", kGcn,
     {Valu, writes(kScalars)}, {SelectsLane, reads(kScalars).as(set_of(Field::Src1))}, wait_states(4)},
    {.name = "sgpr-to-valu", .scope = kFromGfx940,
     .trigger = {Valu, writes(kScalars)}, .victim = {Valu, uses(kScalars), ReadsMask},
     .distance = wait_states(2), .ends_if_replaced = true},
    {.name = "sgpr-to-valu", .scope = kFromGfx940,
     .trigger = {Valu, writes(kScalars)}, .victim = {ReadsMask, reads(kScalars).as(kFactors)},
     .distance = wait_states(2), .ends_if_replaced = true},
    {.name = "sgpr-to-mask", .scope = kFromGfx940,
     .trigger = {Valu, writes(kScalars)}, .victim = {ReadsMask, reads(kScalars).as(kMask)},
     .distance = wait_states(2), .source = Evidence::Llvm},
    {"vcc-to-div-fmas", kGcn,
     {Valu, writes(kVcc)}, {DivideFmas, reads(kVcc)}, wait_states(4)},
    {"mask-to-zero-flag", kGcn,
     {Valu, writes(kScalars)}, {ReadsZeroFlag, reads({reg::kVcc, reg::kScc}).as(kFactors | kThird)},
     wait_states(5)},
    {"exec-to-dpp", kGfx8And9,
     {Valu, writes(kExec)}, {Dpp}, wait_states(5)},
    {"exec-to-lane", kFromGfx940,
     {Valu, writes(kExec)}, {ReadsLane | SelectsLane | SwapsLanes}, wait_states(4)},
    {"m0-write", kGfx8And9,
     {Salu, writes(kM0)}, {SendsM0}, wait_states(1)},
    {"m0-write", {F::Gfx9, F::Gfx10},
     {Salu, writes(kM0)}, {IndexesM0}, wait_states(1)},
    {.name = "m0-to-buffer-load", .scope = {F::Gfx9, F::Gfx10},
     .trigger = {Salu, writes(kM0)}, .victim = {FillsLds, {}, IndexesM0},
     .distance = wait_states(1), .source = Evidence::Llvm},
    {"setreg", kGcn,
     {SetsHardwareRegister, kHardwareRegister}, {GetsHardwareRegister, kHardwareRegister}, wait_states(2)},
    {"setreg", {F::Gfx6, F::Gfx8},
     {SetsHardwareRegister, kHardwareRegister}, {SetsHardwareRegister, kHardwareRegister}, wait_states(1)},
    {"setreg", kGfx8And9,
     {SetsHardwareRegister, kHardwareRegister}, {SetsHardwareRegister, kHardwareRegister}, wait_states(2)},
    {"setreg", kGfx8And9,
     {SetsHardwareRegister, kHardwareRegister}, {ReturnsFromTrap, kHardwareRegister}, wait_states(1)},

    // Vector registers.
    {"vgpr-to-dpp", kGfx8And9,
     {Valu, writes(kVgprs)}, {Dpp, reads(kVgprs).as(set_of(Field::Src0))}, wait_states(2)},
    {.name = "vgpr-beside-dpp", .scope = kGfx8And9,
     .trigger = {Valu, writes(kVgprs)}, .victim = {Dpp, touches(kVgprs).as(set_of(Field::Src1, Field::Vdst))},
     .distance = wait_states(2), .source = Evidence::Llvm},
    {.name = "vgpr-to-dpp", .scope = kGfx8And9,
     .trigger = {Vmem | Lds, writes(kVgprs)}, .victim = {Dpp, touches(kVgprs)},
     .distance = wait_states(2), .source = Evidence::Precaution},
    {"vgpr-to-lane", kFromGfx940,
     {Valu, writes(kVgprs)}, {ReadsLane, reads(kVgprs)}, wait_states(1)},
    {"vgpr-to-lane", kGfx950,
     {Valu, writes(kVgprs)}, {SwapsLanes, reads(kVgprs)}, wait_states(2)},
    {"store-data", {F::Gfx7, F::Gfx10, is_before_gfx940},
     {WideStore, reads(kVectors).as(set_of(Field::Vdata))}, {Valu, writes(kVectors)}, wait_states(1)},
    {"store-data", kFromGfx940,
     {WideStore, reads(kVectors).as(set_of(Field::Vdata))}, {Valu, writes(kVectors)}, wait_states(2)},
    {.name = "store-data", .scope = kFromGfx940,
     .trigger = {WideStoreBySgpr, reads(kVectors).as(set_of(Field::Vdata))}, .victim = {Valu, writes(kVectors)},
     .distance = wait_states(1),
     .note = "the guide exempts a store with an SGPR offset, but this has failed on gfx950",
     .source = Evidence::Reported},
    {"trans-result", kFromGfx940,
     {Transcendental, writes(kVgprs)}, {Valu, reads(kVgprs), Transcendental},
     wait_states(1, unless_only_preserved)},
    {"partial-result", kFromGfx940,
     {ShiftsResult, writes(kVgprs)}, {Valu, touches(kVgprs)}, wait_states(1)},
    {.name = "partial-result", .scope = kFromGfx940,
     .trigger = {PackedHighSource, writes(kVgprs)}, .victim = {Valu, touches(kVgprs)},
     .distance = wait_states(1), .source = Evidence::Precaution},
    {"dot-result", kFromGfx90a,
     {Dot, writes(kVgprs)}, {Valu | kMemory, touches(kVgprs), Mfma}, wait_states(3, dot_result)},

    // Clauses: runs of memory instructions of one unit.
    {.name = "xnack-clause", .scope = {F::Gfx8, {}, may_replay},
     .trigger = {Smem, writes(kScalars)}, .victim = {Smem},
     .distance = wait_states(kClauseWindow, clause_replay),
     .released_by = {Any, {}, Smem}, .note = kReplayNote, .source = Evidence::Replay},
    {.name = "xnack-clause", .scope = {F::Gfx8, F::Gfx10, may_replay},
     .trigger = {Vmem, writes(kVectors)}, .victim = {Vmem},
     .distance = wait_states(kClauseWindow, clause_replay),
     .released_by = {Any, {}, Vmem}, .note = kReplayNote, .source = Evidence::Replay},
    {.name = "xnack-clause", .scope = {F::Gfx8, F::Gfx10, may_replay},
     .trigger = {Vmem, writes(kVectors)}, .victim = {FillsLds},
     .released_by = {Any, {}, Vmem}, .note = kReplayNote, .source = Evidence::Precaution},

    // MFMA.
    {.name = "exec-to-mfma", .scope = kCdna,
     .trigger = {Valu, writes(kExec)}, .victim = {Mfma},
     .distance = wait_states(4), .ends_if_replaced = true},
    {"exec-to-mfma", kGfx908,
     {Valu, writes(kExec)}, {AccumulatorWrite}, wait_states(4)},
    {"valu-to-mfma", kGfx908,
     {Valu, writes(kVgprs)}, {Mfma | AccumulatorWrite, reads(kVgprs)}, wait_states(2)},
    {"valu-to-mfma", kFromGfx90a,
     {Valu, writes(kVectors), Mfma | Dot}, {Mfma, reads(kVectors)}, wait_states(2)},
    {"accvgpr-write", kGfx908,
     {AccumulatorWrite, writes(kAgprs)}, {Mfma, reads(kAgprs).as(kThird)}, wait_states(1)},
    {"accvgpr-write", kGfx908,
     {AccumulatorWrite, writes(kAgprs)}, {Mfma | AccumulatorRead, reads(kAgprs).as(kFactors)},
     wait_states(3)},
    {"accvgpr-write", kGfx908,
     {AccumulatorWrite, writes(kAgprs)}, {AccumulatorWrite, writes(kAgprs)}, wait_states(3)},
    {"accvgpr-to-memory", kGfx908,
     {AccumulatorRead, writes(kVgprs)}, {Vmem | Lds, reads(kVgprs)}, wait_states(2)},
    {"accvgpr-to-memory", kGfx908,
     {Valu, writes(kVgprs), kAccumulatorMove}, {Vmem | Lds, reads(kVgprs)},
     wait_states(2, across_accumulator_move)},
    {"mfma-result-read", kCdna,
     {Mfma, writes(kVectors)}, {Valu | kMemory, reads(kVectors), Mfma}, wait_states(20, mfma_result_read)},
    {"mfma-result-overwrite", kCdna,
     {Mfma, writes(kVectors)}, {Valu | kMemory, writes(kVectors), Mfma},
     wait_states(20, mfma_result_overwrite)},
    {"mfma-to-mfma", kCdna,
     {Mfma, writes(kVectors)}, {Mfma, reads(kVectors)}, wait_states(20, mfma_result_to_mfma)},
    {"mfma-source-overwrite", kCdna,
     {Mfma, reads(kVectors).as(kThird), MfmaF64 | SparseMatrix}, {Valu | kMemory, writes(kVectors), Mfma},
     wait_states(15, mfma_addend_overwrite)},
    {.name = "mfma-f64", .scope = kFromGfx90a,
     .trigger = {MfmaF64}, .victim = {FmaF64},
     .distance = wait_states(2), .source = Evidence::Llvm},
    {"mfma-f64", kGfx90a,
     {Valu, writes(kVectors), Mfma}, {Vmem | Lds, reads(kVectors)}, wait_states(2, across_mfma_f64)},

    // gfx10.
    {"memory-sgpr-overwrite", kGfx101x,
     {Vmem | Lds, reads(kScalars)}, {Salu | Smem, writes(kScalars).as(~AccessFilter::kImplicitOthers)},
     kUntilEnded, Remedy::WaitVmVsrc, Valu | AllCountersZero},
    {"smem-sgpr-overwrite", kGfx101x,
     {Smem, reads(kScalars)}, {Valu, writes(kScalars)},
     kUntilEnded, Remedy::AnySalu, Salu | LgkmZero},
    {.name = "exec-overwrite", .scope = kGfx101x,
     .trigger = {Any, reads(kExec), Valu | FillsLds}, .victim = {Valu, writes(kExec)},
     .remedy = Remedy::WaitSaSdst, .ended_by = ValuWritesMask},
    {.name = "lds-branch-vmem", .scope = kGfx101x,
     .trigger = {Branch}, .victim = {Vmem},
     .remedy = Remedy::WaitStores, .ended_by = Vmem | Lds, .precondition = &kLdsAccess,
     .note = "an LDS access came before the branch, and may be unfinished",
     .source = Evidence::Reported},
    {.name = "lds-branch-vmem", .scope = kGfx101x,
     .trigger = {Branch}, .victim = {Lds},
     .remedy = Remedy::WaitStores, .ended_by = Vmem | Lds, .precondition = &kVmemAccess,
     .note = "a vector memory access came before the branch, and may be unfinished",
     .source = Evidence::Reported},
    {"image-to-buffer", kGfx101x,
     {LongImage}, {Buffer}, wait_states(1, misaligned_buffer_offset)},
    {"atomic-to-denorm-mode", {F::Gfx10, F::Gfx11},
     {FloatAtomic}, {SetsDenormMode}, wait_states(3), Remedy::Nops, Valu | CounterWait},
    {.name = "cmpx-to-permlane", .scope = kGfx101x,
     .trigger = {ComparesToExec}, .victim = {Permlane},
     .remedy = Remedy::AnyValu, .released_by = {Valu, {}, VectorNop}},

    // gfx11 and later.
    {.name = "cmpx-to-permlane", .scope = {F::Gfx11},
     .trigger = {ComparesToExec}, .victim = {Permlane},
     .remedy = Remedy::AnyValu, .released_by = {Valu, {}, VectorNop}},
    {"trans-result", {F::Gfx11, F::Gfx11_5},
     {Transcendental, writes(kVgprs)}, {Valu, reads(kVgprs)},
     valus(6, transcendental_result), Remedy::WaitVaVdst, kMemory},
    {.name = "trans-result", .scope = {F::Gfx11, F::Gfx11_5},
     .trigger = {Transcendental, writes(kVgprs)}, .victim = {Dpp, writes(kVgprs)},
     .distance = valus(6, transcendental_result), .remedy = Remedy::WaitVaVdst, .ended_by = kMemory,
     .source = Evidence::Precaution},
    {"partial-forwarding", kGfx11Wave64,
     {Salu, writes(kExec)}, {Valu},
     valus(8, partial_forwarding), Remedy::WaitVaVdst, kMemory},
    {"lds-direct", {F::Gfx11},
     {Valu, touches(kVgprs)}, {LdsDirect, writes(kVgprs)},
     valus(15, lds_direct_overwrite), Remedy::WaitVaVdst, kMemory},
    {"lds-direct", {F::Gfx11},
     {Vmem | Lds, touches(kVgprs)}, {LdsDirect, writes(kVgprs), VmVsrcZero},
     kUntilEnded, Remedy::WaitVmVsrc, Valu | Export | AllCountersZero},
    {.name = "mask-overwrite", .scope = kGfx11Wave64,
     .trigger = {Salu, writes(kSgprsAndVcc)}, .victim = {Salu | Valu, reads(kSgprsAndVcc)},
     .remedy = Remedy::WaitSaSdst, .precondition = &kMaskRead,
     .note = "it was read as a lane mask before the write"},
    {.name = "sgpr-reuse", .scope = kGfx120x,
     .trigger = {Salu, writes(kSgprs)}, .victim = {Salu | Valu, reads(kSgprs)},
     .remedy = Remedy::WaitSaSdst, .ended_by = Smem | Buffer | Image,
     .precondition = &kValuRead, .note = kReuseNote},
    {.name = "sgpr-reuse", .scope = kGfx120x,
     .trigger = {Salu, writes(kVcc)}, .victim = {Salu | Valu, reads(kVcc)},
     .remedy = Remedy::WaitSaSdst, .ended_by = Smem | Buffer | Image,
     .released_by = {Valu, writes(kVcc)}, .precondition = &kValuRead, .note = kReuseNote},
    {.name = "sgpr-reuse", .scope = kGfx120x,
     .trigger = {Valu, writes(kSgprs)}, .victim = {Valu, reads(kSgprs)},
     .remedy = Remedy::WaitVaSdst, .ended_by = Smem | Buffer | Image,
     .released_by = {Salu, reads(kSgprs)}, .precondition = &kValuRead, .note = kReuseNote},
    {.name = "sgpr-reuse", .scope = kGfx120x,
     .trigger = {Valu, writes(kVcc)}, .victim = {Valu, reads(kVcc)},
     .remedy = Remedy::WaitVaVcc, .ended_by = Smem | Buffer | Image,
     .released_by = {Salu | Branch, touches(kVcc)}, .precondition = &kValuRead, .note = kReuseNote},
    {"wmma-to-wmma", {F::Gfx11},
     {Wmma, writes(kVgprs)}, {Wmma, reads(kVgprs).as(kFactors | kThird)},
     valus(9, wmma_result_to_wmma), Remedy::VectorNops},
    {"wmma-to-valu", kGfx125x,
     {Wmma, writes(kVgprs)}, {Valu, touches(kVgprs), Wmma | Transcendental},
     valus(8, wmma_beside_valu), Remedy::VectorNops},
    {"wmma-to-valu", kGfx125x,
     {Wmma, reads(kVgprs).as(kFactors)}, {Valu, writes(kVgprs), Wmma | Transcendental},
     valus(8, wmma_beside_valu), Remedy::VectorNops},
    {"wmma-to-valu", kGfx125x,
     {SparseMatrix, reads(kVgprs).as(kThird)}, {Valu, writes(kVgprs), Wmma | Transcendental},
     valus(8, wmma_beside_valu), Remedy::VectorNops},
    {"trans-result", kGfx125x,
     {Transcendental, writes(kAll)}, {Valu, uses(kAll), Transcendental},
     valus(1), Remedy::VectorNops},
    {"trans-source-overwrite", kGfx125x,
     {Transcendental, reads(kVgprs)}, {Valu, writes(kVgprs), Transcendental},
     valus(1), Remedy::VectorNops},
};
// clang-format on

}  // namespace

std::span<const Rule> rules() { return kRules; }

}  // namespace wavesmith::analysis::hazard
