"""Judging tours and a model's answers, and drawing them with their faults."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Options, Unpack, query_without_goal, refuse, resources_of, text_of
from ._arrays import cells_of, whole_cells_of
from ._boards import Board


def verify(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> NDArray[np.bool_]:
    """For each row, whether it is a tour. A wrong length or a value out of range makes it false.

    >>> verify("1x3", [[0, 1, 2], [0, 2, 1], [0, 1, 99], [0]], piece="wazir").tolist()
    [True, False, False, False]
    """
    query = query_without_goal(board, options)
    return _core.verify(query, cells_of(tours, query), resources_of(options))


@dataclass(frozen=True, slots=True)
class Verdict:
    """The first thing that is wrong with an answer, at which `step` from 1, and why. It is true if none is.

    `tour` has the squares that were read, with -1 for one that is off the board.
    """

    valid: bool
    category: str
    step: int | None
    reason: str
    tour: tuple[int, ...] = field(repr=False)
    # As JSON, so that a verdict can be pickled.
    _query: str = field(default="", repr=False, compare=False)

    @property
    def legal_steps(self) -> int:
        """How many of the first steps obey the rules."""
        return len(self.tour) if self.step is None else min(self.step - 1, len(self.tour))

    @property
    def completable_steps(self) -> int:
        """How many of those some tour begins with, so that the next one lost the tour.

        It is exact, and is worked out when it is asked for. A proof that takes too long raises `OutOfReach`.

        >>> (verdict,) = score("5x5", "a5 c4 b2 d3 c5 c4")
        >>> verdict.legal_steps, verdict.completable_steps
        (5, 3)
        """
        legal = list(self.tour[: self.legal_steps])
        if self.valid or not legal:
            return len(legal)
        return _core.completable_steps(_core.Query.of_json(self._query), legal, resources_of({}))

    def __bool__(self) -> bool:
        return self.valid


def _plain(answer: Any) -> Any:
    if isinstance(answer, bytes):
        return answer.decode(errors="replace")
    return answer.tolist() if hasattr(answer, "tolist") else "" if answer is None else answer


def score(board: Board, answers: Iterable[Any], **options: Unpack[Options]) -> list[Verdict]:
    """A `Verdict` for each answer, which is text as a model gives it, or an array. No answer raises.

    In text, the answer is the last part that is marked as such, by `<answer>`, a box or "Final answer:".
    Where none is, it is the last run of squares, or grid, that has at least half as many squares as the
    board, and failing that the longest. One string, or one row of integers, is one answer.

    >>> answers = ["I think a1 b2. No: **a1, a2, b2, b1**", "a1 a2 a1", [0, 3, 1, 2], "Sorry."]
    >>> [(verdict.category, verdict.step) for verdict in score("2x2", answers, piece="wazir")]
    [('valid', None), ('revisit', 3), ('illegal-move', 2), ('unreadable', 1)]
    """
    query = query_without_goal(board, options)
    listed = list(map(_plain, [answers] if isinstance(answers, (str, bytes)) else answers))
    if listed and all(isinstance(answer, Integral) for answer in listed):
        listed = [listed]
    verdicts = _core.score(query, listed, resources_of(options))
    stored = query.json()
    return [
        Verdict(step is None, category, step, reason, tour, stored)
        for category, step, reason, tour in verdicts
    ]


@dataclass(frozen=True)
class Picture:
    """Tours as SVG, which `str` gives. A notebook shows it."""

    svg: str = field(repr=False)

    def __str__(self) -> str:
        return self.svg

    def _repr_svg_(self) -> str:
        return self.svg


def draw(
    board: Board,
    tours: ArrayLike | Verdict | list[Verdict] | None = None,
    *,
    style: Literal["numbers", "lines", "both"] | None = None,
    coordinates: bool = False,
    animate: bool = False,
    **options: Unpack[Options],
) -> Picture:
    """A picture of tours or verdicts, with any faults marked. Without any, it is the board alone.

    >>> str(draw("1x3", [0, 1, 2], piece="wazir"))[:4]
    '<svg'
    """
    query = query_without_goal(board, options)
    rows: Any = [tours] if isinstance(tours, Verdict) else tours
    if isinstance(rows, list) and rows and all(isinstance(row, Verdict) for row in rows):
        rows = [verdict.tour for verdict in rows]
    elif rows is not None:
        rows = whole_cells_of(rows, query).reshape(-1, query.steps()).tolist()
    elif style or animate:
        raise ValueError("style and animate need tours")
    refuse("is for counting and listing", split_depth=options.get("split_depth"))
    return Picture(_core.draw(query, rows, text_of(style), bool(coordinates), bool(animate)))
