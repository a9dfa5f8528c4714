#include "check/allocation.h"

#include <algorithm>

#include "isa/register_counts.h"
#include "support/bits.h"
#include "support/format.h"

namespace wavesmith::check {
namespace {

using analysis::Index;
using analysis::Peak;
using analysis::Usage;
namespace reg = analysis::reg;

constexpr std::string_view kVgprs = "vgpr-allocation";
constexpr std::string_view kSplit = "accum-offset";
constexpr std::string_view kAgprs = "agpr-allocation";
constexpr std::string_view kSgprs = "sgpr-allocation";
constexpr std::string_view kStack = "stack-size";
constexpr std::string_view kMismatch = "metadata-mismatch";
constexpr std::string_view kCounts = "metadata-counts";

constexpr struct {
  std::optional<uint64_t> Figures::* figure;
  std::string_view key;
} kStatedTwice[] = {{&Figures::lds_bytes, ".group_segment_fixed_size"},
                    {&Figures::scratch_bytes, ".private_segment_fixed_size"},
                    {&Figures::argument_bytes, ".kernarg_segment_size"},
                    {&Figures::wave_size, ".wavefront_size"}};

class AllocationChecker {
 public:
  AllocationChecker(const Module& module, Index kernel, std::vector<RoutineFinding>& findings)
      : target_(module.identity().target),
        kernel_(kernel),
        name_(module.routines()[kernel].name),
        declared_(*module.routines()[kernel].declaration),
        findings_(findings) {}

  void run(const analysis::TotalUsage& usage) {
    const size_t before = findings_.size();
    check_registers(usage.certain, Severity::Error);
    if (findings_.size() == before && usage.certain.indirect_call) {
      is_guessing_ = true;
      check_registers(usage.possible, Severity::Warning);
    }
    if (findings_.size() == before) check_counts(usage.certain);
    check_stack(usage.certain);
    compare_with_metadata();
  }

 private:
  void add(std::string_view rule, Severity severity, std::string message) {
    findings_.push_back(
        {kernel_, {rule, severity, 0, analysis::kNoIndex, reg::kNone, std::move(message)}});
  }

  void add_outside(std::string_view rule, Severity severity, const Peak& peak,
                   analysis::Register base, std::string_view limit, std::string_view cure) {
    const auto subject = static_cast<analysis::Register>(base + peak.count - 1);
    std::string message =
        strformat("{} is outside {} of kernel '{}'{}; {}",
                  analysis::register_name(*target_.processor, subject), limit, name_,
                  is_guessing_ ? ", whose indirect call may lead here" : "", cure);
    findings_.push_back(
        {peak.function,
         {rule, severity, peak.step, analysis::kNoIndex, subject, std::move(message)}});
  }

  uint64_t total_vgprs(const Usage& usage) const {
    return wavesmith::total_vgprs(*target_.processor, usage.agprs.count, usage.vgprs.count);
  }

  unsigned reserved_sgprs(const Usage& usage) const {
    return extra_sgprs(*target_.processor, usage.vcc, usage.flat_scratch,
                       target_.xnack == Setting::On);
  }

  void check_vectors(const Usage& usage, uint64_t allocated, Severity severity) {
    const uint64_t vgprs = std::min(declared_.accum_offset.value_or(allocated), allocated);
    const uint64_t agprs = declared_.accum_offset ? allocated - vgprs : allocated;
    std::string cure = strformat("set .amdhsa_next_free_vgpr to {}", total_vgprs(usage));
    if (declared_.accum_offset) {
      cure += strformat(" and .amdhsa_accum_offset to {}",
                        align_up(std::max(usage.vgprs.count, 1U), 4));
    }
    if (usage.vgprs.count > vgprs) {
      // Past accum_offset a VGPR is another name for an AGPR. That is harmless while no AGPR is
      // used, and intended where the AGPRs get their first values that way.
      const bool is_alias = usage.vgprs.count <= allocated;
      const bool is_safe = is_alias && (usage.agprs.count == 0 || usage.reads_agprs_first);
      add_outside(
          is_alias ? kSplit : kVgprs, is_safe ? Severity::Warning : severity, usage.vgprs,
          reg::kVgpr,
          strformat("the {} VGPRs{}", vgprs, vgprs < allocated ? " below accum_offset" : ""), cure);
    }
    if (usage.agprs.count > agprs) {
      add_outside(kAgprs, severity, usage.agprs, reg::kAgpr, strformat("the {} AGPRs", agprs),
                  cure);
    }
  }

  void check_registers(const Usage& usage, Severity severity) {
    const Figures& allocated = declared_.descriptor;
    if (allocated.vgprs && !usage.dynamic_vgprs) check_vectors(usage, *allocated.vgprs, severity);
    const unsigned reserved = reserved_sgprs(usage);
    if (!allocated.sgprs || usage.sgprs.count + reserved <= *allocated.sgprs) return;
    // gfx9 hands out 16 at a time, which may be 8 more than the descriptor asks.
    constexpr uint64_t kGranule = 16;
    if (target_.has(Feature::Gfx9) &&
        usage.sgprs.count + reserved <= align_up(*allocated.sgprs, kGranule)) {
      severity = Severity::Warning;
    }
    add_outside(kSgprs, severity, usage.sgprs, 0,
                strformat("the {} SGPRs{}", *allocated.sgprs - reserved,
                          reserved != 0 ? strformat(" (and {} reserved)", reserved) : ""),
                strformat("set .amdhsa_next_free_sgpr to {}", usage.sgprs.count));
  }

  /// A runtime works occupancy out from these, and PAL allocates by them.
  void check_counts(const Usage& usage) {
    const auto compare = [&](std::string_view key, std::optional<uint64_t> stated, uint64_t used) {
      if (!stated || *stated == 0 || used <= *stated) return;
      add(kCounts, Severity::Warning,
          strformat("the metadata of '{}' has {} {}, but the code uses {}", name_, key, *stated,
                    used));
    };
    if (!usage.dynamic_vgprs) compare(".vgpr_count", declared_.metadata.vgprs, usage.vgprs.count);
    compare(".sgpr_count", declared_.metadata.sgprs, usage.sgprs.count);
  }

  void check_stack(const Usage& usage) {
    const std::optional<uint64_t> bytes = declared_.descriptor.scratch_bytes;
    if (!bytes || declared_.dynamic_stack == true) return;
    if (usage.stack_bytes > *bytes) {
      add(kStack, Severity::Error,
          strformat("kernel '{}' has {} bytes of scratch, but needs at least {}; raise "
                    ".amdhsa_private_segment_fixed_size",
                    name_, *bytes, usage.stack_bytes));
    } else if (declared_.dynamic_stack == false && usage.recursion) {
      add(kStack, Severity::Warning,
          strformat("kernel '{}' reaches a recursion, so its stack has no fixed size; set "
                    ".amdhsa_uses_dynamic_stack",
                    name_));
    }
  }

  void compare_with_metadata() {
    for (const auto& [figure, key] : kStatedTwice) {
      const std::optional<uint64_t> ours = declared_.descriptor.*figure;
      const std::optional<uint64_t> theirs = declared_.metadata.*figure;
      if (!ours || !theirs || *ours == *theirs) continue;
      if (figure == &Figures::argument_bytes && *ours == 0) continue;
      add(kMismatch, Severity::Error,
          strformat("the metadata of '{}' has {} {}, but its descriptor has {}; make them agree",
                    name_, key, *theirs, *ours));
    }
    const auto compare = [&](std::string_view key, std::optional<uint64_t> Figures::* figure) {
      const std::optional<uint64_t> ours = declared_.descriptor.*figure;
      const std::optional<uint64_t> theirs = declared_.metadata.*figure;
      if (!ours || !theirs || *theirs <= *ours) return;
      add(kCounts, Severity::Warning,
          strformat("the metadata of '{}' has {} {}, but its descriptor allocates {}", name_, key,
                    *theirs, *ours));
    };
    compare(".vgpr_count", &Figures::vgprs);
    compare(".sgpr_count", &Figures::sgprs);
  }

  const Target& target_;
  Index kernel_;
  std::string_view name_;
  const Declaration& declared_;
  std::vector<RoutineFinding>& findings_;
  bool is_guessing_ = false;  ///< At where an indirect call leads.
};

}  // namespace

void check_allocation(const Module& module, Index kernel, const analysis::TotalUsage& usage,
                      std::vector<RoutineFinding>& findings) {
  AllocationChecker(module, kernel, findings).run(usage);
}

std::vector<std::string_view> allocation_rules() {
  return {kVgprs, kSplit, kAgprs, kSgprs, kStack, kMismatch, kCounts};
}

}  // namespace wavesmith::check
