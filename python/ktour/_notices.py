"""What a job says while it runs: its progress and its warnings."""

import os
import sys
import warnings
from types import FrameType


def warn(message: str) -> None:
    """A warning that points at the line that called the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


class Bar:
    """One line on standard error, which a terminal and a notebook both redraw after a return."""

    WIDTH = 30

    def __init__(self) -> None:
        self.length = 0

    def __call__(self, phase: str, share: float | None, rows: float | None) -> None:
        line = phase
        if share is not None:
            line += f" [{'#' * int(share * self.WIDTH):{self.WIDTH}}] {share:4.0%}"
        if rows is not None:
            line += f" {rows:,.0f} tours"
        print("\r" + line.ljust(self.length), end="", file=sys.stderr, flush=True)
        self.length = len(line)

    def clear(self) -> None:
        if self.length:
            print("\r" + " " * self.length + "\r", end="", file=sys.stderr, flush=True)
        self.length = 0
