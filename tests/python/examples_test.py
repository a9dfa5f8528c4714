"""Every kernel of examples/ against a reference."""

import math
import os
import random
import struct
import subprocess
import sys
import tempfile
import unittest
from array import array
from pathlib import Path

import wavesmith

try:
    import numpy
except ImportError:
    numpy = None

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def run(name, target=None, **launch):
    source = (EXAMPLES / name).read_bytes()
    defines = launch.pop("defines", {})
    assert wavesmith.check(source, target, name=name, defines=defines) == []
    wavesmith.run(source, target, name=name, defines=defines, **launch)


def small_integers(count, seed):
    """Their sums and products are exact in any order."""
    return array("f", random.Random(seed).choices(range(-8, 9), k=count))


class Examples(unittest.TestCase):
    def test_each_example_has_a_test(self):
        for path in EXAMPLES.glob("*.[sS]"):
            self.assertTrue(hasattr(self, f"test_{path.stem}"), path.name)

    def test_saxpy(self):
        self.assert_saxpy("saxpy.s")

    def test_saxpy_plain(self):
        self.assert_saxpy("saxpy_plain.s")

    def assert_saxpy(self, name):
        xs, ys = small_integers(700, 1), small_integers(700, 2)
        want = [y + 0.25 * x * (i < 601) for i, (x, y) in enumerate(zip(xs, ys, strict=True))]
        run(name, groups=3, group_size=256, args=[ys, xs, 0.25, 601])
        self.assertEqual(list(ys), want)

    def test_the_readme_opens_with_saxpy(self):
        self.assertIn((EXAMPLES / "saxpy.s").read_text(), (EXAMPLES / "../README.md").read_text())

    def test_reduction(self):
        for count in (1, 300, 768, 5001):
            xs, sums = small_integers(count, 5), array("f", [math.nan] * 3)
            run("reduction.s", groups=3, group_size=256, args=[wavesmith.Out(sums), xs, count, 768])
            want = [sum(x for i, x in enumerate(xs) if i // 256 % 3 == group) for group in range(3)]
            self.assertEqual(list(sums), want)

    def test_softmax(self):
        for columns in (1, 64, 201):
            xs = array("f", [x + 500 for x in small_integers(3 * columns, 6)])
            ys = array("f", [math.nan] * len(xs))
            run("softmax.s", groups=3, group_size=64, args=[wavesmith.Out(ys), xs, columns])
            for start in range(0, len(xs), columns):
                powers = [math.exp(x - 500) for x in xs[start : start + columns]]
                for power, y in zip(powers, ys[start:], strict=False):
                    self.assertAlmostEqual(y * sum(powers) / power, 1, 5)

    def test_mfma_gemm(self):
        for target in ("gfx942", "gfx950"):
            self.assert_gemm("mfma_gemm.s", target, tile=64, group_size=256, k=96)
            wide = {"K_STEP": 64, "PADDING": 0}
            self.assert_gemm("mfma_gemm.s", target, tile=64, group_size=256, k=64, defines=wide)

    def test_wmma_gemm(self):
        for target in ("gfx1100", "gfx1201"):
            self.assert_gemm("wmma_gemm.s", target, tile=32, group_size=32, k=48)

    def assert_gemm(self, name, target, tile, k, **launch):
        m, n = tile, 2 * tile
        a, b = small_integers(m * k, 7), small_integers(n * k, 8)
        c = array("f", [math.nan] * (m * n))
        halves = [struct.pack(f"{len(factor)}e", *factor) for factor in (a, b)]
        run(name, target, groups=(2, 1), args=[wavesmith.Out(c), *halves, n, k], **launch)
        a_rows, b_rows = ([x[i : i + k] for i in range(0, len(x), k)] for x in (a, b))
        want = [sum(map(float.__mul__, row, column)) for row in a_rows for column in b_rows]
        # The matrix unit of gfx11 is not exact even on small integers.
        self.assertEqual([round(each, 2) for each in c], want, target)

    @unittest.skipUnless(numpy, "needs NumPy")
    def test_the_autotuner_ranks_what_fits_and_names_what_does_not(self):
        line = [sys.executable, EXAMPLES / "autotune.py"]
        done = subprocess.run(line, capture_output=True, text=True, check=True)
        ranking = [row.split() for row in done.stdout.splitlines()[1:]]
        cycles = [int(row[0]) for row in ranking]
        self.assertEqual(cycles, sorted(cycles))
        conflicts = {" ".join(row[3:]): int(row[1]) for row in ranking}
        self.assertLess(conflicts["K_STEP=64 PADDING=16"], conflicts["K_STEP=64 PADDING=0"])
        self.assertRegex(done.stderr, "K_STEP=128 PADDING=16 is left out: .*LDS")

    def test_functions(self):
        angles = [n / 128 - 0.4 for n in range(100)]
        for target in ("gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"):
            xs = array("f", angles)
            run("functions.s", target, groups=1, group_size=len(xs), args=[xs])
            for sine, angle in zip(xs, angles, strict=True):
                self.assertAlmostEqual(sine, math.sin(angle), 6, target)

    def test_tile_product(self):
        for steps in (0, 1, 3):
            rows = range(4 * steps)
            a, b = small_integers(64 * steps, 3), small_integers(64 * steps, 4)
            c = array("f", [math.nan] * 256)
            run("tile_product.s", groups=1, group_size=64, args=[wavesmith.Out(c), a, b, steps])
            want = [
                sum(a[16 * k + row] * b[16 * k + column] for k in rows)
                for column in range(16)
                for row in range(16)
            ]
            self.assertEqual(list(c), want)

    def test_the_script_of_make_example(self):
        with tempfile.TemporaryDirectory() as folder:
            line = [EXAMPLES / "run_saxpy.sh", os.environ["WAVESMITH"], folder]
            shown = subprocess.run(line, capture_output=True, text=True, check=True).stdout
        self.assertEqual(shown.replace(",", ".").split()[-4:], ["10.5", "21", "31.5", "42"])


if __name__ == "__main__":
    unittest.main()
