// Tracks one lane's bit through the scalar masks that can flow into exec.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "lower/registers/uses.h"

namespace wavesmith::lower {

/// What is known of one lane: its bit in exec and in some other masks. A mask is identified by its
/// first register.
class LaneBits {
 public:
  explicit LaneBits(bool is_active) : is_active_(is_active) {}

  bool is_active() const { return is_active_; }
  std::optional<bool> get(Variable mask) const;

  /// False if there is no room for one more.
  bool set(Variable mask, bool bit);

  template <typename Predicate>
  void forget_if(Predicate is_chosen) {
    const auto removed =
        std::ranges::remove_if(known(), [&](uint32_t entry) { return is_chosen(mask_of(entry)); });
    std::ranges::fill(removed, 0);
    count_ -= removed.size();
  }

  /// True if every bit known here has the same value in `other`.
  bool covers(const LaneBits& other) const;

  /// If the two differ in the bit of just one mask, both forget it. True if so.
  static bool merge(LaneBits& one, LaneBits& other);

  bool operator==(const LaneBits&) const = default;

 private:
  static Variable mask_of(uint32_t entry) { return entry / 2; }
  std::span<uint32_t> known() { return {entries_.data(), count_}; }
  std::span<const uint32_t> known() const { return {entries_.data(), count_}; }

  std::array<uint32_t, 23> entries_{};  ///< Twice the mask, plus the bit. Sorted, and then zeros.
  uint16_t count_ = 0;
  bool is_active_;
};

class MaskOperations {
 public:
  MaskOperations(const analysis::Function& function, const Uses& uses);

  /// The possible states of a lane after items [first, end). Valid until the next call.
  std::span<const LaneBits> run(Index first, Index end, const LaneBits& before);

 private:
  /// A register, a constant bit, or something unknown.
  struct Input {
    std::optional<Variable> mask;
    std::optional<bool> bit;
  };

  /// In the order of the truth table.
  using Inputs = std::array<Input, 3>;

  void find_followed_masks();
  bool changes_followed(const Use& use) const;
  std::optional<Inputs> bitwise_inputs(Index item) const;
  Input source(Index item, const Operand& operand) const;
  void run_bitwise(Index item, const Inputs& inputs, LaneBits bits);
  void run_other(Index item, LaneBits bits);
  void write(const Use& use, std::optional<bool> bit, LaneBits& bits) const;
  void finish(const LaneBits& bits, std::optional<bool> exec);

  const analysis::Function& function_;
  const Uses& uses_;
  unsigned width_;  ///< The registers in a mask: 1 or 2.
  std::vector<bool> is_followed_;
  std::vector<Index> items_;  ///< The items that change a tracked mask.
  std::vector<LaneBits> before_;
  std::vector<LaneBits> after_;
};

}  // namespace wavesmith::lower
