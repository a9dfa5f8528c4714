#include "lsp/protocol.h"

#include <algorithm>
#include <charconv>

#include "syntax/cursor.h"

namespace wavesmith::lsp {
namespace {

constexpr std::string_view kFileScheme = "file:";

[[noreturn]] void refuse(std::string_view path, std::string_view wanted) {
  throw ProtocolError(ErrorCode::InvalidParams, strformat("'{}' must be {}", path, wanted));
}

uint32_t count_at(const Json& json, std::string_view path) {
  const Json& value = member(json, path);
  if (!value.is_number_unsigned()) refuse(path, "a number that is not negative");
  return static_cast<uint32_t>(std::min<uint64_t>(value.get<uint64_t>(), UINT32_MAX));
}

Words words_of(const Json& list) {
  Words words;
  for (const Json& word : list) {
    if (word.is_string()) words.push_back(word.get<std::string>());
  }
  return words;
}

}  // namespace

const Json& member(const Json& json, std::string_view path) {
  static const Json nothing;
  const std::string key(path.substr(0, path.find('/')));
  const auto found = json.find(key);
  if (found == json.end()) return nothing;
  return key.size() == path.size() ? *found : member(*found, path.substr(key.size() + 1));
}

const std::string& string_at(const Json& json, std::string_view path) {
  const Json& value = member(json, path);
  if (!value.is_string()) refuse(path, "a string");
  return value.get_ref<const std::string&>();
}

const Json& array_at(const Json& json, std::string_view path) {
  const Json& value = member(json, path);
  if (!value.is_array()) refuse(path, "an array");
  return value;
}

std::string path_of(const std::string& uri) {
  if (!uri.starts_with(kFileScheme)) return uri;
  std::string_view rest = std::string_view(uri).substr(kFileScheme.size());
  if (rest.starts_with("//")) rest.remove_prefix(std::min(rest.find('/', 2), rest.size()));
  std::string path;
  for (size_t at = 0; at < rest.size(); ++at) {
    uint8_t byte = 0;
    const char* digits = rest.data() + at + 1;
    const bool is_escape = rest[at] == '%' && at + 2 < rest.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(byte) : rest[at];
    if (is_escape) at += 2;
  }
  return canonical_path(path, "/");
}

CompileCommands read_compile_commands(const Text& file, const FlagSyntax& syntax) {
  const Json entries = Json::parse(file.contents(), nullptr, false);
  CompileCommands commands;
  if (!entries.is_array()) return commands;
  for (const Json& entry : entries) {
    if (!member(entry, "file").is_string()) continue;
    const bool has_directory = member(entry, "directory").is_string();
    CompileCommand command{
        canonical_path(has_directory ? string_at(entry, "directory") : ".", folder_of(file.path())),
        member(entry, "command").is_string() ? syntax.split(string_at(entry, "command"))
                                             : words_of(member(entry, "arguments"))};
    commands.emplace(canonical_path(string_at(entry, "file"), command.directory), command);
  }
  return commands;
}

Settings read_settings(const Json& json, const FlagSyntax& syntax) {
  const Json& own = member(json, "wavesmith").is_object() ? member(json, "wavesmith") : json;
  Settings settings;
  if (member(own, "mcpu").is_string() && !string_at(own, "mcpu").empty()) {
    settings.flags = {"-mcpu=" + string_at(own, "mcpu")};
  }
  const Words flags = member(own, "flags").is_string() ? syntax.split(string_at(own, "flags"))
                                                       : words_of(member(own, "flags"));
  settings.flags.insert(settings.flags.end(), flags.begin(), flags.end());
  if (member(own, "compileCommands").is_string()) {
    settings.compile_commands = string_at(own, "compileCommands");
  }
  settings.inlay_hints = member(own, "inlayHints") != false;
  return settings;
}

Client::Client(Json capabilities) : capabilities_(std::move(capabilities)) {
  // The client lists them in the order of its preference.
  for (const std::string& name : words_of(member(capabilities_, "general/positionEncodings"))) {
    for (const Encoding encoding : {Encoding::Utf8, Encoding::Utf32, Encoding::Utf16}) {
      encoding_ = encoding;
      if (name == encoding_name()) return;
    }
  }
}

bool Client::can(std::string_view path) const {
  const Json& capability = member(capabilities_, path);
  return capability == true || capability.is_object();
}

bool Client::lists(std::string_view path, std::string_view value) const {
  return std::ranges::count(words_of(member(capabilities_, path)), value) != 0;
}

std::string_view Client::encoding_name() const {
  return encoding_ == Encoding::Utf8 ? "utf-8" : encoding_ == Encoding::Utf16 ? "utf-16" : "utf-32";
}

std::string Client::uri_of(const std::string& path) const {
  if (const auto open = documents.find(path); open != documents.end()) return open->second.uri;
  if (!path.starts_with('/')) return path;
  std::string uri = "file://";
  for (const char c : path) {
    const bool is_plain =
        is_letter(c) || is_digit(c) || std::string_view("-._~/").find(c) != uri.npos;
    uri += is_plain ? std::string(1, c) : strformat("%{:02X}", static_cast<uint8_t>(c));
  }
  return uri;
}

Position Client::position(const Text& text, const Json& json) const {
  const uint32_t number = count_at(json, "line");
  const uint32_t character = count_at(json, "character");
  if (number >= text.line_count()) return text.position_of(text.contents().size());
  uint32_t column = 0;
  while (column < text.line(number).size() &&
         width(text, {{number, 0}, {number, column + 1}}) <= character)
    ++column;
  return {number, column};
}

Range Client::range(const Text& text, const Json& json) const {
  const Position start = position(text, member(json, "start"));
  return {start, std::max(start, position(text, member(json, "end")))};
}

Json Client::to_json(const Text& text, Position position) const {
  Json json;
  json["line"] = position.line;
  json["character"] = width(text, {{position.line, 0}, position});
  return json;
}

Json Client::to_json(const Text& text, Range range) const {
  Json json;
  json["start"] = to_json(text, range.start);
  json["end"] = to_json(text, range.end);
  return json;
}

Json Client::location(const Place& place) const {
  Json json;
  json["uri"] = uri_of(place.text->path());
  json["range"] = to_json(*place.text, place.range);
  return json;
}

Json Client::diagnostic(const Finding& finding) const {
  constexpr int kError = 1;
  constexpr int kWarning = 2;
  constexpr int kUnnecessary = 1;
  Json json;
  json["range"] = to_json(*finding.place.text, finding.place.range);
  json["severity"] = finding.severity == Severity::Error ? kError : kWarning;
  json["code"] = finding.rule;
  json["source"] = "wavesmith";
  json["message"] = finding.message;
  if (finding.is_needless) json["tags"].push_back(kUnnecessary);
  for (const RelatedPlace& related : finding.related) {
    Json& entry = json["relatedInformation"].emplace_back();
    entry["location"] = location(related.place);
    entry["message"] = related.message;
  }
  return json;
}

Json Client::workspace_edit(std::span<const Edit> edits) const {
  Json json;
  Json& changes = json["changes"] = Json::object();
  for (const auto& [place, replacement] : edits) {
    Json& edit = changes[uri_of(place.text->path())].emplace_back();
    edit["range"] = to_json(*place.text, place.range);
    edit["newText"] = replacement;
  }
  return json;
}

Json Client::markup(const help::Page& page, std::string_view formats) const {
  const bool takes_markdown = lists(formats, "markdown");
  Json json;
  json["kind"] = takes_markdown ? "markdown" : "plaintext";
  json["value"] = takes_markdown ? page.markdown() : page.text();
  return json;
}

}  // namespace wavesmith::lsp
