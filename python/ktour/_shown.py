"""The search, made visible: its subtrees and threads, and its moves and dead ends."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from . import _core
from ._arguments import Options, Path, Unpack, files_of, optional, query_of, resources_of, text_of
from ._boards import Board, whole


def _framed(page: str, title: str) -> str:
    """A page for a notebook, in a frame that keeps its style and its script to itself."""
    return (
        f'<iframe title="{title}" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        'style="width: 100%; height: 640px; border: 0"></iframe>'
    )


def _names(without: str | Iterable[str] | None) -> list[str]:
    if without is None:
        return []
    return (
        [str(name) for name in without]
        if isinstance(without, (list, tuple, set))
        else [str(without)]
    )


class Subtree(NamedTuple):
    """All the ways to go on from `opening`. It stands for `weight` openings, by symmetry."""

    opening: list[int]
    weight: int
    nodes: int
    tours: int
    thread: int
    start_s: float
    seconds: float


@dataclass(frozen=True)
class Cut:
    """One search, cut `depth` moves after the start. `busy` has the seconds of each thread."""

    depth: int
    savings: list[str]
    count: int
    nodes: int
    best_speedup: float
    speedup: float
    seconds: float
    busy: list[float] = field(repr=False)
    is_replay: bool
    subtrees: list[Subtree] = field(repr=False)


class Tree:
    """What `tree` measured. `str` gives the command's table, and a notebook shows its page."""

    def __init__(self, report: _core.Report, *, has_page: bool) -> None:
        self._report = report
        self._has_page = has_page

    @cached_property
    def cuts(self) -> list[Cut]:
        """One for each depth, or with `savings` one for each search."""
        return [
            Cut(**summary, subtrees=[Subtree(*subtree) for subtree in subtrees])
            for summary, subtrees in self._report.cuts()
        ]

    @property
    def count(self) -> int:
        """The number of tours."""
        return self.cuts[0].count

    def __repr__(self) -> str:
        return self._report.written("text")

    def _repr_html_(self) -> str | None:
        if not self._has_page:
            return None
        return _framed(self._report.written("html"), "The subtrees of a search")


@dataclass
class Cutting:
    split_depths: list[int]
    without: list[str]
    savings: bool
    workers: int | None


def tree(
    board: Board,
    *,
    without: str | Sequence[str] | None = None,
    savings: bool = False,
    workers: int | None = None,
    output: Path | None = None,
    format: Literal["text", "csv", "json", "svg", "html"] | None = None,
    **options: Unpack[Options],
) -> Tree:
    """Counts by backtracking, and shows the subtrees and how the threads shared them.

    `split_depth` is one depth or several. `without` names any of "pruning", "symmetry" and "merging",
    or is "all". `savings` adds them in turn to the textbook's search. `workers` replays the subtrees.

    >>> cuts = tree("5x5", without="all", split_depth=[1, 2]).cuts
    >>> [(cut.count, cut.nodes, len(cut.subtrees)) for cut in cuts]
    [(1728, 38010697, 96), (1728, 38010697, 328)]
    """
    query = query_of(board, options)
    given = options.pop("split_depth", None)
    depths = given if isinstance(given, Iterable) else [] if given is None else [given]
    cutting = Cutting(
        split_depths=[whole(depth, "split_depth", bits=32) for depth in depths],
        without=_names(without),
        savings=bool(savings),
        workers=optional(workers, "workers", bits=32),
    )
    to = files_of(board, output, {}, format)
    return Tree(_core.tree(query, cutting, to, resources_of(options)), has_page=not savings)


class Event(NamedTuple):
    """The piece moves to a square, or goes back from it for a reason."""

    event: Literal["move", "back"]
    step: int
    square: int
    reason: str | None


@dataclass(frozen=True)
class Trace:
    """The search for one tour. A notebook plays it.

    If it `is_complete`, it has either a `tour` or the reason why there is `no_tour`.
    """

    events: list[Event] = field(repr=False)
    is_complete: bool
    tour: list[int] | None
    no_tour: str | None
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return _framed(self.html, "The search for one tour")


@dataclass
class Tracing:
    order: str | None
    without: list[str]
    limit: int | None
    speed: float | None


def trace(
    board: Board,
    *,
    order: Literal["wirth", "lexicographic", "warnsdorff"] | None = None,
    without: str | Sequence[str] | None = None,
    limit: int | None = None,
    speed: float | None = None,
    output: Path | None = None,
    format: Literal["csv", "html"] | None = None,
    **options: Unpack[Options],
) -> Trace:
    """The search for one tour, with each dead end. `without="pruning"` makes it the textbook's.

    It keeps 100,000 events, unless `limit` says otherwise. `output` is written as the command writes it.

    >>> trace("3x3", without="pruning").events[8]
    Event(event='back', step=8, square=7, reason='no free square is a move away')
    """
    tracing = Tracing(
        order=text_of(order),
        without=_names(without),
        limit=optional(limit, "limit"),
        speed=None if speed is None else float(speed),
    )
    query = query_of(board, options)
    to = files_of(board, output, {}, format)
    rows, is_complete, no_tour, page = _core.trace(query, tracing, to, resources_of(options))
    events = [Event(*row) for row in rows]
    squares = {event.step: event.square for event in events}
    tour = list(squares.values()) if is_complete and no_tour is None else None
    return Trace(events, is_complete, tour, no_tour, page)
