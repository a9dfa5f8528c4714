"""Tunes mfma_gemm.s without a GPU: makes variants, tests each against NumPy, and ranks them.

python3 autotune.py [gfx942 | gfx950]

The cycles are estimates, good for choosing which few variants to time on a GPU.
"""

import itertools
import sys
from pathlib import Path
from typing import NamedTuple

import numpy

import wavesmith

SOURCE = Path(__file__).with_name("mfma_gemm.s")
CHOICES = {"K_STEP": [32, 64, 128], "PADDING": [0, 16, 32]}
M, N, K = 128, 128, 512
TILE = 64


class Score(NamedTuple):
    cycles: int
    bank_conflicts: int
    vgprs: int


def score(target: str, settings: dict[str, int]) -> Score:
    """Raises InputError if the variant does not assemble or has a fault, such as a race."""
    code = wavesmith.assemble(SOURCE.read_text(), target, defines=settings)
    random = numpy.random.default_rng(1)
    a = random.normal(size=(M, K)).astype("f2")
    b = random.normal(size=(N, K)).astype("f2")
    c = numpy.empty((M, N), "f4")
    profile = wavesmith.profile(
        code, groups=(N // TILE, M // TILE), group_size=256, args=[wavesmith.Out(c), a, b, N, K]
    )
    numpy.testing.assert_allclose(c, a.astype("f8") @ b.astype("f8").T, atol=1e-3)
    vgprs = wavesmith.info(code)["code_objects"][0]["kernels"][0]["vgpr_count"]
    return Score(profile["estimate"]["cycles"], profile["total"]["bank_conflicts"], vgprs)


def main(target: str = "gfx942") -> None:
    ranking = []
    for values in itertools.product(*CHOICES.values()):
        settings = dict(zip(CHOICES, values, strict=True))
        label = " ".join(f"{name}={value}" for name, value in settings.items())
        try:
            ranking.append((score(target, settings), label))
        except wavesmith.InputError as error:
            print(f"{label} is left out: {error.diagnostics[0].message}", file=sys.stderr)
    print(" cycles  conflicts  VGPRs")
    for (cycles, conflicts, vgprs), label in sorted(ranking):
        print(f"{cycles:7} {conflicts:10} {vgprs:6}  {label}")


if __name__ == "__main__":
    main(*sys.argv[1:])
