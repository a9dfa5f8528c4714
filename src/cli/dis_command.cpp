// `dis`: machine code as source that rebuilds it, or as a listing.
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "cli/binary_reader.h"
#include "cli/commands.h"
#include "disassemble/listing.h"
#include "disassemble/source.h"
#include "support/printable.h"

namespace wavesmith::cli {
namespace {

using disassemble::Program;
using disassemble::Sink;

struct Request {
  std::string input;
  std::string output = "-";
  bool listing = false;
  std::optional<Target> raw_target;
  disassemble::SourceOptions source;
};

/// Hands over the text of one code object.
using Writer = std::function<void(const Sink&)>;

Request parse_request(Arguments arguments, OptionParser& parser) {
  Request request;
  bool raw = false;
  std::string features;
  parser.value("-o", "PATH", "Write to this file; or to a file for each code object in this folder",
               request.output);
  parser.flag("--listing", "Print addresses and words, as llvm-objdump -d does", request.listing);
  parser.flag("--keep-debug", "Keep debug sections in the source, as data",
              request.source.keep_debug);
  parser.flag("--portable", "Keep unused bits as data, so that LLVM rebuilds them too",
              request.source.portable);
  parser.flag("--raw", "The file is bare machine code; needs -mcpu", raw);
  parser.value("-mcpu", "ID", "The processor or target ID of bare code",
               [&](const std::string& id) { request.raw_target = Target::from_id(id); });
  parser.value("-mattr", "LIST", "Its modes, such as +wavefrontsize64", features);
  const std::vector<std::string> paths = parser.parse(arguments);
  if (paths.size() != 1) throw UsageError("expected one file to disassemble");
  if (raw && !request.raw_target) throw UsageError("--raw needs -mcpu");
  if (!raw && (request.raw_target || !features.empty())) {
    throw UsageError("-mcpu and -mattr are for --raw; choose from a fat binary with --target");
  }
  if (raw) request.raw_target->apply_features(features);
  request.input = paths[0];
  return request;
}

bool is_folder(const std::string& path) {
  struct stat status{};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

/// The members of a fat binary make their text on their own threads. A file that is one code object
/// writes its listing as it goes.
Writer prepare(const Request& request, Program program, const std::string& title, bool is_alone,
               unsigned threads) {
  if (request.listing) {
    Writer list = [&request, title, threads,
                   shared = std::make_shared<Program>(std::move(program))](const Sink& sink) {
      disassemble::write_listing(*shared, title, request.source.wanted, sink, threads);
    };
    if (is_alone) return list;
    const auto parts = std::make_shared<std::vector<std::string>>();
    list([&](std::string_view part) { parts->emplace_back(part); });
    return [parts](const Sink& sink) { std::ranges::for_each(*parts, sink); };
  }
  disassemble::SourceOptions options = request.source;
  options.threads = threads;
  return [title, source = std::make_shared<disassemble::Source>(make_source(program, options))](
             const Sink& sink) {
    sink(source->text);
    if (source->fault.empty()) return;
    std::fputs(strformat("wavesmith: warning: {}: the source does not rebuild it exactly: {}\n",
                         printable(title), source->fault)
                   .c_str(),
               stderr);
  };
}

void write_to(const std::string& path, const Writer& writer) {
  OutputFile out(path);
  writer([&](std::string_view text) { out.write(text); });
  out.commit();
}

int disassemble_members(const Request& request, const InputFile& file, BinaryReader& reader) {
  const bool to_folder = is_folder(request.output);
  const std::string stem = file.name().substr(file.name().rfind('/') + 1);
  std::optional<OutputFile> out;
  reader.walk(file, [&](const container::Member& member) -> Delivery {
    const std::string place = member.place();
    const Writer writer =
        prepare(request, Program::read(member.bytes),
                place.empty() ? file.name() : strformat("{} ({})", file.name(), place),
                place.empty(), member.threads);
    if (to_folder) {
      const std::string name = member.file_name(stem, request.listing ? "lst" : "s");
      return [path = request.output + "/" + name, writer] { write_to(path, writer); };
    }
    return [&, place, writer] {
      const bool first = !out;
      if (first) out.emplace(request.output);
      if (!place.empty() && !request.listing) {
        out->write(strformat("{}; {}\n", first ? "" : "\n", printable(place)));
      }
      writer([&](std::string_view text) { out->write(text); });
    };
  });
  if (out) out->commit();
  return reader.exit_status();
}

}  // namespace

int run_dis(Arguments arguments) {
  OptionParser parser("dis [OPTION...] FILE",
                      "Turns a code object, or those in a fat binary, into source that 'wavesmith "
                      "as' rebuilds.");
  BinaryReader reader(parser);
  Request request = parse_request(arguments, parser);
  const container::Selection& selection = reader.options.selection;
  if (!selection.kernels.empty()) {
    request.source.wanted = [&](std::string_view name) { return selection.wants_kernel(name); };
  }
  const InputFile file = read_input(request.input);
  if (!request.raw_target) return disassemble_members(request, file, reader);
  write_to(request.output, prepare(request, Program::from_code(file.bytes(), *request.raw_target),
                                   file.name(), true, reader.options.threads));
  return 0;
}

}  // namespace wavesmith::cli
