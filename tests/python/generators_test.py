"""What a program that generates kernels asks of the package."""

import io
import re
import unittest
from array import array
from pathlib import Path

import wavesmith

SAXPY = (Path(__file__).resolve().parents[2] / "examples/saxpy.s").read_text()
FMAC = next(n for n, line in enumerate(SAXPY.splitlines(), 1) if "v_fmac_f32" in line)


class Generators(unittest.TestCase):
    def test_the_expanded_source_is_plain_and_gives_the_same_code(self):
        plain = wavesmith.expand(SAXPY)
        self.assertNotIn(".function", plain)
        self.assertRegex(plain, r"v_fmac_f32_e32 v(\d).*; y = v\1")
        self.assertEqual(wavesmith.diff(SAXPY, plain), "")

    def test_diff_shows_a_changed_instruction(self):
        changed = wavesmith.assemble(SAXPY.replace("v_fmac_f32", "v_mul_f32"))
        self.assertRegex(wavesmith.diff(SAXPY, changed), r"-.*v_fmac_f32.*\n\+.*v_mul_f32")

    def test_instructions_say_what_they_read_and_write(self):
        (fmac,) = [each for each in wavesmith.instructions(SAXPY) if "fmac" in each.mnemonic]
        y, scale, x = fmac.operands
        self.assertEqual((fmac.line, y.name, scale.name, x.name), (FMAC, "y", "scale", "x"))
        self.assertEqual(fmac.writes, {y.registers})
        self.assertLessEqual({y.registers, scale.registers, x.registers, "exec_lo"}, fmac.reads)

    def test_a_run_speaks_in_the_names(self):
        output, ys = io.StringIO(), array("f", [3e38])
        with self.assertRaisesRegex(wavesmith.RunError, r"inf in y\b"):
            wavesmith.run(
                SAXPY,
                groups=1,
                group_size=256,
                args=[ys, array("f", [2]), 1e38, 1],
                non_finite=True,
                prints={FMAC - 1: "offset:u32"},
                output=output,
            )
        self.assertIn("offset", output.getvalue())

    def test_a_line_with_an_inserted_wait_prints_once_each_time(self):
        repeated = SAXPY.replace("  v_fmac", ".rept 3\nv_fmac").replace("xs[i]", "\n.endr")
        for source, line, values in ((SAXPY, FMAC, ["7"]), (repeated, FMAC + 1, ["7", "13", "19"])):
            output, args = io.StringIO(), [array("f", [1]), array("f", [2]), 3.0, 1]
            prints = {line: "y:f32"}
            wavesmith.run(source, groups=1, group_size=256, args=args, prints=prints, output=output)
            self.assertEqual(re.findall(r"= (\d+)$", output.getvalue(), re.M), values)


if __name__ == "__main__":
    unittest.main()
