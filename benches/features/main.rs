//! Times each feature through the command, the library and Python, on a small and a large input, and
//! prints the slowest for its size first.
//!
//! `cargo bench --bench features -- WORD` runs those whose name has that word. Python is timed if
//! `python3` can import ktour.

mod list;

use std::process::{Command, Stdio};
use std::time::Instant;

use ktour::{Query, Run, TourWriter, Tours};

use self::list::FEATURES;

const ROUNDS: usize = 3;

/// In a command, `BOARD` and `ROWS` stand for the input. Python has `board`, `rows` and `tours`.
struct Feature {
    name: &'static str,
    /// A board and a number of tours: a small pair, and a large one.
    inputs: [(&'static str, usize); 2],
    /// Whether it reads tours, which are then in `in.csv`, `in.npy` and `in.parquet`.
    reads: bool,
    command: &'static str,
    python: &'static str,
    library: fn(&Input) -> Result<(), ktour::Error>,
}

struct Input {
    query: Query,
    rows: usize,
    tours: Vec<Vec<u32>>,
    run: Run,
}

struct Timing {
    /// The squares of all the tours.
    size: usize,
    seconds: f64,
    job: String,
}

fn main() -> Result<(), ktour::Error> {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let scratch = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&scratch).unwrap();
    let has_python = python("import ktour").is_some();
    if !has_python {
        eprintln!("Python is left out, since python3 cannot import ktour.");
    }
    let mut by_input = [Vec::new(), Vec::new()];
    for feature in FEATURES.iter().filter(|it| it.name.contains(word.as_deref().unwrap_or(""))) {
        for (timings, (board, rows)) in by_input.iter_mut().zip(feature.inputs) {
            timings.extend(time(feature, board, rows, has_python)?);
        }
    }
    for (title, mut timings) in ["small", "large"].into_iter().zip(by_input) {
        let per_square = |timing: &Timing| 1e9 * timing.seconds / timing.size as f64;
        timings.sort_by(|a, b| per_square(b).total_cmp(&per_square(a)));
        println!("\n{:>12}  {:>8}  {title} inputs", "ns a square", "seconds");
        for timing in &timings {
            println!("{:12.1}  {:8.4}  {}", per_square(timing), timing.seconds, timing.job);
        }
    }
    Ok(())
}

fn time(
    feature: &Feature,
    board: &str,
    rows: usize,
    has_python: bool,
) -> Result<Vec<Timing>, ktour::Error> {
    let input = prepared(feature, board, rows)?;
    let arguments = feature.command.replace("BOARD", board).replace("ROWS", &rows.to_string());
    let by_command = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ktour"));
        command.args(arguments.split(' ')).arg("-q").stdout(Stdio::null());
        seconds_of(|| assert!(command.status().unwrap().success(), "{arguments}"))
    };
    let by_library = || seconds_of(|| (feature.library)(&input).expect(feature.name));
    let tours = if feature.reads { "ktour.read(board, 'in.npy')" } else { "None" };
    let script = format!(
        "import ktour, time\nboard, rows = '{board}', {rows}\ntours = {tours}\n\
         began = time.perf_counter()\n{}\nprint(time.perf_counter() - began)",
        feature.python
    );
    let by_python = || python(&script).expect(&script).trim().parse().unwrap();
    let ways: [(&str, &dyn Fn() -> f64); 3] =
        [("command", &by_command), ("library", &by_library), ("Python", &by_python)];
    let timings = ways.into_iter().take(2 + usize::from(has_python)).map(|(way, time)| {
        let mut times = [(); ROUNDS].map(|()| time());
        times.sort_by(f64::total_cmp);
        Timing {
            size: rows * input.query.board().square_count(),
            seconds: times[ROUNDS / 2],
            job: format!("{}, {rows} of {board}, by {way}", feature.name),
        }
    });
    Ok(timings.collect())
}

fn prepared(feature: &Feature, board: &str, rows: usize) -> Result<Input, ktour::Error> {
    let (query, run) = (Query::new(board.parse()?), Run::new());
    let mut tours = Vec::new();
    if feature.reads {
        let first = Tours::all(&query).limit(rows as u64);
        for file in ["in.csv", "in.npy", "in.parquet"] {
            TourWriter::create(file, &query, &run)?.write_all(first.clone())?;
        }
        tours = first.to_vec(&run)?;
    }
    Ok(Input { query, rows, tours, run })
}

fn seconds_of(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// What a script prints, if it succeeds.
fn python(script: &str) -> Option<String> {
    let output = Command::new("python3").args(["-c", script]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
