// Both files are described as sorted lists of facts, so that the order of their tables is no
// matter.
#include "disassemble/rebuild.h"

#include <algorithm>

#include "assemble/assembler.h"
#include "disassemble/link_hints.h"
#include "disassemble/pieces.h"
#include "elf/relocation.h"
#include "elf/writer.h"
#include "link/linker.h"
#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::disassemble {
namespace {

/// A small file can ask for gigabytes of it, which the proof would have to write out.
constexpr uint64_t kMostPadding = uint64_t{16} << 20;

bool asks_for_much_padding(const elf::Object& object) {
  uint64_t total = 0;
  for (const elf::Section& section : object.sections) {
    total += std::min(section.alignment, kMostPadding);
  }
  return total >= kMostPadding;
}

std::vector<const elf::Section*> loaded_sections(const Program& original,
                                                 const elf::Object& object) {
  std::vector<const elf::Section*> sections;
  for (const elf::Section& section : object.sections) {
    const bool is_used = (section.flags & SHF_ALLOC) != 0 || section.type == SHT_NOTE;
    if (is_used && section.size != 0 && !is_generated(original, section)) {
      sections.push_back(&section);
    }
  }
  std::ranges::stable_sort(sections, {}, &elf::Section::name);
  return sections;
}

std::string_view section_name(const elf::Object& object, const elf::Symbol& symbol) {
  return symbol.in_section() ? object.sections[symbol.section].name : "";
}

auto relocation_facts(const Program& program, const elf::Section& section) {
  const elf::Object& object = program.object();
  std::vector<std::tuple<uint64_t, uint32_t, std::string_view, int64_t>> facts;
  for (const auto& [offset, type, index, addend] : section.relocations) {
    // The whole image may lie a few pages higher.
    if (const auto place =
            type == elf::reloc::kRelative64 ? program.place_of(addend) : std::nullopt) {
      facts.emplace_back(offset, type, program.section(place->section).name, place->offset);
      continue;
    }
    const elf::Symbol& symbol = object.symbols[index];
    facts.emplace_back(offset, type,
                       symbol.type == STT_SECTION ? section_name(object, symbol) : symbol.name,
                       addend);
  }
  std::ranges::sort(facts);
  return facts;
}

auto symbol_facts(const elf::Object& object) {
  std::vector<
      std::tuple<std::string_view, std::string_view, uint64_t, uint64_t, uint8_t, uint8_t, uint8_t>>
      facts;
  for (const elf::Symbol& symbol : object.symbols) {
    if (symbol.binding == STB_LOCAL) continue;
    facts.emplace_back(symbol.name, section_name(object, symbol), symbol.value, symbol.size,
                       symbol.binding, symbol.type, symbol.other);
  }
  std::ranges::sort(facts);
  return facts;
}

/// Throws Error at the first difference.
void compare(const Program& original, const Program& rebuilt) {
  const elf::Object& got = rebuilt.object();
  const elf::Object& want = original.object();
  if (std::tie(want.type, want.os_abi, want.abi_version, want.flags) !=
      std::tie(got.type, got.os_abi, got.abi_version, got.flags)) {
    fail("the ELF header differs");
  }
  const std::vector<const elf::Section*> wanted = loaded_sections(original, want);
  const std::vector<const elf::Section*> gotten = loaded_sections(original, got);
  if (!std::ranges::equal(wanted, gotten, {}, &elf::Section::name, &elf::Section::name)) {
    fail("it has other sections");
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    const elf::Section& left = *wanted[i];
    const elf::Section& right = *gotten[i];
    if (std::tie(left.type, left.flags, left.size) !=
        std::tie(right.type, right.flags, right.size)) {
      fail("the type, flags or size of {} differ", left.name);
    }
    if (!std::ranges::equal(left.data, right.data)) {
      const auto at = std::ranges::mismatch(left.data, right.data).in1 - left.data.begin();
      fail("the byte at {}+{:#x} differs", left.name, at);
    }
    if (relocation_facts(original, left) != relocation_facts(rebuilt, right)) {
      fail("the relocations of {} differ", left.name);
    }
  }
  if (symbol_facts(want) != symbol_facts(got)) fail("the global symbols differ");
}

/// Gives an abridged source the bytes of its passages.
class PassageDirective : public assemble::Extension {
 public:
  explicit PassageDirective(assemble::Assembler& as) : as_(as) {
    as.add_directive(kPassageDirective, [this](Cursor&) { emit_next(); });
  }

  void supply(std::span<const Passage> passages) { passages_ = passages; }

 private:
  void emit_next() {
    if (passages_.empty()) fail("there is no such passage");
    const auto& [bytes, target] = passages_.front();
    passages_ = passages_.subspan(1);
    if (target && !target->encodes_like(as_.target())) fail("the passage is for another target");
    if (!target) as_.output().claim(bytes.size(), as_.statement());  // Its text may use .zero.
    as_.output().emit(bytes);
  }

  assemble::Assembler& as_;
  std::span<const Passage> passages_;
};

elf::Object assemble_again(const Program& original, std::string_view source,
                           std::span<const Passage> passages = {}) {
  if (asks_for_much_padding(original.object())) fail("its alignments are too large to try that");
  assemble::Options options;
  options.features = features_to_rebuild(original);
  options.warnings = assemble::Warnings::Ignore;
  assemble::Result result = assemble::assemble(
      InputFile::copy_of("source", source), options, [&](assemble::Assembler& assembler) {
        if (!passages.empty()) assembler.install<PassageDirective>().supply(passages);
      });
  if (!result.succeeded) fail("{}", result.diagnostics.at(0).message);
  return std::move(result.object);
}

/// If the abridged source is refused, the whole text decides.
elf::Object assemble_draft(const Program& original, const Draft& draft,
                           const std::string& ending) try {
  if (ending.empty()) return assemble_again(original, draft.abridged, draft.passages);
  return assemble_again(original, draft.abridged + ending, draft.passages);
} catch (const Error&) {
  return assemble_again(original, draft.text + ending);
}

Bytes finish(const Program& original, const elf::Object& object, link::Hints hints = {}) {
  if (!original.is_linked()) return elf::write_object(object);
  const link::Input input{"source", &object};
  return link::link({&input, 1}, {.max_padding = kMostPadding, .hints = std::move(hints)});
}

bool lacks_debug_sections(const Program& original, const elf::Object& object) {
  const auto has_any = [](const elf::Object& file) {
    return std::ranges::any_of(file.sections, is_debug);
  };
  return has_any(original.object()) && !has_any(object);
}

/// Nothing unless stating the order of its tables gives the very same file.
std::optional<link::Hints> find_order_hints(const Program& original, const elf::Object& object) {
  for (const auto make_hints : {section_hints, symbol_hints}) {
    link::Hints hints = make_hints(original);
    if (std::ranges::equal(finish(original, object, hints), original.file())) return hints;
  }
  return std::nullopt;
}

}  // namespace

std::string_view features_to_rebuild(const Program& program) {
  const Target& target = program.target();
  if (target.true16 == Target(*target.processor).true16) return "";
  return target.true16 ? "+real-true16" : "-real-true16";
}

Proof prove(const Program& original, const Draft& draft, const std::string& ending) {
  Proof proof;
  try {
    proof.hints = option_hints(original);
    const elf::Object object = assemble_draft(original, draft, ending);
    const Bytes file = finish(original, object, proof.hints);
    if (std::ranges::equal(file, original.file())) return proof;
    if (original.is_linked() && !original.file().empty() &&
        !lacks_debug_sections(original, object)) {
      if (auto hints = find_order_hints(original, object)) return {.hints = std::move(*hints)};
    }
    compare(original, Program::read(file));
  } catch (const Error& error) {
    proof.fault = printable(error.what());
  }
  return proof;
}

std::optional<std::string> find_rebuild_fault(const Program& original,
                                              std::string_view source) try {
  const Bytes file = finish(original, assemble_again(original, source));
  compare(original, Program::read(file));
  return std::nullopt;
} catch (const Error& error) {
  return printable(error.what());
}

}  // namespace wavesmith::disassemble
