// Changes to a routine. A pass collects them by the indices that it sees, and applies them at once.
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

/// New items take the run and the source line of the item at which they are put.
class Edits {
 public:
  /// A branch to the item lands on them.
  void insert_before(Index at, std::span<const Instruction> instructions);

  /// A branch to the next item does not.
  void insert_after(Index at, std::span<const Instruction> instructions);
  void insert_after(Index at, const Sequence& sequence) { add(at, Side::After, sequence); }

  void replace(Index at, const Sequence& sequence);
  void remove(Index at) { replace(at, {}); }

  bool empty() const { return edits_.empty(); }

  /// True if there were any. It leaves none.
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
  std::map<Index, int> jump_lengths_;  ///< By the branch's place in `items_`.
};

}  // namespace wavesmith::lower
