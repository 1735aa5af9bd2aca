//! `ktour puzzle`, `solve --explain` and waypoints.

use crate::shell::Shell;

#[test]
fn a_puzzle_is_a_board_file_that_every_command_takes() {
    let shell = Shell::new();
    shell.write("ring.txt", "0 0 0 0 0\n0 . . 0 0\n0 0 0 0 7\n0 0 0 0 0\n");
    for (board, rules) in [
        ("6", "--closed"),
        ("ring.txt", "--piece king"),
        ("6", "--piece wazir --waypoints --forbid a1-a2"),
    ] {
        shell.ok(&format!("ktour puzzle {board} {rules} --seed 1 -o p.txt"));
        assert_eq!(shell.ok(&format!("ktour count p.txt {rules}")), "1\n");
        shell.ok(&format!(
            "ktour solve p.txt {rules} --check-unique | ktour verify p.txt - {rules} --complete"
        ));
        let words = shell.ok(&format!("ktour solve p.txt {rules} --explain -o s.csv"));
        assert!(words.lines().last().unwrap().starts_with("grade: "));
        assert_eq!(shell.ok(&format!("ktour list p.txt {rules}")), shell.text("s.csv"));
        assert_eq!(
            (&shell.json("p.txt.meta.json")["seed"], &shell.json("p.txt.meta.json")["method"]),
            (&"1".into(), &1.into())
        );
    }
}

#[test]
fn json_has_the_same_puzzles_as_the_text() {
    let shell = Shell::new();
    shell.write("b.txt", "0 0 0\n0 . 0\n0 0 0\n");
    let make = "ktour puzzle b.txt --piece king -n 3 --seed 2";
    let (text, json) = (shell.ok(make), shell.ok(&format!("{make} --format json")));
    assert_eq!((text.split("\n\n").count(), json.lines().count()), (3, 3));
    for (text, line) in text.split("\n\n").zip(json.lines()) {
        let object: serde_json::Value = serde_json::from_str(line).unwrap();
        let cells = |key: &str| {
            serde_json::from_value::<Vec<Vec<i32>>>(object[key].clone()).unwrap().concat()
        };
        assert!(text.split_whitespace().map(|cell| cell.parse().unwrap_or(-1)).eq(cells("puzzle")));
        assert!(
            cells("puzzle")
                .iter()
                .zip(cells("solution"))
                .all(|(&given, step)| given == 0 || given == step)
        );
        assert_eq!(object["clues"], cells("puzzle").iter().filter(|&&cell| cell > 0).count());
        assert!(["easy", "medium", "hard"].contains(&object["grade"].as_str().unwrap()));
    }
}

#[test]
fn a_seed_keeps_its_puzzles() {
    let shell = Shell::with_files("tests/data/format-3");
    let pinned = shell.text("puzzles.txt");
    assert!(pinned.split("$ ").count() > 10);
    for (command, puzzles) in pinned.split("$ ").filter_map(|example| example.split_once('\n')) {
        assert_eq!(shell.ok(command), puzzles, "{command}");
    }
}

#[test]
fn stored_metadata_says_how_to_make_the_puzzle_again() {
    let shell = Shell::with_files("tests/data/format-3");
    let (puzzle, stored) = (shell.text("easy.txt"), shell.json("easy.txt.meta.json"));
    let flags = ["seed", "method", "grade"].map(|key| format!("--{key} {}", stored[key])).join(" ");
    shell.ok(&format!("ktour puzzle 5 --piece king {flags} -o easy.txt"));
    assert_eq!(shell.text("easy.txt"), puzzle);
    assert_eq!(shell.json("easy.txt.meta.json")["query"], stored["query"]);
}

#[test]
fn stored_results_keep_their_waypoints() {
    let shell = Shell::with_files("tests/data/format-3");
    assert_eq!(
        shell.ok("ktour merge via-0.json via-1.json"),
        shell.ok("ktour count 5 --via a1,c3,e5")
    );
    shell.ok("ktour count 5 --via a1,e5,c3 --shard 1/2 -o other.json");
    shell.fails("ktour merge via-0.json other.json", 2, "different");
}

#[test]
fn what_cannot_be_had_is_refused_with_the_reason() {
    let shell = Shell::new();
    shell.write("l.txt", "0 0 0\n0 0 .\n");
    shell.write("two.txt", "1 0 0\n0 0 0\n0 0 9\n");
    for (arguments, code, cause) in [
        ("puzzle 4", 1, "no tour"),
        ("puzzle 1x5 --piece wazir --grade hard", 3, "no hard puzzle"),
        ("puzzle 1x3 --piece wazir -n 5 -o p.txt", 3, "after 4 puzzles"),
        ("puzzle 30", 2, "at most 512 squares"),
        ("puzzle 3x3x3", 2, "not a box"),
        ("puzzle 6 --undirected", 2, "--undirected"),
        ("puzzle 6 --solutions", 2, "for a sheet"),
        ("puzzle 6 --method 2", 2, "no method 2"),
        ("puzzle 6 -o p.png", 2, ".png"),
        ("puzzle l.txt --piece king --symmetric-clues", 2, "half turn"),
        ("solve two.txt --piece wazir --explain", 1, "not unique"),
        ("solve 8 --seed 1 --order wirth", 2, "--seed"),
        ("solve 200 --closed --order warnsdorff --time-limit 200ms", 3, "time limit"),
        ("count 5 --via a1,c3 --distinct", 2, "--via"),
        ("count 5 --via a1,a1", 2, "twice"),
        ("count 5 --via a1,c3,e5 --engine frontier", 2, "waypoints"),
        ("count 5 --waypoints", 2, "two numbers"),
        ("solve 5 --start a1 | ktour verify 5 - --via c3,a1", 1, "must come after"),
    ] {
        shell.fails(&format!("ktour {arguments}"), code, cause);
    }
    assert_eq!(shell.files(), ["l.txt", "p.unfinished.txt", "two.txt"]);
}
