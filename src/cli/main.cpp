// Chooses the command, and turns what it throws into a message and an exit status.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "cli/commands.h"
#include "support/file.h"
#include "support/spelling.h"

namespace wavesmith::cli {
namespace {

constexpr int kBadInput = 1;
constexpr int kBadUsage = 2;

struct Command {
  std::string_view name;
  int (*run)(Arguments);
  std::string_view summary;
};

constexpr Command kCommands[] = {
    {"as", run_as, "Assemble source into a loadable code object"},
    {"mc", run_mc, "Assemble or disassemble with llvm-mc's flags and output"},
    {"link", run_link, "Link relocatable objects into a loadable code object"},
    {"dis", run_dis, "Turn a binary into source that rebuilds it, or into a listing"},
    {"check", run_check, "Find missing waits, hazards and wrong register counts"},
    {"report", run_report, "Write an HTML page of kernels, code, findings and live registers"},
    {"info", run_info, "List kernels with their registers, memory and occupancy"},
    {"diff", run_diff, "Compare two binaries kernel by kernel"},
    {"extract", run_extract, "Unpack the code objects of a fat binary"},
    {"bundle", run_bundle, "Pack code objects into an offload bundle"},
    {"replace", run_replace, "Put a rebuilt code object into a copy of a fat binary"},
    {"help", run_help, "Describe a command"},
};

const Command& command_named(std::string_view name) {
  NearestName nearest(name);
  const auto* found = std::ranges::find(kCommands, name, &Command::name);
  if (found != std::end(kCommands)) return *found;
  for (const Command& command : kCommands) nearest.consider(command.name);
  throw UsageError(strformat("unknown command '{}'{}", name, nearest.hint()));
}

int dispatch(std::string_view program, Arguments arguments) {
  // Called as wavesmith-as, the program is that command.
  for (const Command& command : kCommands) {
    if (program.ends_with("wavesmith-" + std::string(command.name))) return command.run(arguments);
  }
  if (arguments.empty()) throw UsageError("expected a command; 'wavesmith --help' lists them");
  const std::string& first = arguments[0];
  if (first == "--help" || first == "-help" || first == "-h") return run_help({});
  if (first == "--version" || first == "-version") {
    print_version();
    return 0;
  }
  return command_named(first).run(arguments.subspan(1));
}

int report(const char* message, int status) {
  std::fputs(strformat("wavesmith: error: {}\n", message).c_str(), stderr);
  return status;
}

/// Page faults take a fifth of a short run, so the start of the heap asks for huge pages.
void prefer_huge_pages() {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr int kFirstHeap = 4 * kHugePage;
  mallopt(M_MMAP_THRESHOLD, 2 * kFirstHeap);
  mallopt(M_TRIM_THRESHOLD, 4 * kFirstHeap);
  // The heap goes on from a little before a boundary, so that a small job clears no huge page.
  constexpr size_t kSmallJob = size_t{256} << 10;
  const uintptr_t gap = (0 - reinterpret_cast<uintptr_t>(sbrk(0)) - kSmallJob) % kHugePage;
  sbrk(static_cast<intptr_t>(gap));
  void* heap = std::aligned_alloc(kHugePage, kFirstHeap);
  madvise(heap, kFirstHeap, MADV_HUGEPAGE);
  std::free(heap);
}

}  // namespace

int run_help(Arguments arguments) {
  if (!arguments.empty() && arguments[0] != "help" && !arguments[0].starts_with('-')) {
    const std::string help = "--help";
    return command_named(arguments[0]).run({&help, 1});
  }
  std::string text =
      "Usage: wavesmith COMMAND [OPTION...] FILE...\n\n"
      "A toolchain for AMD GPU machine code.\n\nCommands:\n";
  for (const Command& command : kCommands) {
    text += strformat("  {:<9} {}\n", command.name, command.summary);
  }
  write_file("-", text + "\n'wavesmith COMMAND --help' lists a command's options.\n");
  return 0;
}

}  // namespace wavesmith::cli

int main(int argc, char** argv) {
  using namespace wavesmith::cli;
  // A closed pipe or a full quota is then a failed write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  prefer_huge_pages();
  try {
    const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
    return dispatch(argc > 0 ? argv[0] : "", arguments);
  } catch (const Answered&) {
    return 0;
  } catch (const UsageError& error) {
    return report(error.what(), kBadUsage);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kBadInput);
  } catch (const std::exception& error) {
    return report(error.what(), kBadInput);
  }
}
