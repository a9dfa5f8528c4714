"""Profiles a kernel: exact counts, and an estimate of its cycles."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

from ._jobs import _input, _with_kernel
from ._launch import Arguments, Launch, Progress
from ._library import Buffer, c, to_text
from ._options import Extent, RunOptions
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The values of wavesmith_profile_form.
_FORMS = {"json": 1, "table": 2, "page": 3}


class Counts(TypedDict):
    executions: int
    vector_executions: int
    active_lanes: int
    vector_operations: int
    float_operations: int
    matrix_operations: int
    bytes_read: int
    bytes_written: int
    cache_lines: int
    lds_bytes_read: int
    lds_bytes_written: int
    lds_passes: int
    bank_conflicts: int
    estimated_issue_cycles: int
    estimated_stall_cycles: int


class LineCounts(Counts):
    file: str | None
    line: int | None


class _PlaceCounts(LineCounts):
    symbol: str | None
    offset: int


class _Names(TypedDict, total=False):
    names: str


class InstructionCounts(_PlaceCounts, _Names):
    instruction: str


class LoopCounts(_PlaceCounts):
    depth: int
    iterations: int


class Track(TypedDict):
    simd: int
    cycles: dict[str, list[int]]
    instructions: list[int]


class Timeline(TypedDict):
    workgroup: int
    slice_cycles: int
    waves: list[Track]


class Estimate(TypedDict):
    cycles: int
    bound: str
    unit_use: dict[str, float]
    wave_time: dict[str, float]
    assumed: dict[str, int]
    simds: int
    resident_workgroups: int
    room_for_workgroups: int
    room_limit: str
    sampled_workgroups: int
    timeline: Timeline


class Profile(TypedDict):
    kernel: str
    processor: str
    wave_size: int
    workgroups: int
    waves_per_workgroup: int
    total: Counts
    estimate: Estimate
    loops: list[LoopCounts]
    lines: list[LineCounts]
    expansions: list[LineCounts]
    instructions: list[InstructionCounts]


class ProfileOptions(RunOptions, total=False):
    kernel: str | None
    progress: Progress | None
    assume: Mapping[str, int]
    timeline_group: int


def _run(
    form: str,
    code: str | Buffer,
    target: str | None,
    grid: tuple[Extent, Extent],
    args: Arguments,
    options: Mapping[str, Any],
) -> Result:
    rest = {**options}
    kernel, progress = rest.pop("kernel", None), rest.pop("progress", None)
    assumed, timeline_group = rest.pop("assume", {}), rest.pop("timeline_group", 0)
    with ExitStack() as held:
        launch = Launch(target, _with_kernel(rest, kernel), progress, held)
        launch.set_work(*grid, args)
        launch.set_profile(_FORMS[form], timeline_group, assumed)
        result = launch.submit(c.wavesmith_run, _input(code, options))
    return result


def profile(
    code: str | Buffer,
    target: str | None = None,
    *,
    groups: Extent,
    group_size: Extent,
    args: Arguments = (),
    **options: Unpack[ProfileOptions],
) -> Profile:
    """Runs a kernel as `run` does, and gives its profile as `wavesmith run --profile --json` does.

    `assume` has what the estimate takes as given, such as `{"memory_latency": 500}`.
    """
    result = _run("json", code, target, (groups, group_size), args, options)
    return cast(Profile, json.loads(result.product()))


def profile_text(
    code: str | Buffer,
    target: str | None = None,
    *,
    groups: Extent,
    group_size: Extent,
    args: Arguments = (),
    form: Literal["table", "page"] = "table",
    **options: Unpack[ProfileOptions],
) -> str:
    """The same profile as a table, or as an HTML page with heat beside the code and a timeline."""
    if form not in ("table", "page"):
        raise ValueError(f"form is 'table' or 'page', not {form!r}")
    return to_text(_run(form, code, target, (groups, group_size), args, options).product())
