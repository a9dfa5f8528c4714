// Chooses the command, and turns what it throws into a message and an exit status.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "cli/commands.h"
#include "cli/heap.h"

namespace wavesmith::cli {
namespace {

int dispatch(std::string_view program, Arguments arguments) {
  if (const Command* command = command_of_program(program)) return command->run(arguments);
  if (arguments.empty()) throw UsageError("expected a command; 'wavesmith --help' lists them");
  const std::string& first = arguments[0];
  if (first == "--help" || first == "-help" || first == "-h") return run_help({});
  if (first == "--version" || first == "-version") {
    print_version();
    return 0;
  }
  return command_named(first).run(arguments.subspan(1));
}

int run(std::string_view program, Arguments arguments) {
  try {
    return dispatch(program, arguments);
  } catch (const Description& description) {
    write_file("-", help_text(description));
    return 0;
  } catch (const Answered&) {
    return 0;
  }
}

int report(const char* message, int status) {
  std::fputs(strformat("wavesmith: error: {}\n", message).c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace wavesmith::cli

int main(int argc, char** argv) {
  using namespace wavesmith::cli;
  // A closed pipe or a full quota is then a failed write, and not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  keep_heap();
  try {
    const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
    return run(argc > 0 ? argv[0] : "", arguments);
  } catch (const OutputClosed&) {
    return kBadInput;
  } catch (const UsageError& error) {
    return report(error.what(), kBadUsage);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kBadInput);
  } catch (const std::exception& error) {
    return report(error.what(), kBadInput);
  }
}
