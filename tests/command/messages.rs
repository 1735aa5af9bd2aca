//! A job that cannot be done ends soon, and its message names the true cause.

use crate::shell::Shell;

#[test]
fn a_sample_that_cannot_be_drawn_is_refused() {
    let shell = Shell::new();
    let pairs = (1..=8).flat_map(|a| (1..a).map(move |b| format!("{a} {b}\n")));
    shell.write("g", String::from_iter(pairs.skip(1)));
    let job = "ktour sample g --graph --open --unique --method 2 --seed 1 --time-limit 60s";
    assert_eq!(shell.ok(&format!("{job} -n 1440")).lines().count(), 1441);
    shell.fails(&format!("{job} -n 1441"), 2, "1440");
    shell.fails("ktour sample 3x6 -n 1 --method 2", 1, "no tour");
}

#[test]
fn an_illegal_opening_gives_its_reason() {
    let shell = Shell::new();
    assert_eq!(
        shell.fails("ktour count 5x5..7 --opening a1,a2", 0, "is not a move").stdout,
        "0\n0\n0\n"
    );
    shell.fails("ktour list 6 --opening a1,a2", 0, "is not a move");
}

#[test]
fn a_changed_digit_in_the_checkpoint_of_a_range_is_called_damage() {
    let shell = Shell::new();
    let job = "ktour count 5x5..6 --checkpoint c";
    shell.fails(&format!("{job}; sed -i s/1728/1729/ c; {job}"), 2, "damaged");
}

#[test]
fn output_that_would_mislead_is_refused() {
    let shell = Shell::new();
    shell.fails("ktour count 3x4..5 4x4..5 --format bfile", 2, "only one");
    shell.fails("ktour solve 5 -o t.gif", 2, ".svg");
    assert_eq!(shell.ok("ktour solve 5 -o t.dat; cat t.dat"), shell.ok("ktour solve 5"));
    shell.fails("echo a | ktour count - --graph", 0, "1 vertex,");
}
