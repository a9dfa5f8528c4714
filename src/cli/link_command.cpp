// wavesmith link: relocatable objects in, one loadable code object out.
#include "cli/commands.h"
#include "elf/reader.h"
#include "link/linker.h"
#include "support/file.h"

namespace wavesmith::cli {
namespace {

elf::Object read_input(const std::string& path) {
  const InputFile file = InputFile::read(path);
  try {
    elf::Object object = elf::read_object(file.bytes());
    object.storage = file.storage();
    return object;
  } catch (const Error& error) {
    fail("{}: {}", file.name(), error.what());
  }
}

}  // namespace

int run_link(Arguments arguments) {
  std::string output;
  std::string comment(link::Options().comment);
  link::Options options;
  OptionParser parser("link [OPTION...] OBJECT... -o OUT",
                      "Links relocatable objects into a loadable code object, as ld.lld -shared "
                      "does.");
  parser.value("-o", "OUT", "Write the code object to OUT", output);
  parser.value(
      "--build-id", "STYLE",
      "Add a build ID: sha1 (if no =STYLE follows), md5, fast, 0xHEX or none",
      [&](const std::string& style) { options.build_id = link::BuildId::from_style(style); });
  parser.flag("--no-undefined", "Refuse symbols that no object defines", options.no_undefined);
  parser.flag("-Bsymbolic", "Bind references to the definitions in these objects",
              options.symbolic);
  parser.flag("--strip-debug", "Leave out debug information",
              [&] { options.strip = link::Strip::DebugSections; });
  parser.value("--comment", "TEXT", "Name the linker so in the .comment section", comment);
  parser.flag("-shared", "", [] {});

  // As in ld, the style is optional, so it is never the next argument.
  std::vector<std::string> spelled_out(arguments.begin(), arguments.end());
  for (std::string& argument : spelled_out) {
    if (argument == "--build-id" || argument == "-build-id") argument += "=sha1";
  }
  const std::vector<std::string> paths = parser.parse(spelled_out);
  if (paths.empty()) throw UsageError("link needs at least one object");
  if (output.empty()) throw UsageError("link needs an output file: -o OUT");
  options.comment = comment;

  std::vector<elf::Object> objects;
  std::vector<link::Input> inputs;
  objects.reserve(paths.size());
  inputs.reserve(paths.size());
  for (const std::string& path : paths) {
    inputs.push_back({path, &objects.emplace_back(read_input(path))});
  }
  write_file(output, link::link(inputs, options));
  return 0;
}

}  // namespace wavesmith::cli
