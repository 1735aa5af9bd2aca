use crate::shell::{Shell, project};

fn check_published(speed: &str) {
    let (shell, mut checked) = (Shell::new(), 0);
    let table = csv::Reader::from_path(project("tests/data/published.csv")).unwrap();
    for row in table.into_records().map(Result::unwrap).filter(|row| &row[0] == speed) {
        let command = format!("ktour count {} --piece {} {}", &row[1], &row[2], &row[3]);
        assert_eq!(shell.ok(&command).trim_end(), &row[4], "{command}, from {}", &row[5]);
        checked += 1;
    }
    assert!(checked > 10);
}

#[test]
fn quick_published_counts() {
    check_published("quick");
}

#[test]
#[ignore = "slow"]
fn slow_published_counts() {
    check_published("slow");
}

#[test]
#[ignore = "takes minutes"]
fn long_published_counts() {
    check_published("long");
}

#[test]
fn every_selection_on_both_engines() {
    let selections = [
        ("", "1728\n6637920\n"),
        ("--open", "1728\n5927856\n"),
        ("--closed", "0\n19724\n"),
        ("--undirected", "864\n3318960\n"),
        ("--closed --undirected", "0\n9862\n"),
        ("--start 0,0", "304\n524486\n"),
        ("--end A1", "304\n524486\n"),
    ];
    let shell = Shell::new();
    for (flags, counts) in selections {
        for engine in ["search", "frontier"] {
            assert_eq!(
                shell.ok(&format!("ktour count 5X5 6×6 {flags} --engine {engine}")),
                counts,
                "{flags}"
            );
        }
    }
    assert_eq!(shell.ok("ktour count 1 5 6 --distinct"), "1\n112\n414870\n");
}

#[test]
fn counts_as_csv_json_and_a_grid() {
    let shell = Shell::new();
    shell.ok("ktour count 5 3x4 -j1 -o c.csv && ktour count 5 --start c3 -o c.json");
    assert!(
        shell.text("c.csv").starts_with(
            "board,piece,selection,count,engine,threads,seconds\n5x5,knight,all,1728,"
        )
    );
    assert_eq!(shell.text("c.csv").lines().count(), 3);
    assert_eq!(shell.json("c.json")["count"], "64");
    shell.write("=1+1", "0 0 .\n0 0 0\n");
    assert_eq!(shell.ok("ktour count =1+1 --piece wazir --by start"), "0 1 .\n1 0 2\n");
    assert!(
        shell
            .ok("ktour count 5 --by start --format csv")
            .starts_with("row,col,count\n0,0,304\n0,1,0\n")
    );
    assert!(shell.ok("ktour count =1+1 --format csv").contains("\n./=1+1,"));
}

#[test]
fn hopeless_counts_give_up_and_impossible_ones_are_zero() {
    let shell = Shell::new();
    for job in [
        "20",
        "10",
        "10 --closed --memory 16GiB",
        "12 --closed",
        "2000",
        "8 --closed --memory 16MiB",
    ] {
        shell.fails(&format!("ktour count {job}"), 3, "out of reach");
    }
    let stopped = shell.fails("ktour count 20 --engine search --time-limit 1s", 3, "time limit");
    assert!(stopped.stdout.is_empty());
    shell.log_until("count 20 --engine search", "will take roughly");
    assert_eq!(shell.ok("ktour count 7 1999 --closed; ktour count 7 --start 0,1"), "0\n0\n0\n");
}

#[test]
fn bad_arguments_are_refused_with_their_cause() {
    let shell = Shell::new();
    let cases = [
        ("count 0", "at least one row"),
        ("count 10001x1", "limit of 10000"),
        ("count 2001x2000", "limit of 4000000"),
        ("count 5x", "neither a size"),
        ("count .", "folder"),
        ("count - -", "given twice"),
        ("count 5 --start f1", "off the 5x5 board"),
        ("count 5 --end centre", "not a square"),
        ("count 5 --piece 0,0", "goes nowhere"),
        ("count 5 --piece queen", "not a piece"),
        ("count 5 --open --closed", "cannot be used with"),
        ("count 5 --start a1 --distinct", "do not go with"),
        ("count 5 --require a1-a2", "not a knight move"),
        ("count 5 --forbid a1", "not a move"),
        ("count 5 --distinct --forbid a1-b3", "do not go with"),
        ("count 5x6 --symmetry diagonal", "no diagonal symmetry"),
        ("count 5 --symmetry any --start a1", "does not go with"),
        ("count 6 --any-start", "goes with --closed"),
        ("count 6 --closed --any-start --undirected", "does not go with"),
        ("count 5 --opening a1,b3,a1", "two clues"),
        ("count 5 --by next", "needs --opening"),
        ("count 5 --by ends -o t.svg", "heat map needs"),
        ("count 5 --format bfile", "for a range"),
        ("count 5x9..2", "is empty"),
        ("count 5x1..10001", "limit of 10000"),
        ("list 5 --format json", "for --estimate"),
        ("count 5 -j 0", "from 1 to 1024"),
        ("count 5 -j 1025", "from 1 to 1024"),
        ("count 5 --memory 4", "unit"),
        ("count 5 --time-limit soon", "unit"),
        ("count 5 --shard 3/3", "count from 0"),
        ("count 5 --shard 0/1000001", "1000000"),
        ("count 5 -o no/such/folder", "cannot write"),
        ("list 19x27", "512"),
        ("list 5 --limit 1 --shard 0/2", "cannot be used with"),
        ("list 5 -o t.xz", "does not write .xz"),
        ("list 5 -o t.parquet --notation algebraic", "integers"),
        ("sample 5 -n 1729 --unique", "only 1728"),
        ("sample 5 -n 9 --shard 0/2", "--seed"),
    ];
    for (arguments, cause) in cases {
        assert_eq!(shell.fails(&format!("ktour {arguments}"), 2, cause).stdout, "");
    }
    assert!(shell.files().is_empty());
    assert_eq!(
        shell.ok(
            "ktour count 10000x1 && ktour count 5 -j 1024 && ktour list 16x32 --limit 0 | wc -l"
        ),
        "0\n1728\n1\n"
    );
}

#[test]
fn tables_have_their_columns_and_can_be_sharded_and_drawn() {
    let shell = Shell::new();
    for (table, start) in [
        ("ends", "start,end,count\n0,2,"),
        ("move", "from,to,count\n0,7,"),
        ("next --opening '4,0 2,1'", "square,count\n0,"),
    ] {
        let job = format!("ktour count 5 --by {table}");
        let whole = shell.ok(&format!("{job} --format csv --checkpoint c && rm c"));
        assert!(whole.starts_with(start), "{whole}");
        assert_eq!(shell.ok(&format!("for i in 0 1 2; do {job} --shard $i/3 -o $i.json; done; ktour merge ?.json --format csv")), whole);
    }
    assert!(
        shell.ok("ktour count 5 --by move --format json").contains(r#""from":0,"to":7,"count":"#)
    );
    assert_eq!(
        shell.ok("ktour count 5 --by start --format svg").matches("17.6%</text>").count(),
        5
    );
}

#[test]
fn a_range_is_its_boards_named_one_by_one() {
    let shell = Shell::new();
    for flags in ["", "--closed --undirected", "--distinct", "--start 0,0", "--symmetry half-turn"]
    {
        let named = shell.ok(&format!("ktour count 3x{{1..16}} {{2..12}}x4 {{1..5}} {flags}"));
        assert_eq!(
            shell.ok(&format!("ktour count 3x1..16 2..12x4 1..5 {flags}")),
            named,
            "{flags}"
        );
    }
    assert_eq!(
        shell.ok("ktour count 3x10..12 --closed --undirected --format bfile"),
        "10 16\n11 0\n12 176\n"
    );
}

#[test]
fn an_estimate_does_no_work_and_is_no_error_out_of_reach() {
    let shell = Shell::new();
    let estimate = |job: &str| {
        serde_json::from_str::<serde_json::Value>(
            &shell.ok(&format!("ktour {job} --estimate --format json -o out")),
        )
        .unwrap()
    };
    let (small, large) = (estimate("count 7"), estimate("count 8"));
    assert!(
        large["seconds"].as_f64() > small["seconds"].as_f64()
            && large["bytes_of_memory"].as_f64() > Some(1e8)
    );
    assert_eq!(estimate("list 6")["rows"], 6_637_920.0);
    assert_eq!(estimate("sample 8 -n 1000")["engine"], "frontier");
    for job in
        ["count 10", "count 10 --closed --memory 16GiB", "count 2000", "list 8", "sample 30 -n 1"]
    {
        assert_eq!(estimate(job)["in_reach"], false, "{job}");
    }
    assert!(shell.files().is_empty());
}

#[test]
fn scattered_clues_are_left_to_search() {
    Shell::new().fails(
        "printf '0 0 0 0\n0 0 5 0\n0 0 0 0\n' | ktour count - --engine frontier",
        2,
        "--engine search",
    );
}

#[test]
fn a_dead_end_at_the_head_of_a_table_does_not_choose_its_engine() {
    let plan = Shell::new()
        .ok("ktour count 3x30 --by next --opening a3,b1,c3,a2,c1,b3 --estimate --format json");
    assert!(plan.contains(r#""engine":"frontier""#), "{plan}");
}
