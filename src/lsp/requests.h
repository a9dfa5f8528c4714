// The requests about a document, from their parameters to their results.
#pragma once

#include <span>

#include "lsp/protocol.h"
#include "lsp/workspace.h"

namespace wavesmith::lsp {

struct Request {
  const Client& client;
  Workspace& workspace;
  const View& view;
  const Json& parameters;
};

/// What an answer is put off for. Other messages are handled meanwhile.
enum class Needs : uint8_t {
  Nothing,
  TraceIfSoon,  ///< See Workspace::patience.
  Trace,
  Findings,
};

struct DocumentMethod {
  std::string_view name;
  Json (*answer)(const Request&);  ///< Throws Error.
  Needs needs = Needs::Nothing;
};

/// Null if there is no such method.
const DocumentMethod* find_document_method(std::string_view name);

Json server_capabilities(const Client& client);

/// completionItem/resolve: adds the item's page of help.
Json resolve_completion(const Client& client, const Json& item);

/// workspace/symbol
Json find_symbols(const Client& client, Workspace& workspace, const Json& parameters);

inline constexpr std::string_view kFixAllKind = "source.fixAll";

/// True if a request for code actions asks for this kind by name.
bool asks_for(const Json& parameters, std::string_view kind);

Json code_action(const Client& client, const Fix& fix, std::string_view kind);

}  // namespace wavesmith::lsp
