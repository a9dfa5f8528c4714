"""Follows docs/tutorial.md in an empty folder, and compares the output with what the page shows.

Usage: tutorial_test.py PROGRAM

A block marked `asm` is saved under the last name in backquotes before it. In a block marked
`console`, a command follows "$ ", and the lines up to the next command are its output, where a line
of "..." stands for any lines. A command must exit with 0, unless it shows an error or is a diff.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs" / "tutorial.md"
PROGRAM = Path(sys.argv.pop(1)).resolve()

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def matches(shown, output):
    """Tabs and runs of blanks count as one blank, since the page cannot be held to them."""

    def lines(text):
        return [" ".join(line.split()) + "\n" for line in text.splitlines()]

    pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines(shown))
    return re.fullmatch(pattern, "".join(lines(output))) is not None


class Tutorial(unittest.TestCase):
    def setUp(self):
        root = tempfile.TemporaryDirectory()
        self.addCleanup(root.cleanup)
        self.folder = Path(root.name, "work")
        self.folder.mkdir()
        programs = Path(root.name, "bin")
        programs.mkdir()
        (programs / "wavesmith").symlink_to(PROGRAM)
        path = [str(programs), str(Path(sys.executable).parent), os.environ["PATH"]]
        self.environment = {**os.environ, "PATH": os.pathsep.join(path), "LC_ALL": "C"}

    def follow(self, command, shown):
        result = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        story = f"\n$ {command}\n{result.stdout}\nThe page shows:\n{shown}"
        self.assertTrue(matches(shown, result.stdout), story)
        fails = ": error: " in shown or command.startswith("wavesmith diff")
        self.assertEqual(result.returncode, 1 if fails else 0, story)

    def test_each_command_prints_what_the_page_shows(self):
        page = PAGE.read_text("utf-8")
        blocks = list(BLOCK.finditer(page))
        self.assertEqual({block[1] for block in blocks}, {"asm", "console"})
        for block in blocks:
            kind, text = block.groups()
            if kind == "asm":
                name = re.findall(r"`([\w.]+)`", page[: block.start()])[-1]
                (self.folder / name).write_text(text, "utf-8")
                continue
            self.assertTrue(text.startswith("$ "), text)
            for command, shown in COMMAND.findall(text):
                self.follow(command, shown)

    def test_only_an_ellipsis_passes_over_lines(self):
        self.assertTrue(matches("a  b\n...\nd\n", "a\tb\nc\nd\n"))
        self.assertFalse(matches("a\nd\n", "a\nc\nd\n"))
        self.assertFalse(matches("...\nd\n", "a\nc\n"))
        self.assertFalse(matches("", "a warning\n"))


if __name__ == "__main__":
    unittest.main()
