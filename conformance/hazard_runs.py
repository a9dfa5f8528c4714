"""Short runs of instructions that may hold a hazard. Each processor takes those that it has."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from .mir import Run

MATRIX_TABLE = Path(__file__).resolve().parent.parent / "isa/families/matrix.isa"

# Every ordered pair of these is tried. They meet in v0, s0, vcc, exec and m0.
GENERAL = """
v_add_f32_e32 v0, v0, v0
v_add_f32_e32 v9, v0, v0
v_mov_b32_e32 v0, s0
v_mov_b32_e32 v9, v8
v_add_f64 v[0:1], v[0:1], v[0:1]
v_fma_f64 v[0:1], v[0:1], v[0:1], v[0:1]
v_rcp_f32_e32 v0, v0
v_rcp_f64_e32 v[0:1], v[0:1]
v_cmp_eq_u32_e32 vcc, v0, v0
v_cmp_eq_u32_e64 s[0:1], v0, v0
v_cmpx_eq_u32_e32 vcc, v8, v8
v_cmpx_eq_u32_e32 v8, v8
v_cndmask_b32_e32 v9, v8, v8, vcc
v_cndmask_b32_e64 v9, v8, v8, s[0:1]
v_mov_b32_e32 v9, vcc_lo
v_mov_b32_e32 v9, exec_lo
v_mov_b32_e32 v9, src_vccz
v_mov_b32_e32 v9, src_lds_direct
v_div_fmas_f32 v9, v8, v8, v8
v_readlane_b32 s0, v0, s0
v_readlane_b32 s9, v8, 1
v_readfirstlane_b32 s0, v0
v_writelane_b32 v0, 1, s0
v_writelane_b32 v9, s0, 1
v_mov_b32_dpp v9, v0 row_shl:1
v_mov_b32_dpp v0, v8 row_shl:1
v_add_f32_dpp v9, v8, v0 row_shl:1
v_mov_b32_sdwa v0, v8 dst_sel:WORD_1 dst_unused:UNUSED_PAD
v_mov_b32_sdwa v0, v8 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE
v_mov_b32_sdwa v0, v8 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1
v_mad_u16 v0, v8, v8, v8 op_sel:[0,0,0,1]
v_mad_u16 v0, v8, v8, v8
v_fma_mixhi_f16 v0, v8, v8, v8
v_fma_mixlo_f16 v0, v8, v8, v8
v_pk_add_f16 v0, v8, v8
v_pk_add_f16 v0, v8, v8 op_sel_hi:[0,1]
v_pk_add_f32 v[0:1], v[8:9], v[8:9]
v_cvt_pk_fp8_f32 v0, v8, v8
v_cvt_pk_fp8_f32 v0, v8, v8 op_sel:[0,0,1]
v_cvt_sr_fp8_f32 v0, v8, v8 op_sel:[0,0,1,0]
v_cvt_scalef32_pk_fp4_f32 v0, v8, v8, v8
v_cvt_scalef32_pk_fp4_f32 v0, v8, v8, v8 op_sel:[0,0,1,0]
v_dot2_f32_f16 v0, v8, v8, v0
v_dot2_f32_f16 v9, v0, v8, v8
v_dot4_i32_i8 v0, v8, v8, v0
v_permlane16_b32 v9, v0, s8, s8
v_permlane16_swap_b32_e32 v0, v1
v_nop
s_mov_b32 s0, s0
s_mov_b32 s9, s8
s_mov_b32 m0, s8
s_mov_b32 vcc_lo, s8
s_mov_b64 exec, s[8:9]
s_movrels_b32 s9, s8
s_setreg_b32 hwreg(1, 0, 4), s8
s_setreg_b32 hwreg(3, 0, 4), s8
s_getreg_b32 s9, hwreg(1, 0, 4)
s_rfe_b64 s[8:9]
s_sendmsg 1
s_ttracedata
s_denorm_mode 0
s_load_dword s9, s[0:1], 0
s_load_dword s0, s[8:9], 0
s_buffer_load_dword s9, s[0:3], 0
buffer_load_dword v9, v0, s[0:3], 0 offen
buffer_load_dword v0, off, s[8:11], 0
buffer_load_dword off, s[8:11], 0 lds
buffer_store_dwordx4 v[0:3], off, s[8:11], 0
buffer_store_dwordx4 v[0:3], off, s[8:11], s12
buffer_store_dwordx2 v[0:1], off, s[8:11], 0
flat_store_dwordx3 v[8:9], v[0:2]
global_load_dword v9, v0, s[0:1]
global_load_lds_dword v[8:9], off
ds_read_b32 v9, v0
ds_read_addtid_b32 v9
ds_add_rtn_u32 v9, v8, v8 gds
lds_direct_load v0
v_interp_mov_f32 v9, p0, attr0.x
v_accvgpr_write_b32 a0, v0
v_accvgpr_read_b32 v0, a0
""".strip().splitlines()

# Each of these runs is tried with each filler in the place of its star.
LONGER = """
global_load_dword v9, v0, s[0:1]; *; s_mov_b32 s0, s8
s_load_dword s9, s[0:1], 0; *; v_readfirstlane_b32 s0, v8
s_mov_b64 s[8:9], exec; *; v_cmpx_eq_u32_e32 v8, v8
v_cmpx_eq_u32_e32 v8, v8; *; v_permlane16_b32 v9, v0, s8, s8
global_atomic_fmax v[0:1], v2, off; *; s_denorm_mode 0
v_rcp_f32_e32 v0, v8; *; v_mov_b32_e32 v9, v0
v_mov_b32_e32 v0, v8; *; ds_read_b32 v9, v0
v_cndmask_b32_e64 v9, v8, v8, s[0:1]; *; s_mov_b32 s0, s8; s_mov_b32 s9, s0
v_mov_b32_e32 v9, s1; s_mov_b32 s0, s8; *; v_mov_b32_e32 v9, s0
v_mov_b32_e32 v9, s1; v_readfirstlane_b32 s0, v8; *; v_mov_b32_e32 v9, s0
v_mov_b32_e32 v0, 0; *; s_mov_b64 exec, -1; v_mov_b32_e32 v1, 0; v_add_f32_e32 v2, v0, v1
v_mov_b32_e32 v0, 0; s_mov_b64 exec, -1; v_mov_b32_e32 v1, 0; *; v_add_f32_e32 v2, v0, v1
""".strip().splitlines()

FILLERS: list[Run] = [
    *(["v_mov_b32_e32 v20, v21"] * count for count in range(7)),
    *(["v_rcp_f32_e32 v22, v21"] * count for count in (1, 2)),
    ["v_nop"],
    ["s_mov_b32 s20, s21"],
    ["ds_read_b32 v23, v21"],
    ["s_load_dword s22, s[24:25], 0"],
    ["v_readfirstlane_b32 s22, v21"],
    ["v_accvgpr_read_b32 v20, a20"],
    ["v_mfma_f64_4x4x4f64 v[20:21], v[22:23], v[22:23], v[20:21]"],
]

# What may come after a matrix instruction whose result starts at register 0.
AFTER_MATRIX = """
v_accvgpr_read_b32 v99, a0
v_accvgpr_write_b32 a0, v99
v_accvgpr_write_b32 a32, v99
v_mov_b32_e32 v99, v0
v_mov_b32_e32 v0, v99
v_mov_b32_e32 v32, v99
v_mov_b32_e32 v64, v99
v_fma_f64 v[98:99], v[98:99], v[98:99], v[98:99]
ds_write_b32 v99, v0
ds_read_b32 v0, v99
ds_read_b32 v32, v99
""".strip().splitlines()

# One of each kind of matrix instruction, to stand second.
SECOND_MATRICES = {
    "v_mfma_f32_4x4x1f32",
    "v_mfma_f32_16x16x16f16",
    "v_mfma_f64_4x4x4f64",
    "v_mfma_f64_16x16x4f64",
    "v_smfmac_f32_16x16x32_f16",
    "v_wmma_f32_16x16x32_f16",
    "v_swmmac_f32_16x16x64_f16",
}


def _dwords(type_name: str) -> int:
    bits, *count = map(int, re.findall(r"\d+", type_name))
    return bits * (count[0] if count else 1) // 32


def _matrix_sizes() -> dict[str, tuple[int, int, int, int]]:
    """The registers in each operand of the rows that spell them out."""
    rows = re.findall(
        r"^(v_\w+) +((?:sparse_)?(?:mfma|wmma)|mfma_f64|mfma_by_format)\(([\w,]+)\)",
        MATRIX_TABLE.read_text(),
        re.M,
    )
    sizes = {}
    for name, signature, types in rows:
        result, *rest = map(_dwords, types.split(","))
        rest = rest or [2 if signature == "mfma_f64" else 8]
        third = [*rest, 1][2] if "sparse" in signature else result
        if "scale" not in name and "bf16f32" not in name:
            sizes[name] = (result, rest[0], rest[:2][-1], third)
    return sizes


def _matrix_runs(file: str) -> Iterator[Run]:
    sizes = _matrix_sizes()

    def spell(name: str, *starts: int) -> str:
        sparse = "mac_" in name
        files = [file, file if starts[1] == 0 else "v", "v", "v" if sparse else file]
        operands = zip(files, starts, sizes[name], strict=True)
        return f"{name} " + ", ".join(f"{f}[{a}:{a + n - 1}]" for f, a, n in operands)

    places = [(100, 0, 80, 100), (100, 64, 80, 0), (100, 64, 80, 2), (0, 64, 80, 0)]
    seconds = [spell(name, *starts) for name in sorted(SECOND_MATRICES) for starts in places]
    seconds = [line for line in seconds if "v_wmma" not in line or _adds_in_place(line)]
    for name in sizes:
        first = spell(name, 0, 64, 80, 0 if "v_wmma" in name else 32)
        yield from ([first, second] for second in AFTER_MATRIX + seconds)
        yield [spell(name, 0, 64, 80, 0)] * 2
    yield from itertools.product(GENERAL, seconds)


def _adds_in_place(line: str) -> bool:
    """The only way in which llc reads a WMMA that llvm-mc has named."""
    operands = line.split(maxsplit=1)[1].split(", ")
    return operands[0] == operands[-1]


def runs(cpu: str) -> list[Run]:
    found: list[Run] = list(itertools.product(GENERAL, repeat=2))
    for template, filler in itertools.product(LONGER, FILLERS):
        before, after = template.split("; *; ")
        found.append([*before.split("; "), *filler, *after.split("; ")])
    return found + list(_matrix_runs("a" if cpu == "gfx908" else "v"))
