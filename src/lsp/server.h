// A language server, by the Language Server Protocol 3.17. It reads and writes no stream itself:
// its owner passes it the client's bytes, and sends on what it returns.
//
// Requests are answered on the owner's thread, from the index of the text and the latest trace.
// Assembling and checking happen on other threads, and an edit cancels them.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "lsp/project.h"

namespace wavesmith::lsp {

class Server {
 public:
  /// `wake` is called from another thread when `advance` has something to do.
  Server(Project project, std::string version, std::function<void()> wake);
  ~Server();

  void receive(std::string_view bytes);

  /// The client is gone. What it has sent is still handled.
  void end_input();

  /// Does all that can be done now, and returns the bytes for the client.
  std::string advance();

  /// When `advance` must be called, even if nothing has happened.
  std::optional<std::chrono::steady_clock::time_point> deadline() const;

  /// Set once the client has said to exit, or is gone.
  std::optional<int> exit_status() const;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace wavesmith::lsp
