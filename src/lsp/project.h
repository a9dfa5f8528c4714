// How each source is to be assembled, and which files belong together.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "assemble/assemble.h"
#include "check/options.h"
#include "lsp/files.h"

namespace wavesmith::lsp {

using Words = std::vector<std::string>;

struct Flags {
  assemble::Options assembly;
  check::Options checking;
  std::vector<std::pair<std::string, std::string>> refused;  ///< Each flag, and why.

  /// The server's working directory means nothing, so all directories are made absolute.
  std::string directory;
  Words include_path;         ///< For .include and .incbin.
  uint32_t comment_line = 0;  ///< Of the source's "flags:" comment.
};

/// The command line lends the server its parser.
struct FlagSyntax {
  std::function<Words(std::string_view)> split;  ///< As a shell does.
  std::function<Flags(const Words&)> parse;      ///< Goes on past any flag that it refuses.
};

struct Settings {
  Words flags;
  std::string compile_commands;  ///< The file or its folder; empty to search for it.
  bool inlay_hints = true;

  bool operator==(const Settings&) const = default;
};

struct CompileCommand {
  std::string directory;
  Words arguments;
};

/// By the canonical path of the source. Entries that make no sense are left out.
using CompileCommands = std::map<std::string, CompileCommand>;
CompileCommands read_compile_commands(const Text& file, const FlagSyntax& syntax);

/// A source and all that it includes, in any branch. The source comes first.
using Unit = std::vector<SharedText>;

class Project {
 public:
  /// `defaults` come before all other flags.
  Project(FlagSyntax syntax, Words defaults)
      : syntax_(std::move(syntax)), defaults_(std::move(defaults)) {}

  const FlagSyntax& syntax() const { return syntax_; }

  /// From the settings, then compile_commands.json, then the source. The later ones win.
  Flags flags_of(const Text& source);

  /// The file that a Path token of `includer` names; null if there is none.
  SharedText find_include(const Flags& flags, const Text& includer, uint32_t token);

  Unit unit_of(const SharedText& source);

  /// The buffers, and the assembly files in the client's folders, or else beside `text`.
  std::vector<SharedText> texts_near(const Text& text);

  /// A source that includes the text, directly or not; null if none is found. For a text that has
  /// a source's name, only the buffers are searched.
  SharedText find_includer(const SharedText& text);

  Files files;
  Words folders;  ///< Those that the client has open.
  Settings settings;

 private:
  struct Database {
    SharedText file;
    CompileCommands commands;
  };

  const CompileCommand* command_for(const std::string& source);
  const CompileCommand* command_in(const std::string& database, const std::string& source);
  void settle_directories(const Text& source, Flags& flags) const;

  FlagSyntax syntax_;
  Words defaults_;
  std::map<std::string, Database> databases_;
};

/// The processor that the flags choose, or else the source's .amdgcn_target.
std::optional<Target> stated_target(const Flags& flags, const Unit& unit);

}  // namespace wavesmith::lsp
