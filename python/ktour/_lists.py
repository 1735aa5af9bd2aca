"""Lists and samples."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, overload

from . import _core
from ._arguments import (
    LongRun,
    Options,
    Path,
    Unpack,
    files_of,
    optional,
    query_of,
    resources_of,
    seed_of,
)
from ._arrays import Tours, viewed
from ._boards import Board, whole

Format = Literal["csv", "csv.gz", "csv.zst", "parquet", "npy", "grid"]
Notation = Literal["index", "algebraic"]


class Writing(LongRun, total=False):
    """How `tours` and `sample` write their `output`, whatever its extension."""

    format: Format | None
    notation: Notation | None


@dataclass
class Listing:
    rows: int | None
    seed: int | None = None
    is_seed_given: bool = False
    unique: bool = False
    method: int | None = None


def list_of(limit: int | None) -> Listing:
    return Listing(optional(limit, "limit"))


def sample_of(n: int | None, seed: int | None, unique: bool, method: int | None) -> Listing:
    method = optional(method, "method", bits=32)
    return Listing(whole(n, "n"), seed_of(seed), seed is not None, bool(unique), method)


def _rows(board: Board, listing: Listing, output: Path | None, options: Writing) -> Tours | int:
    query = query_of(board, options, Writing)
    resources = resources_of(options, can_split=listing.seed is None)
    to = files_of(board, output, options, options.get("format"), options.get("notation"))
    if output is None and to.checkpoint is None:
        return viewed(_core.tours(query, listing, to, resources), query)
    return _core.save_tours(query, listing, to, resources)


@overload
def tours(board: Board, limit: int | None = ..., **options: Unpack[LongRun]) -> Tours: ...
@overload
def tours(
    board: Board, limit: int | None = ..., *, output: Path, **options: Unpack[Writing]
) -> int: ...
def tours(
    board: Board,
    limit: int | None = None,
    *,
    output: Path | None = None,
    **options: Unpack[Writing],
) -> Tours | int:
    """Every tour in list order. A list that cannot fit in memory raises `OutOfReach`.

    With `output`, the rows go to that file as they are found, and it returns how many there are.

    >>> tours("5x5").shape
    (1728, 25)
    """
    return _rows(board, list_of(limit), output, options)


@overload
def sample(
    board: Board,
    n: int,
    seed: int | None = ...,
    unique: bool = ...,
    method: int | None = ...,
    **options: Unpack[LongRun],
) -> Tours: ...
@overload
def sample(
    board: Board,
    n: int,
    seed: int | None = ...,
    unique: bool = ...,
    method: int | None = ...,
    *,
    output: Path,
    **options: Unpack[Writing],
) -> int: ...
def sample(
    board: Board,
    n: int,
    seed: int | None = None,
    unique: bool = False,
    method: int | None = None,
    *,
    output: Path | None = None,
    **options: Unpack[Writing],
) -> Tours | int:
    """`n` exactly uniform tours, or an `output` as for `tours`. A seed gives the command's rows.

    >>> sample("6x6", 10, seed=1, distinct=True, unique=True).shape
    (10, 36)
    """
    return _rows(board, sample_of(n, seed, unique, method), output, options)


def batches(
    board: Board, size: int = 65536, limit: int | None = None, **options: Unpack[Options]
) -> Generator[Tours, None, None]:
    """The rows of `tours`, in arrays of `size` rows. Dropping or closing it stops the workers.

    >>> [len(batch) for batch in batches("5x5", size=1000)]
    [1000, 728]
    """
    query, resources = query_of(board, options), resources_of(options, can_split=True)
    size, limit = whole(size, "size", least=1), optional(limit, "limit")

    def stream() -> Generator[Tours, None, None]:
        source = _core.Batches.start(query, limit, resources)
        while len(batch := viewed(source.take(size, resources), query)):
            yield batch

    return stream()
