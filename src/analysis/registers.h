// One numbering for every register that an analysis follows, and sets of them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include "isa/processor.h"

namespace wavesmith::analysis {

using Register = uint16_t;

/// Scalar registers keep the codes of isa/register_code.h, except that m0 has the same number on
/// every processor.
namespace reg {
inline constexpr Register kVcc = 106;
inline constexpr Register kM0 = 124;
inline constexpr Register kExec = 126;
inline constexpr Register kScc = 128;
inline constexpr Register kVgpr = 256;  ///< 1024 of them, for gfx12.5.
inline constexpr Register kAgpr = 1280;
inline constexpr Register kCount = 1536;
inline constexpr Register kNone = UINT16_MAX;

/// An SGPR, or a named register such as vcc or m0, but not scc.
constexpr bool is_scalar(Register number) { return number < kScc; }
constexpr bool is_vector(Register number) { return number >= kVgpr && number < kCount; }
constexpr bool is_vgpr(Register number) { return number >= kVgpr && number < kAgpr; }
constexpr bool is_agpr(Register number) { return number >= kAgpr && number < kCount; }

/// The low half of flat_scratch; kNone where it is not a scalar register.
Register flat_scratch(const Processor& processor);
}  // namespace reg

/// Such as "v5", "s[4:7]" or "vcc_lo".
std::string register_name(const Processor& processor, Register first, unsigned count = 1);

class RegisterSet {
 public:
  bool contains(Register number) const { return (words_[number / 64] >> number % 64 & 1) != 0; }

  // For these two, `count` is at most 32.
  bool meets(Register first, unsigned count) const { return members(first, count) != 0; }
  bool contains_all(Register first, unsigned count) const {
    return members(first, count) == (uint64_t{1} << count) - 1;
  }

  void insert(Register first, unsigned count = 1) {
    for (unsigned i = first; i < first + count; ++i) words_[i / 64] |= uint64_t{1} << i % 64;
  }

  void erase(Register first, unsigned count = 1) {
    for (unsigned i = first; i < first + count; ++i) words_[i / 64] &= ~(uint64_t{1} << i % 64);
  }

  void fill() { words_.fill(UINT64_MAX); }

  /// Union. True if the set grew.
  bool join(const RegisterSet& other) {
    uint64_t added = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }

  /// Intersection. True if the set shrank.
  bool keep(const RegisterSet& other) {
    uint64_t lost = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      lost |= words_[i] & ~other.words_[i];
      words_[i] &= other.words_[i];
    }
    return lost != 0;
  }

  void remove(const RegisterSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
  }

  /// The lowest member from `first` up; reg::kNone if there is none.
  Register next(Register first = 0) const;

  bool operator==(const RegisterSet&) const = default;

  /// Counts the members in [first, end).
  unsigned count(Register first, Register end) const;

 private:
  /// A bit for each register of the run.
  uint64_t members(Register first, unsigned count) const {
    const unsigned shift = first % 64;
    uint64_t bits = words_[first / 64] >> shift;
    if (shift + count > 64) bits |= words_[first / 64 + 1] << (64 - shift);
    return bits & ((uint64_t{1} << count) - 1);
  }

  std::array<uint64_t, reg::kCount / 64> words_{};
};

}  // namespace wavesmith::analysis
