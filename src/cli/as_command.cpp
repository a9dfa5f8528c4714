// `wavesmith as`: source to a code object, with the flags that builds pass to clang.
#include <algorithm>
#include <cstring>

#include "check/source.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/link_options.h"
#include "cli/source_options.h"
#include "elf/writer.h"

namespace wavesmith::cli {
namespace {

struct FeatureFlag {
  std::string_view flag;
  std::string_view feature;
  std::string_view help;
};

constexpr FeatureFlag kFeatureFlags[] = {
    {"-mwavefrontsize64", "+wavefrontsize64", "Use waves of 64 lanes; -mno-... for 32"},
    {"-mno-wavefrontsize64", "+wavefrontsize32"},
    {"-mcumode", "+cumode", "Keep a workgroup on one compute unit; also -mno-..."},
    {"-mno-cumode", "-cumode"},
    {"-mxnack", "+xnack", "The same as -mcpu=...:xnack+; also -mno-..."},
    {"-mno-xnack", "-xnack"},
    {"-msram-ecc", "+sramecc"},
    {"-mno-sram-ecc", "-sramecc"},
    {"-mtgsplit", "+tgsplit"},
    {"-mno-tgsplit", "-tgsplit"}};

/// What clang takes on an assembler's command line, and which changes nothing here.
constexpr std::string_view kIdleFlags[] = {"-fPIC",
                                           "-fpic",
                                           "-fno-pic",
                                           "-shared",
                                           "-nogpulib",
                                           "-nogpuinc",
                                           "-nostdlib",
                                           "-nostartfiles",
                                           "-pipe",
                                           "-Wall",
                                           "-Wextra",
                                           "-Qunused-arguments",
                                           "-O0",
                                           "-O1",
                                           "-O2",
                                           "-O3",
                                           "-Os",
                                           "-O",
                                           "-integrated-as",
                                           "-fintegrated-as",
                                           "-Wno-unused-command-line-argument"};

struct Request {
  std::vector<std::string> inputs;
  std::string output;
  bool relocatable = false;
  bool text = false;
  bool check = false;
  check::Options checking;
  assemble::Options assembly;
  link::Options linking;
};

void add_clang_flags(OptionParser& parser, SourceOptions& source) {
  for (const FeatureFlag& flag : kFeatureFlags) {
    parser.flag(flag.flag, flag.help, [&source, &flag] { source.add_features(flag.feature); });
  }
  for (const std::string_view flag : kIdleFlags) parser.flag(flag, "", [] {});
  parser.value("-fuse-ld", "NAME", "", [](const std::string&) {});
  parser.value("-x", "LANGUAGE", "", [](const std::string& language) {
    if (language != "assembler") fail("only 'assembler' is read; run the C preprocessor first");
  });
  const auto apply = [&parser](const std::vector<std::string>& arguments) {
    const std::vector<std::string> left = parser.parse(arguments);
    if (!left.empty()) fail("'{}' is not an option", left[0]);
  };
  parser.value("-Wa,", "A,B", "Options of the assembler, such as -Wa,-defsym,N=1",
               [apply](const std::string& list) { apply(split_at_commas(list)); });
  for (const char* flag : {"-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5"}) {
    parser.flag(flag, "",
                [apply, flag] { apply({"-g", "--dwarf-version", std::strrchr(flag, '-') + 1}); });
  }
  for (const char* flag : {"-ggdb", "-gdwarf", "-g1", "-g2", "-g3", "-gline-tables-only"}) {
    parser.flag(flag, "", [apply] { apply({"-g"}); });
  }
  parser.flag("-g0", "", [apply] { apply({"-g=false"}); });
  parser.flag("-mcode-object-v3", "", [apply] { apply({"-mcode-object-version=3"}); });
  parser.flag("-mno-code-object-v3", "", [apply] { apply({"-mcode-object-version=2"}); });
}

Request parse_request(Arguments arguments) {
  OptionParser parser("as [OPTION...] FILE... -o OUT",
                      "Assembles and links source into a loadable code object. A FILE may also be "
                      "a relocatable\nobject, or - for standard input. The processor comes from "
                      "-mcpu or from .amdgcn_target.");
  Request request;
  parser.value("-o", "FILE", "Write to FILE; - is standard output", request.output);
  parser.flag("-c", "Write a relocatable object, and do not link", request.relocatable);
  parser.flag("-S", "Write the source with its macros expanded", request.text);
  parser.flag("--check", "Also run 'wavesmith check'; an error writes no output", request.check);
  add_check_options(parser, request.checking);
  SourceOptions source(parser);
  add_clang_flags(parser, source);

  std::vector<std::string> for_linker;
  std::vector<std::string> for_assembler;
  parser.value("-Xassembler", "OPTION", "",
               [&](const std::string& option) { for_assembler.push_back(option); });
  parser.value("-Xlinker", "OPTION", "An option of 'wavesmith link', such as --build-id",
               [&](const std::string& option) { for_linker.push_back(option); });
  parser.value("-Wl,", "A,B", "Several of them", [&](const std::string& list) {
    std::ranges::copy(split_at_commas(list), std::back_inserter(for_linker));
  });

  request.inputs = parser.parse(arguments);
  std::ranges::copy(parser.parse(for_assembler), std::back_inserter(request.inputs));
  if (!for_linker.empty()) {
    OptionParser link_parser("as -Xlinker OPTION", "Passes an option to the linker.");
    std::ranges::copy(parse_with_link_options(link_parser, for_linker, request.linking),
                      std::back_inserter(request.inputs));
  }
  if (request.inputs.empty()) throw UsageError("expected a source file, or - for standard input");
  if ((request.relocatable || request.text) && request.inputs.size() > 1 &&
      !request.output.empty()) {
    throw UsageError("-c and -S write one file for each input, so -o takes only one input");
  }
  if (request.check && request.text) throw UsageError("--check does not go with -S");
  request.assembly = source.settle();
  if (request.assembly.debug_source && request.assembly.dwarf_version == 0) {
    request.assembly.dwarf_version = 5;  // As in clang; llvm-mc's default is 4.
  }
  if (request.text) request.assembly.product = assemble::Product::Text;
  return request;
}

/// As clang names it: the input's name, in the working directory, with a new extension.
std::string object_name_for(const std::string& input) {
  const std::string name = input.substr(input.rfind('/') + 1);
  return name.substr(0, name.rfind('.')) + ".o";
}

assemble::Result assemble_and_report(const InputFile& file, const Request& request) {
  if (!request.check) {
    assemble::Result result = assemble::assemble(file, request.assembly);
    report(result);
    return result;
  }
  check::SourceOutcome outcome = check_source(file, request.assembly, request.checking);
  report(outcome.assembly);
  apply_warning_mode(request.assembly.warnings, outcome.faults);
  outcome.assembly.succeeded &= report(file.name(), outcome.faults);
  return std::move(outcome.assembly);
}

int assemble_each(const Request& request) {
  int status = 0;
  for (const std::string& path : request.inputs) {
    const assemble::Result result = assemble_and_report(InputFile::read(path), request);
    if (!result.succeeded) {
      status = 1;
    } else if (request.text) {
      write_file(request.output.empty() ? "-" : request.output, result.text);
    } else {
      write_file(request.output.empty() ? object_name_for(path) : request.output,
                 elf::write_object(result.object));
    }
  }
  return status;
}

int assemble_and_link(const Request& request) {
  std::vector<InputFile> files;
  std::vector<elf::Object> objects;
  bool succeeded = true;
  for (const std::string& path : request.inputs) {
    const InputFile& file = files.emplace_back(InputFile::read(path));
    if (file.text().starts_with(ELFMAG)) {
      objects.push_back(read_object_file(file));
      continue;
    }
    assemble::Result result = assemble_and_report(file, request);
    succeeded &= result.succeeded;
    objects.push_back(std::move(result.object));
  }
  if (!succeeded) return 1;

  std::vector<link::Input> inputs;
  inputs.reserve(files.size());
  for (size_t i = 0; i < files.size(); ++i) inputs.push_back({files[i].name(), &objects[i]});
  write_file(request.output.empty() ? "a.out" : request.output,
             link::link(inputs, request.linking));
  return 0;
}

}  // namespace

int run_as(Arguments arguments) {
  const Request request = parse_request(arguments);
  return request.relocatable || request.text ? assemble_each(request) : assemble_and_link(request);
}

}  // namespace wavesmith::cli
