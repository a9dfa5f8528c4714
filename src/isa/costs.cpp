#include "isa/costs.h"

#include <algorithm>
#include <bit>

#include "isa/operation.h"

namespace wavesmith {
namespace {

#include "generated/costs.inc"

bool has_type(const Operation& operation, Element element) {
  return operation.result.element == element ||
         std::ranges::count(operation.sources, element, &DataType::element) != 0;
}

}  // namespace

const AluCost& Costs::vector_cost(const Form& form) const {
  const Operation& operation = operation_of(form.opcode);
  const bool is_double = has_type(operation, Element::F64);
  if (form.shape().is(Trait::Transcendental)) return is_double ? transcendental_64 : transcendental;
  if (is_double) return float_64;
  if (operation.is(Qualifier::Slides)) return sliding;
  if (row_cost(form.opcode).cost_class == CostClass::Multiply) return multiply;
  const bool is_wide = has_type(operation, Element::U64) || has_type(operation, Element::I64);
  return is_wide ? integer_64 : vector;
}

AluCost Costs::for_wave(const AluCost& cost, unsigned wave_size) const {
  const unsigned halves = wave_size / native_lanes;
  return {halves * cost.cycles, cost.latency + (halves - 1) * cost.cycles};
}

unsigned Costs::matrix_cycles(const Operation& product, unsigned passes) const {
  const auto& [m, n, k, blocks] = product.matrix;
  const unsigned products = m * n * k * blocks / (product.is(Qualifier::Sparse) ? 2 : 1);
  const unsigned cycles = matrix_pass != 0
                              ? matrix_pass * passes
                              : products / matrix_rate(bits_of(product.sources[0].element));
  return std::max(cycles, shortest_matrix);
}

unsigned Costs::matrix_rate(unsigned bits) const {
  constexpr unsigned kNarrowest = 4;
  return matrix_rates.at(std::countr_zero(bits / kNarrowest));
}

const BankRule& Costs::bank_rule(unsigned bytes, bool writes) const {
  if (bytes <= 4) return writes ? lds_write_32 : lds_read_32;
  if (bytes <= 8) return writes ? lds_write_64 : lds_read_64;
  if (writes) return lds_write_128;
  return bytes <= 12 ? lds_read_96 : lds_read_128;
}

const Costs& costs_of(const Processor& processor) {
  return kCosts[kCostsOfProcessor[processor.index]];
}

RowCost row_cost(Opcode opcode) { return kRowCosts[static_cast<size_t>(opcode)]; }

}  // namespace wavesmith
