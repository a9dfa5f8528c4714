"""The keyword arguments of the jobs, and how they reach the C library."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, Protocol, TypedDict

from ._library import Buffer, IncludeCallback, c, to_data, to_number, to_string, to_text
from ._result import Result

Path = str | os.PathLike[str]
Includer = Callable[[str], str | Buffer | None]
Extent = int | Sequence[int]
Place = str | int  # A number is a line.


class Writer(Protocol):
    def write(self, text: str, /) -> object: ...


class _Warnings(TypedDict, total=False):
    warnings_are_errors: bool
    no_warnings: bool


class DecodeOptions(TypedDict, total=False):
    features: str | Iterable[str]


class EncodeOptions(DecodeOptions, _Warnings, total=False):
    defines: Mapping[str, int]


class LinkOptions(TypedDict, total=False):
    build_id: str
    no_undefined: bool
    symbolic: bool
    strip_debug: bool
    strip_all: bool
    gc_sections: bool
    whole_archive: bool
    partial_link: bool
    bind_now: bool
    required_symbols: str | Iterable[str]
    entry: str
    max_padding: int


class SourceOptions(EncodeOptions, total=False):
    name: Path
    triple: str
    code_object_version: int
    includes: Mapping[str, str | Buffer] | Includer
    include_dirs: Path | Iterable[Path]
    language: str
    macros: Mapping[str, str | int]
    undefine: str | Iterable[str]
    forced_includes: Path | Iterable[Path]
    relax_branches: bool
    allow: str | Iterable[str]
    standard: str
    needless: bool
    max_macro_depth: int
    max_include_depth: int
    max_expression_depth: int
    max_expansion: int
    max_section_size: int
    max_code_size: int


class PreprocessOptions(SourceOptions, total=False):
    preprocess_only: bool


class AssembleOptions(SourceOptions, LinkOptions, total=False):
    relocatable: bool
    check: bool
    debug_info: bool
    dwarf_version: int
    debug_directory: Path


class _Selection(TypedDict, total=False):
    kernels: str | Iterable[str]
    threads: int
    max_unpacked_size: int


class InfoOptions(AssembleOptions, _Selection, total=False):
    pass


class DiffOptions(InfoOptions, total=False):
    before_name: Path
    brief: bool
    rename: Mapping[str, str]


class RunOptions(InfoOptions, total=False):
    lds: int
    stack: int
    jobs: int
    instruction_limit: int
    memory_limit: int
    adverse: int
    checks: bool
    non_finite: bool
    trace: bool
    trace_at: Place | Iterable[Place]
    trace_groups: int | Iterable[Extent]
    trace_waves: int | Iterable[int]
    trace_lanes: int | Iterable[int]
    prints: Mapping[Any, str]
    output: Writer


class DisassembleOptions(_Selection, DecodeOptions, _Warnings, total=False):
    name: Path
    listing: bool
    raw: bool
    keep_debug: bool
    portable: bool


class CheckOptions(SourceOptions, _Selection, total=False):
    baseline: str | Buffer
    baseline_name: Path


class SarifOptions(CheckOptions, total=False):
    sarif: bool


class FixOptions(SourceOptions, total=False):
    expand: bool


# In the order of the enumerations in wavesmith.h.
TEXTS = """target features triple include_dirs debug_directory build_id allow kernels
required_symbols entry language macros undefine forced_includes standard rename""".split()
NUMBERS = """code_object_version dwarf_version threads max_macro_depth max_include_depth
max_expression_depth max_expansion max_section_size max_unpacked_size max_padding
max_code_size""".split()
FLAGS = """warnings_are_errors no_warnings relocatable check debug_info relax_branches no_undefined
symbolic strip_debug listing raw keep_debug portable strip_all gc_sections whole_archive
partial_link bind_now preprocess_only needless sarif expand brief""".split()


class _IncludeAnswerer:
    """An exception cannot pass through C, so it waits here until the job has ended."""

    def __init__(self, includes: Mapping[str, str | Buffer] | Includer) -> None:
        self._read: Includer = includes.get if isinstance(includes, Mapping) else includes
        self.failure: BaseException | None = None

    def __call__(self, _context: None, name: bytes, request: int) -> None:
        try:
            if self.failure is None and (contents := self._read(to_text(name))) is not None:
                data = to_data(contents)
                c.wavesmith_include_provide(request, None, data, len(data))
        except BaseException as failure:
            self.failure = failure
        if self.failure is not None:
            c.wavesmith_include_refuse(request, b"an exception was raised")


def _set(handle: int, key: str, value: Any) -> None:
    if key in FLAGS:
        c.wavesmith_options_set_flag(handle, FLAGS.index(key), bool(value))
    elif key in NUMBERS:
        c.wavesmith_options_set_number(handle, NUMBERS.index(key), to_number(value))
    elif key in ("macros", "rename"):
        for name, body in value.items():
            text = f"{name}={body if isinstance(body, str) else operator.index(body)}"
            c.wavesmith_options_set_text(handle, TEXTS.index(key), to_string(text))
    elif key in TEXTS:
        for text in [value] if isinstance(value, str | os.PathLike) else value:
            c.wavesmith_options_set_text(handle, TEXTS.index(key), to_string(text))
    elif key == "defines":
        for symbol, number in value.items():
            bits = to_number(number, may_be_negative=True)
            c.wavesmith_options_define(handle, to_string(symbol), bits)


class OptionsHandle:
    """The options must be keys of the TypedDict `allowed`."""

    def __init__(self, allowed: Any, target: str | None, options: Mapping[str, Any]) -> None:
        if unknown := options.keys() - allowed.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self._answerer: _IncludeAnswerer | None = None
        self.handle: int = c.wavesmith_options_new()
        if not self.handle:
            raise MemoryError
        try:
            self._fill({"target": target, **options})
        except BaseException:
            self.close()
            raise

    def _fill(self, options: Mapping[str, Any]) -> None:
        for key, value in options.items():
            if value is not None:
                _set(self.handle, key, value)
        if options.get("includes") is not None:
            self._answerer = _IncludeAnswerer(options["includes"])
            self._callback = IncludeCallback(self._answerer)  # It must live as long as the handle.
            c.wavesmith_options_set_include_callback(self.handle, self._callback, None)

    def take(self, result: int | None) -> Result:
        """For a job that was given the handle. Raises what `includes` raised during it."""
        taken = Result.take(result)
        if self._answerer is not None and self._answerer.failure is not None:
            failure, self._answerer.failure = self._answerer.failure, None
            raise failure
        return taken

    def close(self) -> None:
        c.wavesmith_options_free(self.handle)


def call(
    job: Any, allowed: Any, target: str | None, options: Mapping[str, Any], *arguments: object
) -> Result:
    """Calls a C function with the options."""
    with closing(OptionsHandle(allowed, target, options)) as chosen:
        return chosen.take(job(chosen.handle, *arguments))
