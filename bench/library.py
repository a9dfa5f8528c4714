"""Times `info --json` on a whole library beside the LLVM tools that give the same facts.

It also checks that the two agree. Unlike bench.speed, it leaves every core to both.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from conformance import corpus

FLOOR = 5
KEYS = (
    "name",
    "sgpr_count",
    "vgpr_count",
    "group_segment_fixed_size",
    "private_segment_fixed_size",
)

Facts = Counter[tuple[str, ...]]


def with_wavesmith(tool: str, library: Path) -> tuple[float, int, Facts]:
    start = time.perf_counter()
    text = corpus.run(tool, "info", "--json", library)
    seconds = time.perf_counter() - start
    objects = json.loads(text)["code_objects"]
    kernels = [kernel for code in objects for kernel in code["kernels"]]
    return seconds, len(objects), Counter(tuple(str(k[key]) for key in KEYS) for k in kernels)


def with_llvm(library: Path) -> tuple[float, int, Facts]:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "library").symlink_to(library.resolve())  # The members are written beside it.
        start = time.perf_counter()
        corpus.run("llvm-objdump-22", "--offloading", "library", cwd=work)
        members = sorted(work.glob("library.*gfx*"))
        text = corpus.run("llvm-readelf-22", "--notes", *members)
        seconds = time.perf_counter() - start
    columns = [re.findall(rf"^  [ -] \.{key}: +(\S+)$", text, re.M) for key in KEYS]
    return seconds, len(members), Counter(zip(*columns, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("library", nargs="?", type=Path, help="default: the corpus's largest")
    args = parser.parse_args()
    library = args.library or max(
        corpus.DEFAULT.glob("libraries/*"), key=lambda p: p.stat().st_size
    )
    theirs, their_objects, their_facts = with_llvm(library)
    ours, objects, facts = with_wavesmith(args.tool, library)
    agree = (objects, facts) == (their_objects, their_facts)
    print(f"{library.name}: {objects} code objects, {facts.total()} kernels")
    print(f"info {ours:.2f} s   LLVM {theirs:.2f} s   {theirs / ours:.1f}x (floor {FLOOR})")
    if not agree:
        print(f"LLVM differs: {their_objects} code objects, {list(their_facts - facts)[:1]}")
    return 0 if agree and theirs / ours >= FLOOR else 1


if __name__ == "__main__":
    sys.exit(main())
