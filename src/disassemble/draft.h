// A source on its way to the proof. Most of its lines are instructions that have been proofread one
// by one, or plain numbers. Those mean the same wherever they stand, so the proof assembles only
// the rest: labels, branches, relocations, descriptors and notes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "disassemble/text_stream.h"
#include "isa/target.h"
#include "support/bytes.h"

namespace wavesmith::disassemble {

/// Stands in an abridged source for the next of its passages.
inline constexpr std::string_view kPassageDirective = ".wavesmith_passage";

/// What some lines are known to assemble to.
struct Passage {
  ByteView bytes;
  std::optional<Target> target;  ///< What the assembler must be set to; nothing for data.
};

struct Draft {
  std::string text;
  std::string abridged;  ///< The same, with kPassageDirective in place of each passage.
  std::vector<Passage> passages;

  void append(std::string_view lines);
  void append(const Draft& other);
};

/// A stream that is appended to a draft.
class DraftStream : public TextStream {
 public:
  explicit DraftStream(Draft& draft);

  /// How much has been written.
  size_t position() const { return draft_.text.size() + pending().size(); }

  /// The whole lines from the position `start` to here are this passage.
  void mark_passage(size_t start, const Passage& passage);

  /// Completes the draft.
  void finish();

 private:
  struct Extent {
    size_t start;
    size_t end;
  };

  Draft& draft_;
  size_t start_;                 ///< Of what this stream writes, in the text.
  std::vector<Extent> extents_;  ///< Of each passage in the text.
};

}  // namespace wavesmith::disassemble
