// PAL passes a shader no scratch descriptor: it must be loaded from the driver's global table. The
// low half of the table's address is in the first user SGPR, and the high half is that of the
// program counter.
#include "lower/frames/shader.h"

#include "isa/register_counts.h"
#include "lower/frames/entry.h"
#include "object/registers.h"
#include "object/sgpr_init_bug.h"
#include "support/bits.h"

namespace wavesmith::lower {
namespace {

using metadata::Node;
using metadata::PalMetadata;
using metadata::Resource;
using metadata::Stage;

constexpr metadata::PalVersion kFirstWithNamedFields{3, 0};

class ShaderGenerator final : public EntryGenerator {
 public:
  ShaderGenerator(const FrameContext& subject, unsigned stated_inputs) : EntryGenerator(subject) {
    unsigned inputs =
        declaration_.input_sgprs.value_or(std::max({stated_inputs, sgprs_read(), 1U}));
    wave_offset_ = inputs;
    // From gfx9 these two stages are each merged with the one before, and have 8 system SGPRs
    // first.
    const Convention stage = declaration_.convention;
    if (target_.has(Feature::Gfx9) && (stage == Convention::Hs || stage == Convention::Gs)) {
      table_ = 8;
      wave_offset_ = 5;
    }
    inputs = std::max<unsigned>({inputs, table_ + 1U, wave_offset_ + 1U});
    first_unfilled_ = std::max(inputs, abi::kScratchDescriptorSize);
    plan_frame(inputs,
               !body_.mentioned.meets(abi::kScratchDescriptor, abi::kScratchDescriptorSize));
  }

 private:
  /// One past the highest SGPR that the body reads before writing it.
  unsigned sgprs_read() const {
    unsigned count = target_.processor->sgprs;
    while (count > 0 && !body_.read_at_entry.contains(count - 1)) --count;
    return count;
  }

  void load_descriptor(CodeBuilder& code) const {
    constexpr unsigned kComputeEntry = 16;
    constexpr unsigned kStrideOf64 = 21;
    const Register descriptor = frame_.descriptor;
    Register wave_offset = wave_offset_;
    if (RegisterRange{descriptor, abi::kScratchDescriptorSize}.contains(wave_offset)) {
      wave_offset = first_unfilled_;
      code.copy(wave_offset, wave_offset_);
    }
    const Register table = descriptor + 2;
    code.read_pc(table);
    code.copy(table, table_);
    code.add(Opcode::SLoadDwordx4,
             {code.regs(descriptor, abi::kScratchDescriptorSize), code.regs(table, 2),
              imm(declaration_.convention == Convention::Cs ? kComputeEntry : 0)});
    Wait loaded;
    loaded.require(Counter::Share, 0);
    code.wait(loaded);
    // The driver's descriptor has an index stride of 64 lanes; make it 32.
    if (target_.wave32)
      code.add(Opcode::SBitset0B32, {code.regs(descriptor + 3), imm(kStrideOf64)});
    add_wave_offset(code, descriptor, wave_offset);
  }

  void enter(CodeBuilder& code) const override {
    if (needs_descriptor()) load_descriptor(code);
    set_up_stack(code);
  }

  Register table_ = 0;
  Register wave_offset_ = 0;
  Register first_unfilled_ = 0;
};

// The fields of PGM_RSRC1 and PGM_RSRC2.
constexpr BitField kVgprBlocks{0, 6};
constexpr BitField kSgprBlocks{6, 4};
constexpr BitField kDenormModes{16, 4};
constexpr BitField kDx10Clamp{21, 1};
constexpr BitField kScratchEnable{0, 1};
constexpr BitField kUserSgprs{1, 5};
constexpr BitField kComputeIdSgprs{7, 4};  ///< Workgroup x, y and z, and its size: one SGPR each.
constexpr BitField kComputeLds{15, 9};
constexpr BitField kPixelLds{8, 8};

constexpr uint32_t kPixelInputEnable = 0xa1b3;
constexpr uint32_t kPixelInputAddress = 0xa1b4;
constexpr uint32_t kLdsGranule = 512;

/// The bits that gfx10 added to each stage's PGM_RSRC1, in the order of Stage.
constexpr struct {
  BitField memory_ordered;
  BitField wgp_mode;
  BitField forward_progress;
} kModeBits[] = {{},        {{24, 1}, {26, 1}},         {}, {{25, 1}, {27, 1}}, {{27, 1}},
                 {{25, 1}}, {{30, 1}, {29, 1}, {31, 1}}};

struct Counts {
  uint64_t vgprs;
  uint64_t sgprs;
  bool has_scratch;
};

bool uses_wgp_mode(const Target& target) { return target.has(Feature::WgpMode) && !target.cu_mode; }

void fill_registers(PalMetadata& pal, Stage stage, const Target& target, const Counts& counts,
                    uint64_t lds_bytes) {
  constexpr unsigned kSgprGranule = 8;
  const auto blocks = [](uint64_t count, unsigned granule) {
    return static_cast<uint32_t>(align_up(count, granule) / granule);
  };
  uint64_t modes = kDenormModes.mask() | (target.has(Feature::Gfx12) ? 0 : kDx10Clamp.mask());
  if (target.has(Feature::Gfx10)) {
    const auto& bits = kModeBits[static_cast<size_t>(stage)];
    modes |= bits.memory_ordered.mask() | bits.forward_progress.mask() |
             (uses_wgp_mode(target) ? bits.wgp_mode.mask() : 0);
  }
  const uint32_t first = metadata::rsrc1_register(stage);
  pal.default_register(first, static_cast<uint32_t>(modes));
  pal.default_bits(
      first, kVgprBlocks,
      blocks(counts.vgprs, object::vgpr_encoding_granule(*target.processor, target.wave32)) - 1);
  if (!target.has(Feature::Gfx10)) {
    pal.default_bits(first, kSgprBlocks, blocks(counts.sgprs, kSgprGranule) - 1);
  }
  pal.default_bits(first + 1, kScratchEnable, counts.has_scratch ? 1 : 0);
  if (stage == Stage::Cs) pal.default_bits(first + 1, kComputeLds, blocks(lds_bytes, kLdsGranule));
  if (stage == Stage::Ps) {
    pal.default_bits(first + 1, kPixelLds,
                     blocks(lds_bytes, kLdsGranule * (target.has(Feature::Gfx11) ? 2 : 1)));
    // The hardware needs at least one input.
    pal.default_register(kPixelInputEnable, 1);
    pal.default_register(kPixelInputAddress, 1);
  }
  if (target.wave32) pal.set_wave32(stage);
}

void fill_named_fields(PalMetadata& pal, Stage stage, const Target& target, const Counts& counts) {
  const auto flag = [&](std::string_view key, bool value) {
    pal.set_flag(stage, key, value ? 1 : 0);
  };
  flag(".scratch_en", counts.has_scratch);
  flag(".debug_mode", false);
  flag(".forward_progress", target.has(Feature::Gfx10));
  flag(".mem_ordered", target.has(Feature::Gfx10));
  flag(".wgp_mode", uses_wgp_mode(target));
  if (!target.has(Feature::Gfx12)) flag(".ieee_mode", false);
  pal.set_field(stage, ".wavefront_size", target.wave_size());
  if (stage != Stage::Cs) return;
  flag(".trap_present", false);
  pal.set_field(stage, ".excp_en", 0);
}

void describe_stage(PalMetadata& pal, const FunctionDeclaration& declaration, const Resources& used,
                    Counts counts) {
  const Target& target = declaration.target;
  const Stage stage = stage_of(declaration.convention);
  const bool has_named_fields = !pal.is_legacy() && pal.version() >= kFirstWithNamedFields;
  counts.vgprs = std::max<uint64_t>(counts.vgprs, 1);
  counts.sgprs = std::max(
      counts.sgprs, target.has(Feature::SgprInitBug) ? uint64_t{object::kSgprsWithInitBug} : 1);
  pal.set_entry_point(stage, declaration.symbol->name);
  pal.set_resource(stage, Resource::Vgprs, counts.vgprs);
  pal.set_resource(stage, Resource::Sgprs, counts.sgprs);
  if (target.has(Feature::Agprs)) pal.set_resource(stage, Resource::Agprs, used.agprs);
  pal.set_resource(stage, Resource::ScratchBytes, align_up(used.stack_bytes, abi::kStackAlignment));
  if (has_named_fields || used.lds_bytes != 0) {
    pal.set_resource(stage, Resource::LdsBytes, align_up(used.lds_bytes, kLdsGranule));
  }
  if (has_named_fields) return fill_named_fields(pal, stage, target, counts);
  fill_registers(pal, stage, target, counts, used.lds_bytes);
}

const Node* find_path(const Node* node, std::initializer_list<Node> keys) {
  for (const Node& key : keys) node = node != nullptr ? node->find(key) : nullptr;
  return node;
}

}  // namespace

Stage stage_of(Convention shader) {
  static_assert(static_cast<int>(Convention::Cs) - static_cast<int>(Convention::Ls) ==
                static_cast<int>(Stage::Cs));
  return static_cast<Stage>(static_cast<int>(shader) - static_cast<int>(Convention::Ls));
}

unsigned stated_input_sgprs(const PalMetadata& metadata, Convention stage) {
  const Node* pipeline = metadata.stated_pipeline();
  const auto number = [&](std::initializer_list<Node> path) {
    const Node* node = find_path(pipeline, path);
    return node != nullptr ? node->bits : 0;
  };
  const uint64_t rsrc2 = number(
      {Node::string(".registers"), Node::integer(metadata::rsrc1_register(stage_of(stage)) + 1)});
  const uint64_t user =
      std::max(kUserSgprs.get(rsrc2),
               number({Node::string(".hardware_stages"), Node::string(stage_key(stage_of(stage))),
                       Node::string(".user_sgprs")}));
  if (user == 0) return 0;
  uint64_t system = stage == Convention::Ps ? 1 : 0;  // The primitive mask.
  if (stage == Convention::Cs) {
    system = std::popcount(kComputeIdSgprs.get(rsrc2));
    for (const char* key : {".tgid_x_en", ".tgid_y_en", ".tgid_z_en", ".tg_size_en"}) {
      system += number({Node::string(".compute_registers"), Node::string(key)}) != 0 ? 1 : 0;
    }
  }
  return static_cast<unsigned>(std::min<uint64_t>(user, abi::kStackPointer) + system);
}

FrameCode lower_shader(const FrameContext& subject, unsigned stated_input_sgprs) {
  return ShaderGenerator(subject, stated_input_sgprs).run();
}

void describe_for_pal(PalMetadata& metadata, const FunctionDeclaration& declaration,
                      const Resources& resources) {
  const Target& target = declaration.target;
  const bool xnack = target.xnack == Setting::On || target.xnack == Setting::Any;
  const Counts counts{
      total_vgprs(*target.processor, resources.agprs, resources.vgprs),
      static_cast<uint64_t>(resources.sgprs) +
          extra_sgprs(*target.processor, resources.vcc != 0, resources.flat_scratch != 0, xnack),
      resources.stack_bytes != 0 || resources.has_unbounded_stack()};
  if (!is_shader(declaration.convention) && declaration.convention != Convention::Gfx) return;
  metadata.default_version();
  if (is_shader(declaration.convention))
    return describe_stage(metadata, declaration, resources, counts);
  const std::string_view name = declaration.symbol->name;
  metadata.set_function_resource(name, Resource::Vgprs, counts.vgprs);
  metadata.set_function_resource(name, Resource::Sgprs, counts.sgprs);
  metadata.set_function_resource(name, Resource::ScratchBytes, resources.stack_bytes);
  metadata.set_function_resource(name, Resource::LdsBytes, resources.lds_bytes);
}

}  // namespace wavesmith::lower
