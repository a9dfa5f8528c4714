// `dis`: machine code as a listing.
#include <memory>

#include "cli/binary_reader.h"
#include "cli/commands.h"
#include "disassemble/listing.h"

namespace wavesmith::cli {

int run_dis(Arguments arguments) {
  using disassemble::Program;
  OptionParser parser("dis --listing [OPTION...] FILE",
                      "Disassembles a code object or fat binary.");
  std::string output = "-";
  std::string processor;
  std::string features;
  bool listing = false;
  bool raw = false;
  parser.value("-o", "FILE", "Write here, not to standard output", output);
  parser.flag("--listing", "Print addresses and words, as llvm-objdump -d does", listing);
  parser.flag("--raw", "The file is bare machine code; needs -mcpu", raw);
  parser.value("-mcpu", "ID", "The processor or target ID of bare code", processor);
  parser.value("-mattr", "LIST", "Its modes, such as +wavefrontsize64", features);
  BinaryReader reader(parser);
  const std::vector<std::string> paths = parser.parse(arguments);
  if (paths.size() != 1) throw UsageError("expected one file to disassemble");
  if (!listing) throw UsageError("expected --listing");
  if (raw == processor.empty()) throw UsageError("--raw and -mcpu go together");

  const InputFile file = InputFile::read(paths[0]);
  OutputFile out(output);
  const disassemble::Sink sink = [&](std::string_view text) { out.write(text); };
  const container::Selection& selection = reader.options.selection;
  disassemble::SymbolFilter wanted;
  if (!selection.kernels.empty()) {
    wanted = [&](std::string_view name) { return selection.wants_kernel(name); };
  }
  if (raw) {
    Target target = Target::from_id(processor);
    target.apply_features(features);
    write_listing(Program::from_code(file.bytes(), target), file.name(), wanted, sink);
  } else {
    reader.walk(file, [&](const container::Member& member) -> Delivery {
      const auto program = std::make_shared<Program>(Program::read(member.bytes));
      const std::string place = member.place();
      const std::string title = place.empty() ? file.name() : file.name() + " (" + place + ")";
      return [&, program, title] { write_listing(*program, title, wanted, sink); };
    });
  }
  if (reader.exit_status() == 0) out.commit();
  return reader.exit_status();
}

}  // namespace wavesmith::cli
