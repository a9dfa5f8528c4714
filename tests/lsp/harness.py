"""Drives `wavesmith lsp` through the protocol. The program is the first argument."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from conformance.lsp_client import Client, position

PROGRAM = Path(sys.argv.pop(1)).resolve()
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

GFX942 = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n'
UNWAITED = "  ds_read_b32 v5, v0\n  v_add_f32 v7, v5, v5\n  s_endpgm\n"
EVERYTHING = {"start": position(0, 0), "end": position(10**6, 0)}

CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["plaintext"]},
        "rename": {"prepareSupport": True},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    }
}


def lines_of(text):
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)


def offset(text, at):
    """Of a position that counts UTF-16."""
    lines = lines_of(text)
    units = lines[at["line"]].encode("utf-16-le")[: 2 * at["character"]]
    return len("".join(lines[: at["line"]])) + len(units.decode("utf-16-le"))


def place(text, word, skip=0):
    """The position of the word, after passing over `skip` others like it."""
    lines = lines_of(word.join(text.split(word)[: skip + 1]) + "x")[:-1]
    return position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2 - 1)


def covered(text, span):
    return text[offset(text, span["start"]) : offset(text, span["end"])]


def edited(text, edits):
    for edit in sorted(edits, key=lambda each: -offset(text, each["range"]["start"])):
        start, end = (offset(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class WithServer(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="léna ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.path = self.folder / "k.s"
        self.texts = {}
        self.start()

    def start(self, capabilities=CAPABILITIES, options=None, flags=()):
        self.client = Client(PROGRAM, flags)
        self.addCleanup(self.client.close)
        return self.client.initialize(self.folder, capabilities, options)["capabilities"]

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        self.texts[path] = text
        return path

    def show(self, text, name="k.s"):
        """Opens or replaces the document, and returns its diagnostics."""
        path = self.folder / name
        self.texts[path] = text
        (self.client.change if path in self.client.versions else self.client.open)(path, text)
        return self.client.diagnostics(path)

    def marks(self, text, name="k.s"):
        return [(each["code"], covered(text, each["range"])) for each in self.show(text, name)]

    def ask_at(self, method, word, skip=0, name="k.s", **parameters):
        path = self.folder / name
        self.client.ask("inlayHint", path, range=EVERYTHING)  # Its answer awaits the trace.
        at = place(self.texts[path], word, skip)
        return self.client.ask(method, path, position=at, **parameters)

    def hover(self, word, skip=0, name="k.s"):
        return self.ask_at("hover", word, skip, name)["contents"]["value"]

    def spots(self, locations):
        """Each as its file's name, its line and its text."""
        paths = {path.as_uri(): path for path in self.texts}
        return sorted(
            (path.name, each["range"]["start"]["line"], covered(self.texts[path], each["range"]))
            for each in locations
            for path in [paths[each["uri"]]]
        )

    def apply(self, edit):
        """The new text of each file that changes."""
        paths = {path.as_uri(): path for path in self.texts}
        return {
            paths[uri].name: edited(self.texts[paths[uri]], edits)
            for uri, edits in edit["changes"].items()
        }

    def fixes(self, name="k.s", **context):
        actions = self.client.ask(
            "codeAction",
            self.folder / name,
            range=EVERYTHING,
            context={"diagnostics": [], **context},
        )
        return {action["title"]: self.apply(action["edit"])[name] for action in actions}
