// An HSA kernel is stated twice: its descriptor or header is what the hardware obeys, with counts
// rounded up, and its metadata, if it has any, gives the exact counts and the arguments.
#include <algorithm>
#include <unordered_set>

#include "inspect/summary_sources.h"
#include "metadata/yaml.h"
#include "object/descriptor.h"
#include "object/kernel_code.h"
#include "object/notes.h"
#include "support/bits.h"

namespace wavesmith::inspect {
namespace {

using metadata::Node;
using object::Field;

/// A metadata key, as code object v3 and later spell it and as v2 does.
struct Key {
  std::string_view name;
  std::string_view v2_name;
};

constexpr struct {
  Key key;
  uint64_t KernelSummary::* member;
} kCounts[] = {
    {{".vgpr_count", "NumVGPRs"}, &KernelSummary::vgprs},
    {{".agpr_count", ""}, &KernelSummary::agprs},
    {{".sgpr_count", "NumSGPRs"}, &KernelSummary::sgprs},
    {{".vgpr_spill_count", "NumSpilledVGPRs"}, &KernelSummary::vgpr_spills},
    {{".sgpr_spill_count", "NumSpilledSGPRs"}, &KernelSummary::sgpr_spills},
    {{".group_segment_fixed_size", "GroupSegmentFixedSize"}, &KernelSummary::lds_bytes},
    {{".private_segment_fixed_size", "PrivateSegmentFixedSize"}, &KernelSummary::scratch_bytes},
    {{".kernarg_segment_size", "KernargSegmentSize"}, &KernelSummary::argument_bytes},
    {{".max_flat_workgroup_size", "MaxFlatWorkGroupSize"}, &KernelSummary::workgroup_size},
};

template <size_t Size>
std::array<uint8_t, Size> bytes_at(const CodeObject& code, const elf::Symbol& symbol) {
  const ByteView data = code.elf.sections[symbol.section].data;
  if (symbol.value > data.size() || data.size() - symbol.value < Size) {
    fail("the descriptor '{}' at offset {:#x} runs past the end of its section", symbol.name,
         symbol.value);
  }
  return load<std::array<uint8_t, Size>>(&data[symbol.value]);
}

class KernelReader {
 public:
  KernelReader(const CodeObject& code, const SummaryOptions& options)
      : code_(code), options_(options), v2_(code.identity.format.is_hsa_up_to(2)) {}

  std::vector<KernelSummary> read() && {
    const metadata::Document document = read_metadata();
    std::unordered_set<const elf::Symbol*> described;
    for (const Node& entry : document.root.items_of(spelt({"amdhsa.kernels", "Kernels"}))) {
      const Node* named = entry.find(spelt({".name", "Name"}));
      const std::string_view name = named ? named->text : "";
      const elf::Symbol* symbol = code_.find_symbol(entry.string_or(".symbol", name));
      described.insert(symbol);
      add(name, symbol, entry);
    }
    for (const elf::Symbol& symbol : code_.elf.symbols) {
      if (is_kernel(symbol) && !described.contains(&symbol)) add(code_name(symbol), &symbol, {});
    }
    return std::move(kernels_);
  }

 private:
  std::string_view spelt(Key key) const { return v2_ ? key.v2_name : key.name; }

  metadata::Document read_metadata() const {
    const auto note =
        object::find_note(code_.elf, v2_ ? object::kYamlMetadataNote : object::kMetadataNote);
    if (!note) return {};
    if (!v2_) return metadata::from_msgpack(*note, options_.arguments ? "" : ".args");
    return metadata::from_yaml(as_text(*note).substr(0, as_text(*note).find('\0')));
  }

  static bool has_header(const elf::Symbol& symbol) {
    return symbol.type == elf::kSymbolTypeHsaKernel;
  }

  static bool has_descriptor(const elf::Symbol& symbol) {
    return symbol.type != STT_FUNC && symbol.name.ends_with(object::kDescriptorSuffix);
  }

  static bool is_kernel(const elf::Symbol& symbol) {
    return symbol.in_section() && (has_header(symbol) || has_descriptor(symbol));
  }

  static std::string_view code_name(const elf::Symbol& symbol) {
    std::string_view name = symbol.name;
    if (has_descriptor(symbol)) name.remove_suffix(object::kDescriptorSuffix.size());
    return name;
  }

  void add(std::string_view name, const elf::Symbol* symbol, const Node& entry) {
    if (!options_.wanted(name)) return;
    KernelSummary& kernel = kernels_.emplace_back();
    kernel.name = name;
    kernel.code_bytes = code_.code_size(symbol ? code_name(*symbol) : name);
    Target target = code_.identity.target;
    if (target.has(Feature::Gfx10)) target.wave32 = entry.integer_or(".wavefront_size", 32) == 32;
    if (symbol && has_header(*symbol)) {
      read_header(*symbol, kernel, target);
    } else if (symbol && has_descriptor(*symbol)) {
      read_descriptor(*symbol, kernel, target);
    }
    kernel.wave_size = target.wave_size();

    const uint64_t allocated_vgprs = kernel.vgprs;
    const uint64_t allocated_lds = kernel.lds_bytes;
    read_entry(entry, kernel);
    kernel.occupancy =
        object::occupancy(target, {.sgprs = kernel.sgprs,
                                   .vgprs = std::max(kernel.vgprs, allocated_vgprs),
                                   .lds_bytes = std::max(kernel.lds_bytes, allocated_lds),
                                   .workgroup_size = kernel.workgroup_size});
  }

  void read_descriptor(const elf::Symbol& symbol, KernelSummary& kernel, Target& target) const {
    const auto descriptor = object::KernelDescriptor::decode(
        bytes_at<object::kDescriptorSize>(code_, symbol), target, code_.identity.format.version);
    kernel.vgprs = descriptor.get(Field::NextFreeVgpr);
    kernel.sgprs = descriptor.total_sgprs();
    kernel.lds_bytes = descriptor.get(Field::GroupSegmentFixedSize);
    kernel.scratch_bytes = descriptor.get(Field::PrivateSegmentFixedSize);
    kernel.argument_bytes = descriptor.get(Field::KernargSize);
    kernel.dynamic_stack = descriptor.get(Field::UsesDynamicStack) != 0;
    if (has_field(*target.processor, Field::WavefrontSize32)) {
      target.wave32 = descriptor.get(Field::WavefrontSize32) != 0;
    }
    if (has_field(*target.processor, Field::WorkgroupProcessorMode)) {
      target.cu_mode = descriptor.get(Field::WorkgroupProcessorMode) == 0;
    }
  }

  void read_header(const elf::Symbol& symbol, KernelSummary& kernel, Target& target) const {
    const object::KernelCode header(bytes_at<object::kKernelCodeSize>(code_, symbol));
    if (target.has(Feature::Gfx10)) {
      target.wave32 = header.get("enable_wavefront_size32") != 0;
      target.cu_mode = header.get("enable_wgp_mode") == 0;
    }
    kernel.vgprs = header.get("workitem_vgpr_count");
    if (kernel.vgprs == 0) {
      kernel.vgprs = (header.get("granulated_workitem_vgpr_count") + 1) *
                     object::vgpr_encoding_granule(*target.processor, target.wave32);
    }
    kernel.sgprs = header.get("wavefront_sgpr_count");
    kernel.lds_bytes = header.get("workgroup_group_segment_byte_size");
    kernel.scratch_bytes = header.get("workitem_private_segment_byte_size");
    kernel.argument_bytes = header.get("kernarg_segment_byte_size");
    kernel.dynamic_stack = header.get("is_dynamic_callstack") != 0;
    kernel.code_bytes -= std::min<uint64_t>(kernel.code_bytes, object::kKernelCodeSize);
  }

  void read_entry(const Node& entry, KernelSummary& kernel) const {
    if (const Node* counts = v2_ ? entry.find("CodeProps") : &entry) {
      for (const auto& [key, member] : kCounts) {
        kernel.*member = counts->integer_or(spelt(key), kernel.*member);
      }
    }
    if (const Node* dynamic = entry.find(".uses_dynamic_stack")) {
      kernel.dynamic_stack |= dynamic->bits != 0;
    }
    if (!options_.arguments) return;
    uint64_t end = 0;  // v2 gives alignments in place of offsets.
    for (const Node& argument : entry.items_of(spelt({".args", "Args"}))) {
      const auto text = [&](Key key) { return std::string(argument.string_or(spelt(key), "")); };
      const uint64_t alignment = std::max<uint64_t>(argument.integer_or("Align", 1), 1);
      kernel.arguments.push_back(
          {.name = text({".name", "Name"}),
           .type_name = text({".type_name", "TypeName"}),
           .value_kind = text({".value_kind", "ValueKind"}),
           .address_space = text({".address_space", "AddrSpaceQual"}),
           .offset = argument.integer_or(".offset", align_up(end, alignment)),
           .size = argument.integer_or(spelt({".size", "Size"}), 0)});
      end = kernel.arguments.back().offset + kernel.arguments.back().size;
    }
  }

  const CodeObject& code_;
  const SummaryOptions& options_;
  const bool v2_;
  std::vector<KernelSummary> kernels_;
};

}  // namespace

std::vector<KernelSummary> hsa_kernels(const CodeObject& code, const SummaryOptions& options) {
  return KernelReader(code, options).read();
}

}  // namespace wavesmith::inspect
