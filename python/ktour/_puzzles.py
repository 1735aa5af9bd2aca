"""Solving, explaining and making puzzles."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import (
    Options,
    Path,
    Unpack,
    files_of,
    optional,
    query_of,
    resources_of,
    seed_of,
    text_of,
)
from ._arrays import Tours, viewed
from ._boards import Board, whole

Order = Literal["wirth", "lexicographic", "warnsdorff"]
Grade = Literal["easy", "medium", "hard"]


class NotUnique(Exception):
    """`check_unique` has found a second solution. `tours` has both."""

    __module__ = "ktour"
    tours: Tours


@dataclass(frozen=True, eq=False)
class Explanation:
    """The deductions in order. A puzzle with a second solution has no grade, and both in `tours`."""

    lines: list[str]
    grade: Grade | None
    tours: Tours

    def __str__(self) -> str:
        return "\n".join([*self.lines, f"grade: {self.grade}"] if self.grade else self.lines)


@overload
def solve(
    board: Board,
    *,
    order: Order | None = ...,
    seed: int | None = ...,
    check_unique: bool = ...,
    explain: Literal[False] = ...,
    **options: Unpack[Options],
) -> Tours: ...
@overload
def solve(
    board: Board, *, check_unique: bool = ..., explain: Literal[True], **options: Unpack[Options]
) -> Explanation: ...
def solve(
    board: Board,
    *,
    order: Order | None = None,
    seed: int | None = None,
    check_unique: bool = False,
    explain: bool = False,
    **options: Unpack[Options],
) -> Tours | Explanation:
    """One tour, as a 1-D array, or with `explain` the deductions that lead to it.

    It raises `NoTour` with the reason if there is none, and `NotUnique` if `check_unique` finds two.

    >>> solve([[1, 0], [-1, 0]], piece="wazir").tolist()
    [0, 1, 3]
    >>> solve([[1, 0], [-1, 0]], piece="wazir", explain=True).grade
    'easy'
    """
    query, resources = query_of(board, options), resources_of(options)
    how = text_of(order), optional(seed, "seed"), bool(check_unique), bool(explain)
    found, explained = _core.solve(query, *how, resources)
    tours = viewed(found, query)
    if check_unique and len(tours) > 1:
        error = NotUnique("the solution is not unique: the two `tours` of this error both fit")
        error.tours = tours
        raise error
    return Explanation(*explained, tours) if explained else tours.ravel()


@dataclass(frozen=True, eq=False)
class Puzzle:
    """`puzzle` has the given numbers, 0 for an empty square and -1 for a hole. It is a board."""

    puzzle: NDArray[np.int32]
    solution: NDArray[np.int32]
    clues: int
    grade: Grade


@dataclass
class Making:
    size: int
    seed: int
    method: int | None
    grade: str | None
    symmetric_clues: bool
    waypoints: bool
    solutions: bool
    coordinates: bool


def puzzles(
    board: Board,
    n: int = 1,
    seed: int | None = None,
    *,
    method: int | None = None,
    grade: Grade | None = None,
    symmetric_clues: bool = False,
    output: Path | None = None,
    format: Literal["grid", "json", "svg"] | None = None,
    solutions: bool = False,
    coordinates: bool = False,
    **options: Unpack[Options],
) -> list[Puzzle]:
    """`n` puzzles that all differ, each with exactly one solution. A seed gives the command's puzzles.

    `output` also writes them to a file. On an SVG sheet, `solutions` adds the answers.

    >>> (made,) = puzzles("4x4", piece="king", grade="easy", seed=1)
    >>> made.puzzle.shape, made.grade
    ((4, 4), 'easy')
    """
    making = Making(
        size=whole(n, "n"),
        seed=seed_of(seed),
        method=optional(method, "method", bits=32),
        grade=text_of(grade),
        symmetric_clues=bool(symmetric_clues),
        waypoints=bool(options.get("waypoints")),
        solutions=bool(solutions),
        coordinates=bool(coordinates),
    )
    query = query_of(board, options, is_for_puzzles=True)
    to = files_of(board, output, {}, format)
    return [
        Puzzle(
            np.array(it["puzzle"], np.int32),
            np.array(it["solution"], np.int32),
            it["clues"],
            it["grade"],
        )
        for it in map(json.loads, _core.puzzles(query, making, to, resources_of(options)))
    ]
