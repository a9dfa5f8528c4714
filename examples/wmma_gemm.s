// c = a times the transpose of b, on gfx1100 (RDNA 3) and gfx1201 (RDNA 4).
//
// a is m by k and b is n by k, both of f16; c is m by n, of f32. m and n are multiples of 32, and k
// is a positive multiple of 16. Launch n / 32 by m / 32 workgroups.
//
// A workgroup is one wave, which makes a 32x32 tile as four blocks of 16x16.

.if .amdgcn.gfx_generation_number == 11
  WORDS = 8           // Both halves of the wave hold all 16 columns of a factor.
  HALF_BYTES = 0
  ROWS_TO_HALF = 1    // The halves hold alternate rows of the sums.
  ROWS_TO_NEXT = 2
.else
  WORDS = 4           // Each half holds 8 columns of a factor.
  HALF_BYTES = 16
  ROWS_TO_HALF = 8    // Each half holds 8 adjacent rows of the sums.
  ROWS_TO_NEXT = 1
.endif

// Sets the offsets of this lane's two rows in a factor.
.macro find_rows offsets, group
  v_lshl_add_u32 \offsets[0], \group, 5, lane
  v_mul_lo_u32 \offsets[0], row_bytes, \offsets[0]
  v_mad_u32_u24 \offsets[0], half, HALF_BYTES, \offsets[0]
  v_lshl_add_u32 \offsets[1], row_bytes, 4, \offsets[0]
.endm

.macro load_block block, offset, buffer
  .vgpr \block[WORDS]
  global_load_b128 \block[0:3], \offset, \buffer
  .if WORDS == 8
    global_load_b128 \block[4:7], \offset, \buffer offset:16
  .endif
  v_add_nc_u32 \offset, 32, \offset
.endm

// Stores two blocks that lie side by side, from the row `first` of the tile.
.macro store_blocks left, right, first
  .vgpr offset
  v_add_nc_u32 offset, \first, row
  v_mul_lo_u32 offset, n, offset
  v_add_lshl_u32 offset, offset, column, 2
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    global_store_b32 offset, \left[\index], c_rows
    global_store_b32 offset, \right[\index], c_rows offset:64
    v_mad_u32_u24 offset, n, 4 * ROWS_TO_NEXT, offset
  .endr
.endm

.function wmma_gemm, kernel, group_size=32, waits=auto
  .argument c_rows, buffer
  .argument a_rows, buffer
  .argument b_rows, buffer
  .argument n, u32
  .argument k, u32

  .vgpr lane, half, a_offsets[2], b_offsets[2]
  .sgpr row_bytes, remaining
  v_and_b32 lane, 15, item_id_x
  v_lshrrev_b32 half, 4, item_id_x
  s_lshl_b32 row_bytes, k, 1
  find_rows a_offsets, group_id_y
  find_rows b_offsets, group_id_x

  .vgpr top_left[8], top_right[8], bottom_left[8], bottom_right[8]
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    v_dual_mov_b32 top_left[\index], 0 :: v_dual_mov_b32 top_right[\index], 0
    v_dual_mov_b32 bottom_left[\index], 0 :: v_dual_mov_b32 bottom_right[\index], 0
  .endr

  s_mov_b32 remaining, k
.Lstep:
  load_block top, a_offsets[0], a_rows
  load_block left, b_offsets[0], b_rows
  load_block right, b_offsets[1], b_rows
  load_block bottom, a_offsets[1], a_rows
  v_wmma_f32_16x16x16_f16 top_left, top, left, top_left
  v_wmma_f32_16x16x16_f16 top_right, top, right, top_right
  v_wmma_f32_16x16x16_f16 bottom_left, bottom, left, bottom_left
  v_wmma_f32_16x16x16_f16 bottom_right, bottom, right, bottom_right
  s_sub_u32 remaining, remaining, 16
  s_cmp_lg_u32 remaining, 0
  s_cbranch_scc1 .Lstep

  .vgpr row, column
  v_mul_u32_u24 row, ROWS_TO_HALF, half
  v_lshl_add_u32 row, group_id_y, 5, row
  v_lshl_add_u32 column, group_id_x, 5, lane
  store_blocks top_left, top_right, 0
  store_blocks bottom_left, bottom_right, 16
  return
.end_function
