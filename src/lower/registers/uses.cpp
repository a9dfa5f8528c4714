#include "lower/registers/uses.h"

#include <algorithm>

namespace wavesmith::lower {
namespace {

using analysis::Access;
using analysis::DecodedInstruction;
using analysis::kBothHalves;

bool is_control(const DecodedInstruction& step, ControlKind kind) {
  return step.operation().action == Action::Control && step.operation().control == kind;
}

bool moves_lanes(const Operation& operation, LaneMove move) {
  return operation.action == Action::MoveLanes && operation.lane_move == move;
}

/// Without bound_ctrl, or with a row or bank masked out, DPP leaves some active lanes as they were.
bool dpp_skips_lanes(const Instruction& instruction) {
  constexpr unsigned kAllFour = 0xf;
  if (instruction.shape().find(Field::DppCtrl) == nullptr) return false;
  return instruction.get(Field::BoundCtrl) == 0 || instruction.get(Field::RowMask) != kAllFour ||
         instruction.get(Field::BankMask) != kAllFour;
}

/// The half that a 16-bit result goes to, if the other half is kept; otherwise both.
uint8_t halves_of_result(const Target& target, const DecodedInstruction& step) {
  const Instruction& instruction = step.instruction;
  const Operation& operation = step.operation();
  if (operation.result.bits() != 16 || instruction.shape().is(Trait::UsesSdwa) ||
      !analysis::keeps_other_half(target, instruction)) {
    return kBothHalves;
  }
  const Operand* op_sel = instruction.shape().find(Field::OpSel);
  const bool is_high =
      operation.is(Qualifier::MixedPrecision)
          ? operation.is(Qualifier::HighHalf)
          : op_sel != nullptr && instruction.get(Field::OpSel) >> (op_sel->bits.width - 1) != 0;
  return is_high ? analysis::kHighHalf : analysis::kLowHalf;
}

/// A 16-bit source is in the low half, unless a modifier may pick the other.
bool reads_low_half_only(const Instruction& instruction, const Operand& operand) {
  const ValueType type = operand.type;
  const bool is_narrow =
      type == ValueType::F16 || type == ValueType::I16 || type == ValueType::Bf16;
  return is_narrow && operand.dwords == 1 && instruction.get(Field::OpSel) == 0 &&
         !instruction.shape().is(Trait::UsesSdwa, Trait::Packed, Trait::Interpolation) &&
         operation_of(instruction.form->opcode).action == Action::Compute;
}

void narrow_to_halves(const Target& target, const DecodedInstruction& step, Use& use) {
  if (use.count != 1 || (use.reads | use.writes) != kBothHalves || use.is_second) return;
  if (use.writes != 0) {
    use.writes = use.replaces = halves_of_result(target, step);
    // Such a destination is marked as read only because the other half is kept.
    if (use.writes != kBothHalves && step.operation().is(Qualifier::MixedPrecision)) use.reads = 0;
  } else if (reads_low_half_only(step.instruction, *step.shape().find(use.field))) {
    use.reads = analysis::kLowHalf;
  }
}

/// Records whether a vector operand is accessed in inactive lanes. DPP without `fi` and the LDS
/// permutes get zero from an inactive lane, so they do not read it.
void note_inactive_lanes(const DecodedInstruction& step, Use& use) {
  const Operation& operation = step.operation();
  const Shape& shape = step.shape();
  const bool ignores_exec = shape.is(Trait::Matrix) || operation.is(Qualifier::Transposed);
  const bool works_on_quads = shape.is(Trait::Interpolation, Trait::Sample);
  const bool fetches_inactive =
      shape.is(Trait::UsesDpp) && use.is(Field::Src0) && step.instruction.get(Field::Fi) != 0;
  const bool writes_one_lane = moves_lanes(operation, LaneMove::WriteLane);
  if (writes_one_lane) use.reads = use.replaces = 0;
  use.reads_inactive = ignores_exec || works_on_quads || fetches_inactive ||
                       operation.is(Qualifier::Permutes, Qualifier::InactiveLanesToo) ||
                       moves_lanes(operation, LaneMove::ReadLane) ||
                       moves_lanes(operation, LaneMove::ReadFirstLane);
  use.writes_inactive = ignores_exec || writes_one_lane || shape.is(Trait::Interpolation) ||
                        moves_lanes(operation, LaneMove::SwapRows) ||
                        moves_lanes(operation, LaneMove::SwapHalves);
  use.replaces_inactive = ignores_exec;
  // A lane with no valid source keeps its old value, which is not a read of another lane.
  if (operation.is(Qualifier::Permutes) && use.writes != 0 && !use.writes_inactive) {
    use.reads = use.replaces = 0;
  }
  if (dpp_skips_lanes(step.instruction)) use.replaces = 0;
}

/// A vector instruction with an operand of over two registers takes several passes, and writes the
/// results of one before it reads the sources of the next.
bool writes_result_early(const DecodedInstruction& step, std::span<const Use> uses) {
  constexpr unsigned kWrittenAtOnce = 4;
  const Shape& shape = step.shape();
  if (shape.is(Trait::EarlyResult)) return true;
  if (!shape.is(Trait::Valu)) return false;
  if (shape.is(Trait::WholeAccumulator)) return uses.front().count > kWrittenAtOnce;
  return shape.is(Trait::Matrix) ||
         std::ranges::any_of(uses, [](const Use& use) { return use.count > 2; });
}

/// A page fault makes a scalar load start again, when part of its result may have arrived.
bool may_be_replayed(const Target& target, const DecodedInstruction& step,
                     std::span<const Use> uses) {
  return step.shape().is(Trait::ScalarMemory) && !uses.empty() && uses.front().count > 1 &&
         (target.xnack == Setting::Any || target.xnack == Setting::On);
}

class Collector {
 public:
  Collector(const Routine& routine, const analysis::Function& function, std::vector<Use>& all)
      : declaration_(*routine.declaration),
        target_(routine.target),
        function_(function),
        all_(all),
        may_skip_vectors_(std::ranges::any_of(function.steps, [](const DecodedInstruction& step) {
          return step.shape().is(Trait::Salu) && is_control(step, ControlKind::SetVectorSkip);
        })) {}

  void add(const Item& item, const DecodedInstruction& step) {
    if (item.origin == Origin::Pseudo) return add_pseudo(declaration_.pseudos[item.detail]);
    const size_t first = all_.size();
    for (const Access& access : function_.accesses(step)) add_access(item, step, access);
    if (item.has_names() && step.shape().is(Trait::ImageAccess)) add_image_addresses(item, step);
    const std::span<Use> uses = std::span(all_).subspan(first);
    if (writes_result_early(step, uses) || may_be_replayed(target_, step, uses)) {
      for (Use& use : uses) {
        const bool is_accumulator = step.shape().is(Trait::Matrix) && use.is(Field::Src2) &&
                                    use.count == uses.front().count;
        use.outlasts_result = use.writes == 0 && !is_accumulator && !use.is_implicit &&
                              use.is_scalar == uses.front().is_scalar;
      }
    }
    if (!step.shape().is(Trait::Salu)) return;
    if (is_control(step, ControlKind::IndexOn)) is_indexing_ = true;
    if (is_control(step, ControlKind::IndexOff)) is_indexing_ = false;
    if (step.shape().is(Trait::Calls)) add_call(usual_callee(declaration_.convention));
    if (function_.returns(step)) add_return();
  }

 private:
  static bool is_image_address(const DecodedInstruction& step, const Access& access) {
    return step.shape().is(Trait::ImageAccess) && !access.implicit &&
           step.shape().find(access.field)->kind == OperandKind::ImageAddress;
  }

  void add_access(const Item& item, const DecodedInstruction& step, const Access& whole) {
    if (whole.first == reg::kScc || (item.has_names() && is_image_address(step, whole))) return;
    const Access access = analysis::narrowed(step.instruction, whole);
    Use use{.first = access.first,
            .count = access.count,
            .field = access.field,
            .is_implicit = access.implicit,
            .is_second = access.second,
            .is_scalar = reg::is_scalar(access.first)};
    if (access.reads) use.reads = access.halves;
    if (access.writes) use.writes = use.replaces = access.halves;
    if (item.has_names() && !access.implicit) {
      const Argument* argument = argument_for(declaration_, item, access.field, access.second);
      if (argument != nullptr && argument->is_named()) {
        use.first = variable_of(element_of(*argument)) + (access.first - whole.first);
      }
    }
    if (!use.is_scalar) {
      if (step.shape().is(Trait::Valu)) narrow_to_halves(target_, step, use);
      note_inactive_lanes(step, use);
      if (may_skip_vectors_) use.replaces = 0;
    }
    if (is_indexed(step, use)) widen_to_tuple(use);
    all_.push_back(use);
  }

  bool is_indexed(const DecodedInstruction& step, const Use& use) const {
    if (use.is_implicit) return false;
    if (is_indexing_ && !use.is_scalar && step.shape().is(Trait::Valu)) return true;
    return step.operation().is(use.is(Field::Src0) ? Qualifier::RelativeSource
                                                   : Qualifier::RelativeDestination);
  }

  /// m0 may pick any element. For a numbered register, the source declares the rest with .clobbers.
  void widen_to_tuple(Use& use) const {
    use.replaces = 0;
    if (!is_named(use.first)) return;
    const Tuple& tuple = declaration_.names.tuple_of(element_of(use.first));
    use.first = variable_of(tuple.first);
    use.count = tuple.count;
  }

  void add_image_addresses(const Item& item, const DecodedInstruction& step) {
    const std::span<const Argument> operands = declaration_.statements.operands(item.detail, false);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Operand& operand = step.shape().positional()[i];
      if (operand.kind != OperandKind::ImageAddress) continue;
      const bool is_list = operands[i].kind == Argument::Kind::List;
      for (const Argument& part :
           is_list ? declaration_.statements.list(item.detail) : operands.subspan(i, 1)) {
        all_.push_back({.first = part.is_named() ? variable_of(element_of(part))
                                                 : reg::kVgpr + code::vector_number(part.code()),
                        .count = part.dwords,
                        .field = operand.field,
                        .reads = kBothHalves,
                        .reads_inactive = step.shape().is(Trait::Sample)});
      }
    }
  }

  void add_run(Variable first, unsigned count, bool is_scalar, bool writes) {
    const uint8_t written = writes ? kBothHalves : 0;
    all_.push_back({.first = first,
                    .count = static_cast<uint16_t>(count),
                    .is_implicit = true,
                    .is_scalar = is_scalar,
                    .reads = static_cast<uint8_t>(kBothHalves - written),
                    .writes = written,
                    .replaces = written});
  }

  /// Adds one use for each run of the file's registers that satisfy `is_chosen`.
  template <typename Predicate>
  void add_runs(RegisterFile file, bool writes, Predicate is_chosen) {
    const unsigned size = file_size(*target_.processor, file);
    for (unsigned first = 0; first < size; ++first) {
      unsigned end = first;
      while (end < size && is_chosen(end)) ++end;
      if (end == first) continue;
      add_run(first_register(file) + first, end - first, file == RegisterFile::Sgpr, writes);
      first = end;
    }
  }

  /// A callee's signature is unknown, so assume that it reads every argument register.
  void add_call(Convention callee) {
    using enum RegisterFile;
    add_runs(Sgpr, false, [&](unsigned n) { return abi::is_argument_sgpr(target_, callee, n); });
    add_runs(Vgpr, false, [&](unsigned n) { return abi::is_argument_vgpr(callee, n); });
    add_runs(Sgpr, true, [&](unsigned n) {
      return !abi::keeps_sgpr(target_, callee, n) || n / 2 == abi::kReturnAddress / 2;
    });
    add_runs(Vgpr, true, [&](unsigned n) { return !abi::keeps_vgpr(n); });
    add_runs(Agpr, true, [&](unsigned n) { return !abi::keeps_agpr(target_, n); });
    add_run(reg::kVcc, 2, true, true);
  }

  /// Results from v32 on must be written by number, so they count only if the body mentions them.
  void add_return() {
    if (declaration_.is_entry()) return;
    if (!numbered_) numbered_ = find_numbered();
    add_runs(RegisterFile::Vgpr, false, [&](unsigned number) {
      return number < abi::result_vgprs(Convention::C) ||
             (number < abi::result_vgprs(declaration_.convention) &&
              numbered_->contains(reg::kVgpr + number));
    });
  }

  RegisterSet find_numbered() const {
    RegisterSet numbered;
    for (const Access& access : function_.all_accesses) numbered.insert(access.first, access.count);
    return numbered;
  }

  void add_pseudo(const Pseudo& pseudo) {
    const auto add_operand = [&](const RegisterRange& operand, bool writes) {
      if (!operand) return;
      add_run(operand.element != kNoIndex ? variable_of(operand.element) : operand.first,
              operand.count, reg::is_scalar(operand.first), writes);
    };
    add_operand(pseudo.source, false);
    add_operand(pseudo.data, pseudo.kind != Pseudo::Kind::Store);
    if (pseudo.kind == Pseudo::Kind::Call) add_call(pseudo.convention);
    if (pseudo.kind == Pseudo::Kind::Return) add_return();
  }

  const FunctionDeclaration& declaration_;
  const Target& target_;
  const analysis::Function& function_;
  std::vector<Use>& all_;
  bool may_skip_vectors_;
  bool is_indexing_ = false;
  std::optional<RegisterSet> numbered_;
};

}  // namespace

const Argument* argument_for(const FunctionDeclaration& declaration, const Item& item, Field field,
                             bool second) {
  const Shape& shape = (second ? item.instruction.second : item.instruction.form)->shape();
  const std::span<const Argument> arguments = declaration.statements.operands(item.detail, second);
  const auto index = static_cast<size_t>(shape.find(field) - shape.operands().data());
  return index < arguments.size() ? &arguments[index] : nullptr;
}

Uses::Uses(const Routine& routine, const analysis::Function& function)
    : variable_count_(variable_of(routine.declaration->names.element_count())) {
  all_.reserve(function.all_accesses.size());
  starts_.reserve(routine.items.size() + 1);
  Collector collector(routine, function, all_);
  for (Index index = 0; index < routine.items.size(); ++index) {
    starts_.push_back(all_.size());
    collector.add(routine.items[index], function.steps[index]);
  }
  starts_.push_back(all_.size());
}

}  // namespace wavesmith::lower
