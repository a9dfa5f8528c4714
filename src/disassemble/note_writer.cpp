// Each directive is tried as the assembler would read it, and used only if it gives the same note.
#include "disassemble/note_writer.h"

#include <algorithm>

#include "metadata/compiler_yaml.h"
#include "metadata/hsa.h"
#include "metadata/pal.h"
#include "metadata/yaml.h"
#include "object/notes.h"
#include "syntax/cursor.h"

namespace wavesmith::disassemble {
namespace {

using object::Os;

/// A note in words, and whether they give its bytes.
struct Wording {
  std::string text;
  bool is_exact = false;
};

/// The block around some YAML. `encode` may throw, as the assembler would.
template <typename Encode>
Wording block(std::string_view directive, const std::string& yaml, ByteView data, Encode encode) {
  Wording wording{strformat("\t.{0}\n{1}\t.end_{0}\n", directive, yaml)};
  try {
    wording.is_exact = std::ranges::equal(encode(), data);
  } catch (const Error&) {
    wording.is_exact = false;
  }
  return wording;
}

void drop_absent_kernels(const Outline& outline, metadata::Node& root) {
  std::set<std::string_view> present;
  for (const Piece& piece : outline.pieces()) {
    if (piece.symbol != nullptr && outline.includes(piece)) present.insert(piece.symbol->name);
  }
  if (root.find("amdhsa.kernels") == nullptr) return;
  std::erase_if(root.at("amdhsa.kernels").items, [&](const metadata::Node& kernel) {
    return !present.contains(kernel.string_or(".symbol", ""));
  });
}

Wording hsa_metadata(const Outline& outline, ByteView data) {
  metadata::Document document = metadata::from_msgpack(data);
  Bytes excerpt;
  if (outline.is_excerpt()) {
    drop_absent_kernels(outline, document.root);
    data = excerpt = metadata::to_msgpack(document.root);
  }
  const std::string yaml = metadata::to_yaml(document.root);
  return block("amdgpu_metadata", yaml, data, [&] {
    const std::string_view padded = document.keep(yaml, metadata::kYamlPadding);
    if (auto packed = metadata::pack_hsa_metadata(padded)) {
      return Bytes(packed->data(), packed->data() + packed->size());
    }
    return metadata::to_msgpack(metadata::read_hsa_metadata(yaml).root);
  });
}

Wording hsa_v2_metadata(ByteView data) {
  const std::string yaml(as_text(data));
  return block("amd_amdgpu_hsa_metadata", yaml, data, [&] {
    const std::string text =
        metadata::write_hsa_v2_metadata(metadata::read_hsa_v2_metadata(yaml).root);
    return Bytes(text.begin(), text.end());
  });
}

Wording pal_metadata(ByteView data) {
  const std::string yaml =
      metadata::to_yaml(metadata::from_msgpack(data).root, metadata::Radix::Hexadecimal);
  return block("amdgpu_pal_metadata", yaml, data, [&] {
    metadata::PalMetadata again;
    again.read_yaml(yaml, [](metadata::Node& text, metadata::Kind /*kind*/) {
      fail("'{}' would be read as an expression", text.text);
    });
    return again.write_note();
  });
}

Wording pal_registers(ByteView data) {
  metadata::PalMetadata pairs = metadata::PalMetadata::from_legacy_note(data);
  return {pairs.write_directive(), !data.empty() && std::ranges::equal(pairs.write_note(), data)};
}

Wording isa_version(const Target& target, ByteView data) {
  const object::IsaNote note = object::IsaNote::decode(data);
  const auto is_word = [](std::string_view text) { return std::ranges::all_of(text, is_letter); };
  return {strformat("\t.hsa_code_object_isa {}, {}, {}, {}, {}\n", note.major, note.minor,
                    note.stepping, quoted(note.vendor), quoted(note.architecture)),
          std::ranges::equal(note.encode(), data) && is_word(note.vendor) &&
              is_word(note.architecture) &&
              object::v2_stepping(note.major, note.minor, note.stepping, target.xnack) ==
                  note.stepping};
}

/// The assembler writes PAL's note after all others, so only the last one can come from it.
Wording word_note(const Outline& outline, const elf::Note& note, bool is_last) try {
  const object::Format& format = outline.program().format();
  const Target& target = outline.program().target();
  if (format.os == Os::Hsa && !format.is_hsa_up_to(2)) {
    return object::kMetadataNote.matches(note) ? hsa_metadata(outline, note.data) : Wording{};
  }
  if (format.os == Os::Pal && is_last) {
    if (object::kMetadataNote.matches(note)) return pal_metadata(note.data);
    if (object::kPalRegistersNote.matches(note)) return pal_registers(note.data);
  }
  if (format.os == Os::Hsa && object::kYamlMetadataNote.matches(note)) {
    return hsa_v2_metadata(note.data);
  }
  if (object::kIsaVersionNote.matches(note)) return isa_version(target, note.data);
  if (object::kIsaNameNote.matches(note)) {
    return {strformat("\t.amd_amdgpu_isa {}\n", quoted(as_text(note.data))),
            as_text(note.data) == object::target_string(format, target)};
  }
  if (object::kVersionNote.matches(note) && note.data.size() == 2 * kWordSize) {
    return {strformat("\t.hsa_code_object_version {}, {}\n", load<uint32_t>(note.data.data()),
                      load<uint32_t>(&note.data[kWordSize])),
            true};
  }
  return {};
} catch (const Error&) {
  return {};
}

/// Nothing unless the section is just these notes, in their usual encoding.
std::optional<std::vector<elf::Note>> plain_notes(ByteView section) try {
  std::vector<elf::Note> notes = elf::read_notes(section);
  Bytes again;
  for (const elf::Note& note : notes) append(again, elf::encode_note(note));
  if (!std::ranges::equal(again, section)) return std::nullopt;
  return notes;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

bool write_notes(const Outline& outline, const Piece& piece, TextStream& out) {
  const Program& program = outline.program();
  const elf::Section& section = program.section(piece.section);
  if (section.type != SHT_NOTE || program.object().find_section(".note") != &section ||
      piece.end - piece.start != section.size || !outline.marks_in(piece).empty() ||
      !section.relocations.empty()) {
    return false;
  }
  const std::optional<std::vector<elf::Note>> notes = plain_notes(section.data);
  if (!notes) return false;
  for (const elf::Note& note : *notes) {
    const auto [text, is_exact] = word_note(outline, note, &note == &notes->back());
    if (is_exact) {
      out.put(text);
      continue;
    }
    out.print("\t; A note of type {} from {}, which no directive gives exactly.\n", note.type,
              quoted(note.owner));
    std::string readable = text;
    std::erase(readable, '\t');
    write_commented(readable, out);
    write_bytes(elf::encode_note(note), 0, out);
  }
  return true;
}

}  // namespace wavesmith::disassemble
