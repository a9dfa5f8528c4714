// A source spells few distinct operands: v3, s[4:5], exec_lo, 0. This keeps what each was parsed
// to, so that all kinds are then read alike, with no branch on which comes next.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "codec/arguments.h"
#include "support/name_table.h"
#include "syntax/cursor.h"

namespace wavesmith {

/// One past the highest numbered register of each kind that the text names.
struct RegisterCounts {
  uint16_t sgprs = 0;
  uint16_t vgprs = 0;
  uint16_t agprs = 0;

  void include(const RegisterCounts& other) {
    sgprs = std::max(sgprs, other.sgprs);
    vgprs = std::max(vgprs, other.vgprs);
    agprs = std::max(agprs, other.agprs);
  }

  bool operator==(const RegisterCounts&) const = default;

  bool exceeds(const RegisterCounts& other) const {
    return sgprs > other.sgprs || vgprs > other.vgprs || agprs > other.agprs;
  }
};

/// Keeps symbols such as .amdgcn.next_free_sgpr. An operand that reads one sees the registers of
/// the operands before it.
class RegisterCounter {
 public:
  virtual ~RegisterCounter() = default;

  void count(const RegisterCounts& used) {
    if (used.exceeds(reached)) raise(used);
  }

  RegisterCounts reached;  ///< Registers within these change none of the symbols.

 private:
  virtual void raise(const RegisterCounts& used) = 0;
};

class KnownOperands {
 public:
  struct Entry {
    NameKey text;
    Argument argument{};
    RegisterCounts registers;
    uint8_t length = UINT8_MAX;

    bool holds(NameKey key, size_t size) const { return text == key && length == size; }
  };

  /// Up to the next comma or newline, or as much as a key holds.
  [[gnu::always_inline]] static std::string_view text_at(const char* start) {
#ifdef __SSE2__
    const auto chunk = load<__m128i>(start);
    const __m128i ends =
        _mm_cmpeq_epi8(chunk, _mm_set1_epi8(',')) | _mm_cmpeq_epi8(chunk, _mm_set1_epi8('\n'));
    const auto mask = static_cast<unsigned>(_mm_movemask_epi8(ends)) | 1U << NameKey::kShort;
    return {start, static_cast<size_t>(std::countr_zero(mask))};
#else
    const std::string_view most(start, NameKey::kShort);
    return most.substr(0, most.find_first_of(",\n"));
#endif
  }

  /// The one entry where the text can be. Null for the first operands, since a short source is
  /// faster without.
  [[gnu::always_inline]] Entry* place_for(NameKey key) {
    if (entries_.empty()) [[unlikely]] {
      if (++operands_without_ < kEntries) return nullptr;
      entries_.resize(kEntries);
    }
    return &entries_[key.hash() % kEntries];
  }

  /// For when a text has come to mean something else.
  void forget() { entries_.assign(entries_.size(), {}); }

 private:
  static constexpr size_t kEntries = 2048;

  std::vector<Entry> entries_;
  size_t operands_without_ = 0;
};

}  // namespace wavesmith
