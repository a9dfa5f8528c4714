"""Assembles, links, disassembles, checks and runs AMD GPU machine code, in memory.

    code = wavesmith.assemble(text, target="gfx942")

Every function releases the GIL while it works, and any number may run at once.
"""

from . import _library
from ._diagnostics import (
    ArgumentError,
    AssemblyWarning,
    CheckError,
    Diagnostic,
    Error,
    InputError,
    Occurrence,
    RunError,
)
from ._info import Argument, CodeObject, Info, Kernel, Use
from ._instructions import ListedInstruction, Operand
from ._jobs import (
    Instruction,
    Repair,
    assemble,
    check,
    decode,
    diff,
    disassemble,
    encode,
    expand,
    fix,
    help_text,
    help_topics,
    info,
    instructions,
    link,
    preprocess,
    processors,
    run,
    sarif,
    start,
)
from ._launch import Lds, Out
from ._pal import PalMetadata
from ._profile import Profile, profile, profile_text
from ._session import Position, Session, Wave

__version__: str = _library.c.wavesmith_version().decode()

__all__ = [
    "Argument",
    "ArgumentError",
    "AssemblyWarning",
    "CheckError",
    "CodeObject",
    "Diagnostic",
    "Error",
    "Info",
    "InputError",
    "Instruction",
    "Kernel",
    "Lds",
    "ListedInstruction",
    "Occurrence",
    "Operand",
    "Out",
    "PalMetadata",
    "Position",
    "Profile",
    "Repair",
    "RunError",
    "Session",
    "Use",
    "Wave",
    "assemble",
    "check",
    "decode",
    "diff",
    "disassemble",
    "encode",
    "expand",
    "fix",
    "help_text",
    "help_topics",
    "info",
    "instructions",
    "link",
    "preprocess",
    "processors",
    "profile",
    "profile_text",
    "run",
    "sarif",
    "start",
]
