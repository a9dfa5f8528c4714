// What instructions cost on each processor. isa/costs.isa has the figures, and explains each.
#pragma once

#include <array>

#include "isa/form.h"

namespace wavesmith {

struct Operation;

struct AluCost {
  unsigned cycles;   ///< For which it occupies the ALU.
  unsigned latency;  ///< From its issue until its result can be read.
};

struct BankRule {
  unsigned banks;
  uint64_t first_group;  ///< Two lanes are served together if the XOR of their numbers is in it.
};

struct Costs {
  unsigned simds;
  unsigned native_lanes;
  unsigned issue;
  unsigned sleep;

  AluCost scalar;
  AluCost vector;
  AluCost integer_64;
  AluCost multiply;
  AluCost sliding;
  AluCost transcendental;
  AluCost float_64;
  AluCost transcendental_64;
  bool transcendental_unit;

  unsigned matrix_pass;
  std::array<unsigned, 4> matrix_rates;
  unsigned shortest_matrix;
  unsigned matrix_issue;
  unsigned beside_matrix_bits;

  unsigned vector_line;
  unsigned scalar_line;
  unsigned memory_addresses;
  unsigned lds_addresses;

  unsigned memory_bandwidth;
  unsigned memory_latency;
  unsigned lds_latency;
  unsigned scalar_latency;
  unsigned branch_latency;

  BankRule lds_read_32;
  BankRule lds_read_64;
  BankRule lds_read_96;
  BankRule lds_read_128;
  BankRule lds_write_32;
  BankRule lds_write_64;
  BankRule lds_write_128;

  /// For an instruction of the vector ALU other than a matrix product.
  const AluCost& vector_cost(const Form& form) const;

  /// The same for a whole wave, which may be wider than the ALU.
  AluCost for_wave(const AluCost& cost, unsigned wave_size) const;

  /// Multiply-adds in a cycle, for a WMMA whose factors have 4, 8, 16 or 32 bits.
  unsigned matrix_rate(unsigned bits) const;

  /// For how long a matrix product occupies its unit. Only an MFMA goes by its passes.
  unsigned matrix_cycles(const Operation& product, unsigned passes) const;

  /// For an access of so many bytes in each lane.
  const BankRule& bank_rule(unsigned bytes, bool writes) const;
};

const Costs& costs_of(const Processor& processor);

enum class CostClass : uint8_t { ByType, Multiply, Folded };

struct RowCost {
  CostClass cost_class;
  bool is_multiply_add;  ///< It counts as two operations.
};

RowCost row_cost(Opcode opcode);

}  // namespace wavesmith
