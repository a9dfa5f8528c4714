// Evaluates integer instructions with the expressions of the ISA tables. Every analysis that tracks
// values uses it.
#pragma once

#include "analysis/function.h"
#include "analysis/values/value.h"
#include "isa/folding.h"

namespace wavesmith::analysis {

/// An inline integer, or a literal as it will be once linked.
std::optional<uint32_t> constant_operand(const Function& function, const DecodedInstruction& step,
                                         Field field);

/// The low dword, and the high one of a 64-bit value.
using ValuePair = std::array<Value, 2>;

struct Arithmetic {
  /// Nothing unless the instruction, or that half of a dual one, computes on whole registers
  /// without modifiers.
  static std::optional<Arithmetic> of(const Function& function, const DecodedInstruction& step,
                                      bool second = false);

  struct Source {
    Register first = reg::kNone;  ///< Without a register, it is `constant`.
    uint8_t dwords = 0;           ///< 0 for a source that the expression does not have.
    ValuePair constant;

    bool operator==(const Source&) const = default;
  };

  struct Results {
    ValuePair value;
    std::optional<bool> flag;
  };

  /// Folds constants. A symbolic value plus a constant keeps its base. `read(number)` returns a
  /// register's Value, and `flag` is this lane's carry or condition input.
  template <typename Read>
  Results apply(Read read, std::optional<bool> flag = {}, unsigned lane = 0) const {
    std::array<ValuePair, 3> values;
    for (size_t index = 0; index < sources.size(); ++index) {
      const Source& source = sources[index];
      values[index] = source.constant;
      for (unsigned dword = 0; source.first != reg::kNone && dword < source.dwords; ++dword)
        values[index][dword] = read(source.first + dword);
    }
    return apply_to(values, flag, lane);
  }

  const Operation* operation = nullptr;
  std::array<Source, 3> sources;
  Register result = reg::kNone;  ///< exec for s_*_saveexec, whose destination is in `saved`.
  uint8_t result_dwords = 0;
  Register saved = reg::kNone;
  Register flag_in = reg::kNone;  ///< scc, or the first register of a lane mask.
  Register flag_out = reg::kNone;
  uint8_t table = 0;

 private:
  Results apply_to(const std::array<ValuePair, 3>& values, std::optional<bool> flag,
                   unsigned lane) const;
  Results fold(const std::array<ValuePair, 3>& values, bool flag, unsigned lane,
               uint32_t unknown) const;
  Value sum(const std::array<ValuePair, 3>& values, unsigned dword) const;
};

}  // namespace wavesmith::analysis
