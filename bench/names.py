"""Times a function of 20,000 instructions and 5,000 names beside its numbered form.

The numbered form is the same `.function`, with the numbers and waits that the assembler chose
written in. Plain assembly, as `as -S` writes it, has no `.function` and takes none of the passes.
Time is processor time, the least of several runs.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.batch import cpu_seconds

INSTRUCTIONS, PER_NAME = 20_000, 4
LIVE_NAMES = 100
GROWTH = 8
CEILING = 10

Command = list[str | Path]


def straight(rng: random.Random, index: int) -> Iterator[str]:
    """Defines one name from earlier ones."""

    def earlier() -> str:
        return f"n{rng.randrange(max(0, index - LIVE_NAMES), index)}"

    yield f".vgpr n{index}"
    if index % 8 == 0:
        yield f"global_load_dword n{index}, {earlier()}, data"
    else:
        yield f"v_mul_f32 n{index}, {earlier()}, {earlier()}"
    for _ in range(PER_NAME - 1):
        yield f"v_fma_f32 n{index}, n{index}, {earlier()}, {earlier()}"


def source(instructions: int, has_flow: bool, wave64: bool) -> str:
    """With flow, every ten names update their value in a divergent loop or branch."""
    rng = random.Random(0)
    bits, mask, vcc = ("b64", "exec", "vcc") if wave64 else ("b32", "exec_lo", "vcc_lo")
    lines = [".function large, kernel, waits=auto", ".argument data, buffer", ".vgpr n0"]
    lines += [f".sgpr saved{'[2]' * wave64}", "v_mov_b32 n0, item_id_x"]
    for index in range(1, instructions // PER_NAME):
        group = list(straight(rng, index))
        if has_flow and index % 10 == 0:
            test = f"v_cmp_lt_f32 {vcc}, n{index}, n{index - 1}"
            if index % 20:
                head = [test, f"s_and_saveexec_{bits} saved, {vcc}", f"s_cbranch_execz .L{index}"]
                tail = [f".L{index}:"]
            else:
                head = [f"s_mov_{bits} saved, {mask}", f".L{index}:"]
                tail = [test, f"s_and_{bits} {mask}, {mask}, {vcc}", f"s_cbranch_execnz .L{index}"]
            group = [*group[:2], *head, *group[2:], *tail, f"s_or_{bits} {mask}, {mask}, saved"]
        lines += group
    return "\n".join(
        [*lines, f"global_store_dword n0, n{index}, data", "return", ".end_function\n"]
    )


def milliseconds(command: Command, runs: int) -> float:
    times = []
    for _ in range(runs):
        before = cpu_seconds()
        subprocess.run(command, check=True)
        times.append(cpu_seconds() - before)
    return 1000 * min(times)


def numbered_forms(command: Command, named: Path) -> tuple[str, str]:
    """As a `.function`, and as plain assembly."""
    plain = re.sub(r" *;.*", "", subprocess.check_output([*command, "-S", named, "-o-"], text=True))
    body = plain[plain.index("large:") + len("large:") : plain.index("\t.size")]
    return f".function large, kernel{body}.end_function\n", plain


def measure(tool: str, target: str, shape: str, runs: int, work: Path) -> float:
    command: Command = [tool, "as", f"-mcpu={target}"]
    path = work / "input.s"

    def time_of(text: str) -> float:
        path.write_text(text)
        return milliseconds([*command, path, "-o", work / "out"], runs)

    grown, named = (
        time_of(source(size, shape == "divergent", target == "gfx942"))
        for size in (GROWTH * INSTRUCTIONS, INSTRUCTIONS)
    )
    numbered, plain = map(time_of, numbered_forms(command, path))
    print(
        f"{target:8}{shape:10}{named:5.1f} ms: {named / numbered:4.1f}x its numbered form,",
        f"{named / plain:4.1f}x plain assembly; {grown / named:4.1f}x at {GROWTH} times the size",
        flush=True,
    )
    return named / numbered


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--runs", type=int, default=15)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        worst = max(
            measure(args.tool, target, shape, args.runs, Path(work))
            for target in ("gfx942", "gfx1100", "gfx1201")
            for shape in ("straight", "divergent")
        )
    return 0 if worst <= CEILING else 1


if __name__ == "__main__":
    sys.exit(main())
