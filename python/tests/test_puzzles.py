"""Making, solving and explaining puzzles."""

import json
from pathlib import Path

import ktour
import numpy as np
import pytest
from helpers import command, rows


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"closed": True}, "--closed"),
        ({"piece": "king", "grade": "medium"}, "--piece king --grade medium"),
        ({"piece": "wazir", "waypoints": True}, "--piece wazir --waypoints"),
        ({"symmetric_clues": True}, "--symmetric-clues"),
    ],
)
def test_puzzles_are_the_commands(options, flags):
    made = ktour.puzzles("6x6", 3, seed=1, output="p.svg", solutions=True, **options)
    job = f"puzzle 6 -n 3 --seed 1 {flags}"
    assert Path("p.svg").read_text() == command(f"{job} --format svg --solutions")
    for ours, line in zip(made, command(f"{job} --format json").splitlines(), strict=True):
        assert {key: np.array(it).tolist() for key, it in vars(ours).items()} == json.loads(line)
        rules = {key: options[key] for key in options.keys() - {"grade", "symmetric_clues"}}
        tour = ktour.solve(ours.puzzle, check_unique=True, **rules)
        assert np.array_equal(ktour.to_grids("6x6", tour)[0], ours.solution)
        assert ktour.solve(ours.puzzle, explain=True, **rules).grade == ours.grade


def test_an_explanation_is_the_commands():
    command("puzzle 5 --seed 1 -o p.txt")
    explanation = ktour.solve(Path("p.txt"), explain=True)
    assert f"{explanation}\n" == command("solve p.txt --explain -o s.csv")
    assert np.array_equal(explanation.tours, ktour.read(Path("p.txt"), "s.csv"))


def test_a_second_solution_is_an_exception_with_both():
    with pytest.raises(ktour.NotUnique) as error:
        ktour.solve("5x5", start="a1", check_unique=True)
    first, second = error.value.tours
    assert (first != second).any() and ktour.verify("5x5", [first, second], start="a1").all()
    with pytest.raises(ktour.NoTour):
        ktour.puzzles("4x4")


@pytest.mark.parametrize(("keyword", "value"), [("seed", 7), ("order", "warnsdorff")])
def test_solving_in_other_ways(keyword, value):
    expected = rows(f"solve 8 --{keyword} {value} --format csv")[0]
    assert np.array_equal(ktour.solve("8x8", **{keyword: value}), expected)


def test_pictures_take_the_commands_flags():
    picture = ktour.draw("5", ktour.solve("5"), style="lines", coordinates=True, animate=True)
    assert str(picture) == command("solve 5 --format svg --style lines --coordinates --animate")
    assert str(ktour.draw("5", opening="a1,b3")) == command("draw 5 --opening a1,b3")
