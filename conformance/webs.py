"""Rewrites a compiled kernel with a name for each web of definitions and uses.

A web is the writes of one register that reach a common read, with all the reads that they reach.
Webs that stand side by side in an operand make a tuple. What the hardware puts in registers at
entry keeps its number.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavesmith import ListedInstruction

REGISTERS = re.compile(r"(?<![\w.@])([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])")
# These keep part of the old value: a half, or some lanes.
PARTIAL_WRITE = re.compile(r"_d16|_sdwa|_dpp|writelane|permlane|mix(lo|hi)|op_sel:|^\S+ v\d+\.[lh]")
ENTRY_REGISTERS = {"v": 3, "s": 18, "a": 0}
DECLARATIONS = {"v": ".vgpr", "s": ".sgpr", "a": ".agpr"}
ENTRY = -1


class Register(NamedTuple):
    file: str
    number: int


class Mention(NamedTuple):
    """A register as one instruction reads it, or as it writes it."""

    register: Register
    instruction: int
    is_write: bool


def registers_of(text: str) -> list[Register]:
    match = REGISTERS.match(text)
    if not match:
        return []
    file, single, first, last = match.groups()
    return [Register(file, n) for n in range(int(single or first), int(single or last) + 1)]


class Partition:
    def __init__(self) -> None:
        self.parents: dict[Mention, Mention] = {}

    def find(self, member: Mention) -> Mention:
        while (parent := self.parents.setdefault(member, member)) != member:
            self.parents[member] = member = self.parents[parent]
        return member

    def join(self, first: Mention, second: Mention) -> None:
        self.parents[self.find(first)] = self.find(second)


class Webs:
    def __init__(self, code: Sequence[ListedInstruction]) -> None:
        self.code = code
        self.partition = Partition()
        self.reads = [self.named_by(each, written=False) for each in code]
        self.writes = [self.named_by(each, written=True) for each in code]
        self.predecessors: dict[int, list[int]] = defaultdict(list, {0: [ENTRY]})
        indexes = {each.offset: index for index, each in enumerate(code)}
        for index, each in enumerate(code):
            if each.target is not None:
                self.predecessors[indexes[each.target]].append(index)
            if each.mnemonic not in ("s_branch", "s_endpgm"):
                self.predecessors[index + 1].append(index)
        self.join_webs("s")
        self.add_paths_of_inactive_lanes()
        self.join_webs("va")
        self.join_operands()

    @staticmethod
    def named_by(instruction: ListedInstruction, written: bool) -> set[Register]:
        is_partial = PARTIAL_WRITE.search(instruction.text)
        return {
            register
            for each in instruction.operands
            if (each.is_written if written else each.is_read or (each.is_written and is_partial))
            for register in registers_of(each.registers)
        }

    def join_webs(self, files: str) -> None:
        """Walks back from each read. A value that passes an instruction counts as read by it."""
        pending = [(r, i) for i, reads in enumerate(self.reads) for r in reads if r.file in files]
        seen = set(pending)
        while pending:
            register, index = pending.pop()
            for before in self.predecessors[index]:
                if before == ENTRY and register.number >= ENTRY_REGISTERS[register.file]:
                    continue
                ends = before == ENTRY or register in self.writes[before]
                earlier = Mention(register, before, ends)
                self.partition.join(Mention(register, index, False), earlier)
                if not ends and (register, before) not in seen:
                    seen.add((register, before))
                    pending.append((register, before))

    def add_paths_of_inactive_lanes(self) -> None:
        """A lane skips the code from where a mask is saved to where exec is restored from it."""
        switches = [i for i, each in enumerate(self.code) if "exec_lo" in each.writes]
        departures: dict[Mention, set[int]] = defaultdict(set)
        for index, each in enumerate(self.code):
            if "exec_lo" not in each.reads or not each.mnemonic.startswith("s_"):
                continue
            earlier, later = [i for i in switches if i < index], [i for i in switches if i > index]
            is_copy = each.mnemonic.startswith("s_mov")
            near = [index] if index in switches else later[:1] if is_copy else earlier[-1:]
            for web in self.scalar_webs(index):
                departures[web].update(near)
        for index in switches:
            for web in self.scalar_webs(index):
                self.predecessors[index] += departures[web] - {index}

    def scalar_webs(self, index: int) -> Iterator[Mention]:
        for is_write, registers in ((False, self.reads[index]), (True, self.writes[index])):
            for register in registers:
                yield self.partition.find(Mention(register, index, is_write))

    def join_operands(self) -> None:
        for index, instruction in enumerate(self.code):
            is_partial = PARTIAL_WRITE.search(instruction.text)
            for operand in instruction.operands:
                registers = registers_of(operand.registers)
                for register in registers:
                    mention = Mention(register, index, operand.is_written)
                    self.partition.join(mention, Mention(registers[0], index, operand.is_written))
                    if operand.is_written and (operand.is_read or is_partial):
                        self.partition.join(mention, Mention(register, index, False))


class Naming:
    """The declarations, and each instruction's text with names."""

    def __init__(self, code: Sequence[ListedInstruction]) -> None:
        self.code = code
        self.find = (partition := Webs(code).partition).find
        numbers: dict[Mention, set[int]] = defaultdict(set)
        for mention in partition.parents:
            numbers[self.find(mention)].add(mention.register.number)
        inputs = {self.find(each) for each in partition.parents if each.instruction == ENTRY}
        self.tuples = {
            root: (f"web{serial}", range(min(members), max(members) + 1))
            for serial, (root, members) in enumerate(numbers.items())
            if root not in inputs
        }

    def declarations(self) -> Iterator[str]:
        for root, (name, span) in self.tuples.items():
            size = f"[{len(span)}]" if len(span) > 1 else ""
            yield f"{DECLARATIONS[root.register.file]} {name}{size}"

    def rename(self, index: int, line: str) -> str:
        operands = [each for each in self.code[index].operands if registers_of(each.registers)]

        def name_of(match: re.Match[str]) -> str:
            registers = registers_of(match[0])
            operand = next(o for o in operands if registers_of(o.registers) == registers)
            operands.remove(operand)
            root = self.find(Mention(registers[0], index, operand.is_written))
            if root not in self.tuples:
                return match[0]
            name, span = self.tuples[root]
            first = registers[0].number - span.start
            if len(registers) == len(span):
                return name
            return f"{name}[{first}:{first + len(registers) - 1}]"

        return REGISTERS.sub(name_of, line)
