"""Measuring, reshaping and storing tours that you already have."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Options, Path, Unpack, files_of, query_without_goal, resources_of
from ._arrays import Tours, rows_of, viewed, whole_cells_of
from ._boards import Board
from ._lists import Format, Notation


def measure(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> dict[str, NDArray[Any]]:
    """A column for "closed", "magic" and each measure. A faulty tour raises `ValueError`.

    >>> measure("2x2", [[0, 1, 3, 2]], piece="wazir")["turns"].tolist()
    [2]
    """
    query = query_without_goal(board, options)
    names, values = _core.measure(query, whole_cells_of(tours, query), resources_of(options))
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
    path: Path,
    *,
    layout: Literal["names", "indices", "pairs", "grid"] | None = None,
    base: Literal[0, 1] | None = None,
    **options: Unpack[Options],
) -> Tours:
    """The tours of any file that the command reads. A faulty tour raises `ValueError`.

    `layout` and `base` say what the numbers are and what they count from, where the file does not.
    A file that ktour wrote is read with the piece and selection that it records.
    It warns if it skips lines that have no tour.

    >>> read("5x5", "tours.parquet")  # doctest: +SKIP
    """
    query = query_without_goal(board, options, tours=path)
    return viewed(_core.read(query, path, layout, base, resources_of(options)), query)


def write(
    board: Board,
    tours: ArrayLike,
    path: Path,
    *,
    format: Format | None = None,
    notation: Notation | None = None,
    **options: Unpack[Options],
) -> None:
    """Checks tours, and writes them in the format of the extension. After a fault, nothing is written.

    >>> write("5x5", tours, "tours.parquet")  # doctest: +SKIP
    """
    query = query_without_goal(board, options)
    to = files_of(board, path, {}, format, notation)
    _core.write(query, whole_cells_of(tours, query), to, resources_of(options))
