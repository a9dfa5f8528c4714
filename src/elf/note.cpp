// Reads and writes note records.
#include "elf/note.h"

#include <elf.h>

#include "support/bits.h"
#include "support/error.h"

namespace wavesmith::elf {
namespace {

constexpr uint64_t kNoteAlignment = 4;

}  // namespace

NoteFrame frame_of(const Note& note) {
  const Elf64_Nhdr header{static_cast<uint32_t>(note.owner.size() + 1),
                          static_cast<uint32_t>(note.data.size()), note.type};
  NoteFrame frame{Bytes(sizeof header + align_up(header.n_namesz, kNoteAlignment)),
                  Bytes(align_up(note.data.size(), kNoteAlignment) - note.data.size())};
  store(frame.head.data(), header);
  copy_to(frame.head.data() + sizeof header, as_bytes(note.owner));
  return frame;
}

Bytes encode_note(const Note& note) {
  auto [record, padding] = frame_of(note);
  record.reserve(record.size() + note.data.size() + padding.size());
  append(record, note.data);
  append(record, padding);
  return record;
}

std::vector<Note> read_notes(ByteView section) {
  std::vector<Note> notes;
  for (uint64_t at = 0; at < section.size();) {
    if (section.size() - at < sizeof(Elf64_Nhdr)) {
      fail("the header of the note at offset {:#x} of its section is cut short", at);
    }
    const auto header = load<Elf64_Nhdr>(&section[at]);
    const uint64_t data_at = at + sizeof header + align_up(header.n_namesz, kNoteAlignment);
    if (data_at + header.n_descsz > section.size()) {
      fail("the note at offset {:#x} of its section needs {} bytes, but {} are left", at,
           data_at + header.n_descsz - at, section.size() - at);
    }
    const std::string_view owner = as_text(section.subspan(at + sizeof header, header.n_namesz));
    notes.push_back({owner.substr(0, owner.find('\0')), header.n_type,
                     section.subspan(data_at, header.n_descsz)});
    at = data_at + align_up(header.n_descsz, kNoteAlignment);
  }
  return notes;
}

}  // namespace wavesmith::elf
