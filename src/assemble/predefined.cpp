// The symbols that exist before the source says anything: the processor's version, and counts of
// the registers named so far.
#include <algorithm>

#include "assemble/assembler.h"
#include "isa/named_value.h"

namespace wavesmith::assemble {
namespace {

/// The source may assign to a counter, which can give its name to a new Symbol.
Symbol& current(Symbol*& counter, ExpressionContext& expressions) {
  if (counter->superseded) counter = expressions.find(counter->name);
  return *counter;
}

}  // namespace

Symbol& Assembler::predefine(std::string_view name, int64_t value) {
  Symbol& symbol = expressions_.symbol(name);
  if (symbol.is_defined() && !symbol.hidden_from_object) return symbol;  // The source's own.
  Symbol& defined = expressions_.assign(symbol, {value}, statement());
  defined.hidden_from_object = true;
  return defined;
}

void Assembler::define_target_symbols() {
  const IsaVersion version = target().processor->version;
  for (const NameGroup group : {NameGroup::MicrocodeVersion, NameGroup::MicrocodeFlag}) {
    for (const NamedValue& value : named_values(group)) predefine(value.text.view(), value.code);
  }

  const bool per_kernel = format_.os != object::Os::Hsa || format_.is_hsa_up_to(2);
  const bool counting = counters_.sgprs != nullptr && counters_.per_kernel == per_kernel;
  counters_.per_kernel = per_kernel;
  if (per_kernel) {
    predefine(".option.machine_version_major", version.major);
    predefine(".option.machine_version_minor", version.minor);
    predefine(".option.machine_version_stepping", version.stepping);
    if (!counting) restart_kernel_counts();
    return;
  }
  predefine(".amdgcn.gfx_generation_number", version.major);
  predefine(".amdgcn.gfx_generation_minor", version.minor);
  predefine(".amdgcn.gfx_generation_stepping", version.stepping);
  if (counting) return;
  counters_.reached = {};
  counters_.sgprs = &predefine(".amdgcn.next_free_sgpr", 0);
  counters_.vgprs = &predefine(".amdgcn.next_free_vgpr", 0);
}

void Assembler::restart_kernel_counts() {
  if (!counters_.per_kernel) return;
  counters_.reached = {};
  counters_.sgprs = &predefine(".kernel.sgpr_count", 0);
  counters_.vgprs = &predefine(".kernel.vgpr_count", 0);
  if (target().has(Feature::Agprs)) counters_.agprs = &predefine(".kernel.agpr_count", 0);
}

bool Assembler::has_read_counts() const {
  return std::ranges::any_of(
      std::array{counters_.sgprs, counters_.vgprs, counters_.agprs},
      [](const Symbol* counter) { return counter != nullptr && counter->was_read; });
}

void Assembler::count_registers(const RegisterCounts& counts) {
  if (counters_.per_kernel) return count_kernel_registers(counts);
  for (auto [counter, count] :
       {std::pair{&counters_.sgprs, counts.sgprs}, std::pair{&counters_.vgprs, counts.vgprs}}) {
    Symbol& symbol = current(*counter, expressions_);
    if (expressions_.absolute(expressions_.value_of(symbol), statement()) < count) {
      expressions_.assign(symbol, {count}, statement());
    }
  }
  RegisterCounts& reached = counters_.reached;
  reached = {std::max(reached.sgprs, counts.sgprs), std::max(reached.vgprs, counts.vgprs),
             UINT16_MAX};
}

void Assembler::count_kernel_registers(const RegisterCounts& counts) {
  RegisterCounts& kernel = counters_.reached;
  const auto set = [&](Symbol*& counter, Value value) {
    if (counter != nullptr) expressions_.assign(current(counter, expressions_), value, statement());
  };
  if (counts.sgprs > kernel.sgprs) {
    kernel.sgprs = counts.sgprs;
    set(counters_.sgprs, {kernel.sgprs});
  }
  if (counts.vgprs <= kernel.vgprs && counts.agprs <= kernel.agprs) return;
  kernel.vgprs = std::max(kernel.vgprs, counts.vgprs);
  kernel.agprs = std::max(kernel.agprs, counts.agprs);
  set(counters_.agprs, {kernel.agprs});
  set(counters_.vgprs, expressions_.call(Operator::TotalVgprs,
                                         std::array{Value{kernel.agprs}, Value{kernel.vgprs}}));
}

}  // namespace wavesmith::assemble
