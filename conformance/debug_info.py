"""Compares debug information with LLVM 22's on random sources.

Each must give llvm-mc's object, and so must the text that `mc` prints for it.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from conformance import corpus
from conformance.elf import Elf, difference

Source = tuple[list[str], list[str]]  # flags and lines

DIRECTORIES = ["/src", "/src/lib", "/usr/include", "rel", ""]
REGISTERS = ["3", "63", "64", "2600", "s0", "s70", "v5", "v[9]", "pc", "exec", "exec_lo"]
SECTIONS = [".text", '.section .text.b,"ax",@progbits', '.section .text.c,"ax",@progbits']


def code(rng: random.Random) -> str:
    """Something that takes room, in amounts around the limits of each short encoding."""
    words = rng.choice([1, 2, 15, 16, 17, 18, 33, 34, 35, 63, 64, 255, 256, 65536])
    return rng.choice(
        ["s_nop 0"] * 5
        + ["v_mov_b32 v0, 0x12345", ".long 0", ".p2align 4", ".fill 2,4,0", f".zero {4 * words}"]
    )


def file_line(rng: random.Random, number: int, checksums: bool) -> str:
    name = rng.choice(["", "a/", "/src/b/", "/", "c//"]) + f"f{number}.c"
    directory = rng.choice(["", f'"{rng.choice(DIRECTORIES)}" '])
    checksum = f" md5 0x{rng.getrandbits(128):032x}" if checksums else ""
    contents = rng.choice([""] * 8 + [' source "int x;\\n"', ' source ""'])
    return f'.file {number} {directory}"{name}"{checksum}{contents}'


def with_lines(rng: random.Random) -> Source:
    numbers = range(rng.randrange(2), rng.randint(2, 5))
    checksums = rng.random() < 0.5
    lines = [file_line(rng, number, checksums) for number in numbers]
    options = ["is_stmt 0", "is_stmt 1", "prologue_end", "epilogue_begin", "basic_block", "isa 2"]
    line = 1
    for i in range(40):
        line = max(0, line + rng.choice([0, 0, 1, -5, -6, 8, 9, 300, -200, rng.randint(-7, 10)]))
        chosen = rng.sample([*options, f"discriminator {rng.randrange(300)}"], rng.randrange(3))
        loc = f".loc {rng.choice(numbers)} {line} {rng.randrange(200)} {' '.join(chosen)}"
        lines += rng.choices(
            [loc, code(rng), code(rng), rng.choice(SECTIONS)], [20, 12, 12, 1], k=3
        )
        if rng.random() < 0.05:
            lines.append(f".loc_label table{i}")
    return [], lines


def frame_step(rng: random.Random) -> str:
    register, other = rng.choices(REGISTERS, k=2)
    offset = 4 * rng.randint(-40, 300)
    return rng.choice(
        [f"{name} {register}, {offset}" for name in ("offset", "rel_offset", "val_offset")]
        + [f"{name} {register}" for name in ("restore", "undefined", "same_value")]
        + [f"def_cfa {register}, {offset}", f"def_cfa_register {register}"]
        + [f"def_cfa_offset {offset}", f"adjust_cfa_offset {offset}"]
        + [f"llvm_def_aspace_cfa {register}, {offset}, 6", f"register {register}, {other}"]
        + ["remember_state", "restore_state", "escape 15, 3, 0x90", "window_save", "signal_frame"]
        + [f"personality {rng.choice([0, 3, 0x9B, 0x1C])}, {rng.choice('pq')}"]
        + [f"lsda {rng.choice([3, 4, 0x1B])}, table"]
    )


def with_frames(rng: random.Random) -> Source:
    sections = rng.choice([".debug_frame", ".eh_frame", ".eh_frame, .debug_frame"])
    lines = [f".cfi_sections {sections}"]
    for _ in range(rng.randint(1, 5)):
        lines += [rng.choice(SECTIONS), rng.choice([".cfi_startproc", ".cfi_startproc simple"])]
        if ".eh_frame" in sections:  # LLVM lets the last frame's offset leak past a new CIE.
            lines.append(".cfi_def_cfa_offset 8")
        lines += [rng.choice([code(rng), f".cfi_{frame_step(rng)}"]) for _ in range(12)]
        lines.append(".cfi_endproc")
    return [], lines


def hand_written(rng: random.Random) -> Source:
    lines = [".macro twice", "s_nop 1", "s_nop 2", ".endm", "s_nop 0"]
    sections = SECTIONS[: rng.randint(1, 3)]
    for i in range(30):
        label = rng.choice(["name", "_name", ".Lname"]) + f"{i}:"
        others = ["twice", "", ".rept 2\ntwice\n.endr", rng.choice(sections)]
        lines.append(rng.choice([code(rng), code(rng), label, rng.choice(others)]))
    return ["-g"], lines


def compare(tool: str, source: Source, version: int, flags: list[str], work: Path) -> str | None:
    target = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx906", f"-dwarf-version={version}"]
    given = [*target, *flags, *source[0], "in.s"]
    (work / "in.s").write_text("\n".join(source[1]) + "\n")
    corpus.run("llvm-mc-22", "--no-warn", *given, "-filetype=obj", "-o", "want.o", cwd=work)
    corpus.run(tool, "mc", *given, "-filetype=obj", "-o", "direct.o", cwd=work)
    corpus.run(tool, "mc", *given, "-o", "text.s", cwd=work)
    again = target if source[0] else target + flags  # -g writes its paths already mapped.
    corpus.run(tool, "mc", *again, "text.s", "-filetype=obj", "-o", "text.o", cwd=work)
    for name in ("direct.o", "text.o"):
        if fault := difference(Elf(work / "want.o"), Elf(work / name), loaded_only=False):
            return f"{name}: {fault}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("--seed", default="public")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--show", action="store_true", help="print the sources that differ")
    args = parser.parse_args()
    os.environ["DEBUG_PRODUCER"] = "wavesmith"  # llvm-mc then records our name for its own.
    agree = 0
    for index in range(args.count):
        rng = random.Random(f"{args.seed} {index}")
        source = (with_lines, with_frames, hand_written)[index % 3](rng)
        paths = ["-fdebug-compilation-dir=/src/build", "-fdebug-prefix-map=/src=/mapped"]
        flags = rng.sample(paths, rng.randrange(3))
        with tempfile.TemporaryDirectory() as work:
            try:
                fault = compare(
                    str(args.tool.resolve()), source, rng.randint(2, 5), flags, Path(work)
                )
            except subprocess.CalledProcessError as error:
                fault = str(error)
        if fault:
            print(f"source {index}: {fault}", *(source[1] if args.show else []), sep="\n")
        agree += not fault
    print(f"debug information: {agree} of {args.count} sources agree")
    return 0 if agree == args.count else 1


if __name__ == "__main__":
    sys.exit(main())
