// Recognises the arithmetic by which code turns the program counter into an address.
#pragma once

#include "disassemble/pieces.h"

namespace wavesmith::disassemble {

/// An address that is `distance` bytes from `anchor`, and the literals that say so.
struct AddressSum {
  uint64_t anchor = 0;  ///< The value of the program counter, as an offset in the section.
  int64_t distance = 0;
  uint64_t low = 0;              ///< The offset of the literal with the low bits, or all of them.
  uint8_t low_size = 0;          ///< 4 or 8.
  std::optional<uint64_t> high;  ///< Nothing if the upper half is an inline constant.
  int64_t bias = 0;              ///< What the code adds to the literal to get the distance.
  bool subtracted = false;       ///< The literals hold the negated distance.
  bool pc_survives = false;      ///< The program counter stays in its register, for other sums.
};

bool reads_pc(const Form& form);
inline bool reads_pc(const Instruction& instruction) { return reads_pc(*instruction.form); }

/// The sum that begins with an instruction that reads the program counter. `ahead` is just past it.
std::optional<AddressSum> find_address_sum(const Item& first, Sweep ahead);

}  // namespace wavesmith::disassemble
