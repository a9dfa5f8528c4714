"""Names, hover, completion and outlines. Usage: python3 -m tests.lsp.features_test PROGRAM"""

import re
import subprocess
import unittest

from conformance.lsp_client import Refusal, position

from .harness import EVERYTHING, EXAMPLES, GFX942, PROGRAM, WithServer, covered, place


class Names(WithServer):
    def renamed(self, text, word, skip=0):
        self.show(text)
        return self.apply(self.ask_at("rename", word, skip, newName="NEW"))["k.s"]

    def test_a_kernel_is_renamed_with_its_descriptor_and_metadata(self):
        text = (EXAMPLES / "saxpy_plain.s").read_text()
        renamed = self.renamed(text, "saxpy:")
        self.assertNotIn("saxpy", re.sub(r"(;|//).*", "", renamed))
        self.assertEqual(self.show(renamed), [])

    def test_a_parameter_belongs_to_its_macro(self):
        text = '.macro m a, n=1\n .byte \\n, n\n .ascii "\\n"\n.endm\n'
        text += ".macro o n\n .byte \\n\n.endm\nm 1, n=2\n"
        self.assertEqual(
            self.renamed(text, "n=1"),
            text.replace("n=", "NEW=").replace("\\n,", "\\NEW,").replace('\\n"', '\\NEW"'),
        )

    def test_a_symbol_is_apart_from_a_modifier_and_a_macro_of_its_name(self):
        text = (
            GFX942
            + "offset = 4\n.macro offset\n.endm\noffset\n"
            + "ds_read_b32 v[offset:offset], v0 offset:offset\n"
        )
        self.assertEqual(
            self.renamed(text, "offset"),
            GFX942
            + "NEW = 4\n.macro offset\n.endm\noffset\nds_read_b32 v[NEW:NEW], v0 offset:NEW\n",
        )

    def test_the_names_of_a_function_are_its_own(self):
        function = (
            ".function {}, c\n .frame_object x, 4\n frame_store x, v0\n return\n.end_function\n"
        )
        f, g = function.format("f"), function.format("g")
        self.assertEqual(
            self.renamed(GFX942 + f + g, "x,", 3), GFX942 + f + g.replace(" x,", " NEW,")
        )

    def test_a_quoted_argument_is_renamed_but_no_string(self):
        text = '.macro m a\n .byte \\a\n.endm\nsize = 1\nm "size + 1"\n.ascii "size"\n'
        self.assertEqual(self.renamed(text, "size"), text.replace("size ", "NEW "))

    def test_a_tuple_may_be_called_like_the_agprs(self):
        text = ".macro m\nv_mov_b32 a[1], 0\n.endm\n.function f, c\n.vgpr a[2]\nm\n.end_function\n"
        self.assertEqual(self.renamed(text, "a[2]"), text.replace("a[", "NEW["))
        text = "a = 1\nv_accvgpr_write_b32 a[a], 0\n"
        self.assertEqual(self.renamed(text, "a"), "NEW = 1\nv_accvgpr_write_b32 a[NEW], 0\n")

    def test_numeric_labels(self):
        self.show(GFX942 + "1:\ns_branch 1f\ns_branch 1b\n1: s_branch 1b\n")
        for word, skip, line in [("1f", 0, 4), ("1b", 0, 1), ("1b", 1, 4)]:
            self.assertEqual(
                self.spots(self.ask_at("definition", word, skip)), [("k.s", line, "1")]
            )

    def test_names_that_macros_define(self):
        text = (
            ".macro def name\n \\name = 3\n s_\\name = 4\n.endm\ndef three\n.byte three, s_three\n"
        )
        self.assertEqual(self.renamed(text, "three", 1), text.replace(" three", " NEW"))
        self.assertEqual(
            self.spots(self.ask_at("definition", "s_three")), [("k.s", 4, "def three")]
        )
        self.assertIn("s_three = 4", self.hover("s_three"))
        with self.assertRaisesRegex(Refusal, "pastes"):
            self.ask_at("prepareRename", "s_three")

    def test_what_is_refused(self):
        self.show(GFX942 + "one = 1\ntwo = 2\ns_mov_b32 s0, elsewhere\n")
        for word, name, reason in [
            ("one", "two", "already defined"),
            ("one", "v1", "register"),
            ("one", "a b", "not a name"),
            ("elsewhere", "x", "defines"),
            ("s_mov", "x", "defines"),
        ]:
            with self.assertRaisesRegex(Refusal, reason):
                self.ask_at("rename", word, newName=name)
        self.assertIsNone(self.ask_at("prepareRename", "s0"))


class Hover(WithServer):
    def test_an_instruction_has_its_bytes_and_its_help(self):
        self.show(GFX942 + "top: v_add_f32 v1, v2, v3\ns_branch top\n")
        page = self.hover("v_add")
        self.assertIn("[0x02,0x07,0x02,0x02]", page)
        self.assertIn("d = a + b", page)
        self.assertIn("s_branch top  ; encoding: [0xfe,0xff,0x82,0xbf]", self.hover("s_branch"))
        self.assertIn("top = .text+0x0", self.hover("top", 1))

    def test_a_wait_names_what_it_waits_for_around_a_loop(self):
        loads = "global_load_dword v{}, v0, s[0:1]\n"
        self.show(
            GFX942
            + "1:\n"
            + loads.format(1)
            + "s_waitcnt vmcnt(1)\n"
            + loads.format(2)
            + "s_branch 1b\n"
        )
        awaited, left = self.hover("s_waitcnt").split("Assembles")[0].split("may still be")
        self.assertIn("global_load_dword v2, v0, s[0:1]  ; line 5, vmcnt", awaited)
        self.assertEqual(re.findall(r"line \d", left), ["line 3"])

    def test_a_symbol_has_the_value_of_its_line(self):
        self.show(
            GFX942
            + "n = 16\ns_movk_i32 s0, n\n.rept 2\nn = n * 2\ns_movk_i32 s1, n\n.endr\n.byte n\n"
        )
        self.assertIn("n = 16 (0x10)\n", self.hover("n\n.rept"))
        self.assertIn("n = 32 (0x20), 64 (0x40)\n", self.hover("n\n.endr"))
        self.assertIn("n = 64 (0x40)\n", self.hover("n\n", 2))
        self.show(GFX942 + ".byte .amdgcn.gfx_generation_number\n")
        self.assertIn("number = 9", self.hover(".amdgcn.gfx"))

    def test_a_named_register_has_the_place_that_the_listing_gives(self):
        text = (EXAMPLES / "saxpy.s").read_text()
        listing = subprocess.check_output(
            [PROGRAM, "as", "-S", EXAMPLES / "saxpy.s", "-o-"], text=True
        )
        self.show(text)
        for name in ["index", "offset", "ys", "scale", "item_id_x"]:
            places = re.findall(rf"\b{name} = [vs](?:\d+|\[\d+:\d+\])", listing)
            for skip in range(min(2, text.count(name))):
                self.assertIn(places[0], self.hover(name, skip))
        self.assertRegex(self.hover("v_fmac"), r"(?s)waits for:.*global_load_dword.*s_waitcnt")

    def test_values_within_a_function(self):
        body = ".function {}, kernel\n.lds pad, {}\n.lds t, 4\n"
        body += "v_mov_b32 v0, t\nreturn\n.end_function\n"
        self.show(GFX942 + body.format("f", 16) + body.format("g", 32))
        self.assertIn("t = 16", self.hover("t\nreturn"))
        self.assertIn("t = 32", self.hover("t\nreturn", 1))

    def test_a_macro_call_has_its_expansion(self):
        self.show(GFX942 + ".macro zero r, n=2\n v_mov_b32 v[\\r+\\n], 0\n.endm\nzero 4\n")
        page = self.hover("zero", 1)
        self.assertIn("v_mov_b32 v[4+2], 0", page)
        self.assertIn("v_mov_b32_e32 v6, 0", page)

    def test_directives_and_modifiers(self):
        self.show(GFX942 + ".p2align 8\nglobal_load_dword v1, v0, s[0:1] offset:4 nt\n")
        self.assertIn("2^EXPONENT", self.hover(".p2align"))
        self.assertIn("-4096 to 4095", self.hover("offset"))

    def test_the_source_stays_text_in_markdown(self):
        self.start({"textDocument": {"hover": {"contentFormat": ["markdown"]}}})
        self.show("n = 1 ; ``` <b>\n", "[a](b).s")
        page = self.hover("n", name="[a](b).s")
        self.assertIn("````amdgpu\nn = 1 ; ``` <b>\n````", page)
        self.assertIn("\\[a\\](b).s", page)


class Completion(WithServer):
    def labels(self, text):
        """At the bar."""
        self.show(text.replace("|", ""))
        found = self.client.ask("completion", self.path, position=place(text, "|"))
        self.items = {item["label"]: item for item in found["items"]}
        return set(self.items)

    def test_instructions_are_those_of_the_processor(self):
        found = self.labels(GFX942 + "label: V_|")
        self.assertIn("v_mfma_f32_16x16x16_f16", found)
        self.assertFalse([name for name in found if "wmma" in name or name[0] != "v"])
        resolved = self.client.request("completionItem/resolve", **self.items["v_add_f32"])
        self.assertIn("v_add_f32 (gfx942, wave64)", resolved["documentation"]["value"])
        found = self.labels("; flags: -mcpu=gfx1201\nv_|")
        self.assertIn("v_wmma_f32_16x16x16_f16", found)
        self.assertNotIn("v_mfma_f32_16x16x16_f16", found)

    def test_each_place_has_its_words(self):
        for text, wanted, unwanted in [
            (".vg|", {".vgpr"}, "v_nop"),
            (".amdhsa_kernel k\n .amdhsa_|", {".amdhsa_accum_offset"}, ".amdhsa_wavefront_size32"),
            ("N = 1\nglobal_load_dword v0, v1, |", {"sc0", "offset", "off", "N", "vcc"}, "glc"),
            ("s_waitcnt |", {"vmcnt", "lgkmcnt"}, "vcc"),
            ("v_mov_b32 v0, v1 dst_sel:|", {"WORD_1"}, "clamp"),
            ("s_branch |\n.Lend:", {".Lend"}, "s_nop"),
            (".macro m dst\n v_mov_b32 \\|\n.endm", {"dst"}, "vcc"),
            (".macro mine dst\n.endm\n m|", {"mine"}, "dst"),
            (".macro m dst\n.endm\n m |", {"dst="}, "m"),
            (".function f, kernel, |", {"group_size", "max_vgprs", "waits"}, "kernel"),
            (".function f, kernel\n .vgpr x\n v_mov_b32 x, |", {"x", "item_id_x"}, "return"),
        ]:
            with self.subTest(text):
                found = self.labels(GFX942 + text)
                self.assertLessEqual(wanted, found)
                self.assertNotIn(unwanted, found)
        self.assertEqual(self.labels(GFX942 + "; v_|"), set())


class Outline(WithServer):
    TEXT = (
        GFX942
        + "N = 1\nN = 2\n.macro m a\n v_mov_b32 \\a, N\n.endm\n.type k, @function\n"
        + "k: /* é😀 */ m v1\n.Lloop:\n v_add_f32 v2, v1, v1 clamp\n"
        + " ds_write_b32 v2, v1\n s_endpgm\n"
    )

    def test_symbols(self):
        self.show(self.TEXT)
        symbols = self.client.ask("documentSymbol", self.path)
        self.assertEqual([each["name"] for each in symbols], ["N", "m", "k"])
        self.assertEqual([each["name"] for each in symbols[2]["children"]], [".Lloop"])
        self.assertTrue(covered(self.TEXT, symbols[2]["range"]).endswith("s_endpgm"))
        found = self.client.request("workspace/symbol", query="LOOP")
        self.assertEqual(
            [(each["name"], each["containerName"]) for each in found], [(".Lloop", "k")]
        )

    def test_semantic_tokens(self):
        types = self.start()["semanticTokensProvider"]["legend"]["tokenTypes"]
        self.show(self.TEXT)
        data = self.client.ask("semanticTokens/full", self.path)["data"]
        found, line, column = {}, 0, 0
        for down, right, size, kind, _ in zip(*[iter(data)] * 5, strict=True):
            line, column = line + down, right + (0 if down else column)
            span = {"start": position(line, column), "end": position(line, column + size)}
            found[covered(self.TEXT, span)] = types[kind]
        wanted = {"/* é😀 */": "comment", "m": "macro", "a": "parameter", "v1": "variable"}
        wanted |= {"v_add_f32": "function", "clamp": "property", ".type": "keyword", "2": "number"}
        self.assertEqual({word: found.get(word) for word in wanted}, wanted)

    def test_hints_count_the_live_registers(self):
        self.client.open(self.path, self.TEXT)
        hints = self.client.ask("inlayHint", self.path, range=EVERYTHING)
        labels = {hint["position"]["line"]: hint["label"].split(",")[0] for hint in hints}
        self.assertEqual(
            labels, {4: "0 VGPR", 7: "0 VGPR", 9: "1 VGPR", 10: "2 VGPR", 11: "0 VGPR"}
        )


if __name__ == "__main__":
    unittest.main()
