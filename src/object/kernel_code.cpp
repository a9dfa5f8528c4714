// The table of amd_kernel_code_t's fields.
#include "object/kernel_code.h"

#include "support/error.h"

namespace wavesmith::object {
namespace {

constexpr uint8_t kRsrc1 = 48;
constexpr uint8_t kRsrc2 = 52;
constexpr uint8_t kProperties = 56;

// clang-format off
constexpr KernelCodeField kFields[] = {
  // name                                          offset       bits     alias
  {"amd_code_version_major",                       0,           {0, 32}, "kernel_code_version_major"},
  {"amd_code_version_minor",                       4,           {0, 32}, "kernel_code_version_minor"},
  {"amd_machine_kind",                             8,           {0, 16}, "machine_kind"},
  {"amd_machine_version_major",                    10,          {0, 16}, "machine_version_major"},
  {"amd_machine_version_minor",                    12,          {0, 16}, "machine_version_minor"},
  {"amd_machine_version_stepping",                 14,          {0, 16}, "machine_version_stepping"},
  {"kernel_code_entry_byte_offset",                16,          {0, 64}, "", true},
  {"kernel_code_prefetch_byte_size",               32,          {0, 64}},
  {"granulated_workitem_vgpr_count",               kRsrc1,      {0, 6},  "compute_pgm_rsrc1_vgprs"},
  {"granulated_wavefront_sgpr_count",              kRsrc1,      {6, 4},  "compute_pgm_rsrc1_sgprs"},
  {"priority",                                     kRsrc1,      {10, 2}, "compute_pgm_rsrc1_priority"},
  {"float_mode",                                   kRsrc1,      {12, 8}, "compute_pgm_rsrc1_float_mode"},
  {"priv",                                         kRsrc1,      {20, 1}, "compute_pgm_rsrc1_priv"},
  {"enable_dx10_clamp",                            kRsrc1,      {21, 1}, "compute_pgm_rsrc1_dx10_clamp"},
  {"debug_mode",                                   kRsrc1,      {22, 1}, "compute_pgm_rsrc1_debug_mode"},
  {"enable_ieee_mode",                             kRsrc1,      {23, 1}, "compute_pgm_rsrc1_ieee_mode"},
  {"enable_wgp_mode",                              kRsrc1,      {29, 1}, "compute_pgm_rsrc1_wgp_mode"},
  {"enable_mem_ordered",                           kRsrc1,      {30, 1}, "compute_pgm_rsrc1_mem_ordered"},
  {"enable_fwd_progress",                          kRsrc1,      {31, 1}, "compute_pgm_rsrc1_fwd_progress"},
  {"enable_sgpr_private_segment_wave_byte_offset", kRsrc2,      {0, 1},  "compute_pgm_rsrc2_scratch_en"},
  {"user_sgpr_count",                              kRsrc2,      {1, 5},  "compute_pgm_rsrc2_user_sgpr"},
  {"enable_trap_handler",                          kRsrc2,      {6, 1},  "compute_pgm_rsrc2_trap_handler"},
  {"enable_sgpr_workgroup_id_x",                   kRsrc2,      {7, 1},  "compute_pgm_rsrc2_tgid_x_en"},
  {"enable_sgpr_workgroup_id_y",                   kRsrc2,      {8, 1},  "compute_pgm_rsrc2_tgid_y_en"},
  {"enable_sgpr_workgroup_id_z",                   kRsrc2,      {9, 1},  "compute_pgm_rsrc2_tgid_z_en"},
  {"enable_sgpr_workgroup_info",                   kRsrc2,      {10, 1}, "compute_pgm_rsrc2_tg_size_en"},
  {"enable_vgpr_workitem_id",                      kRsrc2,      {11, 2}, "compute_pgm_rsrc2_tidig_comp_cnt"},
  {"enable_exception_msb",                         kRsrc2,      {13, 2}, "compute_pgm_rsrc2_excp_en_msb"},
  {"granulated_lds_size",                          kRsrc2,      {15, 9}, "compute_pgm_rsrc2_lds_size"},
  {"enable_exception",                             kRsrc2,      {24, 7}, "compute_pgm_rsrc2_excp_en"},
  {"enable_sgpr_private_segment_buffer",           kProperties, {0, 1}},
  {"enable_sgpr_dispatch_ptr",                     kProperties, {1, 1}},
  {"enable_sgpr_queue_ptr",                        kProperties, {2, 1}},
  {"enable_sgpr_kernarg_segment_ptr",              kProperties, {3, 1}},
  {"enable_sgpr_dispatch_id",                      kProperties, {4, 1}},
  {"enable_sgpr_flat_scratch_init",                kProperties, {5, 1}},
  {"enable_sgpr_private_segment_size",             kProperties, {6, 1}},
  {"enable_sgpr_grid_workgroup_count_x",           kProperties, {7, 1}},
  {"enable_sgpr_grid_workgroup_count_y",           kProperties, {8, 1}},
  {"enable_sgpr_grid_workgroup_count_z",           kProperties, {9, 1}},
  {"enable_wavefront_size32",                      kProperties, {10, 1}},
  {"enable_ordered_append_gds",                    kProperties, {16, 1}},
  {"private_element_size",                         kProperties, {17, 2}},
  {"is_ptr64",                                     kProperties, {19, 1}},
  {"is_dynamic_callstack",                         kProperties, {20, 1}},
  {"is_debug_enabled",                             kProperties, {21, 1}},
  {"is_xnack_enabled",                             kProperties, {22, 1}},
  {"workitem_private_segment_byte_size",           60,          {0, 32}},
  {"workgroup_group_segment_byte_size",            64,          {0, 32}},
  {"gds_segment_byte_size",                        68,          {0, 32}},
  {"kernarg_segment_byte_size",                    72,          {0, 64}},
  {"workgroup_fbarrier_count",                     80,          {0, 32}},
  {"wavefront_sgpr_count",                         84,          {0, 16}},
  {"workitem_vgpr_count",                          86,          {0, 16}},
  {"reserved_vgpr_first",                          88,          {0, 16}},
  {"reserved_vgpr_count",                          90,          {0, 16}},
  {"reserved_sgpr_first",                          92,          {0, 16}},
  {"reserved_sgpr_count",                          94,          {0, 16}},
  {"debug_wavefront_private_segment_offset_sgpr",  96,          {0, 16}},
  {"debug_private_segment_buffer_sgpr",            98,          {0, 16}},
  {"kernarg_segment_alignment",                    100,         {0, 8}},
  {"group_segment_alignment",                      101,         {0, 8}},
  {"private_segment_alignment",                    102,         {0, 8}},
  {"wavefront_size",                               103,         {0, 8}},
  {"call_convention",                              104,         {0, 32}, "", true},
  {"runtime_loader_kernel_symbol",                 120,         {0, 64}},
};
// clang-format on

/// Alignments and the wave size are kept as logarithms.
constexpr int64_t kLog16 = 4;
constexpr int64_t kLog32 = 5;
constexpr int64_t kLog64 = 6;

}  // namespace

std::span<const KernelCodeField> kernel_code_fields() { return kFields; }

const KernelCodeField* find_kernel_code_field(std::string_view name) {
  for (const KernelCodeField& field : kFields) {
    if (field.name == name || (field.alias == name && !name.empty())) return &field;
  }
  return nullptr;
}

KernelCode::KernelCode(const Format& format, const Target& target) {
  const IsaVersion version = target.processor->version;
  const bool gfx10 = target.has(Feature::Gfx10);
  const bool forward_progress = gfx10 && !format.is_hsa_up_to(2);
  const std::pair<std::string_view, int64_t> defaults[] = {
      {"amd_code_version_major", 1},
      {"amd_code_version_minor", 2},
      {"amd_machine_kind", 1},
      {"amd_machine_version_major", version.major},
      {"amd_machine_version_minor", version.minor},
      {"amd_machine_version_stepping", version.stepping},
      {"kernel_code_entry_byte_offset", kKernelCodeSize},
      {"enable_wgp_mode", target.has(Feature::WgpMode) && !target.cu_mode},
      {"enable_mem_ordered", gfx10},
      {"enable_fwd_progress", forward_progress},
      {"enable_wavefront_size32", target.wave32},
      {"kernarg_segment_alignment", kLog16},
      {"group_segment_alignment", kLog16},
      {"private_segment_alignment", kLog16},
      {"wavefront_size", target.wave32 ? kLog32 : kLog64},
      {"call_convention", -1},
  };
  for (const auto& [name, value] : defaults) set(*find_kernel_code_field(name), value);
}

int64_t KernelCode::get(const KernelCodeField& field) const {
  const uint64_t bits = field.bits.get(load<uint64_t>(&bytes_[field.offset]));
  return field.is_signed ? sign_extend(bits, field.bits.width) : static_cast<int64_t>(bits);
}

bool KernelCode::set(const KernelCodeField& field, int64_t value) {
  uint8_t* const word = &bytes_[field.offset];
  store(word, field.bits.with(load<uint64_t>(word), static_cast<uint64_t>(value)));
  return field.is_signed ? fits(value, field.bits.width) : fits_unsigned(value, field.bits.width);
}

void KernelCode::check(const KernelCodeField& field, const Target& target) const {
  const int64_t value = get(field);
  const bool wrong_wave_size =
      (field.name == "enable_wavefront_size32" && (value != 0) != target.wave32) ||
      (field.name == "wavefront_size" && value == (target.wave32 ? kLog64 : kLog32));
  if (wrong_wave_size) {
    fail("{} = {} does not suit a target in wave{}", field.name, value, target.wave_size());
  }
}

bool KernelCode::is_printable(const Format& format, const Target& target) const {
  KernelCode again(format, target);
  for (const KernelCodeField& field : kFields) again.set(field, get(field));
  return again.bytes_ == bytes_;
}

void KernelCode::print(std::string& out, std::string_view indent) const {
  for (const KernelCodeField& field : kFields) {
    out += strformat("{}{} = {}\n", indent, field.name, get(field));
  }
}

}  // namespace wavesmith::object
