// One machine instruction: its bits, and the form that says what they mean.
#pragma once

#include <array>
#include <cstdint>

#include "support/bytes.h"

namespace wavesmith {

struct Form;

inline constexpr size_t kMaxInstructionBytes = 20;

struct Instruction {
  const Form* form = nullptr;
  std::array<uint8_t, 28> bits{};  ///< Zero past `size`.
  uint8_t size = 0;

  ByteView bytes() const { return {bits.data(), size}; }
};

}  // namespace wavesmith
