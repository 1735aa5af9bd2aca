"""Datasets of questions about tours, and the marks and rewards of a model's answers."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, NamedTuple

from . import _core
from ._arguments import Options, Path, Unpack, optional, query_of, resources_of, seed_of, text_of
from ._boards import Board, whole
from ._puzzles import Grade


@dataclass
class Asking:
    size: int
    seed: int
    task: str
    given: tuple[int, int] | None
    grade: str | None
    impossible: float
    split: list[int]
    format: str
    output: Path


def _lengths(given: int | str | Sequence[int]) -> tuple[int, int]:
    ends = [int(end) for end in given.split("..")] if isinstance(given, str) else given
    ends = ends if isinstance(ends, Sequence) else [ends]
    if not 1 <= len(ends) <= 2 and not (isinstance(ends, range) and ends and ends.step == 1):
        raise ValueError(f"given must be a number of steps, or the least and the most: {given!r}")
    return whole(ends[0], "given", bits=32), whole(ends[-1], "given", bits=32)


def _share(share: float | str) -> float:
    is_percentage = isinstance(share, str) and share.endswith("%")
    return float(str(share)[:-1]) / 100 if is_percentage else float(share)


def _percentages(split: str | Sequence[int]) -> list[int]:
    shares = [int(share) for share in split.split("/")] if isinstance(split, str) else split
    if len(shares) != 3:
        raise ValueError("split has three percentages, for train, validation and test")
    return [whole(share, "split", bits=32) for share in shares]


def dataset(
    boards: Board | list[Board],
    n: int,
    *,
    output: Path,
    task: Literal["tour", "complete", "puzzle"] = "tour",
    seed: int | None = None,
    given: int | str | Sequence[int] | None = None,
    grade: Grade | None = None,
    impossible: float | str = 0.0,
    split: str | Sequence[int] = (80, 10, 10),
    format: Literal["parquet", "jsonl"] = "parquet",
    **options: Unpack[Options],
) -> dict[str, pathlib.Path]:
    """Writes `n` questions with their answers into the folder `output`, and returns the file of each split.

    A list is several boards. `given` is the length of the openings, or the least and the most, as in
    `(10, 20)`. `impossible` is a share, such as 0.2. A seed gives the command's files.

    >>> list(dataset(["5x6", "6x6"], 100, task="complete", seed=1, output="data"))
    ['train', 'validation', 'test']
    """
    asking = Asking(
        size=whole(n, "n"),
        seed=seed_of(seed),
        task=str(task),
        given=None if given is None else _lengths(given),
        grade=text_of(grade),
        impossible=_share(impossible),
        split=_percentages(split),
        format=str(format),
        output=output,
    )
    several: list[Any] = boards if isinstance(boards, list) and not _is_grid(boards) else [boards]
    queries = [query_of(board, options) for board in several]
    files = _core.dataset(queries, asking, resources_of(options))
    return {name: pathlib.Path(path) for name, path in files}


def _is_grid(rows: list[Any]) -> bool:
    return bool(rows) and all(
        isinstance(row, list) and all(isinstance(cell, Integral) for cell in row) for row in rows
    )


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.tolist() if hasattr(value, "tolist") else str(value)


def rewards(completions: Iterable[Any], **columns: Any) -> list[float]:
    """A reward for each completion, from the dataset's columns. It is a reward function for TRL as it is.

    A completion is text, or a conversation whose last message from the assistant is the answer. The columns
    `board`, `piece`, `closed` and `opening` are needed, and other keywords are passed over. A right answer gets 1. A
    wrong one gets half the share of the steps, beyond those given, that still lead to a tour.

    >>> question = {"board": ["3x4"] * 2, "piece": ["knight"] * 2, "closed": [False] * 2, "opening": [[0, 6]] * 2}
    >>> rewards(["a1 b3 d2 b1 c3 a2 c1 d3 b2 d1", [{"role": "assistant", "content": "a1 b3 d2"}]], **question)
    [1.0, 0.15]
    """
    if isinstance(completions, (str, bytes)):
        raise ValueError("completions is a list, with one for each row")  # noqa: TRY004
    completions = list(completions)
    names = ["board", "piece", "closed", "opening", "solvable"]
    columns.setdefault("solvable", [None] * len(completions))
    for name in names:
        if name not in columns or isinstance(columns[name], str):
            raise ValueError(f"rewards needs the dataset's column {name}, as a list")
        if len(columns[name]) != len(completions):
            raise ValueError(
                f"there are {len(completions)} completions, but {name} has {len(columns[name])} rows"
            )
    rows = [
        (
            str(board),
            str(piece),
            bool(closed),
            [whole(square, "opening", bits=32) for square in opening],
            None if solvable is None else bool(solvable),
        )
        for board, piece, closed, opening, solvable in zip(*map(columns.get, names), strict=True)
    ]
    # Half of a surrogate pair, which a model's text may have, is no character.
    text = json.dumps(completions, default=_plain, ensure_ascii=False).encode(errors="replace")
    threads = optional(columns.get("threads"), "threads", least=1, bits=32)
    return _core.rewards(text.decode(), rows, resources_of({"threads": threads}))


class Mark(NamedTuple):
    """The verdict on the answer to one row of a dataset."""

    id: str
    valid: bool
    category: str
    reward: float


def score_dataset(dataset: Path, answers: Path, **options: Unpack[Options]) -> list[Mark]:
    """A `Mark` for each row of one split, from a file of JSON Lines with `id` and `answer`.

    >>> files = dataset("5x6", 50, seed=1, format="jsonl", output="data")
    >>> [mark.reward for mark in score_dataset(files["test"], files["test"])]
    [1.0, 1.0, 1.0, 1.0, 1.0]
    """
    if unused := options.keys() - {"threads", "memory", "time_limit", "progress"}:
        raise ValueError(
            f"{min(unused)} is not for scoring a dataset, whose rows say what they ask"
        )
    marks = _core.score_dataset(dataset, answers, resources_of(options))
    return [Mark(id, category == "valid", category, reward) for id, category, reward in marks]
