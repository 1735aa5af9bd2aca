//! Memory caps, stops, and the advice that comes with them.

use crate::shell::Shell;

/// The peak resident set of a command in MiB, from GNU time.
#[cfg(target_os = "linux")]
fn peak(shell: &Shell, job: &str, code: i32) -> u64 {
    shell.fails(&format!("command time -q -o peak -f %M ktour {job} > /dev/null"), code, "");
    shell.text("peak").trim().parse::<u64>().unwrap() >> 10
}

#[test]
#[cfg(target_os = "linux")]
fn caps_hold_at_any_thread_count() {
    let shell = Shell::new();
    shell.ok("ktour list 5x7 -o t.csv; ktour sample 3x1000 -n 300 --seed 1 -o wide.parquet");
    shell.ok("head -c 30000000 < <(yes 1 | tr '\\n' ,) > long.csv");
    // The unoptimised binary alone is larger than the one that the manual speaks of.
    let bare = peak(&shell, "count 1", 0);
    for (job, cap, code) in [
        ("count 14 --piece wazir", 100, 0),
        ("count 7x8 --closed", 48, 0),
        ("count 7x8 --closed --by move", 64, 0),
        ("count 8x10 --closed --symmetry half-turn", 32, 0),
        ("count 6x1..30 --closed", 32, 0),
        ("count 4x30 --magic", 32, 3),
        ("count 4x128 --by crossings --time-limit 2s", 40, 3),
        ("list 6x7 --limit 3000000 --format parquet", 32, 0),
        ("merge t.csv --format csv.gz", 16, 0),
        ("verify 8 long.csv", 64, 1),
        ("verify 3x1000 wide.parquet", 64, 0),
    ] {
        let used = peak(&shell, &format!("{job} -j 16 --memory {cap}MiB"), code);
        assert!(used <= cap + bare, "{job}: {used} MiB");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_cap_heeds_ulimit_and_slurm() {
    let shell = Shell::new();
    shell.fails(
        "ulimit -v 500000; ktour count 7 --engine search --time-limit 500ms",
        3,
        "time limit",
    );
    assert_eq!(shell.ok("ulimit -v 300000; ktour count 7x8 --closed -j 16"), "69048864632\n");
    shell.fails("ulimit -v 150000; ktour solve 2000", 3, "memory");
    shell.fails("SLURM_MEM_PER_NODE=30 ktour count 8 --closed", 3, "cannot fit");
    shell.fails(
        "SLURM_MEM_PER_CPU=15 SLURM_CPUS_PER_TASK=2 ktour count 8 --closed",
        3,
        "cannot fit",
    );
}

#[test]
fn the_advised_cap_works() {
    let shell = Shell::new();
    shell.ok("ktour solve 11 --piece king | sed -E 's/\\b([0-9]*[1-9])\\b/0/g' > puzzle.txt");
    for job in [
        "count 7x8 --closed --engine frontier",
        "count 6x40 --closed",
        "count 4x500",
        "sample 7 -n 5 --seed 1",
        "sample 6 -n 100000 --unique --seed 1",
        "solve puzzle.txt --piece king",
        "solve 6x7 --most turns",
    ] {
        let refusal =
            shell.fails(&format!("ktour {job} --memory 200KiB"), 3, "needs --memory ").stderr;
        let cap =
            refusal.split("needs --memory ").nth(1).unwrap().split_inclusive('B').next().unwrap();
        assert!(
            shell.ok(&format!("ktour {job} --memory {cap}")) == shell.ok(&format!("ktour {job}")),
            "{job}"
        );
    }
}

#[test]
fn a_cap_that_slows_a_job_or_lacks_its_unit_gets_a_warning() {
    let shell = Shell::new();
    assert!(
        shell.log_until("count 7 --memory 4MiB", "Search takes over").contains("needs --memory")
    );
    assert!(shell.script("ktour count 5 --memory 8192").stderr.contains("write 8192MiB"));
    assert!(shell.script("ktour count 5 -j 100 --memory 1MiB").stderr.contains(" 1 thread)"));
}

#[test]
fn a_time_limit_says_how_far_the_job_got_and_what_was_saved() {
    let shell = Shell::new();
    // A busy machine may finish no unit of work within the first limit.
    let stop = |seconds| {
        shell.fails(
            &format!("ktour count 7 --engine search --memory 200MiB --time-limit {seconds}s"),
            3,
            "time limit",
        )
    };
    let mut stops = [2, 8, 30].into_iter().map(stop);
    let stopped = stops.find(|stopped| stopped.stderr.contains("percent done")).unwrap();
    assert!(stopped.stderr.contains("--checkpoint FILE"));
    shell.fails(
        "ktour count 6x2000 --closed --checkpoint c --time-limit 300ms",
        3,
        "longer --time-limit",
    );
    assert!(!shell.path("c").exists());
    shell.fails(
        "mkfifo unread; ktour count 5 -o unread --checkpoint c --time-limit 100ms",
        3,
        "time limit",
    );
    assert!(!shell.script("ktour list 4x30 --limit 1").stderr.contains("will take"));
}

/// `script` gives the loop a terminal, at which Ctrl-C is then typed. Tests that run in the
/// background inherit an ignored SIGINT, which the loop must not.
#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_at_a_terminal_ends_a_loop() {
    let shell = Shell::new();
    shell.write(
        "loop.sh",
        "for i in 1 2; do ktour count 8 --engine search --checkpoint c$i --time-limit 20s; done",
    );
    shell.script("(until [ -e c1 ]; do sleep 0.05; done; printf '\\003'; sleep 1) | env --default-signal=INT script -qec 'bash loop.sh' /dev/null");
    assert_eq!(shell.files(), ["c1", "loop.sh"]);
}

#[test]
fn the_largest_pictures_stay_within_what_viewers_take() {
    let picture = Shell::new().ok("ktour solve 3x9000 --format svg");
    assert!(
        picture.contains("width=\"16000\"") && picture.lines().all(|line| line.len() < 200_000)
    );
}

#[test]
fn the_estimate_is_of_the_job_that_runs() {
    let shell = Shell::new();
    for flags in ["--memory 4MiB", "--memory 8MiB --scratch s", "--memory 24MiB --scratch s", ""] {
        let estimate = shell.ok(&format!("ktour count 7 {flags} --estimate --format json"));
        let estimate: serde_json::Value = serde_json::from_str(&estimate).unwrap();
        if estimate["engine"] == "frontier" {
            let result = shell.ok(&format!("ktour count 7 {flags} --format json"));
            assert!(result.contains(r#""engine":"frontier""#), "{flags}: {result}");
        } else {
            assert!(flags.contains("4MiB") || flags.contains("8MiB"), "{flags}: {estimate}");
            shell.log_until(&format!("count 7 {flags}"), "Search takes");
        }
    }
}

#[test]
fn ranges_and_tables_take_scratch_files_and_checkpoints() {
    let shell = Shell::new();
    for job in ["6x1..12 --closed", "7x8 --closed --by move", "8 --closed --symmetry half-turn"] {
        let flags = "--memory 32MiB --scratch s --checkpoint c --checkpoint-interval 0s";
        shell.ok(&format!("rm -f c; cmp <(ktour count {job} {flags}) <(ktour count {job})"));
    }
}
