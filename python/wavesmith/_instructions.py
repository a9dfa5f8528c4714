"""Instructions as data, for programs that generate or study kernels."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Operand:
    """An operand that is a register. Constants are not listed."""

    registers: str
    """Such as "v3" or "s[4:7]"."""
    name: str
    """What the source calls it; empty if it gives the number."""
    is_read: bool
    is_written: bool


@dataclass(frozen=True)
class ListedInstruction:
    code_object: str
    """Which one of a fat binary."""
    symbol: str
    offset: int
    """From the symbol."""
    size: int
    mnemonic: str
    text: str
    operands: tuple[Operand, ...]
    reads: frozenset[str]
    """Single registers such as "v3", with those that no operand names, such as "exec_lo"."""
    writes: frozenset[str]
    target: int | None
    """The offset that it branches to."""
    file: str | None
    line: int | None


def _instruction(fields: dict[str, Any]) -> ListedInstruction:
    fields["operands"] = tuple(Operand(**operand) for operand in fields["operands"])
    fields["reads"], fields["writes"] = frozenset(fields["reads"]), frozenset(fields["writes"])
    return ListedInstruction(**fields)


def read_instructions(text: bytes) -> list[ListedInstruction]:
    return [_instruction(fields) for fields in json.loads(text)]
