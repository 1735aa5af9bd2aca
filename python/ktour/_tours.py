"""Checking, measuring, reshaping, storing and drawing tours that you already have."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Options, query_without_goal, resources_of
from ._arrays import Tours, cells_of, rows_of, viewed
from ._boards import Board

if TYPE_CHECKING:
    from typing_extensions import Unpack


def verify(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> NDArray[np.bool_]:
    """For each row, whether it is a tour. A wrong length or a value out of range makes it false.

    >>> verify("1x3", [[0, 1, 2], [0, 2, 1], [0, 1, 99], [0]], piece="wazir").tolist()
    [True, False, False, False]
    """
    query = query_without_goal(board, options)
    rows = rows_of(tours, query.steps())
    kind = rows.dtype if rows.dtype in (np.uint8, np.uint16) else np.int64
    with resources_of(options).in_use() as resources:
        return _core.verify(query, np.require(rows, kind, ["C", "A"]).ravel(), resources)


def measure(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> dict[str, NDArray[Any]]:
    """A column for "closed", "magic" and each measure. A faulty tour raises `ValueError`.

    >>> measure("2x2", [[0, 1, 3, 2]], piece="wazir")["turns"].tolist()
    [2]
    """
    query = query_without_goal(board, options)
    with resources_of(options).in_use() as resources:
        names, values = _core.measure(query, cells_of(tours, query.steps()), resources)
    closed, magic, *columns = values.reshape(-1, 2 + len(names)).T
    return {"closed": closed == 1, "magic": magic == 1, **dict(zip(names, columns, strict=True))}


def to_grids(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> Tours:
    """An array of the shape (tours, rows, columns), with each square's step from 1, and 0 for a hole.

    >>> to_grids([[0, 0], [-1, 0]], [[3, 1, 0]]).tolist()
    [[[3, 2], [0, 1]]]
    """
    query = query_without_goal(board, options)
    steps, shape = query.steps(), query.shape()
    rows = rows_of(tours, steps)
    is_wrong = (np.sort(rows, axis=1) != query.squares()).any(axis=1)
    if is_wrong.any():
        raise ValueError(
            f"tours[{is_wrong.argmax()}] does not visit each of the {steps} squares once"
        )
    grids = np.zeros((len(rows), math.prod(shape)), np.min_scalar_type(steps))
    np.put_along_axis(grids, rows.astype(np.intp), np.arange(1, steps + 1), axis=1)
    return grids.reshape(-1, *shape)


def read(
    board: Board,
    path: str | os.PathLike[str],
    *,
    layout: Literal["names", "indices", "pairs", "grid"] | None = None,
    base: Literal[0, 1] | None = None,
    **options: Unpack[Options],
) -> Tours:
    """The tours of any file that the command reads. A faulty tour raises `ValueError`.

    `layout` and `base` say what the numbers are and what they count from, where the file does not.

    >>> read("5x5", "tours.parquet")  # doctest: +SKIP
    """
    query = query_without_goal(board, options)
    with resources_of(options).in_use() as resources:
        return viewed(_core.read(query, path, layout, base, resources), query)


def write(
    board: Board, tours: ArrayLike, path: str | os.PathLike[str], **options: Unpack[Options]
) -> None:
    """Checks tours, and writes them in the format of the extension. After a fault, nothing is written.

    >>> write("5x5", tours, "tours.parquet")  # doctest: +SKIP
    """
    query = query_without_goal(board, options)
    with resources_of(options).in_use() as resources:
        _core.write(query, cells_of(tours, query.steps()), path, resources)


@dataclass(frozen=True)
class Picture:
    """Tours as SVG, which `str` gives. A notebook shows it."""

    svg: str = field(repr=False)

    def __str__(self) -> str:
        return self.svg

    def _repr_svg_(self) -> str:
        return self.svg


def draw(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> Picture:
    """A picture of one tour or of several, with any faults marked.

    >>> str(draw("1x3", [0, 1, 2], piece="wazir"))[:4]
    '<svg'
    """
    query = query_without_goal(board, options)
    return Picture(_core.draw(query, cells_of(tours, query.steps())))
