// The client's side of things: what it can do, how it names files, and how it counts columns.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "help/page.h"
#include "lsp/findings.h"
#include "support/error.h"

namespace wavesmith::lsp {

using Json = nlohmann::json;

enum class ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestFailed = -32803,
  ContentModified = -32801,
  RequestCancelled = -32800,
};

class ProtocolError : public Error {
 public:
  ProtocolError(ErrorCode code, const std::string& message) : Error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

/// The value at a path of keys such as "a/b/c"; null if there is none.
const Json& member(const Json& json, std::string_view path);

/// These two throw ProtocolError if there is no such value.
const std::string& string_at(const Json& json, std::string_view path);
const Json& array_at(const Json& json, std::string_view path);

/// The canonical path of a file's URI. Any other URI stands for itself.
std::string path_of(const std::string& uri);

/// From the object "wavesmith", or else from the value itself.
Settings read_settings(const Json& json, const FlagSyntax& syntax);

class Client {
 public:
  struct Document {
    std::string uri;
    int64_t version = 0;
  };

  Client() = default;
  explicit Client(Json capabilities);

  /// True if the capability at this path is true, or is an object.
  bool can(std::string_view path) const;

  /// True if the capability at this path is a list that has the value.
  bool lists(std::string_view path, std::string_view value) const;

  std::string_view encoding_name() const;

  /// As the client spelled it, for an open document.
  std::string uri_of(const std::string& path) const;

  // From the client. These throw ProtocolError.
  Position position(const Text& text, const Json& json) const;
  Range range(const Text& text, const Json& json) const;

  // To the client.
  uint32_t width(const Text& text, Range range) const { return text.width(range, encoding_); }
  Json to_json(const Text& text, Position position) const;
  Json to_json(const Text& text, Range range) const;
  Json location(const Place& place) const;
  Json diagnostic(const Finding& finding) const;
  Json workspace_edit(std::span<const Edit> edits) const;

  /// In Markdown if the list of formats at this path has it.
  Json markup(const help::Page& page, std::string_view formats) const;

  std::map<std::string, Document> documents;  ///< Those that are open, by path.

 private:
  Json capabilities_;
  Encoding encoding_ = Encoding::Utf16;
};

}  // namespace wavesmith::lsp
