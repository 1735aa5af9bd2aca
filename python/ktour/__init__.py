"""Counts, lists, samples and solves knight's tours, exactly and in parallel.

>>> import ktour
>>> ktour.count("6x6", closed=True, undirected=True)
9862

A *board* is a size such as "8x8" or (8, 8), a `pathlib.Path` to a board file, a 2-D array (0 is
empty, a negative number a hole and a positive one a clue), a networkx graph or a `Graph`.
A *square* is an index, a (row, col) tuple or a name such as "a1". A *tour* is an array with the
index of each step. Every function takes the keywords of `Options`.
"""

from ._arguments import Options
from ._boards import Graph
from ._core import NoTour, OutOfReach
from ._counts import Estimate, count, count_by, estimate, merge, optimum
from ._datasets import Mark, dataset, rewards, score_dataset
from ._labels import canonical, images, next_counts
from ._lists import batches, sample, tours
from ._puzzles import Explanation, NotUnique, Puzzle, puzzles, solve
from ._sampler import Sampler
from ._shown import Cut, Event, Subtree, Trace, Tree, trace, tree
from ._tours import measure, read, to_grids, write
from ._verdicts import Picture, Verdict, draw, score, verify

__all__ = [
    "Cut",
    "Estimate",
    "Event",
    "Explanation",
    "Graph",
    "Mark",
    "NoTour",
    "NotUnique",
    "Options",
    "OutOfReach",
    "Picture",
    "Puzzle",
    "Sampler",
    "Subtree",
    "Trace",
    "Tree",
    "Verdict",
    "batches",
    "canonical",
    "count",
    "count_by",
    "dataset",
    "draw",
    "estimate",
    "images",
    "measure",
    "merge",
    "next_counts",
    "optimum",
    "puzzles",
    "read",
    "rewards",
    "sample",
    "score",
    "score_dataset",
    "solve",
    "to_grids",
    "tours",
    "trace",
    "tree",
    "verify",
    "write",
]
