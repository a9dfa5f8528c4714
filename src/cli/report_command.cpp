// `report`: a binary's kernels, code and findings as one HTML page.
#include <optional>
#include <utility>

#include "check/source.h"
#include "cli/check_options.h"
#include "cli/code_reader.h"
#include "cli/commands.h"
#include "elf/writer.h"
#include "object/container/region.h"
#include "report/page.h"
#include "runner/source_lines.h"

namespace wavesmith::cli {

int run_report(Arguments arguments) {
  OptionParser parser(
      "report [OPTION...] FILE -o PAGE.html",
      "Writes one self-contained page about source, a code object or a fat binary:\n"
      "its kernels, and their code with branches, findings and live registers.\n"
      "`run --report PAGE.html` writes it with a profile: heat beside the code, and a timeline.");
  std::string output = "-";
  check::Options options;
  parser.value("-o", "FILE", "Where to write, in place of standard output", output);
  add_check_options(parser, options);
  CodeReader code(parser);
  BinaryReader& reader = code.binaries();
  const std::vector<std::string> paths = code.parse(arguments);
  if (paths.size() != 1) throw UsageError("expected one file to report on");

  const InputFile input = read_input(paths[0]);
  const runner::Source source{input, code.assembly()};
  // Source knows more than its code: the rules that its comments allow, its conventions, and the
  // names of its registers.
  std::optional<std::vector<check::Fault>> faults;
  std::optional<InputFile> assembled;
  if (!container::is_binary(input.bytes())) {
    check::SourceOutcome outcome = check_source(input, code.assembly(), options);
    const elf::Object object = take_object(input, std::move(outcome.assembly));
    assembled = InputFile::copy_of(input.name(), as_text(elf::write_object(object)));
    faults = std::move(outcome.faults);
  }
  const InputFile& file = assembled ? *assembled : input;
  OutputFile out(output);
  std::string start = report::page_start(file.name());
  reader.walk(file, [&](const container::Member& member) -> Delivery {
    return [&, section = report::page_section(member, reader.options.selection, options, faults,
                                              assembled ? &source : nullptr)] {
      out.write(std::exchange(start, {}));
      out.write(section);
    };
  });
  if (reader.exit_status() != 0) return 1;
  out.write(report::kPageEnd);
  out.commit();
  return 0;
}

}  // namespace wavesmith::cli
