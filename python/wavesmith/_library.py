"""wavesmith.h for ctypes, which releases the GIL for each call."""

import ctypes
import operator
import os
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

Buffer = bytes | bytearray | memoryview


class OccurrenceRecord(ctypes.Structure):
    _fields_ = (
        ("workgroup", c_uint32 * 3),
        ("wave", c_uint32),
        ("lane", ctypes.c_int32),
        ("has_address", c_int),
        ("address", c_uint64),
        ("argument", c_char_p),
        ("count", c_uint64),
    )


class DiagnosticRecord(ctypes.Structure):
    pass


DiagnosticRecord._fields_ = [
    ("severity", c_uint),
    ("message", c_char_p),
    ("file", c_char_p),
    ("line", c_uint32),
    ("column", c_uint32),
    ("excerpt", c_char_p),
    ("rule", c_char_p),
    ("code_object", c_char_p),
    ("symbol", c_char_p),
    ("offset", c_uint64),
    ("remedy", c_char_p),
    ("notes", POINTER(POINTER(DiagnosticRecord))),
    ("note_count", c_size_t),
    ("occurrence", POINTER(OccurrenceRecord)),
    ("basis", c_char_p),
    ("cycles", ctypes.c_int64),
]


class WaveRecord(ctypes.Structure):
    _fields_ = (
        ("state", c_uint),
        ("symbol", c_char_p),
        ("offset", c_uint64),
        ("file", c_char_p),
        ("line", c_uint32),
        ("instruction", c_char_p),
        ("instruction_count", c_uint64),
        ("lane_count", c_uint32),
        ("wave_count", c_uint32),
        ("lds_size", c_uint32),
    )


class InputRecord(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("data", c_char_p), ("size", c_size_t))


IncludeCallback = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_void_p)
ProgressCallback = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint64, c_uint64)
OutputCallback = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)

_JOB = (c_void_p, c_void_p, c_char_p, c_char_p, c_size_t)

# The result's type, and then the parameters'.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "processor": (c_char_p, c_size_t),
    "options_new": (c_void_p,),
    "options_free": (None, c_void_p),
    "options_set_text": (c_uint, c_void_p, c_uint, c_char_p),
    "options_set_number": (c_uint, c_void_p, c_uint, c_uint64),
    "options_set_flag": (c_uint, c_void_p, c_uint, c_int),
    "options_define": (c_uint, c_void_p, c_char_p, c_int64),
    "options_set_include_callback": (c_uint, c_void_p, IncludeCallback, c_void_p),
    "include_provide": (None, c_void_p, c_char_p, c_char_p, c_size_t),
    "include_refuse": (None, c_void_p, c_char_p),
    "result_free": (None, c_void_p),
    "result_status": (c_uint, c_void_p),
    "result_data": (POINTER(ctypes.c_char), c_void_p),
    "result_size": (c_size_t, c_void_p),
    "result_messages": (c_char_p, c_void_p),
    "result_printed": (c_char_p, c_void_p),
    "result_diagnostic": (POINTER(DiagnosticRecord), c_void_p, c_size_t),
    "assemble": _JOB,
    "disassemble": _JOB,
    "inspect": _JOB,
    "check": _JOB,
    "check_against": (c_void_p, c_void_p, POINTER(InputRecord), c_char_p, c_char_p, c_size_t),
    "fix": _JOB,
    "expand": _JOB,
    "list_instructions": _JOB,
    "help": (c_void_p, c_void_p, c_char_p, c_uint),
    "diff": (c_void_p, c_void_p, POINTER(InputRecord), c_char_p, c_char_p, c_size_t),
    "link": (c_void_p, c_void_p, POINTER(InputRecord), c_size_t),
    "encode": (c_void_p, c_void_p, c_char_p, c_size_t),
    "decode": (c_void_p, c_void_p, c_char_p, c_size_t, POINTER(c_size_t)),
    "launch_new": (c_void_p,),
    "launch_free": (None, c_void_p),
    "launch_set_groups": (c_uint, c_void_p, c_uint32, c_uint32, c_uint32),
    "launch_set_group_size": (c_uint, c_void_p, c_uint32, c_uint32, c_uint32),
    "launch_set_number": (c_uint, c_void_p, c_uint, c_uint64),
    "launch_add_buffer": (c_uint, c_void_p, c_void_p, c_size_t, c_uint),
    "launch_add_value": (c_uint, c_void_p, c_char_p, c_size_t),
    "launch_add_integer": (c_uint, c_void_p, c_int64),
    "launch_add_real": (c_uint, c_void_p, ctypes.c_double),
    "launch_add_lds": (c_uint, c_void_p, c_uint32),
    "launch_place_by_name": (c_uint, c_void_p, c_char_p),
    "launch_place_at_offset": (c_uint, c_void_p, c_uint64),
    "launch_set_progress_callback": (c_uint, c_void_p, ProgressCallback, c_void_p),
    "launch_set_output_callback": (c_uint, c_void_p, OutputCallback, c_void_p),
    "launch_trace_at": (c_uint, c_void_p, c_char_p),
    "launch_trace_group": (c_uint, c_void_p, c_uint32, c_uint32, c_uint32),
    "launch_print": (c_uint, c_void_p, c_char_p),
    "launch_set_profile": (c_uint, c_void_p, c_uint, c_uint64),
    "launch_assume": (c_uint, c_void_p, c_char_p, c_uint64),
    "run": (*_JOB, c_void_p),
    "start": (*_JOB, c_void_p, POINTER(c_void_p)),
    "session_free": (None, c_void_p),
    "session_select": (c_void_p, c_void_p, c_uint32, c_uint32, c_uint32, c_uint32),
    "session_wave": (POINTER(WaveRecord), c_void_p),
    "session_step": (c_void_p, c_void_p, c_uint64),
    "session_run_to": (c_void_p, c_void_p, c_char_p),
    "session_finish": (c_void_p, c_void_p),
    "session_findings": (c_void_p, c_void_p),
    "session_read": (c_void_p, c_void_p, c_char_p),
    "session_write": (c_void_p, c_void_p, c_char_p, c_char_p, c_size_t),
    "session_read_lds": (c_void_p, c_void_p, c_uint64, c_size_t),
    "session_write_lds": (c_void_p, c_void_p, c_uint64, c_char_p, c_size_t),
    "pal_new": (c_void_p, c_uint32, c_uint32),
    "pal_free": (None, c_void_p),
    "pal_add_register_bits": (c_uint, c_void_p, c_uint32, c_uint32),
    "pal_set_entry_point": (c_uint, c_void_p, c_uint, c_char_p),
    "pal_set_resource": (c_uint, c_void_p, c_uint, c_uint, c_uint64),
    "pal_set_function_resource": (c_uint, c_void_p, c_char_p, c_uint, c_uint64),
    "pal_set_field": (c_uint, c_void_p, c_uint, c_char_p, c_uint64),
    "pal_set_flag": (c_uint, c_void_p, c_uint, c_char_p, c_int),
    "pal_add_yaml": (c_uint, c_void_p, c_char_p, c_size_t),
    "pal_write": (c_void_p, c_void_p, c_uint),
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name("libwavesmith.so")))
    for name, (result, *parameters) in _PROTOTYPES.items():
        function = getattr(library, f"wavesmith_{name}")
        function.restype, function.argtypes = result, parameters
    return library


c = _load()


def to_text(data: bytes) -> str:
    """Bytes that are not UTF-8 survive the way back through `to_data`."""
    return data.decode(errors="surrogateescape")


def to_data(value: str | Buffer) -> bytes:
    """A buffer is copied, since another thread could change it while the GIL is released."""
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    return value if isinstance(value, bytes) else bytes(memoryview(value))


# ctypes would cut a string at its first NUL, and a number to its type, without a word.


def to_string(value: str | os.PathLike[str]) -> bytes:
    data = to_data(os.fspath(value))
    if b"\0" in data:
        raise ValueError(f"{value!r} has a NUL in it")
    return data


def to_number(value: int, bits: int = 64, *, may_be_negative: bool = False) -> int:
    least = -(1 << bits - 1) if may_be_negative else 0
    if not least <= operator.index(value) < 1 << bits:
        raise ValueError(f"{value} is not from {least} to {(1 << bits) - 1}")
    return operator.index(value)
