"""Times `as --batch` on two cores beside one, in turns, and checks that the outputs agree.

Two processes that share nothing show what the machine itself allows at the moment.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FLOOR = 1.7
ROOT = Path(__file__).resolve().parent.parent


def write_sources(folder: Path, count: int) -> None:
    """Of every ten, nine are the example kernel, and one has 3,000 instructions from macros."""
    small = (ROOT / "examples/saxpy_plain.s").read_text()
    tiles = (ROOT / "conformance/programs/macro_tiles.s").read_text()
    large = tiles.replace(".rept 64\n  kernel", ".rept 1\n  kernel")
    for index in range(count):
        text = large if index % 10 == 0 else small
        (folder / f"k{index}.s").write_text(text.replace("saxpy", f"saxpy{index}"))
    names = [f"k{index}.s" for index in range(count)]
    for name, part in ("all", names), ("front", names[: count // 2]), ("back", names[count // 2 :]):
        (folder / name).write_text("\n".join(part))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(tool: Path, work: Path, shares: dict[str, list[int]]) -> tuple[float, float]:
    """Runs a process for each list of files, on its cores. Returns wall and processor seconds."""
    outputs = {files: f"{files}.{len(cores)}" for files, cores in shares.items()}
    for output in outputs.values():
        shutil.rmtree(work / output, ignore_errors=True)
    start, cpu = time.perf_counter(), cpu_seconds()
    processes = []
    for files, cores in shares.items():
        os.sched_setaffinity(0, cores)
        command = [str(tool), "as", "--batch", "-mcpu=gfx90a", f"@{files}", "-o", outputs[files]]
        processes.append(subprocess.Popen(command, cwd=work))
    if {process.wait() for process in processes} != {0}:
        sys.exit("the batch failed")
    return time.perf_counter() - start, cpu_seconds() - cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--folder", type=Path, help="where to work; default: the temporary folder")
    args = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("this needs two cores")
    ways = {
        "one core": {"all": cores[:1]},
        "two cores": {"all": cores},
        "two processes": {"front": cores[:1], "back": cores[1:]},
    }
    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        work, tool = Path(scratch), args.tool.resolve()
        write_sources(work, args.files)
        runs = [{way: build(tool, work, ways[way]) for way in ways} for _ in range(args.runs)]
        same = subprocess.run(["diff", "-rq", "all.1", "all.2"], cwd=work).returncode == 0
    ratios = {way: statistics.median(r["one core"][0] / r[way][0] for r in runs) for way in ways}
    for way, ratio in ratios.items():
        wall, cpu = (statistics.median(run[way][i] for run in runs) for i in (0, 1))
        print(f"{way:14} {wall:.3f} s, with {cpu:.3f} s of processor time   {ratio:.2f}x")
    print(f"{args.files} files: {ratios['two cores']:.2f}x on two cores (floor {FLOOR})")
    return 0 if same and ratios["two cores"] >= FLOOR else 1


if __name__ == "__main__":
    sys.exit(main())
