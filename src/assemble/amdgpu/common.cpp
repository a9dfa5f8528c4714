// Blocks, notes and format checks.
#include "assemble/amdgpu/common.h"

namespace wavesmith::assemble {

std::optional<BlockLine> Block::next() {
  const std::optional<BlockLine> line = as_.next_block_line();
  if (!line) throw FatalError(opening_, strformat("this block has no {}", closer_));
  if (line->cursor.accept_word(closer_)) return std::nullopt;
  as_.keep(line->start);
  return line;
}

bool Block::for_each_line(const std::function<void(Cursor&)>& read) {
  // After this many, the closing directive is more likely missing than still to come.
  constexpr size_t kMostErrors = 10;
  Reporter& reporter = as_.reporter();
  const size_t errors_before = reporter.error_count();
  while (const std::optional<BlockLine> line = next()) {
    reporter.attempt(line->cursor.position(), [&] {
      read(line->cursor);
      line->cursor.expect_end();
    });
    if (reporter.error_count() - errors_before >= kMostErrors) {
      fail_at(opening_, "too many errors in this block; is its {} missing?", closer_);
    }
  }
  return reporter.error_count() == errors_before;
}

Section& note_section(Assembler& assembler) {
  const bool loaded = assembler.format().os == object::Os::Hsa;
  return assembler.output().section(
      {.name = ".note", .type = SHT_NOTE, .flags = loaded ? SHF_ALLOC : 0U});
}

void emit_note(Assembler& assembler, object::NoteKind kind, ByteView data) {
  constexpr uint64_t kNoteAlignment = 4;
  Output& output = assembler.output();
  const Output::Destination destination = output.destination();
  output.switch_to(note_section(assembler));
  const elf::NoteFrame frame = elf::frame_of({kind.owner, kind.type, data});
  for (const ByteView part : {ByteView(frame.head), data, ByteView(frame.padding)}) {
    output.emit(part);
  }
  output.align(kNoteAlignment, nullptr);
  output.switch_to(destination);
}

void require(Assembler& assembler, Needs needs, const char* directive) {
  const object::Format& format = assembler.format();
  const bool hsa = format.os == object::Os::Hsa;
  const bool v2 = format.is_hsa_up_to(2);
  const struct {
    bool met;
    std::string_view text;
  } conditions[] = {
      {hsa, "the amdhsa triple"},
      {v2, "amdhsa code object v2"},
      {hsa && !v2, "amdhsa code object v3 or later"},
      {!hsa || v2, "code object v2, or a triple other than amdhsa"},
      {format.os == object::Os::Pal, "the amdpal triple"},
  };
  const auto& [met, text] = conditions[static_cast<size_t>(needs)];
  if (met) return;
  fail_at(directive, "{} needs {}, but the output is for {}{}", Cursor(directive).peek_identifier(),
          text, format.triple(), hsa ? strformat(", code object v{}", format.version) : "");
}

}  // namespace wavesmith::assemble
