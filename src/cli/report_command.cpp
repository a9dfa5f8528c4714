// `report`: a binary's kernels, code and findings as one HTML page.
#include <utility>

#include "cli/binary_reader.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "report/page.h"

namespace wavesmith::cli {

int run_report(Arguments arguments) {
  OptionParser parser("report [OPTION...] FILE -o PAGE.html",
                      "Writes one self-contained page about a code object or fat binary: its\n"
                      "kernels, and their code with branches, findings and live registers.");
  std::string output = "-";
  check::Options options;
  parser.value("-o", "FILE", "Where to write, in place of standard output", output);
  add_check_options(parser, options);
  BinaryReader reader(parser);
  const std::vector<std::string> paths = parser.parse(arguments);
  if (paths.size() != 1) throw UsageError("expected one file to report on");

  const InputFile file = InputFile::read(paths[0]);
  OutputFile out(output);
  std::string start = report::page_start(file.name());
  reader.walk(file, [&](const container::Member& member) -> Delivery {
    return [&, section = report::page_section(member, reader.options.selection, options)] {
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
