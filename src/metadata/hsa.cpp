// The two HSA schemas.
#include "metadata/hsa.h"

#include "metadata/compiler_yaml.h"
#include "metadata/schema.h"
#include "metadata/yaml.h"

namespace wavesmith::metadata {
namespace {

using enum Need;
using enum Count;
constexpr Kind kInteger = Kind::Unsigned;
constexpr Kind kString = Kind::String;
constexpr Kind kBoolean = Kind::Boolean;

constexpr Key choice(std::string_view name, Need need, std::span<const std::string_view> choices) {
  return {name, kString, need, One, choices};
}

constexpr Key maps(std::string_view name, Need need, Count count, std::span<const Key> keys) {
  return {name, Kind::Map, need, count, {}, keys};
}

constexpr Key sized(std::string_view name, uint8_t width, Need need = Optional, Count count = One,
                    uint64_t omitted = 0) {
  return {.name = name,
          .kind = kInteger,
          .need = need,
          .count = count,
          .width = width,
          .omitted = omitted};
}

// Code object v3 and later. The runtime ignores keys that it does not know, so they are allowed.

constexpr std::string_view kAccess[] = {"read_only", "write_only", "read_write"};
constexpr std::string_view kValueKinds[] = {"by_value",
                                            "global_buffer",
                                            "dynamic_shared_pointer",
                                            "sampler",
                                            "image",
                                            "pipe",
                                            "queue",
                                            "hidden_block_count_x",
                                            "hidden_block_count_y",
                                            "hidden_block_count_z",
                                            "hidden_group_size_x",
                                            "hidden_group_size_y",
                                            "hidden_group_size_z",
                                            "hidden_remainder_x",
                                            "hidden_remainder_y",
                                            "hidden_remainder_z",
                                            "hidden_global_offset_x",
                                            "hidden_global_offset_y",
                                            "hidden_global_offset_z",
                                            "hidden_grid_dims",
                                            "hidden_none",
                                            "hidden_printf_buffer",
                                            "hidden_hostcall_buffer",
                                            "hidden_heap_v1",
                                            "hidden_default_queue",
                                            "hidden_completion_action",
                                            "hidden_multigrid_sync_arg",
                                            "hidden_dynamic_lds_size",
                                            "hidden_private_base",
                                            "hidden_shared_base",
                                            "hidden_queue_ptr"};
constexpr std::string_view kAddressSpaces[] = {"private", "global",  "constant",
                                               "local",   "generic", "region"};
constexpr std::string_view kLanguages[] = {"OpenCL C", "OpenCL C++", "HCC",
                                           "HIP",      "OpenMP",     "Assembler"};

constexpr Key kArgument[] = {
    {".name", kString},
    {".type_name", kString},
    {".size", kInteger, Required},
    {".offset", kInteger, Required},
    choice(".value_kind", Required, kValueKinds),
    {".pointee_align", kInteger},
    choice(".address_space", Optional, kAddressSpaces),
    choice(".access", Optional, kAccess),
    choice(".actual_access", Optional, kAccess),
    {".is_const", kBoolean},
    {".is_restrict", kBoolean},
    {".is_volatile", kBoolean},
    {".is_pipe", kBoolean},
};

constexpr Key kKernel[] = {
    {".name", kString, Required},
    {".symbol", kString, Required},
    choice(".language", Optional, kLanguages),
    {".language_version", kInteger, Optional, Two},
    maps(".args", Optional, Many, kArgument),
    {".reqd_workgroup_size", kInteger, Optional, Three},
    {".workgroup_size_hint", kInteger, Optional, Three},
    {".cluster_dims", kInteger, Optional, Three},
    {".vec_type_hint", kString},
    {".device_enqueue_symbol", kString},
    {".kernarg_segment_size", kInteger, Required},
    {".group_segment_fixed_size", kInteger, Required},
    {".private_segment_fixed_size", kInteger, Required},
    {".uses_dynamic_stack", kBoolean},
    {".workgroup_processor_mode", kInteger},
    {".kernarg_segment_align", kInteger, Required},
    {".wavefront_size", kInteger, Required},
    {".sgpr_count", kInteger, Required},
    {".vgpr_count", kInteger, Required},
    {".agpr_count", kInteger},
    {".max_flat_workgroup_size", kInteger, Required},
    {".max_num_workgroups_x", kInteger},
    {".max_num_workgroups_y", kInteger},
    {".max_num_workgroups_z", kInteger},
    {".sgpr_spill_count", kInteger},
    {".vgpr_spill_count", kInteger},
    {".uniform_work_group_size", kInteger},
};

constexpr Key kRoot[] = {
    {"amdhsa.version", kInteger, Required, Two},
    {"amdhsa.printf", kString, Optional, Many},
    maps("amdhsa.kernels", Required, Many, kKernel),
};

// Code object v2, in the order in which the note has them.

constexpr std::string_view kV2Access[] = {"Default", "ReadOnly", "WriteOnly", "ReadWrite"};
constexpr std::string_view kV2ValueKinds[] = {"ByValue",
                                              "GlobalBuffer",
                                              "DynamicSharedPointer",
                                              "Sampler",
                                              "Image",
                                              "Pipe",
                                              "Queue",
                                              "HiddenGlobalOffsetX",
                                              "HiddenGlobalOffsetY",
                                              "HiddenGlobalOffsetZ",
                                              "HiddenNone",
                                              "HiddenPrintfBuffer",
                                              "HiddenHostcallBuffer",
                                              "HiddenDefaultQueue",
                                              "HiddenCompletionAction",
                                              "HiddenMultiGridSyncArg"};
constexpr std::string_view kV2ValueTypes[] = {"Struct", "I8",  "U8",  "I16", "U16", "F16",
                                              "I32",    "U32", "F32", "I64", "U64", "F64"};
constexpr std::string_view kV2AddressSpaces[] = {"Private", "Global",  "Constant",
                                                 "Local",   "Generic", "Region"};
constexpr std::string_view kV2Obsolete = "ValueType";
constexpr uint64_t kNoRegister = UINT16_MAX;

constexpr Key kV2Attributes[] = {
    sized("ReqdWorkGroupSize", 32, Optional, Many),
    sized("WorkGroupSizeHint", 32, Optional, Many),
    {"VecTypeHint", kString},
    {"RuntimeHandle", kString},
};

constexpr Key kV2Argument[] = {
    {"Name", kString},
    {"TypeName", kString},
    sized("Size", 32, Required),
    sized("Align", 32, Required),
    choice("ValueKind", Required, kV2ValueKinds),
    choice(kV2Obsolete, Optional, kV2ValueTypes),
    sized("PointeeAlign", 32),
    choice("AddrSpaceQual", Optional, kV2AddressSpaces),
    choice("AccQual", Optional, kV2Access),
    choice("ActualAccQual", Optional, kV2Access),
    {"IsConst", kBoolean},
    {"IsRestrict", kBoolean},
    {"IsVolatile", kBoolean},
    {"IsPipe", kBoolean},
};

constexpr Key kV2CodeProperties[] = {
    sized("KernargSegmentSize", 64, Required),
    sized("GroupSegmentFixedSize", 32, Required),
    sized("PrivateSegmentFixedSize", 32, Required),
    sized("KernargSegmentAlign", 32, Required),
    sized("WavefrontSize", 32, Required),
    sized("NumSGPRs", 16),
    sized("NumVGPRs", 16),
    sized("MaxFlatWorkGroupSize", 32),
    {"IsDynamicCallStack", kBoolean},
    {"IsXNACKEnabled", kBoolean},
    sized("NumSpilledSGPRs", 16),
    sized("NumSpilledVGPRs", 16),
};

constexpr Key kV2DebugProperties[] = {
    sized("DebuggerABIVersion", 32, Optional, Many),
    sized("ReservedNumVGPRs", 16),
    sized("ReservedFirstVGPR", 16, Optional, One, kNoRegister),
    sized("PrivateSegmentBufferSGPR", 16, Optional, One, kNoRegister),
    sized("WavefrontPrivateSegmentOffsetSGPR", 16, Optional, One, kNoRegister),
};

constexpr Key kV2Kernel[] = {
    {"Name", kString, Required},
    {"SymbolName", kString, Required},
    {"Language", kString},
    sized("LanguageVersion", 32, Optional, Many),
    maps("Attrs", Optional, One, kV2Attributes),
    maps("Args", Optional, Many, kV2Argument),
    maps("CodeProps", Optional, One, kV2CodeProperties),
    maps("DebugProps", Optional, One, kV2DebugProperties),
};

constexpr Key kV2Root[] = {
    sized("Version", 32, Required, Many),
    {"Printf", kString, Optional, Many},
    maps("Kernels", Optional, Many, kV2Kernel),
};

Document read(std::string_view yaml, std::span<const Key> keys, const Evaluator& evaluate) {
  Document document = from_yaml_with_expressions(yaml, evaluate);
  if (document.root.where == nullptr) document.root.where = yaml.data();
  if (evaluate) evaluate_expressions(document.root, keys, evaluate);
  return document;
}

bool is_default(const Node& value, const Key& key) {
  if (!value.is_scalar()) return value.items.empty() && value.entries.empty();
  return value.kind == kString ? value.text.empty() : value.bits == key.omitted;
}

Node zeroed_code_properties() {
  Node map;
  for (const Key& key : kV2CodeProperties) {
    if (key.need == Required) map.at(key.name) = Node::integer(0);
  }
  return map;
}

/// The result is only for printing: its entries are not in the order that look-ups need.
Node in_schema_order(const Node& node, std::span<const Key> keys) {
  if (keys.empty()) return node;
  Node result{.kind = node.kind};
  for (const Node& item : node.items) result.items.push_back(in_schema_order(item, keys));
  for (const Key& key : keys) {
    const Node* stated = node.find(key.name);
    if (stated == nullptr || key.name == kV2Obsolete) continue;
    Node value = in_schema_order(*stated, key.keys);
    if (key.need == Optional && is_default(value, key)) continue;
    result.entries.push_back({Node::string(key.name), std::move(value)});
  }
  return result;
}

}  // namespace

Document read_unchecked_hsa_metadata(std::string_view yaml, const Evaluator& evaluate) {
  return read(yaml, kRoot, evaluate);
}

Document read_unchecked_hsa_v2_metadata(std::string_view yaml, const Evaluator& evaluate) {
  return read(yaml, kV2Root, evaluate);
}

void check_hsa_metadata(Node& root) {
  apply_schema(root, "the metadata", kRoot, UnknownKeys::Allowed);
}

void check_hsa_v2_metadata(Node& root) {
  apply_schema(root, "the metadata", kV2Root, UnknownKeys::Refused);
}

Document read_hsa_metadata(std::string_view yaml) {
  Document document = read(yaml, kRoot, {});
  check_hsa_metadata(document.root);
  return document;
}

std::optional<ByteBuffer> pack_hsa_metadata(std::string_view yaml) {
  return pack_compiler_yaml(yaml, kRoot);
}

Document read_hsa_v2_metadata(std::string_view yaml) {
  Document document = read(yaml, kV2Root, {});
  check_hsa_v2_metadata(document.root);
  return document;
}

std::string write_hsa_v2_metadata(const Node& root) {
  Node complete = root;
  for (Node& kernel : complete.at("Kernels").items) {
    if (kernel.find("CodeProps") == nullptr) kernel.at("CodeProps") = zeroed_code_properties();
    if (kernel.at("DebugProps").items_of("DebuggerABIVersion").empty()) kernel.erase("DebugProps");
  }
  return to_v2_yaml(in_schema_order(complete, kV2Root));
}

}  // namespace wavesmith::metadata
