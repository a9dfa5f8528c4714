// `completion`: scripts for shells, which know no option themselves. They run
// `wavesmith completion --for WORD...` with the command line up to the cursor, and get a line of
// "CANDIDATE<tab>HELP" for each way to finish the last word. With none, they complete file names.
#include <algorithm>

#include "check/check.h"
#include "cli/commands.h"
#include "isa/processor.h"

namespace wavesmith::cli {
namespace {

constexpr std::string_view kBash = R"sh(_wavesmith() {
  local line=${COMP_LINE:0:COMP_POINT} words candidate
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  # Bash breaks words at = and :, and replaces only the last piece.
  local kept=${words[-1]%"$2"}
  COMPREPLY=()
  while IFS=$'\t' read -r candidate _; do
    COMPREPLY+=("${candidate#"$kept"}")
  done < <(wavesmith completion --for "${words[@]}" 2>/dev/null)
}
complete -o default -F _wavesmith wavesmith wavesmith-as wavesmith-ld wavesmith-mc
)sh";

constexpr std::string_view kZsh = R"sh(#compdef wavesmith wavesmith-as wavesmith-ld wavesmith-mc
_wavesmith() {
  local -a lines=(${(f)"$(wavesmith completion --for "${(@)words[1,CURRENT]}" 2>/dev/null)"})
  lines=("${(@)${(@)lines//:/\\:}/$'\t'/:}")
  if (( $#lines )); then _describe wavesmith lines; else _files; fi
}
if [[ $funcstack[1] == _wavesmith ]]; then
  _wavesmith
else
  compdef _wavesmith wavesmith wavesmith-as wavesmith-ld wavesmith-mc
fi
)sh";

constexpr std::string_view kFish = R"sh(function __wavesmith_candidates
    set -l last (commandline -ct)
    wavesmith completion --for (commandline -opc) "$last" 2>/dev/null | string match -e ''
end
for name in wavesmith wavesmith-as wavesmith-ld wavesmith-mc
    complete -c $name -n '__wavesmith_candidates >/dev/null' -f -a '(__wavesmith_candidates)'
end
)sh";

class Completer {
 public:
  explicit Completer(std::string word) : word_(std::move(word)) {}

  void offer_commands() {
    for (const Command& command : commands()) offer(command.name, command.summary);
  }

  void offer_arguments(const Command& command, std::string_view previous) {
    const Description description = command.describe();
    for (const Description::Option& option : description.options) {
      if (option.placeholder.empty()) continue;
      if (previous == option.name) return offer_values("", option.placeholder);
      if (word_.starts_with(option.name + '=')) {
        return offer_values(option.name + '=', option.placeholder);
      }
    }
    if (word_.starts_with('-')) {
      for (const Description::Option& option : description.options) offer(option.name, option.help);
    } else {
      const std::string& usage = description.usage;
      offer_values("", usage.substr(usage.rfind(' ') + 1));
    }
  }

  const std::string& lines() const { return lines_; }

 private:
  void offer(std::string_view candidate, std::string_view help = "") {
    if (!candidate.starts_with(word_)) return;
    lines_ += strformat("{}{}{}\n", candidate, help.empty() ? "" : "\t", help);
  }

  /// The placeholder in the help says what a value can be.
  void offer_values(std::string before, std::string placeholder) {
    if (placeholder.ends_with(",...")) {
      placeholder.resize(placeholder.find(','));
      if (const size_t comma = word_.rfind(','); comma != word_.npos)
        before = word_.substr(0, comma + 1);
    }
    const auto add = [&](std::string_view value) { offer(before + std::string(value)); };
    if (placeholder == "ID") {
      for (const Processor& processor : processors()) add(processor.name());
    } else if (placeholder == "RULE") {
      std::ranges::for_each(check::rule_names(), add);
    } else if (placeholder == "[TOPIC]") {
      offer_commands();
      if (word_.find('_') == word_.npos) return;
      for (const Mnemonic& mnemonic : mnemonics()) add(mnemonic.text.view());
    } else if (placeholder.find('|') != placeholder.npos) {
      std::ranges::replace(placeholder, '|', ',');
      std::ranges::for_each(split_at_commas(placeholder), add);
    }
  }

  std::string word_;
  std::string lines_;
};

/// `words` starts with the program's name, and ends with the word to finish.
std::string candidates(Arguments words) {
  if (words.size() < 2) return "";
  Completer completer(words.back());
  const Command* command = command_of_program(words[0]);
  if (command == nullptr && words.size() == 2) {
    completer.offer_commands();
  } else {
    completer.offer_arguments(command != nullptr ? *command : command_named(words[1]),
                              words[words.size() - 2]);
  }
  return completer.lines();
}

}  // namespace

int run_completion(Arguments arguments) {
  if (!arguments.empty() && arguments[0] == "--for") {
    write_file("-", candidates(arguments.subspan(1)));
    return 0;
  }
  OptionParser parser("completion bash|zsh|fish",
                      "Writes a script that completes commands, options, processors and rules.");
  std::string output = "-";
  parser.value("-o", "FILE", "Where to write, in place of standard output", output);
  const std::vector<std::string> shells = parser.parse(arguments);
  for (const auto& [name, script] : {std::pair{"bash", kBash}, {"zsh", kZsh}, {"fish", kFish}}) {
    if (shells.size() != 1 || shells[0] != name) continue;
    write_file(output, script);
    return 0;
  }
  throw UsageError("expected bash, zsh or fish");
}

}  // namespace wavesmith::cli
