//! `ktour tree` and `ktour trace`. The pages are tried in a browser by `python/tests/test_pages.py`.

use crate::shell::Shell;

fn column(csv: &str, number: usize) -> Vec<f64> {
    csv.lines().skip(1).map(|row| row.split(',').nth(number).unwrap().parse().unwrap()).collect()
}

#[test]
fn the_records_of_a_tree_add_up_to_its_count() {
    let shell = Shell::new();
    let csv = shell.ok("ktour tree 5 --split-depth 2 --format csv -j 2");
    assert!(
        csv.starts_with(
            "depth,subtree,opening,weight,nodes,tours,thread,start_s,seconds\n2,0,0 7 "
        )
    );
    let weighted = column(&csv, 3).into_iter().zip(column(&csv, 5));
    assert_eq!(weighted.map(|(weight, tours)| weight * tours).sum::<f64>(), 1728.0);
    assert!(column(&csv, 6).iter().all(|&thread| thread < 2.0));

    shell.ok("ktour tree 5 --split-depth 2 -o tree.json");
    let record = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let json = shell.text("tree.json");
    let nodes = json.lines().map(|line| record(line)["nodes"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(nodes), column(&csv, 4));
    assert_eq!(shell.ok("ktour tree 5 --closed --format csv").lines().count(), 1);
}

#[test]
fn a_replay_says_that_it_is_one() {
    let shell = Shell::new();
    let replay = "ktour tree 4x5 --without all --split-depth 2 --workers 64";
    let records = shell.fails(&format!("{replay} --format csv"), 0, "a replay on 64 workers");
    assert_eq!(column(&records.stdout, 6).into_iter().reduce(f64::max), Some(63.0));
    assert!(shell.ok(replay).contains("replayed on 64 workers"));
    let svg = shell.ok(&format!("{replay} --format svg"));
    assert!(svg.contains("replayed on 64 workers"));
    assert_eq!(svg.matches("class=\"bar\"").count(), records.stdout.lines().count() - 1);
}

#[test]
fn a_cut_of_many_subtrees_gives_a_small_page() {
    let shell = Shell::new();
    shell.ok("ktour tree 5 --without pruning,symmetry --split-depth 9 -o tree.html");
    let page = shell.text("tree.html");
    let subtrees = page.split("\"subtrees\":").nth(1).unwrap().split(',').next().unwrap();
    assert!(subtrees.parse::<usize>().unwrap() > 100_000 && page.len() < 400_000);
}

#[test]
fn a_long_tree_is_announced_and_a_hopeless_one_refused() {
    let shell = Shell::new();
    shell.log_until("tree 6 --without all -j 1", "this search will take roughly");
    shell.fails("ktour tree 9", 3, "years");
    shell.fails("ktour tree 6 --without all --split-depth 20", 3, "smaller --split-depth");
    shell.fails("ktour tree 6 --split-depth 12 --memory 20MiB", 3, "smaller --split-depth");
}

#[test]
fn wrong_combinations_are_refused_with_their_reason() {
    let shell = Shell::new();
    for (arguments, reason) in [
        ("tree 5 --savings --without pruning", "does not go with --without"),
        ("tree 5 --savings --split-depth 1,2", "only one --split-depth"),
        ("tree 5 --savings --workers 4", "no replay"),
        ("tree 5 --savings -o x.html", "is a table"),
        ("tree 5 --without luck", "pruning, symmetry, merging or all"),
        ("tree 5 --workers 0", "from 1 to 1024"),
        ("tree 5 --fewest turns", "compare all the tours"),
        ("tree 5 -o x.png", "html"),
        ("trace 5 --without symmetry", "--without pruning"),
        ("trace 5 --distinct", "only one"),
        ("trace 5 --speed 3", "CSV is not played"),
        ("trace 5 --speed 0 -o x.html", "moves a second"),
        ("trace 5 --limit 999999999 -o x.html", "at most"),
        ("trace 5 --wrap both --order wirth", "flat board"),
        ("trace 30", "at most 512 squares"),
    ] {
        assert_eq!(shell.fails(&format!("ktour {arguments}"), 2, reason).stdout, "");
    }
    assert!(shell.files().is_empty());
}

#[test]
fn a_trace_streams_and_ends_as_solve_does() {
    let shell = Shell::new();
    let head = shell.ok("ktour trace 12 --without pruning | head -3");
    assert_eq!(head, "event,step,square,reason\nmove,1,0,\nmove,2,14,\n");
    assert_eq!(shell.ok("ktour trace 12 --without pruning --limit 1000").lines().count(), 1001);
    let pruned = shell.ok("ktour trace 5");
    assert!(pruned.contains(",going on would strand ") && pruned.ends_with("\nmove,25,4,\n"));
    let in_vain = shell.fails("ktour trace 3 --without pruning", 1, "no tour").stdout;
    assert!(in_vain.ends_with("\nback,1,8,every move from here has been tried\n"));
    shell.fails("ktour trace 5 --closed", 1, "colour");
    shell.fails("ktour trace 12 --without pruning -o x.csv --time-limit 100ms", 3, "time limit");
    shell.fails("ktour trace 12 --without pruning -o x.html", 0, "first 100000 events");
    assert_eq!(shell.files(), ["x.html"]);
}

/// Plays a trace in a terminal, types the keys once it is shown, and returns all that the terminal was sent.
fn played(arguments: &str, keys: &str) -> String {
    let shell = Shell::new();
    shell.write(
        "play.sh",
        format!(
            "trap : INT; stty -g >before; ktour trace {arguments}; echo code $?; stty -g >after"
        ),
    );
    let typist = format!(
        "until grep -qs quit screen; do sleep 0.05; done; printf '{keys}'; until [ -s after ]; do sleep 0.05; done"
    );
    shell.ok(&format!("timeout 60 bash -c \"{typist}\" | script -qfc 'bash play.sh' screen"));
    assert_eq!(shell.text("before"), shell.text("after"), "the terminal is left as it was");
    let screen = shell.text("screen");
    assert_eq!(
        screen.matches("\x1b[?1049h").count(),
        screen.matches("\x1b[?25h\x1b[?1049l").count()
    );
    screen
}

#[test]
fn a_terminal_plays_a_trace_and_is_left_as_it_was() {
    let last_screen = |screen: String| screen.rsplit("\x1b[?1049l").next().unwrap().to_owned();
    let stepped = last_screen(played("5 --speed 0.01", r" \033[C\033[C\033[C\033[Dq"));
    assert!(stepped.contains("step 3: move to e3") && stepped.contains("code 0"), "{stepped}");
    assert!(last_screen(played("8 --without pruning", r"\003")).contains("code 130"));
    assert!(last_screen(played("8 --without pruning --time-limit 1s", "")).contains("code 3"));
    let finished = last_screen(played("5 --speed 1000", ""));
    assert!(finished.contains("step 25: move") && finished.contains("code 0"), "{finished}");
}
