// `lsp`: the language server of src/lsp/, on standard input and output.
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "cli/as_request.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "lsp/server.h"

namespace wavesmith::cli {
namespace {

/// The limits are that much lower than usual, so that runaway input is reported in about a second.
constexpr uint64_t kLimitDivisor = 4;

/// The flags of `as` and of `check`.
class FlagParser {
 public:
  explicit FlagParser(OptionParser& parser) : parser_(parser), build_(parser, request_) {
    add_check_options(parser, request_.checking);
    parser.value("--offload-arch", "ID", "",
                 [&parser](const std::string& id) { parser.parse(lsp::Words{"-mcpu", id}); });
    request_.relocatable = true;
    const assemble::Limits usual;
    parser.parse(
        lsp::Words{strformat("--max-expansion={}", usual.expansion / kLimitDivisor),
                   strformat("--max-section-size={}", usual.section_size / kLimitDivisor)});
  }

  lsp::Flags parse(const lsp::Words& words) {
    lsp::Flags flags;
    for (Arguments rest = words; !rest.empty(); rest = rest.subspan(1)) {
      const std::string refusal = attempt([&] { parser_.parse(rest.first(1)); });
      if (refusal.empty()) continue;
      const bool lacks_value = rest.size() > 1 && refusal.find("needs a value") != refusal.npos;
      const std::string reason =
          lacks_value ? attempt([&] { parser_.parse(rest.first(2)); }) : refusal;
      if (!reason.empty()) flags.refused.emplace_back(rest[0], reason);
      if (lacks_value) rest = rest.subspan(1);
    }
    if (const std::string refusal = attempt([&] { build_.parse({}); }); !refusal.empty()) {
      flags.refused.emplace_back("-Xassembler", refusal);
    }
    flags.assembly = request_.assembly;
    flags.checking = request_.checking;
    return flags;
  }

 private:
  /// Why the action failed; empty if it did not.
  static std::string attempt(const std::function<void()>& action) {
    constexpr const char* kQuestion = "it asks a question";
    try {
      action();
      return "";
    } catch (const Error& error) {
      return error.what();
    } catch (const Description&) {
      return kQuestion;
    } catch (const Answered&) {
      return kQuestion;
    }
  }

  OptionParser& parser_;
  AsRequest request_;
  BuildOptions build_;
};

lsp::Flags parse_flags(const lsp::Words& words) {
  OptionParser parser("", "");
  return FlagParser(parser).parse(words);
}

/// Takes a standard stream for the protocol alone. A flag such as --version in a source's comment
/// then cannot write into it, nor a response file read from it.
int take_stream(int standard) {
  const int own = fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  if (own < 0 || nothing < 0) fail("standard input and output must be open");
  dup2(nothing, standard);
  close(nothing);
  return own;
}

int milliseconds_until(std::optional<std::chrono::steady_clock::time_point> time) {
  if (!time) return -1;
  const auto left = *time - std::chrono::steady_clock::now();
  return static_cast<int>(
      std::max<int64_t>(std::chrono::ceil<std::chrono::milliseconds>(left).count(), 0));
}

/// Never blocks on one stream while the other is ready, since the client may be doing the same.
[[noreturn]] void serve(lsp::Project project) {
  int input = take_stream(STDIN_FILENO);
  const int output = take_stream(STDOUT_FILENO);
  const int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  lsp::Server server(std::move(project), WAVESMITH_VERSION, [bell] { eventfd_write(bell, 1); });
  std::string received(size_t{1} << 16, '\0');
  std::string unsent;
  size_t sent = 0;
  while (!server.exit_status() || sent < unsent.size()) {
    pollfd streams[] = {
        {input, POLLIN}, {sent < unsent.size() ? output : -1, POLLOUT}, {bell, POLLIN}};
    poll(streams, std::size(streams), milliseconds_until(server.deadline()));
    if (streams[0].revents != 0) {
      const ssize_t count = read(input, received.data(), received.size());
      if (count > 0) server.receive({received.data(), static_cast<size_t>(count)});
      if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) {
        input = -1;
        server.end_input();
      }
    }
    if (streams[1].revents != 0) {
      const ssize_t count =
          write(output, &unsent[sent], std::min<size_t>(unsent.size() - sent, PIPE_BUF));
      if (count < 0 && errno != EINTR && errno != EAGAIN) break;
      sent += std::max<ssize_t>(count, 0);
      if (sent == unsent.size()) unsent.erase(0, std::exchange(sent, 0));
    }
    if (eventfd_t rings = 0; streams[2].revents != 0) eventfd_read(bell, &rings);
    unsent += server.advance();
  }
  // A check that is still running has nobody to report to, so it is not waited for.
  std::_Exit(server.exit_status().value_or(kBadInput));
}

/// Answers --help, with the few flags that are usually wanted.
void describe_if_asked(Arguments arguments) {
  OptionParser parser("lsp [OPTION...]",
                      "Serves an editor on standard input and output, by the Language Server "
                      "Protocol. It takes\nthe flags of 'as' and 'check'. They hold for every "
                      "source, unless the editor's settings,\ncompile_commands.json or the source "
                      "itself say otherwise.");
  std::string unused;
  parser.value("-mcpu", "ID", "The processor of sources that name none", unused);
  parser.value("-I", "DIR", "Search DIR for included files", unused);
  parser.ignore_prefix("-");
  parser.parse(arguments);
}

}  // namespace

int run_lsp(Arguments arguments) {
  lsp::Words flags = with_response_files_read(arguments);
  describe_if_asked(flags);
  // Clients add these two to the command line.
  std::erase_if(flags, [](const std::string& flag) {
    return flag == "--stdio" || flag.starts_with("--clientProcessId=");
  });
  OptionParser parser("", "");
  const FlagParser validator(parser);
  if (!parser.parse(flags).empty()) {
    throw UsageError("the editor names the files, not the command line");
  }
  serve({{split_words, parse_flags}, std::move(flags)});
}

}  // namespace wavesmith::cli
