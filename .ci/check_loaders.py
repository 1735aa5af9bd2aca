"""Load every format with pandas, polars and DuckDB, and compare it with the plain CSV.

Also reads what they write, loads datasets with Hugging Face's library, and runs the Python in the guide to datasets.
Usage: check_loaders.py KTOUR
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import datasets  # type: ignore[import-untyped]
import duckdb
import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

Table = tuple[list[str], NDArray[np.generic]]

GUIDE = Path(__file__).resolve().parent.parent / "docs" / "datasets.md"
# Each job with the type of its Parquet columns. The cap on memory makes several row groups.
JOBS = {
    "list 5x6 --memory 8MiB": "uint8",
    "sample 3x100 -n 2000 --seed 1": "uint16",
    "list 4": "uint8",
}


def with_pandas(path: Path) -> Table:
    frame = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    return list(frame.columns), frame.to_numpy()


def with_polars(path: Path) -> Table:
    frame = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path)
    return frame.columns, frame.to_numpy()


def with_duckdb(path: Path) -> Table:
    frame = duckdb.execute(f"select * from '{path}'").df()
    return list(frame.columns), frame.to_numpy()


LOADERS: list[Callable[[Path], Table]] = [with_pandas, with_polars, with_duckdb]


def check_job(job: str, column_type: str) -> None:
    paths = [Path(f"t.{ending}") for ending in ("csv", "csv.gz", "csv.zst", "parquet")]
    for path in paths:
        subprocess.run(["ktour", *job.split(), "-q", "-o", path], check=True)
    header, *rows = csv.reader(paths[0].read_text().splitlines())
    expected = [[int(cell) for cell in row] for row in rows]
    for path in paths:
        for load in LOADERS:
            columns, values = load(path)
            assert columns == header, (job, path, load.__name__)
            assert values.tolist() == expected, (job, path, load.__name__)
    assert with_pandas(paths[-1])[1].dtype == column_type
    assert json.loads(pl.read_parquet_metadata(paths[-1])["ktour"])["rows"] == len(rows)
    subprocess.run(["ktour", *job.split(), "-q", "-o", "t.npy"], check=True)
    for array in (np.load("t.npy"), np.load("t.npy", mmap_mode="r")):
        assert array.dtype == column_type and array.shape == (len(rows), len(header))
        assert array.tolist() == expected
    print(f"ok: {job}")


def same_tours(path: str, expected: str) -> None:
    command = ["ktour", "convert", "5x6", path, "-q"]
    read = subprocess.run(command, capture_output=True, text=True, check=False)
    assert read.stdout == expected, (path, read.stderr)


def check_foreign_files() -> None:
    """Write tours with each library in its usual ways, and read them back with ktour."""
    subprocess.run(["ktour", "list", "5x6", "--limit", "3000", "-q", "-o", "t.csv"], check=True)
    expected, frame = Path("t.csv").read_text(), pd.read_csv("t.csv")
    tours = frame.to_numpy()
    for codec in ("snappy", "gzip", "brotli", "lz4", "zstd"):
        frame.rename_axis("tour_id").assign(note="x").to_parquet("f.parquet", compression=codec)
        same_tours("f.parquet", expected)
        pl.read_csv("t.csv").with_row_index().write_parquet("f.parquet", compression=codec)
        same_tours("f.parquet", expected)
        duckdb.execute(f"copy (select 7 as score, * from 't.csv') to 'f.parquet' (codec {codec})")
        same_tours("f.parquet", expected)
    for other in (frame.astype(float) + 1, pd.DataFrame({"score": 1, "tour": tours.tolist()})):
        other.to_parquet("f.parquet")
        same_tours("f.parquet", expected)
        other.to_csv("f.csv")
        same_tours("f.csv", expected)
        other.to_json("f.json", orient="records")
        same_tours("f.json", expected)
    for decimal in ("decimal(4, 1)", "decimal(12, 3)", "decimal(30, 2)"):
        duckdb.execute(f"copy (select columns(*)::{decimal} from 't.csv') to 'f.parquet'")
        same_tours("f.parquet", expected)
    grids = tours.argsort(axis=1).reshape(-1, 5, 6)
    pairs = np.stack(divmod(tours, 6), axis=2)
    for array in (tours, tours.astype(">i2"), tours + 1.0, grids, np.asfortranarray(grids), pairs):
        np.save("f.npy", array)
        same_tours("f.npy", expected)
        Path("f.txt").write_text(np.array2string(array, threshold=sys.maxsize))
        same_tours("f.txt", expected)
    print("ok: files of other programs")


def check_datasets() -> None:
    """Load both formats with Hugging Face's library, and score a split that pandas has saved again."""
    jobs = [
        "8 --piece wazir -n 30",
        "5x6 -n 30 --task puzzle --impossible 10% --split 50/0/50",
        "6 -n 20000 --task complete --given 16..20 --impossible 1%",
    ]
    for number, job in enumerate(jobs):
        for form in ("parquet", "jsonl"):
            command = f"ktour dataset {job} -q --seed 1 --format {form} -o {form}-{number}"
            subprocess.run(command.split(), check=True)
        splits = sorted(Path(f"jsonl-{number}").glob("*.jsonl"))
        expected = {it.stem: list(map(json.loads, it.read_text().splitlines())) for it in splits}
        for form in ("parquet", "jsonl"):
            loaded = datasets.load_dataset(f"{form}-{number}")
            assert {name: split.to_list() for name, split in loaded.items()} == expected, job
        pd.DataFrame(expected["test"]).assign(note=1.5).to_parquet("again.parquet")
        summary = subprocess.check_output(["ktour", "score", "again.parquet", splits[0]], text=True)
        assert summary.endswith("100.0%\n") and "fault" not in summary, summary
    print("ok: datasets")


def check_guide() -> None:
    """Run the guide's first command, its Python, which asserts what it claims, and its score."""
    blocks = re.findall(r"```(sh|python|console)\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    subprocess.run(["bash", "-ec", blocks[0][1]], check=True)
    program = "\n".join(code for language, code in blocks if language == "python")
    subprocess.run([sys.executable, "-c", program], check=True)
    command, _, expected = dict(blocks)["console"].removeprefix("$ ").partition("\n")
    assert subprocess.check_output(command.split(), text=True) == expected
    print("ok: the guide")


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for job, column_type in JOBS.items():
            check_job(job, column_type)
        check_foreign_files()
        check_datasets()
        check_guide()


if __name__ == "__main__":
    main()
