#include "cli/commands.h"

#include <algorithm>

#include "support/spelling.h"

namespace wavesmith::cli {
namespace {

constexpr Command kCommands[] = {
    {"as", run_as, "Assemble source into a loadable code object"},
    {"mc", run_mc, "Assemble or disassemble with llvm-mc's flags and output"},
    {"link", run_link, "Link objects and archives into a loadable code object"},
    {"dis", run_dis, "Turn a binary into source that rebuilds it, or into a listing"},
    {"check", run_check, "Find missing waits, hazards and wrong register counts"},
    {"run", run_run, "Run a kernel on the CPU"},
    {"report", run_report, "Write an HTML page of kernels, code, findings and live registers"},
    {"info", run_info, "List kernels with their registers, memory and occupancy"},
    {"diff", run_diff, "Compare two binaries kernel by kernel"},
    {"extract", run_extract, "Unpack the code objects of a fat binary"},
    {"bundle", run_bundle, "Pack code objects into an offload bundle"},
    {"replace", run_replace, "Put a rebuilt code object into a copy of a fat binary"},
    {"lsp", run_lsp, "Serve an editor, by the Language Server Protocol"},
    {"completion", run_completion, "Write a completion script for bash, zsh or fish"},
    {"help", run_help, "Describe a command, an instruction, a directive or a rule"},
};

}  // namespace

std::span<const Command> commands() { return kCommands; }

const Command& command_named(std::string_view name) {
  NearestName nearest(name);
  const auto* found = std::ranges::find(kCommands, name, &Command::name);
  if (found != std::end(kCommands)) return *found;
  for (const Command& command : kCommands) nearest.consider(command.name);
  throw UsageError(strformat("unknown command '{}'{}", name, nearest.hint()));
}

const Command* command_of_program(std::string_view path) {
  constexpr std::string_view kPrefix = "wavesmith-";
  const size_t start = path.rfind(kPrefix);
  if (start == path.npos) return nullptr;
  const std::string_view name = path.substr(start + kPrefix.size());
  const auto* found = std::ranges::find(kCommands, name == "ld" ? "link" : name, &Command::name);
  return found != std::end(kCommands) ? found : nullptr;
}

Description Command::describe() const {
  const std::string help = "--help";
  try {
    run({&help, 1});
  } catch (Description& description) {
    return std::move(description);
  }
  fail("'{}' does not answer --help", name);
}

}  // namespace wavesmith::cli
