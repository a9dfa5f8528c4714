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

  /// Null unless the text, from `text_at`, is kept.
  [[gnu::always_inline]] const Entry* find(std::string_view text) const {
    if (entries_.empty()) return nullptr;
    const NameKey key = NameKey::of_short(text);
    const Entry& entry = entries_[key.hash() % kEntries];
    return entry.text == key && entry.length == text.size() ? &entry : nullptr;
  }

  /// Passes over the first operands, since a source with few to keep is faster without a table.
  void keep(std::string_view text, const Argument& argument, const RegisterCounts& registers) {
    if (entries_.empty()) [[unlikely]] {
      if (++passed_over_ < kEntries) return;
      entries_.resize(kEntries);
    }
    const NameKey key = NameKey::of_short(text);
    entries_[key.hash() % kEntries] = {key, argument, registers, static_cast<uint8_t>(text.size())};
  }

  /// For when a text has come to mean something else.
  void forget() { entries_.assign(entries_.size(), {}); }

 private:
  static constexpr size_t kEntries = 2048;

  std::vector<Entry> entries_;
  size_t passed_over_ = 0;
};

}  // namespace wavesmith
