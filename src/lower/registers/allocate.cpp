#include "lower/registers/allocate.h"

#include <algorithm>
#include <set>

#include "isa/register_counts.h"
#include "lower/registers/liveness.h"
#include "lower/registers/loads_in_flight.h"
#include "lower/registers/placement.h"
#include "lower/registers/pressure.h"
#include "object/registers.h"
#include "object/sgpr_init_bug.h"

namespace wavesmith::lower {
namespace {

using enum RegisterFile;

void refuse_unknown_jumps(const Routine& routine, const analysis::Function& function) {
  for (Index index = 0; index < routine.items.size(); ++index) {
    const analysis::DecodedInstruction& step = function.steps[index];
    if (!step.shape().is(Trait::Salu) || routine.items[index].origin == Origin::Pseudo) continue;
    const Operation& operation = step.operation();
    const bool forks =
        operation.action == Action::Control &&
        (operation.control == ControlKind::Fork || operation.control == ControlKind::Join);
    const bool is_subroutine =
        step.shape().is(Trait::Calls) && step.target != kNoIndex && step.target != 0;
    const bool leaves = step.target == kNoIndex && !step.shape().is(Trait::Calls) &&
                        (step.shape().is(Trait::Jumps) || operation.action == Action::Branch) &&
                        !function.returns(step);
    if (forks || is_subroutine || leaves) {
      fail_at(routine.items[index].where,
              "the register allocator cannot follow this {}: it must go to a label within "
              "'{}', or be a call of another function",
              step.name(), routine.declaration->symbol->name);
    }
  }
}

/// The registers that the frame code may need later.
RegisterSet reserved_registers(const FunctionDeclaration& declaration) {
  RegisterSet reserved = declaration.clobbers;
  const bool has_stack =
      !declaration.is_entry() || declaration.has(Pseudo::Kind::Call) ||
      declaration.has(Pseudo::Kind::Alloca) ||
      std::ranges::count(declaration.objects, FrameObject::Kind::Outgoing, &FrameObject::kind) != 0;
  if (!has_stack) return reserved;
  reserved.insert(abi::kReturnAddress, abi::kBasePointer + 1 - abi::kReturnAddress);
  if (abi::scratch_of(declaration.target).through_buffer) {
    reserved.insert(abi::kScratchDescriptor, abi::kScratchDescriptorSize);
  }
  return reserved;
}

RegisterSet registers_to_save(const FunctionDeclaration& declaration) {
  RegisterSet kept;
  if (declaration.is_entry()) return kept;
  for (unsigned number = 0; number < code::kVectorCount; ++number) {
    if (abi::keeps_sgpr(declaration.target, declaration.convention, number)) kept.insert(number);
    if (abi::keeps_vgpr(number)) kept.insert(reg::kVgpr + number);
    if (abi::keeps_agpr(declaration.target, number)) kept.insert(reg::kAgpr + number);
  }
  return kept;
}

class Allocator {
 public:
  Allocator(Routine& routine, Context& context)
      : routine_(routine),
        declaration_(*routine.declaration),
        processor_(*routine.target.processor),
        messages_(context.messages),
        flow_(routine, context.expressions),
        uses_(routine, flow_.function()),
        limit_(vgpr_limit(routine)) {}

  void run() {
    refuse_unknown_jumps(routine_, flow_.function());
    constraints_ = find_constraints(routine_, uses_);
    find_live_ranges();
    const LiveRanges ranges = ranges_with(in_flight_);
    for (const RegisterFile file : kRegisterFiles) {
      const auto is_here = [&](const Tuple& tuple) { return tuple.file == file; };
      if (std::ranges::any_of(declaration_.names.tuples(), is_here)) allocate(file, ranges);
    }
    check_total(ranges);
  }

 private:
  void find_live_ranges() {
    const analysis::Function& function = flow_.function();
    const std::vector<Segment> segments = find_segments(function, uses_);
    scalars_ = find_liveness(uses_, segments, wave_paths(segments), true);
    const LiveRanges masks(uses_.variable_count(), {&scalars_.live_intervals});
    vectors_ = find_liveness(uses_, segments, lane_paths(function, uses_, segments, masks), false);
    in_flight_ = find_loads_in_flight(routine_, function, uses_);
    // A line with an error may have been the missing write, so do not warn.
    if (messages_.has_errors()) return;
    for (const Liveness* liveness : {&scalars_, &vectors_}) warn_of_unwritten(*liveness);
  }

  /// Warns only if none of an operand has been written, since part of one may well be unused.
  void warn_of_unwritten(const Liveness& liveness) {
    std::set<const Name*> reported;
    for (const auto& [variable, item] : liveness.unwritten_reads) {
      for (const Use& use : uses_[item]) {
        if (use.first != variable || !is_named(variable) || use.writes != 0) continue;
        bool is_unwritten = true;
        for (Variable part = use.first; part < use.end(); ++part) {
          is_unwritten &=
              std::ranges::binary_search(liveness.unwritten_reads, std::pair(part, item));
        }
        if (!is_unwritten ||
            !reported.insert(declaration_.names.name_of(element_of(variable))).second) {
          continue;
        }
        messages_.warn(routine_.items[item].where,
                       strformat("'{}' is read here, but nothing has written it",
                                 declaration_.names.text_of(element_of(variable), use.count)));
      }
    }
  }

  LiveRanges ranges_with(const LiveIntervals& more, const LiveIntervals& yet_more = {}) const {
    return {uses_.variable_count(),
            {&scalars_.live_intervals, &vectors_.live_intervals, &more, &yet_more}};
  }

  /// One past the highest register that the source gives by number.
  unsigned numbered_count(RegisterFile file) const {
    const Register first = first_register(file);
    unsigned count = 0;
    for (Index item = 0; item < uses_.item_count(); ++item) {
      for (const Use& use : uses_[item]) {
        if (!use.is_implicit && use.first - first < file_size(processor_, file)) {
          count = std::max(count, use.end() - first);
        }
      }
    }
    return count;
  }

  unsigned most_registers(RegisterFile file) const {
    constexpr unsigned kMostExtraSgprs = 6;
    const unsigned size = file_size(processor_, file);
    if (file != Sgpr) return limit_ ? std::min(size, limit_->count) : size;
    return processor_.has(Feature::SgprInitBug) ? object::kSgprsWithInitBug - kMostExtraSgprs
                                                : size;
  }

  Assignment place(RegisterBudget budget, const LiveRanges& ranges, unsigned peak) const {
    if (peak > budget.count) return {.unplaced = 0};
    // On gfx12.5, each switch to a bank of high VGPRs costs an instruction.
    if (budget.count > code::kVectorCount && peak <= code::kVectorCount) {
      RegisterBudget low = budget;
      low.count = code::kVectorCount;
      Assignment assignment = place_tuples(declaration_.names, ranges, constraints_, low);
      if (assignment.is_complete()) return assignment;
    }
    return place_tuples(declaration_.names, ranges, constraints_, budget);
  }

  void allocate(RegisterFile file, const LiveRanges& ranges) {
    const std::vector<unsigned> pressure = find_pressure(routine_, ranges, file);
    const unsigned peak = std::ranges::max(pressure);
    const unsigned numbered = numbered_count(file);
    RegisterBudget budget{file, most_registers(file), reserved_registers(declaration_),
                          registers_to_save(declaration_)};
    // SGPRs do not limit occupancy, so any assignment that fits will do.
    budget.enough = file == Sgpr ? budget.count : std::max(peak, numbered);
    Assignment best = place(budget, ranges, peak);
    if (best.is_complete()) {
      try_margins(budget, ranges, pressure, best);
    } else {
      best = place_with_waits(budget);
    }
    for (const auto& [tuple, first] : best.places) declaration_.names.tuples()[tuple].place = first;
    counts_[static_cast<size_t>(file)] = std::max(best.count, numbered);
  }

  /// Prefers an assignment that needs fewer nops, if it uses no more registers.
  void try_margins(RegisterBudget budget, const LiveRanges& ranges,
                   const std::vector<unsigned>& pressure, Assignment& best) const {
    const LiveIntervals margins =
        find_hazard_margins(routine_, uses_, ranges, budget.file, pressure);
    if (margins.empty()) return;
    budget.enough = std::max(budget.enough, best.count);
    budget.is_optional = true;
    Assignment other = place(budget, ranges_with(in_flight_, margins), 0);
    if (other.is_complete() && other.count <= budget.enough) best = std::move(other);
  }

  /// As a last resort, reuses a register while a load whose result is never read is still in flight
  /// to it. That costs a wait before the new value.
  Assignment place_with_waits(const RegisterBudget& budget) const {
    const LiveRanges ranges = ranges_with({});
    const std::vector<unsigned> pressure = find_pressure(routine_, ranges, budget.file);
    Assignment assignment = place(budget, ranges, std::ranges::max(pressure));
    if (assignment.is_complete()) return assignment;

    const bool is_limited = limit_ && budget.file != Sgpr && limit_->count == budget.count;
    const std::string reason = is_limited ? limit_->reason : strformat("{} has", processor_.name());
    if (std::ranges::max(pressure) <= budget.count) refuse_constraints(budget, assignment.unplaced);
    refuse(ranges, {&budget.file, 1}, pressure, {budget.count, reason});
  }

  /// Throws if the tuple does not fit even with nothing else live, since the encodings then
  /// conflict.
  void refuse_constraints(RegisterBudget budget, Index unplaced) const {
    budget.enough = budget.count;
    const LiveRanges none(uses_.variable_count(), {});
    if (place_tuples(declaration_.names, none, constraints_, budget).is_complete()) return;
    const Name* name = declaration_.names.name_of(declaration_.names.tuples()[unplaced].first);
    if (name == nullptr) return;
    fail_at(name->where,
            "no {} suits every instruction that uses '{}': their alignments, the banks of dual "
            "instructions and the limit of {} rule each other out",
            file_name(budget.file), name->text, budget.count);
  }

  [[noreturn]] void refuse(const LiveRanges& ranges, std::span<const RegisterFile> files,
                           const std::vector<unsigned>& pressure, const VgprLimit& limit) const {
    const auto peak = std::ranges::max_element(pressure);
    const auto point = static_cast<ProgramPoint>(peak - pressure.begin());
    const std::string kind =
        files.size() == 1 ? strformat("{}s", file_name(files[0])) : "VGPRs and AGPRs";
    const std::string live = list_live(routine_, ranges, files, point);
    const char* where = routine_.items[item_at(point)].where;
    if (*peak > limit.count) {
      fail_at(where, "{} {} are live here, and {} only {}: {}", *peak, kind, limit.reason,
              limit.count, live);
    }
    fail_at(where,
            "{} only {} {}, and no way was found to fit the tuples, their alignment and the "
            "numbered registers into those; the peak is here, with {} live: {}",
            limit.reason, limit.count, kind, *peak, live);
  }

  void check_total(const LiveRanges& ranges) const {
    const unsigned vgprs = counts_[static_cast<size_t>(Vgpr)];
    const unsigned agprs = counts_[static_cast<size_t>(Agpr)];
    if (!limit_ || agprs == 0 || total_vgprs(processor_, agprs, vgprs) <= limit_->count) return;
    std::vector<unsigned> pressure = find_pressure(routine_, ranges, Vgpr);
    std::ranges::transform(pressure, find_pressure(routine_, ranges, Agpr), pressure.begin(),
                           std::plus());
    refuse(ranges, std::array{Vgpr, Agpr}, pressure, *limit_);
  }

  Routine& routine_;
  FunctionDeclaration& declaration_;
  const Processor& processor_;
  Messages& messages_;
  RoutineFlow flow_;
  Uses uses_;
  std::optional<VgprLimit> limit_;
  Constraints constraints_;
  Liveness scalars_;
  Liveness vectors_;
  LiveIntervals in_flight_;
  std::array<unsigned, std::size(kRegisterFiles)> counts_{};
};

}  // namespace

std::optional<VgprLimit> vgpr_limit(const Routine& routine) {
  const FunctionDeclaration& declaration = *routine.declaration;
  std::optional<VgprLimit> limit;
  if (declaration.max_vgprs) limit = {*declaration.max_vgprs, "max_vgprs allows"};
  if (!declaration.group_size) return limit;

  const Processor& processor = *routine.target.processor;
  const Target& target = routine.kernel ? routine.kernel->target : routine.target;
  const auto all = static_cast<unsigned>(
      total_vgprs(processor, file_size(processor, Agpr), file_size(processor, Vgpr)));
  unsigned count = all;
  while (count > 1 && object::largest_workgroup(target, 0, count) < *declaration.group_size)
    --count;
  if (count == all || (limit && limit->count <= count)) return limit;
  return VgprLimit{count, strformat("group_size={} allows", *declaration.group_size)};
}

void allocate_registers(Routine& routine, Context& context) { Allocator(routine, context).run(); }

}  // namespace wavesmith::lower
