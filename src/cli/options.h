// Command-line parsing, shared by every command.
//
// An option may be written with one dash or two, and its value after `=` or as the next argument,
// as LLVM's tools allow. `@FILE` stands for the arguments in FILE, and `--` ends the options.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/files.h"
#include "support/error.h"

namespace wavesmith::cli {

using Arguments = std::span<const std::string>;

/// A mistake on the command line: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Thrown once a question such as --version has been answered: exit status 0.
struct Answered {};

/// Thrown for --help. The help text, the man page and shell completion are all made from it.
struct Description {
  struct Option {
    std::string name;
    std::string placeholder;  ///< Empty for a flag.
    std::string help;
  };

  std::string usage;
  std::string summary;
  std::vector<Option> options;
};

class OptionParser {
 public:
  /// `usage` follows "Usage: wavesmith "; `summary` is the paragraph under it.
  OptionParser(std::string_view usage, std::string_view summary);

  // Names are given with the dashes that --help shows. An option with no help is not listed.

  /// Also accepts `=true`, `=false`, `=1` and `=0`.
  void flag(std::string_view name, std::string_view help, std::function<void()> action);
  void flag(std::string_view name, std::string_view help, bool& setting);

  /// A name of one or two letters, or that ends in a comma, may have its value joined on: -Idir.
  /// An Error from the action becomes a UsageError.
  void value(std::string_view name, std::string_view placeholder, std::string_view help,
             std::function<void(const std::string&)> action);
  void value(std::string_view name, std::string_view placeholder, std::string_view help,
             std::string& setting);

  /// Accepts and ignores every unknown option that begins so.
  void ignore_prefix(std::string_view prefix) { ignored_prefixes_.push_back(prefix); }

  /// Runs for each argument that is not an option, in turn with the options' actions.
  void on_operand(std::function<void(const std::string&)> action) {
    on_operand_ = std::move(action);
  }

  /// Runs the actions in order, and returns the arguments that are not options.
  std::vector<std::string> parse(Arguments arguments) const;

 private:
  struct Option {
    std::string_view name;
    std::string_view placeholder;  ///< Empty for a flag.
    std::string_view help;
    std::function<void(const std::string&)> action;
    std::string_view bare_name;  ///< Without its dashes.
  };

  size_t apply(Arguments rest) const;
  const Option* find(std::string_view bare_name) const;
  [[noreturn]] void reject(std::string_view argument) const;
  Description describe() const;

  std::string_view usage_;
  std::string_view summary_;
  std::vector<Option> options_;
  std::vector<std::string_view> ignored_prefixes_;
  std::function<void(const std::string&)> on_operand_;
};

/// The arguments, with each `@FILE` replaced by those in the file.
std::vector<std::string> with_response_files_read(Arguments arguments);

/// A decimal or 0x number from 0 to `largest`. Throws Error.
uint64_t parse_count(std::string_view text, uint64_t largest = UINT64_MAX);

/// Splits at blanks as a shell does, with quotes and backslashes but no expansion.
std::vector<std::string> split_words(std::string_view text);

/// The items of "a,b,c".
std::vector<std::string> split_at_commas(std::string_view list);

/// Writes "wavesmith VERSION" to standard output.
void print_version();

}  // namespace wavesmith::cli
