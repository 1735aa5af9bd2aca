"""Measures, against each other and the command."""

import io
from collections import Counter

import ktour
import numpy as np
import pytest
from test_results import command


def test_a_histogram_and_the_best_tours_agree_with_the_measures_of_all_tours():
    tours = ktour.tours("5x5", undirected=True)
    columns = ktour.measure("5x5", tours)
    assert not columns["closed"].any()
    for name in columns.keys() - {"closed", "magic"}:
        values = columns[name]
        assert ktour.count_by("5x5", name, undirected=True) == Counter(values.tolist())
        assert ktour.optimum("5x5", most=name) == values.max()
        best = ktour.tours("5x5", undirected=True, fewest=name)
        assert np.array_equal(best, tours[values == values.min()])


def test_a_sample_of_the_best_has_the_rows_of_the_command():
    rows = command("sample 6 --closed --most crossings -n 5 --seed 3")
    expected = np.loadtxt(io.StringIO(rows), delimiter=",", skiprows=1)
    assert np.array_equal(ktour.sample("6x6", 5, seed=3, closed=True, most="crossings"), expected)


def test_no_tours_have_no_optimum_and_empty_columns():
    assert ktour.optimum("4x4", fewest="turns") is None
    assert ktour.measure("5x5", [])["turns"].shape == (0,)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ktour.count("5x5", fewest="bends"), "angle-37"),
        (lambda: ktour.count_by("5x5", "bends"), "crossings"),
        (lambda: ktour.count("5x5", fewest="turns", most="turns"), "not both"),
        (lambda: ktour.optimum("5x5"), "fewest"),
        (lambda: ktour.verify("5x5", [], fewest="turns"), "counting"),
        (lambda: ktour.measure("1x3", [[0, 1, 2], [0, 2, 1]], piece="wazir"), r"tours\[1\]"),
    ],
)
def test_wrong_input_is_explained(call, words):
    with pytest.raises(ValueError, match=words):
        call()
