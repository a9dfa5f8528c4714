// Applies fixes to the assembler's expanded text instead of the source, so that each line is at
// most one instruction.
#include <algorithm>

#include "assemble/assembler.h"
#include "check/allow_comments.h"
#include "check/source.h"
#include "cpp/preprocess.h"

namespace wavesmith::check {
namespace {

/// Text output drops comments, so this writes the "allow" comments back, each on the line before
/// its instruction.
class AllowWriter final : public assemble::Extension {
 public:
  explicit AllowWriter(assemble::Assembler& assembler) : assembler_(assembler) {
    assembler.watch(*this);
  }

  static std::string comment_start() { return strformat(" ; {}", cpp::kAllowMarker); }

  void on_instruction(const char* where, const ParsedInstruction& /*parsed*/) override {
    std::string list;
    for (const std::string& rule : rules_allowed_at(assembler_.sources(), assembler_.keep(where))) {
      list += (list.empty() ? "" : ", ") + rule;
    }
    if (!list.empty()) assembler_.listing()->line(comment_start() + list);
  }

 private:
  assemble::Assembler& assembler_;
};

/// Moves each of those comments to the end of the next line.
std::string with_comments_joined(std::string_view text) {
  const std::string start = AllowWriter::comment_start();
  std::string joined;
  std::string_view comment;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with(start)) {
      comment = line;
    } else {
      joined.append(line).append(comment) += '\n';
      comment = {};
    }
  }
  return joined;
}

/// Compares the sections that are loaded.
bool has_same_bytes(const elf::Object& left, const elf::Object& right) {
  const auto loaded = [](const elf::Object& object) {
    std::vector<std::pair<std::string_view, std::string_view>> sections;
    for (const elf::Section& section : object.sections) {
      if ((section.flags & SHF_ALLOC) == 0 || section.data.empty()) continue;
      sections.emplace_back(section.name, as_text(section.data));
    }
    std::ranges::sort(sections);
    return sections;
  };
  return loaded(left) == loaded(right);
}

}  // namespace

Repair fix_expanded(const InputFile& source, const assemble::Options& assembly,
                    const Options& options) {
  assemble::Result original = assemble::assemble(source, assembly);
  if (!original.succeeded) return {.outcome = {.assembly = std::move(original)}};

  assemble::Options to_text = assembly;
  to_text.product = assemble::Product::Text;
  const assemble::Result listing = assemble::assemble(
      source, to_text, [](assemble::Assembler& assembler) { assembler.install<AllowWriter>(); });
  const InputFile expanded = InputFile::copy_of(source.name(), with_comments_joined(listing.text));

  assemble::Options from_text = assembly;
  from_text.language = assemble::Language::Assembler;
  from_text.debug_source = false;
  from_text.warnings = assemble::Warnings::Ignore;  // The original source already gave them.
  const assemble::Result copy = assemble::assemble(expanded, from_text);
  if (!copy.succeeded || !has_same_bytes(original.object, copy.object)) {
    fail("{}: its expanded text does not assemble to the same bytes; fix it without expanding",
         source.name());
  }

  Repair repair = fix_source(expanded, from_text, options);
  assemble::Result& result = repair.outcome.assembly;
  if (result.succeeded) result.diagnostics = std::move(original.diagnostics);
  result.printed = std::move(original.printed);
  result.included = std::move(original.included);
  return repair;
}

}  // namespace wavesmith::check
