"""Runs seeded programs with named registers, and again with a register of its own for every name.

The programs have divergent branches and loops, tuples, loads, cross-lane reads, halves, dual and
matrix instructions, and calls. Both forms must give the same bytes, and the named one must draw no
finding from `check` or `run`, nor change under --adverse.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

TARGETS = ["gfx900", "gfx908", "gfx90a", "gfx942", "gfx1010", "gfx1030/64"]
TARGETS += ["gfx1100", "gfx1100/64", "gfx1201", "gfx1201/64", "gfx1250"]
GROUP_SIZE, SLOTS = 128, 16
OWN_REGISTERS = {"v": range(4, 250), "s": range(16, 100), "a": range(250)}
NAME = re.compile(r"\b([vsa]_\d+)(?:\[(\d+)(?::(\d+))?\])?")
MATRIX = {"gfx908": "v_mfma_i32_4x4x4i8", "gfx90a": "v_mfma_i32_4x4x4i8"}
MATRIX |= {"gfx942": "v_mfma_i32_4x4x4_16b_i8"}

# It changes as many registers as the convention lets it.
CALLEE = """
.function scramble, c, waits=auto
  .vgpr product
  v_mul_lo_u32 product, v0, v0
  .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24
    v_mov_b32 v\\n, 0
    s_mov_b32 s[\\n+4], 0
  .endr
  v_xor_b32 v0, 77, product
  return
.end_function
"""


class OutOfRegistersError(Exception):
    pass


class Program:
    """`known` holds the elements that every active lane has written, and `whole` every lane."""

    def __init__(self, seed: int, target: str) -> None:
        self.rng = random.Random(seed)
        self.processor = target.partition("/")[0]
        self.generation = int(self.processor[3:-2])
        self.is_wave64 = self.generation == 9 or "/" in target
        self.bits, self.exec = ("b64", "exec") if self.is_wave64 else ("b32", "exec_lo")
        self.named: list[str] = []
        self.plain: list[str] = []
        self.tuples: dict[str, range] = {}
        self.free = {file: numbers.start for file, numbers in OWN_REGISTERS.items()}
        self.known: set[str] = set()
        self.whole: set[str] = set()
        self.depth = 0
        self.serial = itertools.count()
        self.has_calls = self.rng.random() < 0.25
        self.write_body()

    def emit(self, *lines: str, plain: str | None = None) -> None:
        self.named += lines
        self.plain += lines if plain is None else [plain]

    def fresh(self, file: str = "v", size: int = 1) -> str:
        first = self.free[file] + -self.free[file] % min(size, 4)
        if first + size > OWN_REGISTERS[file].stop:
            raise OutOfRegistersError
        self.free[file] = first + size
        name = f"{file}_{len(self.tuples)}"
        self.tuples[name] = range(first, first + size)
        return name

    def define(self, name: str) -> str:
        size = len(self.tuples.get(name, [0]))
        elements = {name} if size == 1 else {f"{name}[{index}]" for index in range(size)}
        self.known |= elements
        if self.depth == 0:
            self.whole |= elements
        return name

    def value(self, file: str = "v", among: set[str] | None = None) -> str:
        """Mostly a recent one, so that most values die young and their registers are reused."""
        choices = [each for each in (among or self.known) if each[0] == file]
        choices.sort(key=lambda each: (-int(each[2:].partition("[")[0]), each))
        return choices[int(self.rng.expovariate(0.2)) % len(choices)]

    def result(self, file: str = "v") -> str:
        return self.value(file) if self.rng.random() < 0.4 else self.define(self.fresh(file))

    def mask(self) -> str:
        return self.fresh("s", 2 if self.is_wave64 else 1)

    def label(self) -> str:
        return f".L{next(self.serial)}"

    def arithmetic(self) -> None:
        sources = f"{self.value()}, {self.value()}, {self.value(self.rng.choice('vs'))}"
        operation = self.rng.choice(["v_add3_u32", "v_xad_u32", "v_mad_u32_u24"])
        self.emit(f"{operation} {self.result()}, {sources}")

    def scalar_arithmetic(self) -> None:
        sources = f"{self.value('s')}, {self.value('s')}"
        self.emit(f"s_add_u32 {self.result('s')}, {sources}")

    def wide_product(self) -> None:
        sources, pair = f"{self.value()}, {self.value()}", self.fresh("v", 2)
        carry = "vcc" if self.is_wave64 else "vcc_lo"
        self.emit(f"v_mad_u64_u32 {pair}, {carry}, {sources}, 1")
        self.emit(f"v_lshlrev_b64 {pair}, {self.value()}, {pair}")
        self.define(pair)

    def address(self) -> str:
        address = self.fresh()
        self.emit(f"v_and_b32 {address}, 0x1f0, {self.value()}")
        return address

    def load(self) -> None:
        address, size = self.address(), self.rng.choice([1, 2, 4])
        width = f"x{size}" if size > 1 else ""
        self.emit(
            f"global_load_dword{width} {self.define(self.fresh('v', size))}, {address}, table"
        )

    def load_half(self) -> None:
        address = self.address()
        self.emit(f"global_load_short_d16_hi {self.value()}, {address}, table")

    def scalar_load(self) -> None:
        pair = self.define(self.fresh("s", 2))
        self.emit(f"s_load_dwordx2 {pair}, table, {8 * self.rng.randrange(32)}")

    def store(self) -> None:
        offset = 4 * self.rng.randrange(1, SLOTS)
        self.emit(f"global_store_dword v_0, {self.value()}, results offset:{offset}")

    def through_lds(self) -> None:
        self.emit(f"ds_write_b32 v_0, {self.value()}", f"ds_read_b32 {self.result()}, v_0")

    def add_to_sum(self) -> None:
        self.emit(f"v_mad_u32_u24 v_1, v_1, 31, {self.value()}")

    def read_lane(self) -> None:
        source = self.value(among=self.whole)
        self.emit(f"v_readlane_b32 {self.result('s')}, {source}, {self.rng.randrange(32)}")

    def write_lane(self) -> None:
        lane = self.rng.randrange(32)
        self.emit(f"v_writelane_b32 {self.value(among=self.whole)}, {self.value('s')}, {lane}")

    def shift_lanes(self) -> None:
        inactive = " fi:1" if self.generation >= 10 and self.rng.random() < 0.5 else ""
        source = self.value(among=self.whole)
        self.emit(f"v_mov_b32 {self.value()}, {source} row_shr:1{inactive}")

    def in_all_lanes(self) -> None:
        saved, source, result = self.mask(), self.value(among=self.whole), self.fresh()
        self.emit(f"s_or_saveexec_{self.bits} {saved}, -1", f"v_not_b32 {result}, {source}")
        self.emit(f"s_mov_{self.bits} {self.exec}, {saved}")
        self.whole.add(self.define(result))

    def cross_lanes_after_partial_write(self) -> None:
        """Nothing else keeps the old value alive, in the lanes that are off."""
        old, crossed, saved = self.fresh(), self.fresh("s"), self.mask()
        self.emit(f"v_not_b32 {old}, {self.value(among=self.whole)}")
        self.block(2)
        self.emit(f"s_and_saveexec_{self.bits} {saved}, 0x55", f"v_mov_b32 {old}, 0")
        self.emit(f"v_readlane_b32 {crossed}, {old}, 1", f"s_mov_{self.bits} {self.exec}, {saved}")
        self.emit(f"v_xor_b32 v_1, {crossed}, v_1")

    def dual(self) -> None:
        first, second = self.value(), self.value()
        if first != second:
            x, y = (f"mov_b32 {self.define(self.fresh())}, {it}" for it in (first, second))
            self.emit(f"v_dual_{x} :: v_dual_{y}", plain=f"v_{x}\nv_{y}")

    def halves(self) -> None:
        result, first, second = self.fresh(), self.value(), self.value()
        self.emit(f"v_mov_b16 {result}.h, {first}.l")
        self.arithmetic()
        self.emit(f"v_mov_b16 {self.define(result)}.l, {second}.h")

    def matrix(self) -> None:
        if self.depth == 0:
            sums, product = self.fresh("a", 4), MATRIX[self.processor]
            self.emit(*(f"v_accvgpr_write_b32 {sums}[{i}], {self.value()}" for i in range(4)))
            for _ in range(2):
                self.emit(f"{product} {sums}, {self.value()}, {self.value()}, {sums}")
            self.emit(f"v_accvgpr_read_b32 {self.result()}, {sums}[{self.rng.randrange(4)}]")

    def call(self) -> None:
        source, result = self.value(), self.result()
        inlined = f"v_mul_lo_u32 {result}, {source}, {source}\nv_xor_b32 {result}, 77, {result}"
        self.emit(f"v_mov_b32 v0, {source}", "call scramble", plain="")
        self.emit(f"v_mov_b32 {result}, v0", plain=inlined)

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """Code that a lane, or the whole wave, may skip."""
        known, whole = set(self.known), set(self.whole)
        self.depth += 1
        yield
        self.depth -= 1
        self.known, self.whole = known, whole

    def arm(self, result: str) -> None:
        end = self.label()
        self.emit(*[f"s_cbranch_execz {end}"] * self.rng.randrange(2))
        with self.perhaps():
            self.block(2)
            self.emit(f"v_not_b32 {result}, {self.value()}")
            self.block(2)
        self.emit(f"{end}:")

    def branch(self) -> None:
        saved, taken, result = self.mask(), self.mask(), self.fresh()
        sources = f"{self.value()}, {self.value()}"
        if self.rng.random() < 0.5:
            self.emit(f"v_cmp_lt_i32 {taken}, {sources}")
            self.emit(f"s_and_saveexec_{self.bits} {saved}, {taken}")
        else:
            self.emit(f"s_mov_{self.bits} {saved}, {self.exec}")
            self.emit(f"v_cmpx_lt_i32 {'vcc, ' * (self.generation == 9)}{sources}")
        self.arm(result)
        has_else = self.rng.random() < 0.6
        if has_else:
            self.emit(f"s_andn2_{self.bits} {self.exec}, {saved}, {self.exec}")
            self.arm(result)
            self.define(result)
        restore = self.rng.choice(["mov_{0} {1}, {2}", "or_{0} {1}, {1}, {2}"])
        self.emit("s_" + restore.format(self.bits, self.exec, saved))

    def loop(self) -> None:
        saved, goes_on, count, last = self.mask(), self.mask(), self.fresh(), self.fresh()
        start = self.label()
        self.emit(f"v_and_b32 {count}, 3, {self.value()}")
        self.emit(f"s_mov_{self.bits} {saved}, {self.exec}", f"{start}:")
        with self.perhaps():
            self.block(2)
            self.emit(f"v_xor_b32 {last}, {count}, {self.value()}")
            self.block(2)
        self.emit(f"v_cmp_ne_u32 {goes_on}, 0, {count}", f"v_lshrrev_b32 {count}, 1, {count}")
        self.emit(f"s_and_{self.bits} {self.exec}, {self.exec}, {goes_on}")
        self.emit(f"s_cbranch_execnz {start}", f"s_mov_{self.bits} {self.exec}, {saved}")
        self.define(last)

    def uniform_loop(self) -> None:
        count, start, end = self.fresh("s"), self.label(), self.label()
        self.emit(f"s_and_b32 {count}, 3, {self.value('s')}", f"{start}:")
        self.emit(f"s_sub_u32 {count}, {count}, 1", f"s_cbranch_scc1 {end}")
        with self.perhaps():
            self.block(4)
        self.emit(f"s_branch {start}", f"{end}:")

    def statements(self) -> list[Callable[[], None]]:
        kinds = [self.arithmetic, self.add_to_sum, self.load] * 3
        kinds += [self.scalar_arithmetic, self.wide_product, self.load_half, self.scalar_load]
        kinds += [self.store, self.through_lds, self.read_lane, self.write_lane]
        kinds += [self.shift_lanes, self.in_all_lanes]
        kinds += [self.branch, self.branch, self.loop, self.uniform_loop] * (self.depth < 3)
        kinds += [self.cross_lanes_after_partial_write] * (self.depth == 0)
        kinds += [self.halves] * (self.generation >= 11)
        kinds += [self.dual] * (self.generation >= 11 and not self.is_wave64)
        return kinds + [self.matrix] * (self.processor in MATRIX) + [self.call] * self.has_calls

    def block(self, length: int) -> None:
        for _ in range(length):
            self.rng.choice(self.statements())()

    def write_body(self) -> None:
        """v_0 is the offset of this work-item's results, and v_1 the first of them."""
        self.emit(f"v_mul_u32_u24 {self.fresh()}, {4 * SLOTS}, item_id_x")
        self.emit(f"v_mov_b32 {self.fresh()}, 0", f"s_mov_b32 {self.define(self.fresh('s'))}, 5")
        self.emit(f"global_load_dwordx4 {self.define(self.fresh('v', 4))}, v_0, table")
        for _ in range(40):
            lengths = len(self.named), len(self.plain)
            known = set(self.known)
            try:
                self.block(1)
            except OutOfRegistersError:
                del self.named[lengths[0] :], self.plain[lengths[1] :]
                self.known = known
                break
        for _ in range(6):
            self.add_to_sum()
        self.emit("global_store_dword v_0, v_1, results")

    def with_names(self) -> str:
        """On gfx12.5 a long-lived tuple pushes the names beyond v255."""
        lines = [
            f".{name[0]}gpr {name}" + f"[{len(span)}]" * (len(span) > 1)
            for name, span in self.tuples.items()
        ] + self.named
        if self.processor == "gfx1250" and not self.has_calls:
            each = [".rept 248", "{} ballast[\\+], {}", ".endr"]
            lines = [".vgpr ballast[248]", "\n".join(each).format("v_mov_b32", 0), *lines]
            lines.append("\n".join(each).format("v_cmp_eq_u32 vcc_lo,", 0))
        return kernel(lines) + CALLEE

    def with_numbers(self) -> str:
        def own(match: re.Match[str]) -> str:
            span = self.tuples[match[1]]
            first, last = match[2] or 0, match[3] or match[2] or -1
            return f"{match[1][0]}[{span[int(first)]}:{span[int(last)]}]"

        return kernel([NAME.sub(own, line) for line in self.plain])


def kernel(body: list[str]) -> str:
    heading = [f".function random, kernel, group_size={GROUP_SIZE}, waits=auto"]
    heading += [".argument table, buffer", ".argument results, buffer"]
    heading += [f".lds slots, {4 * SLOTS * GROUP_SIZE}"]
    return "\n".join([*heading, *body, "return", ".end_function\n"])


def failure_of(tool: str, seed: int, target: str, work: Path) -> str:
    program = Program(seed, target)
    (work / "named.s").write_text(program.with_names())
    (work / "numbered.s").write_text(program.with_numbers())
    size = 4 * SLOTS * GROUP_SIZE
    (work / "table").write_bytes(random.Random(seed).randbytes(size))
    flags = [f"-mcpu={program.processor}", *["-mattr=+wavefrontsize64"] * ("/" in target)]
    flags += ["-mattr=+real-true16"] * (program.generation >= 11)
    launch = ["--groups=1", f"--group-size={GROUP_SIZE}", "--jobs=1", "in:table", "inout:results"]
    results = set()
    for command in (
        ["run", "numbered.s", *launch],
        ["run", "named.s", *launch],
        ["run", "named.s", *launch, f"--adverse={seed}"],
        ["check", "named.s", "-Werror"],
    ):
        (work / "results").write_bytes(bytes(size))
        done = subprocess.run([tool, *command, *flags], cwd=work, capture_output=True, text=True)
        if done.returncode or done.stderr:
            return f"{' '.join(command[:2])}: {(done.stdout + done.stderr)[:600]}"
        if command[0] == "run":
            results.add((work / "results").read_bytes())
    return "" if len(results) == 1 else "the results differ"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="a folder for the last program's files")
    options = parser.parse_intermixed_args()
    seeds = range(options.seed, options.seed + options.count)
    wrong = 0
    with tempfile.TemporaryDirectory() as work:
        for seed, target in itertools.product(seeds, options.targets):
            if failure := failure_of(options.tool, seed, target, options.keep or Path(work)):
                print(f"seed {seed} on {target}: {failure}", flush=True)
                wrong += 1
    total = len(seeds) * len(options.targets)
    print(f"{total - wrong} of {total} programs agree with their numbered form, with no finding")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
