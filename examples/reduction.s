// sums[g] = the sum of the numbers of xs that workgroup g takes, on gfx942 (MI300).
//
// `stride` is the number of work-items in the launch: each adds every stride-th number.

.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

// Combines `value` over all 64 lanes with `operation`, into the SGPR `result`.
// Every lane must be active, and `value` is overwritten.
.macro reduce_wave operation, result, value
  .irp distance, 1, 2, 4, 8
    \operation \value, \value, \value row_ror:\distance
  .endr
  \operation \value, \value, \value row_bcast:15 row_mask:0xa
  \operation \value, \value, \value row_bcast:31 row_mask:0xc
  v_readlane_b32 \result, \value, 63
.endm

.function reduction, kernel, group_size=256, waits=auto
  .argument sums, buffer
  .argument xs, buffer
  .argument count, u32
  .argument stride, u32
  .lds wave_sums, 4 * 4

  .vgpr index, offset, x, sum
  v_lshl_add_u32 index, group_id_x, 8, item_id_x
  v_mov_b32 sum, 0
.Lnext:
  v_cmpx_gt_u32 vcc, count, index  // A lane leaves the loop when it passes the end.
  s_cbranch_execz .Lcombine
  v_lshlrev_b32 offset, 2, index
  global_load_dword x, offset, xs
  v_add_u32 index, stride, index
  v_add_f32 sum, sum, x
  s_branch .Lnext

.Lcombine:
  .sgpr wave_sum
  s_mov_b64 exec, -1
  reduce_wave v_add_f32, wave_sum, sum

  // The first lane of each wave passes its sum on through LDS.
  s_mov_b64 exec, 1
  v_lshrrev_b32 offset, 4, item_id_x
  v_mov_b32 sum, wave_sum
  ds_write_b32 offset, sum offset:wave_sums
  s_barrier

  .vgpr parts[4]
  v_cmpx_eq_u32 vcc, 0, item_id_x
  ds_read_b128 parts, offset offset:wave_sums
  v_pk_add_f32 parts[0:1], parts[0:1], parts[2:3]
  v_add_f32 sum, parts[0], parts[1]
  v_lshlrev_b32 offset, 2, group_id_x
  global_store_dword offset, sum, sums
  return
.end_function
