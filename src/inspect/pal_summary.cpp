// PAL's hardware stages and callable functions. What newer metadata names, older metadata keeps
// only in the values of registers.
#include <algorithm>

#include "inspect/summary_sources.h"
#include "metadata/pal.h"
#include "object/notes.h"
#include "support/bits.h"
#include "support/format.h"

namespace wavesmith::inspect {
namespace {

using metadata::Node;
using metadata::Resource;
using metadata::Stage;

constexpr std::pair<Resource, uint64_t KernelSummary::*> kCounts[] = {
    {Resource::Vgprs, &KernelSummary::vgprs},
    {Resource::Agprs, &KernelSummary::agprs},
    {Resource::Sgprs, &KernelSummary::sgprs},
    {Resource::LdsBytes, &KernelSummary::lds_bytes},
    {Resource::ScratchBytes, &KernelSummary::scratch_bytes},
};

/// In COMPUTE_PGM_RSRC2.
constexpr BitField kLdsBlocks{15, 9};

class PipelineReader {
 public:
  PipelineReader(const CodeObject& code, const Node& pipeline, std::vector<KernelSummary>& to)
      : code_(code), pipeline_(pipeline), shaders_(to) {}

  void read() {
    const Node* stages = pipeline_.find(".hardware_stages");
    for (const Stage stage : metadata::kAllStages) {
      const Node* fields = stages ? stages->find(stage_key(stage)) : nullptr;
      if (fields || register_value(rsrc1_register(stage))) {
        add_stage(stage, fields ? *fields : no_fields_);
      }
    }
    if (const Node* functions = pipeline_.find(".shader_functions")) {
      for (const auto& [name, fields] : functions->entries) add_function(name.text, fields);
    }
  }

 private:
  std::optional<uint64_t> register_value(uint32_t number) const {
    const Node* registers = pipeline_.find(".registers");
    const Node* value = registers ? registers->find(Node::integer(number)) : nullptr;
    return value ? std::optional(value->bits) : std::nullopt;
  }

  /// Legacy metadata names no symbol, so there it is PAL's usual name or the only candidate.
  std::string entry_point(std::string_view stage, const Node& fields) const {
    const std::string usual = strformat("_amdgpu_{}_main", stage);
    const std::string_view stated =
        fields.string_or(".entry_point_symbol", fields.string_or(".entry_point", usual));
    if (stated != usual || code_.find_symbol(usual)) return std::string(stated);
    const auto is_function = [](const elf::Symbol& symbol) { return symbol.type == STT_FUNC; };
    if (std::ranges::count_if(code_.elf.symbols, is_function) != 1) return std::string(stated);
    return std::string(std::ranges::find_if(code_.elf.symbols, is_function)->name);
  }

  bool is_wave32(Stage stage) const {
    const Target& target = code_.identity.target;
    return target.has(Feature::Gfx10) && stated_wave32(pipeline_, stage).value_or(target.wave32);
  }

  void add_stage(Stage stage, const Node& fields) {
    KernelSummary shader{.kind = KernelSummary::Kind::Stage, .stage = stage_key(stage).substr(1)};
    shader.name = entry_point(shader.stage, fields);
    Target target = code_.identity.target;
    target.wave32 = is_wave32(stage);
    if (const Node* mode = fields.find(".wgp_mode")) target.cu_mode = mode->bits == 0;
    shader.wave_size = target.wave_size();

    if (stage == Stage::Cs) {
      const uint64_t block = target.has(Feature::Gfx7) ? 512 : 256;
      shader.lds_bytes =
          block * kLdsBlocks.get(register_value(rsrc1_register(stage) + 1).value_or(0));
    }
    for (const auto& [resource, member] : kCounts) {
      if (const uint32_t number = legacy_register(stage, resource); number != 0) {
        shader.*member = register_value(number).value_or(0);
      }
      shader.*member = fields.integer_or(stage_resource_key(resource), shader.*member);
    }
    for (const Node& extent : fields.items_of(".threadgroup_dimensions")) {
      shader.workgroup_size = std::max<uint64_t>(shader.workgroup_size, 1) * extent.bits;
    }
    shader.occupancy = object::occupancy(
        target, {shader.sgprs, shader.vgprs, shader.lds_bytes, shader.workgroup_size});
    shaders_.push_back(std::move(shader));
  }

  void add_function(std::string_view name, const Node& fields) {
    KernelSummary function{.kind = KernelSummary::Kind::Function, .name = std::string(name)};
    for (const auto& [resource, member] : kCounts) {
      function.*member = fields.integer_or(function_resource_key(resource), 0);
    }
    shaders_.push_back(std::move(function));
  }

  const CodeObject& code_;
  const Node& pipeline_;
  std::vector<KernelSummary>& shaders_;
  const Node no_fields_{};
};

}  // namespace

std::vector<KernelSummary> pal_shaders(const CodeObject& code, const SummaryOptions& options) {
  std::vector<KernelSummary> shaders;
  const auto read_pipelines = [&](const Node& root) {
    for (const Node& pipeline : root.items_of("amdpal.pipelines")) {
      PipelineReader(code, pipeline, shaders).read();
    }
  };
  if (const auto note = object::find_note(code.elf, object::kMetadataNote)) {
    read_pipelines(metadata::from_msgpack(*note).root);
  } else if (const auto pairs = object::find_note(code.elf, object::kPalRegistersNote)) {
    read_pipelines(metadata::PalMetadata::from_legacy_note(*pairs).resolve());
  }
  std::erase_if(shaders, [&](const KernelSummary& shader) { return !options.wanted(shader.name); });
  for (KernelSummary& shader : shaders) shader.code_bytes = code.code_size(shader.name);
  return shaders;
}

}  // namespace wavesmith::inspect
