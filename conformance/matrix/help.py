"""Compares the matrix layouts of `wavesmith help` with those of AMD's calculator.

    python3 -m conformance.matrix.help build/wavesmith PATH/amd_matrix_instruction_calculator

Every element of every operand must be in the same lanes, registers and bits, for each instruction
and wave size that the calculator knows. The calculator needs `tabulate`.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from .calculator import FIRST_REGISTER, PROCESSORS, Calculator, Instruction

# For each block, row and column: each lane, with each bit of the operand's registers there.
Bits = dict[tuple[int, int, int], set[tuple[int, int]]]


def ours(matrix: dict[str, Any], is_compressed: bool) -> Bits:
    """Of a sparse A and its indices, the calculator gives the pair that four columns share."""
    bits: Bits = defaultdict(set)
    for element in matrix["elements"]:
        low = 32 * element["register"] + element["bit"]
        first = element["column"] // 2 * 4
        for column in range(first, first + 4) if is_compressed else [element["column"]]:
            bits[element["block"], element["row"], column] |= {
                (element["lane"], low + bit) for bit in range(matrix["bits"])
            }
    return bits


def theirs(instruction: Instruction, name: str) -> Bits:
    return {
        (block, row, column): {
            (place.lane, 32 * (place.register - FIRST_REGISTER[name]) + place.low + bit)
            for place in places
            for bit in range(place.width)
        }
        for block, rows in enumerate(instruction.layout(name, []))
        for row, columns in enumerate(rows)
        for column, places in enumerate(columns)
    }


def compare(program: str, instruction: Instruction) -> tuple[int, int]:
    """The numbers of elements that were compared, and of matrices that differ."""
    flags = [f"-mcpu={PROCESSORS[instruction.architecture]}"]
    if instruction.architecture.startswith("rdna"):
        flags.append(f"-mattr=+wavefrontsize{instruction.lanes}")
    output = subprocess.check_output([program, "help", "--json", *flags, instruction.name])
    matrices = json.loads(output)["topics"][0]["matrices"]
    elements = wrong = 0
    for name in "ABKD" if instruction.is_sparse else "ABCD":
        wanted = theirs(instruction, name)
        elements += len(wanted)
        matrix = matrices["index" if name == "K" else name]
        if ours(matrix, instruction.is_sparse and name in "AK") != wanted:
            print(f"{' '.join(flags)} {instruction.name}: {name} differs")
            wrong += 1
    return elements, wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("calculator", type=Path)
    parser.add_argument("architectures", nargs="*", default=list(PROCESSORS))
    arguments = parser.parse_args()
    calculator = Calculator(arguments.calculator)
    failures = 0
    for architecture in arguments.architectures:
        instructions = calculator.instructions(architecture)
        results = [compare(arguments.program, each) for each in instructions]
        elements, wrong = map(sum, zip(*results, strict=True))
        names = len({each.name for each in instructions})
        print(f"{architecture}: {names} instructions, {elements} elements, {wrong} matrices differ")
        failures += wrong
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
