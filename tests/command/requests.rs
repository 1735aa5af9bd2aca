//! A flag, an extension or what a file records is obeyed or refused, and never dropped.

use crate::shell::Shell;

#[test]
fn what_a_job_cannot_obey_is_refused_and_leaves_no_file() {
    let shell = Shell::new();
    for (arguments, cause) in [
        ("list 5 -o x.tsv", ".tsv"),
        ("list 5 -o x.json.gz", ".json.gz"),
        ("list 5 -o x.npy.zst", ".npy.zst"),
        ("sample 5 -n 1 -o x.PARQUET.gz", ".parquet.gz"),
        ("solve 5 -o t.tex", ".tex"),
        ("count 5 -o x.html", ".html"),
        ("verify 5 /dev/null --each -o x.tsv", ".tsv"),
        ("verify 5 /dev/null -o x.csv", ".csv"),
        ("solve 5 --notation algebraic", "--notation"),
        ("list 5 --format grid --notation index", "--notation"),
        ("count 5 --hole x", "--hole"),
        ("solve 5 --empty x", "--empty"),
        ("draw 5 --layout grid", "<FILE>"),
        ("count 7 --split-depth 2 --engine frontier", "--split-depth"),
        ("sample 5 -n 1 --split-depth 2", "--split-depth"),
        ("bench --workload frontier --split-depth 2", "--split-depth"),
    ] {
        shell.fails(&format!("ktour {arguments}"), 2, cause);
    }
    assert_eq!(shell.files(), [""; 0]);
    shell.ok("ktour list 3x4 -o 3.x.gz; ktour list 3x4 -o part.7; ktour list 3x4 -o t.npy --notation index");
}

#[test]
fn a_split_depth_chooses_the_search_engine() {
    let count = Shell::new().ok("ktour count 5x7 --split-depth 2 --format csv | cut -d, -f4,5");
    assert_eq!(count, "count,engine\n1245736,search\n");
}

#[test]
fn a_cycle_problem_of_tsplib_asks_for_cycles() {
    let shell = Shell::with_files("tests/data/cases");
    assert_eq!(
        shell.ok("ktour count path4.hcp --graph; ktour count path4.hcp --graph --paths"),
        "0\n2\n"
    );
    assert_eq!(shell.ok("ktour count path4.hcp --graph --open"), "2\n");
    shell.fails("ktour solve path4.hcp --graph", 1, "no tour");
}

#[test]
fn a_puzzle_is_solved_by_the_rules_that_it_was_made_with() {
    let shell = Shell::new();
    for rules in [
        "5 --piece king",
        "4x5 --piece wazir --waypoints --forbid a1-a2 --forbid c2-c3",
        "4 --piece wazir --closed --wrap columns",
        "5 --piece king --start c3 --require a1-b2 --via a1,e5",
    ] {
        for file in ["p.txt", "p.json"] {
            shell.ok(&format!("ktour puzzle {rules} --seed 1 -o {file}"));
            assert_eq!(shell.ok(&format!("ktour count {file}")), "1\n", "{rules}");
        }
        assert_eq!(shell.ok("ktour solve p.txt"), shell.ok("ktour solve p.json"));
        shell.ok("ktour solve p.txt --format csv -o t.csv; ktour verify p.txt t.csv");
    }
    shell.ok("ktour puzzle 5 --piece king --seed 1 -o p.txt");
    shell.fails("ktour solve p.txt --piece knight", 1, "no tour");
    for file in ["q.txt", "q.json"] {
        shell.fails(
            &format!("ktour puzzle 5 -n 2 --seed 1 -o {file}; ktour solve {file}"),
            2,
            "grid",
        );
    }
}

#[test]
fn tours_are_read_with_the_piece_and_selection_that_they_record() {
    let shell = Shell::new();
    for selection in
        ["--piece king --closed --undirected", "--piece wazir --forbid a1-a2 --opening a1,b1"]
    {
        for file in ["t.csv", "t.parquet"] {
            shell.ok(&format!(
                "ktour list 3x4 {selection} -o {file}; ktour verify 3x4 {file} --complete"
            ));
        }
        shell.ok("rm t.parquet.meta.json; ktour verify 3x4 t.parquet --complete");
        shell.fails("ktour verify 3x4 t.csv --piece knight", 1, "not a knight move");
        shell.fails("ktour verify 3x4 t.csv --paths --complete", 1, "missing");
    }
    assert!(shell.ok("ktour draw 3x4 t.csv --limit 1").contains(r#"class="wall""#));
}

#[test]
fn pictures_of_different_boards_share_no_id() {
    let ids = Shell::new().ok(r#"for board in 5 8 5x8; do ktour solve $board --format svg; done | grep -o ' id="[^"]*"' | sort -u"#);
    assert_eq!(ids.lines().count(), 3);
}

#[test]
fn help_offers_only_what_a_command_takes() {
    let shell = Shell::new();
    for (command, refused) in
        [("draw", ["--graph", "a box"]), ("puzzle", ["--magic", "--distinct"])]
    {
        let help = shell.ok(&format!("ktour {command} --help"));
        assert!(
            help.contains("--piece") && !refused.iter().any(|flag| help.contains(flag)),
            "{help}"
        );
    }
}

#[test]
fn merge_names_missing_shards_as_slurm_takes_them() {
    let job = "ktour count 5 --shard 1200/2003 -o s.json; ktour merge s.json";
    let advice = Shell::new().fails(job, 2, "KTOUR_OFFSET=0 and --array=0-999\n").stderr;
    assert!(advice.contains("KTOUR_OFFSET=1000 and --array=0-199,201-999\n"), "{advice}");
    assert!(advice.contains("KTOUR_OFFSET=2000 and --array=0-2\n"), "{advice}");
}

#[test]
fn an_explanation_never_says_that_a_known_step_has_no_square() {
    let shell = Shell::new();
    let mut trials = 0;
    for seed in 0..25 {
        let job = format!(
            "ktour puzzle 6 --piece king --grade hard --seed {seed} -o p; ktour solve p --explain"
        );
        let mut known = Vec::new();
        for line in shell.ok(&job).lines() {
            trials += usize::from(line.contains("Try"));
            if !line.starts_with(' ') {
                known.clear();
            }
            known.extend(line.trim().strip_prefix("Step ").and_then(|rest| rest.split(' ').next()));
            let blamed =
                line.split("no square for step ").nth(1).map(|step| step.trim_end_matches('.'));
            assert!(!blamed.is_some_and(|step| known.contains(&step)), "seed {seed}: {line}");
        }
    }
    assert!(trials >= 25);
}

#[test]
fn an_estimate_tries_a_short_list_and_refuses_a_sample_that_cannot_fit() {
    let shell = Shell::new();
    let estimate = shell.ok("ktour list 12 --limit 10 --estimate");
    assert!(estimate.contains("rows    about 10\n") && !estimate.contains("reach"), "{estimate}");
    shell.fails("ktour sample 10 -n 5 --memory 16GiB", 3, "out of reach");
}
