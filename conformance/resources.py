"""Compares the registers that `info` finds in use with LLVM's own counts, function by function.

LLVM also counts the registers of a return value, even if no instruction names them. So a function
that only hands its arguments back differs, and no other may.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from conformance import corpus

COUNTS = ("num_vgpr", "num_agpr", "numbered_sgpr")
WORK = re.compile(r"^\t(?!s_wait|s_set_?pc)\w", re.M)


def counts_of_llvm(binary: Path) -> dict[str, int]:
    rows = (line.split() for line in corpus.run("llvm-nm-22", binary).splitlines())
    return {row[2]: int(row[0], 16) for row in rows if row[1:2] == ["a"] and len(row) == 3}


def identity_functions(text: str) -> set[str]:
    """Those that do nothing but wait and return."""
    bodies = re.findall(r"\.type\s+(\S+),@function\n(.*?)^\.Lfunc_end", text, re.S | re.M)
    return {name for name, body in bodies if not WORK.search(body)}


def compare(tool: str, source: Path, binary: Path, tally: Counter[str]) -> None:
    # The symbols of internal functions are temporary, and -save-temp-labels keeps them.
    flags = [*corpus.flags_of(source), "-filetype=obj", "-save-temp-labels"]
    corpus.run("llvm-mc-22", *flags, source, "-o", binary)
    theirs = counts_of_llvm(binary)
    identities = identity_functions(source.read_text())
    (code,) = json.loads(corpus.run(tool, "info", "--json", "--functions", binary))["code_objects"]
    for function in code["kernels"]:
        name = function["name"]
        prefix = next((p for p in (name, f".L{name}") if f"{p}.num_vgpr" in theirs), None)
        if prefix is None:
            continue
        pairs = {key: (function["used"][key], theirs[f"{prefix}.{key}"]) for key in COUNTS}
        if all(ours == llvm for ours, llvm in pairs.values()):
            tally["equal"] += 1
        elif name in identities and all(ours <= llvm for ours, llvm in pairs.values()):
            tally["lower, returning their arguments untouched"] += 1
        else:
            tally["unexplained"] += 1
            print(f"{source.name}: {name}: (ours, LLVM's) {pairs}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--corpus", type=Path, default=corpus.DEFAULT)
    args = parser.parse_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        for source in sorted(args.corpus.glob("sources/*")):
            if ".num_vgpr" in source.read_text():
                compare(args.tool, source, Path(work) / "object", tally)
    print(f"{tally.total()} functions: " + "; ".join(f"{n} {kind}" for kind, n in tally.items()))
    return 0 if tally["equal"] and not tally["unexplained"] else 1


if __name__ == "__main__":
    sys.exit(main())
