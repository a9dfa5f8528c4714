"""Times `check` on one core: on compiled code, and on one function at two sizes.

LLVM has no such tool, so the figures are rates, from the median processor time of whole runs.
"""

import argparse
import os
import re
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from conformance import corpus

FLOOR = 2e6  # Instructions a second.
WORST_SLOWDOWN = 1.5  # For each instruction, at ten times the size.
RUNS = 5
TILES = 4_000

# A loop with loads in flight around it, and a branch within it.
TILE = """\
1:
  global_load_dwordx4 v[4:7], v0, s[0:1]
  ds_read_b128 v[8:11], v1
  s_waitcnt vmcnt(1) lgkmcnt(1)
  v_mfma_f32_16x16x16_f16 a[0:3], v[12:13], v[16:17], a[0:3]
  v_mfma_f32_16x16x16_f16 a[4:7], v[14:15], v[18:19], a[4:7]
  v_add_u32 v0, 16, v0
  s_cbranch_vccz 2f
  v_fma_f32 v2, v12, v16, v2
2:
  global_load_dwordx4 v[12:15], v0, s[0:1]
  ds_read_b128 v[16:19], v1 offset:64
  s_waitcnt vmcnt(1) lgkmcnt(1)
  v_fma_f32 v3, v4, v8, v3
  s_sub_u32 s2, s2, 1
  s_cbranch_scc0 1b
"""


def seconds(command: list[str | Path]) -> float:
    def once() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        corpus.run(*command)
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    return statistics.median(once() for _ in range(RUNS))


def rate(tool: str, name: str, path: Path, instructions: int, *flags: str) -> float:
    time = seconds([tool, "check", *flags, path])
    print(f"{name:22} {instructions:9} instructions {time * 1000:8.1f} ms", end="")
    print(f" {instructions / time / 1e6:6.2f} million a second")
    return instructions / time


def binary_rate(tool: str, name: str, binary: Path) -> float:
    listing = corpus.run("llvm-objdump-22", "-d", binary)
    return rate(tool, name, binary, len(re.findall(r"^\t(?!s_nop|s_code_end)\w", listing, re.M)))


def tiled_rate(tool: str, work: Path, tiles: int) -> float:
    source, binary = work / "tiles.s", work / "tiles.o"
    source.write_text(TILE * tiles + "  s_endpgm\n")
    corpus.run(tool, "as", "-c", "-mcpu=gfx942", source, "-o", binary)
    return rate(tool, f"{tiles} loops", binary, TILE.count("\n  ") * tiles + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--corpus", type=Path, default=corpus.DEFAULT)
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rates = [
        binary_rate(args.tool, name, args.corpus / "objects" / name)
        for name in ("rocrand.gfx1030.hsaco", "libclc.gfx942.o", "libclc.gfx1200.o")
    ]
    with tempfile.TemporaryDirectory() as work:
        small, large = (tiled_rate(args.tool, Path(work), n) for n in (TILES, 10 * TILES))
    print(f"slowest {min(*rates, small, large) / 1e6:.2f} million a second (floor {FLOOR / 1e6})")
    print(f"at ten times the size, {10 * small / large:.1f} times the time")
    return 0 if min(*rates, small, large) >= FLOOR and small / large <= WORST_SLOWDOWN else 1


if __name__ == "__main__":
    sys.exit(main())
