// `info`: the targets and kernels of a binary, and what each kernel uses.
#include <algorithm>
#include <unordered_map>

#include "check/module.h"
#include "cli/binary_reader.h"
#include "cli/commands.h"
#include "elf/reader.h"
#include "inspect/report.h"
#include "support/demangle.h"

namespace wavesmith::cli {
namespace {

inspect::Use use_of(const analysis::Usage& usage) {
  return {usage.vgprs.count,  usage.agprs.count,   usage.sgprs.count, usage.stack_bytes,  usage.vcc,
          usage.flat_scratch, usage.dynamic_stack, usage.recursion,   usage.indirect_call};
}

/// With `functions`, also lists the callable functions that no metadata describes.
void add_use(ByteView code_object, bool functions, const inspect::SummaryOptions& options,
             std::vector<inspect::KernelSummary>& kernels) {
  const elf::Object object = elf::read_object(code_object);
  const check::Module module(object);
  const std::vector<analysis::TotalUsage> usage = module.measure();
  std::unordered_map<std::string, size_t> rows;
  for (size_t i = 0; i < kernels.size(); ++i) rows.emplace(kernels[i].name, i);
  for (size_t i = 0; i < usage.size(); ++i) {
    const check::Routine& routine = module.routines()[i];
    if (const auto row = rows.find(std::string(routine.name)); row != rows.end()) {
      kernels[row->second].used = use_of(usage[i].possible);
    } else if (functions && !routine.name.empty() && options.wanted(routine.name)) {
      kernels.push_back({.kind = inspect::KernelSummary::Kind::Function,
                         .name = std::string(routine.name),
                         .demangled_name = demangle(routine.name),
                         .code_bytes = routine.size,
                         .used = use_of(usage[i].possible)});
    }
  }
}

}  // namespace

int run_info(Arguments arguments) {
  OptionParser parser("info [OPTION...] FILE...",
                      "Lists the kernels of a code object or fat binary, with their registers,\n"
                      "memory, code size and occupancy.");
  bool json = false;
  bool used = false;
  bool functions = false;
  inspect::SummaryOptions options;
  inspect::KernelOrder order;
  parser.flag("--json", "Write JSON in place of tables", json);
  parser.flag("--args", "List each kernel's arguments", options.arguments);
  parser.flag("--used", "Measure what the code uses in a fat binary too, which takes longer", used);
  parser.flag("--functions", "List callable functions too, with what they use", functions);
  parser.value("--sort", "COLUMN",
               "name, vgprs, agprs, sgprs, lds, scratch, spills, code, occupancy",
               [&](const std::string& column) { order = inspect::kernel_order(column); });
  BinaryReader reader(parser);
  const std::vector<std::string> paths = parser.parse(arguments);
  if (paths.empty()) throw UsageError("expected a file to describe");
  options.wanted = [&](std::string_view name) {
    return reader.options.selection.wants_kernel(name);
  };

  std::vector<InputFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(InputFile::read(path));

  OutputFile out("-");
  size_t written = 0;
  for (const InputFile& file : files) {
    reader.walk(file, [&](const container::Member& member) -> Delivery {
      inspect::CodeObjectSummary summary = inspect::summarize(member.bytes, options);
      if (used || functions || member.bytes.size() == file.bytes().size()) {
        add_use(member.bytes, functions, options, summary.kernels);
      }
      if (order) std::ranges::stable_sort(summary.kernels, order);
      std::string text = json ? json_report(file.name(), member, summary, options.arguments)
                              : table_report(file.name(), member, summary);
      return [&, text = std::move(text)] {
        if (written++ != 0) {
          out.write(json ? ",\n" : "\n");
        } else if (json) {
          out.write("{\"code_objects\":[\n");
        }
        out.write(text);
      };
    });
  }
  if (json && written != 0) out.write("\n]}\n");
  out.commit();
  return reader.exit_status();
}

}  // namespace wavesmith::cli
