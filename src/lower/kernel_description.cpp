// Fills in a kernel's descriptor and its metadata. A value that the source states in either is
// kept, and is the default for the other.
#include "lower/kernel_description.h"

#include <algorithm>

#include "isa/register_counts.h"
#include "lower/inputs.h"
#include "object/registers.h"
#include "support/bits.h"

namespace wavesmith::lower {
namespace {

using metadata::Node;
using object::Field;
using object::KernelDescriptor;

constexpr std::string_view kKernels = "amdhsa.kernels";
constexpr std::string_view kDynamicStack = ".uses_dynamic_stack";
constexpr std::string_view kArgumentBytes = ".kernarg_segment_size";
constexpr std::string_view kWorkgroupSize = ".max_flat_workgroup_size";
constexpr std::string_view kRequiredSize = ".reqd_workgroup_size";
constexpr uint64_t kArgumentAlignment = 8;

constexpr struct {
  Field field;
  std::string_view key;
} kStatedTwice[] = {{Field::GroupSegmentFixedSize, ".group_segment_fixed_size"},
                    {Field::PrivateSegmentFixedSize, ".private_segment_fixed_size"},
                    {Field::KernargSize, kArgumentBytes},
                    {Field::UsesDynamicStack, kDynamicStack}};

struct HiddenArgument {
  std::string_view kind;
  uint8_t offset;
  uint8_t size;
};

/// The hidden arguments that describe the dispatch. The others request runtime services, such as a
/// heap.
constexpr HiddenArgument kHiddenFromV5[] = {
    {"hidden_block_count_x", 0, 4},    {"hidden_block_count_y", 4, 4},
    {"hidden_block_count_z", 8, 4},    {"hidden_group_size_x", 12, 2},
    {"hidden_group_size_y", 14, 2},    {"hidden_group_size_z", 16, 2},
    {"hidden_remainder_x", 18, 2},     {"hidden_remainder_y", 20, 2},
    {"hidden_remainder_z", 22, 2},     {"hidden_global_offset_x", 40, 8},
    {"hidden_global_offset_y", 48, 8}, {"hidden_global_offset_z", 56, 8},
    {"hidden_grid_dims", 64, 2}};
constexpr HiddenArgument kHiddenBeforeV5[] = {{"hidden_global_offset_x", 0, 8},
                                              {"hidden_global_offset_y", 8, 8},
                                              {"hidden_global_offset_z", 16, 8}};

uint64_t hidden_bytes(unsigned version) { return version >= 5 ? 256 : 56; }

/// Before v5 a kernel cannot ask for a dynamic stack, so llc adds this much.
constexpr int64_t kAssumedStack = 16384;

/// Zero if the entry does not require one.
uint64_t required_workgroup_size(const Node& entry) {
  const std::span<const Node> sides = entry.items_of(kRequiredSize);
  uint64_t size = sides.empty() ? 0 : 1;
  for (const Node& side : sides) size *= side.bits;
  return size;
}

StatedMetadata read_entry(const Node& entry) {
  StatedMetadata stated;
  for (const auto& [field, key] : kStatedTwice) {
    const Node* value = entry.find(key);
    if (value != nullptr && (value->is_integer() || value->kind == metadata::Kind::Boolean)) {
      stated.figures[key] = value->bits;
    }
  }
  stated.workgroup_size = entry.integer_or(kWorkgroupSize, required_workgroup_size(entry));
  if (const std::span<const Node> sides = entry.items_of(kRequiredSize); sides.size() == 3) {
    stated.required_size = {sides[0].bits, sides[1].bits, sides[2].bits};
  }
  for (const Node& argument : entry.items_of(".args")) {
    stated.has_arguments = true;
    const uint64_t offset = argument.integer_or(".offset", 0);
    if (argument.string_or(".value_kind", "").starts_with("hidden_")) {
      stated.hidden_arguments = std::min(stated.hidden_arguments.value_or(offset), offset);
    } else {
      stated.explicit_bytes =
          std::max(stated.explicit_bytes, offset + argument.integer_or(".size", 0));
    }
  }
  return stated;
}

void state(Node& map, std::string_view key, Node value) {
  if (map.find(key) == nullptr) map.at(key) = std::move(value);
}

void add_hidden_arguments(Node& entry, uint64_t start, unsigned version) {
  std::span<const HiddenArgument> hidden = kHiddenFromV5;
  if (version < 5) hidden = kHiddenBeforeV5;
  Node& arguments = entry.at(".args");
  for (const auto& [kind, offset, size] : hidden) {
    Node& argument = arguments.item(arguments.items.size());
    argument.at(".offset") = Node::integer(start + offset);
    argument.at(".size") = Node::integer(size);
    argument.at(".value_kind") = Node::string(kind);
  }
}

void add_declared_arguments(metadata::Document& document, Node& entry,
                            std::span<const KernelArgument> declared) {
  for (const auto& [name, type, offset, element] : declared) {
    Node& arguments = entry.at(".args");
    Node& argument = arguments.item(arguments.items.size());
    argument.at(".name") = Node::string(document.keep(name));
    argument.at(".offset") = Node::integer(offset);
    argument.at(".size") = Node::integer(type->size);
    argument.at(".value_kind") = Node::string(type->is_buffer ? "global_buffer" : "by_value");
    if (type->is_buffer) argument.at(".address_space") = Node::string("global");
  }
}

void fill_entry(metadata::Document& document, Node& entry, std::string_view name,
                const KernelPlan& kernel, unsigned version) {
  state(entry, ".name", Node::string(document.keep(name)));
  state(entry, ".symbol",
        Node::string(document.keep(std::string(name).append(object::kDescriptorSuffix))));
  for (const auto& [key, value] : kernel.figures) {
    state(entry, key, key == kDynamicStack ? Node::boolean(value != 0) : Node::integer(value));
  }
  if (kernel.required_width) {
    state(entry, kRequiredSize,
          {.kind = metadata::Kind::Array,
           .items = {Node::integer(*kernel.required_width), Node::integer(1), Node::integer(1)}});
  }
  add_declared_arguments(document, entry, kernel.arguments);
  if (kernel.hidden_arguments) add_hidden_arguments(entry, *kernel.hidden_arguments, version);
}

std::string_view kernel_name(const Node& entry) {
  std::string_view symbol = entry.string_or(".symbol", "");
  if (!symbol.ends_with(object::kDescriptorSuffix)) return entry.string_or(".name", "");
  symbol.remove_suffix(object::kDescriptorSuffix.size());
  return symbol;
}

void fill_registers(KernelDescriptor& descriptor, const Target& target, const Resources& used,
                    const std::function<void(Field, int64_t)>& fill) {
  const int64_t id_vgprs =
      target.has(Feature::PackedWorkitemIds) ? 1 : descriptor.get(Field::WorkitemId) + 1;
  const int64_t vgprs = std::max(used.vgprs, id_vgprs);
  fill(Field::AccumOffset, static_cast<int64_t>(align_up(vgprs, 4)));
  // The AGPRs start at accum_offset, which the source may have set itself.
  const int64_t offset = descriptor.get(Field::AccumOffset);
  const bool offset_counts = used.agprs != 0 || offset > static_cast<int64_t>(align_up(vgprs, 4));
  fill(Field::NextFreeVgpr,
       static_cast<int64_t>(total_vgprs(*target.processor, used.agprs,
                                        offset_counts ? std::max(vgprs, offset) : vgprs)));
  fill(Field::NextFreeSgpr, std::max<int64_t>(used.sgprs, count_input_sgprs(descriptor, target)));
  fill(Field::ReserveVcc, used.vcc);
  fill(Field::ReserveFlatScratch, used.flat_scratch);
  fill(Field::NamedBarrierCount, static_cast<int64_t>(align_up(used.named_barriers, 4) / 4));
}

Target with_stated_modes(Target target, const KernelDescriptor& descriptor) {
  if (target.has(Feature::WgpMode)) {
    target.cu_mode = descriptor.get(Field::WorkgroupProcessorMode) == 0;
  }
  return target;
}

/// The source's metadata, merged with what the function itself declares.
StatedMetadata metadata_of(const FunctionDeclaration& declaration, const StatedKernel& stated) {
  StatedMetadata metadata = stated.metadata.value_or(StatedMetadata());
  if (!declaration.arguments.empty()) {
    if (metadata.has_arguments) {
      fail_at(declaration.where,
              "'{}' declares its arguments, so its metadata cannot have .args too",
              declaration.symbol->name);
    }
    metadata.explicit_bytes = align_up(argument_bytes(declaration), sizeof(uint32_t));
  }
  if (!declaration.group_size) return metadata;
  if (metadata.workgroup_size != 0 && metadata.workgroup_size != *declaration.group_size) {
    fail_at(declaration.where, "group_size is {}, but the metadata gives '{}' workgroups of {}",
            *declaration.group_size, declaration.symbol->name, metadata.workgroup_size);
  }
  metadata.workgroup_size = *declaration.group_size;
  return metadata;
}

std::map<std::string_view, uint64_t> figures_of(const KernelDescriptor& descriptor,
                                                const Target& target, unsigned version,
                                                const Resources& used) {
  std::map<std::string_view, uint64_t> figures = {
      {".kernarg_segment_align", kArgumentAlignment},
      {".sgpr_count", descriptor.total_sgprs()},
      {".vgpr_count", descriptor.get(Field::NextFreeVgpr)},
      {".wavefront_size", target.wave_size()}};
  for (const auto& [field, key] : kStatedTwice) figures[key] = descriptor.get(field);
  if (version < 5) figures.erase(kDynamicStack);
  if (target.has(Feature::Agprs)) figures[".agpr_count"] = used.agprs;
  if (version >= 5 && target.has(Feature::WgpMode)) {
    figures[".workgroup_processor_mode"] = descriptor.get(Field::WorkgroupProcessorMode);
  }
  return figures;
}

}  // namespace

KernelInputs stated_inputs(const FunctionDeclaration& declaration, unsigned version,
                           const StatedKernel& stated) {
  KernelDescriptor descriptor =
      stated.descriptor.value_or(KernelDescriptor(declaration.target, version));
  if (!stated.descriptor) descriptor.set(Field::KernargSegmentPtr, 1);
  enable_inputs(declaration, descriptor);
  const StatedMetadata metadata = metadata_of(declaration, stated);
  for (const auto& [field, key] : kStatedTwice) {
    const auto figure = metadata.figures.find(key);
    if (figure == metadata.figures.end() || descriptor.is_stated(field)) continue;
    descriptor.set(field, static_cast<int64_t>(figure->second));
  }
  const uint64_t explicit_bytes =
      metadata.explicit_bytes != 0 ? metadata.explicit_bytes : descriptor.get(Field::KernargSize);
  return {descriptor, descriptor,
          metadata.hidden_arguments.value_or(align_up(explicit_bytes, kArgumentAlignment))};
}

program::Kernel kernel_for_analyses(const FunctionDeclaration& declaration,
                                    const StatedKernel& stated,
                                    const KernelDescriptor& descriptor) {
  const StatedMetadata metadata = metadata_of(declaration, stated);
  program::Kernel kernel{.target = with_stated_modes(declaration.target, descriptor)};
  kernel.descriptor = {
      .wave32 = declaration.target.wave32,
      .cu_mode = kernel.target.cu_mode,
      .tg_split = descriptor.get(Field::TgSplit) != 0,
      .entry_state = program::entry_state(descriptor, *declaration.target.processor)};
  kernel.metadata.max_workgroup_size =
      metadata.workgroup_size != 0 ? metadata.workgroup_size : object::kLargestWorkgroup;
  kernel.metadata.required_workgroup_size = metadata.required_size;
  return kernel;
}

KernelPlan describe_kernel(const FunctionDeclaration& declaration, unsigned version,
                           const StatedKernel& stated, const KernelInputs& inputs,
                           const Resources& resources) {
  const Target& target = declaration.target;
  KernelPlan plan{.arguments = declaration.arguments,
                  .is_in_metadata = stated.metadata.has_value()};
  KernelDescriptor descriptor = inputs.actual;
  const std::function<void(Field, int64_t)> fill = [&](Field field, int64_t value) {
    if (has_field(*target.processor, field) && !descriptor.is_stated(field)) {
      descriptor.set(field, value);
    }
  };

  const StatedMetadata metadata = metadata_of(declaration, stated);
  uint64_t argument_bytes = metadata.explicit_bytes;
  if (inputs.passes_implicit_arguments || metadata.hidden_arguments) {
    argument_bytes = inputs.implicit_arguments + hidden_bytes(version);
  }
  fill(Field::KernargSize, static_cast<int64_t>(argument_bytes));
  if (inputs.passes_implicit_arguments && !metadata.hidden_arguments &&
      static_cast<uint64_t>(descriptor.get(Field::KernargSize)) >= argument_bytes) {
    plan.hidden_arguments = inputs.implicit_arguments;
  }

  const bool is_unbounded = resources.has_unbounded_stack();
  if (version >= 5) fill(Field::UsesDynamicStack, is_unbounded ? 1 : 0);
  fill(Field::PrivateSegmentFixedSize,
       resources.stack_bytes + (version < 5 && is_unbounded ? kAssumedStack : 0));
  if (descriptor.get(Field::PrivateSegmentFixedSize) != 0 || is_unbounded) {
    fill(Field::PrivateSegmentWavefrontOffset, 1);
    fill(Field::EnablePrivateSegment, 1);
  }
  fill(Field::GroupSegmentFixedSize, resources.lds_bytes);
  fill_registers(descriptor, target, resources, fill);

  for (size_t i = 0; i < object::kFieldCount; ++i) {
    const auto field = static_cast<Field>(i);
    if (descriptor.is_stated(field) &&
        !(stated.descriptor && stated.descriptor->is_stated(field))) {
      plan.fields[field] = descriptor.get(field);
    }
  }
  plan.figures = figures_of(descriptor, target, version, resources);
  plan.largest_workgroup =
      object::largest_workgroup(with_stated_modes(target, descriptor), descriptor.total_sgprs(),
                                descriptor.get(Field::NextFreeVgpr));
  if (descriptor.get(Field::WorkitemId) == 0) plan.required_width = declaration.group_size;
  plan.figures[kWorkgroupSize] =
      metadata.workgroup_size != 0 ? metadata.workgroup_size : plan.largest_workgroup;
  return plan;
}

void read_kernel_entries(const metadata::Document& document, StatedKernels& stated) {
  for (const Node& entry : document.root.items_of(kKernels)) {
    stated[std::string(kernel_name(entry))].metadata = read_entry(entry);
  }
}

void complete_kernel_entries(metadata::Document& document, const KernelPlans& plans,
                             unsigned version) {
  if (document.root.items_of(kKernels).empty()) return;
  for (Node& entry : document.root.at(kKernels).items) {
    const auto kernel = plans.find(kernel_name(entry));
    if (kernel != plans.end()) fill_entry(document, entry, kernel->first, kernel->second, version);
  }
}

void add_kernel_entries(metadata::Document& document, const KernelPlans& plans,
                        const object::Format& format, const Target& target) {
  Node& root = document.root;
  for (const auto& [name, kernel] : plans) {
    if (kernel.is_in_metadata) continue;
    Node& entries = root.at(kKernels);
    fill_entry(document, entries.item(entries.items.size()), name, kernel, format.version);
  }
  if (format.version >= 4) {
    state(root, "amdhsa.target", Node::string(document.keep(target_string(format, target))));
  }
  // 1.0 goes with code object v3, 1.1 with v4, and 1.2 with the later ones.
  state(root, "amdhsa.version",
        {.kind = metadata::Kind::Array,
         .items = {Node::integer(1), Node::integer(std::min(format.version - 3, 2U))}});
}

}  // namespace wavesmith::lower
