#include "check/rules/allocation.h"

#include <algorithm>

#include "isa/register_counts.h"
#include "object/registers.h"
#include "support/bits.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Index;
using analysis::RegisterPeak;
using analysis::Usage;
using program::Descriptor;
namespace reg = analysis::reg;

constexpr std::string_view kVgprs = "vgpr-allocation";
constexpr std::string_view kSplit = "accum-offset";
constexpr std::string_view kAgprs = "agpr-allocation";
constexpr std::string_view kSgprs = "sgpr-allocation";
constexpr std::string_view kStack = "stack-size";
constexpr std::string_view kMismatch = "metadata-mismatch";
constexpr std::string_view kCounts = "metadata-counts";
constexpr std::string_view kSkipped = "metadata-skipped";

class AllocationChecker {
 public:
  AllocationChecker(const analysis::ProgramCode& code, Index kernel,
                    std::vector<RoutineFinding>& findings)
      : code_(code),
        target_(code.program().target()),
        kernel_(kernel),
        name_(code.program().routines()[kernel].name),
        declared_(*code.program().routines()[kernel].kernel),
        findings_(findings) {}

  void run(const analysis::TotalUsage& usage) {
    const std::optional<Descriptor>& descriptor = declared_.descriptor;
    // The counts in a v2 header are for information only.
    const bool has_metadata = !declared_.has_header();
    const size_t before = findings_.size();
    if (descriptor) check_registers(*descriptor, usage.certain, Basis::Certain);
    if (declared_.stage) check_shader_vgprs(*declared_.stage, usage.certain);
    // Skip the later checks if they would only repeat a finding.
    if (descriptor && findings_.size() == before && usage.certain.indirect_call) {
      is_guessing_ = true;
      check_registers(*descriptor, usage.possible, Basis::Possible);
    }
    if (has_metadata && findings_.size() == before) check_counts(usage.certain);
    if (descriptor) check_stack(*descriptor, usage.certain);
    if (descriptor && has_metadata) compare_with_metadata(*descriptor);
    if (const std::string_view reason = declared_.metadata.skipped_because; !reason.empty()) {
      add(kSkipped, Basis::Possible,
          strformat(
              "ROCm will not find kernel '{}', since it skips the metadata note that lists it: {}",
              name_, reason));
    }
  }

 private:
  void add(std::string_view rule, Basis basis, std::string message) {
    findings_.push_back(
        {kernel_, {rule, basis, 0, analysis::kNoIndex, reg::kNone, std::move(message)}});
  }

  void add_outside(std::string_view rule, Basis basis, const RegisterPeak& peak,
                   analysis::Register base, std::string_view limit, std::string_view cure) {
    const auto subject = static_cast<analysis::Register>(base + peak.count - 1);
    std::string message =
        strformat("{} is outside {} of kernel '{}'{}; {}",
                  analysis::register_name(*target_.processor, subject), limit, name_,
                  is_guessing_ ? ", whose indirect call may lead here" : "", cure);
    findings_.push_back(
        {peak.function, {rule, basis, peak.step, analysis::kNoIndex, subject, std::move(message)}});
  }

  uint64_t total_vgprs(const Usage& usage) const {
    return wavesmith::total_vgprs(*target_.processor, usage.agprs.count, usage.vgprs.count);
  }

  unsigned reserved_sgprs(const Usage& usage) const {
    return extra_sgprs(*target_.processor, usage.vcc, usage.flat_scratch,
                       target_.xnack == Setting::On);
  }

  /// From gfx10 on there is no limit but the processor's.
  std::optional<uint64_t> allocated_sgprs(const Descriptor& descriptor) const {
    constexpr uint64_t kEncodingGranule = 8;
    if (target_.has(Feature::Gfx10)) return std::nullopt;
    return align_up(descriptor.sgprs, kEncodingGranule);
  }

  /// True if a value written to an AGPR or its VGPR alias is overwritten through the other name
  /// before it is read, which shows that the code treats them as two registers.
  bool overwrites_agprs(unsigned split, const Usage& usage) const {
    if (usage.agprs.count == 0) return false;
    if (usage.vgprs.function != kernel_ || usage.agprs.function != kernel_) return true;
    const analysis::Function function = code_.decode(code_.program().routines()[kernel_]);
    analysis::RegisterSet unread;
    for (const analysis::Block& block : function.blocks) {
      for (Index step = block.first; step < block.end && block.rank != analysis::kNoIndex; ++step) {
        if (loses_value(function.accesses(step), split, unread)) return true;
      }
      if (block.next == analysis::kNoIndex || block.taken != analysis::kNoIndex) unread = {};
    }
    return false;
  }

  /// Updates `unread` for one instruction. True if that overwrites an unread value through its
  /// alias.
  static bool loses_value(std::span<const analysis::Access> accesses, unsigned split,
                          analysis::RegisterSet& unread) {
    const auto other_name = [&](unsigned number) -> analysis::Register {
      if (reg::is_agpr(number)) return number - reg::kAgpr + reg::kVgpr + split;
      return number >= reg::kVgpr + split ? number - reg::kVgpr - split + reg::kAgpr : reg::kNone;
    };
    for (const analysis::Access& access : accesses) {
      if (!access.reads || other_name(access.first) == reg::kNone) continue;
      unread.erase(access.first, access.count);
      unread.erase(other_name(access.first), access.count);
    }
    return std::ranges::any_of(accesses, [&](const analysis::Access& access) {
      if (!access.writes || other_name(access.first) == reg::kNone) return false;
      unread.insert(access.first, access.count);
      return unread.meets(other_name(access.first), access.count);
    });
  }

  /// PAL allocates by PGM_RSRC1 where the metadata has registers, and otherwise by .vgpr_count.
  void check_shader_vgprs(metadata::Stage stage, const Usage& usage) {
    constexpr BitField kVgprBlocks{0, 6};
    const Target& target = declared_.target;
    const unsigned granule = object::vgpr_encoding_granule(*target.processor, target.wave32);
    const metadata::Node* registers = declared_.pipeline->find(".registers");
    const metadata::Node* rsrc1 =
        registers != nullptr ? registers->find(metadata::Node::integer(rsrc1_register(stage)))
                             : nullptr;
    if (usage.dynamic_vgprs || (rsrc1 == nullptr && !declared_.metadata.vgprs)) return;
    const uint64_t allocated =
        rsrc1 != nullptr
            ? (kVgprBlocks.get(rsrc1->bits) + 1) * granule
            : align_up(std::max<uint64_t>(declared_.metadata.vgprs.value_or(0), 1), granule);
    if (usage.vgprs.count <= allocated) return;
    add_outside(kVgprs, Basis::Certain, usage.vgprs, reg::kVgpr,
                strformat("the {} VGPRs", allocated),
                rsrc1 != nullptr ? "raise the count in PGM_RSRC1" : "raise .vgpr_count");
  }

  void check_vectors(const Descriptor& descriptor, const Usage& usage, Basis basis) {
    const uint64_t allocated = descriptor.vgprs + descriptor.shared_vgprs;
    const uint64_t vgprs = descriptor.architected_vgprs();
    const uint64_t agprs = descriptor.agprs(*target_.processor);
    std::string cure = strformat("set .amdhsa_next_free_vgpr to {}", total_vgprs(usage));
    if (descriptor.accum_offset) {
      cure += strformat(" and .amdhsa_accum_offset to {}",
                        align_up(std::max(usage.vgprs.count, 1U), 4));
    }
    if (usage.vgprs.count > vgprs) {
      // From accum_offset up a VGPR is an alias of an AGPR, which code may use on purpose.
      const bool is_alias = usage.vgprs.count <= allocated;
      const bool may_be_meant = is_alias && !overwrites_agprs(vgprs, usage);
      add_outside(
          is_alias ? kSplit : kVgprs, may_be_meant ? Basis::Possible : basis, usage.vgprs,
          reg::kVgpr,
          strformat("the {} VGPRs{}", vgprs, vgprs < allocated ? " below accum_offset" : ""),
          may_be_meant ? strformat("unless it is meant as an alias of a{}, {}",
                                   usage.vgprs.count - 1 - vgprs, cure)
                       : cure);
    }
    if (usage.agprs.count > agprs) {
      add_outside(kAgprs, basis, usage.agprs, reg::kAgpr, strformat("the {} AGPRs", agprs), cure);
    }
  }

  void check_registers(const Descriptor& descriptor, const Usage& usage, Basis basis) {
    if (!usage.dynamic_vgprs) check_vectors(descriptor, usage, basis);
    const std::optional<uint64_t> allocated = allocated_sgprs(descriptor);
    const unsigned reserved = reserved_sgprs(usage);
    if (!allocated || usage.sgprs.count + reserved <= *allocated) return;
    // gfx9 allocates in blocks of 16, so it may give 8 more than the descriptor asks for.
    constexpr uint64_t kGranule = 16;
    if (target_.has(Feature::Gfx9) &&
        usage.sgprs.count + reserved <= align_up(*allocated, kGranule)) {
      basis = Basis::Possible;
    }
    add_outside(kSgprs, basis, usage.sgprs, 0,
                strformat("the {} SGPRs{}", *allocated - reserved,
                          reserved != 0 ? strformat(" (and {} reserved)", reserved) : ""),
                strformat("set .amdhsa_next_free_sgpr to {}", usage.sgprs.count));
  }

  /// A runtime computes occupancy from these counts, and PAL allocates by them.
  void check_counts(const Usage& usage) {
    const auto compare = [&](std::string_view key, std::optional<uint64_t> stated, uint64_t used) {
      if (!stated || used <= *stated) return;
      add(kCounts, Basis::Possible,
          strformat("the metadata of '{}' has {} {}, but the code uses {}", name_, key, *stated,
                    used));
    };
    if (!usage.dynamic_vgprs) compare(".vgpr_count", declared_.metadata.vgprs, usage.vgprs.count);
    compare(".sgpr_count", declared_.metadata.sgprs, usage.sgprs.count);
  }

  void check_stack(const Descriptor& descriptor, const Usage& usage) {
    if (descriptor.dynamic_stack == true) return;
    if (usage.stack_bytes > descriptor.scratch_bytes) {
      add(kStack, Basis::Certain,
          strformat("kernel '{}' has {} bytes of scratch, but needs at least {}; raise "
                    ".amdhsa_private_segment_fixed_size",
                    name_, descriptor.scratch_bytes, usage.stack_bytes));
    } else if (descriptor.dynamic_stack == false && usage.recursion) {
      add(kStack, Basis::Possible,
          strformat("kernel '{}' calls a recursive function, so its stack has no fixed size; set "
                    ".amdhsa_uses_dynamic_stack",
                    name_));
    }
  }

  void compare_with_metadata(const Descriptor& descriptor) {
    using Figure = std::optional<uint64_t>;
    const program::KernelMetadata& stated = declared_.metadata;
    const auto must_equal = [&](std::string_view key, Figure theirs, uint64_t ours) {
      if (!theirs || *theirs == ours) return;
      add(kMismatch, Basis::Certain,
          strformat("the metadata of '{}' has {} {}, but its descriptor has {}; make them agree",
                    name_, key, *theirs, ours));
    };
    must_equal(".group_segment_fixed_size", stated.lds_bytes, descriptor.lds_bytes);
    must_equal(".private_segment_fixed_size", stated.scratch_bytes, descriptor.scratch_bytes);
    if (descriptor.argument_bytes != 0) {
      must_equal(".kernarg_segment_size", stated.argument_bytes, descriptor.argument_bytes);
    }
    must_equal(".wavefront_size", stated.wave_size, declared_.target.wave_size());
    if (stated.dynamic_stack && descriptor.dynamic_stack == false) {
      must_equal(".uses_dynamic_stack", 1, 0);
    }

    const auto must_fit = [&](std::string_view key, Figure theirs, Figure ours) {
      if (!ours || !theirs || *theirs <= *ours) return;
      add(kCounts, Basis::Possible,
          strformat("the metadata of '{}' has {} {}, but its descriptor allocates {}", name_, key,
                    *theirs, *ours));
    };
    must_fit(".vgpr_count", stated.vgprs, descriptor.vgprs + descriptor.shared_vgprs);
    must_fit(".sgpr_count", stated.sgprs, allocated_sgprs(descriptor));
  }

  const analysis::ProgramCode& code_;
  const Target& target_;
  Index kernel_;
  std::string_view name_;
  const program::Kernel& declared_;
  std::vector<RoutineFinding>& findings_;
  bool is_guessing_ = false;  ///< The usage includes the possible targets of indirect calls.
};

}  // namespace

void check_allocation(const analysis::ProgramCode& code, Index kernel,
                      const analysis::TotalUsage& usage, std::vector<RoutineFinding>& findings) {
  AllocationChecker(code, kernel, findings).run(usage);
}

std::vector<std::string_view> allocation_rules() {
  return {kVgprs, kSplit, kAgprs, kSgprs, kStack, kMismatch, kCounts, kSkipped};
}

}  // namespace wavesmith::check
