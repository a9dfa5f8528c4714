// One 16x16 tile of a matrix product on gfx942 (MI300), by a single wave.
//
//   void tile_product(float* c, const float* a, const float* b, uint32_t steps)
//
// a and b each hold 4 * steps rows of 16, and c gets the transpose of a times b, by columns.
// With --defsym CARELESS=1 it has two faults for `check` and `report` to find.

.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.ifndef CARELESS
CARELESS = 0
.endif

.text
.globl tile_product
.p2align 8
.type tile_product, @function
tile_product:
  s_load_dwordx8 s[4:11], s[0:1], 0  // c, a, b and steps
  v_lshlrev_b32 v1, 2, v0
  .irp n, 0, 1, 2, 3
    v_accvgpr_write_b32 a\n, 0
  .endr
  s_waitcnt lgkmcnt(0)
  s_cmp_eq_u32 s10, 0
  s_cbranch_scc1 .Lstore

.Lstep:
  global_load_dword v2, v1, s[6:7]
  global_load_dword v3, v1, s[8:9]
  s_sub_u32 s10, s10, 1
  s_cmp_lg_u32 s10, 0
  s_waitcnt vmcnt(CARELESS)
  v_mfma_f32_16x16x4_f32 a[0:3], v2, v3, a[0:3]
  v_add_u32 v1, 256, v1
  s_cbranch_scc1 .Lstep

.Lstore:
  // A lane holds four rows, from 4 * (lane / 16), of column lane % 16.
  v_and_b32 v1, 15, v0
  v_and_b32 v0, 48, v0
  v_lshl_add_u32 v0, v1, 6, v0
  .if !CARELESS
    s_nop 4  // The last product takes ten wait states to arrive.
  .endif
  global_store_dwordx4 v0, a[0:3], s[4:5]
  s_endpgm
.size tile_product, . - tile_product

.rodata
.p2align 6
.amdhsa_kernel tile_product
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 32
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 12
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.kernels:
  - .name: tile_product
    .symbol: tile_product.kd
    .kernarg_segment_size: 32
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 18
    .vgpr_count: 8
    .agpr_count: 4
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .args:
      - {.name: c, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: a, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: b, .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: steps, .offset: 24, .size: 4, .value_kind: by_value}
...
.end_amdgpu_metadata
