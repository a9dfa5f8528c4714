// `check`: missing waits, hazards and wrong register counts, in source or in binaries.
#include <cstdio>

#include "check/baseline.h"
#include "check/sarif.h"
#include "cli/binary_reader.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/source_options.h"
#include "object/container/region.h"

namespace wavesmith::cli {
namespace {

enum class Format : uint8_t { Text, Json, Sarif };

struct Request {
  assemble::Options assembly;
  check::Options checking;
  Format format = Format::Text;
  bool fix = false;
  bool expand = false;
  bool list_rules = false;
  std::optional<std::string> baseline;
  std::string output;
};

/// Writes findings to standard output as they come.
class Printer {
 public:
  explicit Printer(const Request& request)
      : format_(request.format), warnings_(request.assembly.warnings) {
    if (format_ == Format::Json) out_.write("{\"findings\":[");
    if (format_ == Format::Sarif) out_.write(check::SarifLog::start());
  }

  void print(const check::Origin& origin, std::vector<check::Fault> faults) {
    apply_warning_mode(warnings_, faults);
    failed_ |= has_errors(faults);
    if (format_ == Format::Text) return out_.write(faults_text(origin, faults));
    for (const check::Fault& fault : faults) {
      if (format_ == Format::Sarif) {
        out_.write(sarif_.add(origin, fault));
      } else {
        out_.write(is_empty_ ? "\n" : ",\n");
        out_.write(fault_json(origin, fault));
      }
      is_empty_ = false;
    }
  }

  /// The assembler's own messages.
  void print(const std::string& file, const assemble::Result& assembly) {
    is_complete_ &= assembly.succeeded;
    if (format_ == Format::Text) return report(assembly.diagnostics);
    for (const Diagnostic& diagnostic : assembly.diagnostics) {
      print({file}, {check::assembly_fault(diagnostic)});
    }
  }

  /// The exit status, given that of reading the binaries.
  int finish(int reading_status = 0) {
    is_complete_ &= reading_status == 0;
    if (format_ == Format::Json) out_.write(is_empty_ ? "]}\n" : "\n]}\n");
    if (format_ == Format::Sarif) out_.write(sarif_.finish(WAVESMITH_VERSION, is_complete_));
    out_.commit();
    return failed_ || !is_complete_ ? 1 : 0;
  }

 private:
  OutputFile out_{"-"};
  Format format_;
  assemble::Warnings warnings_;
  check::SarifLog sarif_;
  bool is_empty_ = true;
  bool is_complete_ = true;
  bool failed_ = false;
};

void check_binary(const InputFile& file, const Request& request, BinaryReader& reader,
                  const std::function<void(check::CheckedObject)>& take) {
  const auto outlines = request.baseline ? check::Fingerprints::Yes : check::Fingerprints::No;
  reader.walk(file, [&](const container::Member& member) -> Delivery {
    return [&take, object = check_member(file.name(), member, reader.options.selection,
                                         request.checking, outlines)]() mutable {
      take(std::move(object));
    };
  });
}

void check_alone(const InputFile& file, const Request& request, BinaryReader& reader,
                 Printer& printer) {
  if (container::is_binary(file.bytes())) {
    return check_binary(file, request, reader, [&](check::CheckedObject object) {
      printer.print(object.origin, std::move(object.faults));
    });
  }
  check::SourceOutcome outcome = check_source(file, request.assembly, request.checking);
  if (request.format == Format::Text) printer.print(file.name(), outcome.assembly);
  printer.print({file.name()}, std::move(outcome.faults));
  if (request.format != Format::Text) printer.print(file.name(), outcome.assembly);
}

/// One side of a comparison.
struct Version {
  std::vector<check::CheckedObject> objects;
  assemble::Result assembly{.succeeded = true};
};

Version read_version(const InputFile& file, const Request& request, BinaryReader& reader) {
  Version version;
  if (container::is_binary(file.bytes())) {
    check_binary(file, request, reader, [&](check::CheckedObject object) {
      version.objects.push_back(std::move(object));
    });
    return version;
  }
  check::SourceOutcome outcome = check_source(file, request.assembly, request.checking);
  version.objects.push_back(take_for_comparison(file.name(), outcome, request.checking));
  version.assembly = std::move(outcome.assembly);
  return version;
}

int compare(const std::string& old_path, const std::string& new_path, const Request& request,
            BinaryReader& reader) {
  const InputFile old_file = read_input(old_path);
  const InputFile new_file = read_input(new_path);
  Printer printer(request);
  Request lenient = request;  // A warning in the baseline must not keep it from assembling.
  lenient.assembly.warnings = assemble::Warnings::Report;
  const Version before = read_version(old_file, lenient, reader);
  if (!before.assembly.succeeded) {
    printer.print(old_file.name(), before.assembly);
    return printer.finish();
  }
  Version after = read_version(new_file, request, reader);
  check::keep_new_warnings(before.assembly.diagnostics, after.assembly.diagnostics);
  keep_regressions(before.objects, after.objects);
  printer.print(new_file.name(), after.assembly);
  for (check::CheckedObject& object : after.objects) {
    printer.print(object.origin, std::move(object.faults));
  }
  return printer.finish(reader.exit_status());
}

int fix(const std::string& path, const Request& request) {
  const InputFile file = read_input(path);
  if (container::is_binary(file.bytes()))
    fail("{}: --fix takes source; 'wavesmith dis' makes it from a binary", file.name());
  check::Repair repair = request.expand ? fix_expanded(file, request.assembly, request.checking)
                                        : fix_source(file, request.assembly, request.checking);
  report(repair.outcome.assembly.diagnostics);
  if (!repair.outcome.assembly.succeeded) return 1;
  write_file(request.output.empty() ? "-" : request.output, repair.text, EditOf{path});

  std::vector<check::Fault>& left = repair.outcome.faults;
  if (request.format == Format::Text) {
    apply_warning_mode(request.assembly.warnings, left);
    return report(file.name(), left) ? 0 : 1;
  }
  Printer printer(request);
  printer.print({file.name()}, std::move(left));
  return printer.finish();
}

/// Throws UsageError for options that do not go together.
void require_consistent(const Request& request, size_t files) {
  if (files == 0) {
    throw UsageError(request.baseline ? "--baseline takes the old file and then the new one"
                                      : "expected a file to check");
  }
  if (request.baseline && request.fix) throw UsageError("--baseline does not go with --fix");
  if (request.baseline && files != 1) throw UsageError("--baseline compares one file with another");
  if (request.fix && files != 1) throw UsageError("--fix takes one file");
  if (request.fix && request.format != Format::Text && request.output.empty()) {
    throw UsageError(request.format == Format::Json ? "--fix with --json needs -o"
                                                    : "--fix with --sarif needs -o");
  }
  if (!request.fix && !request.output.empty()) throw UsageError("-o goes with --fix");
  if (!request.fix && request.expand) throw UsageError("--expand goes with --fix");
}

}  // namespace

void add_check_options(OptionParser& parser, check::Options& options) {
  parser.value("--allow", "RULE,...", "Do not report these rules; NAME* stands for several",
               [&options](const std::string& list) {
                 for (const std::string& rule : split_at_commas(list)) options.allow(rule);
               });
  parser.value(
      "--standard", "amd|llvm", "With llvm, all that llc guards against is an error",
      [&options](const std::string& name) { options.standard = check::standard_named(name); });
  parser.flag("--needless", "Also warn of surplus nops, and of waits that are too strong",
              options.finds_needless);
  add_code_size_option(parser, options.max_code_size);
}

void add_code_size_option(OptionParser& parser, uint64_t& limit) {
  parser.value("--max-code-size", "N", "Bytes of code in a function that is analysed (16 MiB)",
               [&limit](const std::string& text) { limit = parse_count(text, INT64_MAX); });
}

bool report(const std::string& file, const std::vector<check::Fault>& faults) {
  std::fputs(check::faults_text({file}, faults).c_str(), stderr);
  return !has_errors(faults);
}

int run_check(Arguments arguments) {
  OptionParser parser("check [OPTION...] FILE...",
                      "Finds missing waits, hazards and wrong register counts in source, code\n"
                      "objects and fat binaries. Exits with 1 if any finding is an error.");
  Request request;
  bool json = false;
  bool sarif = false;
  parser.flag("--json", "Write the findings as JSON", json);
  parser.flag("--sarif", "Write them as SARIF 2.1.0, for code review", sarif);
  parser.value("--baseline", "FILE", "Report only what is new or worse since this older version",
               [&request](const std::string& path) { request.baseline = path; });
  parser.flag("--fix", "Write the source with the missing waits and nops inserted", request.fix);
  parser.flag("--expand", "With --fix, expand macros first, so that each gets its own waits",
              request.expand);
  parser.value("-o", "FILE", "Where --fix writes, in place of standard output", request.output);
  add_check_options(parser, request.checking);
  parser.flag("--list-rules", "Name every rule", request.list_rules);
  SourceOptions source(parser);
  BinaryReader reader(parser, "--only-target");
  const std::vector<std::string> paths = parser.parse(arguments);
  if (request.list_rules) {
    for (const std::string_view rule : check::rule_names())
      write_file("-", strformat("{}\n", rule));
    return 0;
  }
  if (json && sarif) throw UsageError("--json does not go with --sarif");
  if (json || sarif) request.format = json ? Format::Json : Format::Sarif;
  require_consistent(request, paths.size());
  request.assembly = source.settle();
  request.checking.threads = reader.options.threads;
  request.checking.lists_every_place = request.baseline.has_value();
  if (request.assembly.target) {
    reader.options.selection.targets.push_back(request.assembly.target->id());
  }
  if (request.fix) return fix(paths[0], request);
  if (request.baseline) return compare(*request.baseline, paths[0], request, reader);

  std::vector<InputFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(read_input(path));
  Printer printer(request);
  for (const InputFile& file : files) check_alone(file, request, reader, printer);
  return printer.finish(reader.exit_status());
}

}  // namespace wavesmith::cli
