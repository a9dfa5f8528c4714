"""The folders of src/ depend on each other one way only."""

import re
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"

TOOLS = ["assemble", "disassemble", "link", "inspect", "check"]

# A folder may include the folders beside its name, and whatever those may include.
BUILT_ON = {
    "support": [],
    "generated": [],  # What isagen writes into the build folder.
    "isa": ["support", "generated"],
    "codec": ["isa"],
    "syntax": ["codec"],
    "cpp": ["isa"],
    "elf": ["support"],
    "metadata": ["support"],
    "object": ["elf", "metadata", "isa"],
    "program": ["object", "codec"],
    "analysis": ["program"],
    "lower": ["syntax", "analysis"],
    "assemble": ["lower", "cpp"],
    "link": ["syntax", "analysis"],
    "check": ["assemble"],  # It traces its findings back to source lines.
    "disassemble": ["assemble", "link"],  # It assembles its own output, to check it.
    "inspect": ["disassemble", "check"],
    "execute": ["analysis"],
    "runner": ["execute", "check", "link"],
    "report": ["inspect", "runner"],
    "help": ["check", "execute"],  # The emulator knows where the elements of a matrix lie.
    "lsp": ["help"],
    "capi": [*TOOLS, "runner", "report", "help", "wavesmith"],
    "cli": [*TOOLS, "runner", "report", "lsp"],
    "wavesmith": [],  # The public headers, in include/.
}


def reachable(folder):
    return {folder}.union(*map(reachable, BUILT_ON[folder]))


def forbidden_includes(folder, text):
    headers = re.findall(r'^\s*#\s*include\s*"([^"]+)"', text, re.MULTILINE)
    return [h for h in headers if h.split("/")[0] not in reachable(folder) or ".." in h]


class Layers(unittest.TestCase):
    def test_sources_include_only_the_layers_below(self):
        files = [path for path in SOURCE.rglob("*") if path.suffix in (".h", ".cpp")]
        self.assertTrue(files)
        for path in files:
            name = path.relative_to(SOURCE)
            with self.subTest(str(name)):
                self.assertIn(name.parts[0], BUILT_ON, "a new folder needs a place in the table")
                self.assertEqual(forbidden_includes(name.parts[0], path.read_text("utf-8")), [])

    def test_commands_read_only_through_the_function_that_protects_inputs(self):
        for path in (SOURCE / "cli").rglob("*.cpp"):
            if path.name != "files.cpp":
                with self.subTest(path.name):
                    unguarded = re.findall(r"InputFile::read\b|ofstream", path.read_text("utf-8"))
                    self.assertEqual(unguarded, [], "use read_input and OutputFile of cli/files.h")

    def test_an_include_of_a_higher_layer_is_noticed(self):
        text = '#include "support/error.h"\n#include "syntax/cursor.h"\n#include "isa/../elf/a.h"'
        self.assertEqual(forbidden_includes("codec", text), ["syntax/cursor.h", "isa/../elf/a.h"])


if __name__ == "__main__":
    unittest.main()
