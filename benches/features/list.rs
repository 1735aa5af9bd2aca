//! The features, each as the command, Python and the library ask for it.

use std::hint::black_box;

use ktour::{
    By, Counter, Dataset, Error, Measure, Measurer, Picture, Puzzles, Solver, TourReader,
    TourWriter, Tours, Verifier,
};

use super::{Feature, Input};

const MANY_TOURS: [(&str, usize); 2] = [("5x6", 100), ("7x9", 1_000_000)];

pub const FEATURES: &[Feature] = &[
    Feature {
        name: "count",
        inputs: [("5x6", 1), ("6x12", 1)],
        reads: false,
        command: "count BOARD",
        python: "ktour.count(board)",
        library: |input| Counter::new(&input.query).count(&input.run).map(drop),
    },
    Feature {
        name: "count by start",
        inputs: [("5x6", 1), ("6x8", 1)],
        reads: false,
        command: "count BOARD --by start",
        python: "ktour.count_by(board, 'start')",
        library: |input| Counter::new(&input.query).by(By::Start).count(&input.run).map(drop),
    },
    Feature {
        name: "count by turns",
        inputs: [("5x5", 1), ("5x8", 1)],
        reads: false,
        command: "count BOARD --by turns",
        python: "ktour.count_by(board, 'turns')",
        library: |input| {
            Counter::new(&input.query).by_measure(Measure::Turns).count(&input.run).map(drop)
        },
    },
    Feature {
        name: "solve",
        inputs: [("9x7", 1), ("701x900", 1)],
        reads: false,
        command: "solve BOARD",
        python: "ktour.solve(board)",
        library: |input| Solver::new(&input.query).solve(&input.run).map(drop),
    },
    Feature {
        name: "list as CSV",
        inputs: MANY_TOURS,
        reads: false,
        command: "list BOARD --limit ROWS -o out.csv",
        python: "ktour.tours(board, rows, output='out.csv')",
        library: |input| list(input, "out.csv"),
    },
    Feature {
        name: "list as gzip",
        inputs: MANY_TOURS,
        reads: false,
        command: "list BOARD --limit ROWS -o out.csv.gz",
        python: "ktour.tours(board, rows, output='out.csv.gz')",
        library: |input| list(input, "out.csv.gz"),
    },
    Feature {
        name: "list as Parquet",
        inputs: MANY_TOURS,
        reads: false,
        command: "list BOARD --limit ROWS -o out.parquet",
        python: "ktour.tours(board, rows, output='out.parquet')",
        library: |input| list(input, "out.parquet"),
    },
    Feature {
        name: "sample",
        inputs: [("5x6", 100), ("6x7", 500_000)],
        reads: false,
        command: "sample BOARD -n ROWS --seed 1",
        python: "ktour.sample(board, rows, seed=1)",
        library: |input| {
            Tours::sample(&input.query, input.rows as u64, 1).to_flat_vec(&input.run).map(drop)
        },
    },
    Feature {
        name: "verify CSV",
        inputs: MANY_TOURS,
        reads: true,
        command: "verify BOARD in.csv",
        python: "assert ktour.verify(board, ktour.read(board, 'in.csv')).all()",
        library: |input| verify(input, "in.csv"),
    },
    Feature {
        name: "verify .npy",
        inputs: MANY_TOURS,
        reads: true,
        command: "verify BOARD in.npy",
        python: "assert ktour.verify(board, ktour.read(board, 'in.npy')).all()",
        library: |input| verify(input, "in.npy"),
    },
    Feature {
        name: "verify Parquet",
        inputs: MANY_TOURS,
        reads: true,
        command: "verify BOARD in.parquet",
        python: "assert ktour.verify(board, ktour.read(board, 'in.parquet')).all()",
        library: |input| verify(input, "in.parquet"),
    },
    Feature {
        name: "measure",
        inputs: MANY_TOURS,
        reads: true,
        command: "measure BOARD in.npy",
        python: "ktour.measure(board, tours)",
        library: |input| {
            let mut measurer = Measurer::new(&input.query)?;
            assert!(input.tours.iter().all(|tour| measurer.measure(tour).is_ok()));
            Ok(())
        },
    },
    Feature {
        name: "draw",
        inputs: [("5x6", 1), ("7x9", 400)],
        reads: true,
        command: "draw BOARD in.csv",
        python: "ktour.draw(board, tours)",
        library: |input| {
            let mut picture = Picture::new(&input.query);
            input.tours.iter().try_for_each(|tour| picture.add(tour))?;
            black_box(picture.to_string());
            Ok(())
        },
    },
    Feature {
        name: "puzzle",
        inputs: [("5x6", 1), ("7x7", 100)],
        reads: false,
        command: "puzzle BOARD -n ROWS --seed 1",
        python: "ktour.puzzles(board, rows, seed=1)",
        library: |input| {
            Puzzles::new(&input.query, input.rows as u64, 1).to_vec(&input.run).map(drop)
        },
    },
    Feature {
        name: "dataset",
        inputs: [("5x6", 100), ("6x7", 200_000)],
        reads: false,
        command: "dataset BOARD -n ROWS --seed 1 -o data",
        python: "ktour.dataset(board, rows, seed=1, output='data')",
        library: |input| {
            let dataset = Dataset::new(vec![input.query.clone()], input.rows as u64, 1);
            dataset.visit(&input.run, |_, _| Ok(()))
        },
    },
];

fn list(input: &Input, file: &str) -> Result<(), Error> {
    let tours = Tours::all(&input.query).limit(input.rows as u64);
    TourWriter::create(file, &input.query, &input.run)?.write_all(tours).map(drop)
}

fn verify(input: &Input, file: &str) -> Result<(), Error> {
    let verdict = Verifier::new().verify(&mut TourReader::open(file, &input.query)?, &input.run)?;
    assert!(verdict.is_ok(), "{verdict}");
    Ok(())
}
