"""Runs correct kernels whose waves and workgroups work together.

Each must give what plain Python gives, draw no finding from the checks, and give the same bytes
under --adverse. A target is a processor, with /64 for wave64, +cumode or +tgsplit.
"""

import argparse
import itertools
import json
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from conformance.random_kernels import target_flags

SOURCE = Path(__file__).parent / "gpu_kernels" / "cooperative.c"
TARGETS = ["gfx942", "gfx1100", "gfx1201"]
GROUPS, TILE, ROUNDS = 6, 16, 3
SIZE = TILE * TILE
SEEDS = 4
SIZE_FLAGS = [f"-DGROUPS={GROUPS}", f"-DTILE={TILE}", f"-DROUNDS={ROUNDS}", f"-DSIZE={SIZE}"]


class Buffer(NamedTuple):
    use: str  # in, inout or out
    data: bytes


class Outcome(NamedTuple):
    result: bytes | None  # None if the run stopped.
    findings: list[dict[str, Any]]


@dataclass
class Case:
    """A launch, and what its first buffer that is not `in` must hold afterwards."""

    name: str
    options: list[str]
    arguments: dict[int, Buffer | str]  # By offset.
    wanted: bytes

    def run(self, tool: str, code: Path, *options: str) -> Outcome:
        command = [tool, "run", code.name, "--json", "--jobs=1", *self.options, *options]
        results = []
        for offset, value in self.arguments.items():
            if isinstance(value, Buffer):
                file = code.with_name(f"{offset}.bin")
                results += [file] * (value.use != "in")
                file.write_bytes(value.data)
                value = f"{value.use}:{file.name}" + f":{len(value.data)}" * (value.use == "out")
            command.append(f"{offset}={value}")
        done = subprocess.run(command, cwd=code.parent, capture_output=True, text=True)
        findings = json.loads(done.stdout)["findings"] if done.returncode in (0, 1) else []
        if done.returncode and not findings:
            raise RuntimeError(f"{' '.join(command)}: status {done.returncode}\n{done.stderr}")
        return Outcome(None if done.returncode else results[0].read_bytes(), findings)


def pack(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *(word % 2**32 for word in words))


def add(first: Sequence[int], second: Sequence[int]) -> list[int]:
    return [a + b for a, b in zip(first, second, strict=True)]


def cases() -> Iterator[Case]:
    rng = random.Random(0)
    words = [rng.getrandbits(32) for _ in range(GROUPS * ROUNDS * SIZE)]
    rows = [words[start : start + SIZE] for start in range(0, len(words), SIZE)]
    groups = [rows[start : start + ROUNDS] for start in range(0, len(rows), ROUNDS)]
    firsts = rows[::ROUNDS]

    def case(name: str, wanted: list[int], use: str = "out", state_words: int = 0) -> Case:
        buffers = [Buffer("in", pack(words)), Buffer(use, bytes(4 * len(wanted)))]
        buffers += [Buffer("inout", bytes(4 * state_words))] * (state_words > 0)
        options = [f"--kernel={name}", f"--groups={GROUPS}", f"--group-size={SIZE}"]
        return Case(name, options, {8 * i: it for i, it in enumerate(buffers)}, pack(wanted))

    def mirror_and_add(before: list[int], row: list[int]) -> list[int]:
        return add(before[::-1], row)

    def mirrored_sums(its_rows: list[list[int]]) -> list[list[int]]:
        return list(itertools.accumulate(its_rows, mirror_and_add))

    width = ROUNDS * TILE
    bins = [word % SIZE for word in words]
    locked = [sum(sum(group[index][::64]) for group in groups) for index in range(ROUNDS)]
    yield case("reduction", [sum(itertools.chain(*group)) for group in groups])
    yield case("scan", [total for row in firsts for total in itertools.accumulate(row)])
    yield case("histogram", [bins.count(value) for value in range(SIZE)], "inout")
    yield case("transpose", [word for column in range(width) for word in words[column::width]])
    yield case("exchange", [word for group in groups for word in mirrored_sums(group)[-1][::-1]])
    yield case("handover", list(itertools.chain(*mirrored_sums(firsts))), state_words=GROUPS)
    yield case("last_block", [sum(itertools.chain(*firsts))], state_words=1 + GROUPS)
    yield case("spin_lock", locked, "inout", state_words=1)


def build(target: str, level: str, work: Path) -> Path:
    processor, *modes = target.split("+")
    flags = [*target_flags(processor), *(f"-m{mode}" for mode in modes), f"-O{level}", *SIZE_FLAGS]
    code = work / "cooperative.o"
    subprocess.run(["clang-22", *flags, "-c", str(SOURCE), "-o", str(code)], check=True)
    return code


def failure_of(tool: str, code: Path, case: Case, seeds: int) -> str:
    for seed in [None, *range(seeds)]:
        options = [] if seed is None else [f"--adverse={seed}"]
        outcome = case.run(tool, code, *options)
        run = " ".join(options) or "the checked run"
        if outcome.findings:
            return f"{run} reports {json.dumps(outcome.findings[0])}"
        if outcome.result != case.wanted:
            return f"{run} gives wrong numbers"
    return ""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--levels", default="2,0", help="of optimisation, such as 2,0")
    parser.add_argument("--seeds", type=int, default=SEEDS, help="how many, for --adverse")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    options = parser.parse_intermixed_args()
    total = right = 0
    for target, level in itertools.product(options.targets, options.levels.split(",")):
        with tempfile.TemporaryDirectory() as work:
            code = build(target, level, Path(work))
            for case in cases():
                failure = failure_of(options.tool, code, case, options.seeds)
                if failure:
                    print(f"{case.name} on {target} at -O{level}: {failure}", flush=True)
                total += 1
                right += not failure
    print(f"{right} of {total} kernels are right, draw no finding and hold under --adverse")
    return 0 if right == total else 1


if __name__ == "__main__":
    sys.exit(main())
