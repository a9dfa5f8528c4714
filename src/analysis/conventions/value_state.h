// Tracks where the registers' entry values are: in other registers, in lanes of a VGPR, or in the
// stack frame. A state for `run_forward`.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "analysis/values/value.h"

namespace wavesmith::analysis {

/// Which lanes exec enables, relative to those that were active on entry.
enum class Lanes : uint8_t { Active, Inactive, All };

/// The contents of a register or a stack word, in the lanes that were active and inactive on entry.
/// An SGPR has only `active`.
struct TrackedValue {
  struct Lane {
    int32_t number;
    Value value;

    bool operator==(const Lane&) const = default;
  };

  Value active;
  Value inactive;
  std::vector<Lane> lanes;  ///< Lanes set by v_writelane_b32.

  bool operator==(const TrackedValue&) const = default;
};

class ValueState {
 public:
  /// The state of code that is entered from an unknown place. Nothing is tracked or reported in it.
  static ValueState blind();

  bool is_blind() const { return is_blind_; }

  TrackedValue get(Register number) const;
  Value value(Register number) const {
    if (number >= kScalars) return vector_value(number);
    return touched_.contains(number) ? scalars_[number] : Value{number};
  }
  std::span<const TrackedValue::Lane> written_lanes(Register number) const;
  void set_vector(Register number, TrackedValue content);
  void set_scalar(Register number, Value value) {
    touched_.insert(number);
    scalars_[number] = value;
  }

  /// Writes an unknown value to the enabled lanes.
  void spoil(Register number);
  void spoil(const RegisterSet& registers);

  /// Keeps the state small. Constants matter only as offsets, which a VGPR holds only briefly.
  void drop_vector_constants();

  /// The registers written on some path to here.
  const RegisterSet& touched() const { return touched_; }

  /// Null if no tracked value is there.
  const TrackedValue* word_at(Value address) const;

  /// False if there is no room to remember it.
  bool set_word(Value address, TrackedValue content);

  /// Forgets the words that overlap these bytes. Words at another base are left as they are.
  void forget(Value first, uint32_t size);

  /// True if a word at another base than this holds the entry value of one of these registers.
  bool is_saved_elsewhere(uint32_t base, const RegisterSet& registers) const;

  bool join(const ValueState& other);

  Lanes lanes = Lanes::Active;
  RegisterSet stored;       ///< The registers whose entry values have been stored to memory.
  bool lost_track = false;  ///< A callee-saved value was stored to an untracked address.

 private:
  static constexpr Register kScalars = reg::kScc + 1;

  struct Word {
    Value address;
    TrackedValue content;
  };
  struct TrackedVector {
    Register number;
    TrackedValue content;
  };

  /// The contents of a vector register that has no entry in `vectors_`.
  TrackedValue plain(Register number) const;
  Value vector_value(Register number) const;
  const TrackedValue* note(Register number) const;
  std::span<const Word> words() const;
  std::vector<Word>& own_words();
  bool join_scalars(const ValueState& other);
  bool join_vectors(const ValueState& other);
  bool join_words(const ValueState& other);

  RegisterSet touched_;
  std::array<Value, kScalars> scalars_;  ///< Valid only for touched registers.
  RegisterSet noted_;
  std::vector<TrackedVector> vectors_;        ///< Sorted by number.
  std::shared_ptr<std::vector<Word>> words_;  ///< Sorted by address; copied on write.
  bool is_blind_ = false;
};

}  // namespace wavesmith::analysis
