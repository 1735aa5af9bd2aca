"""Each flag of a job is a keyword, and what the jobs store is what the command does."""

import inspect
import json
import re
import typing
from pathlib import Path

import ktour
import numpy as np
import pytest
from helpers import command

# For each command, the functions that do its work. `solve` writes its tour, where Python returns it.
JOBS = {
    "count": [ktour.count],
    "list": [ktour.tours],
    "sample": [ktour.sample],
    "solve": [ktour.solve, ktour.draw, ktour.write],
    "measure": [ktour.measure, ktour.read],
    "puzzle": [ktour.puzzles],
    "merge": [ktour.merge],
    "dataset": [ktour.dataset],
    "tree": [ktour.tree],
    "trace": [ktour.trace],
}
RENAMED = {"number": "n"}
# These only say how to print a result, or are a function of their own.
NO_KEYWORD = {
    "count": {"format", "estimate"},
    "list": {"estimate"},
    "sample": {"estimate"},
    "solve": {"output"},
    "measure": {"output", "format"},
}


def keywords_of(function):
    (options,) = typing.get_args(typing.get_type_hints(function)["options"])
    return {*inspect.signature(function).parameters, *options.__annotations__}


@pytest.mark.parametrize("job", JOBS)
def test_every_flag_is_a_keyword(job):
    flags = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command(f"{job} --help"), re.MULTILINE)
    wanted = {RENAMED.get(flag, flag.replace("-", "_")) for flag in flags} - {"help", "quiet"}
    assert len(wanted) > 3
    assert wanted.difference(*map(keywords_of, JOBS[job])) == NO_KEYWORD.get(job, set())


def test_every_function_has_its_type_hints():
    for name in ktour.__all__:
        if inspect.isfunction(function := getattr(ktour, name)):
            assert "return" in typing.get_type_hints(function)


@pytest.mark.parametrize("name", ["t.csv", "t.npy"])
def test_a_job_writes_the_commands_files(name):
    command(f"sample 5 -n 30 --seed 1 --distinct -o theirs-{name}")
    assert ktour.sample("5", 30, seed=1, distinct=True, output=name) == 30
    for suffix in ["", ".meta.json"]:
        assert Path(name + suffix).read_bytes() == Path(f"theirs-{name}{suffix}").read_bytes()
    assert ktour.tours("3x4", output="t.txt", format="csv", notation="algebraic") == 16
    assert Path("t.txt").read_text() == command("list 3x4 --notation algebraic")


def test_shards_merge_with_the_commands():
    assert ktour.count("6", shard=(0, 2), output="0.json") is None
    command("count 6 --shard 1/2 -o 1.json")
    assert ktour.merge(["0.json", "1.json"]) == int(command("merge 0.json 1.json")) == 6637920
    ktour.tours("5", shard="0/2", output="0.csv")
    command("list 5 --shard 1/2 -o 1.csv")
    assert ktour.merge(["0.csv", "1.csv"], "all.csv") == 1728
    assert Path("all.csv").read_text() == command("list 5")
    assert np.array_equal(ktour.tours("5", shard=(1, 2)), ktour.read("5", "1.csv"))
    for files in [[], ["0.json"]]:
        with pytest.raises(ValueError):
            ktour.merge(files)
    with pytest.raises(FileNotFoundError, match=r"0\.json\.meta\.json"):
        ktour.merge(["0.json", "0.csv"], "mixed.csv")


def test_a_stopped_count_goes_on_from_its_checkpoint():
    job = {"closed": True, "engine": "search", "checkpoint": "c.json"}
    with pytest.raises(TimeoutError):
        ktour.count("8x8", **job, time_limit=1, checkpoint_interval=0.1)
    assert json.loads(Path("c.json").read_text())["partial"]
    with pytest.raises(ValueError, match="another job"):
        ktour.count("6x6", **job)
    Path("c.json").unlink()
    assert ktour.count("6x6", **job) == 19724


def test_no_job_overwrites_its_board():
    Path("b.csv").write_text("0,0,0,0\n0,0,0,0\n0,0,0,0\n")
    with pytest.raises(ValueError):
        ktour.tours(Path("b.csv"), output="b.csv")
    assert ktour.count(Path("b.csv")) == 16


def test_an_estimate_never_raises_out_of_reach():
    small, large = ktour.estimate("7x7"), ktour.estimate("12x12")
    assert small.in_reach and small.engine in command("count 7 --estimate")
    assert not large.in_reach and large.seconds > small.seconds > 0
    assert not ktour.estimate("30x30", "sample", n=1).in_reach
    assert ktour.estimate("6x6", "sample", n=10).rows == 10


def test_another_order_is_counted_and_estimated_by_the_frontier_engine():
    assert ktour.count("5x5", other_order=True) == 1728
    assert ktour.estimate("5x5", other_order=True).engine == "frontier"
    for call in ktour.count, ktour.estimate:
        with pytest.raises(ValueError, match="other_order"):
            call("5x5", engine="search", other_order=True)


def test_waypoints_are_the_commands():
    expected = int(command("count 5 --via a1,c3,e5"))
    assert ktour.count("5", via=["a1", (2, 2), 4]) == ktour.count("5", via="a1,c3,e5") == expected
    zip_puzzle = [[1, 0, 0], [0, 2, 0], [0, 0, 3]]
    assert ktour.count(zip_puzzle, piece="wazir", waypoints=True) == 2
