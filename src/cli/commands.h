// The commands. Each takes the arguments after its name and returns the exit status; `main` turns
// an Error into status 1 and a UsageError into status 2.
#pragma once

#include "cli/options.h"

namespace wavesmith::cli {

constexpr int kBadInput = 1;
constexpr int kBadUsage = 2;

int run_as(Arguments arguments);
int run_bundle(Arguments arguments);
int run_check(Arguments arguments);
int run_completion(Arguments arguments);
int run_diff(Arguments arguments);
int run_dis(Arguments arguments);
int run_extract(Arguments arguments);
int run_help(Arguments arguments);
int run_link(Arguments arguments);
int run_info(Arguments arguments);
int run_lsp(Arguments arguments);
int run_mc(Arguments arguments);
int run_replace(Arguments arguments);
int run_report(Arguments arguments);
int run_run(Arguments arguments);

struct Command {
  std::string_view name;
  int (*run)(Arguments);
  std::string_view summary;

  /// What it answers to --help.
  Description describe() const;
};

std::span<const Command> commands();

/// Throws a UsageError that suggests the nearest.
const Command& command_named(std::string_view name);

/// Called as wavesmith-as, the program is that command; wavesmith-ld is `link`. Null for any other
/// name.
const Command* command_of_program(std::string_view path);

/// As --help shows it.
std::string help_text(const Description& description);

}  // namespace wavesmith::cli
