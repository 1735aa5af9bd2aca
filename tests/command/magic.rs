use crate::shell::{Shell, project};

/// A piece that has a few thousand magic tours of 4x8.
const JOB: &str = "--piece 1,2+0,3 --magic";

#[test]
fn sums_and_colours_rule_out_a_board_of_any_size() {
    let shell = Shell::new();
    for (board, reason) in [
        ("5x6", "465, which 6 columns cannot share"),
        ("1x3 --piece wazir", "one number each"),
        ("999", "an odd sum"),
        ("1002", "multiple of 4"),
    ] {
        assert_eq!(shell.ok(&format!("ktour count {board} --magic")), "0\n");
        assert_eq!(shell.ok(&format!("ktour list {board} --magic | wc -l")), "1\n");
        shell.fails(&format!("ktour solve {board} --magic"), 1, reason);
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_its_reason() {
    let shell = Shell::new();
    shell.write("holes.txt", ". . . .\n. # . .\n. . . .\n");
    shell.write("edges.txt", "a b\nb c\n");
    for (job, code, reason) in [
        ("count holes.txt", 2, "holes"),
        ("count 4 --wrap both", 2, "wrapped"),
        ("list 2x2x2", 2, "boxes"),
        ("solve edges.txt --graph", 2, "graphs"),
        ("sample 8 -n 1", 2, "cannot be sampled"),
        ("sample 8 -n 1 --estimate", 2, "cannot be sampled"),
        ("count 8 --closed --any-start", 2, "--any-start"),
        ("count 8 --fewest turns", 2, "--fewest"),
        ("count 8 --engine frontier", 2, "sees no numbers"),
        ("solve 8 --seed 1", 2, "--seed"),
        ("puzzle 8", 2, "deduction"),
        ("count 12", 3, "out of reach"),
        ("list 12", 3, "out of reach"),
        ("count 24", 2, "512 squares"),
        ("solve 12 --time-limit 0.2s", 3, "time limit"),
    ] {
        shell.fails(&format!("ktour {job} --magic"), code, reason);
    }
}

#[test]
fn verify_names_the_first_wrong_line() {
    let shell = Shell::new();
    shell.write("rows.txt", "1 2 3 4\n8 7 6 5\n");
    shell.write("columns.txt", "1 4 5 8\n2 3 6 7\n");
    let verify = "ktour verify 2x4 --piece king --magic";
    shell.fails(&format!("{verify} rows.txt"), 1, "row 0 (rank 2) adds up to 10, but a magic");
    shell.fails(&format!("{verify} columns.txt"), 1, "column 0 (file a) adds up to 3, but");
}

#[test]
fn two_numberings_of_a_cycle_are_two_magic_tours() {
    let shell = Shell::new();
    let job = "4 --piece knight+wazir --closed";
    for flags in ["", "--undirected", "--distinct"] {
        let job = format!("{job} --magic {flags}");
        shell.ok(&format!("ktour list {job} | ktour verify {job} - --complete"));
    }
    shell.fails(&format!("ktour list {job} --magic | ktour verify {job} -"), 1, "repeat");
}

#[test]
fn a_picture_shows_the_sums() {
    let shell = Shell::new();
    shell.ok(&format!("ktour solve 4x8 {JOB} -o tour.txt"));
    let sums = |svg: String| [">132<", ">66<"].map(|sum| svg.matches(sum).count());
    assert_eq!(sums(shell.ok(&format!("ktour solve 4x8 {JOB} --format svg"))), [4, 8]);
    assert_eq!(sums(shell.ok(&format!("ktour draw 4x8 tour.txt {JOB}"))), [4, 8]);
    assert_eq!(sums(shell.ok("ktour draw 4x8 tour.txt --piece 1,2+0,3")), [0, 0]);
}

#[test]
fn merge_sorts_the_shards_and_adds_up_their_tables() {
    let shell = Shell::new();
    for (command, flags, extension) in
        [("list", "", "csv"), ("list", "--distinct", "npy"), ("count", "--by ends", "json")]
    {
        let job = format!("ktour {command} 4x6 {JOB} {flags}");
        shell.ok(&format!("for i in 0 1 2; do {job} --shard $i/3 -o $i.{extension}; done"));
        assert_eq!(shell.ok(&format!("ktour merge ?.{extension}")), shell.ok(&job));
    }
    assert!((0..3).all(|index| shell.text(&format!("{index}.csv")).lines().count() > 2));
}

#[test]
fn a_list_that_is_stopped_again_and_again_is_whole() {
    let shell = Shell::new();
    let job = format!("ktour list 4x8 {JOB}");
    let turn = |limit| format!("{job} -j 1 --checkpoint c -o t.csv --time-limit {limit}s");
    shell.ok(&format!("{} || {} || {} || {}", turn(0.1), turn(0.2), turn(0.2), turn(600.0)));
    assert_eq!(shell.text("t.csv"), shell.ok(&job));
}

#[test]
fn the_stored_tours_of_the_chessboard_are_the_published_number_and_are_found_again() {
    let shell = Shell::new();
    shell.write("all.csv", std::fs::read(project("results/magic-8x8.csv")).unwrap());
    assert!(shell.ok("ktour verify 8 all.csv --magic --distinct").starts_with("ok: 140 "));
    let names = shell.ok("ktour convert 8 all.csv --notation algebraic");
    for tour in names.lines().skip(1).step_by(7) {
        let job = format!("ktour list 8 --magic --opening {} --notation algebraic", &tour[..47]);
        assert!(shell.ok(&job).lines().any(|found| found == tour), "{tour}");
    }
}

#[test]
fn clues_that_leave_few_tours_need_no_search_for_magic_ones() {
    let shell = Shell::new();
    std::fs::copy(project("results/magic-8x8.csv"), shell.path("magic-8x8.csv")).unwrap();
    // Every other step of a known magic tour is a clue.
    shell.ok(r"head -2 magic-8x8.csv | ktour convert 8 - --format grid > tour.txt
        sed -E 's/[0-9]*[13579]\b/0/g' tour.txt > clues.txt
        ktour list clues.txt --magic > few.csv; ktour list clues.txt --magic --split-depth 2 | cmp - few.csv
        ktour solve clues.txt --magic | ktour verify clues.txt - --magic");
    let rows = shell.ok("tail -n +2 few.csv | wc -l");
    assert!(rows != "0\n" && rows == shell.ok("ktour count clues.txt --magic"));
}
