"""Exceptions, interruption, threads and processes."""

import errno
import multiprocessing
import os
import pickle
import signal
import threading

import ktour
import networkx
import numpy as np
import pytest


@pytest.mark.parametrize(
    "call",
    [
        lambda: ktour.count("five"),
        lambda: ktour.count(None),
        lambda: ktour.count((0, 5)),
        lambda: ktour.count([[0, 0], [0]]),
        lambda: ktour.count([[0.5, 0]]),
        lambda: ktour.count(networkx.DiGraph([(0, 1)])),
        lambda: ktour.count("5", start=-1),
        lambda: ktour.count("5", start=25),
        lambda: ktour.count("5", start="z9"),
        lambda: ktour.count("5", require=[("a1", "a2")]),
        lambda: ktour.count("5", symmetry="sideways"),
        lambda: ktour.count("5", open=True, closed=True),
        lambda: ktour.count("5", threads=0),
        lambda: ktour.count("5", memory="lots"),
        lambda: ktour.count("5", time_limit=float("nan")),
        lambda: ktour.count_by("5", "colour"),
        lambda: ktour.sample("5", -1),
        lambda: ktour.sample("5", 1, seed=2**64),
        lambda: ktour.batches("5", size=0),
        lambda: ktour.Sampler("5")[3:],
        lambda: ktour.Sampler("5")[-1],
        lambda: ktour.verify("5", [[0.5] * 25]),
        lambda: ktour.to_grids("5", [[0] * 25]),
        lambda: ktour.draw("5", [0, 1]),
    ],
)
def test_bad_input_is_a_value_error(call):
    with pytest.raises(ValueError):
        call()


def test_each_other_failure_has_its_exception():
    with pytest.raises(ktour.NoTour, match="colour"):
        ktour.solve("5x5", closed=True)
    with pytest.raises(ktour.NoTour):
        ktour.Sampler("4x4")
    with pytest.raises(ktour.OutOfReach):
        ktour.count("20x20")
    with pytest.raises(ktour.OutOfReach, match="batches"):
        ktour.tours("8x8")
    with pytest.raises(ktour.OutOfReach):
        ktour.Sampler("5x5")[: 2**62]
    with pytest.raises(TimeoutError):
        ktour.count("8x8", time_limit=0.05)
    with pytest.raises(FileNotFoundError):
        ktour.read("5x5", "no such file")
    with pytest.raises(TypeError, match="clossed"):
        ktour.count("5x5", clossed=True)


@pytest.mark.parametrize(
    "job",
    [ktour.count, ktour.Sampler, lambda board, **options: list(ktour.batches(board, **options))],
)
def test_ctrl_c_interrupts_while_other_threads_run(job, capsys):
    # A process that a shell starts in the background ignores SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer needs the GIL, so it can only fire if the job has let that go.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        job("8x8", progress=True, memory="8GiB")
    assert ktour.count("5x5") == 1728


def test_progress_is_shown_and_cleared(capsys):
    with pytest.raises(TimeoutError):
        ktour.count("8x8", closed=True, progress=True, time_limit=0.5)
    shown = capsys.readouterr().err
    assert shown.strip() and shown.endswith(" \r")


def test_dropping_batches_stops_the_workers():
    def threads():
        return set(os.listdir("/proc/self/task"))

    before = threads()
    stream = ktour.batches("8x8", size=10)
    next(stream)
    workers = threads() - before
    assert workers
    del stream
    for _ in range(200):
        if not workers & threads():
            break
        threading.Event().wait(0.05)
    assert not workers & threads()


def put_rows(sampler, queue):
    queue.put(sampler[5:9].tolist())


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_sampler_works_in_another_process(method):
    sampler, context = ktour.Sampler("6x6", closed=True), multiprocessing.get_context(method)
    queue = context.Queue()
    worker = context.Process(target=put_rows, args=(sampler, queue))
    worker.start()
    assert queue.get(timeout=60) == sampler[5:9].tolist()
    worker.join()
    assert np.array_equal(pickle.loads(pickle.dumps(sampler))[:9], sampler[:9])


def test_a_message_names_keywords_and_not_flags(tmp_path):
    with pytest.raises(ktour.OutOfReach, match="memory=") as refusal:
        ktour.count("8x8", closed=True, engine="frontier", memory="1MiB")
    assert "--" not in str(refusal.value)
    path = tmp_path / "graph.txt"
    path.write_text("1 2 3 4\n2 3\n3 4\n")
    with pytest.raises(ValueError, match="graph_format="):
        ktour.count(path, graph=True)
    assert ktour.count(path, graph_format="neighbours", closed=True) == 2
    path.write_text("2 3 4\n")
    with pytest.raises(ValueError, match="base"):
        ktour.read("1x3", path, piece="wazir", layout="names", base=1)
    path.write_text("1 2 3\n")
    assert ktour.read("1x3", path, piece="wazir", layout="indices", base=1).tolist() == [[0, 1, 2]]


def test_a_file_error_has_its_number_and_name():
    with pytest.raises(FileNotFoundError) as error:
        ktour.write("5x5", ktour.solve("5x5"), "missing/t.csv")
    assert (error.value.errno, error.value.filename) == (errno.ENOENT, "missing/t.csv")
    with pytest.raises(ValueError, match="xlsx"):
        ktour.write("5x5", ktour.solve("5x5"), "t.xlsx")
    assert not os.listdir()


def test_warnings_are_pythons_and_point_at_the_caller(tmp_path):
    (tmp_path / "t.txt").write_text("My tour\na3 c2 a1 b3 d2 b1 c3 a2 c1 d3 b2 d1\n")
    with pytest.warns(UserWarning, match="line") as caught:
        assert len(ktour.read("3x4", "t.txt")) == 1
    assert caught[0].filename == __file__
    (tmp_path / "b.csv").write_text(",,,,\n0,0,0,0,\n0,0,0,0,\n0,0,0,0,\n")
    with pytest.warns(UserWarning, match="blank"):
        assert ktour.count(tmp_path / "b.csv") == 16


@pytest.mark.parametrize("has_writer", [True, False])
def test_ctrl_c_interrupts_a_stalled_pipe(has_writer):
    os.mkfifo("pipe")
    writers = [os.open("pipe", os.O_RDWR)] if has_writer else []
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ktour.read("5x5", "pipe")
    for writer in writers:
        os.close(writer)
