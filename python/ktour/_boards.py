"""Boards and squares in the forms that Python has for them."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core


class Graph:
    """An undirected graph, from its edges and any further vertices.

    Vertices are indexed in numeric order if all are integers, and otherwise as they first appear.
    `vertices[i]` is the one with index i, and its name is `str(vertices[i])`.

    >>> import ktour
    >>> graph = ktour.Graph([("x", "y"), ("y", "z")])
    >>> [graph.vertices[index] for index in ktour.solve(graph, start="z")]
    ['z', 'y', 'x']
    """

    def __init__(
        self, edges: Iterable[Sequence[Hashable]], vertices: Iterable[Hashable] = ()
    ) -> None:
        try:
            self.edges = [(a, b) for a, b, *_ in edges]
        except (TypeError, ValueError):
            raise ValueError("each edge must be a pair of vertices") from None
        self.vertices: list[Any] = list(
            dict.fromkeys([*vertices, *(end for edge in self.edges for end in edge)])
        )
        if all(str(vertex).removeprefix("-").isdecimal() for vertex in self.vertices):
            self.vertices.sort(key=int)


class NetworkxGraph(Protocol):
    @property
    def nodes(self) -> Any: ...
    @property
    def edges(self) -> Any: ...
    def is_directed(self) -> bool: ...


Board: TypeAlias = (
    str
    | int
    | tuple[int, ...]
    | os.PathLike[str]
    | Sequence[Sequence[int]]
    | NDArray[Any]
    | Graph
    | NetworkxGraph
)
Square: TypeAlias = int | np.integer[Any] | tuple[int, ...] | str


def whole(value: object, name: str, least: int = 0, bits: int = 64) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) < 2**bits
    ):
        raise ValueError(
            f"{name} must be a whole number from {least} to 2**{bits} - 1, and is {value!r}"
        )
    return int(value)


def _check_both_ways(graph: Any) -> None:
    for a, b, *_ in graph.edges:
        if not graph.has_edge(b, a):
            raise ValueError(
                f"the graph is directed, and has an edge from {a!r} to {b!r} but none back."
                " ignore_direction=True makes every edge go both ways"
            )


def board_of(board: Any, ignore_direction: bool = False) -> _core.Board:
    """Any board but a file."""
    if hasattr(board, "is_directed"):
        if board.is_directed() and not ignore_direction:
            _check_both_ways(board)
        board = Graph(board.edges, board.nodes)
    if isinstance(board, Graph):
        index = {vertex: place for place, vertex in enumerate(board.vertices)}
        return _core.Board.of_edges(
            [str(vertex) for vertex in board.vertices],
            [(index[a], index[b]) for a, b in board.edges],
        )
    if isinstance(board, str) and os.path.isfile(board) and not board[0].isdecimal():
        raise ValueError(
            f"text is a size such as 8 or 5x6. For the file, give pathlib.Path({board!r})"
        )
    if isinstance(board, (str, Integral)):
        return _core.Board.of_size(str(board), [], [])
    cells = np.asarray(board)
    if cells.ndim == 1 and len(cells) in (2, 3) and cells.dtype.kind in "iu":
        return _core.Board.of_size("x".join(map(str, cells)), [], [])
    if (
        cells.ndim not in (2, 3)
        or cells.dtype.kind not in "iuf"
        or (cells != np.floor(cells)).any()
    ):
        raise ValueError("a board is a size, a pathlib.Path, a 2-D array of integers or a graph")
    flat = cells.ravel()
    clues = [
        (int(min(flat[index].item(), 2**31)), int(index)) for index in np.flatnonzero(flat > 0)
    ]
    return _core.Board.of_size(
        "x".join(map(str, cells.shape)), np.flatnonzero(flat < 0).tolist(), clues
    )


def square_of(board: _core.Board, square: object) -> int:
    is_vertex = isinstance(square, Integral) and board.has_integer_names()
    if is_vertex or isinstance(square, str) or (isinstance(square, tuple) and board.is_graph()):
        return board.square(str(square))
    if isinstance(square, (tuple, list, np.ndarray)):
        return board.square(",".join(map(str, square)))
    return whole(square, "the index of a square", bits=32)
