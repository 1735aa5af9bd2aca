"""A sampler that is set up once."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from . import _core
from ._arguments import Options, Unpack, optional, query_of, resources_of, seed_of
from ._arrays import Tours, viewed
from ._boards import Board, whole

ROWS_AHEAD = 1024


class Sampler:
    """The endless sample of one seed. `sampler[i]` is its row i, and `sampler[a:b]` those rows.

    It sets up once in each process that uses it, so it can be pickled and given to workers.

    >>> import ktour
    >>> sampler = ktour.Sampler("6x6", seed=1)
    >>> bool((sampler[2:5] == ktour.sample("6x6", 5, seed=1)[2:]).all())
    True
    """

    def __init__(
        self,
        board: Board,
        seed: int | None = None,
        method: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._seed = seed_of(seed)
        self._method = optional(method, "method", bits=32)
        self._query = query_of(board, options)
        self._resources = resources_of(options)
        self._ready: tuple[int, _core.Sampler] | None = None
        self._set_up()

    @property
    def seed(self) -> int:
        """The seed, which is a random one if none was given."""
        return self._seed

    def _set_up(self) -> _core.Sampler:
        if self._ready is None or self._ready[0] != os.getpid():
            sampler = _core.Sampler.start(self._query, self._seed, self._method, self._resources)
            self._ready = os.getpid(), sampler
        return self._ready[1]

    def _rows(self, first: int, end: int) -> Tours:
        resources = dataclasses.replace(self._resources, progress=None)
        return viewed(self._set_up().rows(first, end, resources), self._query)

    def __getitem__(self, rows: int | slice) -> Tours:
        if not isinstance(rows, slice):
            row = whole(rows, "a row", bits=63)
            return self._rows(row, row + 1).ravel()
        first = whole(rows.start or 0, "the start of a slice")
        end = whole(rows.stop, "the end of a slice of an endless sample")
        return self._rows(first, end)[
            :: whole(1 if rows.step is None else rows.step, "a step", least=1)
        ]

    def __getitems__(self, rows: Iterable[int]) -> list[Tours]:
        """Any rows in one call, which is how PyTorch's `DataLoader` asks for a batch."""
        picked = [whole(row, "a row", bits=63) for row in rows]
        resources = dataclasses.replace(self._resources, progress=None)
        return list(viewed(self._set_up().pick(picked, resources), self._query))

    def __iter__(self) -> Iterator[Tours]:
        for first in count(0, ROWS_AHEAD):
            yield from self._rows(first, first + ROWS_AHEAD)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_query": self._query.json(), "_ready": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _query=_core.Query.of_json(state["_query"]))

    def __repr__(self) -> str:
        return f"<ktour.Sampler of the {self._query}, with seed {self._seed}>"
