#include "lsp/server.h"

#include <algorithm>
#include <deque>
#include <list>
#include <utility>

#include "lsp/document_texts.h"
#include "lsp/framing.h"
#include "lsp/requests.h"

namespace wavesmith::lsp {
namespace {

using namespace std::chrono_literals;

/// A script may send all its messages at once, and still expects its findings.
constexpr Clock::duration kPatienceAtShutdown = 500ms;

constexpr std::string_view kConfigurationId = "configuration";

/// What is not JSON gives a discarded value.
Json parse(std::string_view text) {
  SplitMessage split = split_off_texts(text);
  Json message = Json::parse(std::string_view(split.rest), nullptr, false);
  if (split.texts.empty() || !member(message, "params").is_object()) return message;
  const auto put_back = [&split](Json& holder) {
    if (!member(holder, "text").is_string()) return;
    const size_t number = std::strtoul(string_at(holder, "text").c_str(), nullptr, 10);
    if (number < split.texts.size()) holder["text"] = std::move(split.texts[number]);
  };
  for (Json& parameter : message["params"]) {
    put_back(parameter);  // The document that is opened,
    if (parameter.is_array())
      std::for_each(parameter.begin(), parameter.end(), put_back);  // or its changes.
  }
  return message;
}

/// Copying and writing JSON recurse, so a value that is sent back must not nest without bound.
bool is_shallow(const Json& json, unsigned levels = 16) {
  if (!json.is_structured()) return true;
  return levels > 0 && std::all_of(json.begin(), json.end(),
                                   [&](const Json& each) { return is_shallow(each, levels - 1); });
}

}  // namespace

class Server::Session {
 public:
  Session(Project project, std::string version, std::function<void()> wake)
      : version_(std::move(version)), workspace_(std::move(project), std::move(wake)) {}

  void receive(std::string_view bytes) {
    reader_.append(bytes);
    while (const std::optional<std::string_view> text = reader_.take())
      inbox_.push_back(parse(*text));
  }

  std::string advance() {
    while (!exit_status && !inbox_.empty() && !holds_shutdown()) {
      handle(inbox_.front());
      inbox_.pop_front();
    }
    catch_up();
    if (!exit_status && inbox_.empty() && has_input_ended) exit_status = status_now();
    return std::exchange(output_, {});
  }

  std::optional<Clock::time_point> deadline() const {
    std::optional<Clock::time_point> earliest;
    if (!inbox_.empty()) earliest = workspace_.is_busy() ? shutdown_at_ : Clock::now();
    for (const Postponed& request : postponed_) {
      if (request.method->needs != Needs::TraceIfSoon) continue;
      const Clock::time_point time = workspace_.patience(request.path);
      earliest = std::min(earliest.value_or(time), time);
    }
    return earliest;
  }

  bool has_input_ended = false;
  std::optional<int> exit_status;

 private:
  enum class Phase : uint8_t { New, Running, ShutDown };

  struct Postponed {
    Json id;
    const DocumentMethod* method;
    std::string path;
    Json parameters;
  };

  int status_now() const { return phase_ == Phase::ShutDown ? 0 : 1; }

  bool holds_shutdown() {
    if (member(inbox_.front(), "method") != "shutdown" || !workspace_.is_busy()) return false;
    if (!shutdown_at_) shutdown_at_ = Clock::now() + kPatienceAtShutdown;
    return Clock::now() < *shutdown_at_;
  }

  // Sending.

  void send(Json message) {
    message["jsonrpc"] = "2.0";
    output_ += framed(message.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  /// Without an ID it is a notification.
  void call(std::string_view method, Json parameters, std::string_view id = "") {
    Json message;
    if (!id.empty()) message["id"] = strformat("{} {}", id, ++calls_);
    message["method"] = method;
    if (!parameters.is_null()) message["params"] = std::move(parameters);
    send(std::move(message));
  }

  void reply(const Json& id, Json result) {
    Json message;
    message["id"] = id;
    message["result"] = std::move(result);
    send(std::move(message));
  }

  /// A notification has no ID and gets no reply, so its failure goes to the client's log.
  void refuse(const Json* id, ErrorCode code, std::string_view reason) {
    constexpr int kLogError = 1;
    Json details;
    details["message"] = reason;
    if (id == nullptr) {
      details["type"] = kLogError;
      return call("window/logMessage", std::move(details));
    }
    details["code"] = static_cast<int>(code);
    Json message;
    message["id"] = *id;
    message["error"] = std::move(details);
    send(std::move(message));
  }

  void attempt(const Json* id, const std::function<void()>& action) {
    try {
      action();
    } catch (const ProtocolError& error) {
      refuse(id, error.code(), error.what());
    } catch (const Error& error) {
      refuse(id, ErrorCode::RequestFailed, error.what());
    } catch (const std::exception& error) {
      refuse(id, ErrorCode::InternalError, error.what());
    }
  }

  void publish(const std::string& path) {
    Json parameters;
    Json& list = parameters["diagnostics"] = Json::array();
    for (const Finding* finding : workspace_.findings_in(path)) {
      list.push_back(client_.diagnostic(*finding));
    }
    const auto document = client_.documents.find(path);
    const bool is_open = document != client_.documents.end();
    const auto shown = shown_.find(path);
    if (!is_open && list.empty() && shown == shown_.end()) return;
    const std::string uri = is_open || shown == shown_.end() ? client_.uri_of(path) : shown->second;
    parameters["uri"] = uri;
    if (is_open) parameters["version"] = document->second.version;
    shown_.erase(path);
    if (is_open || !list.empty()) shown_[path] = uri;
    call("textDocument/publishDiagnostics", std::move(parameters));
  }

  // Receiving.

  void handle(Json& message) {
    const Json none;
    if (message.is_discarded()) return refuse(&none, ErrorCode::ParseError, "this is not JSON");
    const Json& id = member(message, "id");
    const bool has_id = id.is_number() || id.is_string();
    if (!member(message, "method").is_string()) {
      if (message.contains("result") || message.contains("error")) return take_response(message);
      return refuse(has_id ? &id : &none, ErrorCode::InvalidRequest, "the message has no method");
    }
    if (!has_id && message.contains("id")) {
      return refuse(&none, ErrorCode::InvalidRequest, "an ID must be a number or a string");
    }
    const std::string& method = string_at(message, "method");
    Json& parameters = message["params"];
    attempt(has_id ? &id : nullptr, [&] {
      has_id ? handle_request(id, method, parameters) : handle_notification(method, parameters);
    });
  }

  void handle_request(const Json& id, const std::string& method, Json& parameters) {
    if (phase_ == Phase::New) {
      if (method == "initialize") return reply(id, initialize(parameters));
      throw ProtocolError(ErrorCode::ServerNotInitialized, "'initialize' must come first");
    }
    if (phase_ == Phase::ShutDown || method == "initialize") {
      throw ProtocolError(ErrorCode::InvalidRequest, strformat("it is too late for '{}'", method));
    }
    if (method == "shutdown") {
      catch_up();
      answer_postponed(true);
      phase_ = Phase::ShutDown;
      return reply(id, nullptr);
    }
    if (method == "completionItem/resolve") {
      if (!is_shallow(parameters)) throw ProtocolError(ErrorCode::InvalidParams, "this is no item");
      return reply(id, resolve_completion(client_, parameters));
    }
    if (method == "workspace/symbol")
      return reply(id, find_symbols(client_, workspace_, parameters));
    const DocumentMethod* found = find_document_method(method);
    if (found == nullptr) {
      throw ProtocolError(ErrorCode::MethodNotFound, strformat("there is no method '{}'", method));
    }
    Postponed request{id, found, path_of(string_at(parameters, "textDocument/uri")),
                      std::move(parameters)};
    if (!client_.documents.contains(request.path)) return answer_for_closed_file(request);
    if (found->needs == Needs::Nothing) return answer(request);
    postponed_.push_back(std::move(request));
    catch_up();
  }

  void handle_notification(const std::string& method, const Json& parameters) {
    if (method == "exit") exit_status = status_now();
    if (phase_ != Phase::Running) return;
    if (method == "initialized") return start_watching();
    if (method == "$/cancelRequest") return cancel(member(parameters, "id"));
    if (method == "textDocument/didOpen") return open(member(parameters, "textDocument"));
    if (method == "textDocument/didChange") return change(parameters);
    if (method == "textDocument/didClose") return close(member(parameters, "textDocument"));
    if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      return workspace_.refresh();
    }
    if (method == "workspace/didChangeWorkspaceFolders") return change_folders(parameters);
    if (method != "workspace/didChangeConfiguration") return;
    const Json& settings = member(parameters, "settings");
    if (settings.is_object() && !settings.empty()) configure(settings);
    if (!settings.contains("wavesmith")) ask_for_settings();
  }

  void take_response(const Json& message) {
    const Json& id = member(message, "id");
    const Json& result = member(message, "result");
    const bool has_settings = id.is_string() &&
                              string_at(message, "id").starts_with(kConfigurationId) &&
                              result.is_array() && !result.empty() && result[0].is_object();
    if (has_settings && !result[0].empty()) configure(result[0]);
  }

  // Starting up, and settings.

  Json initialize(Json& parameters) {
    if (!parameters.is_object())
      throw ProtocolError(ErrorCode::InvalidParams, "expected an object");
    client_ = Client(std::move(parameters["capabilities"]));
    add_folders(member(parameters, "workspaceFolders"));
    Words& folders = workspace_.project.folders;
    if (folders.empty() && member(parameters, "rootUri").is_string()) {
      folders.push_back(path_of(string_at(parameters, "rootUri")));
    } else if (folders.empty() && member(parameters, "rootPath").is_string()) {
      folders.push_back(canonical_path(string_at(parameters, "rootPath")));
    }
    workspace_.project.settings = first_settings_ =
        read_settings(member(parameters, "initializationOptions"), workspace_.project.syntax());
    phase_ = Phase::Running;
    Json result;
    result["capabilities"] = server_capabilities(client_);
    result["serverInfo"]["name"] = "wavesmith";
    result["serverInfo"]["version"] = version_;
    return result;
  }

  void start_watching() {
    ask_for_settings();
    if (!client_.can("workspace/didChangeWatchedFiles/dynamicRegistration")) return;
    constexpr std::string_view kRegistration = R"({"registrations": [{
      "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": {"watchers": [
        {"globPattern": "**/compile_commands.json"}, {"globPattern": "**/*.{s,S,asm,inc,h}"}]}}]})";
    call("client/registerCapability", Json::parse(kRegistration), "registration");
  }

  void ask_for_settings() {
    if (!client_.can("workspace/configuration")) return;
    Json parameters;
    parameters["items"][0]["section"] = "wavesmith";
    call("workspace/configuration", std::move(parameters), kConfigurationId);
  }

  /// What the settings leave out stays as the client gave it at the start.
  void configure(const Json& json) {
    Settings settings = read_settings(json, workspace_.project.syntax());
    if (settings.flags.empty()) settings.flags = first_settings_.flags;
    if (settings.compile_commands.empty())
      settings.compile_commands = first_settings_.compile_commands;
    settings.inlay_hints &= first_settings_.inlay_hints;
    if (settings == workspace_.project.settings) return;
    workspace_.project.settings = std::move(settings);
    workspace_.refresh();
    if (client_.can("workspace/inlayHint/refreshSupport")) {
      call("workspace/inlayHint/refresh", nullptr, "refresh");
    }
  }

  void add_folders(const Json& list) {
    for (const Json& folder : list) {
      if (!member(folder, "uri").is_string()) continue;
      workspace_.project.folders.push_back(path_of(string_at(folder, "uri")));
    }
  }

  void change_folders(const Json& parameters) {
    for (const Json& folder : array_at(parameters, "event/removed")) {
      std::erase(workspace_.project.folders, path_of(string_at(folder, "uri")));
    }
    add_folders(array_at(parameters, "event/added"));
    workspace_.refresh();
  }

  // Documents.

  void set_text(const Json& document, const SharedText& text) {
    const Json& version = member(document, "version");
    client_.documents[text->path()] = {string_at(document, "uri"),
                                       version.is_number_integer() ? version.get<int64_t>() : 0};
    workspace_.set_text(text);
  }

  void open(const Json& document) {
    const std::string path = path_of(string_at(document, "uri"));
    answer_before_change(path);
    set_text(document, std::make_shared<Text>(path, string_at(document, "text")));
  }

  void change(const Json& parameters) {
    const Json& document = member(parameters, "textDocument");
    const std::string path = path_of(string_at(document, "uri"));
    if (!client_.documents.contains(path)) fail("'{}' is not open", path);
    answer_before_change(path);
    SharedText text = workspace_.project.files.find(path);
    for (const Json& change : array_at(parameters, "contentChanges")) {
      const std::string& replacement = string_at(change, "text");
      if (member(change, "range").is_null()) {
        text = std::make_shared<Text>(path, replacement);
        continue;
      }
      const Range range = client_.range(*text, member(change, "range"));
      std::string contents(text->contents().substr(0, text->offset_of(range.start)));
      contents.append(replacement).append(text->contents().substr(text->offset_of(range.end)));
      text = std::make_shared<Text>(path, contents);
    }
    set_text(document, text);
  }

  void close(const Json& document) {
    const std::string path = path_of(string_at(document, "uri"));
    answer_before_change(path);
    if (client_.documents.erase(path) != 0) workspace_.close(path);
  }

  // Requests about a document.

  bool is_ready(const Postponed& request) const {
    if (request.method->needs == Needs::Findings) return workspace_.has_findings(request.path);
    return workspace_.has_trace(request.path) ||
           (request.method->needs == Needs::TraceIfSoon &&
            Clock::now() >= workspace_.patience(request.path));
  }

  void answer(const Postponed& request) {
    const View view = workspace_.view_of(request.path);
    Json result = request.method->answer({client_, workspace_, view, request.parameters});
    if (request.method->needs != Needs::Findings || !asks_for(request.parameters, kFixAllKind)) {
      return reply(request.id, std::move(result));
    }
    workspace_.fix_all(request.path,
                       [this, id = request.id, result](std::optional<Fix> fix) mutable {
                         if (fix) result.push_back(code_action(client_, *fix, kFixAllKind));
                         reply(id, std::move(result));
                       });
  }

  /// A file that is not open has no trace and no findings, but its names can still be followed.
  void answer_for_closed_file(const Postponed& request) {
    Project& project = workspace_.project;
    const SharedText text = project.files.find(request.path);
    if (!text) return reply(request.id, nullptr);
    View view{text, project.unit_of(text), {}, std::make_shared<Trace>()};
    view.target = stated_target(project.flags_of(*text), view.unit);
    reply(request.id, request.method->answer({client_, workspace_, view, request.parameters}));
  }

  /// Answers with what there is, or else says that the answer would be out of date.
  void answer_now(const Postponed& request) {
    attempt(&request.id, [&] {
      if (is_ready(request) || request.method->needs == Needs::TraceIfSoon) return answer(request);
      throw ProtocolError(ErrorCode::ContentModified, "the document has changed");
    });
  }

  void answer_if(const std::function<bool(const Postponed&)>& is_due) {
    for (auto request = postponed_.begin(); request != postponed_.end();) {
      const bool is_answered = is_due(*request);
      if (is_answered) answer_now(*request);
      request = is_answered ? postponed_.erase(request) : std::next(request);
    }
  }

  void answer_postponed(bool all) {
    answer_if([&](const Postponed& request) { return all || is_ready(request); });
  }

  void answer_before_change(const std::string& path) {
    answer_if([&](const Postponed& request) { return request.path == path; });
  }

  void cancel(const Json& id) {
    if (id.is_structured()) return;
    const auto request = std::ranges::find(postponed_, id, &Postponed::id);
    if (request == postponed_.end()) return;
    refuse(&request->id, ErrorCode::RequestCancelled, "the request was cancelled");
    postponed_.erase(request);
  }

  void catch_up() {
    if (phase_ != Phase::Running) return;
    attempt(nullptr, [&] {
      const std::set<std::string> changed = workspace_.advance();
      for (const std::string& path : changed) publish(path);
    });
    answer_postponed(false);
  }

  const std::string version_;
  MessageReader reader_;
  std::deque<Json> inbox_;
  std::string output_;
  Phase phase_ = Phase::New;
  std::optional<Clock::time_point> shutdown_at_;
  Client client_;
  Settings first_settings_;
  uint64_t calls_ = 0;
  std::list<Postponed> postponed_;
  std::map<std::string, std::string> shown_;  ///< The URIs whose diagnostics may need clearing.
  Workspace workspace_;
};

Server::Server(Project project, std::string version, std::function<void()> wake)
    : session_(std::make_unique<Session>(std::move(project), std::move(version), std::move(wake))) {
}

Server::~Server() = default;

void Server::receive(std::string_view bytes) { session_->receive(bytes); }
void Server::end_input() { session_->has_input_ended = true; }
std::string Server::advance() { return session_->advance(); }
std::optional<Clock::time_point> Server::deadline() const { return session_->deadline(); }
std::optional<int> Server::exit_status() const { return session_->exit_status; }

}  // namespace wavesmith::lsp
