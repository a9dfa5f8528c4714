// The softmax of each row of xs, on gfx942 (MI300). Launch one workgroup, a single wave, per row.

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

LOG2_E = 0x3fb8aa3b
MINUS_INFINITY = 0xff800000

// Runs the macro `body` for each number of the row. Every use declares its own x and offset.
.macro for_each_number body
  .vgpr offset, x
  v_lshl_add_u32 offset, item_id_x, 2, row_start
.Lnext\@:
  v_cmpx_gt_u32 vcc, row_end, offset
  s_cbranch_execz .Ldone\@
  global_load_dword x, offset, xs
  \body
  v_add_u32 offset, 64 * 4, offset
  s_branch .Lnext\@
.Ldone\@:
  s_mov_b64 exec, -1
.endm

// x = e^(x - row_max), which cannot overflow.
.macro exponentiate
  v_subrev_f32 x, row_max, x
  v_mul_f32 x, LOG2_E, x
  v_exp_f32 x, x
.endm

.macro keep_largest
  v_max_f32 largest, largest, x
.endm

.macro add_to_sum
  exponentiate
  v_add_f32 sum, sum, x
.endm

.macro store_share
  exponentiate
  v_mul_f32 x, x, reciprocal
  global_store_dword offset, x, ys
.endm

.function softmax, kernel, group_size=64, waits=auto
  .argument ys, buffer
  .argument xs, buffer
  .argument columns, u32
  .sgpr row_bytes, row_start, row_end, row_max, row_sum
  .vgpr largest, sum, reciprocal

  s_lshl_b32 row_bytes, columns, 2
  s_mul_i32 row_start, group_id_x, row_bytes
  s_add_u32 row_end, row_start, row_bytes

  v_mov_b32 largest, MINUS_INFINITY
  for_each_number keep_largest
  reduce_wave v_max_f32, row_max, largest

  v_mov_b32 sum, 0
  for_each_number add_to_sum
  reduce_wave v_add_f32, row_sum, sum

  v_rcp_f32 reciprocal, row_sum
  for_each_number store_share
  return
.end_function
