#include <algorithm>

#include "inspect/report.h"
#include "support/error.h"
#include "support/printable.h"

namespace wavesmith::inspect {
namespace {

/// The name comes last, since a demangled one can be longer than any terminal is wide.
constexpr std::string_view kHeadings =
    "VGPRs AGPRs SGPRs     LDS  Scratch Spills v/s     Code Wave  Occupancy    Name\n";

std::string heading(std::string_view file, const container::Member& member,
                    const CodeObjectSummary& summary) {
  const object::Format& format = summary.identity.format;
  const std::string place = member.place();
  const size_t count = summary.kernels.size();
  return strformat(
      "{}: {}, {}, {} {}{}\n", printable(file),
      member.id.empty() ? place + (place.empty() ? "" : ", ") + member.target : place,
      format.os == object::Os::Hsa ? strformat("code object v{}", format.version) : format.triple(),
      count, format.os == object::Os::Pal ? "shader" : "kernel", count == 1 ? "" : "s");
}

std::string row(const KernelSummary& kernel) {
  std::string occupancy = " -";
  if (kernel.occupancy) {
    occupancy = strformat("{:>2} {}", kernel.occupancy->waves, limit_name(kernel.occupancy->limit));
  }
  std::string kind;
  if (kernel.kind == KernelSummary::Kind::Stage) kind = strformat(" (stage {})", kernel.stage);
  if (kernel.kind == KernelSummary::Kind::Function) kind = " (function)";
  return strformat("{:>5} {:>5} {:>5} {:>7} {:>8}{}{:>10} {:>8} {:>4}  {:<12} {}{}\n", kernel.vgprs,
                   kernel.agprs, kernel.sgprs, kernel.lds_bytes, kernel.scratch_bytes,
                   kernel.dynamic_stack ? '+' : ' ',
                   strformat("{}/{}", kernel.vgpr_spills, kernel.sgpr_spills), kernel.code_bytes,
                   kernel.wave_size != 0 ? std::to_string(kernel.wave_size) : "-", occupancy,
                   printable(kernel.demangled_name), kind);
}

/// Under the declared counts.
std::string row(const Use& used) {
  std::string notes;
  for (const auto& [flag, note] :
       {std::pair(used.vcc, ", vcc"), std::pair(used.flat_scratch, ", flat scratch"),
        std::pair(used.recursion, ", recursion"),
        std::pair(used.indirect_call, ", indirect call")}) {
    if (flag) notes += note;
  }
  return strformat("{:>5} {:>5} {:>5} {:>16}{}  used{}\n", used.vgprs, used.agprs, used.sgprs,
                   used.stack_bytes, used.dynamic_stack ? '+' : ' ', notes);
}

std::string row(const Argument& argument) {
  std::string text = argument.value_kind;
  for (const std::string* part : {&argument.address_space, &argument.type_name, &argument.name}) {
    if (!part->empty()) text += ' ' + *part;
  }
  return strformat("        at {:>4}, size {:>3}: {}\n", argument.offset, argument.size,
                   printable(text));
}

template <typename Key>
KernelOrder largest_first(Key key) {
  return [key](const KernelSummary& a, const KernelSummary& b) {
    return std::invoke(key, a) > std::invoke(key, b);
  };
}

}  // namespace

KernelOrder kernel_order(std::string_view column) {
  using Kernel = KernelSummary;
  if (column == "vgprs") return largest_first(&Kernel::vgprs);
  if (column == "agprs") return largest_first(&Kernel::agprs);
  if (column == "sgprs") return largest_first(&Kernel::sgprs);
  if (column == "lds") return largest_first(&Kernel::lds_bytes);
  if (column == "scratch") return largest_first(&Kernel::scratch_bytes);
  if (column == "code") return largest_first(&Kernel::code_bytes);
  if (column == "spills") {
    return largest_first([](const Kernel& k) { return std::pair(k.vgpr_spills, k.sgpr_spills); });
  }
  if (column == "occupancy") {
    return largest_first([](const Kernel& k) { return k.occupancy ? ~k.occupancy->waves : 0; });
  }
  if (column == "name") {
    return [](const Kernel& a, const Kernel& b) { return a.demangled_name < b.demangled_name; };
  }
  fail("expected name, vgprs, agprs, sgprs, lds, scratch, spills, code or occupancy");
}

std::string_view limit_name(object::Limit limit) {
  switch (limit) {
    case object::Limit::Vgprs: return "vgprs";
    case object::Limit::Sgprs: return "sgprs";
    case object::Limit::Lds: return "lds";
    default: return "hardware";
  }
}

std::string table_report(std::string_view file, const container::Member& member,
                         const CodeObjectSummary& summary) {
  std::string text = heading(file, member, summary);
  if (!summary.kernels.empty()) text += kHeadings;
  for (const KernelSummary& kernel : summary.kernels) {
    text += row(kernel);
    if (kernel.used) text += row(*kernel.used);
    for (const Argument& argument : kernel.arguments) text += row(argument);
  }
  return text;
}

}  // namespace wavesmith::inspect
