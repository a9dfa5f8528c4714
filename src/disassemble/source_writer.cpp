// A source is the target, the order of the exported symbols, the code, the other sections, and last
// the symbols that lie in no section.
#include "disassemble/source_writer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "disassemble/note_writer.h"
#include "disassemble/piece_writer.h"
#include "disassemble/rebuild.h"
#include "link/layout.h"
#include "support/parallel.h"
#include "support/pool.h"

namespace wavesmith::disassemble {
namespace {

/// Bytes of a file that are worth a thread's while.
constexpr uint64_t kBytesPerTask = 16 << 10;

/// Few files need more characters of source for each of their bytes.
constexpr uint64_t kTextPerByte = 8;

constexpr std::pair<char, uint64_t> kFlagLetters[] = {
    {'a', SHF_ALLOC}, {'w', SHF_WRITE},   {'x', SHF_EXECINSTR},
    {'M', SHF_MERGE}, {'S', SHF_STRINGS}, {'G', SHF_GROUP},
    {'T', SHF_TLS},   {'e', SHF_EXCLUDE}, {'o', SHF_LINK_ORDER}};

constexpr std::pair<uint32_t, std::string_view> kTypeNames[] = {{SHT_PROGBITS, "progbits"},
                                                                {SHT_NOBITS, "nobits"},
                                                                {SHT_NOTE, "note"},
                                                                {SHT_INIT_ARRAY, "init_array"},
                                                                {SHT_FINI_ARRAY, "fini_array"}};

std::string flags_text(uint64_t flags) {
  std::string letters;
  uint64_t unnamed = flags;
  for (const auto& [letter, flag] : kFlagLetters) {
    if ((flags & flag) != 0) letters += letter;
    unnamed &= ~flag;
  }
  return unnamed == 0 ? letters : strformat("{:#x}", flags);
}

std::string type_text(uint32_t type) {
  for (const auto& [number, name] : kTypeNames) {
    if (number == type) return std::string(name);
  }
  return strformat("{:#x}", type);
}

/// Empty macros by which other assemblers can pass over those of our directives that the text uses.
std::string stand_in_macros(std::string_view text) {
  std::string macros;
  const auto define = [&](std::string_view name) {
    const std::string use = strformat("\t{} ", name);
    if (memmem(text.data(), text.size(), use.data(), use.size()) == nullptr) return;
    macros += strformat("\t.macro {} operands:vararg\n\t.endm\n", name);
  };
  define(".wavesmith_encoding");
  define(".wavesmith_descriptor_bits");
  if (!macros.empty()) {
    macros += "\t.warning \"unused bits will differ; 'wavesmith dis --portable' keeps them\"\n";
  }
  define(".wavesmith_wave_size");
  return macros.empty() ? "" : "\t.ifndef .wavesmith\n" + macros + "\t.endif\n";
}

/// A piece, and the directives that must come before it.
struct Step {
  const Piece* piece;
  std::string opening;
};

class SourceWriter {
 public:
  explicit SourceWriter(const Outline& outline)
      : outline_(outline), program_(outline.program()), names_(outline.names()) {
    for (const elf::Group& group : program_.object().groups) {
      for (const uint32_t section : group.sections) groups_[section] = &group;
    }
  }

  Draft write(unsigned threads) {
    write_target();
    out_.flush();
    const size_t after_target = draft_.text.size();
    out_.put(switch_wave_size(program_.target()));
    if (program_.is_linked()) write_symbol_order();
    write_pieces(threads);
    write_other_symbols();
    out_.flush();
    const std::string macros = stand_in_macros(draft_.abridged);
    draft_.text.insert(after_target, macros);
    draft_.abridged.insert(after_target, macros);
    return std::move(draft_);
  }

 private:
  void write_target() {
    const object::Format& format = program_.format();
    const std::string target = object::target_string(format, program_.target());
    if (outline_.is_excerpt())
      out_.put("; Part of a code object: the chosen kernels, and what they use.\n");
    const std::string_view features = features_to_rebuild(program_);
    out_.print("; Assemble with: wavesmith as{}{}{} FILE -o OUT\n",
               program_.is_linked() ? "" : " -c", features.empty() ? "" : " -mattr=", features);
    for (const Piece& piece : outline_.pieces()) {
      const elf::Section& section = program_.section(piece.section);
      if (piece.start == piece.end && is_debug(section) && !outline_.includes(piece) &&
          !outline_.is_excerpt()) {
        out_.put("; Debug information is left out, since it would not follow edits.\n");
        break;
      }
    }
    if (format.os == object::Os::Hsa)
      out_.print("\t.amdhsa_code_object_version {}\n", format.version);
    out_.print("\t.amdgcn_target {}\n", wavesmith::quoted(target));
    const object::Identity named = object::parse_target_string(target, format.version);
    if (object::elf_flags(named.format, named.target) != program_.object().flags) {
      out_.print("\t.wavesmith_elf_flags {:#x}\n", program_.object().flags);
    }
    wave32_ = named.target.wave32;
  }

  /// In the order of their names in the file. That of .dynsym follows their hashes.
  std::vector<const elf::Symbol*> exported_symbols() const {
    std::vector<const elf::Symbol*> symbols;
    for (const elf::Symbol& symbol : program_.object().symbols) {
      if (symbol.binding != STB_LOCAL && !outline_.is_excerpt()) symbols.push_back(&symbol);
    }
    std::ranges::stable_sort(symbols, {},
                             [](const elf::Symbol* each) { return each->name.data(); });
    return symbols;
  }

  /// The linker orders its tables by where each symbol is first named.
  void write_symbol_order() {
    std::set<const elf::Symbol*> written;
    const auto declare = [&](const elf::Symbol& symbol) {
      if (!outline_.includes(symbol) || !written.insert(&symbol).second) return;
      if (written.size() == 1) out_.put("\n; The order of the linker's tables.\n");
      write_binding(outline_, symbol, out_);
    };
    const std::map<uint64_t, const elf::Symbol*>& got = outline_.references().got;
    std::set<const elf::Symbol*> in_got;
    for (const auto& [offset, symbol] : got) in_got.insert(symbol);
    auto entry = got.begin();
    for (const elf::Symbol* symbol : exported_symbols()) {
      while (in_got.contains(symbol) && !written.contains(symbol) && entry != got.end()) {
        declare(*entry++->second);
      }
      declare(*symbol);
    }
    for (; entry != got.end(); ++entry) declare(*entry->second);
  }

  std::string switch_wave_size(const Target& target) {
    if (std::exchange(wave32_, target.wave32) == target.wave32) return {};
    return strformat("\t.wavesmith_wave_size {}\n", target.wave_size());
  }

  std::string open_section(uint32_t index) {
    const elf::Section& section = program_.section(index);
    const auto group = groups_.find(index);
    const uint64_t flags = group != groups_.end() ? section.flags : section.flags & ~SHF_GROUP;
    const auto& [name, is_stand_in] = names_.of_section(index);
    std::string text =
        strformat("\n\t.section {},\"{}\",@{}", name, flags_text(flags), type_text(section.type));
    if ((flags & SHF_MERGE) != 0) text += strformat(",{}", section.entry_size);
    if ((flags & SHF_LINK_ORDER) != 0) {
      text += "," + (opened_.contains(section.link) ? names_.of_section(section.link).text : "0");
    }
    if ((flags & SHF_GROUP) != 0) {
      text += "," + names_.of(program_.object().symbols[group->second->signature]).text;
      if ((group->second->flags & GRP_COMDAT) != 0) text += ",comdat";
    }
    if (!section_names_.insert(section.name).second) text += strformat(",unique,{}", index);
    opened_.insert(index);
    text += '\n';
    if (is_stand_in) text += strformat("\t.wavesmith_section_name {}\n", quoted(section.name));
    if (section.alignment > 1)
      text += strformat("\t.p2align {}\n", std::countr_zero(section.alignment));
    if (is_debug(section) || section.name == ".eh_frame" || section.name == ".note.gnu.build-id") {
      text +=
          strformat("\t{}this describes the code as it was, and does not follow edits\n", kCaution);
    }
    return text;
  }

  /// Code comes first, since that is what people open the file for.
  std::vector<Step> plan_steps() {
    std::vector<Step> steps;
    for (const bool code : {true, false}) {
      for (const Piece& piece : outline_.pieces()) {
        if (is_code(program_.section(piece.section)) != code || !outline_.includes(piece)) continue;
        Step step{&piece, opened_.contains(piece.section) ? "" : open_section(piece.section)};
        if (piece.is_code && piece.start != piece.end) {
          step.opening += switch_wave_size(program_.target_at(piece.place()));
        }
        steps.push_back(std::move(step));
      }
    }
    return steps;
  }

  /// Memory that is reserved and never used costs nothing, but growing a string copies it.
  size_t likely_text_size(std::span<const Step> steps) const {
    size_t bytes = 0;
    for (const auto& [piece, opening] : steps) {
      if (!program_.section(piece->section).data.empty()) bytes += piece->end - piece->start;
    }
    return bytes * kTextPerByte;
  }

  void write_steps(std::span<const Step> steps, WriterMemory& memory, Draft& draft) const {
    draft.text.reserve(draft.text.size() + likely_text_size(steps));
    DraftStream out(draft);
    for (const auto& [piece, opening] : steps) {
      out.put(opening);
      if (!write_notes(outline_, *piece, out)) PieceWriter(outline_, *piece, memory, out).write();
    }
    out.finish();
  }

  void write_on_threads(std::span<const Step> steps, unsigned threads) {
    const auto batches = batches_of(
        steps, kBytesPerTask, [](const Step& step) { return step.piece->end - step.piece->start; });
    draft_.text.reserve(draft_.text.size() + likely_text_size(steps));
    Pool<WriterMemory> memories;
    run_in_order(batches.size(), threads, [&](size_t index) {
      return memories.with_one([&](WriterMemory& memory) -> Delivery {
        Draft part;
        write_steps(batches[index], memory, part);
        return [this, part = std::move(part)] { draft_.append(part); };
      });
    });
  }

  void write_pieces(unsigned threads) {
    out_.flush();
    const std::vector<Step> steps = plan_steps();
    if (threads != 1) return write_on_threads(steps, threads);
    WriterMemory memory;
    write_steps(steps, memory, draft_);
  }

  void write_other_symbols() {
    bool first = true;
    for (const elf::Symbol& symbol : program_.object().symbols) {
      const bool is_file = symbol.type == STT_FILE && !outline_.is_excerpt();
      if (symbol.in_section() || (!is_file && !outline_.includes(symbol))) continue;
      if (std::exchange(first, false)) out_.put("\n");
      is_file ? out_.print("\t.file {}\n", quoted(symbol.name)) : write_other_symbol(symbol);
    }
  }

  void write_other_symbol(const elf::Symbol& symbol) {
    const std::string& name = names_.of(symbol).text;
    write_attributes(outline_, symbol, out_);
    if (symbol.section == elf::kLdsSection) {
      return out_.print("\t.amdgpu_lds {}, {}, {}\n", name, symbol.size, symbol.value);
    }
    if (symbol.section == elf::kCommonSection) {
      return out_.print("\t.comm {}, {}, {}\n", name, symbol.size, std::countr_zero(symbol.value));
    }
    if (symbol.section == elf::kAbsoluteSection) {
      out_.print("\t.set {}, {}\n", name, static_cast<int64_t>(symbol.value));
    }
    if (symbol.size != 0) out_.print("\t.size {}, {}\n", name, symbol.size);
  }

  const Outline& outline_;
  const Program& program_;
  const Names& names_;
  Draft draft_;
  TextStream out_{[this](std::string_view part) { draft_.append(part); }};
  std::map<uint32_t, const elf::Group*> groups_;
  std::set<uint32_t> opened_;
  std::set<std::string_view> section_names_;
  bool wave32_ = false;  ///< What the assembler will be in after the text so far.
};

}  // namespace

Draft write_source(const Outline& outline, unsigned threads) {
  return SourceWriter(outline).write(threads);
}

std::string pinned_addresses(const Program& program) {
  const Names names(program);
  std::string text = "\n; The addresses that another linker chose.\n";
  for (uint32_t index = 1; index < program.object().sections.size(); ++index) {
    const elf::Section& section = program.section(index);
    if ((section.flags & SHF_ALLOC) == 0 || section.type == SHT_NOTE ||
        is_generated(program, section) || names.of_section(index).is_stand_in) {
      continue;
    }
    text +=
        strformat("\t.set {}, {:#x}\n",
                  symbol_text(std::string(link::kPinPrefix).append(section.name)), section.address);
  }
  return text;
}

}  // namespace wavesmith::disassemble
