"""`wavesmith help` for instructions, directives and rules. Usage: help_test.py PROGRAM"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
ROOT = Path(__file__).resolve().parent.parent


def run(*arguments, text=None):
    return subprocess.run([PROGRAM, *arguments], input=text, capture_output=True, text=True)


def page(*arguments):
    result = run("help", *arguments)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


def topics(*arguments):
    return json.loads(page("--json", *arguments))["topics"]


class Instructions(unittest.TestCase):
    def test_the_page_has_each_part(self):
        text = page("-mcpu=gfx942", "V_RCP_F32_e32")
        for part in ["d = reciprocal(a)", "v_rcp_f32_e64 vdst, src0", "clamp", "trans-result"]:
            self.assertIn(part, text)
        self.assertIn("16 cycles", text)

    def test_facts_follow_the_processor(self):
        for name, processor, counters in [
            ("global_store_dword", "gfx942", ["vmcnt"]),
            ("global_store_dword", "gfx1100", ["vscnt"]),
            ("flat_load_b32", "gfx1201", ["loadcnt", "dscnt"]),
            ("v_mov_b32", "gfx900", []),
        ]:
            self.assertEqual(topics(name, "-mcpu", processor)[0]["counters"]["raises"], counters)
        (load,) = topics("ds_read_b64", "-mcpu=gfx906")
        self.assertEqual([each["name"] for each in load["other_names"]], ["ds_load_b64"])
        self.assertEqual([each["registers"] for each in load["forms"][0]["operands"]], [2, 1])

    def test_the_distance_after_an_mfma_is_what_check_asks_for(self):
        (mfma,) = topics("v_mfma_f32_16x16x16_f16", "-mcpu=gfx942")
        needs = {(each["rule"], each["role"]): each["needs"] for each in mfma["hazards"]}
        source = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], 0\nv_mov_b32 v9, v0\ns_endpgm\n"
        finding = run("check", "-mcpu=gfx942", "-", text=source).stdout
        self.assertIn(f"0 of {needs['mfma-result-read', 'trigger']} between", finding)

    def test_every_instruction_is_described_in_full(self):
        for processor in ["gfx600", "gfx950", "gfx1100", "gfx1250"]:
            for each in topics("*_*", "-mcpu", processor):
                if each["kind"] != "instruction":
                    continue
                self.assertTrue(each["summary"], each["name"])
                self.assertEqual(
                    "D = A * B" in each["summary"], bool(each["matrices"]), each["name"]
                )
                for form in each["forms"]:
                    for modifier in form["modifiers"]:
                        self.assertRegex(modifier["meaning"], r"^[\w]", modifier["name"])

    def test_patterns(self):
        listed = [line.split()[0] for line in page("v_mfma*bf16", "-mcpu=gfx950").splitlines()]
        self.assertIn("v_mfma_f32_16x16x32_bf16", listed)
        self.assertEqual(listed, [name for name in listed if re.fullmatch("v_mfma.*bf16", name)])
        self.assertNotIn("16x16x32", page("v_mfma*bf16", "-mcpu=gfx942"))

    def test_what_is_not_found(self):
        for arguments, status, words in [
            (["v_ad_f32"], 2, "did you mean 'v_add_f32'?"),
            (["chek"], 2, "did you mean 'check'?"),
            (["wait-befor-read"], 2, "did you mean 'wait-before-read'?"),
            (["v_mfma_f32"], 2, "'v_mfma_f32*' lists"),
            (["x*y"], 2, "nothing matches"),
            ([""], 2, "unknown"),
            (["ds_load_b32", "-mcpu=gfx900"], 1, "gfx900 calls it 'ds_read_b32'"),
            (["v_wmma*", "-mcpu=gfx942"], 1, "nothing matches"),
            (["s_nop", "-mcpu=gfx1"], 2, "gfx1"),
        ]:
            result = run("help", *arguments)
            self.assertEqual((result.returncode, result.stdout), (status, ""), arguments)
            self.assertIn(words, result.stderr)


class Matrices(unittest.TestCase):
    def test_a_known_layout(self):
        (mfma,) = topics("v_mfma_f32_32x32x8_f16", "-mcpu=gfx942")
        places = {
            (name, each["row"], each["column"]): (each["lane"], each["register"], each["bit"])
            for name, matrix in mfma["matrices"].items()
            for each in matrix["elements"]
        }
        self.assertEqual(places["A", 3, 7], (35, 1, 16))
        self.assertEqual(places["D", 13, 2], (34, 5, 0))
        table = page("v_mfma_f32_32x32x8_f16", "--elements")
        self.assertRegex(table, r"\n  35 +3,4 +3,5 +3,6 +3,7\n")

    def test_each_formula_gives_the_place_of_each_element(self):
        for target in ["gfx90a", "gfx950", "gfx1100", "gfx1201 -mattr=+wavefrontsize64", "gfx1250"]:
            arguments = ["v_*m[fm][ma]*_*x*", "--elements", "-mcpu", *target.split()]
            pages = re.split(r"^(?=v_)", page(*arguments), flags=re.MULTILINE)[1:]
            for text, each in zip(pages, topics(*arguments), strict=True):
                for name, matrix in (each["matrices"] or {}).items():
                    with self.subTest(f"{target} {each['name']} {name}"):
                        self.compare(re.search(rf"^  ({name}\[.*)", text, re.MULTILINE)[1], matrix)

    def compare(self, line, matrix):
        element, _, _, *formulas = re.split(r"  +", line)
        letters = ", ".join(re.findall(r"\[([ijk])\]", element))
        place = eval(f"lambda b, {letters}: ({', '.join(formulas).replace('/', '//')})")
        lowest = {}
        for each in reversed(matrix["elements"]):  # The first of several copies stays.
            lowest[each["block"], each["row"], each["column"]] = (
                each["lane"],
                each["register"],
                each["bit"],
            )
        self.assertEqual({key: place(*key) for key in lowest}, lowest)
        self.assertEqual(len(set(lowest.values())), len(lowest))


class Words(unittest.TestCase):
    def test_the_directives_are_the_assembler_s(self):
        listed = {each["name"] for each in topics(".*") if each["kind"] == "directive"}
        for name in sorted(listed - {".end", ".abort"}):
            if not name.startswith(".end_"):  # Their blocks read these.
                message = run("mc", "-mcpu=gfx942", "-", text=name + "\n").stderr
                self.assertNotIn("unknown directive", message)
        sources = "".join(path.read_text() for path in (ROOT / "src/assemble").rglob("*.cpp"))
        others = set(re.findall(r'"(\.[\w.]+)"', sources)) - listed
        messages = run("mc", "-mcpu=gfx942", "-", text="\n".join(others)).stderr
        self.assertEqual(set(re.findall(r"unknown directive '(.*?)'", messages)), others)

    def test_the_fields_are_those_of_a_descriptor(self):
        block = ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n"
        block += "{}.end_amdhsa_kernel\n"
        for processor, more in [
            ("gfx942", ".amdhsa_accum_offset 4\n"),
            ("gfx1030", ""),
            ("gfx1250", ""),
        ]:
            printed = run(
                "mc", "-triple=amdgcn-amd-amdhsa", "-mcpu", processor, "-", text=block.format(more)
            ).stdout
            fields = set(re.findall(r"\.amdhsa_\w+", printed))
            self.assertGreater(len(fields), 20)
            self.assertLessEqual(
                fields, {each["name"] for each in topics(".amdhsa_*", "-mcpu", processor)}
            )

    def test_the_dot_may_be_left_out(self):
        self.assertIn(".vgpr NAME", page("vgpr"))


class Rules(unittest.TestCase):
    def test_the_rules_are_those_of_check_and_run(self):
        of_run = re.findall(r'k\w+ = "([a-z-]+)";', (ROOT / "src/execute/fault.h").read_text())
        wanted = {*run("check", "--list-rules").stdout.split(), *of_run, "assembly"}
        rules = [each for each in topics("*", "-mcpu=gfx600") if each["kind"] == "rule"]
        self.assertEqual(sorted(each["name"] for each in rules), sorted(wanted))
        for each in rules:
            self.assertTrue((ROOT / each["page"]).is_file())

    def test_sarif_has_the_same_description(self):
        with tempfile.NamedTemporaryFile("w", suffix=".s") as source:
            source.write("ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n")
            source.flush()
            log = json.loads(run("check", "--sarif", "-mcpu=gfx942", source.name).stdout)
        (rule,) = log["runs"][0]["tool"]["driver"]["rules"]
        self.assertEqual(rule["shortDescription"]["text"], topics(rule["id"])[0]["summary"])


if __name__ == "__main__":
    unittest.main()
