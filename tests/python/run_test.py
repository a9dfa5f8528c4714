"""wavesmith.run, and what Python can best test of the command that $WAVESMITH names."""

import ctypes
import os
import pickle
import pty
import re
import select
import signal
import struct
import subprocess
import tempfile
import unittest
from array import array
from pathlib import Path

import wavesmith
from wavesmith import _launch

try:
    import numpy
except ImportError:
    numpy = None

ROOT = Path(__file__).resolve().parents[2]
SAXPY = (ROOT / "examples/saxpy_plain.s").read_text()

# Copies the 24 bytes of arguments that follow its buffer into it.
ECHO = """
.function echo, kernel
  s_load_dwordx8 s[4:11], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v0, 0
  .irp n, 6, 7, 8, 9, 10, 11
    v_mov_b32 v1, s\\n
    global_store_dword v0, v1, s[4:5] offset:4*(\\n-6)
  .endr
  s_endpgm
.end_function
"""
ECHO_METADATA = """
.amdgpu_metadata
amdhsa.kernels:
  - .name: echo
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: wide, .offset: 8, .size: 8, .value_kind: by_value}
      - {.name: narrow, .offset: 16, .size: 2, .value_kind: by_value}
      - {.name: other, .offset: 24, .size: 8, .value_kind: by_value}
.end_amdgpu_metadata
"""
FOREVER = ".function k, kernel\n1: s_branch 1b\n.end_function\n"


def saxpy(args, code=SAXPY, **options):
    wavesmith.run(code, groups=1, group_size=256, args=args, **options)


def echo(*values, metadata=""):
    out = bytearray(24)
    wavesmith.run(ECHO + metadata, "gfx900", groups=1, group_size=1, args=[out, *values])
    return bytes(out)


class Arguments(unittest.TestCase):
    def test_source_objects_and_code_objects_run_alike(self):
        for code in SAXPY, wavesmith.assemble(SAXPY), wavesmith.assemble(SAXPY, relocatable=True):
            ys = array("f", [1, 2])
            saxpy([ys, struct.pack("2f", 10, 20), 0.5, 2], code)
            self.assertEqual(list(ys), [6, 12])

    def test_by_name_and_by_offset(self):
        ys = (ctypes.c_float * 2)(1, 2)
        saxpy({"count": 2, 16: 3.0, "xs": ys, "ys": ys})
        self.assertEqual(list(ys), [4, 8])

    def test_numbers_take_their_size_from_the_metadata(self):
        echoed = echo(0.1, -2, 2**64 - 3, metadata=ECHO_METADATA)
        self.assertEqual(echoed, struct.pack("<dh6xq", 0.1, -2, -3))
        with self.assertRaisesRegex(wavesmith.InputError, "(?s)65536.*at 16: narrow"):
            echo(0, 65536, 0, metadata=ECHO_METADATA)

    def test_without_metadata_numbers_have_32_bits_and_ctypes_values_their_own(self):
        echoed = echo(-1, 0.5, ctypes.c_uint8(7), ctypes.c_int16(-2), None)
        self.assertEqual(echoed, struct.pack("<ifBxh4xq", -1, 0.5, 7, -2, 0))

    def test_room_in_lds(self):
        self.assertEqual(echo(wavesmith.Lds(20), wavesmith.Lds(4))[:8], struct.pack("<2I", 0, 32))

    def test_wrong_calls(self):
        self.assertRaisesRegex(TypeError, "argument 2", saxpy, [bytearray(4), "text"])
        self.assertRaisesRegex(TypeError, "written", saxpy, [wavesmith.Out(b"1234")])
        self.assertRaisesRegex(ValueError, "contiguous", saxpy, [memoryview(bytearray(8))[::2]])
        self.assertRaisesRegex(TypeError, "list", saxpy, bytearray(4))
        self.assertRaisesRegex(TypeError, "colour", saxpy, [], colour=1)
        self.assertRaisesRegex(wavesmith.InputError, "at 20: count", saxpy, [])
        self.assertRaisesRegex(wavesmith.InputError, "no kernel", saxpy, [], kernel="other")
        self.assertRaises(wavesmith.ArgumentError, saxpy, [], jobs=5000)
        self.assertRaises(ValueError, wavesmith.run, SAXPY, groups=(1, 1, 1, 1), group_size=1)

    def test_buffers_are_let_go(self):
        ys = bytearray(4)
        self.assertRaises(wavesmith.RunError, saxpy, [ys, ys, 1.0, 2])
        ys.extend(b"more")  # A buffer that is still held cannot grow.

    def test_the_option_numbers_are_the_headers(self):
        header = (ROOT / "include/wavesmith/wavesmith.h").read_text()
        rows = re.findall(r"WAVESMITH_LAUNCH_(\w+) = (\d+)", header)
        numbers = {int(number): name.lower() for name, number in rows}
        self.assertEqual(numbers, dict(enumerate(_launch.LAUNCH_NUMBERS)))


class Stops(unittest.TestCase):
    def test_a_finding_is_carried_by_the_exception(self):
        with self.assertRaises(wavesmith.RunError) as caught:
            saxpy([bytearray(16), bytes(12), 1.0, 4], name="saxpy.s")
        finding = pickle.loads(pickle.dumps(caught.exception)).finding
        self.assertEqual((finding.rule, finding.file), ("out-of-bounds", "saxpy.s"))
        self.assertIn("global_load_dword v[v_x]", SAXPY.splitlines()[finding.line - 1])
        self.assertEqual((finding.occurrence.workgroup, finding.occurrence.lane), ((0, 0, 0), 3))
        self.assertIn("xs", finding.occurrence.argument)

    def test_a_read_only_buffer_is_never_written(self):
        ys = bytes(4)
        with self.assertRaisesRegex(wavesmith.RunError, "write-to-read-only"):
            saxpy([ys, array("f", [1]), 1.0, 1])
        self.assertEqual(list(ys), [0] * 4)

    def test_the_instruction_limit(self):
        with self.assertRaisesRegex(wavesmith.RunError, "more than 1000 instructions"):
            wavesmith.run(FOREVER, "gfx900", groups=1, group_size=1, instruction_limit=1000)

    def test_an_adverse_run_shows_a_missing_wait(self):
        hasty = ECHO.replace("s_waitcnt lgkmcnt(0)", "")
        out = bytearray(24)
        launch = {"groups": 1, "group_size": 1, "args": [out, *range(6)], "adverse": 0}
        wavesmith.run(ECHO, "gfx900", **launch)
        self.assertEqual(out, struct.pack("6I", *range(6)))
        with self.assertRaisesRegex(wavesmith.RunError, "out-of-bounds"):
            wavesmith.run(hasty, "gfx900", **launch)

    def run_forever(self, progress):
        launch = {"groups": 2, "group_size": 1, "instruction_limit": 2**63}
        wavesmith.run(FOREVER, "gfx900", progress=progress, **launch)

    def test_what_progress_raises_ends_the_run(self):
        def stop(done, total):
            raise LookupError(done, total)

        self.assertRaisesRegex(LookupError, r"\(0, 2\)", self.run_forever, stop)

    def test_ctrl_c_ends_the_run(self):
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, before)
        signals = [signal.SIGINT]
        with self.assertRaises(KeyboardInterrupt):
            self.run_forever(lambda *_: signals and os.kill(os.getpid(), signals.pop()))


class OnATerminal(unittest.TestCase):
    def test_a_long_run_shows_progress_and_leaves_no_file_when_it_is_ended(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        line = [os.environ["WAVESMITH"], "run", "-mcpu=gfx900", "k.s", "out:result:4"]
        line += ["--groups", "1", "--group-size", "1", "--instruction-limit", str(2**63)]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.s").write_text(FOREVER)
            with subprocess.Popen(line, cwd=folder, stderr=terminal) as process:
                ready, _, _ = select.select([screen], [], [], 60)
                process.terminate()
            self.assertTrue(ready)
            self.assertIn(b"\rk.s: 0%", os.read(screen, 100))
            self.assertEqual([path.name for path in Path(folder).iterdir()], ["k.s"])


@unittest.skipUnless(numpy, "NumPy is not installed")
class WithNumpy(unittest.TestCase):
    def test_arrays_are_written_in_place(self):
        xs, ys = numpy.arange(1000, dtype="f4"), numpy.ones((10, 100), dtype="f4")
        wavesmith.run(SAXPY, groups=numpy.int64(4), group_size=256, args=[ys, xs, 2.0, 1000])
        self.assertTrue((ys.ravel() == 2 * xs + 1).all())

    def test_scalars_keep_their_type(self):
        echoed = echo(numpy.float64(0.1), numpy.float16(1.5), numpy.int8(-1), numpy.uint64(9))
        self.assertEqual(echoed, struct.pack("<deb5xQ", 0.1, 1.5, -1, 9))

    def test_arrays_that_a_kernel_would_misread_are_refused(self):
        self.assertRaisesRegex(ValueError, "contiguous", saxpy, [numpy.ones((2, 2)).T])
        for kind in (">f4", object):
            self.assertRaisesRegex(TypeError, "cannot read", saxpy, [numpy.ones(2, kind)])

    def test_the_command_reads_and_writes_numpys_files(self):
        with tempfile.TemporaryDirectory() as folder:
            xs = numpy.arange(6, dtype="f4").reshape(2, 3)
            numpy.save(f"{folder}/xs.npy", xs)
            numpy.save(f"{folder}/ys.npy", xs + 1)
            line = [os.environ["WAVESMITH"], "run", ROOT / "examples/saxpy_plain.s"]
            line += ["--groups", "1", "--group-size", "256"]
            for arguments in (
                "inout:ys.npy in:xs.npy f32:2 u32:6",
                "out:a.npy:f16[3,4,5] out:b.npy:i64[7] f32:0 u32:0",
            ):
                subprocess.run(line + arguments.split(), cwd=folder, check=True)
            ys, a, b = (numpy.load(f"{folder}/{name}.npy") for name in ("ys", "a", "b"))
        self.assertTrue(numpy.array_equal(ys, 3 * xs + 1))
        self.assertEqual((a.dtype, a.shape, b.dtype, b.shape), ("f2", (3, 4, 5), "i8", (7,)))


if __name__ == "__main__":
    unittest.main()
