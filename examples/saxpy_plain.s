// saxpy.s as plain assembly, for gfx90a (MI200): ys[i] += scale * xs[i] for every i below count.
//
//   void saxpy(float* ys, const float* xs, float scale, uint32_t count)
//
// Launch it with 256 work-items in each workgroup, and at least count in all.

.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"

GROUP_SHIFT = 8

// The descriptor below asks the hardware to fill these three.
s_arguments = 0  // and 1
s_group = 2
v_item = 0

s_y = 4  // and 5
s_x = 6  // and 7
s_scale = 8
s_count = 9
v_offset = 1
v_x = 2
v_y = 3

.text
.globl saxpy
.p2align 8
.type saxpy, @function
saxpy:
  s_load_dwordx4 s[s_y:s_x+1], s[s_arguments:s_arguments+1], 0
  s_load_dwordx2 s[s_scale:s_count], s[s_arguments:s_arguments+1], 16
  v_lshl_add_u32 v[v_item], s[s_group], GROUP_SHIFT, v[v_item]
  s_waitcnt lgkmcnt(0)

  // Switch off the lanes past the end.
  v_cmp_gt_u32 vcc, s[s_count], v[v_item]
  s_and_b64 exec, exec, vcc
  s_cbranch_execz .Ldone

  v_lshlrev_b32 v[v_offset], 2, v[v_item]  // 32 bits of offset: count is at most 2^30.
  global_load_dword v[v_x], v[v_offset], s[s_x:s_x+1]
  global_load_dword v[v_y], v[v_offset], s[s_y:s_y+1]
  s_waitcnt vmcnt(0)
  v_fmac_f32 v[v_y], s[s_scale], v[v_x]
  global_store_dword v[v_offset], v[v_y], s[s_y:s_y+1]
.Ldone:
  s_endpgm
.size saxpy, . - saxpy

.rodata
.p2align 6
.amdhsa_kernel saxpy
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_x 1
  .amdhsa_kernarg_size 24
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx90a
amdhsa.kernels:
  - .name: saxpy
    .symbol: saxpy.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - {.name: ys, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: xs, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: scale, .offset: 16, .size: 4, .value_kind: by_value}
      - {.name: count, .offset: 20, .size: 4, .value_kind: by_value}
...
.end_amdgpu_metadata
