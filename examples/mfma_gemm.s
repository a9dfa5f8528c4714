// c = a times the transpose of b, on gfx942 (MI300) and gfx950 (MI350).
//
// a is m by k and b is n by k, both of f16; c is m by n, of f32. m and n are multiples of 64, and k
// is a positive multiple of K_STEP. Launch n / 64 by m / 64 workgroups.
//
// A workgroup makes a 64x64 tile, and each of its four waves a 32x32 quarter. LDS has two stages, so
// a step needs one barrier, and the next step's loads are in flight while this one multiplies.

.ifndef K_STEP
K_STEP = 32  // A multiple of 32.
.endif
.ifndef PADDING
PADDING = 16  // Bytes after each row in LDS, against bank conflicts. A multiple of 16.
.endif

PITCH = 2 * K_STEP + PADDING
TILE_BYTES = 64 * PITCH
STAGE_BYTES = 2 * TILE_BYTES
CHUNKS = K_STEP / 32  // Four work-items copy a row, 16 bytes each at a time.

.macro fetch_tiles
  word = 0
  .rept CHUNKS
    global_load_dwordx4 next_a[word:word+3], a_offset, a_rows offset:16*word
    global_load_dwordx4 next_b[word:word+3], b_offset, b_rows offset:16*word
    word = word + 4
  .endr
  v_add_u32 a_offset, 2 * K_STEP, a_offset
  v_add_u32 b_offset, 2 * K_STEP, b_offset
.endm

.macro store_tiles
  word = 0
  .rept CHUNKS
    ds_write_b128 write_address, next_a[word:word+3] offset:16*word
    ds_write_b128 write_address, next_b[word:word+3] offset:16*word+TILE_BYTES
    word = word + 4
  .endr
.endm

// b is the first factor, so that a lane's sums lie side by side in a row of c.
.macro multiply_tiles
  byte = 0
  .rept K_STEP / 16
    .vgpr a_part[4], b_part[4]
    ds_read_b128 a_part, a_address offset:byte
    ds_read_b128 b_part, b_address offset:byte+TILE_BYTES
    byte = byte + 32
    .if .amdgcn.gfx_generation_minor == 5
      v_mfma_f32_32x32x16_f16 sums, b_part, a_part, sums
    .else
      v_mfma_f32_32x32x8_f16 sums, b_part[0:1], a_part[0:1], sums
      v_mfma_f32_32x32x8_f16 sums, b_part[2:3], a_part[2:3], sums
    .endif
  .endr
.endm

.function mfma_gemm, kernel, group_size=256, waits=auto
  .argument c_rows, buffer
  .argument a_rows, buffer
  .argument b_rows, buffer
  .argument n, u32
  .argument k, u32
  .lds stages, 2 * STAGE_BYTES

  // What this work-item copies.
  .vgpr copied_row, copied_byte, a_offset, b_offset, write_address
  .vgpr next_a[4 * CHUNKS], next_b[4 * CHUNKS]
  v_lshrrev_b32 copied_row, 2, item_id_x
  v_and_b32 copied_byte, 3, item_id_x
  v_lshlrev_b32 copied_byte, 4, copied_byte
  v_lshl_add_u32 a_offset, group_id_y, 6, copied_row
  v_lshl_add_u32 b_offset, group_id_x, 6, copied_row
  .irp offset, a_offset, b_offset
    v_mul_lo_u32 \offset, k, \offset
    v_lshl_add_u32 \offset, \offset, 1, copied_byte
  .endr
  fetch_tiles

  // What it multiplies: a row of each tile, and 8 of every 16 columns.
  .vgpr lane_row, half, a_row, b_row, a_address, b_address, half_byte
  .sgpr pitch
  s_mov_b32 pitch, PITCH
  v_and_b32 lane_row, 31, item_id_x
  v_bfe_u32 half, item_id_x, 5, 1
  v_bfe_u32 a_row, item_id_x, 7, 1
  v_bfe_u32 b_row, item_id_x, 6, 1
  v_lshl_add_u32 a_row, a_row, 5, lane_row
  v_lshl_add_u32 b_row, b_row, 5, lane_row
  v_lshlrev_b32 half_byte, 4, half
  v_mad_u32_u24 a_address, a_row, pitch, half_byte
  v_mad_u32_u24 b_address, b_row, pitch, half_byte
  v_mad_u32_u24 write_address, copied_row, pitch, copied_byte

  .agpr sums[16]
  .sgpr remaining, to_other_stage
  .rept 16
    v_accvgpr_write_b32 sums[\+], 0
  .endr
  s_mov_b32 remaining, k
  s_mov_b32 to_other_stage, STAGE_BYTES
.Lstep:
  store_tiles
  s_sub_u32 remaining, remaining, K_STEP
  s_cmp_eq_u32 remaining, 0
  s_cbranch_scc1 .Lmultiply
  fetch_tiles
.Lmultiply:
  s_barrier
  multiply_tiles
  .irp address, write_address, a_address, b_address
    v_add_u32 \address, to_other_stage, \address
  .endr
  s_sub_i32 to_other_stage, 0, to_other_stage
  s_cmp_lg_u32 remaining, 0
  s_cbranch_scc1 .Lstep

  // A lane has four runs of four columns, 8 apart, from 4 * half.
  .vgpr row, column, c_offset
  v_lshl_add_u32 row, group_id_y, 6, a_row
  v_and_b32 column, 32, b_row
  v_lshl_add_u32 column, group_id_x, 6, column
  v_lshl_add_u32 column, half, 2, column
  v_mul_lo_u32 c_offset, n, row
  v_add_lshl_u32 c_offset, c_offset, column, 2
  .irp word, 0, 4, 8, 12
    global_store_dwordx4 c_offset, sums[\word:\word+3], c_rows offset:8*\word
  .endr
  return
.end_function
