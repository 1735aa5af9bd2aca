"""Counts, and what a job would take."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, overload

from . import _core
from ._arguments import (
    LongRun,
    Options,
    Path,
    Unpack,
    check_keywords,
    files_of,
    query_of,
    refuse,
    resources_of,
    text_of,
)
from ._boards import Board
from ._lists import Format, Notation, list_of, sample_of

Engine = Literal["auto", "search", "frontier"]


@dataclass
class Counting:
    by: str | None
    engine: str
    whole_sweep: bool
    other_order: bool = False


def _counting(by: str | None, engine: str, whole_sweep: bool, other_order: bool) -> Counting:
    return Counting(text_of(by), str(engine), bool(whole_sweep), bool(other_order))


def _counted(result: _core._Counted) -> int | dict[Any, int]:
    if isinstance(result, bytes):
        return int.from_bytes(result, "little")
    return {
        key[0] if len(key) == 1 else tuple(key): int.from_bytes(value, "little")
        for key, value in result
    }


@overload
def count(
    board: Board,
    *,
    engine: Engine = ...,
    whole_sweep: bool = ...,
    other_order: bool = ...,
    **options: Unpack[Options],
) -> int: ...
@overload
def count(
    board: Board,
    *,
    by: str | None = ...,
    engine: Engine = ...,
    whole_sweep: bool = ...,
    other_order: bool = ...,
    output: Path | None = ...,
    **options: Unpack[LongRun],
) -> Any: ...
def count(
    board: Board,
    *,
    by: str | None = None,
    engine: Engine = "auto",
    whole_sweep: bool = False,
    other_order: bool = False,
    output: Path | None = None,
    **options: Unpack[LongRun],
) -> Any:
    """The number of tours, exactly. With `by`, it is the table of `count_by`.

    `output` takes a picture of that table as SVG, or the result of a `shard`, which returns None.

    >>> count("5x5", start="a1")
    304
    """
    query, to = query_of(board, options, LongRun), files_of(board, output, options)
    counting = _counting(by, engine, whole_sweep, other_order)
    result = _core.count(query, counting, to, resources_of(options, can_split=True))
    return None if result is None else _counted(result)


def count_by(
    board: Board, by: str, *, engine: Engine = "auto", **options: Unpack[Options]
) -> dict[Any, int]:
    """A table of counts by "start", "ends", "move" or "next", or a histogram by a measure.

    Its keys are indices, pairs of them for "ends" and "move", or the values of the measure.

    >>> count_by("5x5", "next", start=0)
    {7: 152, 11: 152}
    >>> count_by("2x3", "turns", piece="wazir", undirected=True)
    {2: 2, 3: 4, 4: 2}
    """
    table: dict[Any, int] = count(board, by=str(by), engine=engine, **options)
    return table


def optimum(board: Board, **options: Unpack[Options]) -> int | None:
    """The value of the best tours by `fewest` or `most`, or None if there is no tour.

    >>> optimum("3x3", piece="wazir", fewest="turns")
    4
    """
    return _core.optimum(query_of(board, options), resources_of(options))


def merge(
    files: Iterable[Path],
    output: Path | None = None,
    *,
    format: Format | None = None,
    notation: Notation | None = None,
    **options: Unpack[Options],
) -> Any:
    """Joins all the shards of a job, and returns what `count`, `tours` or `sample` would with that `output`.

    >>> merge(pathlib.Path("shards").glob("*.json"))  # doctest: +SKIP
    """
    check_keywords(options)
    running = {"threads", "memory", "scratch", "time_limit", "progress"}
    others = {name: value for name, value in options.items() if name not in running}
    refuse("is not for merge: the shards say which job they are of", **others)
    to = files_of(None, output, {}, format, notation)
    to.reads = [files] if isinstance(files, str) else list(files)
    return _counted(_core.merge(to, resources_of(options)))


@dataclass(frozen=True)
class Estimate:
    """A guess at what a job takes. `reason` says why it is out of reach here, if it is.

    The numbers are infinite if no engine takes the job at all. A count has no `rows`.
    """

    engine: str
    seconds: float = math.inf
    bytes_of_memory: float = math.inf
    bytes_of_disk: float = 0
    rows: float | None = None
    reason: str | None = None
    caution: str | None = None

    @property
    def in_reach(self) -> bool:
        return self.reason is None


def estimate(
    board: Board,
    job: Literal["count", "list", "sample"] = "count",
    *,
    n: int | None = None,
    unique: bool = False,
    method: int | None = None,
    by: str | None = None,
    engine: Engine = "auto",
    whole_sweep: bool = False,
    other_order: bool = False,
    shard: tuple[int, int] | str | None = None,
    **options: Unpack[Options],
) -> Estimate:
    """What a job would take, without doing it. `n` is the size of a sample, or the limit of a list.

    >>> estimate("6x6").in_reach, estimate("30x30").in_reach
    (True, False)
    """
    work: Any
    if job != "count":
        chosen = None if engine == "auto" else engine
        refuse(
            "is for a count", by=by, engine=chosen, whole_sweep=whole_sweep, other_order=other_order
        )
    if job != "sample":
        refuse("is for a sample", unique=unique, method=method)
    if job == "count":
        refuse("is for a list or a sample", n=n)
        work = _counting(by, engine, whole_sweep, other_order)
    elif job == "list":
        work = list_of(n)
    elif job == "sample":
        work = sample_of(n, 0, unique, method)
    else:
        raise ValueError(f"the job is 'count', 'list' or 'sample', and not {job!r}")
    to = files_of(None, None, {"shard": shard})
    resources = resources_of(options, can_split=job != "sample")
    try:
        return Estimate(**_core.estimate(query_of(board, options), work, to, resources))
    except _core.OutOfReach as refusal:
        return Estimate("none", reason=str(refusal))
