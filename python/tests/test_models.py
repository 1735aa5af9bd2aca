"""Scoring answers, and labelling tours."""

import os
import signal
import threading

import ktour
import networkx
import numpy as np
import pytest


def test_every_answer_gets_one_verdict():
    tour = ktour.solve("5x5")
    pairs = [divmod(square, 5) for square in tour.tolist()]
    names = ["abcde"[column] + str(5 - row) for row, column in pairs]
    text = " ".join(names)
    right = [tour, tour.tolist(), pairs, names, ktour.to_grids("5", tour)[0], text, text.encode()]
    right.append(tour.astype(float))
    wrong = [None, "", b"\xff", "\ud800", 3.5, {}, object(), [[1], [2, 3]], [2**70], [-1], []]
    verdicts = ktour.score("5x5", right + wrong)
    assert [bool(verdict) for verdict in verdicts] == [True] * len(right) + [False] * len(wrong)
    assert {verdict.tour for verdict in verdicts[: len(right)]} == {tuple(tour.tolist())}
    assert all(verdict.reason and verdict.step for verdict in verdicts[len(right) :])
    assert str(ktour.draw("5x5", verdicts)).startswith("<svg")
    assert ktour.score("5x5", text) == ktour.score("5x5", tour) == verdicts[:1]
    assert ktour.score("5x5", []) == []


def test_each_category():
    tour = ktour.solve("5x5", start="a1").tolist()
    answers = {
        "valid": tour,
        "unreadable": "No idea.",
        "off-board": "a1 b3 z9",
        "revisit": "a1 b3 a1",
        "illegal-move": "a1 b2",
        "short": "a1 b3",
        "long": tour + tour[-2:],
        "not-selected": tour[::-1],
    }
    verdicts = ktour.score("5x5", answers.values(), start="a1")
    assert [verdict.category for verdict in verdicts] == list(answers)
    assert all(ktour.score("5x5", [tour, tour])), "a repeat is no fault"


def test_answers_on_a_graph_name_its_vertices():
    graph = networkx.path_graph(["Oslo", "Bern", "Rome", "Riga"])
    answers = ["So the path is: Riga -> Rome -> Bern -> Oslo.", "Oslo, Rome, Bern, Riga"]
    assert [verdict.step for verdict in ktour.score(graph, answers)] == [None, 2]


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("5x5", {}),
        ("5x6", {"closed": True, "any_start": True}),
        ([[0, 0, 0], [0, -1, 0], [0] * 3], {}),
    ],
)
def test_next_counts_are_those_of_the_whole_list(board, options):
    every = ktour.tours(board, **options)
    batch = every[:: len(every) // 5]
    labels = ktour.next_counts(board, batch, closed=bool(options))
    assert labels.dtype == np.uint64 and labels.shape[:2] == batch.shape
    for row, steps in np.ndindex(batch.shape):
        onward = every[(every[:, :steps] == batch[row, :steps]).all(axis=1), steps]
        assert np.array_equal(labels[row, steps], np.bincount(onward, minlength=labels.shape[2]))


def test_a_count_that_does_not_fit_is_a_python_integer():
    labels = ktour.next_counts("3x44", ktour.solve("3x44"))
    assert labels[0, 0].sum() == ktour.count("3x44") > 2**64
    assert labels[0, -1].sum() == 1


def test_next_counts_refuse_and_stop():
    tours = ktour.tours("5x5", limit=3)
    for options in [{"undirected": True}, {"distinct": True}, {"symmetry": "half-turn"}]:
        with pytest.raises(ValueError):
            ktour.next_counts("5x5", tours, **options)
    with pytest.raises(ktour.OutOfReach):
        ktour.next_counts("5x5", tours.repeat(20_000, axis=0), memory="100MiB")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    tour = ktour.solve("8x8")
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ktour.next_counts("8x8", tour)


@pytest.mark.parametrize("function", [ktour.next_counts, ktour.canonical, ktour.images])
def test_a_row_that_is_no_tour_is_named(function):
    tours = ktour.tours("5x5", limit=3)
    assert len(function("5x5", tours[:0])) == 0
    tours[2, 5] = 99
    with pytest.raises(ValueError, match=r"tours\[2\]"):
        function("5x5", tours)


def test_canonical_forms_are_the_distinct_tours():
    def forms(board, **options):
        return np.unique(ktour.canonical(board, ktour.tours(board, **options)), axis=0)

    assert np.array_equal(forms("5x5"), ktour.tours("5x5", distinct=True))
    cycles = ktour.tours("5x6", closed=True, distinct=True)
    assert np.array_equal(forms("5x6", closed=True, any_start=True), cycles)


def test_the_images_of_the_distinct_tours_are_all_the_tours():
    images = ktour.images("5x5", ktour.tours("5x5", distinct=True))
    assert images.shape == (112, 16, 25)
    assert np.array_equal(np.unique(images.reshape(-1, 25), axis=0), ktour.tours("5x5"))


def test_a_sampler_gives_any_rows_at_once():
    sampler, picked = ktour.Sampler("6x6", seed=1), [900, 3, 3, 2**40]
    assert np.array_equal(sampler.__getitems__(picked), [sampler[row] for row in picked])
