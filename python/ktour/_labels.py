"""What a dataset needs of its tours: their forms, and exact labels for their prefixes."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Options, Unpack, query_without_goal, resources_of
from ._arrays import Tours, viewed, whole_cells_of
from ._boards import Board


def canonical(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> Tours:
    """For each tour, the first in list order of its images, its reverse and, if it is closed, its numberings.

    A row that is no tour raises `ValueError`.

    >>> canonical("2x2", [[3, 1, 0, 2], [0, 2, 3, 1]], piece="wazir").tolist()
    [[0, 1, 3, 2], [0, 1, 3, 2]]
    """
    query = query_without_goal(board, options)
    return viewed(
        _core.canonical(query, whole_cells_of(tours, query), resources_of(options)), query
    )


def images(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> Tours:
    """An array of the shape (tours, images, steps), with each tour under every symmetry of the board.

    The first image is the tour itself, and the second half are the reverses of the first. Repeats stay.

    >>> images("1x3", [[0, 1, 2]], piece="wazir").shape
    (1, 4, 3)
    """
    query = query_without_goal(board, options)
    data, per_tour = _core.images(query, whole_cells_of(tours, query), resources_of(options))
    return viewed(data, query).reshape(-1, per_tour, query.steps())


def next_counts(board: Board, tours: ArrayLike, **options: Unpack[Options]) -> NDArray[Any]:
    """An array in which `[i, s, q]` is how many tours begin with `tours[i, :s]` and then the square q.

    It holds `uint64`, or Python's integers if a count is too large for that. With `closed=True`, every
    numbering of a cycle counts. A row that is no tour raises `ValueError`.

    >>> import ktour
    >>> labels = next_counts("5x5", ktour.tours("5x5", limit=1))
    >>> labels.shape, labels[0, 1, [7, 11]].tolist()
    ((1, 25, 25), [152, 152])
    """
    query = query_without_goal(board, options)
    labels: NDArray[Any]
    labels, overflows = _core.next_counts(
        query, whole_cells_of(tours, query), resources_of(options)
    )
    if overflows:
        labels = labels.astype(object)
    for place, count in overflows:
        labels[place] = int.from_bytes(count, "little")
    return labels.reshape(-1, query.steps(), math.prod(query.shape()))
