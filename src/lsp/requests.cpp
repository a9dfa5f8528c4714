#include "lsp/requests.h"

#include <algorithm>

#include "lsp/completion.h"
#include "lsp/hover.h"
#include "lsp/names.h"
#include "lsp/outline.h"

namespace wavesmith::lsp {
namespace {

constexpr std::string_view kQuickFixKind = "quickfix";

Position position_of(const Request& request) {
  return request.client.position(*request.view.text, member(request.parameters, "position"));
}

Range range_of(const Request& request) {
  return request.client.range(*request.view.text, member(request.parameters, "range"));
}

const Token* token_of(const Request& request) {
  return request.view.index().token_at(position_of(request));
}

Json range_json(const Request& request, Range range) {
  return request.client.to_json(*request.view.text, range);
}

Json answer_hover(const Request& request) {
  const Token* token = token_of(request);
  const help::Page page = token == nullptr ? help::Page() : hover(request.view, *token);
  if (page.empty()) return nullptr;
  Json json;
  json["contents"] = request.client.markup(page, "textDocument/hover/contentFormat");
  json["range"] = range_json(request, token->range());
  return json;
}

/// As CompletionItemKind numbers them.
int item_kind(CandidateKind kind) {
  switch (kind) {
    case CandidateKind::Instruction:
    case CandidateKind::Macro: return 3;  // Function
    case CandidateKind::Register:
    case CandidateKind::Parameter: return 6;   // Variable
    case CandidateKind::Modifier: return 10;   // Property
    case CandidateKind::Directive: return 14;  // Keyword
    case CandidateKind::Label: return 18;      // Reference
    case CandidateKind::Value:
    case CandidateKind::Constant: break;
  }
  return 12;  // Value
}

Json answer_completion(const Request& request) {
  const Completion completion = complete(request.view, position_of(request));
  const Json range = range_json(request, completion.replaced);
  const std::optional<Target>& target = request.view.target;
  Json items = Json::array();
  for (const Candidate& candidate : completion.candidates) {
    Json& item = items.emplace_back();
    item["label"] = candidate.label;
    item["kind"] = item_kind(candidate.kind);
    if (!candidate.detail.empty()) item["detail"] = candidate.detail;
    // A client may take a word to start after one of these, so it is told what the item replaces.
    if (candidate.label.find_first_of(".$?") != std::string::npos) {
      item["textEdit"]["range"] = range;
      item["textEdit"]["newText"] = candidate.label;
    }
    if (candidate.kind <= CandidateKind::Directive) {
      item["data"] =
          target ? strformat("{}/{}", target->wave_size(), target->processor->name()) : "";
    }
  }
  Json json;
  json["isIncomplete"] = false;
  json["items"] = std::move(items);
  return json;
}

Json locations(const Request& request, std::span<const Mention> mentions) {
  Json json = Json::array();
  for (const Mention& mention : mentions) json.push_back(request.client.location(mention.place));
  return json;
}

Json answer_definition(const Request& request) {
  const Token* token = token_of(request);
  if (token == nullptr) return nullptr;
  const View& view = request.view;
  if (token->kind != TokenKind::Path) return locations(request, definitions_of(view, *token));
  Project& project = request.workspace.project;
  const auto number = static_cast<uint32_t>(token - view.index().tokens.data());
  const SharedText file = project.find_include(project.flags_of(*view.unit[0]), *view.text, number);
  return file ? locations(request, std::vector<Mention>{{{file}}}) : Json();
}

Json answer_references(const Request& request) {
  const Token* token = token_of(request);
  if (token == nullptr) return nullptr;
  std::vector<Mention> found = mentions_everywhere(request.workspace.project, request.view, *token);
  if (member(request.parameters, "context/includeDeclaration") == false) {
    std::erase_if(found, [](const Mention& each) { return each.defines != Definition::None; });
  }
  return locations(request, found);
}

Json answer_highlights(const Request& request) {
  constexpr int kRead = 2;
  constexpr int kWrite = 3;
  const Token* token = token_of(request);
  if (token == nullptr) return nullptr;
  Json json = Json::array();
  for (const Mention& mention : mentions_of(request.view, *token)) {
    if (mention.place.text != request.view.text) continue;
    Json& highlight = json.emplace_back();
    highlight["range"] = range_json(request, mention.place.range);
    highlight["kind"] = mention.defines == Definition::None ? kRead : kWrite;
  }
  return json;
}

Json answer_prepare_rename(const Request& request) {
  const Token* token = token_of(request);
  if (token == nullptr || mentions_of(request.view, *token).empty()) return nullptr;
  return range_json(request, renamed_range(request.view, *token));
}

Json answer_rename(const Request& request) {
  const std::string& name = string_at(request.parameters, "newName");
  const Token* token = token_of(request);
  if (token == nullptr) fail("there is no name here");
  return request.client.workspace_edit(
      rename(request.workspace.project, request.view, *token, name));
}

/// As SymbolKind numbers them.
int symbol_kind(Definition definition) {
  switch (definition) {
    case Definition::Macro:
    case Definition::CMacro: return 6;     // Method
    case Definition::Label: return 8;      // Field
    case Definition::Function: return 12;  // Function
    case Definition::Constant: return 14;  // Constant
    default: return 13;                    // Variable
  }
}

Json document_symbols(const Request& request, std::span<const OutlineEntry> entries) {
  Json json = Json::array();
  for (const OutlineEntry& entry : entries) {
    Json& symbol = json.emplace_back();
    symbol["name"] = entry.name;
    symbol["kind"] = symbol_kind(entry.kind);
    if (is_macro(entry.kind)) symbol["detail"] = "macro";
    symbol["range"] = range_json(request, entry.extent);
    symbol["selectionRange"] = range_json(request, entry.name_range);
    if (!entry.children.empty()) symbol["children"] = document_symbols(request, entry.children);
  }
  return json;
}

/// The older, flat form. It adds those whose names hold `part`, which is in lower case.
void add_symbol_information(const Client& client, const SharedText& text, std::string_view part,
                            Json& list) {
  const auto add = [&](const OutlineEntry& entry, std::string_view container) {
    if (help::lower_case(entry.name).find(part) == part.npos) return;
    Json& symbol = list.emplace_back();
    symbol["name"] = entry.name;
    symbol["kind"] = symbol_kind(entry.kind);
    symbol["location"] = client.location({text, entry.extent});
    if (!container.empty()) symbol["containerName"] = container;
  };
  for (const OutlineEntry& entry : outline_of(*text)) {
    add(entry, "");
    for (const OutlineEntry& child : entry.children) add(child, entry.name);
  }
}

Json answer_symbols(const Request& request) {
  if (request.client.can("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport")) {
    return document_symbols(request, outline_of(*request.view.text));
  }
  Json json = Json::array();
  add_symbol_information(request.client, request.view.text, "", json);
  return json;
}

Json answer_folding(const Request& request) {
  Json json = Json::array();
  for (const Block& block : request.view.index().blocks) {
    if (block.last_line < block.first_line + 2) continue;
    Json& range = json.emplace_back();
    range["startLine"] = block.first_line;
    range["endLine"] = block.last_line - 1;
  }
  return json;
}

// The types are in the order of Colour, whose last three are all variables.
constexpr std::string_view kTokenTypes[] = {"comment",  "string",  "number", "keyword",
                                            "function", "macro",   "label",  "parameter",
                                            "property", "variable"};
constexpr std::string_view kTokenModifiers[] = {"declaration", "readonly", "defaultLibrary"};

Json semantic_tokens(const Request& request, Range range) {
  const Text& text = *request.view.text;
  std::vector<uint32_t> data;
  Position last;
  for (const auto& [token, colour] : colours_of(request.view, range)) {
    const Position from = token->line == last.line ? last : Position{token->line, 0};
    const bool is_built_in = colour == Colour::Instruction || colour == Colour::Register;
    data.insert(data.end(),
                {token->line - last.line, request.client.width(text, {from, token->range().start}),
                 request.client.width(text, token->range()),
                 static_cast<uint32_t>(std::min(colour, Colour::Constant)),
                 (token->defines != Definition::None ? 1U : 0) |
                     (colour == Colour::Constant ? 2U : 0) | (is_built_in ? 4U : 0)});
    last = token->range().start;
  }
  Json json;
  json["data"] = data;
  return json;
}

Json answer_all_tokens(const Request& request) {
  return semantic_tokens(request, {{}, {kNone, 0}});
}

Json answer_some_tokens(const Request& request) {
  return semantic_tokens(request, range_of(request));
}

Json answer_hints(const Request& request) {
  Json json = Json::array();
  if (!request.workspace.project.settings.inlay_hints) return json;
  for (const Hint& hint : live_register_hints(request.view, range_of(request))) {
    Json& entry = json.emplace_back();
    entry["position"] = request.client.to_json(*request.view.text, hint.position);
    entry["label"] = hint.label;
    entry["paddingLeft"] = true;
  }
  return json;
}

Json answer_code_actions(const Request& request) {
  const Range range = range_of(request);
  Json json = Json::array();
  const bool is_filtered = member(request.parameters, "context/only").is_array();
  if (is_filtered && !asks_for(request.parameters, kQuickFixKind)) return json;
  for (const Finding* finding : request.workspace.findings_in(request.view.text->path())) {
    const uint32_t line = finding->place.range.start.line;
    if (line < range.start.line || line > range.end.line) continue;
    for (const Fix& fix : fixes_for(*finding)) {
      Json& action = json.emplace_back(code_action(request.client, fix, kQuickFixKind));
      action["diagnostics"].push_back(request.client.diagnostic(*finding));
    }
  }
  return json;
}

constexpr DocumentMethod kMethods[] = {
    {"textDocument/hover", answer_hover, Needs::TraceIfSoon},
    {"textDocument/completion", answer_completion},
    {"textDocument/definition", answer_definition, Needs::TraceIfSoon},
    {"textDocument/references", answer_references},
    {"textDocument/documentHighlight", answer_highlights},
    {"textDocument/prepareRename", answer_prepare_rename, Needs::TraceIfSoon},
    {"textDocument/rename", answer_rename, Needs::TraceIfSoon},
    {"textDocument/documentSymbol", answer_symbols},
    {"textDocument/foldingRange", answer_folding},
    {"textDocument/semanticTokens/full", answer_all_tokens, Needs::TraceIfSoon},
    {"textDocument/semanticTokens/range", answer_some_tokens, Needs::TraceIfSoon},
    {"textDocument/inlayHint", answer_hints, Needs::Trace},
    {"textDocument/codeAction", answer_code_actions, Needs::Findings},
};

constexpr std::string_view kCapabilities = R"({
  "textDocumentSync": {"openClose": true, "change": 2, "save": {"includeText": false}},
  "hoverProvider": true,
  "completionProvider": {"triggerCharacters": [".", "\\"], "resolveProvider": true},
  "definitionProvider": true,
  "referencesProvider": true,
  "documentHighlightProvider": true,
  "renameProvider": true,
  "documentSymbolProvider": true,
  "workspaceSymbolProvider": true,
  "foldingRangeProvider": true,
  "semanticTokensProvider": {"full": true, "range": true},
  "inlayHintProvider": true,
  "codeActionProvider": true,
  "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
})";

}  // namespace

const DocumentMethod* find_document_method(std::string_view name) {
  const auto* found = std::ranges::find(kMethods, name, &DocumentMethod::name);
  return found == std::end(kMethods) ? nullptr : found;
}

Json server_capabilities(const Client& client) {
  Json json = Json::parse(kCapabilities);
  json["positionEncoding"] = client.encoding_name();
  Json& legend = json["semanticTokensProvider"]["legend"];
  for (const std::string_view type : kTokenTypes) legend["tokenTypes"].push_back(type);
  for (const std::string_view name : kTokenModifiers) legend["tokenModifiers"].push_back(name);
  if (client.can("textDocument/rename/prepareSupport")) {
    json["renameProvider"] = Json::object({{"prepareProvider", true}});
  }
  if (client.can("textDocument/codeAction/codeActionLiteralSupport")) {
    json["codeActionProvider"] =
        Json::object({{"codeActionKinds", Json::array({kQuickFixKind, kFixAllKind})}});
  }
  return json;
}

Json resolve_completion(const Client& client, const Json& item) {
  Json resolved = item;
  const std::string& label = string_at(item, "label");
  if (!member(item, "data").is_string()) return resolved;
  const std::string& data = string_at(item, "data");
  std::optional<Target> target;
  if (const Processor* processor = find_processor(data.substr(data.find('/') + 1))) {
    target.emplace(*processor);
    target->wave32 = processor->has(Feature::Wave32) &&
                     (data.starts_with("32") || !processor->has(Feature::Wave64));
  }
  resolved["documentation"] = client.markup(
      manual_page(label, target), "textDocument/completion/completionItem/documentationFormat");
  return resolved;
}

Json find_symbols(const Client& client, Workspace& workspace, const Json& parameters) {
  const std::string part = help::lower_case(string_at(parameters, "query"));
  std::set<SharedText> texts;
  for (const auto& [path, document] : client.documents) {
    const View view = workspace.view_of(path);
    texts.insert(view.unit.begin(), view.unit.end());
  }
  Json json = Json::array();
  for (const SharedText& text : texts) add_symbol_information(client, text, part, json);
  return json;
}

bool asks_for(const Json& parameters, std::string_view kind) {
  for (const Json& wanted : member(parameters, "context/only")) {
    if (!wanted.is_string()) continue;
    const auto& name = wanted.get_ref<const std::string&>();
    if (kind == name || kind.starts_with(name + '.')) return true;
  }
  return false;
}

Json code_action(const Client& client, const Fix& fix, std::string_view kind) {
  Json json;
  json["title"] = fix.title;
  json["kind"] = kind;
  if (fix.is_preferred) json["isPreferred"] = true;
  json["edit"] = client.workspace_edit({&fix.edit, 1});
  return json;
}

}  // namespace wavesmith::lsp
