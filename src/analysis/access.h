// The registers that an instruction reads and writes, from the facts in the instruction tables.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "analysis/registers.h"
#include "codec/instruction.h"

namespace wavesmith::analysis {

/// The halves of a 32-bit register, as a mask.
inline constexpr uint8_t kLowHalf = 1;
inline constexpr uint8_t kHighHalf = 2;
inline constexpr uint8_t kBothHalves = kLowHalf | kHighHalf;

/// One operand's run of registers. Constants, `off` and `null` have none.
struct Access {
  Register first = 0;
  uint8_t count = 1;
  Field field{};  ///< Means nothing if the access is implicit.
  bool reads : 1 = false;
  bool writes : 1 = false;
  bool implicit : 1 = false;         ///< Not an operand: exec, scc, or the vcc of v_div_fmas_f32.
  bool second : 1 = false;           ///< Belongs to the Y half of a dual (VOPD) instruction.
  uint8_t halves : 2 = kBothHalves;  ///< One half only for an operand such as v1.h.

  Register end() const { return first + count; }
  bool is(Field operand) const { return !implicit && field == operand; }
  bool contains(Register number) const { return number >= first && number < end(); }
  bool overlaps(const Access& other) const { return first < other.end() && other.first < end(); }
};

/// The part of an access that matters to the result. A d16 load keeps one half of its register
/// without reading it, and op_sel may leave one register of a packed pair unused.
Access narrowed(const Instruction& instruction, Access access);

/// True if a 16-bit result in a VGPR leaves the other half of the register as it was. For SDWA,
/// dst_unused decides instead.
bool keeps_other_half(const Target& target, const Instruction& instruction);

/// Lists each instruction's accesses. Feed it instructions in address order, so that it can track
/// s_set_vgpr_msb.
class AccessReader {
 public:
  explicit AccessReader(const Target& target);

  /// Appends the operands in order, then the implicit registers.
  void append(const Instruction& instruction, std::vector<Access>& accesses);

 private:
  void append_operands(const Instruction& instruction, const Shape& shape,
                       std::vector<Access>& accesses) const;
  void append_implicit(const Shape& shape, std::vector<Access>& accesses) const;
  bool place(unsigned code, const Shape& shape, Access& access) const;

  const Target& target_;
  std::array<Access, std::numeric_limits<decltype(Shape::implicit_reads)>::digits> implicit_;
  uint8_t vgpr_banks_ = 0;
};

}  // namespace wavesmith::analysis
