"""The public functions. Each raises InputError for bad input and ArgumentError for a bad option."""

from __future__ import annotations

import ctypes
import itertools
import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from ._diagnostics import Diagnostic
from ._info import Info
from ._instructions import ListedInstruction, read_instructions
from ._launch import Arguments, Launch, Progress
from ._library import Buffer, InputRecord, c, to_data, to_string, to_text
from ._options import (
    AssembleOptions,
    CheckOptions,
    DecodeOptions,
    DiffOptions,
    DisassembleOptions,
    EncodeOptions,
    Extent,
    FixOptions,
    InfoOptions,
    LinkOptions,
    PreprocessOptions,
    RunOptions,
    SarifOptions,
    SourceOptions,
    call,
)
from ._result import Result
from ._session import Session

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LONGEST_INSTRUCTION = 32
_HELP_JSON = 1
_HELP_ELEMENTS = 2


class Instruction(NamedTuple):
    text: str
    size: int


class Repair(NamedTuple):
    source: str
    findings: list[Diagnostic]
    """Those that remain."""


def _input(contents: str | Buffer, options: Mapping[str, Any]) -> tuple[bytes | None, bytes, int]:
    name, data = options.get("name"), to_data(contents)
    return None if name is None else to_string(name), data, len(data)


def _binary(data: Buffer) -> Buffer:
    if isinstance(data, str):
        raise TypeError("expected the bytes of a binary, not a str")
    return data


def _with_kernel(options: Mapping[str, Any], kernel: str | None) -> Mapping[str, Any]:
    return options if kernel is None else {**options, "kernels": kernel}


def processors() -> list[str]:
    """The names that `target` takes."""
    names = map(c.wavesmith_processor, itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


def assemble(
    source: str | Buffer, target: str | None = None, **options: Unpack[AssembleOptions]
) -> bytes:
    """Source to a loadable code object, or with `relocatable=True` to an object for `link`.

    `target` is a processor or target ID, unless the source names its own. No file is read unless
    `include_dirs` is given; `includes` maps names to contents, or is a function that does. With
    `check=True`, an error of the checker raises CheckError. Warnings are AssemblyWarnings.

    The C preprocessor runs first if `name` ends in ".S", or with `language="assembler-with-cpp"`.
    `macros`, `undefine` and `forced_includes` are its -D, -U and -include.
    """
    arguments = _input(source, options)
    return call(c.wavesmith_assemble, AssembleOptions, target, options, *arguments).product()


def preprocess(
    source: str | Buffer, target: str | None = None, **options: Unpack[SourceOptions]
) -> str:
    """What the C preprocessor makes of the source, with line markers, as `as -E` writes it."""
    chosen: dict[str, Any] = {**options}
    chosen["preprocess_only"] = True
    result = call(c.wavesmith_assemble, PreprocessOptions, target, chosen, *_input(source, options))
    return to_text(result.product())


def expand(
    source: str | Buffer, target: str | None = None, **options: Unpack[SourceOptions]
) -> str:
    """The source as plain assembly, as `as -S` writes it, with the registers' names in comments."""
    result = call(c.wavesmith_expand, SourceOptions, target, options, *_input(source, options))
    return to_text(result.product())


def link(objects: Iterable[Buffer] | Mapping[str, Buffer], **options: Unpack[LinkOptions]) -> bytes:
    """Objects and archives to a loadable code object. A mapping gives them names for messages."""
    named = objects.items() if isinstance(objects, Mapping) else ((None, o) for o in objects)
    records = [InputRecord(*_input(_binary(data), {"name": name})) for name, data in named]
    array = (InputRecord * len(records))(*records)
    return call(c.wavesmith_link, LinkOptions, None, options, array, len(array)).product()


def disassemble(
    binary: Buffer, target: str | None = None, **options: Unpack[DisassembleOptions]
) -> str:
    """A binary to source that rebuilds it, or with `listing=True` to addresses and words.

    `target` and `kernels` choose from a fat binary. With `raw=True`, it is bare code for `target`.
    """
    arguments = _input(_binary(binary), options)
    result = call(c.wavesmith_disassemble, DisassembleOptions, target, options, *arguments)
    return to_text(result.product())


def info(binary: str | Buffer, target: str | None = None, **options: Unpack[InfoOptions]) -> Info:
    """The kernels of a binary or of source, as `wavesmith info --json --args` gives them."""
    arguments = _input(binary, options)
    result = call(c.wavesmith_inspect, InfoOptions, target, options, *arguments)
    return cast(Info, json.loads(result.product()))


def instructions(
    code: str | Buffer, target: str | None = None, **options: Unpack[InfoOptions]
) -> list[ListedInstruction]:
    """The instructions of source or of a binary, with the registers that each reads and writes."""
    arguments = _input(code, options)
    result = call(c.wavesmith_list_instructions, InfoOptions, target, options, *arguments)
    return read_instructions(result.product())


def _help(topic: str, target: str | None, flags: int, options: Mapping[str, Any]) -> str:
    result = call(c.wavesmith_help, DecodeOptions, target, options, to_string(topic), flags)
    return to_text(result.product())


def help_text(
    topic: str,
    target: str | None = None,
    *,
    elements: bool = False,
    **options: Unpack[DecodeOptions],
) -> str:
    """What `wavesmith help` says of an instruction, a directive, a rule, or a pattern of them."""
    return _help(topic, target, _HELP_ELEMENTS if elements else 0, options)


def help_topics(
    topic: str,
    target: str | None = None,
    *,
    elements: bool = False,
    **options: Unpack[DecodeOptions],
) -> list[dict[str, Any]]:
    """The same as data: the topics of `wavesmith help --json`."""
    text = _help(topic, target, _HELP_JSON | (_HELP_ELEMENTS if elements else 0), options)
    return cast(list[dict[str, Any]], json.loads(text)["topics"])


def diff(
    before: str | Buffer,
    after: str | Buffer,
    target: str | None = None,
    **options: Unpack[DiffOptions],
) -> str:
    """How two sources or binaries differ, as `wavesmith diff` says it. Empty if they do not.

    `rename` maps the names of functions in `before` to those in `after`.
    """
    old = InputRecord(*_input(before, {"name": options.get("before_name")}))
    result = call(c.wavesmith_diff, DiffOptions, target, options, old, *_input(after, options))
    return to_text(result.product())


def _check(
    code: str | Buffer, target: str | None, allowed: Any, options: Mapping[str, Any]
) -> Result:
    arguments = _input(code, options)
    if options.get("baseline") is None:
        return call(c.wavesmith_check, allowed, target, options, *arguments)
    baseline = InputRecord(*_input(options["baseline"], {"name": options.get("baseline_name")}))
    return call(c.wavesmith_check_against, allowed, target, options, baseline, *arguments)


def check(
    code: str | Buffer, target: str | None = None, **options: Unpack[CheckOptions]
) -> list[Diagnostic]:
    """The missing waits, hazards and wrong register counts of source or of a binary.

    With `baseline`, an older version as source or as a binary, only those that are new or worse.
    """
    return _check(code, target, CheckOptions, options).findings()


def sarif(code: str | Buffer, target: str | None = None, **options: Unpack[CheckOptions]) -> str:
    """The findings of `check` as a log in SARIF 2.1.0."""
    result = _check(code, target, SarifOptions, {**options, "sarif": True})
    result.findings()  # Raises for bad input.
    return to_text(result.data)


def fix(source: str | Buffer, target: str | None = None, **options: Unpack[FixOptions]) -> Repair:
    """The source with its missing waits and nops inserted.

    With `expand=True` its macros are expanded first, so that each expansion gets its own waits.
    """
    result = call(c.wavesmith_fix, FixOptions, target, options, *_input(source, options))
    return Repair(to_text(result.data), result.findings())


def run(
    code: str | Buffer,
    target: str | None = None,
    *,
    groups: Extent,
    group_size: Extent,
    args: Arguments = (),
    kernel: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> None:
    """Runs a kernel of source or of a binary on the CPU. A finding raises RunError.

    `args` is a list, or a dict by name or byte offset. A NumPy array or any other buffer is read
    and written in place. A NumPy scalar or a ctypes value has its own type. An int or a float has
    the size that the metadata gives, or else 32 bits. `kernel` chooses among several.

    `progress(done, total)` is told of finished workgroups, on another thread. What it raises ends
    the run, as Ctrl-C does.

    `trace=True` writes each instruction to `output`, or else to sys.stdout, and
    `prints={".Lloop": "v3:f32, exec"}` writes registers there.
    """
    with ExitStack() as held:
        launch = Launch(target, _with_kernel(options, kernel), progress, held)
        launch.set_work(groups, group_size, args)
        result = launch.submit(c.wavesmith_run, _input(code, options))
    result.product()


def start(
    code: str | Buffer,
    target: str | None = None,
    *,
    groups: Extent,
    group_size: Extent,
    args: Arguments = (),
    kernel: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> Session:
    """As `run`, but the launch is paused before its first instruction."""
    with ExitStack() as held:
        launch = Launch(target, _with_kernel(options, kernel), progress, held)
        launch.set_work(groups, group_size, args)
        handle = ctypes.c_void_p()
        held.callback(c.wavesmith_session_free, handle)
        launch.submit(c.wavesmith_start, _input(code, options), ctypes.byref(handle)).product()
        session = Session(handle, launch, held.pop_all())
    return session


def encode(instruction: str, target: str, **options: Unpack[EncodeOptions]) -> bytes:
    """One instruction to its bytes."""
    text = to_data(instruction)
    return call(c.wavesmith_encode, EncodeOptions, target, options, text, len(text)).product()


def decode(code: Buffer, target: str, **options: Unpack[DecodeOptions]) -> Instruction:
    """The instruction at the start of `code`."""
    head, size = bytes(memoryview(code).cast("B")[:_LONGEST_INSTRUCTION]), ctypes.c_size_t()
    result = call(c.wavesmith_decode, DecodeOptions, target, options, head, len(head), size)
    return Instruction(to_text(result.product()), size.value)
