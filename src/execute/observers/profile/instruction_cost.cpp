#include "execute/observers/profile/instruction_cost.h"

#include <algorithm>

#include "analysis/hazards/kinds.h"
#include "generated/opcodes.h"

namespace wavesmith::execute::profile {
namespace {

constexpr unsigned kScalarRegisters = slots::kFirstScalarTemporary.index;

void add_registers(const RegisterList& list, std::vector<uint16_t>& numbers) {
  for (const ScalarSlot slot : list.scalars) {
    if (slot.index < kScalarRegisters) numbers.push_back(slot.index);
  }
  for (const RowSlot slot : list.rows)
    numbers.push_back(kScalarRegisters + (slot.index - slots::kFirstVgpr.index) / kMaxLanes);
}

/// Moves and selections compute nothing.
void add_operations(const Form& form, InstructionCost& cost) {
  const Operation& operation = operation_of(form.opcode);
  const Element source = operation.sources[0].element;
  if (operation.action == Action::Dot) {
    cost.vector_operations += 2 * operation.sources[0].count;
    if (is_float(source)) cost.float_operations += 2 * operation.sources[0].count;
    return;
  }
  const bool moves = operation.bitwise &&
                     (operation.bitwise->is_first_source() || operation.is(Qualifier::ReadsFlag));
  if (moves || (operation.action != Action::Compute && operation.action != Action::Convert)) return;
  const unsigned count = operation.result.count * (row_cost(form.opcode).is_multiply_add ? 2 : 1);
  cost.vector_operations += count;
  if (is_float(source) && source == operation.result.element) cost.float_operations += count;
}

void price_vector(const Model& model, const Instruction& instruction, InstructionCost& cost) {
  const Costs& costs = model.costs;
  const AluCost* slowest = &costs.vector;
  for (const Form* form : {instruction.form, instruction.second}) {
    if (form == nullptr) continue;
    add_operations(*form, cost);
    const AluCost& own = costs.vector_cost(*form);
    if (own.cycles >= slowest->cycles) slowest = &own;
  }
  const AluCost whole = costs.for_wave(*slowest, model.target.wave_size());
  cost.alu = Unit::Vector;
  cost.alu_cycles = whole.cycles;
  cost.latency = whole.latency;
  if (slowest == &costs.transcendental && costs.transcendental_unit) {
    cost.second_alu = Unit::Transcendental;
    cost.second_alu_cycles = cost.alu_cycles;
    cost.alu_cycles = costs.for_wave(costs.vector, model.target.wave_size()).cycles;
  }
  cost.issue = cost.alu_cycles;
}

void price_matrix(const Model& model, const Site& site, InstructionCost& cost) {
  const Costs& costs = model.costs;
  const Operation& operation = *site.operation;
  const auto& [m, n, k, blocks] = operation.matrix;
  const unsigned products = m * n * k * blocks;
  const unsigned bits = bits_of(operation.sources[0].element);
  cost.matrix_operations = 2 * products;
  cost.alu = Unit::Vector;
  cost.second_alu = Unit::Matrix;
  cost.latency = cost.second_alu_cycles =
      costs.matrix_cycles(operation, analysis::hazard::passes_of({site.instruction}));
  const bool runs_beside =
      bits <= costs.beside_matrix_bits || operation.sources[0].element == Element::Xf32;
  cost.issue = cost.alu_cycles = runs_beside ? costs.matrix_issue : cost.latency;
}

void price_scalar(const Model& model, const Site& site, InstructionCost& cost) {
  static constexpr BitField kNopCount{0, 4};
  static constexpr BitField kSleepCount{0, 7};
  const Costs& costs = model.costs;
  const Opcode opcode = site.instruction.form->opcode;
  if (row_cost(opcode).cost_class == CostClass::Folded) {
    cost.issue = 0;
  } else if (opcode == Opcode::SNop) {
    cost.issue *= 1 + kNopCount.get(site.instruction.get(Field::Simm16));
  } else if (opcode == Opcode::SSleep) {
    cost.issue += costs.sleep * kSleepCount.get(site.instruction.get(Field::Simm16));
  } else if (site.operation->action == Action::Compute || site.shape().is(Trait::ScalarMemory)) {
    cost.alu_cycles = costs.scalar.cycles;
    cost.latency = costs.scalar.latency;
  }
}

/// A wave also waits for room in a full counter, and for everything before it ends.
void add_counters(const Model& model, const Site& site, InstructionCost& cost) {
  const Counters counters(*model.target.processor);
  Wait wait = site.wait.value_or(Wait());
  for (const CounterEvent event : {site.events.done, site.events.through_lds}) {
    if (!event) continue;
    cost.raised.push_back(event.counter);
    wait.require(event.counter, counters.capacity(event.counter) - 1);
  }
  for (size_t index = 0; index < kCounterCount; ++index) {
    const auto counter = static_cast<Counter>(index);
    if (site.shape().is(Trait::EndsProgram)) wait.require(counter, 0);
    if (wait[counter] != Wait::kAny) cost.limits.push_back({counter, wait[counter]});
  }
}

}  // namespace

InstructionCost::InstructionCost(const Model& model, const Site& site, bool is_indexed)
    : place(site.place),
      has_lanes(site.shape().is(Trait::Valu, Trait::Vmem, Trait::DataShare)),
      issue(model.costs.issue) {
  if (site.operation->action == Action::Matrix) {
    price_matrix(model, site, *this);
  } else if (site.shape().is(Trait::Valu)) {
    price_vector(model, site.instruction, *this);
  } else if (!has_lanes) {
    price_scalar(model, site, *this);
  }
  add_counters(model, site, *this);
  if (is_indexed) return;
  add_registers(site.addresses, reads);
  add_registers(site.sources, reads);
  if (raised.empty()) add_registers(site.results, writes);
}

size_t InstructionCost::register_count(const Model& model) {
  return kScalarRegisters + model.vector_registers;
}

}  // namespace wavesmith::execute::profile
