#include "analysis/counters.h"

#include <algorithm>

#include "generated/opcodes.h"
#include "isa/counter_bits.h"
#include "support/format.h"

namespace wavesmith::analysis {
namespace {

/// In the order of Counter.
constexpr struct {
  std::string_view name;
  std::string_view name_before_gfx12;
  uint8_t capacity;  ///< Where no packed field gives it.
} kCounters[kCounterCount] = {
    {"loadcnt", "vmcnt", 63}, {"storecnt", "vscnt", 63}, {"samplecnt", "", 63},   {"bvhcnt", "", 7},
    {"dscnt", "lgkmcnt", 63}, {"kmcnt", "", 31},         {"expcnt", "expcnt", 7}, {"xcnt", "", 63},
    {"va_vdst", "", 15},      {"vm_vsrc", "", 7},
};

/// The halves of s_wait_loadcnt_dscnt and s_wait_storecnt_dscnt.
constexpr BitField kPairedShare{0, 6};
constexpr BitField kPairedMemory{8, 6};

Counter counter_waited_for(Opcode opcode) {
  switch (opcode) {
    case Opcode::SWaitcntVmcnt:
    case Opcode::SWaitLoadcnt: return Counter::Load;
    case Opcode::SWaitcntVscnt:
    case Opcode::SWaitStorecnt: return Counter::Store;
    case Opcode::SWaitcntLgkmcnt:
    case Opcode::SWaitDscnt: return Counter::Share;
    case Opcode::SWaitcntExpcnt:
    case Opcode::SWaitExpcnt: return Counter::Export;
    case Opcode::SWaitSamplecnt: return Counter::Sample;
    case Opcode::SWaitBvhcnt: return Counter::Bvh;
    case Opcode::SWaitKmcnt: return Counter::Scalar;
    case Opcode::SWaitXcnt: return Counter::Translation;
    default: return Counter::None;
  }
}

Wait wait_for_everything() {
  Wait wait;
  for (size_t i = 0; i < kCounterCount; ++i) wait.require(static_cast<Counter>(i), 0);
  return wait;
}

bool name_has(const Step& step, std::string_view part) {
  return step.name().find(part) != std::string_view::npos;
}

bool returns_data(const Step& step) {
  return step.shape().is(Trait::Load, Trait::Sample) ||
         std::ranges::any_of(step.shape().positional(),
                             [](const Operand& operand) { return operand.is(OperandFlag::Out); });
}

/// gfx12.5's copies to and from LDS have counters of their own, which guard no register.
bool is_background_copy(const Target& target, const Step& step) {
  return target.has(Feature::Gfx12_5) && (name_has(step, "async") || name_has(step, "tensor"));
}

Counter vector_memory_counter(const Target& target, const Step& step) {
  const Shape& shape = step.shape();
  if (!target.has(Feature::Gfx10)) return Counter::Load;
  if (is_background_copy(target, step)) return Counter::None;
  if (target.has(Feature::Gfx12)) {
    if (shape.is(Trait::ImageRay)) return Counter::Bvh;
    if (shape.is(Trait::Sample, Trait::ImageMsaa)) return Counter::Sample;
  }
  if (returns_data(step) || step.opcode() == Opcode::GlobalInv) return Counter::Load;
  return shape.is(Trait::Store, Trait::Atomic) ? Counter::Store : Counter::None;
}

Tickets vector_memory_tickets(const Target& target, const Step& step) {
  const Shape& shape = step.shape();
  Tickets tickets{.done = {vector_memory_counter(target, step), Queue::Memory}};
  // Before gfx9 flat is also the ordinary way to global memory, and is taken for that.
  if (shape.is(Trait::AnySegment) && target.has(Feature::Gfx9)) {
    tickets.through_lds = {Counter::Share,
                           target.has(Feature::Gfx10) ? Queue::Lds : Queue::Unordered};
  }
  if (!target.has(Feature::Gfx7) && shape.is(Trait::Store, Trait::Atomic)) {
    tickets.sources = {Counter::Export, Queue::Memory};
  }
  if (target.has(Feature::Gfx12_5) && target.xnack != Setting::Off &&
      shape.is(Trait::Load, Trait::Store, Trait::Atomic)) {
    tickets.sources = {Counter::Translation, Queue::Memory};
  }
  return tickets;
}

Queue export_queue(const Step& step) {
  constexpr unsigned kFirstPosition = 12;
  constexpr unsigned kLastPosition = 16;
  constexpr unsigned kFirstParameter = 32;
  const unsigned target = step.instruction.get(Field::Target);
  if (target >= kFirstParameter) return Queue::ParameterExport;
  return target >= kFirstPosition && target <= kLastPosition ? Queue::PositionExport
                                                             : Queue::ColorExport;
}

bool answers_later(Opcode opcode) {
  return opcode == Opcode::SSendmsgRtnB32 || opcode == Opcode::SSendmsgRtnB64 ||
         opcode == Opcode::SGetBarrierState || opcode == Opcode::SBarrierSignalIsfirst;
}

void add_line(std::string& lines, std::string_view line) {
  if (!lines.empty()) lines += '\n';
  lines += line;
}

}  // namespace

Tickets tickets_of(const Target& target, const Step& step) {
  const Shape& shape = step.shape();
  if (shape.is(Trait::Valu)) return {};
  if (shape.is(Trait::Vmem)) return vector_memory_tickets(target, step);
  if (shape.is(Trait::DataShare)) {
    if (step.opcode() == Opcode::DsNop || is_background_copy(target, step)) return {};
    if (step.instruction.get(Field::Gds) == 0) return {.done = {Counter::Share, Queue::Lds}};
    return {.done = {Counter::Share, Queue::Gds}, .sources = {Counter::Export, Queue::Gds}};
  }
  if (shape.is(Trait::Export)) return {.sources = {Counter::Export, export_queue(step)}};
  if (shape.is(Trait::Interpolation)) return {.done = {Counter::Export, Queue::Parameters}};
  if (!shape.is(Trait::ScalarMemory) && !answers_later(step.opcode())) return {};

  Tickets tickets{.done = {target.has(Feature::Gfx12) ? Counter::Scalar : Counter::Share}};
  if (target.has(Feature::Gfx12_5) && target.xnack != Setting::Off && shape.is(Trait::Load)) {
    tickets.sources = {Counter::Translation};
  }
  return tickets;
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

std::optional<Wait> Counters::wait_of(const Step& step) const {
  const Shape& shape = step.shape();
  const auto immediate = [&] { return step.instruction.get(Field::Simm16); };
  Wait wait;
  switch (step.opcode()) {
    case Opcode::SWaitIdle: return wait_for_everything();
    case Opcode::SWaitcnt:
      if (processor_.has(Feature::Gfx12)) return wait_for_everything();
      unpack(waitcnt_fields_, immediate(), wait);
      return wait;
    case Opcode::SWaitcntDepctr: unpack(alu_fields_, immediate(), wait); return wait;
    case Opcode::SWaitLoadcntDscnt:
    case Opcode::SWaitStorecntDscnt:
      wait.require(step.opcode() == Opcode::SWaitLoadcntDscnt ? Counter::Load : Counter::Store,
                   kPairedMemory.get(immediate()));
      wait.require(Counter::Share, kPairedShare.get(immediate()));
      return wait;
    default: break;
  }
  if (const Counter counter = counter_waited_for(step.opcode()); counter != Counter::None) {
    wait.require(counter, immediate());
    return wait;
  }
  if (!shape.is(Trait::Interpolation)) return std::nullopt;
  for (const auto& [field, counter] : {std::pair(Field::WaitExp, Counter::Export),
                                       std::pair(Field::WaitVaVdst, Counter::VectorResult)}) {
    if (shape.find(field) != nullptr) wait.require(counter, step.instruction.get(field));
  }
  if (shape.find(Field::WaitVmVsrc) != nullptr && step.instruction.get(Field::WaitVmVsrc) == 0) {
    wait.require(Counter::MemorySource, 0);
  }
  return wait;
}

std::string Counters::instructions_for(const Wait& wait) const {
  const auto packed = [&](std::string_view mnemonic, std::span<const Packed> fields) {
    std::string text;
    for (const auto& [counter, bits] : fields) {
      if (wait[counter] != Wait::kAny)
        text += strformat(" {}({})", bits->text.view(), wait[counter]);
    }
    return text.empty() ? text : std::string(mnemonic) + text;
  };
  if (!processor_.has(Feature::Gfx12)) return packed("s_waitcnt", waitcnt_fields_);

  std::string lines = packed("s_wait_alu", alu_fields_);
  const bool paired = wait[Counter::Load] != Wait::kAny && wait[Counter::Share] != Wait::kAny;
  if (paired) {
    add_line(lines, strformat("s_wait_loadcnt_dscnt {:#x}",
                              kPairedMemory.with(wait[Counter::Share], wait[Counter::Load])));
  }
  for (size_t i = 0; i <= static_cast<size_t>(Counter::Translation); ++i) {
    const auto counter = static_cast<Counter>(i);
    if (wait[counter] == Wait::kAny) continue;
    if (paired && (counter == Counter::Load || counter == Counter::Share)) continue;
    add_line(lines, strformat("s_wait_{} {:#x}", name(counter), wait[counter]));
  }
  return lines;
}

}  // namespace wavesmith::analysis
