// The records of an SHT_NOTE section.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/bytes.h"

namespace wavesmith::elf {

struct Note {
  std::string_view owner;  ///< Without its final zero.
  uint32_t type = 0;
  ByteView data;
};

/// The parts of a record that stand before and after its data.
struct NoteFrame {
  Bytes head;
  Bytes padding;
};

NoteFrame frame_of(const Note& note);

/// The record with its header and padding.
Bytes encode_note(const Note& note);

/// The notes point into `section`. Throws Error if one runs past its end.
std::vector<Note> read_notes(ByteView section);

}  // namespace wavesmith::elf
