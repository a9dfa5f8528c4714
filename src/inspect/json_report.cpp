// Where the HSA metadata has a name for a figure, the JSON uses it.
#include <nlohmann/json.hpp>

#include "inspect/report.h"

namespace wavesmith::inspect {
namespace {

using Json = nlohmann::ordered_json;

/// Names come from the file, and need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string_view kind_name(KernelSummary::Kind kind) {
  if (kind == KernelSummary::Kind::Kernel) return "kernel";
  return kind == KernelSummary::Kind::Stage ? "stage" : "function";
}

Json arguments_json(const std::vector<Argument>& arguments) {
  Json list = Json::array();
  for (const Argument& argument : arguments) {
    Json& json = list.emplace_back();
    json["offset"] = argument.offset;
    json["size"] = argument.size;
    json["value_kind"] = argument.value_kind;
    if (!argument.name.empty()) json["name"] = argument.name;
    if (!argument.type_name.empty()) json["type_name"] = argument.type_name;
    if (!argument.address_space.empty()) json["address_space"] = argument.address_space;
  }
  return list;
}

/// Named as LLVM names a function's resource symbols.
Json use_json(const Use& used) {
  return {{"num_vgpr", used.vgprs},
          {"num_agpr", used.agprs},
          {"numbered_sgpr", used.sgprs},
          {"private_seg_size", used.stack_bytes},
          {"uses_vcc", used.vcc},
          {"uses_flat_scratch", used.flat_scratch},
          {"has_dyn_sized_stack", used.dynamic_stack},
          {"has_recursion", used.recursion},
          {"has_indirect_call", used.indirect_call}};
}

/// Every kernel has the same keys, so one object is filled again and again.
void fill(Json& json, const KernelSummary& kernel) {
  const auto known = [](uint64_t value) { return value != 0 ? Json(value) : Json(); };
  json["name"] = kernel.name;
  json["demangled_name"] = kernel.demangled_name;
  json["kind"] = kind_name(kernel.kind);
  json["stage"] = kernel.stage.empty() ? Json() : Json(kernel.stage);
  json["vgpr_count"] = kernel.vgprs;
  json["agpr_count"] = kernel.agprs;
  json["sgpr_count"] = kernel.sgprs;
  json["vgpr_spill_count"] = kernel.vgpr_spills;
  json["sgpr_spill_count"] = kernel.sgpr_spills;
  json["group_segment_fixed_size"] = kernel.lds_bytes;
  json["private_segment_fixed_size"] = kernel.scratch_bytes;
  json["uses_dynamic_stack"] = kernel.dynamic_stack;
  json["kernarg_segment_size"] = kernel.argument_bytes;
  json["wavefront_size"] = known(kernel.wave_size);
  json["max_flat_workgroup_size"] = known(kernel.workgroup_size);
  json["code_size"] = kernel.code_bytes;
  json["occupancy"] = kernel.occupancy ? Json(kernel.occupancy->waves) : Json();
  json["occupancy_limit"] = kernel.occupancy ? Json(limit_name(kernel.occupancy->limit)) : Json();
  json["used"] = kernel.used ? use_json(*kernel.used) : Json();
}

}  // namespace

std::string json_report(std::string_view file, const container::Member& member,
                        const CodeObjectSummary& summary, bool arguments) {
  const object::Format& format = summary.identity.format;
  Json head;
  head["target"] = member.target;
  head["triple"] = format.triple();
  head["code_object_version"] = format.os == object::Os::Hsa ? Json(format.version) : Json();
  head["file"] = file;
  head["archive_member"] = member.archive_file.empty() ? Json() : Json(member.archive_file);
  head["bundle"] = member.id.empty() ? Json() : Json(member.bundle);
  head["size"] = member.bytes.size();
  std::string text = dump(head);
  text.pop_back();  // The object stays open for its kernels.
  text += ",\"kernels\":[";

  Json json;
  for (const KernelSummary& kernel : summary.kernels) {
    fill(json, kernel);
    if (arguments) json["args"] = arguments_json(kernel.arguments);
    text += &kernel == summary.kernels.data() ? "\n  " : ",\n  ";
    text += dump(json);
  }
  text += "]}";
  return text;
}

}  // namespace wavesmith::inspect
