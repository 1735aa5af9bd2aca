"""Turns the keywords that every function takes into a query and its resources."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypedDict

from . import _core
from ._boards import Board, Square, board_of, square_of, whole


class Options(TypedDict, total=False):
    """The keywords of every function. Each means what the command's flag of that name does.

    `memory` is bytes or text such as "4GiB", and `time_limit` is seconds. `progress=True` shows a bar.
    """

    piece: str | tuple[int, int]
    wrap: str | None
    graph: bool
    graph_format: str | None
    empty: str | Sequence[str]
    hole: str | Sequence[str]
    open: bool
    closed: bool
    undirected: bool
    distinct: bool
    start: Square | None
    end: Square | None
    opening: str | Iterable[Square] | None
    require: str | Iterable[str | Sequence[Square]] | None
    forbid: str | Iterable[str | Sequence[Square]] | None
    symmetry: str | None
    any_start: bool
    fewest: str | None
    most: str | None
    threads: int | None
    memory: int | str | None
    scratch: str | os.PathLike[str] | None
    time_limit: float | None
    progress: bool


@dataclass
class Selection:
    piece: str
    wrap: str | None
    closure: str
    equivalence: str
    start: int | None
    end: int | None
    opening: list[int]
    require: list[tuple[int, int]]
    forbid: list[tuple[int, int]]
    symmetry: str | None
    any_start: bool
    fewest: str | None
    most: str | None


class Bar:
    """One line on standard error, which a terminal and a notebook both redraw after a return."""

    WIDTH = 30

    def __init__(self) -> None:
        self.length = 0

    def __call__(self, phase: str, share: float | None, rows: float | None) -> None:
        line = phase
        if share is not None:
            line += f" [{'#' * int(share * self.WIDTH):{self.WIDTH}}] {share:4.0%}"
        if rows is not None:
            line += f" {rows:,.0f} tours"
        print("\r" + line.ljust(self.length), end="", file=sys.stderr, flush=True)
        self.length = len(line)

    def clear(self) -> None:
        if self.length:
            print("\r" + " " * self.length + "\r", end="", file=sys.stderr, flush=True)
        self.length = 0


@dataclass
class Resources:
    threads: int | None
    memory: str | None
    scratch: str | os.PathLike[str] | None
    time_limit: float | None
    progress: Bar | None

    @contextmanager
    def in_use(self) -> Iterator[Resources]:
        try:
            yield self
        finally:
            if self.progress:
                self.progress.clear()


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


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _goals(options: Options) -> int:
    return (options.get("fewest") is not None) + (options.get("most") is not None)


def query_of(board: Board, options: Options) -> _core.Query:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"unexpected keyword {unknown[0]!r}: see help(ktour.Options)")
    get = options.get
    if get("open") and get("closed"):
        raise ValueError("a tour cannot be both open and closed")
    if _goals(options) == 2:
        raise ValueError("give fewest or most, and not both")
    empty, hole = _listed(get("empty")), _listed(get("hole"))
    cells = board_of(board, bool(get("graph")), _text(get("graph_format")), empty, hole)
    if cells.is_graph() and "piece" in options:
        raise ValueError("a piece does not go with a graph, whose edges are the moves")
    piece, start, end, opening = get("piece", "knight"), get("start"), get("end"), get("opening")
    selection = Selection(
        piece=",".join(map(str, piece)) if isinstance(piece, tuple) else str(piece),
        wrap=_text(get("wrap")),
        closure="open" if get("open") else "closed" if get("closed") else "any",
        equivalence="distinct"
        if get("distinct")
        else "undirected"
        if get("undirected")
        else "directed",
        start=None if start is None else square_of(cells, start),
        end=None if end is None else square_of(cells, end),
        opening=cells.squares_named(opening)
        if isinstance(opening, str)
        else [square_of(cells, square) for square in _listed(opening)],
        require=[_move(cells, move) for move in _listed(get("require"))],
        forbid=[_move(cells, move) for move in _listed(get("forbid"))],
        symmetry=_text(get("symmetry")),
        any_start=bool(get("any_start")),
        fewest=_text(get("fewest")),
        most=_text(get("most")),
    )
    return _core.Query.of(cells, selection)


def query_without_goal(board: Board, options: Options) -> _core.Query:
    """For a function that takes tours one by one, and so cannot tell which are best."""
    if _goals(options):
        raise ValueError("fewest and most are for counting, listing, sampling and solving")
    return query_of(board, options)


def resources_of(options: Options) -> Resources:
    threads, seconds = options.get("threads"), options.get("time_limit")
    if seconds is not None and not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise ValueError(f"time_limit must be a number of seconds, and is {seconds!r}")
    return Resources(
        threads=None if threads is None else whole(threads, "threads", least=1, bits=32),
        memory=_text(options.get("memory")),
        scratch=options.get("scratch"),
        time_limit=seconds,
        progress=Bar() if options.get("progress") else None,
    )
