"""The protocol, findings, flags and includes. Usage: python3 -m tests.lsp.server_test PROGRAM"""

import json
import random
import re
import subprocess
import unittest

from conformance.lsp_client import Client, Refusal, frame, position

from .harness import (
    EVERYTHING,
    EXAMPLES,
    GFX942,
    PROGRAM,
    UNWAITED,
    WithServer,
    covered,
    offset,
)


class Lifecycle(WithServer):
    def code_of(self, method, **parameters):
        with self.assertRaises(Refusal) as caught:
            self.client.request(method, **parameters)
        return caught.exception.code

    def test_the_order_of_messages(self):
        self.assertEqual(self.code_of("initialize"), -32600)
        self.assertEqual(self.code_of("no/such"), -32601)
        self.assertEqual(self.code_of("textDocument/hover"), -32602)
        self.assertIsNone(self.client.request("shutdown"))
        self.assertEqual(self.code_of("workspace/symbol", query=""), -32600)
        self.client.notify("exit")
        self.assertEqual(self.client.process.wait(), 0)

    def test_nothing_is_answered_before_initialize_and_an_early_exit_fails(self):
        self.client = Client(PROGRAM, ["--stdio"])
        self.addCleanup(self.client.close)
        self.assertEqual(self.code_of("shutdown"), -32002)
        self.client.notify("exit")
        self.assertEqual(self.client.process.wait(), 1)

    def test_a_wrong_command_line_is_refused(self):
        for word in ["k.s", "--nonsense", "-mcpu=gfx1"]:
            result = subprocess.run([PROGRAM, "lsp", word], input=b"", capture_output=True)
            self.assertEqual((result.returncode, result.stdout), (2, b""), word)

    def test_it_ends_with_its_input(self):
        self.client.input.close()
        self.assertEqual(self.client.process.wait(), 1)

    def test_it_goes_on_after_what_is_no_message(self):
        deep = b'{"id":' + b"[" * 100_000 + b"]" * 100_000 + b',"method":"x"}'
        for data, code in [
            (frame(b"{nonsense"), -32700),
            (b"Content-Length: many\r\n\r\n", -32700),
            (frame(b"[1]"), -32600),
            (frame(deep), -32600),
        ]:
            self.client.write(data)
            with self.assertRaises(Refusal) as caught:
                self.client.result_of(None)
            self.assertEqual(caught.exception.code, code)
        self.assertEqual(self.show(GFX942), [])

    def test_a_message_may_come_in_pieces_with_more_headers(self):
        body = b'{"jsonrpc":"2.0","id":"a","method":"workspace/symbol","params":{"query":""}}'
        for byte in b"content-type: application/vscode-jsonrpc; charset=utf-8\r\n" + frame(body):
            self.client.write(bytes([byte]))
        self.assertEqual(self.client.result_of("a"), [])

    def test_every_escape_is_read_and_broken_unicode_too(self):
        words = 'é€😀\t/ "text": "\\\\'
        self.show(f"n = 1 ; {words}\ud800\n")
        self.assertIn(f"n = 1 ; {words}\ufffd\n", self.hover("n"))
        message = self.client.change_message(self.path, f"{GFX942}; ?\n{UNWAITED}")
        self.client.write(message.replace(b"?", b"\xe9"))
        self.assertEqual(len(self.client.diagnostics(self.path)), 1)


class Findings(WithServer):
    def test_a_finding_has_its_range_its_cause_and_its_fixes(self):
        text = GFX942 + UNWAITED
        (found,) = self.show(text)
        self.assertEqual((found["code"], found["severity"]), ("wait-before-read", 1))
        self.assertEqual(covered(text, found["range"]), "v_add_f32 v7, v5, v5")
        causes = [each["location"] for each in found["relatedInformation"]]
        self.assertEqual(self.spots(causes), [("k.s", 1, "ds_read_b32 v5, v0")])
        fixes = self.fixes()
        self.assertEqual(
            fixes["Insert 's_waitcnt lgkmcnt(0)'"],
            text.replace("v_add", "s_waitcnt lgkmcnt(0)\n  v_add"),
        )
        self.assertEqual(len(fixes), 2)
        for fixed in fixes.values():
            self.assertEqual(self.show(fixed), [])

    def test_all_can_be_fixed_at_once(self):
        self.show(GFX942 + UNWAITED.replace("  s_endpgm\n", UNWAITED))
        (fixed,) = self.fixes(only=["source.fixAll"]).values()
        self.assertEqual(fixed.count("s_waitcnt"), 2)
        self.assertEqual(self.show(fixed), [])

    def test_a_misspelling_is_marked_and_mended(self):
        text = GFX942 + "  v_mov_b32 v1, v[2:3]\n  s_endpgn\n"
        self.assertEqual(self.marks(text), [("assembly", "v[2:3]"), ("assembly", "s_endpgn")])
        self.assertEqual(self.fixes(), {"Change to 's_endpgm'": text.replace("pgn", "pgm")})

    def test_no_bad_line_hides_the_rest(self):
        for bad in [
            "v_mov_b32 v1,",
            "here: nonsense",
            "twice:\ntwice:",
            "/* a\n b */ .nonsense /* c\n d */",
            ".nonsense 1",
            ".set n, 1 +",
            ".if unknown\n.endif",
            ".if 1",
            ".macro unended",
            ".endr",
            '.include "missing.inc"',
            ".macro m\n m\n.endm\n m",
            ".rept 1 << 40\n s_nop 0\n.endr",
            ".amdhsa_kernel k\n .amdhsa_nonsense 1\n.end_amdhsa_kernel",
            ".amdgpu_metadata\namdhsa.version: [\n.end_amdgpu_metadata",
        ]:
            with self.subTest(bad):
                codes = [code for code, _ in self.marks(f"{GFX942}{bad}\n{UNWAITED}")]
                self.assertEqual(set(codes), {"assembly", "wait-before-read"})

    def test_a_bad_line_in_a_function(self):
        text = f"{GFX942}.function f, c\n v_mov_b32 v1\n ds_read_b32 v5, v0\n v_mov_b32 v0, v5\n"
        codes = [code for code, _ in self.marks(text + " return\n.end_function\n")]
        self.assertEqual(codes, ["assembly", "wait-before-read"])

    def test_a_bad_instruction_still_keeps_others_apart(self):
        text = GFX942 + "v_rcp_f32 v0, v1\nv_mov_b32 v3,\nv_mov_b32 v2, v0\ns_endpgm\n"
        self.assertEqual([code for code, _ in self.marks(text)], ["assembly"])

    def test_a_finding_in_a_macro_lists_its_calls(self):
        text = (
            GFX942
            + ".macro use r\n v_mov_b32 v9, \\r\n.endm\n"
            + 2 * "ds_read_b32 v5, v0\nuse v5\n"
        )
        (found,) = self.show(text + "s_endpgm\n")
        self.assertEqual(covered(text, found["range"]), "v_mov_b32 v9, \\r")
        related = self.spots(each["location"] for each in found["relatedInformation"])
        self.assertEqual([line for _, line, words in related if words == "use v5"], [5, 7])

    def test_saved_text_behaves_like_clean_text(self):
        text = GFX942 + "\tds_read_b32 v5, v0\n/* é😀 */ V_ADD_F32 v7, v5, v5 ; ü\n/*😀*/ s_nop v1"
        for variant in [
            text,
            "\ufeff" + text,
            text.replace("\n", "\r\n"),
            text.replace("\n", "\r"),
        ]:
            with self.subTest(variant):
                self.assertEqual(
                    self.marks(variant)[:2],
                    [("assembly", "v1"), ("wait-before-read", "V_ADD_F32 v7, v5, v5")],
                )
                fixed = self.fixes()["Insert 's_waitcnt lgkmcnt(0)'"]
                self.assertEqual(
                    set(re.findall(r"[\r\n]+", fixed)), set(re.findall(r"[\r\n]+", variant))
                )
                self.assertNotIn("wait-before-read", dict(self.marks(fixed)))

    def test_edits_count_as_the_client_does(self):
        for encoding, column in [("utf-8", 11), ("utf-16", 8), ("utf-32", 7)]:
            with self.subTest(encoding):
                offered = self.start({"general": {"positionEncodings": [encoding, "utf-16"]}})
                self.assertEqual(offered["positionEncoding"], encoding)
                self.show(GFX942 + "/*é😀*/ s_endpgm\r\n")
                self.client.change(self.path, "x", position(1, column), position(1, column + 1))
                (found,) = self.client.diagnostics(self.path)
                self.assertIn("'x_endpgm'", found["message"])
                self.assertEqual(found["range"]["start"], position(1, column))

    def test_closing_clears_them(self):
        self.assertTrue(self.show(GFX942 + UNWAITED))
        self.client.notify("textDocument/didClose", textDocument={"uri": self.path.as_uri()})
        del self.client.versions[self.path]
        self.assertEqual(self.client.diagnostics(self.path), [])

    def test_the_examples_are_clean(self):
        self.start(flags=["-mcpu=gfx942"])
        for name in ["functions.s", "saxpy.s", "saxpy_plain.s", "softmax.s"]:
            self.assertEqual(self.show((EXAMPLES / name).read_text()), [], name)


class Flags(WithServer):
    SOURCE = "v_accvgpr_write_b32 a0, N\ns_endpgm\n"
    FLAGS = "-mcpu=gfx942 --defsym N=1"

    def test_without_a_processor_it_says_so(self):
        self.assertIn("no processor", self.show("s_endpgm\n")[0]["message"])

    def test_from_a_comment(self):
        self.assertEqual(self.show(f"; flags: {self.FLAGS}\n{self.SOURCE}"), [])

    def test_a_wrong_flag_is_reported_and_the_rest_still_count(self):
        found = self.show(f"// flags: --version -Wa,--help --nonsense {self.FLAGS}\n{self.SOURCE}")
        self.assertEqual([each["severity"] for each in found], [2, 2, 2])

    def test_from_the_command_line_and_the_first_options(self):
        self.start(flags=["-mcpu=gfx942"], options={"flags": ["--defsym", "N=1"]})
        self.assertEqual(self.show(self.SOURCE), [])

    def test_from_settings_that_are_sent_or_asked_for(self):
        self.start({"workspace": {"configuration": True}})
        self.assertTrue(self.show(self.SOURCE))
        asked = self.client.wait_for(lambda each: each.get("method") == "workspace/configuration")
        self.client.send(id=asked["id"], result=[{"flags": self.FLAGS}])
        self.assertEqual(self.client.diagnostics(self.path), [])
        settings = {"wavesmith": {"mcpu": "gfx1100"}}
        self.client.notify("workspace/didChangeConfiguration", settings=settings)
        self.assertIn("gfx1100 has no", self.client.diagnostics(self.path)[0]["message"])
        self.assertEqual(self.show(f"{GFX942}N = 1\n{self.SOURCE}"), [])

    def test_from_compile_commands(self):
        self.save("include/n.h", "#define N M\n")
        command = (
            "clang -target amdgcn-amd-amdhsa -std=c11 -mcpu=gfx942 -I ../include -DM=1 -MF x -c"
        )
        entry = {"directory": str(self.folder / "build"), "file": "../k.S"}
        for form in [{"command": command}, {"arguments": command.split()}]:
            self.save("build/compile_commands.json", json.dumps([7, entry | form]))
            self.assertEqual(self.show(f'#include "n.h"\n{self.SOURCE}', "k.S"), [])
            self.assertEqual(
                self.spots(self.ask_at("definition", "N", name="k.S")), [("n.h", 0, "N")]
            )
        self.save("build/compile_commands.json", "[{")
        self.client.notify("workspace/didChangeWatchedFiles", changes=[])
        self.assertTrue(self.client.diagnostics(self.folder / "k.S"))


class Includes(WithServer):
    MAIN = GFX942 + '.include "defs.inc"\n  s_mov_b32 s0, SIZE\n  clear v1\n  s_endpgm\n'
    DEFS = ".set SIZE, 64 ; SIZE\n.macro clear reg\n  v_mov_b32 \\reg, SIZE\n.endm\n"

    def setUp(self):
        super().setUp()
        self.defs = self.save("defs.inc", self.DEFS)
        self.save("k.s", self.MAIN)

    def test_an_unsaved_buffer_counts_until_it_is_closed(self):
        self.assertEqual(self.show(self.MAIN), [])
        marks = self.marks(self.DEFS.replace("v_mov", "v_mow"), "defs.inc")
        self.assertEqual(marks, [("assembly", "v_mow_b32")])
        (echo,) = self.client.diagnostics(self.path)
        self.assertEqual(covered(self.MAIN, echo["range"]), "clear v1")
        self.client.notify("textDocument/didClose", textDocument={"uri": self.defs.as_uri()})
        self.assertEqual(self.client.diagnostics(self.path), [])

    def test_a_buffer_that_was_never_saved(self):
        self.assertTrue(self.show(GFX942 + '.include "new.inc"\n'))
        self.assertEqual(self.show("s_endpgm\n", "new.inc"), [])
        self.assertEqual(self.client.diagnostics(self.path), [])

    def test_an_include_that_is_opened_alone_finds_its_source(self):
        self.assertEqual(self.show(self.DEFS, "defs.inc"), [])
        self.assertIn("v_mov_b32_e32 v1, 64", self.hover("v_mov", name="defs.inc"))

    def test_an_open_include_outlasts_its_source(self):
        self.assertTrue(self.show(self.MAIN + "nonsense\n"))
        self.show(self.DEFS, "defs.inc")
        self.client.unclaimed.clear()
        self.client.notify("textDocument/didClose", textDocument={"uri": self.path.as_uri()})
        del self.client.versions[self.path]
        self.assertEqual(self.client.diagnostics(self.path), [])
        self.assertIn("v_mov_b32_e32 v1, 64", self.hover("v_mov", name="defs.inc"))

    def test_files_that_include_each_other(self):
        self.save("b.s", '.include "k.s"\n')
        self.assertIn("nest deeper", str(self.show(GFX942 + '.include "b.s"\n')))
        self.client.open(self.folder / "b.s", "s_endpgm\n")
        self.assertEqual(self.client.diagnostics(self.path), [])

    def test_definitions(self):
        self.show(self.MAIN)
        self.assertEqual(self.spots(self.ask_at("definition", "SIZE")), [("defs.inc", 0, "SIZE")])
        self.assertEqual(self.spots(self.ask_at("definition", "clear")), [("defs.inc", 1, "clear")])
        self.assertEqual(self.spots(self.ask_at("definition", "defs")), [("defs.inc", 0, "")])
        self.assertEqual(self.ask_at("definition", "s_mov"), [])

    def test_references_and_renaming_reach_every_source_of_an_include(self):
        other = self.save("other.s", self.MAIN + "own = 1\n")
        self.save("unrelated.s", '.include "none.inc"\nSIZE = 1\n')
        self.show(self.MAIN + "own = 2\n")
        found = self.ask_at("references", "SIZE", context={"includeDeclaration": False})
        self.assertEqual(
            [spot[:2] for spot in self.spots(found)], [("defs.inc", 2), ("k.s", 2), ("other.s", 2)]
        )
        texts = self.apply(self.ask_at("rename", "SIZE", newName="N"))
        self.assertEqual(texts["other.s"], self.texts[other].replace("SIZE", "N"))
        self.assertEqual(
            texts["defs.inc"], self.DEFS.replace("SIZE,", "N,").replace(", SIZE", ", N")
        )
        self.assertEqual(len(texts), 3)
        self.assertEqual(list(self.apply(self.ask_at("rename", "own", newName="mine"))), ["k.s"])


class BadInput(WithServer):
    RUNAWAY = GFX942 + ".macro m n\n.if \\n\nm (\\n-1)\nm (\\n-1)\n.endif\n.endm\nm 60\ns_endpgm\n"

    def test_requests_are_answered_while_a_macro_runs_away(self):
        endless = (
            self.RUNAWAY.replace(".endm", "x = 1\n.endm")
            + "; flags: --max-expansion=0xffffffffffff"
        )
        self.client.open(self.path, endless)
        self.assertTrue(self.client.ask("completion", self.path, position=position(9, 2))["items"])
        document = {"uri": self.path.as_uri()}
        number = self.client.start_request(
            "textDocument/inlayHint", textDocument=document, range=EVERYTHING
        )
        self.client.notify("$/cancelRequest", id=number)
        with self.assertRaises(Refusal) as caught:
            self.client.result_of(number)
        self.assertEqual(caught.exception.code, -32800)
        self.assertEqual(self.marks(GFX942 + UNWAITED)[0][0], "wait-before-read")

    def test_a_runaway_macro_is_reported(self):
        found = self.show("; flags: --max-expansion=100000\n" + self.RUNAWAY)
        self.assertIn("--max-expansion", found[0]["message"])

    def test_a_client_that_does_not_read_blocks_nothing(self):
        self.show(GFX942)
        at = {"textDocument": {"uri": self.path.as_uri()}, "position": position(1, 0)}
        number = self.client.start_request("textDocument/completion", **at)
        self.client.change(self.path, GFX942 + "; filler\n" * 30_000)
        self.assertGreater(len(self.client.result_of(number)["items"]), 1000)

    def test_every_request_survives_mangled_source(self):
        choose = random.Random(1)
        sources = [path.read_text() for path in sorted(EXAMPLES.glob("*.s"))] + [Includes.DEFS]
        pieces = [
            *"\\\"'#:;,=[]()<\n\r\0é😀",
            "/*",
            "::",
            ".macro ",
            ".endm",
            ".if ",
            ".irp x,",
            "1:",
        ]
        for _ in range(40):
            text = choose.choice(sources)
            for _ in range(choose.randrange(12)):
                at = choose.randrange(len(text) + 1)
                text = text[:at] + choose.choice(pieces) + text[at + choose.randrange(30) :]
            for found in self.show(text):
                self.assertLessEqual(
                    offset(text, found["range"]["start"]), offset(text, found["range"]["end"])
                )
            for method in [
                "documentSymbol",
                "foldingRange",
                "semanticTokens/full",
                "inlayHint",
                "codeAction",
            ]:
                self.assertIsNotNone(self.client.ask(method, self.path, range=EVERYTHING))
            for _ in range(10):
                at = position(choose.randrange(text.count("\n") + 2), choose.randrange(30))
                for method in [
                    "hover",
                    "completion",
                    "definition",
                    "references",
                    "documentHighlight",
                ]:
                    self.client.ask(method, self.path, position=at)


if __name__ == "__main__":
    unittest.main()
