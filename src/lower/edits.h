// Changes to a routine. A pass records them against the current indices, then applies them
// together.
#pragma once

#include "codec/build.h"
#include "lower/routine.h"

namespace wavesmith::lower {

/// Generated instructions that stay together.
struct Sequence {
  /// A branch whose target is within the sequence, or just after it.
  struct Jump {
    Index from;
    Index to;
  };

  std::vector<Item> items;
  std::vector<Jump> jumps;
};

/// New items inherit the run and source line of the item where they are inserted.
class Edits {
 public:
  /// A branch to the item lands on the new instructions.
  void insert_before(Index at, std::span<const Instruction> instructions);

  /// A branch to the next item skips the new instructions.
  void insert_after(Index at, std::span<const Instruction> instructions);
  void insert_after(Index at, const Sequence& sequence) { add(at, Side::After, sequence); }

  void replace(Index at, const Sequence& sequence);
  void remove(Index at) { replace(at, {}); }

  bool empty() const { return edits_.empty(); }

  /// Applies and clears the edits. True if there were any.
  bool apply(Routine& routine);

 private:
  enum class Side : uint8_t { Before, InPlace, After };

  struct Edit {
    Index at;
    Side side;
    Index first;  ///< In `items_`.
    Index count;
  };

  void add(Index at, Side side, const Sequence& sequence);
  void add(Index at, Side side, std::span<const Instruction> instructions);
  std::vector<Index> new_indices(size_t item_count) const;

  std::vector<Edit> edits_;
  std::vector<Item> items_;
  std::map<Index, int> jump_lengths_;  ///< Keyed by the branch's index in `items_`.
};

}  // namespace wavesmith::lower
