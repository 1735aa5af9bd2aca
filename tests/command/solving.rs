use crate::shell::Shell;

#[test]
fn classic_programs_are_matched() {
    let shell = Shell::with_files("tests/data/boards");
    for side in 5..=8 {
        assert_eq!(
            shell.ok(&format!("ktour solve {side} --order wirth")),
            shell.text(&format!("wirth-{side}.txt"))
        );
    }
    assert_eq!(
        shell.ok("ktour solve empty-8x8.txt --order lexicographic"),
        shell.text("lexicographic-8.txt")
    );
}

#[test]
fn no_tour_comes_with_its_reason() {
    let shell = Shell::new();
    shell.fails("ktour solve 7 --closed", 1, "colour");
    shell.fails("ktour solve 3x8 --closed", 1, "Schwenk");
    shell.fails("ktour solve 4x100 --closed", 1, "Schwenk");
    shell.fails("ktour solve 3", 1, "cannot be reached");
    shell.fails("ktour solve 3x7 --start 1,3", 1, "complete search");
    shell.fails("ktour solve 20 --order wirth --time-limit 100ms", 3, "gave up");
}

#[test]
fn uniqueness_is_checked() {
    let shell = Shell::new();
    shell.write("one.txt", "1 0 0\n0 0 4\n0 0 9\n");
    shell.write("two.txt", "1 0 0\n0 0 0\n0 0 9\n");
    assert_eq!(
        shell.ok("ktour solve one.txt --piece wazir --check-unique"),
        "1 2 3\n6 5 4\n7 8 9\n"
    );
    let both =
        shell.fails("ktour solve two.txt --piece wazir --check-unique", 1, "not unique").stdout;
    assert!(both.contains("1 2 3\n6 5 4\n7 8 9\n") && both.contains("1 6 7\n2 5 8\n3 4 9\n"));
    shell.fails("ktour solve 2x3 --piece wazir --closed --check-unique", 1, "first one reversed");
    assert!(
        !shell
            .script("ktour solve 6 --closed --undirected --check-unique")
            .stderr
            .contains("reversed")
    );
}

#[test]
fn pictures_show_each_tour() {
    let shell = Shell::new();
    let sheet = shell.ok("ktour list 5 --distinct | ktour draw 5 -");
    assert_eq!((sheet.matches("<polyline").count(), sheet.matches("<text").count()), (112, 0));
    shell.ok("ktour solve 6 --closed -o t.svg");
    let single = shell.text("t.svg");
    assert_eq!((single.matches("<text").count(), single.matches("dasharray").count()), (36, 1));
    assert_eq!(shell.ok("ktour solve 6 --closed --format csv | ktour draw 6 - --closed"), single);
    shell.ok("ktour list 5 --limit 400 | ktour draw 5 -");
    shell.fails("ktour list 5 --limit 401 | ktour draw 5 -", 2, "--limit");
    assert_eq!(
        shell.ok("ktour list 8 | ktour draw 8 - --limit 500").matches("<polyline").count(),
        500
    );
    shell.fails("ktour list 5 | ktour draw 5 - --piece king", 2, "row 1");
}

#[test]
fn a_symmetric_tour_of_a_large_board_is_found() {
    for job in ["400 --closed --symmetry half-turn", "101 --symmetry half-turn"] {
        Shell::new().ok(&format!("ktour solve {job} --time-limit 60s | ktour verify {job} -"));
    }
}

#[test]
fn a_small_cut_refutes_a_graph() {
    let shell = Shell::new();
    // Three complete graphs of 30 vertices, each joined wholly to the same two more.
    let pairs =
        (0..90).flat_map(|a| (a / 30 * 30..a).chain([90, 91]).map(move |b| format!("{a} {b}\n")));
    shell.write("g", String::from_iter(pairs));
    shell.fails(
        "ktour solve g --graph --closed",
        1,
        "without 90 and 91, the rest falls into 3 parts",
    );
    shell.ok("ktour solve g --graph | ktour verify g --graph -");
}
