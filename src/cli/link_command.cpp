// wavesmith link: relocatable objects in, one loadable code object out.
#include "cli/commands.h"
#include "cli/link_options.h"

namespace wavesmith::cli {

int run_link(Arguments arguments) {
  std::string output;
  std::string comment(link::Options().comment);
  link::Options options;
  OptionParser parser("link [OPTION...] OBJECT... -o OUT",
                      "Links relocatable objects into a loadable code object, as ld.lld -shared "
                      "does.");
  parser.value("-o", "OUT", "Write the code object to OUT", output);
  parser.value("--comment", "TEXT", "Name the linker so in the .comment section", comment);
  const std::vector<std::string> paths = parse_with_link_options(parser, arguments, options);
  if (paths.empty()) throw UsageError("link needs at least one object");
  if (output.empty()) throw UsageError("link needs an output file: -o OUT");
  options.comment = comment;

  std::vector<elf::Object> objects;
  std::vector<link::Input> inputs;
  objects.reserve(paths.size());
  inputs.reserve(paths.size());
  for (const std::string& path : paths) {
    inputs.push_back({path, &objects.emplace_back(read_object_file(InputFile::read(path)))});
  }
  write_file(output, link::link(inputs, options));
  return 0;
}

}  // namespace wavesmith::cli
