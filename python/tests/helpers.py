"""Runs the command that the wheel installs."""

import io
import subprocess
import sysconfig
from pathlib import Path

import numpy as np


def command(arguments):
    program = Path(sysconfig.get_path("scripts")) / "ktour"
    return subprocess.run(
        [program, *arguments.split()], capture_output=True, text=True, check=True
    ).stdout


def rows(arguments):
    return np.loadtxt(io.StringIO(command(arguments)), int, delimiter=",", skiprows=1, ndmin=2)
