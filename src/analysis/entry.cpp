// One sweep in reverse postorder, ignoring back edges, sees each loop as its first iteration does.
// The full analysis, with back edges, runs only if that sweep finds something.
#include "analysis/entry.h"

#include <algorithm>
#include <array>
#include <memory>

#include "analysis/data_flow.h"
#include "generated/opcodes.h"

namespace wavesmith::analysis {
namespace {

/// A callee, a trap handler or an m0-relative write may write any register.
bool writes_anywhere(const DecodedInstruction& step) {
  const Operation& operation = step.operation();
  return operation.is(Qualifier::RelativeDestination) || step.opcode() == Opcode::SSetGprIdxOn ||
         step.opcode() == Opcode::STrap || step.shape().is(Trait::Calls);
}

/// False if modifiers could make src0 and src1 differ even when they name the same register.
bool reads_sources_alike(const Instruction& instruction) {
  const auto selects_alike = [&](Field list) {
    const unsigned bits = instruction.get(list);
    return (bits & 1) == (bits >> 1 & 1);
  };
  return !instruction.shape().is(Trait::UsesDpp) &&
         instruction.get(Field::Src0Sel) == instruction.get(Field::Src1Sel) &&
         std::ranges::all_of(std::array{Field::OpSel, Field::OpSelHi, Field::NegLo, Field::NegHi},
                             selects_alike);
}

/// True for either source of `v_xor_b32 v0, v1, v1`.
bool cancels_out(const Function& function, const DecodedInstruction& step, const Access& source) {
  if (!step.operation(source).is(Qualifier::Cancels)) return false;
  if (!source.is(Field::Src0) && !source.is(Field::Src1)) return false;
  const auto is_twin = [&](const Access& other) {
    return other.is(source.is(Field::Src0) ? Field::Src1 : Field::Src0) &&
           other.second == source.second && other.overlaps(source) && other.halves == source.halves;
  };
  return std::ranges::any_of(function.accesses(step), is_twin) &&
         reads_sources_alike(step.instruction);
}

/// Many instructions list m0 or flat_scratch as an implicit input, but use it only in some modes.
bool needs_implicit(const Function& function, const DecodedInstruction& step, Register number) {
  const Operation& operation = step.operation();
  if (number == reg::kM0) {
    // m0 is the LDS size limit before gfx9, and always the address of a load into LDS.
    return (operation.space == Space::Lds && !function.target.has(Feature::Gfx9)) ||
           operation.action == Action::LoadToLds || step.instruction.get(Field::Lds) != 0 ||
           operation.is(Qualifier::RelativeSource, Qualifier::RelativeDestination);
  }
  return number == reg::kVcc || number == reg::kScc || operation.space == Space::Scratch;
}

/// False if the read only preserves part of the destination, or cancels out.
bool needs_value(const Function& function, const DecodedInstruction& step, const Access& access) {
  if (access.implicit) return needs_implicit(function, step, access.first);
  if (access.writes) return step.operation(access).accumulates() || step.shape().is(Trait::Atomic);
  return !cancels_out(function, step, access);
}

bool is_address(const DecodedInstruction& step, const Access& access) {
  return access.is(Field::Saddr) || access.is(Field::Sbase) ||
         (access.is(Field::Vaddr) && !step.shape().is(Trait::ImageAccess));
}

/// True if the instruction only moves the source, or may leave it out of the result. A loop that
/// builds a value bit by bit or lane by lane reads it like this while it is still undefined.
bool may_pass_over(const Function& function, const DecodedInstruction& step, const Access& source) {
  const Operation& operation = step.operation(source);
  if (operation.action == Action::MoveLanes) return true;
  if (step.opcode() == Opcode::VPermB32 || step.opcode() == Opcode::VPkMovB32) return true;
  if (!operation.bitwise) return false;
  const auto is_exec = [](const Access& other) {
    return !other.implicit && other.contains(reg::kExec);
  };
  // With `or` and `xor`, a clear bit in the other source lets this one through.
  const TruthTable& table = *operation.bitwise;
  const bool accumulates = table.result(0b01) && table.result(0b10) && !table.result(0) &&
                           !operation.is(Qualifier::ReadsFlag);
  return !accumulates || std::ranges::any_of(function.accesses(step), is_exec);
}

class UnwrittenFinder {
 public:
  UnwrittenFinder(const Function& kernel, const WaveStart& start)
      : kernel_(kernel), start_(start) {}

  std::vector<UnwrittenRead> run() && {
    if (!sweep(nullptr)) return {};
    const std::vector<RegisterSet> ever = written_on_any_trip();
    sweep(&ever);
    return std::move(reads_);
  }

 private:
  /// The target of a computed jump, where nothing is known. The second entry is analysed
  /// separately.
  bool is_unknown(const Block& block) const { return block.is_root && !block.is_entry; }

  Register canonical(Register number) const {
    const unsigned split = reg::kVgpr + start_.accum_offset.value_or(reg::kCount);
    return reg::is_vgpr(number) && number >= split ? reg::kAgpr + number - split : number;
  }

  void mark(const Access& access, RegisterSet& registers) const {
    for (Register number = access.first; number < access.end(); ++number) {
      registers.insert(canonical(number));
    }
  }

  void advance(const DecodedInstruction& step, RegisterSet& written) const {
    if (writes_anywhere(step)) written.fill();
    for (const Access& access : kernel_.accesses(step)) {
      if (access.writes && !written.contains_all(access.first, access.count)) mark(access, written);
    }
  }

  std::optional<Access> unwritten_part(const DecodedInstruction& step, const Access& whole,
                                       const RegisterSet& written) const {
    if (!whole.reads || written.contains_all(whole.first, whole.count)) [[likely]]
      return std::nullopt;
    return find_unwritten_part(step, whole, written);
  }

  /// Compilers leave the unused part of a wide value unwritten, but all of an address is used.
  std::optional<Access> find_unwritten_part(const DecodedInstruction& step, const Access& whole,
                                            const RegisterSet& written) const {
    const auto is_written = [&](Register number) { return written.contains(canonical(number)); };
    if (!is_address(step, whole) && is_written(whole.first) && is_written(whole.end() - 1)) {
      return std::nullopt;
    }
    Access part = narrowed(step.instruction, whole);
    const Register end = part.end();
    const unsigned size = part.count;
    while (part.first < end && is_written(part.first)) ++part.first;
    for (part.count = 0; part.end() < end && !is_written(part.end());) ++part.count;
    const bool is_missed = part.count == size || (part.count != 0 && is_address(step, whole));
    if (!is_missed || !part.reads || !needs_value(kernel_, step, whole)) return std::nullopt;
    return part;
  }

  /// The registers that some path, back edges included, has written at the start of each block.
  std::vector<RegisterSet> written_on_any_trip() const {
    std::vector<RegisterSet> result(kernel_.blocks.size());
    run_forward(kernel_, RegisterSet(), RegisterSet(),
                [&](const Block& block, RegisterSet& written, bool settled) {
                  const Index number = &block - kernel_.blocks.data();
                  if (!is_reached_[number]) return;
                  if (number == start_.block) written.join(start_.written);
                  if (is_unknown(block)) written.fill();
                  if (settled) result[number] = written;
                  for (Index i = block.first; i < block.end; ++i)
                    advance(kernel_.steps[i], written);
                });
    return result;
  }

  void note(Index step, const Access& part, bool is_first_trip) {
    if (reported_.contains(canonical(part.first))) return;
    mark(part, reported_);
    // A run of accumulators that was never cleared is one mistake.
    UnwrittenRead* last = reads_.empty() ? nullptr : &reads_.back();
    if (is_first_trip && last != nullptr && last->is_first_trip && reg::is_vector(last->first) &&
        last->first + last->count == part.first) {
      last->count += part.count;
    } else {
      reads_.push_back({step, part.first, part.count, is_first_trip});
    }
  }

  /// Records the instruction's unwritten reads. A copy of an undefined value stays undefined.
  void judge(Index index, RegisterSet& first_trip, RegisterSet& any_trip) {
    const DecodedInstruction& step = kernel_.steps[index];
    bool copies_nothing = false;
    for (const Access& access : kernel_.accesses(step)) {
      if (const auto part = unwritten_part(step, access, any_trip)) {
        note(index, *part, false);
      } else if (const auto early = unwritten_part(step, access, first_trip)) {
        if (!may_pass_over(kernel_, step, access)) note(index, *early, true);
        copies_nothing = step.operation().copies() && step.instruction.second == nullptr;
      }
    }
    advance(step, any_trip);
    if (!copies_nothing) advance(step, first_trip);
  }

  /// Without `any_trip` it records nothing, and only returns whether any read is suspect.
  bool sweep(const std::vector<RegisterSet>* any_trip) {
    bool has_found = false;
    std::vector<std::unique_ptr<RegisterSet>> states(kernel_.blocks.size());
    is_reached_.assign(kernel_.blocks.size(), false);
    states[start_.block] = std::make_unique<RegisterSet>(start_.written);
    for (const Index number : kernel_.order) {
      const Block& block = kernel_.blocks[number];
      if (states[number] == nullptr && !is_unknown(block)) continue;
      is_reached_[number] = true;
      RegisterSet written = states[number] != nullptr ? *states[number] : RegisterSet();
      states[number].reset();
      if (is_unknown(block)) written.fill();
      if (any_trip != nullptr) {
        RegisterSet ever = (*any_trip)[number];
        for (Index i = block.first; i < block.end; ++i) judge(i, written, ever);
      } else if (!has_found) {
        has_found = reads_unwritten(block, written);
      }
      for (const Index next : block.successors()) {
        if (next == kNoIndex || kernel_.blocks[next].rank <= block.rank) continue;
        if (states[next] == nullptr) states[next] = std::make_unique<RegisterSet>();
        states[next]->join(written);
      }
    }
    return has_found;
  }

  bool reads_unwritten(const Block& block, RegisterSet& written) const {
    for (Index i = block.first; i < block.end; ++i) {
      const DecodedInstruction& step = kernel_.steps[i];
      for (const Access& access : kernel_.accesses(step)) {
        if (unwritten_part(step, access, written)) return true;
      }
      advance(step, written);
    }
    return false;
  }

  const Function& kernel_;
  const WaveStart& start_;
  std::vector<bool> is_reached_;  ///< For each block, from this start.
  RegisterSet reported_;
  std::vector<UnwrittenRead> reads_;
};

}  // namespace

RegisterSet written_at_entry(const Processor& processor, const program::EntryState& entry) {
  const Register first_ttmp = code::first_ttmp(processor);
  RegisterSet written;
  written.insert(processor.sgprs, reg::kScc - processor.sgprs);
  written.erase(reg::kVcc, 2);
  written.erase(first_ttmp, reg::kM0 + 1 - first_ttmp);
  const Register flat_scratch = reg::flat_scratch(processor);
  if (flat_scratch != reg::kNone && !processor.has(Feature::ArchitectedFlatScratch)) {
    written.erase(flat_scratch, 2);
  }
  for (const program::EntryValue& value : entry) {
    const Register base = value.file == program::RegisterFile::Vgpr   ? reg::kVgpr
                          : value.file == program::RegisterFile::Ttmp ? first_ttmp
                                                                      : 0;
    written.insert(base + value.first, value.count);
  }
  return written;
}

std::vector<UnwrittenRead> find_unwritten_reads(const Function& kernel, const WaveStart& start) {
  if (kernel.order.empty()) return {};
  return UnwrittenFinder(kernel, start).run();
}

}  // namespace wavesmith::analysis
