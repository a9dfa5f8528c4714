"""The Python package, beside the command that $WAVESMITH names."""

import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import wavesmith
from wavesmith import _options

ROOT = Path(__file__).resolve().parents[2]
SAXPY = (ROOT / "examples/saxpy_plain.s").read_text()
MISSING_WAIT = "s_load_dword s0, s[2:3], 0\nv_mov_b32 v1, s0\ns_endpgm\n"


def command(*arguments, given=b""):
    line = [os.environ["WAVESMITH"], *map(str, arguments)]
    return subprocess.run(line, input=given, capture_output=True, check=True).stdout


class BesideTheCommand(unittest.TestCase):
    def test_help_gives_what_the_command_does(self):
        name = "v_wmma_f32_16x16x16_f16"
        line = ["help", name, "-mcpu=gfx1201", "-mattr=+wavefrontsize64", "--elements"]
        text = wavesmith.help_text(name, "gfx1201", features="+wavefrontsize64", elements=True)
        self.assertEqual(text, command(*line).decode())
        topics = json.loads(command("help", "--json", "wait-*"))["topics"]
        self.assertEqual(wavesmith.help_topics("wait-*"), topics)
        with self.assertRaisesRegex(wavesmith.Error, "did you mean 's_nop'"):
            wavesmith.help_text("s_nopp")

    def test_options_of_assemble_give_the_bytes_of_its_flags(self):
        source = ".ifndef N\nN = 1\n.endif\n.globl f\nf: s_mov_b32 s0, N\n.data\n.quad f\n"
        debug = {"debug_info": True, "debug_directory": Path("/src")}
        debug_flags = "-g -fdebug-compilation-dir=/src"
        cases = {
            "": {"build_id": None},
            "-c": {"relocatable": True},
            "--defsym N=-2": {"defines": {"N": -2}},
            "-mxnack": {"features": ["+cumode", "+xnack"]},
            "-target amdgcn-amd-amdpal -c": {"triple": "amdgcn-amd-amdpal", "relocatable": True},
            "-mcode-object-version=4": {"code_object_version": 4},
            "-Wl,--build-id=md5": {"build_id": "md5"},
            "-Wl,-Bsymbolic": {"symbolic": True},
            debug_flags: debug,
            f"{debug_flags} -gdwarf-3": {**debug, "dwarf_version": 3},
            f"{debug_flags} -Wl,--strip-debug,--build-id=fast": {
                **debug,
                "strip_debug": True,
                "build_id": "fast",
            },
        }
        outputs = set()
        for flags, options in cases.items():
            with self.subTest(flags):
                code = wavesmith.assemble(source, "gfx906", name="<stdin>", **options)
                line = ["as", "-mcpu=gfx906", *flags.split(), "-", "-o-"]
                self.assertEqual(code, command(*line, given=source.encode()))
                outputs.add(code)
        self.assertEqual(len(outputs), len(cases))

    def test_a_pal_shader_with_calls_is_left_for_pal_to_relocate(self):
        source, pal = "s_mov_b32 s0, f@abs32@lo\nf: s_endpgm\n", "amdgcn-amd-amdpal"
        line = ["as", "-mcpu=gfx900", "-target", pal, "-", "-o-"]
        relocatable = command(*line, "-c", given=source.encode())
        self.assertEqual(command(*line, given=source.encode()), relocatable)
        self.assertEqual(wavesmith.assemble(source, "gfx900", triple=pal), relocatable)

    def test_a_far_branch_is_relaxed_on_request(self):
        source = ".function k, kernel\ns_branch far\n.fill 40000, 4, 0xbf800000\nfar: s_endpgm\n"
        source += ".end_function\n"
        self.assertRaises(wavesmith.InputError, wavesmith.assemble, source, "gfx900")
        self.assertEqual(
            wavesmith.assemble(source, "gfx900", relax_branches=True),
            command("as", "-mcpu=gfx900", "--relax-branches", "-", "-o-", given=source.encode()),
        )

    def test_a_fat_binary_reads_the_same(self):
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, "a"), Path(folder, "b")]
            paths[0].write_bytes(wavesmith.assemble(SAXPY))
            paths[1].write_bytes(wavesmith.assemble(MISSING_WAIT, "gfx900"))
            fat = command("bundle", "--compress", *paths, "-o-")
        self.assertEqual(
            wavesmith.info(fat, name="<stdin>", threads=2),
            json.loads(command("info", "--json", "--args", "-", given=fat)),
        )
        for flags, options in {
            "": {},
            "--listing": {"listing": True},
            "--target gfx900": {"target": "gfx900"},
            "--kernel sax": {"kernels": "sax"},
        }.items():
            self.assertEqual(
                wavesmith.disassemble(fat, name="<stdin>", **options),
                command("dis", *flags.split(), "-", given=fat).decode(),
            )
        self.assertEqual([f.code_object for f in wavesmith.check(fat)], ["bundle 0, gfx900"])
        self.assertEqual(wavesmith.check(fat, "gfx90a"), [])
        with self.assertRaises(wavesmith.InputError):
            wavesmith.info(fat, max_unpacked_size=100)

    def test_versions_and_processors_agree(self):
        self.assertEqual(command("--version").decode(), f"wavesmith {wavesmith.__version__}\n")
        self.assertIn(f'version = "{wavesmith.__version__}"', (ROOT / "pyproject.toml").read_text())
        self.assertEqual(wavesmith.processors(), command("as", "-mcpu=help").decode().split())


class Jobs(unittest.TestCase):
    def test_any_buffer_will_do(self):
        code = wavesmith.assemble(bytearray(b"\xef\xbb\xbf" + SAXPY.replace("\n", "\r\n").encode()))
        self.assertEqual(wavesmith.assemble(wavesmith.disassemble(memoryview(code))), code)
        self.assertEqual(
            wavesmith.link([bytearray(wavesmith.assemble(SAXPY, relocatable=True))]), code
        )

    def test_link_takes_archives(self):
        member = wavesmith.assemble(SAXPY, relocatable=True)
        archive = b"!<arch>\n" + f"{'saxpy.o/':48}{len(member):<10}`\n".encode() + member
        code = wavesmith.link([member])
        self.assertEqual(wavesmith.link([archive], whole_archive=True), code)
        self.assertEqual(wavesmith.link([archive], required_symbols="saxpy"), code)
        self.assertEqual(wavesmith.link([wavesmith.link([member], partial_link=True)]), code)
        self.assertNotIn(b".symtab", wavesmith.link([member], strip_all=True, gc_sections=True))
        with self.assertRaisesRegex(wavesmith.InputError, "nothing needs a member"):
            wavesmith.link([archive])

    def test_info_has_the_declared_keys(self):
        (code_object,) = wavesmith.info(wavesmith.assemble(SAXPY))["code_objects"]
        (kernel,) = code_object["kernels"]
        self.assertEqual(code_object.keys(), wavesmith.CodeObject.__required_keys__)
        self.assertEqual(kernel.keys(), wavesmith.Kernel.__required_keys__)
        self.assertEqual(kernel["used"].keys(), wavesmith.Use.__required_keys__)
        self.assertLessEqual(kernel["args"][0].keys(), wavesmith.Argument.__annotations__.keys())

    def test_info_takes_source(self):
        self.assertEqual(wavesmith.info(SAXPY), wavesmith.info(wavesmith.assemble(SAXPY)))

    def test_check_and_fix(self):
        (finding,) = wavesmith.check(MISSING_WAIT, "gfx900", name="k.s")
        self.assertRegex(str(finding), r"^k\.s:2:1: error: .* \[wait-before-read\]$")
        self.assertEqual((finding.offset, finding.remedy), (8, "s_waitcnt lgkmcnt(0)"))
        self.assertEqual([note.line for note in finding.notes], [1])
        self.assertEqual(wavesmith.check(MISSING_WAIT, "gfx900", allow="wait-*"), [])
        with self.assertRaises(wavesmith.CheckError):
            wavesmith.assemble(MISSING_WAIT, "gfx900", check=True)
        with self.assertRaises(wavesmith.InputError):
            wavesmith.check("nonsense", "gfx900")
        repair = wavesmith.fix(MISSING_WAIT, "gfx900")
        self.assertEqual(repair.source.split("\n")[1].strip(), finding.remedy)
        self.assertEqual(repair.findings, [])

    def test_gating(self):
        old = wavesmith.assemble(MISSING_WAIT, "gfx900")
        self.assertEqual(wavesmith.check("s_nop 0\n" + MISSING_WAIT, "gfx900", baseline=old), [])
        (finding,) = wavesmith.check(old, "gfx900", baseline="s_endpgm")
        self.assertEqual(finding.basis, "certain")
        with self.assertRaisesRegex(wavesmith.InputError, "^old.s:1"):
            wavesmith.check(old, "gfx900", baseline="nonsense", baseline_name="old.s")
        (result,) = json.loads(wavesmith.sarif(MISSING_WAIT, "gfx900"))["runs"][0]["results"]
        self.assertEqual(result["ruleId"], finding.rule)
        repair = wavesmith.fix(
            f".rept 2\n{MISSING_WAIT}.endr".replace("s_endpgm", ""), "gfx900", expand=True
        )
        self.assertEqual(repair.source.count(finding.remedy), 2)

    def test_the_standard_decides_what_only_llvm_asks_for(self):
        source = ".type f,@function\nf: s_setpc_b64 s[30:31]\n"
        for standard, severity in (("amd", "warning"), ("llvm", "error")):
            (finding,) = wavesmith.check(source, "gfx900", standard=standard)
            self.assertEqual((finding.basis, finding.severity), ("llvm", severity))
        with self.assertRaises(wavesmith.ArgumentError):
            wavesmith.check(source, "gfx900", standard="iso")

    def test_needless_waits_are_found_on_request(self):
        source = "s_nop 7\ns_endpgm\n"
        self.assertEqual(wavesmith.check(source, "gfx900"), [])
        self.assertEqual(
            [f.basis for f in wavesmith.check(source, "gfx900", needless=True)], ["needless"]
        )

    def test_check_of_a_binary_has_lines_and_a_limit(self):
        binary = wavesmith.assemble(MISSING_WAIT, "gfx900", name="k.s", debug_info=True)
        (finding,) = wavesmith.check(binary)
        self.assertRegex(str(finding), r"^k\.s:2: error: ")
        self.assertEqual([note.line for note in finding.notes], [1])
        for job in (wavesmith.check, wavesmith.info):
            with self.assertRaisesRegex(wavesmith.InputError, "over the limit of 4;"):
                job(binary, max_code_size=4)

    def test_one_instruction(self):
        code = wavesmith.encode("v_mov_b32 v1, N", "gfx942", defines={"N": 0x1234})
        self.assertEqual(code.hex(), "ff02027e34120000")
        self.assertEqual(wavesmith.decode(code * 9, "gfx942"), ("v_mov_b32_e32 v1, 0x1234", 8))

    def test_pal_metadata(self):
        pal = wavesmith.PalMetadata((3, 0))
        pal.add_register_bits(0x2E12, 3)
        pal.set_entry_point("cs", "main")
        pal.set_resources("cs", {"vgprs": 24, "lds_bytes": 256})
        pal.set_function_resources("callee", {"scratch_bytes": 16})
        pal.set_field("cs", ".scratch_en", True)
        pal.add_yaml("amdpal.pipelines: [{.api: Vulkan}]")
        self.assertRegex(pal.directive(), r"(?s)Vulkan.*scratch_en: +true.*0x2e12.*callee")
        source = "main: s_endpgm\n" + pal.directive()
        code = wavesmith.assemble(source, "gfx1100", triple="amdgcn-amd-amdpal", relocatable=True)
        self.assertIn(pal.note(), code)
        stage = wavesmith.info(code)["code_objects"][0]["kernels"][0]
        self.assertEqual((stage["vgpr_count"], stage["group_segment_fixed_size"]), (24, 256))

    def test_includes_come_from_a_mapping_a_function_or_folders(self):
        expected = wavesmith.assemble(SAXPY)
        for options in (
            {"includes": {"saxpy_plain.s": SAXPY}},
            {"includes": lambda name: SAXPY.encode()},
            {"includes": {}, "include_dirs": ROOT / "examples"},
        ):
            self.assertEqual(wavesmith.assemble('.include "saxpy_plain.s"', **options), expected)
        with self.assertRaises(ZeroDivisionError):
            wavesmith.assemble('.include "saxpy.s"', includes=lambda name: 1 / 0)

    def test_the_c_preprocessor_takes_macros_and_headers(self):
        source = '#include "h.h"\n#ifndef __AMD__\ns_nop TWICE(N) + FORCED + NEAR\n#endif\n'
        headers = {
            "src/h.h": "#include <far.h>",
            "far.h": "#define NEAR 1",
            "f.h": "#define FORCED 2",
        }
        options = {
            "includes": headers,
            "macros": {"N": 2, "TWICE(x)": "2 * x"},
            "undefine": "__AMD__",
            "forced_includes": ["f.h"],
            "name": "src/k.S",
        }
        expected = wavesmith.assemble("s_nop 7", "gfx900")
        self.assertEqual(wavesmith.assemble(source, "gfx900", **options), expected)
        text = wavesmith.preprocess(source, **options)
        self.assertEqual(text, '# 3 "src/k.S"\ns_nop 2 * 2 + 2 + 1\n')
        findings = wavesmith.check(
            f"#if 1\n{MISSING_WAIT}#endif", "gfx900", language="assembler-with-cpp"
        )
        self.assertEqual([finding.line for finding in findings], [3])

    def test_the_c_preprocessor_opens_files_only_with_a_directory(self):
        source = f'#if __has_include("{ROOT}/README.md")\nfound\n#endif\n'
        self.assertEqual(wavesmith.preprocess(source), "")
        self.assertIn("found", wavesmith.preprocess(source, include_dirs="."))

    def test_other_threads_run_during_a_job(self):
        # With switching off, another thread runs only where the GIL is released.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        seen, started, other_has_run = [], threading.Event(), threading.Event()

        def include(name):
            seen.append(other_has_run.is_set())
            started.set()  # With no answer, so that the job is the only C call.

        def other():
            started.wait()
            other_has_run.set()

        thread = threading.Thread(target=other)
        thread.start()
        work = "n = 0\n.rept 3000000\nn = n + 1\n.endr\n"
        with self.assertRaises(wavesmith.InputError):
            wavesmith.assemble(f'.incbin "a"\n{work}.incbin "b"', "gfx900", includes=include)
        thread.join()
        self.assertEqual(seen, [False, True])


class Failures(unittest.TestCase):
    def test_an_error_carries_its_diagnostics_even_to_another_process(self):
        with self.assertRaises(wavesmith.InputError) as caught:
            wavesmith.assemble(b"s_nop 0\n  s_nopp 0 ; \xe9\n.byte 256", "gfx900", name="é.s")
        error = pickle.loads(pickle.dumps(caught.exception))
        places = [(each.file, each.line, each.column) for each in error.diagnostics]
        self.assertEqual(places, [("é.s", 2, 3), ("é.s", 3, 7)])
        self.assertRegex(str(error), r"^é\.s:2:3: error: .*\n  s_nopp 0")

    def test_a_warning_points_at_the_caller(self):
        with self.assertWarns(wavesmith.AssemblyWarning) as caught:
            wavesmith.assemble('.warning "take care"', "gfx900")
        self.assertEqual(caught.warning.diagnostic.message, "take care")
        self.assertEqual(caught.filename, __file__)

    def test_bad_arguments_are_never_cut_to_fit(self):
        for kind, options in (
            (wavesmith.ArgumentError, {"target": "gfx9422"}),
            (ValueError, {"target": "gfx900\0"}),
            (ValueError, {"defines": {"N": 1 << 64}}),
            (ValueError, {"max_macro_depth": -1}),
            (TypeError, {"defines": {"N": 1.5}}),
            (TypeError, {"listing": True}),
        ):
            with self.subTest(options), self.assertRaises(kind):
                wavesmith.assemble("", **options)
        self.assertRaises(TypeError, wavesmith.disassemble, "kernel.hsaco")
        self.assertRaises(TypeError, wavesmith.assemble, 7)

    def test_the_option_numbers_are_the_headers(self):
        header = (ROOT / "include/wavesmith/wavesmith.h").read_text()
        spelling = {"include_directory": "include_dirs", "allow_rule": "allow", "kernel": "kernels"}
        spelling["required_symbol"] = "required_symbols"
        spelling |= {"define_macro": "macros", "undefine_macro": "undefine"}
        spelling["forced_include"] = "forced_includes"
        for name, keys in (
            ("text_option", _options.TEXTS),
            ("number_option", _options.NUMBERS),
            ("flag", _options.FLAGS),
        ):
            body = re.search(rf"{{([^{{]*)}} wavesmith_{name};", header)[1].lower()
            rows = re.findall(r"wavesmith_(\w+) = (\d+)", body)
            self.assertEqual({int(n): spelling.get(k, k) for k, n in rows}, dict(enumerate(keys)))


if __name__ == "__main__":
    unittest.main()
