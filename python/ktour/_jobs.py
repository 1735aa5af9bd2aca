"""Counting, listing, sampling and solving."""

from __future__ import annotations

import secrets
from collections.abc import Generator
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._arguments import Options, query_of, resources_of
from ._arrays import Tours, viewed
from ._boards import Board, whole

if TYPE_CHECKING:
    from typing_extensions import Unpack

Engine = Literal["auto", "search", "frontier"]


def method_of(method: int | None) -> int | None:
    return None if method is None else whole(method, "method", bits=32)


def seed_of(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else whole(seed, "seed")


def _limit(limit: int | None) -> int | None:
    return None if limit is None else whole(limit, "limit")


def count(board: Board, *, engine: Engine = "auto", **options: Unpack[Options]) -> int:
    """The number of tours, exactly.

    >>> count("5x5", start="a1")
    304
    """
    with resources_of(options).in_use() as resources:
        count = _core.count(query_of(board, options), str(engine), resources)
    return int.from_bytes(count, "little")


def optimum(board: Board, **options: Unpack[Options]) -> int | None:
    """The value of the best tours by `fewest` or `most`, or None if there is no tour.

    >>> optimum("3x3", piece="wazir", fewest="turns")
    4
    """
    with resources_of(options).in_use() as resources:
        return _core.optimum(query_of(board, options), resources)


def count_by(
    board: Board,
    by: str,
    *,
    engine: Engine = "auto",
    **options: Unpack[Options],
) -> dict[Any, int]:
    """A table of counts by "start", "ends", "move" or "next", or a histogram by a measure.

    Its keys are indices, pairs of them for "ends" and "move", or the values of the measure.

    >>> count_by("5x5", "next", start=0)
    {7: 152, 11: 152}
    >>> count_by("2x3", "turns", piece="wazir", undirected=True)
    {2: 2, 3: 4, 4: 2}
    """
    with resources_of(options).in_use() as resources:
        entries = _core.count_by(query_of(board, options), str(by), str(engine), resources)
    return {
        key[0] if len(key) == 1 else tuple(key): int.from_bytes(value, "little")
        for key, value in entries
    }


def tours(board: Board, limit: int | None = None, **options: Unpack[Options]) -> Tours:
    """Every tour in list order. A list that cannot fit in memory raises `OutOfReach`.

    >>> tours("5x5").shape
    (1728, 25)
    """
    query = query_of(board, options)
    with resources_of(options).in_use() as resources:
        return viewed(_core.tours(query, _limit(limit), resources), query)


def batches(
    board: Board, size: int = 65536, limit: int | None = None, **options: Unpack[Options]
) -> Generator[Tours, None, None]:
    """The rows of `tours`, in arrays of `size` rows. Dropping or closing it stops the workers.

    >>> [len(batch) for batch in batches("5x5", size=1000)]
    [1000, 728]
    """
    query, resources = query_of(board, options), resources_of(options)
    size, limit = whole(size, "size", least=1), _limit(limit)

    def stream() -> Generator[Tours, None, None]:
        with resources.in_use():
            source = _core.Batches.start(query, limit, resources)
            while len(batch := viewed(source.take(size, resources), query)):
                yield batch

    return stream()


def sample(
    board: Board,
    n: int,
    seed: int | None = None,
    unique: bool = False,
    method: int | None = None,
    **options: Unpack[Options],
) -> Tours:
    """`n` exactly uniform tours. A seed gives the rows that the command gives for it.

    >>> sample("6x6", 10, seed=1, distinct=True, unique=True).shape
    (10, 36)
    """
    query = query_of(board, options)
    with resources_of(options).in_use() as resources:
        sampling = whole(n, "n"), seed_of(seed), bool(unique), method_of(method)
        return viewed(_core.sample(query, *sampling, resources), query)


def solve(board: Board, **options: Unpack[Options]) -> Tours:
    """One tour, as a 1-D array. Raises `NoTour` with the reason if there is none.

    >>> solve([[1, 0], [-1, 0]], piece="wazir").tolist()
    [0, 1, 3]
    """
    query = query_of(board, options)
    with resources_of(options).in_use() as resources:
        return viewed(_core.solve(query, resources), query).ravel()
