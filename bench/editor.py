"""Times the language server on a kernel of 20,000 lines, beside one `check` of the same file.

Each figure is the median wall time from the client's message to the server's answer. An edit adds
one line in the middle. The pause before each is that of a typist.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from conformance.lsp_client import Client, position

from .checker import TILE

LINES = 20_000
ROUNDS = 21
PAUSE = 0.15
WORST_RATIO = 1.5

START = """\
.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
.globl k
.p2align 8
.type k, @function
k:
  s_mov_b32 s2, 4
  s_mov_b64 vcc, 0
.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19
  v_mov_b32 v\\n, 0
.endr
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
  v_accvgpr_write_b32 a\\n, 0
.endr
"""
END = """\
  s_endpgm
"""


@dataclass(frozen=True)
class Edit:
    name: str
    line: str
    findings: int
    checked_line: str  # In the file that `check` gets. With a bad line, it would check nothing.
    sends_all: bool = False


EDITS = [
    Edit("a clean line", "  s_nop 0\n", 0, "  s_nop 0\n"),
    Edit("a missing wait", "  v_mov_b32 v2, v4\n", 1, "  v_mov_b32 v2, v4\n"),
    Edit("a bad line", "  v_mov_b32 v2,\n", 1, ""),
    Edit("the whole text anew", "  s_nop 0\n", 0, "  s_nop 0\n", sends_all=True),
]


def kernel() -> list[str]:
    """Its offsets differ from loop to loop, so that the assembler cannot merely repeat lines."""
    tiles = LINES // TILE.count("\n")
    loops = (TILE.replace("offset:64", f"offset:{16 * (n % 4000)}") for n in range(tiles))
    return (START + "".join(loops) + END).splitlines(keepends=True)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


class Editor:
    def __init__(self, tool: str, folder: Path) -> None:
        self.tool, self.path, self.lines = tool, folder / "k.s", kernel()
        self.middle = self.lines.index("  v_add_u32 v0, 16, v0\n", LINES // 2)
        self.path.write_text("".join(self.lines))
        self.client = Client(tool)
        self.client.initialize(folder)
        self.client.open(self.path, "".join(self.lines))
        assert self.client.diagnostics(self.path) == []

    def text_with(self, line: str) -> str:
        return "".join([*self.lines[: self.middle], line, *self.lines[self.middle :]])

    def check_with(self, line: str) -> float:
        self.path.write_text(self.text_with(line))
        command = [self.tool, "check", str(self.path)]
        return milliseconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL))

    def findings_after(self, edit: Edit) -> float:
        """Adds the line, and afterwards removes it. The client's own work is not timed."""
        at = position(self.middle, 0)
        text = self.text_with(edit.line) if edit.sends_all else edit.line
        message = self.client.change_message(self.path, text, None if edit.sends_all else at)

        def send_and_wait() -> None:
            self.client.write(message)
            assert len(self.client.diagnostics(self.path)) == edit.findings

        taken = milliseconds(send_and_wait)
        self.client.change(self.path, "", at, position(self.middle + 1, 0))
        self.client.diagnostics(self.path)
        return taken

    def answer_after_edit(self, method: str) -> tuple[float, bool]:
        """The time, and whether the answer came before the findings."""

        def edit_and_ask() -> None:
            self.client.change(self.path, " ", position(0, 0), position(0, 1))
            assert self.client.ask(method, self.path, position=position(self.middle, 7))

        self.client.change(self.path, " ", position(0, 0))
        self.client.diagnostics(self.path)
        time.sleep(PAUSE)
        self.client.unclaimed.clear()
        taken = milliseconds(edit_and_ask)
        was_first = not self.client.unclaimed
        self.client.diagnostics(self.path)
        self.client.change(self.path, "", position(0, 0), position(0, 1))
        self.client.diagnostics(self.path)
        return taken, was_first


def findings_keep_up(editor: Editor, edit: Edit, rounds: int) -> bool:
    checks, answers = [], []
    for _ in range(rounds):
        time.sleep(PAUSE)
        checks.append(editor.check_with(edit.checked_line))
        time.sleep(PAUSE)
        answers.append(editor.findings_after(edit))
    check, answer = statistics.median(checks), statistics.median(answers)
    print(f"findings after {edit.name:20} {answer:5.1f} ms, check {check:5.1f} ms:", end=" ")
    print(f"{answer / check:.2f} times (at most {WORST_RATIO})")
    return answer / check <= WORST_RATIO


def comes_first(editor: Editor, method: str, rounds: int) -> bool:
    times, firsts = zip(*(editor.answer_after_edit(method) for _ in range(rounds)), strict=True)
    print(f"{method + ' after an edit':35} {statistics.median(times):5.1f} ms,", end=" ")
    print(f"before the findings {sum(firsts)} times of {rounds}")
    return bool(2 * sum(firsts) > rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        editor = Editor(arguments.tool, Path(folder))
        passed = [findings_keep_up(editor, edit, arguments.rounds) for edit in EDITS]
        passed += [comes_first(editor, each, arguments.rounds) for each in ("hover", "completion")]
        editor.client.close()
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
