// `help`: what the commands say of themselves, as plain text or as the man page; and what the
// tables say of an instruction, a directive or a rule.
#include <algorithm>

#include "cli/commands.h"
#include "help/topics.h"

namespace wavesmith::cli {
namespace {

/// What stands between an option's name and its value.
std::string_view gap_after(const Description::Option& option) {
  return option.name.ends_with(',') || option.placeholder.empty() ? "" : " ";
}

std::string overview() {
  std::string text =
      "Usage: wavesmith COMMAND [OPTION...] FILE...\n\n"
      "A toolchain for AMD GPU machine code.\n\nCommands:\n";
  for (const Command& command : commands()) {
    text += strformat("  {:<11} {}\n", command.name, command.summary);
  }
  return text +
         "\n'wavesmith COMMAND --help' lists a command's options.\n"
         "'wavesmith help NAME' describes an instruction, a directive or a rule.\n";
}

/// As one line, in which nothing is a request or turns into a typographic sign.
std::string roff(std::string_view text) {
  std::string line = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\n': line += ' '; break;
      case '-': line += "\\-"; break;
      case '\\': line += "\\e"; break;
      case '\'': line += "\\(aq"; break;
      case '^': line += "\\(ha"; break;
      default: line += c;
    }
  }
  return line;
}

constexpr std::string_view kPageStart = R"(.TH WAVESMITH 1 "" "wavesmith )" WAVESMITH_VERSION R"("
.nh
.ad l
.SH NAME
wavesmith \- assemble, link, disassemble and check AMD GPU machine code
.SH SYNOPSIS
\fBwavesmith\fR \fICOMMAND\fR [\fIOPTION\fR...] \fIFILE\fR...
.SH DESCRIPTION
wavesmith takes the assembly that LLVM takes and gives the same bytes.
It also turns a binary into source that rebuilds it,
and finds missing waits, hazards and wrong register counts.
.PP
An option takes one dash or two, and its value after \fB=\fR or as the next argument.
\fB@\fR\fIFILE\fR stands for the arguments in that file,
and \fB\-\fR for standard input or output.
\fBwavesmith\-as\fR and \fBwavesmith\-mc\fR are those two commands,
for builds that take a single path.
.SH COMMANDS
)";

constexpr std::string_view kPageEnd = R"(.SH EXIT STATUS
0 for success, 1 for bad input or findings, and 2 for bad usage.
An output file appears whole or not at all.
.SH SEE ALSO
The manual, which is installed in \fIshare/doc/wavesmith\fR.
)";

std::string man_page() {
  std::string page(kPageStart);
  for (const Command& command : commands()) {
    const Description description = command.describe();
    page += strformat(".SS wavesmith {}\n{}\n", roff(description.usage), roff(description.summary));
    for (const Description::Option& option : description.options) {
      page += strformat(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(option.name), gap_after(option),
                        roff(option.placeholder), roff(option.help));
    }
  }
  return page.append(kPageEnd);
}

std::string answer(const help::Query& query, bool as_json) {
  std::vector<std::string_view> names;
  for (const Command& command : commands()) names.push_back(command.name);
  if (std::ranges::count(names, query.name) != 0) {
    if (as_json) throw UsageError("--json goes with an instruction, a directive or a rule");
    return help_text(command_named(query.name).describe());
  }
  try {
    const std::vector<help::Topic> topics = find_topics(query, names);
    return as_json ? topics_json(query, topics) : topics_text(query, topics);
  } catch (const help::UnknownTopic& unknown) {
    throw UsageError(unknown.what());
  }
}

}  // namespace

std::string help_text(const Description& description) {
  std::string text =
      strformat("Usage: wavesmith {}\n\n{}\n\nOptions:\n", description.usage, description.summary);
  for (const Description::Option& option : description.options) {
    const std::string form =
        strformat("{}{}{}", option.name, gap_after(option), option.placeholder);
    text += strformat("  {:<31} {}\n", form, option.help);
  }
  return text;
}

int run_help(Arguments arguments) {
  OptionParser parser("help [OPTION...] [TOPIC]",
                      "Lists the commands, or describes a command, an instruction, a directive or "
                      "a rule.\nA pattern such as 'v_mfma*bf16' lists all that match.");
  help::Query query;
  bool man = false;
  bool json = false;
  std::string output = "-";
  parser.value("-mcpu", "ID", "The processor to describe an instruction for",
               [&query](const std::string& id) { query.target = Target::from_id(id); });
  parser.value("-mattr", "+A,-B", "Turn features on or off, such as +wavefrontsize64",
               [&query](const std::string& list) {
                 Target(processors().front()).apply_features(list);  // Refuses an unknown name.
                 query.features += (query.features.empty() ? "" : ",") + list;
               });
  parser.flag("--elements", "List the matrix elements in each lane and register",
              query.has_elements);
  parser.flag("--json", "Write JSON", json);
  parser.flag("--man", "Write the man page", man);
  parser.value("-o", "FILE", "Where to write, in place of standard output", output);
  const std::vector<std::string> names = parser.parse(arguments);
  if (names.size() > (man ? 0 : 1)) throw UsageError("expected one topic, or --man");
  if (names.empty()) {
    if (json) throw UsageError("--json needs a name, or a pattern such as '*'");
    write_file(output, man ? man_page() : overview());
    return 0;
  }
  query.name = names[0];
  write_file(output, answer(query, json));
  return 0;
}

}  // namespace wavesmith::cli
