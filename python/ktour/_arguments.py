"""Turns the keywords that every function takes into a query and its resources."""

from __future__ import annotations

import os
import secrets
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypedDict

from . import _core
from ._boards import Board, Square, board_of, square_of, whole
from ._notices import Bar

if sys.version_info >= (3, 11):
    from typing import Unpack as Unpack  # noqa: PLC0414 (for the other modules)
else:
    from typing_extensions import Unpack as Unpack  # noqa: PLC0414

Path = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keywords of every function. Each means what the command's flag of that name does.

    `memory` is bytes or text such as "4GiB", and `time_limit` is seconds. `progress=True` shows a bar.
    """

    piece: str | tuple[int, int]
    wrap: str | None
    graph: bool
    graph_format: str | None
    ignore_direction: bool
    empty: str | Sequence[str]
    hole: str | Sequence[str]
    open: bool
    closed: bool
    paths: bool
    undirected: bool
    distinct: bool
    start: Square | None
    end: Square | None
    opening: str | Iterable[Square] | None
    via: str | Iterable[Square] | None
    waypoints: bool
    require: str | Iterable[str | Sequence[Square]] | None
    forbid: str | Iterable[str | Sequence[Square]] | None
    symmetry: str | None
    any_start: bool
    magic: bool
    fewest: str | None
    most: str | None
    threads: int | None
    split_depth: int | Sequence[int] | None
    memory: int | str | None
    scratch: Path | None
    time_limit: float | None
    progress: bool


class LongRun(Options, total=False):
    """The further keywords of `count`, `tours` and `sample`. A shard is `(i, n)` or text such as "3/16"."""

    shard: tuple[int, int] | str | None
    checkpoint: Path | None
    checkpoint_interval: float | None


@dataclass
class Reading:
    graph: bool
    graph_format: str | None
    ignore_direction: bool
    empty: list[str]
    hole: list[str]


@dataclass
class Selection:
    piece: str | None
    wrap: str | None
    closure: str | None
    equivalence: str
    start: int | None
    end: int | None
    opening: list[int]
    via: list[int]
    waypoints: bool
    require: list[tuple[int, int]]
    forbid: list[tuple[int, int]]
    symmetry: str | None
    any_start: bool
    magic: bool
    fewest: str | None
    most: str | None


@dataclass
class Resources:
    threads: int | None
    memory: str | None
    scratch: Path | None
    time_limit: float | None
    progress: Bar | None
    # A pickled `Sampler` may lack it.
    split_depth: int | None = None


@dataclass
class Files:
    reads: list[Path]
    output: Path | None
    format: str | None
    notation: str | None
    shard: str | None
    checkpoint: Path | None
    checkpoint_interval: float | None


def _listed(value: Any) -> list[Any]:
    if value is None or isinstance(value, str):
        return [value] if value else []
    if not isinstance(value, Iterable):
        raise ValueError(f"{value!r} should be a list")  # noqa: TRY004 (all bad input is a ValueError)
    return list(value)


def _move(board: _core.Board, move: Any) -> tuple[int, int]:
    if isinstance(move, str):
        return board.move_named(move)
    if len(ends := _listed(move)) != 2:
        raise ValueError(f"{move!r} is not a move: give two squares, or text such as 'd4-e6'")
    return square_of(board, ends[0]), square_of(board, ends[1])


def _squares(board: _core.Board, squares: Any) -> list[int]:
    if isinstance(squares, str):
        return board.squares_named(squares)
    return [square_of(board, square) for square in _listed(squares)]


def text_of(value: object) -> str | None:
    return None if value is None else str(value)


def _goals(options: Options) -> int:
    return (options.get("fewest") is not None) + (options.get("most") is not None)


def check_keywords(options: Options, known: type[Any] = Options) -> None:
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"unexpected keyword {min(unknown)!r}: see help(ktour.Options)")


def refuse(reason: str, **keywords: object) -> None:
    """Refuses any of these keywords that was given a value, since the job would not use it."""
    for name, value in keywords.items():
        if value is not None and value is not False and not (isinstance(value, list) and not value):
            raise ValueError(f"{name} {reason}")


def _cells(board: Board, options: Options) -> _core.Board:
    reading = Reading(
        graph=bool(options.get("graph")),
        graph_format=text_of(options.get("graph_format")),
        ignore_direction=bool(options.get("ignore_direction")),
        empty=_marks(options.get("empty")),
        hole=_marks(options.get("hole")),
    )
    if isinstance(board, os.PathLike):
        return _core.Board.of_file(board, reading, resources_of(options, can_split=True))
    for_files = "says how to read a file, and the board is no pathlib.Path"
    refuse(for_files, graph_format=reading.graph_format, empty=reading.empty, hole=reading.hole)
    cells = board_of(board, reading.ignore_direction)
    if not cells.is_graph():
        for_graphs = "is for a graph, or a file that holds one"
        refuse(for_graphs, graph=reading.graph, ignore_direction=reading.ignore_direction)
    return cells


def _marks(marks: Any) -> list[str]:
    """The empty string is the mark of a blank cell."""
    return [marks] if isinstance(marks, str) else _listed(marks)


def query_of(
    board: Board,
    options: Options,
    known: type[Any] = Options,
    *,
    is_for_puzzles: bool = False,
    tours: Path | None = None,
) -> _core.Query:
    """What the keywords leave unsaid is as the board's file, or the file of `tours`, records it."""
    check_keywords(options, known)
    get = options.get
    given = {"open": get("open"), "closed": get("closed"), "any": get("paths")}
    closures = [closure for closure, is_given in given.items() if is_given]
    if len(closures) > 1:
        raise ValueError("a tour cannot be both open and closed, and paths asks for either")
    cells = _cells(board, options)
    piece, start, end = get("piece"), get("start"), get("end")
    selection = Selection(
        piece=",".join(map(str, piece)) if isinstance(piece, tuple) else text_of(piece),
        wrap=text_of(get("wrap")),
        closure=closures[0] if closures else None,
        equivalence="distinct"
        if get("distinct")
        else "undirected"
        if get("undirected")
        else "directed",
        start=None if start is None else square_of(cells, start),
        end=None if end is None else square_of(cells, end),
        opening=_squares(cells, get("opening")),
        via=_squares(cells, get("via")),
        # A puzzle's waypoints may all be still to come.
        waypoints=bool(get("waypoints")) and (cells.has_clues() or not is_for_puzzles),
        require=[_move(cells, move) for move in _listed(get("require"))],
        forbid=[_move(cells, move) for move in _listed(get("forbid"))],
        symmetry=text_of(get("symmetry")),
        any_start=bool(get("any_start")),
        magic=bool(get("magic")),
        fewest=text_of(get("fewest")),
        most=text_of(get("most")),
    )
    return _core.Query.of(cells, selection, tours)


def query_without_goal(board: Board, options: Options, tours: Path | None = None) -> _core.Query:
    """For a function that takes tours one by one, and so cannot tell which are best."""
    if _goals(options):
        raise ValueError("fewest and most are for counting, listing, sampling and solving")
    return query_of(board, options, tours=tours)


def optional(value: object, name: str, least: int = 0, bits: int = 64) -> int | None:
    return None if value is None else whole(value, name, least, bits)


def _seconds(seconds: float | None, name: str) -> float | None:
    if seconds is not None and not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise ValueError(f"{name} must be a number of seconds, and is {seconds!r}")
    return seconds


def resources_of(options: Options, *, can_split: bool = False) -> Resources:
    if not can_split:
        refuse("is for counting and listing", split_depth=options.get("split_depth"))
    return Resources(
        threads=optional(options.get("threads"), "threads", least=1, bits=32),
        memory=text_of(options.get("memory")),
        scratch=options.get("scratch"),
        time_limit=_seconds(options.get("time_limit"), "time_limit"),
        progress=Bar() if options.get("progress") else None,
        split_depth=optional(options.get("split_depth"), "split_depth", bits=32),
    )


def files_of(
    board: Board | None,
    output: Path | None,
    long_run: LongRun,
    format: str | None = None,
    notation: str | None = None,
) -> Files:
    shard, checkpoint = long_run.get("shard"), long_run.get("checkpoint")
    interval = _seconds(long_run.get("checkpoint_interval"), "checkpoint_interval")
    if output is None and (format, notation) != (None, None):
        raise ValueError("format and notation are for an output")
    return Files(
        reads=[board] if isinstance(board, os.PathLike) else [],
        output=output,
        format=text_of(format),
        notation=text_of(notation),
        shard="/".join(map(str, shard)) if isinstance(shard, (tuple, list)) else text_of(shard),
        checkpoint=checkpoint,
        checkpoint_interval=interval,
    )


def seed_of(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else whole(seed, "seed")
