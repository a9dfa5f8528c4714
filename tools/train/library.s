// Many small kernels with their descriptors and metadata, as a library has them. They are never run.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
kernels = 600

.macro kernel name
  .text
  .protected \name
  .globl \name
  .p2align 8
  .type \name,@function
\name:
  s_load_dwordx4 s[4:7], s[0:1], 0x0
  v_lshl_or_b32 v1, s2, 8, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v2, v1, s[4:5]
  s_waitcnt vmcnt(0)
  global_atomic_add_f32 v1, v2, s[6:7]
  s_endpgm
.Lend_of_\name:
  .size \name, .Lend_of_\name - \name

  .section .rodata,"a",@progbits
  .p2align 6, 0
  .amdhsa_kernel \name
    .amdhsa_kernarg_size 32
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel
.endm

.rept kernels
  kernel scatter_variant_\+
.endr

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
.rept kernels
  - .name: scatter_variant_\+
    .symbol: scatter_variant_\+.kd
    .language: OpenCL C
    .kernarg_segment_size: 32
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .uses_dynamic_stack: false
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 4
    .max_flat_workgroup_size: 1024
    .args:
      - {.name: from, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: to, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.offset: 16, .size: 4, .value_kind: by_value}
      - {.offset: 20, .size: 4, .value_kind: by_value}
      - {.offset: 24, .size: 4, .value_kind: hidden_block_count_x}
.endr
...
.end_amdgpu_metadata
