#include "assemble/functions/descriptions.h"

#include "assemble/amdgpu/common.h"
#include "assemble/object_builder.h"
#include "lower/frames/shader.h"

namespace wavesmith::assemble::functions {

using lower::FunctionDeclaration;

void Descriptions::state_descriptor(const Symbol& entry, const object::KernelDescriptor& descriptor,
                                    std::span<const LateValue> late) {
  stated_.kernels[std::string(entry.name)].descriptor = descriptor;
  late_[entry.name].assign(late.begin(), late.end());
  states_counts_ = true;
}

void Descriptions::state_hsa_metadata(const metadata::Document& document) {
  lower::read_kernel_entries(document, stated_.kernels);
  states_hsa_metadata_ = true;
}

void Descriptions::state_pal_metadata(const metadata::PalMetadata& metadata) {
  if (as_.format().os != object::Os::Pal) return;
  states_counts_ |= !metadata.empty();
  std::array<const FunctionDeclaration*, kConventionCount> stages{};
  for (const FunctionDeclaration& declaration : recording_.declarations) {
    const auto stage = static_cast<size_t>(declaration.convention);
    if (stages[stage] != nullptr) {
      as_.reporter().warn(
          declaration.where,
          strformat("a pipeline has one {} stage, so the metadata describes only '{}'",
                    convention_name(declaration.convention), stages[stage]->symbol->name));
      continue;
    }
    pal_functions_.push_back(&declaration - recording_.declarations.data());
    if (!is_shader(declaration.convention)) continue;
    stages[stage] = &declaration;
    stated_.input_sgprs[stage] = lower::stated_input_sgprs(metadata, declaration.convention);
    if (metadata.has_fixed_entry_symbols()) add_entry_symbol(declaration);
  }
}

/// Gives a shader the second name by which PAL finds it, unless the source has defined that. It
/// is weak, so that objects with the same stage can still be linked.
void Descriptions::add_entry_symbol(const FunctionDeclaration& shader) {
  const std::string_view name = metadata::usual_entry_point(lower::stage_of(shader.convention));
  const Symbol* known = as_.expressions().find(name);
  if (known != nullptr && known->is_defined()) return;
  as_.run_directive(strformat(".weak {}", name), shader.where);
  as_.run_directive(strformat(".protected {}", name), shader.where);
  as_.run_directive(strformat(".set {}, {}", name, symbol_text(shader.symbol->name)), shader.where);
}

void Descriptions::evaluate_late_fields() {
  for (auto& [name, kernel] : stated_.kernels) {
    const auto late = late_.find(name);
    if (!kernel.descriptor || late == late_.end()) continue;
    for (const auto& [field, value] : late->second) {
      const Reduced number = as_.expressions().reduce(value);
      if (number.is_absolute()) kernel.descriptor->set(field, number.constant);
    }
  }
}

void Descriptions::lower_recording() {
  recording_.finish();
  resolve_section_names(as_.output(), as_.expressions());
  recording_.lay_out();
  evaluate_late_fields();
  stated_.version = as_.format().version;
  lower_module(as_, recording_, stated_, states_counts_, module_);
}

void Descriptions::add_descriptor(const FunctionDeclaration& declaration,
                                  const lower::KernelPlan& kernel) {
  object::KernelDescriptor descriptor(declaration.target, as_.format().version);
  for (const auto& [field, value] : kernel.fields) descriptor.set(field, value);
  as_.run_directive(".pushsection .rodata", declaration.where);
  as_.run_directive(strformat(".balign {}", object::kDescriptorSize), declaration.where);
  emit_descriptor(as_, *declaration.symbol, descriptor, declaration.where);
  as_.run_directive(".popsection", declaration.where);
}

void Descriptions::add_missing_blocks() {
  for (const FunctionDeclaration& declaration : recording_.declarations) {
    const auto kernel = module_.kernels.find(declaration.symbol->name);
    if (kernel == module_.kernels.end() || stated_.kernels[kernel->first].descriptor) continue;
    as_.reporter().attempt(declaration.where, [&] { add_descriptor(declaration, kernel->second); });
  }
  if (states_hsa_metadata_ || module_.kernels.empty()) return;
  metadata::Document document;
  add_kernel_entries(document, module_.kernels, as_.format(), as_.target());
  emit_hsa_metadata(as_, document.root);
}

void Descriptions::complete_descriptor(const Symbol& entry, object::KernelDescriptor& descriptor) {
  const auto kernel = module_.kernels.find(entry.name);
  if (kernel == module_.kernels.end()) return;
  for (const auto& [field, value] : kernel->second.fields) {
    if (!descriptor.is_stated(field)) descriptor.set(field, value);
  }
}

void Descriptions::complete_hsa_metadata(metadata::Document& document) {
  complete_kernel_entries(document, module_.kernels, as_.format().version);
  if (std::exchange(has_added_entries_, true) || module_.kernels.empty()) return;
  add_kernel_entries(document, module_.kernels, as_.format(), as_.target());
}

void Descriptions::complete_pal_metadata(metadata::PalMetadata& metadata) {
  for (const size_t index : pal_functions_) {
    describe_for_pal(metadata, recording_.declarations[index],
                     module_.resources.of_functions[index]);
  }
}

}  // namespace wavesmith::assemble::functions
