#include "check/rules/conventions.h"

#include <algorithm>

#include "analysis/conventions/caller_saved.h"
#include "analysis/program_counter.h"
#include "check/rules/callee_saved.h"
#include "support/printable.h"

namespace wavesmith::check {
namespace {

using analysis::Address;
using analysis::Call;
using analysis::CalleeContract;
using analysis::Callers;
using analysis::DecodedInstruction;
using analysis::Function;
using program::Routine;

constexpr std::string_view kCallerSaved = "caller-saved";

/// A call that puts its return address anywhere else follows no known convention.
bool is_conventional_call(const DecodedInstruction& step) {
  return step.shape().is(Trait::Calls) && step.instruction.get(Field::Sdst) == abi::kReturnAddress;
}

/// In a kernel, what looks like a return belongs to a subroutine within it.
bool has_subroutines(const Function& kernel) {
  return std::ranges::any_of(kernel.steps, [](const DecodedInstruction& step) {
    return step.shape().is(Trait::Jumps) && step.target == analysis::kNoIndex &&
           step.instruction.get(Field::Src0) == abi::kReturnAddress;
  });
}

/// The addresses that the function computes from the program counter. A GOT entry is replaced by
/// the address that it holds.
std::vector<Address> addresses_taken(const Function& function) {
  std::vector<Address> addresses;
  const analysis::Code& code = function.code;
  for (const auto [source, index] : analysis::find_program_counter_uses(function)) {
    const DecodedInstruction& step = function.steps[index];
    if (step.instruction.size == step.shape().size) continue;  // It has no literal.
    const std::optional<uint32_t> offset =
        code.resolver->literal(code.address + step.offset + step.shape().size,
                               static_cast<uint32_t>(step.instruction.literal()));
    if (!offset) continue;
    const Address address = code.address + function.steps[source].end_offset() + *offset;
    addresses.push_back(code.resolver->pointer(address).value_or(address));
  }
  return addresses;
}

std::string_view what_the_callee_does(const analysis::ClobberedRead& read) {
  const bool is_seen = read.call->effects->is_seen;
  switch (read.doubt) {
    case analysis::Doubt::None: break;
    case analysis::Doubt::MayBeKept:
      return is_seen ? "which happens to preserve it, though its convention does not require that"
                     : "whose convention may not preserve it";
    case analysis::Doubt::MayBeResult:
      return is_seen ? "which overwrites it, perhaps with a result"
                     : "which need not keep it, though it may return a result there";
    case analysis::Doubt::MayBeUnused:
      return is_seen ? "which changes it; that is harmless only if its value does not matter here"
                     : "which need not keep it; that is harmless only if its value does not matter "
                       "here";
  }
  return is_seen ? "which changes it" : "which need not keep it";
}

Finding finding_of(const Function& function, const analysis::ClobberedRead& read) {
  const std::string_view callee = read.call->callee;
  return {.rule = kCallerSaved,
          .basis = read.doubt == analysis::Doubt::None ? Basis::Certain : Basis::Possible,
          .victim = read.step,
          .cause = read.call->step,
          .subject = read.subject,
          .message = strformat("{} is read after a call{}{}, {}",
                               analysis::register_name(*function.target.processor, read.subject),
                               callee.empty() ? "" : " of ", abbreviated(callee),
                               what_the_callee_does(read))};
}

}  // namespace

ConventionChecker::ConventionChecker(const analysis::ProgramCode& code,
                                     const StatedConventions& stated,
                                     const std::vector<analysis::OwnUsage>& usage, Report report)
    : code_(code),
      program_(code.program()),
      stated_(stated),
      usage_(usage),
      report_(std::move(report)),
      nodes_(program_.routines().size()) {
  // For HSA, llc 22 compiles only the C convention, not amdgpu_gfx.
  const object::Os os = program_.format().os;
  usual_.convention = os == object::Os::Pal ? Convention::Gfx : Convention::C;
  usual_.may_be_other = os != object::Os::Hsa;
  usually_kept_ = analysis::kept_registers(program_.target(), usual_.convention);
  for (Index routine = 0; routine < nodes_.size(); ++routine) {
    starts_.emplace(program_.address_of(program_.routines()[routine]), routine);
  }
}

void ConventionChecker::visit(Index routine, const Function& function) {
  const CalleeContract contract = contract_of(routine);
  const std::vector<Index> callees = callees_of(routine);
  Node& node = nodes_[routine];
  node.is_suspect =
      function.code.is_kernel
          ? std::ranges::any_of(function.steps, is_conventional_call)
          : contract.is_stated || analysis::may_break_convention(function, usually_kept_);
  node.is_ready = program_.routines()[routine].is_exported || node.is_called;
  has_unfollowed_calls_ |= usage_[routine].usage.indirect_call;
  for (const Index callee : callees) {
    nodes_[callee].is_called = true;
    node.is_ready &= nodes_[callee].is_ready;
  }
  if (!node.is_suspect || !node.is_ready) return;
  node.progress = Progress::Started;
  for (const Index callee : callees) check_from(callee);
  check_routine(routine, function);
}

void ConventionChecker::finish() {
  for (Index routine = 0; routine < nodes_.size(); ++routine) {
    if (nodes_[routine].is_suspect) check_from(routine);
  }
}

/// Direct callees, without self-recursion.
std::vector<analysis::Index> ConventionChecker::callees_of(Index routine) const {
  std::vector<Index> callees;
  for (const analysis::Address address : usage_[routine].callees) {
    const auto found = starts_.find(address);
    if (found != starts_.end() && found->second != routine) callees.push_back(found->second);
  }
  return callees;
}

CalleeContract ConventionChecker::contract_of(Index routine) const {
  const Routine& code = program_.routines()[routine];
  if (const auto found = stated_.functions.find(code.name); found != stated_.functions.end()) {
    return {.convention = usual_callee(found->second), .is_stated = true};
  }
  CalleeContract contract = usual_;
  if (code.is_exported) return contract;
  if (has_unfollowed_calls_) contract.callers = Callers::Unfollowed;
  if (nodes_[routine].is_called) contract.callers = Callers::InSight;
  return contract;
}

const analysis::CallEffects& ConventionChecker::assumed(const CalleeContract& callee) {
  const auto [entry, is_new] = assumed_.try_emplace({callee.convention, callee.is_stated});
  if (is_new) entry->second = analysis::assumed_effects(program_.target(), callee);
  return entry->second;
}

/// Null unless the source's `call` names the convention.
const analysis::CallEffects* ConventionChecker::stated_callee(Index caller,
                                                              const DecodedInstruction& step) {
  const Routine& code = program_.routines()[caller];
  const auto stated = stated_.calls.find({code.section, code.offset + step.offset});
  if (stated == stated_.calls.end()) return nullptr;
  return &assumed({.convention = stated->second, .is_stated = true});
}

/// The effects of an unresolved call. It may leave the code object, or go to a function whose
/// address the caller takes. In that case the caller may rely on what that function preserves.
analysis::CallEffects ConventionChecker::unfollowed_callee(Index caller, const Function& function) {
  analysis::CallEffects effects = assumed(contract_of(caller));
  for (const Address address : addresses_taken(function)) {
    const auto found = starts_.find(address);
    if (found == starts_.end()) continue;
    const analysis::CallEffects* seen = nodes_[found->second].effects.get();
    effects.changes.keep(seen != nullptr ? seen->changes : analysis::RegisterSet());
    effects.writes_stack &= seen != nullptr && seen->writes_stack;
  }
  return effects;
}

Call ConventionChecker::resolve(const Function& function, Index step,
                                analysis::Address destination) {
  const auto found = starts_.find(destination);
  const bool is_call = function.steps[step].shape().is(Trait::Calls);
  // A branch to the function's own end is no tail call: it may target an empty, unreachable block.
  const bool runs_off_end = !is_call && function.steps[step].operation().action == Action::Branch &&
                            destination == function.code.address + function.code.bytes.size();
  if (found == starts_.end() || runs_off_end) return {step};
  const Node& callee = nodes_[found->second];
  const std::string_view name = program_.routines()[found->second].name;
  if (callee.progress == Progress::Done) return {step, callee.effects.get(), name};
  if (!is_call) return {step};
  return {step, &assumed(contract_of(found->second)), name};  // Recursive.
}

std::vector<Call> ConventionChecker::find_calls(Index routine, const Function& function) {
  auto destinations = usage_[routine].destinations;
  std::ranges::sort(destinations);
  auto known = destinations.begin();
  const bool needs_destination = function.code.is_kernel && has_subroutines(function);
  std::vector<Call> calls;
  unfollowed_.reset();
  for (Index index = 0; index < function.steps.size(); ++index) {
    const DecodedInstruction& step = function.steps[index];
    if (known != destinations.end() && known->first == index) {
      const analysis::Address destination = (known++)->second;
      if (is_conventional_call(step) || step.shape().is(Trait::Jumps)) {
        calls.push_back(resolve(function, index, destination));
      }
    } else if (is_conventional_call(step) && step.target == analysis::kNoIndex &&
               !needs_destination) {
      const analysis::CallEffects* effects = stated_callee(routine, step);
      if (effects == nullptr) {
        if (!unfollowed_) unfollowed_ = unfollowed_callee(routine, function);
        effects = &*unfollowed_;
      }
      calls.push_back({index, effects});
    }
  }
  return calls;
}

void ConventionChecker::check_from(Index root) {
  for (std::vector<Index> pending{root}; !pending.empty();) {
    const Index routine = pending.back();
    Node& node = nodes_[routine];
    if (node.progress == Progress::Waiting) {
      node.progress = Progress::Started;
      for (const Index callee : callees_of(routine)) {
        if (nodes_[callee].progress == Progress::Waiting) pending.push_back(callee);
      }
      continue;
    }
    if (node.progress == Progress::Started) {
      check_routine(routine, code_.decode(program_.routines()[routine]));
    }
    pending.pop_back();
  }
}

void ConventionChecker::check_routine(Index routine, const Function& function) {
  const CalleeContract contract = contract_of(routine);
  const std::vector<Call> calls = find_calls(routine, function);
  Findings findings;
  const analysis::Exits exits =
      function.code.is_kernel ? analysis::Exits() : analysis::find_exits(function, calls);
  if (!exits.exits.empty()) {
    analysis::CallEffects effects = analysis::effects_of(function, contract, calls, exits);
    effects.changes.remove(check_callee_saved(function, contract, calls, exits, findings));
    nodes_[routine].effects = std::make_unique<analysis::CallEffects>(effects);
  }
  if (!calls.empty()) {
    for (const analysis::ClobberedRead& read : analysis::find_clobbered_reads(function, calls)) {
      findings.push_back(finding_of(function, read));
    }
  }
  nodes_[routine].progress = Progress::Done;
  report_(routine, function, std::move(findings));
}

std::vector<std::string_view> convention_rules() {
  std::vector<std::string_view> names = callee_saved_rules();
  names.push_back(kCallerSaved);
  return names;
}

}  // namespace wavesmith::check
