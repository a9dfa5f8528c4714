"""Names the registers of clang's kernels, strips their waits and nops, and has them put back.

Each kernel must give the bytes that clang's code gives, with no finding. The registers and waits
are then compared with clang's. It needs the build's python folder on PYTHONPATH.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import wavesmith
from conformance import cooperative, opencl_math, random_kernels
from conformance.webs import Naming

TARGETS = ["gfx906", "gfx942", "gfx1030", "gfx1100/64", "gfx1201"]
PADDING = re.compile(r"s_wait(cnt|_)|s_nop|v_nop|s_delay_alu")
# The extent of an array in registers, and what a callee reads, cannot be told from the code.
NOT_NAMEABLE = re.compile(r"movrel|gpr_idx|s_swappc|s_swap_pc")
COUNTS = re.compile(r"\.(amdhsa_(next_free_.gpr|accum_offset|inst_pref_size)|[vsa]gpr_count:).*")
# Such an offset counts the bytes since the program counter was read, with any waits among them.
READS_PC, FROM_PC = re.compile(r"s_get_?pc"), re.compile(r"rel32@(lo|hi)\+\d+")
COUNTER_LIMIT = re.compile(r"[( ](\d\w*)")
# Before gfx942 and gfx12, a release is only a wait before a plain store. Nothing else shows that it
# is meant, so these kernels keep that wait, as their author would have to write it.
RELEASING, MARKED_RELEASE = ("handover", "spin_lock"), re.compile(r"gfx(94|95|12)")
WITHIN_CLANG = 0.95


@dataclass
class Launch:
    kernel: str
    groups: int
    group_size: int
    buffers: Sequence[bytes]

    def run(self, code: bytes) -> tuple[list[bytearray], int]:
        """The buffers afterwards, and the estimate of cycles."""
        buffers = [bytearray(each) for each in self.buffers]
        profile = wavesmith.profile(
            code, kernel=self.kernel, groups=self.groups, group_size=self.group_size, args=buffers
        )
        return buffers, profile["estimate"]["cycles"]


def compiled(source: str, target: str, *flags: str) -> str:
    command = ["clang-22", *random_kernels.target_flags(target), "-O2", "-w", "-S", *flags]
    return subprocess.check_output([*command, "-", "-o", "-"], input=source, text=True)


def programs(target: str, seeds: int, suites: str) -> Iterator[tuple[str, list[Launch]]]:
    for seed in range(seeds if "random" in suites else 0):
        rng = random.Random(seed)
        text = compiled(random_kernels.program(rng) + random_kernels.KERNEL, target, "-xc")
        groups, size = random_kernels.GROUPS, random_kernels.GROUP_SIZE
        buffers = [
            rng.randbytes(4 * groups * size * random_kernels.WORDS),
            bytes(4 * groups * size),
        ]
        yield text, [Launch("kernel", groups, size, buffers)]
    if "cooperative" in suites:
        text = compiled(cooperative.SOURCE.read_text(), target, "-xc", *cooperative.SIZE_FLAGS)
        yield text, [cooperative_launch(case) for case in cooperative.cases()]
    if "math" in suites:
        text = compiled(opencl_math.kernels(), target, "-xcl", *opencl_math.LIBRARY_FLAGS)
        yield text, list(math_launches())


def cooperative_launch(case: cooperative.Case) -> Launch:
    buffers = [each.data for each in case.arguments.values() if not isinstance(each, str)]
    return Launch(case.name, cooperative.GROUPS, cooperative.SIZE, buffers)


def math_launches() -> Iterator[Launch]:
    for kind, letter in opencl_math.TYPES.items():
        data = opencl_math.arguments_of(letter, random.Random(0))
        for name in opencl_math.BOUNDS:
            yield Launch(f"{name}_{kind}", 8, 64, [data, bytes(len(data) // 2)])


def waits_before_last_store(code: Sequence[wavesmith.ListedInstruction]) -> range:
    store = max(i for i, each in enumerate(code) if "_store" in each.mnemonic)
    first = last = max(i for i in range(store) if code[i].mnemonic.startswith("s_waitcnt"))
    while PADDING.match(code[first - 1].mnemonic):
        first -= 1
    return range(first, last + 1)


def with_names(text: str, kernels: dict[str, list[wavesmith.ListedInstruction]]) -> str:
    lines = [line.partition(";")[0] for line in text.splitlines()]
    for kernel, code in kernels.items():
        naming = Naming(code)
        is_bare = kernel in RELEASING and not MARKED_RELEASE.search(text)
        kept = waits_before_last_store(code) if is_bare else range(0)
        cut_since_pc = 0
        for index, instruction in enumerate(code):
            if instruction.line is None:  # It pads to an alignment.
                continue
            line = instruction.line - 1
            if PADDING.match(instruction.mnemonic) and index not in kept:
                lines[line] = ""
                cut_since_pc += instruction.size
                continue
            if READS_PC.match(instruction.mnemonic):
                cut_since_pc = 0
            lines[line] = FROM_PC.sub(rf"\g<0>-{cut_since_pc}", naming.rename(index, lines[line]))
        lines[line] += "\n.end_function"
        heading = [f".function {kernel}, kernel, waits=auto", *naming.declarations()]
        lines[[each.strip() for each in lines].index(f"{kernel}:")] = "\n".join(heading)
    return without_counts("\n".join(lines), "|".join(kernels))


def without_counts(text: str, names: str) -> str:
    """Drops what `.function` works out, from the descriptors and metadata of these kernels."""
    text = re.sub(rf"\.(size\s+({names}),|set ({names}|amdgpu)\.).*", "", text)
    is_named = re.compile(rf"^\.amdhsa_kernel ({names})\b|\.symbol: +({names})\.kd")
    parts = re.split(r"(?=\.amdhsa_kernel |\n  - )", text)
    return "".join(COUNTS.sub("", part) if is_named.search(part) else part for part in parts)


def by_kernel(code: str | bytes, features: str) -> dict[str, list[wavesmith.ListedInstruction]]:
    kernels: dict[str, list[wavesmith.ListedInstruction]] = {}
    for instruction in wavesmith.instructions(code, features=features):
        kernels.setdefault(instruction.symbol, []).append(instruction)
    return kernels


def padding_of(code: Sequence[wavesmith.ListedInstruction]) -> Counter[str]:
    figures: Counter[str] = Counter()
    for each in code:
        if each.mnemonic == "s_nop":
            figures["wait states of nops"] += int(each.text.split()[1], 0) + 1
        elif each.mnemonic in ("s_wait_alu", "s_waitcnt_depctr", "v_nop"):
            figures["waits for the ALU"] += 1
        elif each.mnemonic == "s_delay_alu":
            figures["s_delay_alu"] += 1
        elif PADDING.match(each.mnemonic):
            limits = [int(limit, 0) for limit in COUNTER_LIMIT.findall(each.text)]
            figures["waits on a counter"] += len(limits)
            figures["of those, for zero"] += limits.count(0)
    return figures


class Comparison:
    def __init__(self) -> None:
        self.clang: Counter[str] = Counter()
        self.named: Counter[str] = Counter()
        self.extra_vgprs: list[int] = []
        self.left_out = self.wrong = 0

    def add(self, target: str, text: str, launches: list[Launch]) -> None:
        features = "+wavefrontsize64" if "/" in target else ""
        listed = by_kernel(text, features)
        kernels = {
            each.kernel: listed[each.kernel]
            for each in launches
            if not any(NOT_NAMEABLE.search(it.mnemonic) for it in listed[each.kernel])
        }
        self.left_out += len(launches) - len(kernels)
        before = wavesmith.assemble(text, features=features)
        after = wavesmith.assemble(with_names(text, kernels), features=features, no_warnings=True)
        relisted = by_kernel(after, features)
        faulty = {each.symbol for each in wavesmith.check(after)}
        for launch in (each for each in launches if each.kernel in kernels):
            label = f"{target} {launch.kernel}"
            self.compare_code(label, kernels[launch.kernel], relisted[launch.kernel])
            if failure := "check" if launch.kernel in faulty else self.run(launch, before, after):
                print(f"{label} fails: {failure}", flush=True)
                self.wrong += 1

    def compare_code(self, label: str, *codes: Sequence[wavesmith.ListedInstruction]) -> None:
        vgprs = []
        for figures, code in zip((self.clang, self.named), codes, strict=True):
            used = {register for each in code for register in each.reads | each.writes}
            vgprs.append(max(int(r[1:]) + 1 for r in used if re.fullmatch(r"v\d+", r)))
            figures.update(padding_of(code) + Counter(VGPRs=vgprs[-1]))
        self.extra_vgprs.append(vgprs[1] - vgprs[0])
        if vgprs[1] > vgprs[0]:
            print(f"{label}: {vgprs[1]} VGPRs for clang's {vgprs[0]}", flush=True)

    def run(self, launch: Launch, before: bytes, after: bytes) -> str:
        wanted, cycles = launch.run(before)
        self.clang["estimated cycles"] += cycles
        try:
            got, cycles = launch.run(after)
        except wavesmith.RunError as error:
            return str(error)
        self.named["estimated cycles"] += cycles
        return "" if got == wanted else "the results differ"

    def report(self) -> bool:
        total = len(self.extra_vgprs)
        within = sum(extra <= 0 for extra in self.extra_vgprs)
        print(f"{total - self.wrong} of {total} kernels give clang's results, with no finding")
        print(f"{self.left_out} more index registers or call, and are left out")
        print(f"{within} use no more VGPRs than clang, and", end=" ")
        print(f"{sum(extra < 0 for extra in self.extra_vgprs)} fewer;", end=" ")
        print(f"from {min(self.extra_vgprs):+} to {max(self.extra_vgprs):+}")
        print(f"{'':22}{'clang':>10}{'named':>10}")
        for figure in sorted(self.clang | self.named):
            print(f"{figure:22}{self.clang[figure]:10}{self.named[figure]:10}")
        waits = ("waits on a counter", "of those, for zero")
        no_stronger = all(self.named[figure] <= self.clang[figure] for figure in waits)
        return not self.wrong and within >= WITHIN_CLANG * total and no_stronger


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--seeds", type=int, default=20, help="random kernels for each target")
    parser.add_argument("--suites", default="random,cooperative,math")
    options = parser.parse_intermixed_args()
    comparison = Comparison()
    for target in options.targets:
        for text, launches in programs(target, options.seeds, options.suites):
            comparison.add(target, text, launches)
    return 0 if comparison.report() else 1


if __name__ == "__main__":
    sys.exit(main())
