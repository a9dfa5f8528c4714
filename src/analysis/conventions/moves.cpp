#include "analysis/conventions/moves.h"

#include <algorithm>

#include "analysis/values/arithmetic.h"
#include "generated/opcodes.h"
#include "support/bits.h"

namespace wavesmith::analysis {
namespace {

constexpr uint32_t kWordSize = 4;
constexpr uint32_t kRestOfStack = INT32_MAX;

/// A fresh symbolic base for an unknown value. Each instruction has a few, told apart by `which`.
Value named(Index step, unsigned which) {
  constexpr unsigned kNamesForEachStep = 4;
  return {Value::kFirstNamed + kNamesForEachStep * step + which};
}

bool points_at_stack(Register number) {
  return number >= abi::kStackPointer && number <= abi::kBasePointer;
}

/// Known only if at least one is a constant.
Value sum(Value left, Value right) {
  if (left.is_constant()) std::swap(left, right);
  if (!left.is_known() || !right.is_constant()) return {};
  return {left.base, static_cast<int32_t>(int64_t{left.offset} + right.offset)};
}

/// `fresh` in the enabled lanes, and `old` in the others.
TrackedValue merged(Lanes lanes, TrackedValue fresh, const TrackedValue& old) {
  if (lanes == Lanes::Active) fresh.inactive = old.inactive;
  if (lanes == Lanes::Inactive) fresh.active = old.active;
  return fresh;
}

bool is_block(const DecodedInstruction& step) { return step.operation().is(Qualifier::MaskedByM0); }

bool moves_whole_words(const DecodedInstruction& step) {
  const Operation& operation = step.operation();
  return (operation.action == Action::Load || operation.action == Action::Store) &&
         (operation.space == Space::Buffer || operation.space == Space::Scratch) &&
         operation.result.bits() % 32 == 0 && !operation.is(Qualifier::Formatted);
}

}  // namespace

Lanes lanes_after(const Function& function, const DecodedInstruction& step, Lanes before) {
  const Lanes flipped = before == Lanes::Active ? Lanes::Inactive : Lanes::Active;
  const uint32_t mask = constant_operand(function, step, Field::Src0).value_or(0);
  switch (step.opcode()) {
    case Opcode::SMovB32:
    case Opcode::SMovB64:
    case Opcode::SOrSaveexecB32:
    case Opcode::SOrSaveexecB64: return mask != 0 ? Lanes::All : Lanes::Active;
    case Opcode::SXorSaveexecB32:
    case Opcode::SXorSaveexecB64: return mask == UINT32_MAX ? flipped : Lanes::Active;
    case Opcode::SNotB32:
    case Opcode::SNotB64:
      return step.instruction.get(Field::Src0) == reg::kExec ? flipped : Lanes::Active;
    default: return Lanes::Active;
  }
}

MoveTracker::MoveTracker(const Function& function, const RegisterSet& kept)
    : function_(function), kept_(kept), scratch_(abi::scratch_of(function.target)) {}

void MoveTracker::advance(Index step, ValueState& state) {
  step_ = step;
  state_ = &state;
  if (!follow()) spoil_results();
}

void MoveTracker::apply(const CallEffects& callee, ValueState& state) {
  state.spoil(callee.changes);
  writes_stack_ |= callee.writes_stack;
  if (!callee.writes_stack) return;
  const Value top = state.value(abi::kStackPointer);
  state.forget(top, kRestOfStack);
  state.forget(per_lane(top), kRestOfStack);
}

const Access* MoveTracker::find(Field field, bool second) const {
  for (const Access& access : function_.accesses(step_)) {
    if (access.is(field) && access.second == second) return &access;
  }
  return nullptr;
}

Value MoveTracker::operand(Field field) const {
  if (const Access* access = find(field)) return state_->value(access->first);
  const std::optional<uint32_t> number = constant_operand(function_, step(), field);
  return number ? Value::constant(*number) : Value();
}

/// One term of an address; zero if absent. A register of unknown value gets a symbolic base, so
/// that later accesses through it can be matched with this one.
Value MoveTracker::base(Field field) {
  const Access* access = find(field);
  if (access == nullptr) {
    return Value::constant(constant_operand(function_, step(), field).value_or(0));
  }
  if (reg::is_scalar(access->first) && state_->value(access->first) == Value()) {
    write(access->first, {named(step_, 0)});
  }
  return state_->value(access->first);
}

Value MoveTracker::per_lane(Value value) const {
  const auto lanes = static_cast<int32_t>(function_.target.wave_size());
  if (!value.is_known() || value.offset % lanes != 0) return {};
  const uint32_t divided = value.is_constant() ? value.base : value.base | Value::kPerLane;
  return {divided, value.offset / lanes};
}

/// The per-lane stack address that the instruction accesses; unknown for other memory.
Value MoveTracker::address() {
  const Shape& shape = step().shape();
  const Access* descriptor = find(Field::Srsrc);
  Value scalar;
  if (shape.reads(ImplicitRegister::FlatScratch) && !shape.is(Trait::AnySegment)) {
    scalar = base(Field::Saddr);
  } else if (scratch_.through_buffer && descriptor != nullptr && !shape.is(Trait::ImageAccess) &&
             descriptor->first == abi::kScratchDescriptor) {
    scalar = per_lane(base(Field::Soffset));
  }
  const Operand* field = shape.find(Field::Offset);
  if (!scalar.is_known() || field == nullptr) return {};
  uint32_t offset = field->bits.get(step().instruction.bits);
  if (field->is(OperandFlag::Signed) && offset > field->bits.max() / 2)
    offset |= ~field->bits.max();
  return sum(sum(scalar, base(Field::Vaddr)), Value::constant(offset));
}

/// Applies the instruction if it is a move. Otherwise returns false, and writes no register.
bool MoveTracker::follow() {
  const Shape& shape = step().shape();
  if (shape.is(Trait::UsesDpp, Trait::UsesSdwa)) return false;
  if (shape.is(Trait::Vmem, Trait::DataShare)) {
    if (shape.is(Trait::Store)) store();
    if (!shape.is(Trait::Load)) return false;
    load();
    return true;
  }
  if (step().instruction.second != nullptr) return copy();
  const Operation& operation = step().operation();
  if (operation.action == Action::Compute) return compute();
  if (operation.action != Action::MoveLanes) return false;
  switch (operation.lane_move) {
    case LaneMove::SwapRegisters: return operation.result.bits() == 32 && copy();
    case LaneMove::ReadFirstLane: return copy();
    case LaneMove::ReadLane: read_lane(); return true;
    case LaneMove::WriteLane: write_lane(); return true;
    default: return false;
  }
}

bool MoveTracker::compute() {
  const Operation& operation = step().operation();
  // A frame's address in buffer scratch is the stack pointer divided by the wave size.
  if (step().opcode() == Opcode::SLshrB32) return shift(operand(Field::Src0), operand(Field::Src1));
  if (step().opcode() == Opcode::VLshrrevB32)
    return shift(operand(Field::Src1), operand(Field::Src0));
  if (folding_of(operation).signs == std::array<int8_t, 3>{}) return false;
  const std::optional<Arithmetic> arithmetic = Arithmetic::of(function_, step());
  if (!arithmetic) return false;
  if (operation.copies() && step().shape().find(Field::Src0) != nullptr) return copy();
  if (arithmetic->result_dwords != 1 || arithmetic->result == reg::kExec) return false;
  write_result(
      arithmetic->apply([this](Register number) { return state_->value(number); }).value[0]);
  return true;
}

/// The stack, frame and base pointers always get a symbolic base, so that addresses derived from
/// them can be compared.
void MoveTracker::write(Register number, TrackedValue content) {
  if (reg::is_vector(number)) {
    return state_->set_vector(number,
                              merged(state_->lanes, std::move(content), state_->get(number)));
  }
  Value value = content.active;
  if (value == Value() && points_at_stack(number)) {
    value = named(step_, 1 + number - abi::kStackPointer);
  }
  state_->set_scalar(number, value);
}

/// Writes the first operand, and makes the instruction's other results unknown.
void MoveTracker::write_result(Value value) {
  const Access* result = find(Field::Vdst);
  if (result == nullptr) result = find(Field::Sdst);
  if (result == nullptr || value == Value()) return spoil_results();
  write(result->first, {value, value});
  spoil_results(result);
}

void MoveTracker::spoil_results(const Access* but) {
  for (const Access& access : function_.accesses(step_)) {
    if (!access.writes || &access == but) continue;
    if (access.first == reg::kExec) {
      state_->lanes = lanes_after(function_, step(), state_->lanes);
      continue;
    }
    for (Register number = access.first; number < access.end(); ++number) {
      if (points_at_stack(number)) {
        write(number, {});
      } else {
        state_->spoil(number);
      }
    }
  }
}

bool MoveTracker::copy() {
  // Read all sources before writing, for v_swap_b32 and the two halves of a dual instruction.
  std::array<std::pair<Register, TrackedValue>, 2> copies;
  size_t count = 0;
  const auto read = [&](const Access& to, const Access& from) {
    for (unsigned i = 0; i < std::min(to.count, from.count); ++i) {
      TrackedValue content = state_->get(from.first + i);
      if (!reg::is_vector(from.first)) content.inactive = content.active;
      copies.at(count++) = {to.first + i, std::move(content)};
    }
  };
  for (const Form* form : {step().instruction.form, step().instruction.second}) {
    const bool is_dual = step().instruction.second != nullptr;
    if (form == nullptr || (is_dual && !operation_of(form->opcode).copies())) continue;
    const bool second = form != step().instruction.form;
    const Access* to = find(Field::Vdst, second);
    if (to == nullptr) to = find(Field::Sdst);
    const Access* from = find(Field::Src0, second);
    if (to == nullptr || to->first == reg::kExec) return false;
    if (from != nullptr) {
      read(*to, *from);
      if (from->writes) read(*from, *to);
    } else if (!second && to->count == 1) {
      copies.at(count++) = {to->first, {operand(Field::Src0), operand(Field::Src0)}};
    }
  }
  spoil_results();
  for (auto& [number, content] : std::span(copies).first(count)) write(number, std::move(content));
  return true;
}

bool MoveTracker::shift(Value value, Value count) {
  const bool divides_by_lanes =
      count == Value::constant(std::countr_zero(function_.target.wave_size()));
  const bool is_divisible = !value.is_constant() && (value.base & Value::kPerLane) == 0;
  write_result(divides_by_lanes && is_divisible ? per_lane(value) : Value());
  return true;
}

void MoveTracker::read_lane() {
  const Access* source = find(Field::Src0);
  if (source == nullptr) return spoil_results();
  const std::span<const TrackedValue::Lane> written = state_->written_lanes(source->first);
  const Value lane = operand(Field::Src1);
  const auto found = std::ranges::find(written, lane.offset, &TrackedValue::Lane::number);
  if (lane.is_constant() && found != written.end()) return write_result(found->value);
  const bool may_be_saved = state_->value(source->first).base == Value::kUnproven ||
                            (!lane.is_constant() && !written.empty());
  write_result(may_be_saved ? Value{Value::kUnproven} : Value());
}

/// v_writelane_b32 ignores exec, so it may overwrite a lane that the caller left inactive.
void MoveTracker::write_lane() {
  const Register number = find(Field::Vdst)->first;
  const Value lane = operand(Field::Src1);
  const Value value = operand(Field::Src0);
  TrackedValue content{.lanes = state_->get(number).lanes};
  if (state_->value(number).base == Value::kUnproven) content.active = {Value::kUnproven};
  if (lane.is_constant()) {
    std::erase_if(content.lanes, [&](const auto& old) { return old.number == lane.offset; });
    if (value != Value()) content.lanes.push_back({lane.offset, value});
  } else if (value.is_entry_value() && kept_.contains(value.base)) {
    state_->stored.insert(value.base);
    content.active = {Value::kUnproven};
  }
  state_->set_vector(number, std::move(content));
}

/// A bit for each register that is moved. For a block load or store, m0 selects them.
uint32_t MoveTracker::moved_words(const Access& data) const {
  const Value mask = state_->value(reg::kM0);
  return is_block(step()) && mask.is_constant() ? mask.offset : low_mask(data.count);
}

void MoveTracker::note_stored(const TrackedValue& content, bool is_followed) {
  const auto note = [&](Value value) {
    if (!value.is_entry_value()) return;
    state_->stored.insert(value.base);
    state_->lost_track |= !is_followed && kept_.contains(value.base);
  };
  note(content.active);
  for (const TrackedValue::Lane& lane : content.lanes) note(lane.value);
}

void MoveTracker::store() {
  const Value start = address();
  writes_stack_ |= start.is_known();
  const bool is_followed = start.is_known() && moves_whole_words(step());
  if (start.is_known() && !is_followed) state_->forget(start, 1);
  for (const Field field : {Field::Vdata, Field::Data0, Field::Data1}) {
    const Access* data = find(field);
    for (uint32_t left = data != nullptr ? moved_words(*data) : 0; left != 0; left &= left - 1) {
      const unsigned i = std::countr_zero(left);
      const TrackedValue content = state_->get(data->first + i);
      const Value place = sum(start, Value::constant(kWordSize * i));
      const TrackedValue* old = state_->word_at(place);
      const TrackedValue word =
          merged(state_->lanes, content, old != nullptr ? *old : TrackedValue());
      note_stored(content, is_followed && state_->set_word(place, word));
    }
  }
}

/// An untracked word may still be a saved value, if one was stored through another base.
void MoveTracker::load() {
  const Access* data = find(Field::Vdst);
  if (data == nullptr) data = find(Field::Vdata);
  if (data == nullptr || !data->writes) return;
  const Value start = moves_whole_words(step()) ? address() : Value();
  const bool is_stack = start.is_known() || moves_whole_words(step());
  const bool may_be_saved =
      state_->lost_track || (is_stack && state_->is_saved_elsewhere(start.base, kept_));
  const Value otherwise = may_be_saved ? Value{Value::kUnproven} : Value();
  for (uint32_t left = moved_words(*data); left != 0; left &= left - 1) {
    const unsigned i = std::countr_zero(left);
    const TrackedValue* word = state_->word_at(sum(start, Value::constant(kWordSize * i)));
    write(data->first + i, word != nullptr ? *word : TrackedValue{otherwise, otherwise});
  }
}

}  // namespace wavesmith::analysis
