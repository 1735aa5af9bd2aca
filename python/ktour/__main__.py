"""The `ktour` command."""

import sys

from ._core import run_command


def main() -> None:
    run_command(["ktour", *sys.argv[1:]])


if __name__ == "__main__":
    main()
