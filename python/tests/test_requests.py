"""A keyword is obeyed or refused, and a file is read by what it records."""

import ktour
import networkx as nx
import pytest


@pytest.mark.parametrize(
    "call",
    [
        lambda: ktour.count("5x5", hole="x"),
        lambda: ktour.count([[0, 0]], empty=""),
        lambda: ktour.count("5x5", graph=True),
        lambda: ktour.count(nx.path_graph(3), graph_format="edges"),
        lambda: ktour.count("5x5", split_depth=2, engine="frontier"),
        lambda: ktour.count("5x5", whole_sweep=True, engine="search"),
        lambda: ktour.count("5x5", closed=True, paths=True),
        lambda: ktour.sample("5x5", 1, split_depth=2),
        lambda: ktour.solve("5x5", split_depth=2),
        lambda: ktour.estimate("5x5", "list", by="start"),
        lambda: ktour.estimate("5x5", n=3),
        lambda: ktour.merge([], piece="king"),
        lambda: ktour.tours("5x5", output="x.tsv"),
        lambda: ktour.tours("5x5", output="x", format="grid", notation="index"),
        lambda: ktour.puzzles("5x5", 1001, output="x.svg"),
    ],
)
def test_what_would_be_dropped_is_refused(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(
        ValueError, match="is for|says how|cuts the|both|not for|not write|leave out|sheet"
    ):
        call()
    assert not list(tmp_path.iterdir())


def test_marks_do_not_go_with_a_graph_file(tmp_path):
    (tmp_path / "g").write_text("a b\n")
    with pytest.raises(ValueError, match="graph"):
        ktour.count(tmp_path / "g", graph=True, hole="x")


def test_a_split_depth_chooses_the_search_engine():
    assert ktour.estimate("7x7").engine == "frontier"
    assert ktour.estimate("7x7", split_depth=2).engine == "search"


def test_an_integer_names_a_vertex_where_the_vertices_are_integers():
    path = nx.path_graph([1, 2, 3, 4])
    assert ktour.solve(path, start=1).tolist() == [0, 1, 2, 3]
    assert ktour.count(path, opening=[4, 3], require=[(1, 2)]) == 1
    with pytest.raises(ValueError, match="not a vertex"):
        ktour.count(path, start=0)
    assert ktour.solve(nx.path_graph("xyz"), start=2).tolist() == [2, 1, 0]


def test_a_directed_graph_needs_every_edge_both_ways():
    ring = nx.cycle_graph(4, nx.DiGraph)
    with pytest.raises(ValueError, match="ignore_direction"):
        ktour.count(ring)
    assert ktour.count(ring, ignore_direction=True) == 8
    assert ktour.count(nx.cycle_graph(4).to_directed()) == 8


def test_files_are_read_by_what_they_record(tmp_path):
    ktour.puzzles("5x5", seed=1, piece="king", output=tmp_path / "p.json")
    assert ktour.count(tmp_path / "p.json") == 1
    rows = ktour.tours("3x3", piece="wazir", output=tmp_path / "t.csv")
    assert len(ktour.read("3x3", tmp_path / "t.csv")) == rows
    (tmp_path / "g").write_text("TYPE: HCP\nDIMENSION: 3\nEDGE_DATA_SECTION\n1 2\n2 3\n-1\n")
    assert ktour.count(tmp_path / "g", graph=True) == 0
    assert ktour.count(tmp_path / "g", graph=True, paths=True) == 2


def test_the_puzzles_of_a_job_that_gives_up_are_kept(tmp_path):
    with pytest.warns(UserWarning, match="unfinished"), pytest.raises(ktour.OutOfReach):
        ktour.puzzles("2x2", 999, seed=1, piece="wazir", output=tmp_path / "p.json")
    assert [path.name for path in tmp_path.iterdir()] == ["p.unfinished.json"]
