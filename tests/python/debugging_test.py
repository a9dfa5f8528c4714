"""Sessions, traces and prints from Python, and the text of the command that $WAVESMITH names."""

import io
import json
import os
import signal
import subprocess
import tempfile
import unittest
from array import array
from contextlib import redirect_stdout
from pathlib import Path

import wavesmith

try:
    import numpy
except ImportError:
    numpy = None

SAXPY_PATH = Path(__file__).resolve().parents[2] / "examples/saxpy_plain.s"
SAXPY = SAXPY_PATH.read_text()
FMAC = next(n for n, line in enumerate(SAXPY.splitlines(), 1) if "v_fmac_f32" in line)

IDLE = """
k: s_endpgm
.type k, @function
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 16
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
"""
FOREVER = ".function k, kernel\n1: s_branch 1b\n.end_function\n"


def saxpy(job, count=512, scale=2.0, source=SAXPY, **options):
    ys, xs = array("f", [1] * 512), array("f", range(512))
    return job(source, groups=2, group_size=256, args=[ys, xs, scale, count], **options), ys


def idle_wave():
    return wavesmith.start(IDLE, "gfx900", groups=1, group_size=64).wave()


class Text(unittest.TestCase):
    def test_a_narrowed_trace_goes_to_the_output(self):
        output = io.StringIO()
        narrowed = {"trace_groups": 1, "trace_waves": [2], "trace_lanes": range(2)}
        saxpy(wavesmith.run, name="saxpy.s", trace_at=FMAC, output=output, **narrowed)
        self.assertEqual(
            output.getvalue(),
            f"[1,0,0 wave 2] saxpy.s:{FMAC} saxpy+0x40: v_fmac_f32_e32 v3, s8, v2\n"
            "    v3 lanes 0-1 = 769 771\n",
        )

    def test_prints_go_to_standard_output(self):
        with redirect_stdout(io.StringIO()) as output:
            saxpy(wavesmith.run, count=1, prints={FMAC: "v[v_y]:f32"})
        self.assertEqual(
            output.getvalue(), f"[0,0,0 wave 0] after line {FMAC}\n    v3 lane 0 = 1\n"
        )

    def test_a_failure_of_the_output_ends_the_run(self):
        output = io.StringIO()
        output.close()
        with self.assertRaisesRegex(ValueError, "closed file"):
            wavesmith.run(FOREVER, "gfx900", groups=1, group_size=1, trace=True, output=output)

    def test_findings_can_be_asked_for_and_turned_off(self):
        saxpy(wavesmith.run, scale=1e38)
        with self.assertRaises(wavesmith.RunError) as caught:
            saxpy(wavesmith.run, scale=1e38, non_finite=True)
        finding = caught.exception.finding
        self.assertEqual(
            (finding.rule, finding.line, finding.occurrence.lane), ("non-finite", FMAC, 4)
        )
        saxpy(wavesmith.run, scale=1e38, non_finite=True, allow="non-finite")

        hasty = SAXPY.replace("s_waitcnt vmcnt(0)", "")
        self.assertRaises(wavesmith.RunError, saxpy, wavesmith.run, source=hasty)
        saxpy(wavesmith.run, source=hasty, checks=False)


class Sessions(unittest.TestCase):
    def test_a_wave_is_stepped_changed_and_finished(self):
        session, ys = saxpy(wavesmith.start, name="saxpy.s")
        with session:
            self.assertEqual(len(session.waves(1)), 4)
            wave = session.wave(1, workgroup=1)
            self.assertTrue(wave.run_to(FMAC))
            self.assertEqual(
                wave.position,
                wavesmith.Position(
                    "ready", "saxpy", 0x40, "saxpy.s", FMAC, "v_fmac_f32_e32 v3, s8, v2", 11
                ),
            )
            self.assertEqual(array("f", wave.read_bytes("v[v_x]")), array("f", range(320, 384)))
            wave.write("s8", array("f", [-1]).tobytes())
            self.assertFalse(wave.step(10))
            self.assertEqual(list(ys[319:321]), [1, -319])
            session.finish()
            self.assertEqual(list(ys[319:321]), [639, -319])
        self.assertRaisesRegex(ValueError, "closed", wave.step)
        ys.append(0)  # A buffer that is still held cannot grow.

    def test_findings_so_far(self):
        session, _ = saxpy(wavesmith.start, scale=1e38, non_finite=True)
        session.wave().run_to(FMAC)
        self.assertEqual(session.findings(), [])
        session.wave().step()
        self.assertEqual([finding.line for finding in session.findings()], [FMAC])
        self.assertRaises(wavesmith.RunError, session.finish)

    def test_a_session_outlives_ctrl_c(self):
        interruptions = [signal.SIGINT]

        def interrupt(_done, _total):
            if interruptions:
                os.kill(os.getpid(), interruptions.pop())

        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        wave = wavesmith.start(FOREVER, "gfx900", groups=1, group_size=1, progress=interrupt).wave()
        self.assertRaises(KeyboardInterrupt, wave.step, 1 << 60)
        before = wave.position.instruction_count
        wave.step(3)
        self.assertEqual(wave.position.instruction_count, before + 3)

    def test_bad_calls(self):
        self.assertRaises(wavesmith.InputError, wavesmith.start, SAXPY, groups=1, group_size=256)
        session, _ = saxpy(wavesmith.start)
        self.assertRaises(wavesmith.ArgumentError, session.wave, 4)
        self.assertRaises(wavesmith.ArgumentError, session.wave().run_to, "nowhere")
        self.assertRaises(wavesmith.ArgumentError, session.wave().read_lds_bytes, 0, 4)


@unittest.skipUnless(numpy, "needs NumPy")
class Arrays(unittest.TestCase):
    def test_shapes(self):
        wave = idle_wave()
        for registers, dtype, shape in (
            ("v0", "u4", (64,)),
            ("v[0:2]", "f4", (64, 3)),
            ("v[0:1]", "f8", (64,)),
            ("v0", "f2", (64, 2)),
            ("v0", "bf16", (64, 2)),
            ("s[0:3]", "u4", (4,)),
            ("vcc", "u8", ()),
        ):
            self.assertEqual(wave.read(registers, dtype).shape, shape)
        self.assertEqual(wave.read("v[0:1]")[5].tolist(), [5, 0])
        self.assertRaises(ValueError, wave.read, "v0", "f8")

    def test_values_come_back(self):
        wave = idle_wave()
        for registers, values, given, dtype in (
            ("v1", numpy.arange(64) - 9, None, "i4"),
            ("v[2:5]", 0.5, None, "f4"),
            ("v[2:3]", numpy.arange(64) / 3, None, "f8"),
            ("v[2:3]", numpy.arange(128, dtype="u4").reshape(64, 2), None, "u4"),
            ("v1", [1.5, -3], "bf16", "bf16"),
            ("v1", [1.5, -3], "f2", "f2"),
            ("exec", (1 << 64) - 2, None, "u8"),
            ("s[4:5]", [7, -1], None, "i4"),
            ("scc", True, None, "u4"),
        ):
            wave.write(registers, values, given)
            got = wave.read(registers, dtype)
            self.assertEqual(got.tolist(), numpy.broadcast_to(values, got.shape).tolist())
        self.assertRaises(ValueError, wave.write, "v1", [1, 2, 3])
        self.assertRaises(ValueError, wave.write, "s1", 1 << 32)

    def test_lds(self):
        wave = idle_wave()
        wave.write_lds(4, [1.5, 2.5])
        self.assertEqual(wave.read_lds(dtype="f4").tolist(), [0, 1.5, 2.5, 0])
        self.assertEqual(wave.read_lds(8, 2, "bf16").tolist(), [0, 2.5])


class Command(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "x").write_bytes(array("f", [1, 2]))

    def saxpy(self, *options, count=2):
        grid = ["--groups", "1", "--group-size", "256"]
        arguments = ["inout:x", "in:x", "f32:1", f"u32:{count}"]
        command = [os.environ["WAVESMITH"], "run", SAXPY_PATH, *grid, *arguments, *options]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_the_trace_leaves_standard_output_to_json(self):
        options = ["--trace-at", str(FMAC), "--trace-lane", "1,5-6"]
        plain = self.saxpy(*options)
        self.assertEqual((plain.stdout.splitlines()[1:], plain.stderr), (["    v3 lane 1 = 4"], ""))
        with_json = self.saxpy(*options, "--json")
        self.assertEqual(json.loads(with_json.stdout), {"findings": []})
        self.assertIn("v3 lane 1 = 8", with_json.stderr)
        self.assertEqual(self.saxpy("--trace", "--json", "--trace-file", "-").returncode, 2)

    def test_a_trace_file_ends_with_what_stopped_the_run(self):
        self.assertEqual(self.saxpy("--trace", "--trace-file", "log", count=3).returncode, 1)
        last = (self.folder / "log").read_text().rsplit("[0,0,0 wave 0]", 1)[1]
        self.assertIn("global_load_dword", last)
        self.assertIn("offset lanes 0-2 = 0x0 0x4 0x8", last)

    def test_mistakes_leave_no_file(self):
        for options, status in (
            (["--trace-lane", "64"], 2),
            (["--trace-wave", "3-1"], 2),
            (["--trace-file", "x"], 2),
            (["--trace-file", "log", "--report", "./log"], 2),
            (["--trace-file", "z", "out:./z:4"], 2),
            (["--report", "z", "out:z:4"], 2),
            (["--print", "v0", "--trace-file", "log"], 1),
            (["--trace-at", "nowhere", "--trace-file", "log"], 1),
        ):
            self.assertEqual(self.saxpy(*options).returncode, status, options)
            self.assertEqual([path.name for path in self.folder.iterdir()], ["x"])


if __name__ == "__main__":
    unittest.main()
