// Reading a clobbered register is not wrong in itself: code copies undefined values, merges lane
// masks into them and leaves parts of wide operands unset. So a read counts only if the value was
// written for it, or if it feeds a computation, directly or through copies.
#include "analysis/conventions/caller_saved.h"

#include <algorithm>

#include "analysis/data_flow.h"
#include "analysis/liveness.h"

namespace wavesmith::analysis {
namespace {

struct ClobberState {
  // On every path:
  RegisterSet own;      ///< Written by this function, and by no callee since.
  RegisterSet unread;   ///< Own and not yet read: an argument, or a value for after the call.
  RegisterSet carried;  ///< Unread at a call, so meant for the code after it.
  RegisterSet lost;     ///< An own value that a callee overwrote, other than with a result.
  RegisterSet at_risk;  ///< Lost, or not preserved by the convention.

  // On some path:
  RegisterSet once_unread;
  RegisterSet once_carried;
  RegisterSet once_lost;

  void write(Register first, unsigned count) {
    for (RegisterSet* set : {&own, &unread, &once_unread}) set->insert(first, count);
    for (RegisterSet* set : {&carried, &lost, &at_risk, &once_carried, &once_lost}) {
      set->erase(first, count);
    }
  }

  void read(Register first, unsigned count) {
    unread.erase(first, count);
    once_unread.erase(first, count);
  }

  bool join(const ClobberState& other) {
    using L = ClobberState;
    bool changed = false;
    for (const auto set : {&L::own, &L::unread, &L::carried, &L::lost, &L::at_risk}) {
      changed |= (this->*set).keep(other.*set);
    }
    for (const auto set : {&L::once_unread, &L::once_carried, &L::once_lost}) {
      changed |= (this->*set).join(other.*set);
    }
    return changed;
  }
};

/// True for a copy of a register, of one of its lanes, or of a pair.
bool only_moves(const Operation& operation) {
  using enum LaneMove;
  if (operation.action != Action::MoveLanes) return operation.copies();
  const LaneMove move = operation.lane_move;
  return move == ReadLane || move == ReadFirstLane || move == WriteLane || move == PickPair;
}

bool is_named_exec(const Access& access) { return access.first == reg::kExec && !access.implicit; }

/// False for a copy, a partial write, and a merge of exec into a lane mask.
bool computes_with(const Function& function, const DecodedInstruction& step, const Access& access) {
  const Operation& operation = step.operation(access);
  if (only_moves(operation)) return false;
  if (access.writes && reg::is_vector(access.first)) return operation.accumulates();
  return !step.shape().is(Trait::Salu) || step.shape().find(Field::Src1) == nullptr ||
         std::ranges::none_of(function.accesses(step), is_named_exec);
}

/// True for a result that may well be unused, such as a carry or part of a wide load.
bool is_by_product(const Function& function, const DecodedInstruction& step,
                   const Access& written) {
  const auto writes = [](const Access& access) { return access.writes; };
  return &written != &*std::ranges::find_if(function.accesses(step), writes) ||
         step.shape().writes(ImplicitRegister::Exec) ||
         (written.count > 1 && !step.shape().is(Trait::Salu));
}

/// The source that the instruction copies into `written`; null if it is not a copy.
const Access* copied_into(const Function& function, const DecodedInstruction& step,
                          const Access& written) {
  if (written.reads || !step.operation(written).copies()) return nullptr;
  for (const Access& source : function.accesses(step)) {
    if (source.is(Field::Src0) && source.second == written.second) {
      return source.count == written.count ? &source : nullptr;
    }
  }
  return nullptr;
}

enum class LaneChange : uint8_t { Narrows, Widens, Other };

/// How an instruction that writes exec changes the set of active lanes.
LaneChange lane_change(const Function& function, const DecodedInstruction& step) {
  if (!step.shape().is(Trait::Salu)) return LaneChange::Narrows;  // A comparison.
  const Operation& operation = step.operation();
  // exec's bits in the truth table's input.
  unsigned exec = operation.is(Qualifier::ReadsExec) ? 0b10 : 0;
  for (const Access& access : function.accesses(step)) {
    if (!access.reads || !is_named_exec(access)) continue;
    exec |= access.is(Field::Src0) ? 0b01 : 0b10;
  }
  if (!operation.bitwise || exec == 0) return LaneChange::Other;
  if (!operation.bitwise->may_be_set(exec)) return LaneChange::Narrows;
  for (unsigned inputs = 0; inputs < TruthTable::kInputSets; ++inputs) {
    if (!operation.bitwise->result(inputs | exec)) return LaneChange::Other;
  }
  return LaneChange::Widens;
}

class ClobberedReadFinder {
 public:
  ClobberedReadFinder(const Function& function, std::span<const Call> calls)
      : function_(function), calls_(calls) {
    vectors_.insert(reg::kVgpr, reg::kCount - reg::kVgpr);
    for (const abi::SpecialInput& input : abi::special_inputs()) {
      special_inputs_.insert(input.first + (input.in_vgpr ? reg::kVgpr : 0), input.count);
    }
  }

  std::vector<ClobberedRead> run() && {
    run_forward(function_, ClobberState(), ClobberState(),
                [&](const Block& block, ClobberState& clobbers, bool settled) {
                  for (Index index = block.first; index < block.end; ++index) {
                    advance(index, clobbers, settled);
                  }
                });
    return std::move(found_);
  }

 private:
  void advance(Index index, ClobberState& clobbers, bool settled) {
    const DecodedInstruction& step = function_.steps[index];
    for (const Access& access : function_.accesses(step)) {
      if (!access.reads || access.first == reg::kExec) continue;
      if (settled) check_read(index, access, clobbers);
      clobbers.read(access.first, access.count);
    }
    for (const Access& access : function_.accesses(step)) {
      if (access.writes) write(step, access, clobbers);
    }
    if (!step.shape().is(Trait::Calls)) return;
    const Call* call = find_call(calls_, index);
    if (call != nullptr && call->effects != nullptr) {
      apply(*call, clobbers);
    } else {
      clobbers = {};
    }
  }

  void write(const DecodedInstruction& step, const Access& access, ClobberState& clobbers) const {
    const Access* source = copied_into(function_, step, access);
    const bool copies_loss =
        source != nullptr && clobbers.lost.count(source->first, source->end()) == source->count;
    clobbers.write(access.first, access.count);
    if (copies_loss) {
      clobbers.lost.insert(access.first, access.count);
      clobbers.at_risk.insert(access.first, access.count);
    }
    if (copies_loss || is_by_product(function_, step, access)) {
      clobbers.read(access.first, access.count);
    }
    if (access.first == reg::kExec) change_lanes(step, clobbers);
  }

  /// A callee preserves inactive lanes, and after a write to exec those may be the lanes in use.
  void change_lanes(const DecodedInstruction& step, ClobberState& clobbers) const {
    clobbers.unread.remove(vectors_);
    clobbers.once_unread.remove(vectors_);
    const LaneChange change = lane_change(function_, step);
    if (change == LaneChange::Narrows) return;
    clobbers.carried.remove(vectors_);
    clobbers.once_carried.remove(vectors_);
    clobbers.at_risk.remove(vectors_);
    clobbers.lost.remove(vectors_);
    if (change == LaneChange::Other) clobbers.once_lost.remove(vectors_);
  }

  void apply(const Call& call, ClobberState& clobbers) {
    const CallEffects& callee = *call.effects;
    RegisterSet lost = callee.changes;
    RegisterSet at_risk = callee.may_change;
    at_risk.join(lost);
    lost.erase(reg::kVgpr, callee.result_vgprs);
    at_risk.erase(reg::kVgpr, callee.result_vgprs);
    for (Register number = clobbers.unread.next(reg::kVgpr);
         number < reg::kVgpr + callee.result_vgprs; number = clobbers.unread.next(number + 1)) {
      const std::optional<Doubt> doubt = as_no_result(call, clobbers, number);
      if (doubt == Doubt::None && callee.changes.contains(number)) lost.insert(number);
      if (doubt && (callee.changes.contains(number) || callee.may_change.contains(number))) {
        at_risk.insert(number);
      }
    }
    lost.keep(clobbers.own);
    RegisterSet results;
    results.insert(reg::kVgpr, callee.result_vgprs);
    results.keep(callee.changes);
    for (RegisterSet* set : {&clobbers.lost, &clobbers.at_risk, &clobbers.once_lost})
      set->remove(results);
    carry(callee, clobbers);
    clobbers.lost.join(lost);
    clobbers.once_lost.join(lost);
    clobbers.at_risk.join(at_risk);
    clobbers.own.remove(callee.changes);
    for (RegisterSet* waiting : {&clobbers.unread, &clobbers.once_unread}) {
      waiting->keep(clobbers.own);
      waiting->remove(callee.inputs);
    }
  }

  /// Marks unread values as carried over the call, except for the ABI's special inputs, which
  /// callers set whether or not the callee needs them.
  void carry(const CallEffects& callee, ClobberState& clobbers) const {
    RegisterSet unread = clobbers.unread;
    unread.remove(special_inputs_);
    clobbers.carried.keep(clobbers.at_risk);
    clobbers.carried.join(unread);

    RegisterSet passed = special_inputs_;
    passed.keep(callee.inputs);
    RegisterSet once_unread = clobbers.once_unread;
    once_unread.remove(passed);
    clobbers.once_carried.keep(clobbers.at_risk);
    clobbers.once_carried.join(once_unread);
  }

  /// How sure it is that a VGPR with an unread value does not return a result. Nothing if it may
  /// well be an argument and then a result. Arguments and results are both contiguous from v0.
  std::optional<Doubt> as_no_result(const Call& call, const ClobberState& clobbers,
                                    Register number) {
    const CallEffects& callee = *call.effects;
    if (!abi::is_argument_vgpr(Convention::Gfx, number - reg::kVgpr)) return Doubt::None;
    if (callee.is_seen && !callee.changes.contains(number)) return Doubt::MayBeKept;
    if (callee.is_seen && callee.inputs.contains(number)) return std::nullopt;
    const Register below = number - 1;
    const bool follows_gap =
        number > reg::kVgpr && !special_inputs_.contains(number) && !clobbers.own.contains(below) &&
        !(callee.is_seen && callee.changes.contains(below)) && !live_after(call).contains(below);
    if (callee.is_seen) return follows_gap ? Doubt::None : Doubt::MayBeResult;
    return follows_gap ? std::optional(Doubt::MayBeResult) : std::nullopt;
  }

  const RegisterSet& live_after(const Call& call) {
    if (live_after_.empty()) {
      live_after_.resize(calls_.size());
      live_into_blocks(function_, [&](Index step, RegisterSet& live) {
        if (!function_.steps[step].shape().is(Trait::Calls)) return;
        if (const Call* at = find_call(calls_, step)) live_after_[at - calls_.data()] = live;
      });
    }
    return live_after_[&call - calls_.data()];
  }

  void check_read(Index index, const Access& whole, const ClobberState& clobbers) {
    if (!clobbers.at_risk.meets(whole.first, whole.count) &&
        !clobbers.once_lost.meets(whole.first, whole.count)) {
      return;
    }
    const DecodedInstruction& step = function_.steps[index];
    const Access access = narrowed(step.instruction, whole);
    if (!access.reads || (access.writes && only_moves(step.operation(access)))) return;
    RegisterSet older = clobbers.at_risk;
    older.join(clobbers.once_lost);
    older.join(clobbers.carried);
    // If part of the operand was written since the call, the rest may be unset on purpose.
    const bool is_whole = older.count(access.first, access.end()) == access.count;
    const bool computes = is_whole && computes_with(function_, step, access);
    Register suspect = reg::kNone;
    for (Register number = access.first; number < access.end(); ++number) {
      const bool is_carried = clobbers.carried.contains(number);
      const bool is_meant = is_carried || (computes && clobbers.once_carried.contains(number));
      if (is_whole && is_meant && clobbers.lost.contains(number)) {
        return report(index, access, number, true);
      }
      const bool is_at_risk = clobbers.at_risk.contains(number);
      if ((is_at_risk && is_carried) ||
          (computes && (is_at_risk || clobbers.once_lost.contains(number)))) {
        suspect = std::min(suspect, number);
      }
    }
    if (suspect != reg::kNone) report(index, access, suspect, false);
  }

  /// Searches backwards, through copies, for the nearest call that may have clobbered the register.
  ClobberedRead trace(Index step, Register number) const {
    struct Trail {
      Index block;
      Index end;
      Register number;
    };
    std::vector<bool> visited(function_.blocks.size());
    std::vector<Trail> pending{{function_.block_of(step), step, number}};
    for (size_t next = 0; next < pending.size(); ++next) {
      Trail trail = pending[next];
      const Block& block = function_.blocks[trail.block];
      for (; trail.end > block.first && trail.number != reg::kNone; --trail.end) {
        const Call* call = find_call(calls_, trail.end - 1);
        if (call != nullptr && call->effects != nullptr &&
            (call->effects->changes.contains(trail.number) ||
             call->effects->may_change.contains(trail.number))) {
          return {step, call, trail.number};
        }
        trail.number = holder_before(function_.steps[trail.end - 1], trail.number);
      }
      if (trail.number == reg::kNone) continue;
      for (const Index from : function_.predecessors(block)) {
        if (!visited[from]) pending.push_back({from, function_.blocks[from].end, trail.number});
        visited[from] = true;
      }
    }
    return {};
  }

  /// The register that held this value before the instruction; reg::kNone if it computed the value.
  Register holder_before(const DecodedInstruction& step, Register number) const {
    for (const Access& access : function_.accesses(step)) {
      if (!access.writes || !access.contains(number)) continue;
      const Access* source = copied_into(function_, step, access);
      return source == nullptr ? reg::kNone : source->first + (number - access.first);
    }
    return number;
  }

  void report(Index index, const Access& access, Register number, bool is_certain) {
    if ((is_certain ? blamed_ : reported_).contains(number)) return;
    reported_.insert(access.first, access.count);
    if (is_certain) blamed_.insert(access.first, access.count);
    ClobberedRead read = trace(index, number);
    if (read.call == nullptr) return;
    if (!is_certain && read.subject != number && reported_.contains(read.subject)) {
      return;  // The copy has already been reported.
    }
    const CallEffects& callee = *read.call->effects;
    const bool may_be_result =
        reg::is_vgpr(read.subject) && read.subject < reg::kVgpr + callee.result_vgprs;
    read.doubt = is_certain                               ? Doubt::None
                 : !callee.changes.contains(read.subject) ? Doubt::MayBeKept
                 : may_be_result                          ? Doubt::MayBeResult
                                                          : Doubt::MayBeUnused;
    found_.push_back(read);
  }

  const Function& function_;
  std::span<const Call> calls_;
  RegisterSet vectors_;
  RegisterSet special_inputs_;
  std::vector<RegisterSet> live_after_;  ///< For each call. Computed on demand.
  RegisterSet reported_;
  RegisterSet blamed_;  ///< Reported as certainly wrong.
  std::vector<ClobberedRead> found_;
};

}  // namespace

std::vector<ClobberedRead> find_clobbered_reads(const Function& function,
                                                std::span<const Call> calls) {
  return ClobberedReadFinder(function, calls).run();
}

}  // namespace wavesmith::analysis
