#include "lsp/project.h"

#include <algorithm>
#include <set>

#include "lsp/index.h"
#include "support/error.h"

namespace wavesmith::lsp {
namespace {

constexpr std::string_view kDatabaseName = "compile_commands.json";
constexpr std::string_view kTargetDirective = ".amdgcn_target";

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// What follows "flags:" in a comment near the top, and its line.
std::pair<std::string_view, uint32_t> flags_comment(const Text& source) {
  constexpr uint32_t kLinesSearched = 50;
  constexpr std::string_view kMarker = "flags:";
  for (uint32_t number = 0; number < kLinesSearched; ++number) {
    const std::string_view line =
        without_leading(source.line(number).substr(source.first_column(number)), " \t");
    const std::string_view comment = without_leading(line, ";/#* \t");
    if (comment.size() == line.size() || !comment.starts_with(kMarker)) continue;
    const std::string_view flags = without_leading(comment.substr(kMarker.size()), " \t");
    if (flags.starts_with('-')) return {flags.substr(0, flags.rfind("*/")), number};
  }
  return {};
}

/// The target ID of the only .amdgcn_target in the text; empty if there are none or several.
std::string_view target_named_in(const Text& text) {
  std::string_view id;
  const std::string_view contents = text.contents();
  for (size_t at = 0; (at = contents.find(kTargetDirective, at)) != contents.npos; ++at) {
    const Position position = text.position_of(at);
    const Range statement = text.statement(position.line);
    if (statement.start != position) {
      at = text.offset_of({position.line, UINT32_MAX}) - 1;
      continue;
    }
    const std::string_view line = text.line(position.line);
    const size_t start = line.find("gfx", position.column);
    if (!id.empty() || start == line.npos) return {};
    id = line.substr(start, line.find('"', start) - start);
  }
  return id;
}

/// A response file is opened by the parser, which knows no directory.
void append_flags(const Words& more, const std::string& directory, Words& words) {
  for (const std::string& word : more) {
    words.push_back(word.starts_with('@') ? '@' + canonical_path(word.substr(1), directory) : word);
  }
}

}  // namespace

const CompileCommand* Project::command_in(const std::string& database, const std::string& source) {
  const SharedText file = files.find(database);
  if (!file) return nullptr;
  Database& known = databases_[database];
  if (known.file != file) known = {file, read_compile_commands(*file, syntax_)};
  const auto found = known.commands.find(source);
  return found == known.commands.end() ? nullptr : &found->second;
}

const CompileCommand* Project::command_for(const std::string& source) {
  if (!settings.compile_commands.empty()) {
    const std::string path =
        canonical_path(settings.compile_commands, folders.empty() ? "" : folders[0]);
    return command_in(path.ends_with(".json") ? path : strformat("{}/{}", path, kDatabaseName),
                      source);
  }
  Words places;
  for (std::string folder = folder_of(source); folder.size() > 1; folder = folder_of(folder)) {
    places.push_back(folder);
  }
  places.insert(places.end(), folders.begin(), folders.end());
  for (const std::string& place : places) {
    for (const char* below : {"", "build/"}) {
      const std::string path = strformat("{}/{}{}", place, below, kDatabaseName);
      if (const CompileCommand* command = command_in(path, source)) return command;
    }
  }
  return nullptr;
}

/// A relative directory may be meant from the build's, from the source's or from the client's.
void Project::settle_directories(const Text& source, Flags& flags) const {
  Words bases{flags.directory, folder_of(source.path())};
  bases.insert(bases.end(), folders.begin(), folders.end());
  std::erase(bases, "");
  cpp::Options& cpp = flags.assembly.c_preprocessor;
  for (Words* list : {&cpp.quote_directories, &cpp.directories, &cpp.system_directories}) {
    Words absolute;
    for (const std::string& directory : *list) {
      if (directory.starts_with('/')) absolute.push_back(directory);
      for (const std::string& base : bases) {
        const std::string path = canonical_path(directory, base);
        if (std::ranges::count(absolute, path) == 0) absolute.push_back(path);
      }
    }
    *list = std::move(absolute);
  }
  if (!flags.directory.empty()) flags.include_path = {flags.directory};
  flags.include_path.insert(flags.include_path.end(), cpp.directories.begin(),
                            cpp.directories.end());
  flags.include_path.insert(flags.include_path.end(), bases.begin(), bases.end());
}

Flags Project::flags_of(const Text& source) {
  const std::string folder = folder_of(source.path());
  const CompileCommand* command = command_for(source.path());
  const auto [comment, comment_line] = flags_comment(source);
  Words general = defaults_;
  append_flags(settings.flags, folders.empty() ? folder : folders[0], general);
  Words own;
  if (command != nullptr) append_flags(command->arguments, command->directory, own);
  append_flags(syntax_.split(comment), folder, own);
  Words all = general;
  all.insert(all.end(), own.begin(), own.end());

  Flags flags = syntax_.parse(all);
  // A compiler's command line has many flags that mean nothing here.
  std::erase_if(flags.refused, [&](const auto& refusal) {
    return command != nullptr && std::ranges::count(command->arguments, refusal.first) != 0;
  });
  // The processor of the settings is for sources that name none.
  if (flags.assembly.target && !syntax_.parse(own).assembly.target &&
      !target_named_in(source).empty()) {
    flags.assembly.target.reset();
  }
  flags.directory = command != nullptr ? command->directory : folder;
  flags.comment_line = comment_line;
  settle_directories(source, flags);
  return flags;
}

SharedText Project::find_include(const Flags& flags, const Text& includer, uint32_t token) {
  const Index& index = includer.index();
  const Token& path = index.tokens[token];
  const Token* head = index.head_before(path.range().start);
  Words directories = flags.include_path;
  if (head != nullptr && index.spelling(*head).starts_with('#')) {
    const cpp::Options& cpp = flags.assembly.c_preprocessor;
    directories = {folder_of(includer.path())};
    for (const Words* list : {&cpp.quote_directories, &cpp.directories, &cpp.system_directories}) {
      directories.insert(directories.end(), list->begin(), list->end());
    }
  }
  const std::string name(index.spelling(path));
  if (name.starts_with('/')) return files.find(canonical_path(name));
  for (const std::string& directory : directories) {
    if (SharedText text = files.find(canonical_path(name, directory))) return text;
  }
  return nullptr;
}

Unit Project::unit_of(const SharedText& source) {
  const Flags flags = flags_of(*source);
  Unit unit;
  const auto add = [&unit](const SharedText& text) {
    if (text && std::ranges::count(unit, text) == 0) unit.push_back(text);
  };
  add(source);
  for (const std::string& name : flags.assembly.c_preprocessor.forced_includes) {
    add(files.find(canonical_path(name, flags.directory)));
  }
  for (size_t done = 0; done < unit.size();) {  // It grows on the way.
    const Index& index = unit[done++]->index();
    std::set<std::string_view> seen;
    for (const uint32_t token : index.paths) {
      const Token* head = index.head_before(index.tokens[token].range().start);
      if (head == nullptr || index.spelling(*head) == ".incbin") continue;
      if (seen.insert(index.spelling(index.tokens[token])).second) {
        add(find_include(flags, index.text, token));
      }
    }
  }
  return unit;
}

std::vector<SharedText> Project::texts_near(const Text& text) {
  std::set<std::string> paths;
  for (const auto& [path, buffer] : files.buffers()) paths.insert(path);
  for (const std::string& folder : folders.empty() ? Words{folder_of(text.path())} : folders) {
    for (std::string& path : assembly_files_under(folder)) paths.insert(std::move(path));
  }
  std::vector<SharedText> texts;
  for (const std::string& path : paths) {
    if (SharedText found = files.find(path)) texts.push_back(std::move(found));
  }
  return texts;
}

SharedText Project::find_includer(const SharedText& text) {
  std::vector<SharedText> candidates;
  for (const auto& [path, buffer] : files.buffers()) candidates.push_back(buffer);
  if (!is_source_name(text->path()))
    std::ranges::copy(texts_near(*text), std::back_inserter(candidates));
  for (const SharedText& source : candidates) {
    if (source == text || !is_source_name(source->path()) || !source->may_include()) continue;
    if (std::ranges::count(unit_of(source), text) != 0) return source;
  }
  return nullptr;
}

std::optional<Target> stated_target(const Flags& flags, const Unit& unit) {
  if (flags.assembly.target) return flags.assembly.target;
  for (const SharedText& text : unit) {
    const std::string_view id = target_named_in(*text);
    if (id.empty()) continue;
    try {
      // Before code object v4, features follow a plus sign.
      Target target = Target::from_id(id.find(':') == id.npos ? id.substr(0, id.find('+')) : id);
      target.apply_features(flags.assembly.features);
      return target;
    } catch (const Error&) {
      return std::nullopt;  // The assembler reports it.
    }
  }
  return std::nullopt;
}

}  // namespace wavesmith::lsp
