#include "check/rules/callee_saved.h"

#include <algorithm>

#include "support/format.h"

namespace wavesmith::check {
namespace {

namespace reg = analysis::reg;
using analysis::Callers;
using analysis::Exit;
using analysis::Index;
using analysis::Register;
using analysis::RegisterSet;

constexpr std::string_view kCalleeSaved = "callee-saved";
constexpr std::string_view kStackBalance = "stack-balance";
constexpr std::string_view kInactiveLanes = "inactive-lanes";

RegisterSet common(RegisterSet left, const RegisterSet& right) {
  left.keep(right);
  return left;
}

bool is_empty(const RegisterSet& set) { return set.next() == reg::kNone; }

/// An amdgpu_gfx function returns results in as many VGPRs as they need, callee-saved or not. It
/// writes them in the active lanes only.
RegisterSet possible_results(const analysis::Exits& exits) {
  RegisterSet changed = exits.changed;
  for (const Exit& exit : exits.exits) changed.remove(exit.changed_inactive);
  RegisterSet results;
  const Register end = reg::kVgpr + abi::result_vgprs(Convention::Gfx);
  for (Register number = reg::kVgpr + abi::result_vgprs(Convention::C);
       number < end && changed.contains(number); ++number) {
    results.insert(number);
  }
  return results;
}

class CalleeChecker {
 public:
  CalleeChecker(const analysis::Function& function, const analysis::CalleeContract& contract,
                std::span<const analysis::Call> calls, Findings& findings)
      : function_(function), contract_(contract), calls_(calls), findings_(findings) {}

  RegisterSet run(const analysis::Exits& exits) && {
    choose_registers(exits);
    const RegisterSet blamed = certain_;
    for (const Exit& exit : exits.exits) report(exit);
    return blamed;
  }

 private:
  RegisterSet breaches(Convention convention, const analysis::Exits& exits) const {
    RegisterSet faults =
        common(exits.changed, analysis::kept_registers(function_.target, convention));
    if (contract_.is_stated) return faults;
    faults.erase(abi::kScratchDescriptor, abi::kScratchDescriptorSize);  // It may use scratch_*.
    if (convention == Convention::Gfx) faults.remove(possible_results(exits));
    return faults;
  }

  /// A fault is certain if the function violates every convention that it could have. The registers
  /// reported are those of the convention that it comes closest to.
  void choose_registers(const analysis::Exits& exits) {
    certain_ = breaches(contract_.convention, exits);
    if (contract_.may_be_other) {
      const RegisterSet others = breaches(analysis::other_convention(contract_.convention), exits);
      if (others.count(0, reg::kCount) < certain_.count(0, reg::kCount)) certain_ = others;
    }
    unproven_ = analysis::kept_registers(function_.target, contract_.convention);
    if (is_empty(certain_)) possible_ = common(exits.changed, unproven_);
    if (contract_.callers != Callers::Unknown) {
      RegisterSet linkage;
      linkage.insert(abi::kReturnAddress, abi::kFramePointer + 1 - abi::kReturnAddress);
      possible_.join(certain_);
      certain_.keep(linkage);
      possible_.remove(certain_);
      if (contract_.callers == Callers::InSight) {  // Callers are checked against its real effects.
        possible_.keep(linkage);
        unproven_.keep(linkage);
      }
    }
    inactive_.insert(reg::kVgpr, reg::kCount - reg::kVgpr);
    inactive_.remove(certain_);
    inactive_.remove(possible_);
  }

  /// One finding for each instruction that writes registers in both `amiss` and `pending`.
  void report_runs(const Exit& exit, const RegisterSet& amiss, RegisterSet& pending,
                   std::string_view rule, Basis basis, std::string_view problem) {
    const RegisterSet faults = common(amiss, pending);
    pending.remove(faults);
    Findings found;
    for (Register first = faults.next(), end = 0; first != reg::kNone; first = faults.next(end)) {
      for (end = first + 1; end < reg::kCount && faults.contains(end);) ++end;
      std::string name = analysis::register_name(*function_.target.processor, first, end - first);
      if (first == abi::kReturnAddress) name += ", the return address,";
      const Index writer = analysis::first_writer(function_, calls_, first);
      const auto same = std::ranges::find(found, writer, &Finding::cause);
      if (same == found.end()) {
        found.push_back({rule, basis, exit.step, writer, first, std::move(name)});
      } else {
        same->message += strformat(" (and {})", name);
      }
    }
    for (Finding& finding : found) {
      finding.message += strformat(" {}", problem);
      findings_.push_back(std::move(finding));
    }
  }

  void report_stack_pointer(const Exit& exit) {
    if (!exit.changed.contains(abi::kStackPointer) || !certain_.contains(abi::kStackPointer))
      return;
    certain_.erase(abi::kStackPointer);
    const std::optional<int64_t> growth = exit.stack_growth;
    const std::string how = growth ? strformat("is {} {} than on entry", std::abs(*growth),
                                               *growth > 0 ? "higher" : "lower")
                                   : "is not back at its value on entry on every path";
    findings_.push_back({kStackBalance, Basis::Certain, exit.step,
                         analysis::first_writer(function_, calls_, abi::kStackPointer),
                         abi::kStackPointer, strformat("the stack pointer s32 {}", how)});
  }

  void report(const Exit& exit) {
    report_stack_pointer(exit);
    report_runs(exit, exit.changed, certain_, kCalleeSaved, Basis::Certain,
                "must be kept for the caller, but is changed and not restored");
    report_runs(
        exit, exit.changed, possible_, kCalleeSaved, Basis::Possible,
        strformat("is changed and not restored, though the {} convention lets a caller rely on it",
                  convention_name(contract_.convention)));
    report_runs(exit, exit.unproven, unproven_, kCalleeSaved, Basis::Possible,
                "is restored from a place that may not be the one where it was saved");
    report_runs(exit, exit.changed_inactive, inactive_, kInactiveLanes, Basis::Possible,
                "may be changed in lanes that were inactive at the call; save and restore it with "
                "all lanes enabled");
  }

  const analysis::Function& function_;
  const analysis::CalleeContract& contract_;
  std::span<const analysis::Call> calls_;
  Findings& findings_;

  // Registers not yet reported. Each is reported at the first exit where it is wrong.
  RegisterSet certain_;
  RegisterSet possible_;
  RegisterSet unproven_;
  RegisterSet inactive_;
};

}  // namespace

RegisterSet check_callee_saved(const analysis::Function& function,
                               const analysis::CalleeContract& contract,
                               std::span<const analysis::Call> calls, const analysis::Exits& exits,
                               Findings& findings) {
  return CalleeChecker(function, contract, calls, findings).run(exits);
}

std::vector<std::string_view> callee_saved_rules() {
  return {kCalleeSaved, kStackBalance, kInactiveLanes};
}

}  // namespace wavesmith::check
