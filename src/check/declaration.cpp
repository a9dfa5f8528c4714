#include "check/declaration.h"

#include <unordered_map>

#include "metadata/document.h"
#include "object/descriptor.h"
#include "object/kernel_code.h"
#include "object/notes.h"
#include "object/registers.h"
#include "support/bits.h"

namespace wavesmith::check {
namespace {

using metadata::Node;
using Key = object::Field;

constexpr unsigned kSgprGranule = 8;

std::optional<uint64_t> integer(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value != nullptr && value->is_integer() ? std::optional(value->bits) : std::nullopt;
}

class DeclarationReader {
 public:
  DeclarationReader(const elf::Object& object, const object::Identity& identity)
      : object_(object), format_(identity.format), target_(identity.target) {
    for (const elf::Symbol& symbol : object.symbols) {
      if (symbol.in_section()) symbols_.emplace(symbol.name, &symbol);
    }
  }

  std::vector<Declaration> read() && {
    metadata::Document document;
    if (const auto note = object::find_note(object_, object::kMetadataNote)) {
      document = metadata::from_msgpack(*note, ".args");
    }
    for (const Node& kernel : document.root.items_of("amdhsa.kernels")) {
      metadata_.emplace(kernel.string_or(".symbol", ""), &kernel);
    }
    for (const elf::Symbol& symbol : object_.symbols) {
      if (!symbol.in_section()) continue;
      if (symbol.type == elf::kSymbolTypeHsaKernel) {
        add_header(symbol);
      } else if (symbol.type != STT_FUNC && symbol.name.ends_with(object::kDescriptorSuffix)) {
        add_descriptor(symbol);
      }
    }
    for (const Node& pipeline : document.root.items_of("amdpal.pipelines")) {
      if (const Node* stages = pipeline.find(".hardware_stages")) {
        for (const auto& [key, fields] : stages->entries) add_stage(key.text, fields);
      }
    }
    return std::move(declarations_);
  }

 private:
  const elf::Symbol* find_symbol(std::string_view name) const {
    const auto found = symbols_.find(name);
    return found == symbols_.end() ? nullptr : found->second;
  }

  template <typename Bytes>
  Bytes bytes_at(const elf::Symbol& symbol) const {
    const ByteView data = object_.sections[symbol.section].data;
    if (symbol.value > data.size() || data.size() - symbol.value < sizeof(Bytes)) {
      fail("the descriptor '{}' runs past the end of its section", symbol.name);
    }
    return load<Bytes>(&data[symbol.value]);
  }

  analysis::EntryState entry_state(uint64_t sgprs, uint64_t last_workitem_id) const {
    return {.sgprs = static_cast<unsigned>(sgprs),
            .vgprs = target_.has(Feature::PackedWorkitemIds)
                         ? 1
                         : static_cast<unsigned>(last_workitem_id) + 1,
            .hsa_version = format_.os == object::Os::Hsa ? format_.version : 0};
  }

  void add_descriptor(const elf::Symbol& symbol) {
    const elf::Symbol* code =
        find_symbol(symbol.name.substr(0, symbol.name.size() - object::kDescriptorSuffix.size()));
    if (code == nullptr) return;
    const auto descriptor = object::KernelDescriptor::decode(
        bytes_at<object::DescriptorBytes>(symbol), target_, format_.version);
    const auto get = [&](Key field) { return static_cast<uint64_t>(descriptor.get(field)); };

    Declaration& kernel = declarations_.emplace_back(Declaration{.code = code});
    kernel.descriptor = {.vgprs = get(Key::NextFreeVgpr) + 8 * get(Key::SharedVgprCount),
                         .lds_bytes = get(Key::GroupSegmentFixedSize),
                         .scratch_bytes = get(Key::PrivateSegmentFixedSize),
                         .argument_bytes = get(Key::KernargSize)};
    const bool wave32 = get(Key::WavefrontSize32) != 0 || !target_.has(Feature::Wave64);
    kernel.descriptor.wave_size = wave32 ? 32 : 64;
    if (!target_.has(Feature::Gfx10)) {
      kernel.descriptor.sgprs = align_up(descriptor.total_sgprs(), kSgprGranule);
    }
    if (has_field(*target_.processor, Key::AccumOffset)) {
      kernel.accum_offset = get(Key::AccumOffset);
    }
    if (format_.version >= 5) kernel.dynamic_stack = get(Key::UsesDynamicStack) != 0;

    analysis::EntryState& entry = kernel.entry.emplace(
        entry_state(std::max<uint64_t>(get(Key::UserSgprCount), descriptor.implied_user_sgprs()) +
                        get(Key::WorkgroupIdX) + get(Key::WorkgroupIdY) + get(Key::WorkgroupIdZ) +
                        get(Key::WorkgroupInfo) + get(Key::PrivateSegmentWavefrontOffset),
                    get(Key::WorkitemId)));
    if (get(Key::QueuePtr) != 0) {
      entry.queue_pointer = 4 * get(Key::PrivateSegmentBuffer) + 2 * get(Key::DispatchPtr);
    }
    if (const auto found = metadata_.find(symbol.name); found != metadata_.end()) {
      const Node& fields = *found->second;
      kernel.metadata = {integer(fields, ".vgpr_count"),
                         integer(fields, ".sgpr_count"),
                         integer(fields, ".group_segment_fixed_size"),
                         integer(fields, ".private_segment_fixed_size"),
                         integer(fields, ".kernarg_segment_size"),
                         integer(fields, ".wavefront_size")};
    }
  }

  void add_header(const elf::Symbol& symbol) {
    const object::KernelCode header(bytes_at<object::KernelCodeBytes>(symbol));
    const auto get = [&](std::string_view name) { return static_cast<uint64_t>(header.get(name)); };
    const bool wave32 = target_.has(Feature::Gfx10) && get("enable_wavefront_size32") != 0;

    Declaration& kernel = declarations_.emplace_back(
        Declaration{.code = &symbol, .header_bytes = get("kernel_code_entry_byte_offset")});
    kernel.descriptor = {.vgprs = (get("granulated_workitem_vgpr_count") + 1) *
                                  object::vgpr_encoding_granule(*target_.processor, wave32),
                         .scratch_bytes = get("workitem_private_segment_byte_size"),
                         .wave_size = wave32 ? 32 : 64};
    if (!target_.has(Feature::Gfx10)) {
      kernel.descriptor.sgprs = (get("granulated_wavefront_sgpr_count") + 1) * kSgprGranule;
    }
    kernel.dynamic_stack = get("is_dynamic_callstack") != 0;
    analysis::EntryState& entry = kernel.entry.emplace(entry_state(
        get("user_sgpr_count") + get("enable_sgpr_workgroup_id_x") +
            get("enable_sgpr_workgroup_id_y") + get("enable_sgpr_workgroup_id_z") +
            get("enable_sgpr_workgroup_info") + get("enable_sgpr_private_segment_wave_byte_offset"),
        get("enable_vgpr_workitem_id")));
    if (get("enable_sgpr_queue_ptr") != 0) {
      entry.queue_pointer =
          4 * get("enable_sgpr_private_segment_buffer") + 2 * get("enable_sgpr_dispatch_ptr");
    }
  }

  /// PAL has no descriptors: the driver allocates what the metadata asks for.
  void add_stage(std::string_view key, const Node& fields) {
    const std::string usual =
        strformat("_amdgpu_{}_main", key.substr(key.starts_with('.') ? 1 : 0));
    const elf::Symbol* code = find_symbol(
        fields.string_or(".entry_point_symbol", fields.string_or(".entry_point", usual)));
    if (code == nullptr) return;
    Declaration& shader = declarations_.emplace_back(Declaration{.code = code});
    shader.metadata = {.vgprs = integer(fields, ".vgpr_count"),
                       .sgprs = integer(fields, ".sgpr_count"),
                       .wave_size = integer(fields, ".wavefront_size")};
  }

  const elf::Object& object_;
  const object::Format& format_;
  const Target& target_;
  std::unordered_map<std::string_view, const elf::Symbol*> symbols_;
  std::unordered_map<std::string_view, const Node*> metadata_;
  std::vector<Declaration> declarations_;
};

}  // namespace

std::vector<Declaration> read_declarations(const elf::Object& object,
                                           const object::Identity& identity) {
  return DeclarationReader(object, identity).read();
}

}  // namespace wavesmith::check
