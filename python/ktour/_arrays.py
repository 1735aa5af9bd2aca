"""Arrays of tours, as the library gives them and as it takes them."""

from __future__ import annotations

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Tours: TypeAlias = NDArray[np.unsignedinteger[Any]]

NOWHERE = 2**32 - 1
"""Stands for a value that is no square of any board."""


def viewed(data: NDArray[np.uint8], query: _core.Query) -> Tours:
    """The library's bytes as one row for each tour, without a copy."""
    return data.view(f"u{query.index_bytes()}").reshape(-1, query.steps())


def _index(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ValueError(f"a tour holds integers, and not {value!r}")  # noqa: TRY004 (all bad input is a ValueError)
    return int(value) if 0 <= int(value) < NOWHERE else NOWHERE


def rows_of(tours: ArrayLike, steps: int) -> NDArray[Any]:
    """Integers of the shape (tours, steps). A row of another length becomes one that is no tour."""
    rows: Any
    try:
        rows = np.asarray(tours)
    except ValueError:
        rows = np.asarray(tours, dtype=object)
    if rows.ndim == 0 or rows.ndim > 2:
        raise ValueError(f"tours must have the shape (tours, {steps}), and have {rows.shape}")
    if rows.size and rows.dtype.kind not in "iu":
        # The rows are ragged, or have integers that no one type of NumPy holds.
        rows = np.asarray(tours, dtype=object)
        lists = rows if isinstance(rows[0], (list, tuple, np.ndarray)) else [rows]
        lists = [
            [_index(value) for value in np.atleast_1d(np.asarray(row, dtype=object))]
            for row in lists
        ]
        return np.array(
            [row if len(row) == steps else [NOWHERE] * steps for row in lists], np.int64
        )
    if rows.ndim == 1:
        rows = rows[None] if rows.size else rows.reshape(0, steps)
    if rows.shape[1] != steps or not rows.size:
        return np.full((len(rows), steps), NOWHERE, np.int64)
    return np.asarray(rows)


def cells_of(tours: ArrayLike, query: _core.Query) -> NDArray[Any]:
    """The rows laid end to end, in one of the types that the library takes."""
    rows = rows_of(tours, query.steps())
    kind = rows.dtype if rows.dtype in (np.uint8, np.uint16) else np.int64
    return np.require(rows, kind, ["C", "A"]).ravel()


def whole_cells_of(tours: ArrayLike, query: _core.Query) -> NDArray[Any]:
    """As `cells_of`, but a row of the wrong length is an error."""
    cells, steps = cells_of(tours, query), query.steps()
    if cells.dtype == np.int64 and (cells[::steps] == NOWHERE).any():
        row = (cells[::steps] == NOWHERE).argmax()
        raise ValueError(f"each tour must be {steps} indices of squares, and tours[{row}] is not")
    return cells
