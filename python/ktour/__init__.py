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
from ._jobs import batches, count, count_by, optimum, sample, solve, tours
from ._sampler import Sampler
from ._tours import Picture, draw, measure, read, to_grids, verify, write

__all__ = [
    "Graph",
    "NoTour",
    "Options",
    "OutOfReach",
    "Picture",
    "Sampler",
    "batches",
    "count",
    "count_by",
    "draw",
    "measure",
    "optimum",
    "read",
    "sample",
    "solve",
    "to_grids",
    "tours",
    "verify",
    "write",
]
