#include "codec/counters.h"

#include <algorithm>

#include "generated/opcodes.h"
#include "isa/counter_bits.h"

namespace wavesmith {
namespace {

/// In the order of Counter.
constexpr struct {
  std::string_view name;
  std::string_view name_before_gfx12;
  uint8_t capacity;  ///< Where no packed field gives it.
} kCounters[kCounterCount] = {
    {"loadcnt", "vmcnt", 63}, {"storecnt", "vscnt", 63}, {"samplecnt", "", 63},
    {"bvhcnt", "", 7},        {"dscnt", "lgkmcnt", 63},  {"kmcnt", "", 31},
    {"expcnt", "expcnt", 7},  {"xcnt", "", 63},          {"asynccnt", "", 63},
    {"tensorcnt", "", 63},    {"va_vdst", "", 15},       {"vm_vsrc", "", 7},
};

/// From gfx12 each of these waits for the one counter that its row names.
constexpr Opcode kSingleWaits[] = {
    Opcode::SWaitLoadcnt,  Opcode::SWaitStorecnt, Opcode::SWaitSamplecnt, Opcode::SWaitBvhcnt,
    Opcode::SWaitDscnt,    Opcode::SWaitKmcnt,    Opcode::SWaitExpcnt,    Opcode::SWaitXcnt,
    Opcode::SWaitAsynccnt, Opcode::SWaitTensorcnt};

/// The halves of s_wait_loadcnt_dscnt and s_wait_storecnt_dscnt.
constexpr BitField kPairedShare{0, 6};
constexpr BitField kPairedMemory{8, 6};

Wait wait_for_everything() {
  Wait wait;
  for (size_t i = 0; i < kCounterCount; ++i) wait.require(static_cast<Counter>(i), 0);
  return wait;
}

bool returns_data(const Shape& shape) {
  return shape.is(Trait::Load, Trait::Sample) ||
         std::ranges::any_of(shape.positional(),
                             [](const Operand& operand) { return operand.is(OperandFlag::Out); });
}

/// Asynchronous loads finish in order, and so do the stores, but one kind may overtake the other.
CounterEvent stated_event(const Operation& operation) {
  if (operation.counter != Counter::Async) return {operation.counter, Queue::Memory};
  return {Counter::Async,
          operation.action == Action::StoreFromLds ? Queue::AsyncStore : Queue::AsyncLoad};
}

Counter vector_memory_counter(const Target& target, const Shape& shape) {
  if (!target.has(Feature::Gfx10)) return Counter::Load;
  if (target.has(Feature::Gfx12)) {
    if (shape.is(Trait::ImageRay)) return Counter::Bvh;
    if (shape.is(Trait::Sample, Trait::ImageMsaa)) return Counter::Sample;
  }
  if (returns_data(shape)) return Counter::Load;
  return shape.is(Trait::Store, Trait::Atomic) ? Counter::Store : Counter::None;
}

CounterEvents vector_memory_events(const Target& target, const Shape& shape,
                                   const Operation& operation) {
  CounterEvents events{.done = stated_event(operation)};
  if (!events.done) events.done.counter = vector_memory_counter(target, shape);
  // Before gfx9 flat is also the ordinary way to global memory, and is taken for that.
  if (shape.is(Trait::AnySegment) && target.has(Feature::Gfx9)) {
    events.through_lds = {Counter::Share,
                          target.has(Feature::Gfx10) ? Queue::Lds : Queue::Unordered};
  }
  if (!target.has(Feature::Gfx7) && shape.is(Trait::Store, Trait::Atomic)) {
    events.sources = {Counter::Export, Queue::Memory};
  }
  if (target.has(Feature::Gfx12_5) && target.xnack != Setting::Off &&
      shape.is(Trait::Load, Trait::Store, Trait::Atomic)) {
    events.sources = {Counter::Translation, Queue::Memory};
  }
  return events;
}

Queue export_queue(const Instruction& instruction) {
  constexpr unsigned kFirstPosition = 12;
  constexpr unsigned kLastPosition = 16;
  constexpr unsigned kFirstParameter = 32;
  const unsigned target = instruction.get(Field::Target);
  if (target >= kFirstParameter) return Queue::ParameterExport;
  return target >= kFirstPosition && target <= kLastPosition ? Queue::PositionExport
                                                             : Queue::ColorExport;
}

CounterEvents data_share_events(const Instruction& instruction, const Operation& operation) {
  if (operation.action == Action::NoEffect) return {};
  if (operation.counter != Counter::None) return {.done = stated_event(operation)};
  if (instruction.get(Field::Gds) == 0) return {.done = {Counter::Share, Queue::Lds}};
  return {.done = {Counter::Share, Queue::Gds}, .sources = {Counter::Export, Queue::Gds}};
}

/// Interpolations and parameter loads wait through modifiers.
Wait wait_in_modifiers(const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  Wait wait;
  for (const auto& [field, counter] : {std::pair(Field::WaitExp, Counter::Export),
                                       std::pair(Field::WaitVaVdst, Counter::VectorResult)}) {
    if (shape.find(field) != nullptr) wait.require(counter, instruction.get(field));
  }
  if (shape.find(Field::WaitVmVsrc) != nullptr && instruction.get(Field::WaitVmVsrc) == 0) {
    wait.require(Counter::MemorySource, 0);
  }
  return wait;
}

}  // namespace

CounterEvents counter_events(const Target& target, const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  if (shape.is(Trait::Valu)) return {};
  const Operation& operation = operation_of(instruction.form->opcode);
  if (shape.is(Trait::Vmem)) return vector_memory_events(target, shape, operation);
  if (shape.is(Trait::DataShare)) return data_share_events(instruction, operation);
  if (shape.is(Trait::Export)) return {.sources = {Counter::Export, export_queue(instruction)}};
  if (shape.is(Trait::Interpolation)) return {.done = {Counter::Export, Queue::Parameters}};
  const bool answers_later =
      operation.action != Action::Wait && operation.counter == Counter::Scalar;
  if (!shape.is(Trait::ScalarMemory) && !answers_later) return {};

  CounterEvents events{.done = {target.has(Feature::Gfx12) ? Counter::Scalar : Counter::Share}};
  if (target.has(Feature::Gfx12_5) && target.xnack != Setting::Off && shape.is(Trait::Load)) {
    events.sources = {Counter::Translation};
  }
  return events;
}

Counters::Counters(const Processor& processor) : processor_(processor) {
  const auto field = [&](Counter counter, NameGroup group, std::string_view name) {
    return Packed{counter, namesake_in(find_named(name), group, processor)};
  };
  waitcnt_fields_ = {field(Counter::Load, NameGroup::WaitCounter, "vmcnt"),
                     field(Counter::Export, NameGroup::WaitCounter, "expcnt"),
                     field(Counter::Share, NameGroup::WaitCounter, "lgkmcnt")};
  alu_fields_ = {field(Counter::VectorResult, NameGroup::DependencyCounter, "depctr_va_vdst"),
                 field(Counter::MemorySource, NameGroup::DependencyCounter, "depctr_vm_vsrc")};
  for (size_t i = 0; i < kCounterCount; ++i) {
    capacities_.require(static_cast<Counter>(i), kCounters[i].capacity);
  }
  unpack(waitcnt_fields_, UINT16_MAX, capacities_);
}

void Counters::unpack(std::span<const Packed> fields, unsigned immediate, Wait& wait) const {
  for (const auto& [counter, bits] : fields) {
    wait.require(counter, CounterBits(*bits).get(immediate));
  }
}

std::string_view Counters::name(Counter counter) const {
  const auto& row = kCounters[static_cast<size_t>(counter)];
  return processor_.has(Feature::Gfx12) ? row.name : row.name_before_gfx12;
}

Wait Counters::wait_in_immediate(const Operation& operation, unsigned immediate) const {
  Wait wait;
  switch (operation.wait) {
    case WaitKind::Count: wait.require(operation.counter, immediate); break;
    case WaitKind::CountWithShare:
      wait.require(operation.counter, kPairedMemory.get(immediate));
      wait.require(Counter::Share, kPairedShare.get(immediate));
      break;
    case WaitKind::PackedCounts:
      // gfx12 keeps s_waitcnt, but ignores its counts.
      if (processor_.has(Feature::Gfx12)) return wait_for_everything();
      unpack(waitcnt_fields_, immediate, wait);
      break;
    case WaitKind::DependencyCounts: unpack(alu_fields_, immediate, wait); break;
    case WaitKind::UntilIdle: return wait_for_everything();
  }
  return wait;
}

std::optional<Wait> Counters::wait_of(const Instruction& instruction) const {
  if (instruction.shape().is(Trait::Interpolation)) return wait_in_modifiers(instruction);
  const Operation& operation = operation_of(instruction.form->opcode);
  if (operation.action != Action::Wait) return std::nullopt;
  return wait_in_immediate(operation, instruction.get(Field::Simm16));
}

void Counters::add_packed(Opcode opcode, NameGroup group, std::span<const Packed> fields,
                          const Wait& wait, Instructions& instructions) const {
  const unsigned nothing = all_counter_bits(group, processor_);
  unsigned immediate = nothing;
  for (const auto& [counter, bits] : fields) {
    if (wait[counter] != Wait::kAny) immediate = CounterBits(*bits).with(immediate, wait[counter]);
  }
  if (immediate != nothing) instructions.push_back(build(Target(processor_), opcode, immediate));
}

Instructions Counters::instructions_for(const Wait& wait) const {
  const Target target(processor_);
  Instructions instructions;
  if (!processor_.has(Feature::Gfx12)) {
    add_packed(Opcode::SWaitcnt, NameGroup::WaitCounter, waitcnt_fields_, wait, instructions);
    if (wait[Counter::Store] != Wait::kAny) {
      instructions.push_back(
          build(target, Opcode::SWaitcntVscnt,
                {null_argument(processor_), number_argument(wait[Counter::Store])}));
    }
    return instructions;
  }

  add_packed(Opcode::SWaitcntDepctr, NameGroup::DependencyCounter, alu_fields_, wait, instructions);
  const bool paired = wait[Counter::Load] != Wait::kAny && wait[Counter::Share] != Wait::kAny;
  if (paired) {
    instructions.push_back(build(target, Opcode::SWaitLoadcntDscnt,
                                 kPairedMemory.with(wait[Counter::Share], wait[Counter::Load])));
  }
  for (const Opcode opcode : kSingleWaits) {
    const Counter counter = operation_of(opcode).counter;
    if (wait[counter] == Wait::kAny) continue;
    if (paired && (counter == Counter::Load || counter == Counter::Share)) continue;
    instructions.push_back(build(target, opcode, wait[counter]));
  }
  return instructions;
}

Instruction dependency_wait(const Target& target,
                            std::initializer_list<std::string_view> counters) {
  unsigned immediate = all_counter_bits(NameGroup::DependencyCounter, *target.processor);
  for (const std::string_view name : counters) {
    const NamedValue* bits =
        namesake_in(find_named(name), NameGroup::DependencyCounter, *target.processor);
    immediate = CounterBits(*bits).with(immediate, 0);
  }
  return build(target, Opcode::SWaitcntDepctr, immediate);
}

}  // namespace wavesmith
