.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
.function saxpy, kernel, group_size=256, waits=auto
  .argument ys, buffer
  .argument xs, buffer
  .argument scale, f32
  .argument count, u32
  .vgpr index, offset, x, y
  v_lshl_add_u32 index, group_id_x, 8, item_id_x
  v_cmpx_gt_u32 vcc, count, index  // Switches off the lanes past the end.
  v_lshlrev_b32 offset, 2, index
  global_load_dword x, offset, xs
  global_load_dword y, offset, ys
  v_fmac_f32 y, scale, x           // ys[i] += scale * xs[i]
  global_store_dword offset, y, ys
  return
.end_function
