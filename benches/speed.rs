//! Times the release binary, whole process, beside a plain backtracker, and checks each answer.
//!
//! `cargo bench` runs the quick jobs. `cargo bench -- WORD` runs all whose command has that word.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 5;

enum Answer {
    /// The output, or how it begins if it is long.
    Begins(&'static str),
    /// A summary line that reports this many rows.
    Rows(u64),
    /// The same from `merge`.
    Joined(u64),
    /// So many puzzles.
    Made(usize),
    /// A tour that `verify` accepts for the same arguments.
    Tour,
}
use Answer::{Begins, Joined, Made, Rows, Tour};

const QUICK: &[(&str, Answer)] = &[
    ("count 5", Begins("1728\n")),
    ("count 6", Begins("6637920\n")),
    ("count 5x6 --engine search -j 1", Begins("37568\n")),
    ("count 6 --engine search -j 1", Begins("6637920\n")),
    ("count 6x8 --closed --engine search -j 1", Begins("110976284\n")),
    ("count 6x8 --closed --engine search -j 2", Begins("110976284\n")),
    ("count 6x7 --start 0,0 --engine search -j 2", Begins("57968982\n")),
    ("count 7 -j 2", Begins("165575218320\n")),
    ("count 7x8 --closed --undirected -j 2", Begins("34524432316\n")),
    ("count 8 --closed --undirected -j 1", Begins("13267364410532\n")),
    ("count 8 --closed --undirected -j 2", Begins("13267364410532\n")),
    (
        "count 6x40 --closed --undirected -j 2",
        Begins("377031597006006571424070743308269493020186682009428464253448495336\n"),
    ),
    ("count 4x500 -j 2", Begins("200282188606980119229261022191260149305415483549304847351708")),
    ("count 8 --closed --undirected --symmetry half-turn -j 2", Begins("2432932\n")),
    ("count 8 --closed --distinct -j 2", Begins("1658420855433\n")),
    ("count 8 --closed --undirected --require d4-e6 -j 2", Begins("3829168650830\n")),
    ("count 5x1..200 --closed -j 2", Begins("0\n0\n0\n0\n0\n16\n0\n88404\n")),
    ("count 6x1..60 --closed -j 2", Begins("0\n0\n0\n0\n16\n19724\n2135276\n")),
    ("list 8 --closed --distinct --symmetry half-turn -j 2 -o /dev/null", Rows(608_233)),
    ("list 6 -j 1 -o /dev/null", Rows(6_637_920)),
    ("list 6 -j 2 -o /dev/null", Rows(6_637_920)),
    ("list 6x7 --closed -j 2 -o /dev/null", Rows(2_135_276)),
    ("list 8 --limit 20000000 -j 2 -o /dev/null", Rows(20_000_000)),
    ("list 8 --limit 1 -j 2 -o /dev/null", Rows(1)),
    ("list 12 --limit 500000 -j 2 -o /dev/null", Rows(500_000)),
    ("list 3x100 --limit 50000 -j 2 -o /dev/null", Rows(50_000)),
    ("list 6x8 --closed --undirected -j 2 -o /dev/null", Rows(55_488_142)),
    ("list 3x50 --limit 1000 -j 2 -o /dev/null", Rows(1000)),
    ("list 6 -j 2 -o t.csv.zst", Rows(6_637_920)),
    ("list 6 -j 2 -o t.parquet", Rows(6_637_920)),
    ("verify 6 t.csv --complete", Begins("ok: 6637920 ")),
    ("merge 0.csv.zst 1.csv.zst -o /dev/null", Joined(6_637_920)),
    ("sample 6 -n 1000000 -j 2 -o /dev/null", Rows(1_000_000)),
    ("sample 8 --closed -n 10 -j 2", Rows(10)),
    ("sample 8 -n 10 -j 2", Rows(10)),
    ("sample 3x200 -n 1000 -j 2 -o /dev/null", Rows(1000)),
    ("sample 5x100 -n 1000 -j 2 -o /dev/null", Rows(1000)),
    ("count 8 --closed --undirected --fewest turns -j 2", Begins("112\n")),
    ("count 8 --closed --undirected --most angle-37 -j 2", Begins("136\n")),
    ("count 8 --closed --undirected --fewest crossings -j 2", Begins("40\n")),
    ("count 10 --closed --undirected --fewest turns -j 2", Begins("472\n")),
    ("count 6x8 --closed --undirected --by angle-90 -j 2", Begins("angle-90 ")),
    ("measure 6 t.csv -j 2", Begins("row,closed,magic,")),
    ("count 8 --magic --opening f1,h2,g4,e3,d5,c7,a8,b6,c8,a7 -j 2", Begins("1\n")),
    ("solve 20 --start c3 --end c4", Tour),
    ("solve 1000", Tour),
    ("solve 1000 --seed 1", Tour),
    ("puzzle 6 --piece king -n 1000 -j 2", Made(1000)),
    ("puzzle 10 --piece king -n 20 -j 2", Made(20)),
    ("puzzle 8 -n 20 -j 2", Made(20)),
    ("solve 1000 --closed --start 500,500", Tour),
];

const SLOW: &[(&str, Answer)] = &[
    ("sample 8 -n 1000000 -j 2 -o /dev/null", Rows(1_000_000)),
    ("sample 8 --closed --distinct --unique -n 200000 -j 2 -o /dev/null", Rows(200_000)),
    ("list 6x8 --closed -j 1 -o /dev/null", Rows(110_976_284)),
    ("list 6x8 --closed -j 2 -o /dev/null", Rows(110_976_284)),
    ("count 8 --closed --undirected --whole-sweep -j 2", Begins("13267364410532\n")),
    ("count 8x10 --closed --undirected -j 2", Begins("4235482818156697040\n")),
    ("count 8 --closed --undirected --most crossings -j 2", Begins("8\n")),
    ("count 8 --closed --undirected --fewest angle-143 --memory 1GiB -j 2", Begins("312777068\n")),
    ("count 4x18 --magic -j 2", Begins("64\n")),
    ("count 8 --memory 6GiB -j 2", Begins("19591828170979904\n")),
    (
        "count 8x11 --closed --undirected --memory 500MiB --scratch layers -j 2",
        Begins("2122880233853945590892\n"),
    ),
];

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let jobs: Vec<_> = match &word {
        None => QUICK.iter().collect(),
        Some(word) => QUICK.iter().chain(SLOW).filter(|job| job.0.contains(word)).collect(),
    };
    let scratch = tempfile::tempdir().unwrap();
    ktour(scratch.path(), "list 6 -o t.csv");
    for shard in 0..2 {
        ktour(scratch.path(), &format!("list 6 --shard {shard}/2 -o {shard}.csv.zst"));
    }

    // Jobs take turns, so that a noisy spell falls on all of them.
    let (mut baseline, mut times) = (Vec::new(), vec![Vec::new(); jobs.len()]);
    for _ in 0..ROUNDS {
        baseline.push(time_plain_backtracker());
        jobs.iter().zip(&mut times).for_each(|(job, times)| times.push(time(scratch.path(), job)));
    }
    let baseline = median(baseline);
    println!("{:>9}  {:>11}  job", "seconds", "of baseline");
    println!("{baseline:9.3}  {:11.4}  baseline: plain backtracking on 5x6", 1.0);
    for ((command, _), seconds) in jobs.iter().zip(times.into_iter().map(median)) {
        println!("{seconds:9.3}  {:11.4}  ktour {command}", seconds / baseline);
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Runs a command that must succeed, and returns its standard output and standard error.
fn ktour(folder: &Path, arguments: &str) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ktour"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    assert!(output.status.success(), "{arguments}: {stderr}");
    (stdout, stderr)
}

fn time(folder: &Path, (command, answer): &(&str, Answer)) -> f64 {
    let began = Instant::now();
    let (stdout, stderr) = ktour(folder, command);
    let seconds = began.elapsed().as_secs_f64();
    let reports = |summary: String| assert!(stderr.contains(&summary), "{command}: {stderr}");
    match answer {
        Begins(expected) => assert!(stdout.starts_with(expected), "{command}: {stdout}"),
        Rows(rows) => reports(format!("wrote {rows} rows")),
        Joined(rows) => reports(format!("joined 2 shards into {rows} rows")),
        Made(puzzles) => assert_eq!(stdout.split("\n\n").count(), *puzzles, "{command}"),
        Tour => {
            std::fs::write(folder.join("tour.txt"), stdout).unwrap();
            ktour(
                folder,
                &(command.replace("solve", "verify").replace(" --seed 1", "") + " tour.txt"),
            );
        }
    }
    seconds
}

/// Counts the tours of 5x6 with bitboards, but with no pruning, memory or symmetry.
fn time_plain_backtracker() -> f64 {
    fn tours_from(square: usize, free: u32, moves: &[u32]) -> u64 {
        let (mut untried, mut tours) = (moves[square] & free, u64::from(free == 0));
        while untried != 0 {
            let next = untried.trailing_zeros();
            untried &= untried - 1;
            tours += tours_from(next as usize, free ^ 1 << next, moves);
        }
        tours
    }
    let is_move = |a: u32, b: u32| (a / 6).abs_diff(b / 6) * (a % 6).abs_diff(b % 6) == 2;
    let moves: Vec<u32> =
        (0..30).map(|a| (0..30).filter(|&b| is_move(a, b)).map(|b| 1 << b).sum()).collect();
    let began = Instant::now();
    let tours: u64 =
        (0..30).map(|start| tours_from(start, ((1 << 30) - 1) ^ 1 << start, &moves)).sum();
    assert_eq!(tours, 37_568);
    began.elapsed().as_secs_f64()
}
