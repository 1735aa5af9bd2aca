"""The examples in the manual and in the docstrings."""

import doctest
import importlib
import itertools
import pkgutil
import re
from pathlib import Path

import ktour
import numpy as np
import pytest

MODULES = [module.name for module in pkgutil.iter_modules(ktour.__path__, "ktour.")]


def run_blocks(page):
    text = (Path(__file__).parents[2] / page).read_text()
    blocks, names = re.findall(r"```python\n(.*?)```", text, re.DOTALL), {}
    assert blocks
    exec("\n".join(blocks), names)  # noqa: S102 (the project's own manual)
    return names


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("manual"))
        return run_blocks("docs/python.md")


def test_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in ["ktour", *MODULES]]
    assert sum(result.attempted for result in results) > 20
    assert not any(result.failed for result in results)


def test_the_readme_runs():
    assert len(run_blocks("README.md")["tours"]) == 1000


def images_of(tours):
    """Each tour of 6x6 turned and mirrored, without the package's help."""
    board = np.arange(36).reshape(6, 6)
    return [np.rot90(face, k).ravel()[tours] for face in (board, board.T) for k in range(4)]


def drawings(tours):
    """For each tour its set of moves, with the closing one if there is one."""
    for tour in tours.tolist():
        down, across = np.subtract(divmod(tour[0], 6), divmod(tour[-1], 6))
        walk = tour + tour[:1] * (abs(down * across) == 2).item()
        yield frozenset(map(frozenset, itertools.pairwise(walk)))


def test_the_manuals_split_does_not_leak(manual):
    held_out = {drawing for image in images_of(manual["test"]) for drawing in drawings(image)}
    assert sum(len(drawing) == 36 for drawing in held_out) > 50, "it has closed tours"
    for name in ["train", "fresh"]:
        assert len(manual[name]) > 1000
        assert held_out.isdisjoint(drawings(manual[name]))


def test_the_manuals_stricter_split_shares_no_long_prefix(manual):
    def prefixes(tours):
        return {tuple(row) for row in tours[:, : manual["LONG"]].tolist()}

    held_out = set().union(*map(prefixes, images_of(manual["test"])))
    assert not held_out.isdisjoint(prefixes(manual["train"]))
    assert held_out.isdisjoint(prefixes(manual["strict_train"]))
    assert len(manual["strict_train"]) > len(manual["train"]) / 2
