//! Lists and samples of long, narrow boards.

use crate::shell::Shell;

#[test]
fn the_first_rows_of_a_list_come_without_a_long_search() {
    let shell = Shell::new();
    for board in
        ["3x50", "3x170 --closed", "4x60", "100x5", "5x40 --closed", "6x85", "40x6 --closed"]
    {
        let rows =
            shell.ok(&format!("ktour list {board} --limit 200 --time-limit 100s | tee t.csv"));
        let squares = |line: &str| line.split(',').map(|square| square.parse().unwrap()).collect();
        let tours: Vec<Vec<u32>> = rows.lines().skip(1).map(squares).collect();
        assert!(tours.is_sorted(), "{board}");
        assert_eq!(
            shell.ok(&format!("ktour verify {board} t.csv")),
            "ok: 200 valid tours, no repeats\n"
        );
    }
}

/// Every tour up to a row of the list begins with the same steps as it, or with earlier ones. So no
/// tour was skipped if the frontier engine finds none for each earlier move that the first row passes over.
#[test]
fn no_tour_comes_before_the_first_row() {
    let (shell, mut passed_over) = (Shell::new(), 0);
    let row = shell.ok("ktour list 3x50 --limit 1 | tail -n 1");
    let tour: Vec<usize> = row.trim().split(',').map(|square| square.parse().unwrap()).collect();
    let name = |&square: &usize| format!("{},{}", square / 50, square % 50);
    assert_eq!(tour[0], 0);
    for step in 1..tour.len() {
        let (here, visited) = (tour[step - 1], &tour[..step]);
        let is_move =
            |next: &usize| (next / 50).abs_diff(here / 50) * (next % 50).abs_diff(here % 50) == 2;
        for next in (0..tour[step]).filter(is_move).filter(|next| !visited.contains(next)) {
            let mut grid = vec!["0".to_owned(); 150];
            visited
                .iter()
                .chain([&next])
                .zip(1..)
                .for_each(|(&square, step)| grid[square] = format!("{step}"));
            shell.write(
                "b.txt",
                Vec::from_iter(grid.chunks(50).map(|row| row.join(" "))).join("\n"),
            );
            assert_eq!(shell.ok("ktour count b.txt --engine frontier"), "0\n", "{}", name(&next));
            passed_over += 1;
        }
    }
    assert!(passed_over > 10);
}

#[test]
fn a_sample_keeps_the_method_that_it_began_with() {
    let (shell, job) = (Shell::new(), "ktour sample 5x20 -n 3000 --seed 1");
    shell.ok(&format!(
        "{job} --method 2 -o two.csv; {job} -o one.csv; {job} --method 1 | cmp - one.csv"
    ));
    assert_eq!(
        [1, 2],
        ["one", "two"].map(|name| shell.json(&format!("{name}.csv.meta.json"))["method"].clone())
    );
    assert!(shell.bytes("one.csv") != shell.bytes("two.csv"));

    let saving = format!("{job} -o t.csv --checkpoint c --checkpoint-interval 0s");
    shell.fails(&format!("ulimit -f 600; {saving} --method 2"), 2, "cannot write");
    shell.fails(&format!("{saving} --method 1"), 2, "another job");
    shell.ok(&format!("{saving} && cmp t.csv two.csv"));

    shell.ok(&format!("for i in 0 1; do {job} --method 2 --shard $i/2 -o $i.csv; done"));
    shell.ok(&format!("ktour merge [01].csv | cmp - two.csv && {job} --shard 1/2 -o 1.csv"));
    shell.fails("ktour merge [01].csv", 2, "one --method");
    shell.fails(&format!("{job} --method 4"), 2, "method");
    shell.fails(&format!("{job} --method 2 --closed --symmetry half-turn"), 2, "--method 1");
}

#[test]
fn method_2_gives_the_same_rows_when_it_keeps_only_some_layers() {
    let (shell, job) = (Shell::new(), "ktour sample 5x40 -n 40 --seed 1 --method 2");
    assert!(shell.ok(&format!("{job} -j 3")) == shell.ok(&format!("{job} --memory 100MiB")));
}
