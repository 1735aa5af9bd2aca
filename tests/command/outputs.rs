use std::io::Read;

use crate::shell::{Shell, finish};

#[test]
fn a_list_is_csv_in_either_notation() {
    let shell = Shell::new();
    assert_eq!(
        shell.ok("ktour list 2 --piece wazir --limit 2"),
        "step_1,step_2,step_3,step_4\n0,1,3,2\n0,2,3,1\n"
    );
    assert_eq!(
        shell.ok("ktour list 1x2 --piece king --notation algebraic"),
        "step_1,step_2\na1,b1\nb1,a1\n"
    );
    assert_eq!(shell.ok("ktour list 2"), "step_1,step_2,step_3,step_4\n");
}

#[test]
fn every_format_round_trips() {
    let shell = Shell::new();
    for (job, board) in
        [("list 5x6", "5x6"), ("list 4", "4"), ("sample 3x90 -n 50 --seed 1", "3x90")]
    {
        let plain = shell.ok(&format!("ktour {job}"));
        for file in ["t.csv", "t.CSV.GZ", "t.csv.zst", "t.parquet"] {
            shell.ok(&format!("ktour {job} -o {file} --memory 8MiB && ktour verify {board} {file} && cat {file} | ktour verify {board} -"));
            assert!(shell.ok(&format!("ktour merge {file}")) == plain, "{job} as {file}");
            assert_eq!(shell.json(&format!("{file}.meta.json"))["rows"], plain.lines().count() - 1);
        }
        assert!(shell.ok("gzip -dc < t.CSV.GZ") == plain);
    }
}

#[test]
fn a_sample_reports_the_seed_that_repeats_it() {
    let shell = Shell::new();
    let note = shell.script("ktour sample 6 -n 20 -o s.csv").stderr;
    let metadata = shell.json("s.csv.meta.json");
    let seed = metadata["seed"].as_str().unwrap();
    assert!(note.contains(seed));
    assert_eq!(shell.ok(&format!("ktour sample 6 -n 20 --seed {seed}")), shell.text("s.csv"));
    assert_eq!(shell.fails("ktour sample 4 -n 1", 1, "no tour").stdout, "");
    assert_eq!(shell.fails("ktour sample 30 -n 1", 3, "out of reach").stdout, "");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let shell = Shell::new();
    assert_eq!(shell.ok("ktour list 8 | head -n 3").lines().count(), 3);
    for job in [
        "list 8 --format parquet --memory 16MiB",
        "list 8 --format csv.gz",
        "solve 500",
        "completions zsh",
    ] {
        shell.ok(&format!("ktour {job} | head -c 1"));
    }
}

#[test]
fn a_failed_job_leaves_the_older_file_alone() {
    let shell = Shell::new();
    shell.write("t.csv", "old");
    shell.fails("ulimit -f 8; ktour list 5 -o t.csv", 2, "cannot write t.csv");
    shell.fails("ulimit -f 8; ktour list 5x6 -o t.csv --format parquet", 2, "cannot write t.csv");
    shell.fails("ktour list 8 -o t.csv --time-limit 100ms", 3, "time limit");
    shell.fails("ktour solve 4 -o t.csv", 1, "no tour");
    shell.fails("ktour draw 5 t.csv -o ./t.csv --format svg", 2, "also read");
    assert_eq!((shell.files(), shell.text("t.csv")), (vec!["t.csv".to_owned()], "old".to_owned()));
}

#[test]
#[cfg(target_os = "linux")]
fn devices_and_links_are_written_through() {
    let shell = Shell::new();
    shell.fails("ktour count 5 -o /dev/full", 2, "No space");
    shell.fails("ktour list 5 > /dev/full", 2, "No space");
    shell.ok("ktour count 5 2> /dev/full && echo old > a && ln -s a b && ktour count 5 -o b && ktour count 3x4 -o /dev/stdout >> a");
    assert_eq!(shell.text("a"), "1728\n16\n");
}

#[test]
fn signals_stop_a_job_even_if_its_reader_is_stuck() {
    let shell = Shell::new();
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let mut child = shell.spawn("list 8");
        let mut rows = child.stdout.take().unwrap();
        rows.read_exact(&mut [0; 100]).unwrap();
        shell.ok(&format!("kill -{signal} {}", child.id()));
        assert_eq!(finish(child).code, Some(code));
    }
}

#[test]
fn progress_goes_to_a_log_only_on_request() {
    let (shell, job) = (Shell::new(), "list 7 -j1 -o /dev/null");
    let log = shell.log_until(&format!("{job} --progress"), "% listing");
    assert!(log.contains("of plain CSV") && !log.contains('\x1b'));
    let unasked = shell.fails(&format!("ktour {job} --time-limit 1500ms"), 3, "time limit");
    assert!(!unasked.stderr.contains('%'));
}

/// Up to a high limit, only the last batch is found with its tours.
#[test]
fn a_high_limit_cuts_a_list_at_its_row() {
    let shell = Shell::new();
    shell.ok("ktour list 5x7 > all.csv");
    for (limit, flags) in [(300_001, ""), (1_245_736, "--checkpoint c"), (2_000_000, "")] {
        shell.ok(&format!("ktour list 5x7 --limit {limit} {flags} -o part.csv; head -n {} all.csv | cmp - part.csv", limit + 1));
    }
}
