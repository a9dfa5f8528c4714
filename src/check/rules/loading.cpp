#include "check/rules/loading.h"

#include <algorithm>
#include <utility>

#include "analysis/argument_loads.h"
#include "isa/register_counts.h"
#include "support/bits.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Access;
using analysis::ArgumentLoad;
using analysis::DecodedInstruction;
using analysis::Function;
using analysis::Index;
using analysis::kNoIndex;
using program::Kernel;
using Kind = program::LoadFault::Kind;
namespace reg = analysis::reg;

/// In the order of Kind.
constexpr std::string_view kDeclarationRules[] = {
    "kernel-symbol", "metadata-missing", "metadata-invalid", "metadata-target", "kernel-alignment",
    "kernel-place",  "descriptor-field", "argument-layout",  "workgroup-size",  "lds-size",
    "scratch-size",  "undefined-symbol", "load-relocation",  "pal-metadata"};
static_assert(std::size(kDeclarationRules) == static_cast<size_t>(Kind::Pal) + 1);

constexpr std::string_view kArgumentOverrun = "argument-overrun";
constexpr std::string_view kLdsAllocation = "lds-allocation";
constexpr std::string_view kScratchDisabled = "scratch-disabled";
constexpr std::string_view kWaveSize = "wave-size";

/// The runtime copies the arguments into a block whose size is a multiple of this.
constexpr uint64_t kArgumentGranule = 16;

class LaunchChecker {
 public:
  LaunchChecker(const Function& function, const Kernel& kernel, Findings& findings)
      : function_(function), kernel_(kernel), findings_(findings) {}

  /// Reports only the farthest load, since the one fault is that the declared size is too small.
  void check_argument_loads(const program::Descriptor& descriptor) const {
    const auto* pointer = find_input(descriptor.entry_state, program::Input::KernargPointer);
    const uint64_t size = std::min<uint64_t>(
        kernel_.metadata.argument_bytes.value_or(descriptor.argument_bytes), UINT32_MAX);
    if (pointer == nullptr || (size == 0 && !kernel_.metadata.argument_bytes)) return;
    const std::vector<ArgumentLoad> loads = find_argument_loads(function_, pointer->first);
    if (loads.empty()) return;

    const auto end_of = [](const ArgumentLoad& load) { return load.offset + load.bytes; };
    const ArgumentLoad last = std::ranges::max(loads, {}, &ArgumentLoad::offset);
    const ArgumentLoad widest = std::ranges::max(loads, {}, end_of);
    if (std::cmp_greater_equal(last.offset, size)) {
      add(kArgumentOverrun, Basis::Certain, last.step,
          strformat("the load at offset {} is past the {} bytes of the kernel's arguments",
                    last.offset, size));
    } else if (std::cmp_greater(end_of(widest), align_up(size, kArgumentGranule))) {
      add(kArgumentOverrun, Basis::Possible, widest.step,
          strformat("the load reaches byte {} of the kernel's arguments, which have only {}; the "
                    "rest may hold any data or be unmapped",
                    end_of(widest), size));
    }
  }

  /// Finds the first instructions that need LDS, scratch or a particular wave size.
  void survey() {
    for (const analysis::Block& block : function_.blocks) {
      if (block.rank == kNoIndex) continue;
      for (Index index = block.first; index < block.end; ++index) {
        const Shape& shape = function_.steps[index].shape();
        if (shape.is(Trait::Salu)) {
          note_exec(index);
        } else if (shape.is(Trait::DataShare, Trait::Vmem)) {
          note_memory(index);
        }
      }
    }
  }

  void check_lds(uint64_t bytes) const {
    if (farthest_lds_ == kNoIndex) return;
    if (bytes == 0) {
      add(kLdsAllocation, Basis::Possible, first_lds_,
          "the kernel uses LDS but allocates none, which works only if every launch adds dynamic "
          "LDS");
    } else if (lds_offset_ >= align_up(bytes, lds_granule(*function_.target.processor))) {
      add(kLdsAllocation, Basis::Possible, farthest_lds_,
          strformat("the offset {} is past the kernel's {} bytes of LDS, which works only if every "
                    "launch adds dynamic LDS or the address is negative",
                    lds_offset_, bytes));
    }
  }

  void check_scratch(const program::Descriptor& descriptor) const {
    if (first_scratch_ == kNoIndex || descriptor.scratch_enabled) return;
    const bool is_architected = function_.target.has(Feature::ArchitectedFlatScratch);
    const object::Field field = is_architected ? object::Field::EnablePrivateSegment
                                               : object::Field::PrivateSegmentWavefrontOffset;
    // Without architected flat scratch the code sets flat_scratch itself, to any memory it likes.
    add(kScratchDisabled, is_architected ? Basis::Certain : Basis::Possible, first_scratch_,
        strformat("the kernel uses scratch, but its descriptor does not enable it{}; set {}{}",
                  is_architected
                      ? ""
                      : " (harmless if the code points flat_scratch at memory of its own)",
                  object::kFieldPrefix, field_name(field)));
  }

  void check_wave_size() const {
    if (function_.target.wave32) {
      if (first_wide_mask_ == kNoIndex) return;
      add(kWaveSize, Basis::Possible, first_wide_mask_,
          "the kernel runs in wave32, but this sets exec for 64 lanes; scc is wrong if the high "
          "half of the mask holds other data");
    } else if (first_narrow_mask_ != kNoIndex && !sets_high_exec_) {
      const bool has_one_half = kernel_.metadata.max_workgroup_size.value_or(UINT64_MAX) <= 32;
      if (has_one_half) return;
      add(kWaveSize, narrow_mask_is_wave32_ ? Basis::Certain : Basis::Possible, first_narrow_mask_,
          strformat("the kernel runs in wave64, but this sets exec for 32 lanes and leaves exec_hi "
                    "unchanged{}",
                    narrow_mask_is_wave32_ ? "" : "; check that this is intended"));
    }
  }

 private:
  void add(std::string_view rule, Basis basis, Index step, std::string message) const {
    findings_.push_back(
        {.rule = rule, .basis = basis, .victim = step, .message = std::move(message)});
  }

  void note_memory(Index index) {
    const DecodedInstruction& step = function_.steps[index];
    const Operation& operation = step.operation();
    if (operation.space == Space::Scratch) first_scratch_ = std::min(first_scratch_, index);
    const bool is_direct = operation.space == Space::Lds && step.instruction.get(Field::Gds) == 0;
    if (!is_direct && operation.action != Action::LoadToLds &&
        step.instruction.get(Field::Lds) == 0) {
      return;
    }
    first_lds_ = std::min(first_lds_, index);
    const uint64_t offset = is_direct ? step.instruction.get(Field::Offset) : 0;
    if (farthest_lds_ != kNoIndex && offset <= lds_offset_) return;
    farthest_lds_ = index;
    lds_offset_ = offset;
  }

  /// Looks for exec masks that are computed from other masks. Setting exec to a constant is common
  /// in either width, and proves nothing.
  void note_exec(Index index) {
    const DecodedInstruction& step = function_.steps[index];
    const Operation& operation = step.operation();
    const bool is_implicit = operation.is(Qualifier::SavesExec, Qualifier::SetsExec);
    for (const Access& access : function_.accesses(step)) {
      if (!access.writes || !access.is(Field::Sdst)) continue;
      sets_high_exec_ |= access.first == reg::kExec + 1;
      if (!is_implicit && (access.first != reg::kExec || operation.copies())) continue;
      if (access.count == 2) {
        first_wide_mask_ = std::min(first_wide_mask_, index);
      } else if (first_narrow_mask_ == kNoIndex || (is_implicit && !narrow_mask_is_wave32_)) {
        first_narrow_mask_ = index;
        narrow_mask_is_wave32_ = is_implicit;
      }
    }
  }

  const Function& function_;
  const Kernel& kernel_;
  Findings& findings_;
  Index first_scratch_ = kNoIndex;
  Index first_lds_ = kNoIndex;
  Index farthest_lds_ = kNoIndex;
  uint64_t lds_offset_ = 0;
  Index first_wide_mask_ = kNoIndex;
  Index first_narrow_mask_ = kNoIndex;
  bool narrow_mask_is_wave32_ = false;  ///< Its opcode was introduced for wave32.
  bool sets_high_exec_ = false;
};

}  // namespace

Finding finding_of(const program::LoadFault& fault) {
  return {.rule = kDeclarationRules[static_cast<size_t>(fault.kind)],
          .basis = fault.is_certain ? Basis::Certain : Basis::Possible,
          .message = fault.message};
}

void check_launch(const CheckedFunction& subject, const program::Loading& loading,
                  Findings& findings) {
  const Kernel* kernel = subject.routine.kernel;
  if (kernel == nullptr) return;
  LaunchChecker checker(subject.function, *kernel, findings);
  checker.survey();
  if (kernel->target.has(Feature::Wave32)) checker.check_wave_size();
  if (!kernel->descriptor) return;
  checker.check_scratch(*kernel->descriptor);
  // Mesa adds arguments and LDS that the file does not state.
  if (subject.program.format().os != object::Os::Hsa) return;
  checker.check_argument_loads(*kernel->descriptor);
  if (!loading.has_dynamic_lds[kernel - subject.program.kernels().data()]) {
    checker.check_lds(kernel->descriptor->lds_bytes);
  }
}

std::vector<std::string_view> loading_rules() {
  std::vector<std::string_view> names{kArgumentOverrun, kLdsAllocation, kScratchDisabled,
                                      kWaveSize};
  names.insert(names.begin(), std::begin(kDeclarationRules), std::end(kDeclarationRules));
  return names;
}

}  // namespace wavesmith::check
