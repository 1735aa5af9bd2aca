"""The package's results, against the command's for the same flags and seeds."""

from pathlib import Path

import ktour
import networkx
import numpy as np
import pytest
from helpers import command, rows

JOBS = [
    ("5x5", {}, ""),
    ((5, 6), {"closed": True, "any_start": True}, "--closed --any-start"),
    ("5x5", {"start": (0, 0), "end": 12}, "--start 0,0 --end 2,2"),
    (
        "6x6",
        {"closed": True, "distinct": True, "symmetry": "half-turn"},
        "--closed --distinct --symmetry half-turn",
    ),
    ("5x6", {"opening": ["a1", "b3"], "open": True}, "--opening a1,b3 --open"),
    (
        "5x5",
        {"require": [("a2", "b4")], "forbid": "c1-d3", "undirected": True},
        "--require a2-b4 --forbid c1-d3 --undirected",
    ),
    ("3x3", {"piece": "wazir", "wrap": "both"}, "--piece wazir --wrap both"),
    ((2, 2, 2), {"piece": (0, 1)}, "--piece 0,1"),
    ("2x150", {"piece": "wazir", "start": 0}, "--piece wazir --start 0,0"),
]


@pytest.mark.parametrize(("board", "options", "flags"), JOBS)
def test_every_job_gives_what_the_command_does(board, options, flags):
    job = f"{board if isinstance(board, str) else 'x'.join(map(str, board))} {flags}"
    listed, drawn = rows(f"list {job}"), rows(f"sample {job} -n 50 --seed 3")
    assert ktour.count(board, **options) == int(command(f"count {job}")) == len(listed)
    tours = ktour.tours(board, **options)
    assert np.array_equal(tours, listed)
    assert tours.dtype == np.min_scalar_type(listed.max())
    assert np.array_equal(np.concatenate(list(ktour.batches(board, size=37, **options))), listed)
    assert np.array_equal(ktour.sample(board, 50, seed=3, **options), drawn)
    sampler = ktour.Sampler(board, seed=3, **options)
    assert np.array_equal(sampler[7:50], drawn[7:]) and np.array_equal(sampler[4], drawn[4])
    assert np.array_equal(ktour.solve(board, **options), rows(f"solve {job} --format csv")[0])
    assert ktour.verify(board, tours, **options).all()


def test_magic_tours_have_equal_sums():
    options = {"piece": "knight+wazir", "magic": True}
    tours = ktour.tours("4x4", **options)
    assert np.array_equal(tours, rows("list 4 --piece knight+wazir --magic"))
    assert ktour.count("4x4", **options) == len(tours) == 456
    grids = (np.argsort(tours) + 1).reshape(-1, 4, 4)
    assert (grids.sum(axis=1) == 34).all() and (grids.sum(axis=2) == 34).all()
    both = [ktour.solve("4x4", **options), ktour.solve("4x4", piece="wazir")]
    assert ktour.verify("4x4", np.array(both), **options).tolist() == [True, False]
    with pytest.raises(ValueError, match="cannot be sampled"):
        ktour.sample("4x4", 1, seed=1, **options)


def test_the_stored_magic_tours_meet_the_definition():
    stored = Path(__file__).parents[2] / "results/magic-8x8.csv"
    tours = np.loadtxt(stored, dtype=int, delimiter=",", skiprows=1)
    assert (np.sort(tours) == np.arange(64)).all()
    row, column = np.divmod(np.hstack([tours, tours[:, :1]]), 8)
    is_move = abs(np.diff(row) * np.diff(column)) == 2
    assert is_move[:, :63].all() and is_move[:, 63].sum() == 63
    grids = (np.argsort(tours) + 1).reshape(140, 8, 8)
    turned = np.vstack([np.rot90(grids, turns, (1, 2)) for turns in range(4)])
    copies = np.vstack([turned, turned[:, ::-1], 65 - turned, 65 - turned[:, ::-1]])
    assert len(np.unique(copies, axis=0)) == 2240
    assert (copies.sum(axis=1) == 260).all()
    assert (np.trace(copies, axis1=1, axis2=2) != 260).all()


def test_a_sampling_method_can_be_named():
    rows = ktour.sample("5x8", 20, seed=1, method=2)
    assert (rows == ktour.Sampler("5x8", seed=1, method=2)[0:20]).all()
    assert (rows != ktour.sample("5x8", 20, seed=1)).any()
    assert ktour.verify("5x8", rows).all()


def test_counts_have_any_size_and_tables_have_the_commands_entries():
    assert ktour.count("3x300") == int(command("count 3x300")) > 2**128
    table = {(a, b): count for a, b, count in rows("count 5 --by ends --format csv").tolist()}
    assert ktour.count_by("5x5", "ends") == table


def test_boards_come_in_many_forms(tmp_path):
    (tmp_path / "b.txt").write_text("1 0 0\n0 -1 0\n0 0 0\n")
    cells = [[1, 0, 0], [0, -1, 0], [0, 0, 0]]
    for board in [tmp_path / "b.txt", cells, np.array(cells, np.int8)]:
        assert ktour.sample(board, 1, seed=1).tolist() == ktour.Sampler(board, 1)[:1].tolist()
        assert ktour.to_grids(board, ktour.tours(board))[0].tolist() == [
            [1, 4, 7],
            [6, 0, 2],
            [3, 8, 5],
        ]
    assert ktour.count(networkx.dodecahedral_graph(), closed=True, undirected=True) == 30
    assert ktour.count(networkx.grid_2d_graph(3, 3), start=(0, 0)) == 8
    assert ktour.tours(ktour.Graph([(10, 2), (2, 9)])).tolist() == [[1, 0, 2], [2, 0, 1]]
    assert ktour.tours("4x4").shape == (0, 16)


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", ">u2", "u4", "i8", "u8"])
def test_verify_takes_any_integers(kind):
    tours = ktour.tours("3x4").astype(kind)
    tours[1, 0], tours[2, 5] = np.iinfo(kind).max, tours[2, 4]
    expected = [row not in (1, 2) for row in range(16)]
    assert ktour.verify("3x4", np.asfortranarray(tours)).tolist() == expected
    assert ktour.verify("3x4", tours[::-1].tolist()).tolist() == expected[::-1]
    assert not ktour.verify("3x4", tours[:, 1:]).any()


def test_values_do_not_wrap_round_into_range():
    tour = ktour.solve("3x4").tolist()
    shifted = [[tour[0] + shift, *tour[1:]] for shift in (256, -256, 2**32, 2**64, -(2**70))]
    assert ktour.verify("3x4", [tour, *shifted, []]).tolist() == [True] + [False] * 6
    assert ktour.verify("3x4", []).shape == (0,)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.zst", "t.parquet", "t.npy"])
def test_files_round_trip_and_a_fault_loses_nothing(tmp_path, name):
    tours, path = ktour.tours("5x5"), tmp_path / name
    ktour.write("5x5", tours, path)
    with pytest.raises(ValueError, match=r"tours\[0\], step"):
        ktour.write("5x5", [range(25)], path)
    assert np.array_equal(ktour.read("5x5", path), tours)
    assert command(f"verify 5 {path} --complete").startswith("ok")


def test_pictures_are_the_commands():
    assert str(ktour.draw("6x6", ktour.solve("6x6"))) == command("solve 6 --format svg")
