//! Half a sweep, against the whole one.

use crate::shell::Shell;

const HALF: &str = "by half a sweep";

#[test]
fn half_a_sweep_agrees_with_the_whole() {
    let shell = Shell::new();
    shell.write(
        "ring",
        "0 0 0 0 0 0 0 0\n".repeat(2)
            + &"0 0 0 . . 0 0 0\n".repeat(2)
            + &"0 0 0 0 0 0 0 0\n".repeat(2),
    );
    for job in [
        "6x8 --closed",
        "7x8 --closed --distinct",
        "6x8 --closed --require b2-d3 --require g5-e4",
        "5x12 --open",
        "5x60 --closed",
        "ring --closed --engine frontier",
        "12 --piece wazir --closed",
        "9x11 --piece king --closed",
    ] {
        assert!(shell.ok(&format!("ktour count {job} --estimate")).contains(HALF), "{job}");
        assert!(!shell.ok(&format!("ktour count {job} --estimate --whole-sweep")).contains(HALF));
        shell.ok(&format!("cmp <(ktour count {job}) <(ktour count {job} --whole-sweep)"));
    }
}

#[test]
fn slices_scratch_files_and_shards_hold_their_partners() {
    let shell = Shell::new();
    let job = "ktour count 7x8 --closed --undirected";
    for flags in ["--memory 20MiB", "--memory 20MiB --scratch s"] {
        assert_eq!(shell.ok(&format!("{job} {flags} --engine frontier")), "34524432316\n");
    }
    let job = "ktour count 8 --closed --undirected";
    shell.ok(&format!("for i in 0 1 2; do {job} --shard $i/3 -o $i.json; done"));
    assert!(shell.ok(&format!("{job} --shard 0/3 --estimate")).contains(HALF));
    assert_eq!(shell.ok("ktour merge ?.json"), "13267364410532\n");
}

/// The whole sweep is the check of the half.
#[test]
#[ignore = "slow"]
fn the_whole_sweep_counts_the_chessboard_too() {
    let shell = Shell::new();
    let job = "ktour count 8 --closed --undirected";
    assert_eq!(shell.ok(&format!("{job} --whole-sweep")), "13267364410532\n");
    assert_eq!(shell.ok(&format!("{job} --memory 128MiB --scratch s")), "13267364410532\n");
}

#[test]
fn new_shards_merge_with_a_stored_one() {
    let shell = Shell::with_files("tests/data/format-3");
    shell.ok("ktour count 8 --closed --undirected --shard 1/2 -o half-1.json");
    assert_eq!(shell.ok("ktour merge half-?.json"), "13267364410532\n");
}

#[test]
fn another_order_gives_the_same_count_and_the_same_shard() {
    let shell = Shell::new();
    for job in ["6 --engine frontier", "5x6..8 --closed", "6x8 --closed --distinct"] {
        shell.ok(&format!("cmp <(ktour count {job}) <(ktour count {job} --other-order)"));
    }
    let job = "ktour count 8 --closed --undirected --shard 9/20";
    shell.ok(&format!("{job} -o a.json && {job} --other-order -o b.json && cmp a.json b.json"));
    let order = |flag| {
        shell.ok(&format!("{job} {flag} --estimate --format json > plan.json"));
        shell.json("plan.json")["terms"][0]["order"].clone()
    };
    assert_ne!(order(""), order("--other-order"));
}

#[test]
fn another_order_is_refused_where_it_would_check_nothing() {
    let shell = Shell::new();
    for flags in
        ["--engine search", "--by start", "--by turns", "--magic", "--shard 0/2 --whole-sweep"]
    {
        shell.fails(&format!("ktour count 4x8 --other-order {flags}"), 2, "--other-order");
    }
}
