#include "lsp/build.h"

#include <algorithm>

#include "lsp/index.h"
#include "syntax/cursor.h"

namespace wavesmith::lsp {
namespace {

/// It keeps the distance between the instructions around a bad one, so that no hazard appears.
constexpr std::string_view kStandIn = "s_nop 0";

/// Not a directive, an assignment or a key of YAML.
bool looks_like_instruction(const Text& text, uint32_t line) {
  const std::string_view code = text.spelling(text.statement(line));
  const size_t word_end = std::min(code.find_first_of(" \t=:"), code.size());
  const size_t next = code.find_first_not_of(" \t", word_end);
  return !code.empty() && is_letter(code[0]) &&
         (next == code.npos || (code[next] != '=' && code[next] != ':'));
}

/// A descriptor or metadata is of no use in part. kNone if the line is in neither.
uint32_t data_block_at(const Index& index, uint32_t line) {
  uint32_t block = index.block_at(line);
  while (block != kNone && index.blocks[block].kind < BlockKind::Descriptor) {
    block = index.blocks[block].parent;
  }
  return block;
}

}  // namespace

Build::Build(Job job) : job_(std::move(job)) {
  texts_[job_.source->path()] = job_.source;
  assemble::Options& options = job_.flags.assembly;
  options.empty_source = assemble::EmptySource::Allowed;
  options.c_preprocessor.open = [this](const std::string& path) {
    return open(canonical_path(path, job_.flags.directory));
  };
  options.read_include = [this](const std::string& name) -> std::optional<InputFile> {
    if (name.starts_with('/')) return open(canonical_path(name));
    for (const std::string& directory : job_.flags.include_path) {
      if (std::optional<InputFile> file = open(canonical_path(name, directory))) return file;
    }
    return std::nullopt;
  };
}

std::optional<InputFile> Build::open(const std::string& path) {
  sought_.insert(path);
  if (!texts_.contains(path)) {
    SharedText found = job_.files.find(path);
    if (!found) return std::nullopt;
    texts_[path] = std::move(found);
  }
  return without_bad_lines(*texts_[path]);
}

InputFile Build::without_bad_lines(const Text& text) const {
  const auto replacements = replacements_.find(text.path());
  if (replacements == replacements_.end()) return text.file();
  std::string contents;
  size_t done = 0;
  for (const auto& [line, replacement] : replacements->second) {
    const Range statement = text.statement(line);
    // A label goes too, since it may be what is wrong; but not the end of a comment.
    const bool is_whole = replacement.empty() &&
                          text.spelling({{line, 0}, statement.start}).find("*/") == contents.npos;
    const size_t start = text.offset_of(is_whole ? Position{line} : statement.start);
    contents.append(text.contents().substr(done, start - done)).append(replacement);
    done = text.offset_of(statement.end);
  }
  return InputFile::copy_of(text.path(), contents.append(text.contents().substr(done)));
}

SharedText Build::text_of(const Remark& place) const {
  const auto found = texts_.find(place.file);
  return found != texts_.end() && place.line <= found->second->line_count() ? found->second
                                                                            : nullptr;
}

bool Build::set_aside(const Text& text, uint32_t line, const Replacements& earlier) {
  Replacements& replacements = replacements_[text.path()];
  const auto before = earlier.find(line);
  if (before == earlier.end() && looks_like_instruction(text, line)) {
    replacements.emplace(line, kStandIn);
    return true;
  }
  if (before != earlier.end() && before->second.empty()) return false;
  if (const auto now = replacements.find(line); now != replacements.end() && now->second.empty()) {
    return true;
  }
  lacks_only_instructions_ = false;
  replacements[line] = "";
  if (const uint32_t data = data_block_at(text.index(), line); data != kNone) {
    const Block& block = text.index().blocks[data];
    for (uint32_t each = block.first_line; each <= block.last_line; ++each) replacements[each] = "";
  }
  return true;
}

bool Build::set_aside(std::span<const Diagnostic> diagnostics) {
  // Setting a directive aside can make others wrong, as an .if does its .endif.
  constexpr unsigned kMostAttempts = 5;
  if (++attempts_ == kMostAttempts) return false;
  std::map<std::string, Replacements> earlier = replacements_;
  bool has_changed = false;
  for (const Diagnostic& diagnostic : diagnostics) {
    const SharedText text = text_of(diagnostic);
    if (diagnostic.severity != Severity::Error || !text || diagnostic.line == 0) continue;
    has_changed |= set_aside(*text, diagnostic.line - 1, earlier[text->path()]);
  }
  return has_changed;
}

bool Build::is_set_aside(const Remark& place) const {
  const auto found = replacements_.find(place.file);
  return found != replacements_.end() && found->second.contains(place.line - 1);
}

}  // namespace wavesmith::lsp
