//! Sets the forecasts of `--estimate` beside the real times of seeded jobs.
//!
//! `cargo bench --bench forecasts -- SEED` draws other jobs.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

const JOBS: usize = 40;
const FEWEST_SECONDS: f64 = 1.0;
const TIME_LIMIT: &str = "30s";

/// A job that grows with its size, which starts at 0.
type Family = Box<dyn Fn(usize) -> String>;

struct Dice(ChaCha8Rng);

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }
}

fn main() {
    let seed = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1);
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let (mut jobs, mut errors) = (Vec::new(), Vec::new());
    println!("{:>9}  {:>7}  {:>6}  job", "forecast", "seconds", "factor");
    for kind in 0.. {
        let family = family(kind, &mut dice, folder);
        // The job is chosen by its real time, so that a false forecast cannot hide it.
        let Some((job, seconds)) = first_long_job(&family, &jobs, folder) else { continue };
        let forecast = forecast(&job, folder);
        let error = (forecast / seconds).max(seconds / forecast);
        println!("{forecast:9.2}  {seconds:7.2}  {error:6.1}  {job}");
        jobs.push(job);
        errors.push(error);
        if jobs.len() == JOBS {
            break;
        }
    }
    let close = errors.iter().filter(|&&error| error <= 3.0).count();
    let worst = errors.into_iter().fold(1.0, f64::max);
    println!("{close} of {JOBS} are within a factor of 3, and the worst is out by {worst:.1}.");
}

fn family(kind: usize, dice: &mut Dice, folder: &Path) -> Family {
    let ends = dice.pick(&["", " --closed", " --start 0,0"]);
    let piece = dice.pick(&["knight", "king", "fairy"]);
    let piece =
        if piece == "fairy" { dice.pick(&["0,1+1,2", "1,1+0,3", "0,1+2,2"]) } else { piece };
    let rows = dice.pick(&[5, 6, 7]);
    let doubled = |first: usize, size: usize| first << size;
    match kind % 10 {
        0 => Box::new(move |size| format!("count {rows}x{}{ends}", 6 + size * size)),
        1 => Box::new(move |size| {
            format!("count {}x{} --piece {piece}{ends}", 3 + size / 2, 4 + size)
        }),
        2 => {
            let wrap = dice.pick(&["columns", "both"]);
            Box::new(move |size| format!("count {}x{} --wrap {wrap}{ends}", rows - 2, 5 + size))
        }
        3 => {
            let hole = dice.pick(&[0, 2, 8, 14]);
            let folder = folder.to_owned();
            Box::new(move |size| {
                format!("count {}{ends}", holed(&folder, rows + 1, 5 + size, hole))
            })
        }
        4 => {
            let seed = dice.0.next_u32();
            let folder = folder.to_owned();
            let closed = dice.pick(&["", " --closed"]);
            Box::new(move |size| {
                format!("count {} --graph{closed}", graph(&folder, 24 + 4 * size, seed))
            })
        }
        5 => Box::new(move |size| format!("count {rows}x{} --engine search{ends}", 5 + size)),
        6 => {
            let table = dice.pick(&["start", "move", "ends"]);
            Box::new(move |size| format!("count {rows}x{} --by {table}", 5 + size))
        }
        7 => {
            let board = dice.pick(&["8", "7x9", "10", "5x14", "3x60", "4x20"]);
            Box::new(move |size| {
                format!(
                    "list {board} --piece {piece} --limit {} -o /dev/null",
                    doubled(20_000, size)
                )
            })
        }
        8 => Box::new(move |size| format!("list {}x{}{ends} -o /dev/null", rows - 2, 5 + size)),
        _ => {
            let columns = dice.pick(&[6, 8, 10]);
            Box::new(move |size| {
                let tours = doubled(5000, size);
                format!("sample {rows}x{columns}{ends} -n {tours} --seed 1 -o /dev/null")
            })
        }
    }
}

/// Writes a board with one hole, and returns the name of its file.
fn holed(folder: &Path, rows: usize, columns: usize, hole: usize) -> String {
    let cell = |index: usize| if index == hole { "-1" } else { "0" };
    let row = |row: usize| Vec::from_iter((row * columns..).take(columns).map(cell)).join(",");
    let name = format!("{rows}x{columns}-without-{hole}.csv");
    std::fs::write(folder.join(&name), Vec::from_iter((0..rows).map(row)).join("\n")).unwrap();
    name
}

/// Writes a ring with a random chord from each vertex, and returns the name of its file.
fn graph(folder: &Path, vertices: usize, seed: u32) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed.into());
    let mut edges = String::new();
    for from in 0..vertices {
        for leap in [1, 2 + random.next_u32() as usize % (vertices - 3)] {
            edges += &format!("v{from} v{}\n", (from + leap) % vertices);
        }
    }
    let name = format!("ring-{vertices}-{seed}.txt");
    std::fs::write(folder.join(&name), edges).unwrap();
    name
}

/// The smallest new job of the family that takes long enough, unless it takes too long.
fn first_long_job(family: &Family, done: &[String], folder: &Path) -> Option<(String, f64)> {
    for job in (0..14).map(family).filter(|job| !done.contains(job)) {
        let began = Instant::now();
        ktour(&format!("{job} --time-limit {TIME_LIMIT}"), folder)?;
        let seconds = began.elapsed().as_secs_f64();
        if seconds >= FEWEST_SECONDS {
            return Some((job, seconds));
        }
    }
    None
}

fn forecast(job: &str, folder: &Path) -> f64 {
    let job = job.replace(" -o /dev/null", "");
    let json = ktour(&format!("{job} --estimate --format json"), folder).expect(&job);
    let estimate: serde_json::Value = serde_json::from_slice(&json).unwrap();
    estimate["seconds"].as_f64().unwrap_or(f64::INFINITY)
}

/// The standard output of a command that succeeds.
fn ktour(arguments: &str, folder: &Path) -> Option<Vec<u8>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ktour"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert_ne!(output.status.code(), Some(2), "{arguments}: {}", output.stderr.escape_ascii());
    output.status.success().then_some(output.stdout)
}
