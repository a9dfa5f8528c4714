#include "check/rules/errata.h"

#include <algorithm>

#include "analysis/hazards/guards.h"
#include "analysis/hazards/rules.h"
#include "analysis/hazards/stale_reads.h"
#include "generated/opcodes.h"
#include "object/sgpr_init_bug.h"
#include "support/bits.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Access;
using analysis::DecodedInstruction;
using analysis::Function;
using analysis::Index;
using analysis::hazard::TargetRange;
using F = Feature;
namespace reg = analysis::reg;

/// One instruction under test.
struct CheckedInstruction {
  template <typename... Opcodes>
  bool is(Opcodes... any) const {
    return ((step.opcode() == any) || ...);
  }
  uint32_t get(Field field) const { return step.instruction.get(field); }

  /// Null if the operand is absent or is no register.
  const Access* access(Field field) const {
    const std::span<const Access> all = function.accesses(step);
    const auto found = std::ranges::find_if(all, [&](const Access& one) { return one.is(field); });
    return found == all.end() ? nullptr : &*found;
  }

  bool has_source(bool (*matches)(unsigned code)) const {
    return std::ranges::any_of(step.shape().positional(), [&](const Operand& operand) {
      return operand.kind == OperandKind::Register && !operand.is(OperandFlag::Out) &&
             matches(step.instruction.register_code(operand));
    });
  }

  /// The instruction `distance` places later, or earlier if negative. Null outside the function.
  const DecodedInstruction* neighbour(int distance) const {
    const Index other = index + distance;
    return other < function.steps.size() ? &function.steps[other] : nullptr;
  }

  bool neighbour_is(int distance, Opcode opcode) const {
    const DecodedInstruction* other = neighbour(distance);
    return other != nullptr && other->opcode() == opcode;
  }

  bool neighbour_is_zero(int distance, Opcode opcode) const {
    return neighbour_is(distance, opcode) &&
           neighbour(distance)->instruction.get(Field::Simm16) == 0;
  }

  const Function& function;
  const program::Descriptor* descriptor;  ///< Null unless it is in a kernel that has one.
  Index index;
  const DecodedInstruction& step;
};

bool branches_by_3f(const CheckedInstruction& it) {
  constexpr unsigned kDistance = 0x3f;
  if (!it.step.shape().is(Trait::Salu)) return false;
  const Operand* operand = it.step.shape().find(Field::Simm16);
  return operand != nullptr && operand->kind == OperandKind::Branch &&
         it.get(Field::Simm16) == kDistance;
}

bool prefetches(const CheckedInstruction& it) { return it.is(Opcode::SInstPrefetch); }

bool has_flat_offset(const CheckedInstruction& it) {
  return it.step.shape().is(Trait::AnySegment) && it.get(Field::Offset) != 0;
}

bool has_negative_scratch_offset(const CheckedInstruction& it) {
  if (!it.step.shape().is(Trait::Vmem) || it.step.operation().space != Space::Scratch) return false;
  const Operand* offset = it.step.shape().find(Field::Offset);
  return offset != nullptr && it.get(Field::Offset) > offset->bits.max() / 2;
}

bool subtracts_from_sgpr(const CheckedInstruction& it) {
  return has_negative_scratch_offset(it) && it.access(Field::Saddr) != nullptr;
}

bool subtracts_unaligned_from_vgpr(const CheckedInstruction& it) {
  return has_negative_scratch_offset(it) && it.access(Field::Vaddr) != nullptr &&
         it.get(Field::Offset) % 4 != 0;
}

bool result_overlaps_source(const CheckedInstruction& it) {
  const Access* result = it.access(Field::Vdst);
  return result != nullptr &&
         std::ranges::any_of(it.function.accesses(it.step), [&](const Access& source) {
           return source.reads && !source.writes && source.overlaps(*result);
         });
}

/// Where only the low half of the result is used, llc leaves the addend's high half undefined and
/// lets the result overlap it. So only the first register of each source counts.
bool wide_multiply_overlaps(const CheckedInstruction& it) {
  if (!it.step.shape().is(Trait::EarlyResult) || it.step.operation().is(Qualifier::Slides))
    return false;
  const Access* result = it.access(Field::Vdst);
  return result != nullptr &&
         std::ranges::any_of(it.function.accesses(it.step), [&](const Access& source) {
           return source.reads && !source.writes && result->contains(source.first);
         });
}

bool quad_sad_overlaps(const CheckedInstruction& it) {
  return it.step.shape().is(Trait::EarlyResult) && it.step.operation().is(Qualifier::Slides) &&
         result_overlaps_source(it);
}

bool interpolation_overlaps(const CheckedInstruction& it) {
  return it.is(Opcode::VInterpP1F32) && result_overlaps_source(it);
}

/// The VGPR after the shift amount, if the amount is the last of a block of eight; otherwise zero.
unsigned vgpr_after_shift_amount(const CheckedInstruction& it) {
  constexpr unsigned kAllocationBlock = 8;
  if (!it.step.shape().is(Trait::ReadsPastAmount)) return 0;
  const Access* amount = it.access(Field::Src0);
  if (amount == nullptr || !reg::is_vgpr(amount->first)) return 0;
  const unsigned next = amount->end() - reg::kVgpr;
  return next % kAllocationBlock == 0 ? next : 0;
}

bool shifts_by_last_vgpr(const CheckedInstruction& it) {
  const unsigned next = vgpr_after_shift_amount(it);
  return next != 0 &&
         next >= (it.descriptor == nullptr ? code::kVectorCount
                                           : std::min(it.descriptor->vgprs, code::kVectorCount));
}

bool converts_fp8_in_vop1(const CheckedInstruction& it) {
  return it.is(Opcode::VCvtF32Fp8, Opcode::VCvtF32Bf8) && it.step.shape().suffix == Suffix::E32;
}

bool half_scalar_has_inline_constant(const CheckedInstruction& it) {
  const Shape& shape = it.step.shape();
  return shape.is(Trait::Transcendental) && !shape.positional()[0].is(OperandFlag::V) &&
         shape.positional()[1].type == ValueType::F16 && it.has_source(code::is_inline);
}

bool wide_salu_reads_scratch_base(const CheckedInstruction& it) {
  const Shape& shape = it.step.shape();
  if (!shape.is(Trait::Salu) || shape.positional_count == 0) return false;
  const Operand& result = shape.positional()[0];
  return result.is(OperandFlag::Out) && result.dwords == 2 &&
         it.has_source([](unsigned code) { return code == code::kScratchBaseHigh; });
}

/// How many instructions an s_clause covers; zero for any other instruction.
int clause_length(const CheckedInstruction& it) {
  constexpr BitField kLengthLessOne{0, 6};
  return it.is(Opcode::SClause) ? static_cast<int>(kLengthLessOne.get(it.get(Field::Simm16))) + 1
                                : 0;
}

template <int Most>
bool clause_is_over(const CheckedInstruction& it) {
  return clause_length(it) > Most;
}

bool clause_has_scattered_addresses(const CheckedInstruction& it) {
  for (int distance = clause_length(it); distance > 0; --distance) {
    const DecodedInstruction* member = it.neighbour(distance);
    if (member != nullptr && member->instruction.get(Field::Nsa) != 0) return true;
  }
  return false;
}

bool has_long_address_list(const CheckedInstruction& it) {
  return it.step.shape().is(Trait::ImageAccess) && it.get(Field::Nsa) > 1;
}

/// The hardware counts the registers of the data as if each component took a whole one.
bool unpacked_data_overruns(const CheckedInstruction& it, unsigned components) {
  const Access* data = it.access(Field::Vdata);
  return it.descriptor != nullptr && data != nullptr && it.get(Field::D16) != 0 &&
         data->first - reg::kVgpr + components > it.descriptor->vgprs;
}

bool d16_gather_overruns(const CheckedInstruction& it) {
  return it.step.shape().is(Trait::ImageGather) && unpacked_data_overruns(it, 4);
}

bool d16_store_overruns(const CheckedInstruction& it) {
  const Shape& shape = it.step.shape();
  return shape.is(Trait::ImageAccess) && shape.is(Trait::Store) &&
         unpacked_data_overruns(it, std::popcount(it.get(Field::Dmask)));
}

bool traps_without_fallback(const CheckedInstruction& it) {
  constexpr unsigned kAbort = 2;
  return it.is(Opcode::STrap) && it.get(Field::Simm16) == kAbort &&
         !it.neighbour_is(1, Opcode::SSendmsgRtnB32);
}

bool keeps_priority_after_export(const CheckedInstruction& it) {
  if (!it.step.shape().is(Trait::Export)) return false;
  const DecodedInstruction* next = it.neighbour(1);
  return next != nullptr && !next->shape().is(Trait::Export) &&
         !it.neighbour_is_zero(1, Opcode::SSetprio);
}

bool syncs_without_wait(const CheckedInstruction& it) {
  return it.is(Opcode::DsGwsInit, Opcode::DsGwsSemaV, Opcode::DsGwsSemaBr, Opcode::DsGwsSemaP,
               Opcode::DsGwsBarrier, Opcode::DsGwsSemaReleaseAll) &&
         !it.neighbour_is_zero(1, Opcode::SWaitcnt);
}

bool is_gfx810(const Target& target) {
  return target.processor->version.major == 8 && target.processor->version.minor == 1;
}

bool has_16_lds_banks(const Target& target) {
  constexpr uint64_t kSteppingsOfGfx7 = set_of(2, 3, 5);
  const IsaVersion version = target.processor->version;
  return is_gfx810(target) ||
         (version.major == 7 && (kSteppingsOfGfx7 >> version.stepping & 1) != 0);
}

bool has_packed_d16(const Target& target) { return !target.has(F::UnpackedD16); }

/// gfx11-generic may run on any gfx11, so it has the bugs of all.
bool may_be_gfx115x(const Target& target) {
  return target.has(F::Gfx11_5) || target.processor->generic_version != 0;
}

bool has_user_sgpr_bug(const Target& target) {
  const Processor& processor = *target.processor;
  const bool is_affected = processor.version.stepping == 0 || processor.version.stepping == 2 ||
                           processor.generic_version != 0;
  return target.has(F::Gfx11) && !target.has(F::Gfx11_5) && target.wave32 && is_affected;
}

struct Erratum {
  std::string_view name;
  TargetRange scope;
  bool (*applies)(const CheckedInstruction&);
  Basis basis;
  std::string_view message;  ///< Printed after the mnemonic.
};

using enum Basis;
constexpr TargetRange kGfx101x = {F::Gfx10, F::Gfx10_3};
constexpr TargetRange kGfx110x = {F::Gfx11, F::Gfx11_5};
constexpr TargetRange kGfx125x = {F::Gfx12_5};
constexpr std::string_view kD16Overrun =
    "has its d16 data counted as unpacked, which extends past the kernel's last VGPR; LLVM "
    "allocates the whole range";

// clang-format off
constexpr Erratum kErrata[] = {
    {"branch-offset-3f", kGfx101x, branches_by_3f, Certain,
     "jumps by 0x3f words, which a bug of this processor sends to the wrong place; an s_nop after it changes the distance"},
    {"instruction-prefetch", kGfx101x, prefetches, Certain,
     "can hang this processor"},
    {"flat-offset", kGfx101x, has_flat_offset, Certain,
     "has an offset, which this processor ignores for global memory; add it to the address"},
    {"scratch-offset", {F::Gfx9, F::Gfx10}, subtracts_from_sgpr, Certain,
     "has a negative offset with an SGPR address, which page-faults on this processor"},
    {"scratch-offset", kGfx101x, subtracts_unaligned_from_vgpr, Certain,
     "has a VGPR address and a negative offset that is not a multiple of 4, so it accesses the wrong address"},
    {"result-overlap", kGfx110x, wide_multiply_overlaps, LlvmOnly,
     "overwrites one of its own sources; LLVM avoids that for a forwarding bug, and AMD's guide does not ask for it"},
    {"result-overlap", {F::Gfx6}, quad_sad_overlaps, LlvmOnly,
     "overwrites one of its own sources, which LLVM never lets it do"},
    {"result-overlap", {F::Gfx7, F::Gfx9, has_16_lds_banks}, interpolation_overlaps, Certain,
     "overwrites its own source, which it reads twice on a processor with 16 LDS banks"},
    {"shift-amount", {F::Gfx90a, F::Gfx9_4}, shifts_by_last_vgpr, Certain,
     "takes its amount from the last allocated VGPR, which gives a wrong result on this processor"},
    {"fp8-conversion", {F::Fp8, F::Gfx9_5}, converts_fp8_in_vop1, Certain,
     "is unreliable in its VOP1 form on this processor; use SDWA with src0_sel:BYTE_0"},
    {"inline-constant", {F::Gfx12}, half_scalar_has_inline_constant, LlvmOnly,
     "has an inline constant; LLVM treats that as unsupported here, and passes it in an SGPR"},
    {"scratch-base", kGfx125x, wide_salu_reads_scratch_base, Certain,
     "cannot read src_flat_scratch_base_hi, since its result has 64 bits; copy it to an SGPR first"},
    {"hard-clause", kGfx101x, clause_has_scattered_addresses, Certain,
     "covers an image instruction with a list of addresses, which has unpredictable results"},
    {"hard-clause", {F::Gfx11, F::Gfx12_5}, clause_is_over<32>, LlvmOnly,
     "covers over 32 instructions; LLVM stops there for hardware bugs, and AMD's guide allows more"},
    {"image-addresses", kGfx101x, has_long_address_list, LlvmOnly,
     "lists over 5 addresses; LLVM stops there for stability, and AMD's guide allows 13"},
    {"image-d16", {F::Gfx8, F::Gfx90a, has_packed_d16}, d16_gather_overruns, LlvmOnly, kD16Overrun},
    {"image-d16", {F::Gfx8, F::Gfx9, is_gfx810}, d16_store_overruns, LlvmOnly, kD16Overrun},
    {"ignored-trap", kGfx110x, traps_without_fallback, Possible,
     "2 does nothing if the wave runs with PRIV set, and the program then goes on"},
    {"export-priority", {F::Gfx11, F::Gfx12, may_be_gfx115x}, keeps_priority_after_export, LlvmOnly,
     "ends a run of exports without the s_setprio 0 that LLVM puts there on this processor"},
    {"gws-wait", {F::Gfx6, F::Gfx12}, syncs_without_wait, LlvmOnly,
     "is not followed at once by the s_waitcnt 0 that LLVM puts there"},
};

/// In the order of Guard.
constexpr struct {
  std::string_view name;
  Basis basis;
  std::string_view message;
} kGuards[] = {
    {"dealloc-nop", LlvmOnly, "frees the VGPRs without the s_nop that LLVM puts before that message"},
    {"getreg-wait", LlvmOnly, "reads the wave's status without the wait that LLVM puts before that"},
    {"setreg-mode", LlvmOnly, "writes the mode without the two v_nop that LLVM puts before that"},
    {"barrier-arrive-wait", Certain, "needs a wait for vm_vsrc just before it on this processor"},
    {"barrier-arrive-wait", Certain,
     "follows an asynchronous barrier arrival with no wait for vm_vsrc between them"},
};
// clang-format on

constexpr std::string_view kStaleVccz = "stale-vccz";
constexpr std::string_view kScratchBase = "scratch-base";
constexpr std::string_view kSgprInit = "sgpr-init";

void check_instructions(const Function& function, const program::Descriptor* descriptor,
                        Findings& findings) {
  std::vector<const Erratum*> errata;
  for (const Erratum& erratum : kErrata) {
    if (erratum.scope.includes(function.target)) errata.push_back(&erratum);
  }
  for (const Index block : function.order) {
    for (Index index = function.blocks[block].first; index < function.blocks[block].end; ++index) {
      const CheckedInstruction suspect{function, descriptor, index, function.steps[index]};
      for (const Erratum* erratum : errata) {
        if (!erratum->applies(suspect)) continue;
        findings.push_back({.rule = erratum->name,
                            .basis = erratum->basis,
                            .victim = index,
                            .message = strformat("{} {}", suspect.step.name(), erratum->message)});
      }
    }
  }
}

void check_guards(const Function& function, Findings& findings) {
  for (const auto [step, guard] : analysis::hazard::find_missing_guards(function)) {
    const auto& row = kGuards[static_cast<size_t>(guard)];
    findings.push_back({.rule = row.name,
                        .basis = row.basis,
                        .victim = step,
                        .message = strformat("{} {}", function.steps[step].name(), row.message),
                        .remedy = instructions_for(function.target, guard)});
  }
}

void check_stale_reads(const Function& function, Findings& findings) {
  for (auto& [reader, cause, remedy] : analysis::hazard::find_stale_vccz(function)) {
    const bool by_load = function.steps[cause].shape().is(Trait::ScalarMemory);
    findings.push_back(
        {.rule = kStaleVccz,
         .victim = reader,
         .cause = cause,
         .subject = reg::kVcc,
         .message = strformat(
             "{} reads vccz, which {} on this processor", function.steps[reader].name(),
             by_load ? "a scalar load can corrupt" : "a write of half of vcc does not update"),
         .remedy = std::move(remedy)});
  }
  for (auto& [reader, cause, remedy] : analysis::hazard::find_stale_scratch_base(function)) {
    findings.push_back({.rule = kScratchBase,
                        .victim = reader,
                        .cause = cause,
                        .message = strformat("{} reads the scratch base too soon after a write of "
                                             "s102 or s103, and may get that value",
                                             function.steps[reader].name()),
                        .remedy = std::move(remedy)});
  }
}

/// LLVM does not say what fails with too few user SGPRs, and padding them by hand moves the
/// workgroup IDs. So only LLVM's standard asks for it.
void check_sgpr_init(const CheckedFunction& subject, const program::Descriptor& descriptor,
                     Findings& findings) {
  const Target& target = subject.function.target;
  constexpr unsigned kLeastInitialized = 16;
  if (target.has(F::SgprInitBug) && descriptor.sgprs != object::kSgprsWithInitBug) {
    findings.push_back({.rule = kSgprInit,
                        .victim = 0,
                        .message = strformat("the kernel declares {} SGPRs, and this processor "
                                             "starts a wave correctly only with {}",
                                             descriptor.sgprs, object::kSgprsWithInitBug)});
  }
  const unsigned initialized = program::count_sgprs(descriptor.entry_state);
  if (subject.options.standard == Standard::Llvm && has_user_sgpr_bug(target) &&
      initialized < kLeastInitialized) {
    findings.push_back(
        {.rule = kSgprInit,
         .basis = LlvmOnly,
         .victim = 0,
         .message =
             strformat("the kernel enables {} user and system SGPRs; LLVM pads them to {} for a "
                       "bug of this processor in wave32, and AMD's guide does not ask for it",
                       initialized, kLeastInitialized)});
  }
}

}  // namespace

void check_errata(const CheckedFunction& subject, Findings& findings) {
  const program::Kernel* kernel = subject.routine.kernel;
  const program::Descriptor* descriptor =
      kernel != nullptr && kernel->descriptor ? &*kernel->descriptor : nullptr;
  if (descriptor != nullptr) check_sgpr_init(subject, *descriptor, findings);
  check_instructions(subject.function, descriptor, findings);
  check_guards(subject.function, findings);
  check_stale_reads(subject.function, findings);
}

std::vector<std::string_view> errata_rules() {
  std::vector<std::string_view> names{kStaleVccz, kSgprInit};
  const auto add = [&](std::string_view name) {
    if (names.back() != name) names.push_back(name);
  };
  for (const Erratum& erratum : kErrata) add(erratum.name);
  for (const auto& guard : kGuards) add(guard.name);
  return names;
}

}  // namespace wavesmith::check
