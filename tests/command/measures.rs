//! `measure`, `--by` a measure, `--fewest` and `--most`.

use crate::shell::Shell;

#[test]
fn the_measures_of_a_list_add_up_to_the_histogram() {
    let shell = Shell::new();
    let measured = "ktour list 5x6 | ktour measure 5x6 - > m.csv";
    let rows_are_in_order = "cmp <(tail -n +2 m.csv | cut -d, -f1) <(seq 37568)";
    let tallied = "tail -n +2 m.csv | cut -d, -f13 | sort -n | uniq -c | awk '{print $2 \",\" $1}'";
    assert_eq!(
        format!(
            "value,count\n{}",
            shell.ok(&format!("{measured} && {rows_are_in_order} && {tallied}"))
        ),
        shell.ok("ktour count 5x6 --by crossings --format csv")
    );
    assert_eq!(shell.ok("cut -d, -f2 m.csv | grep -c true"), "480\n");
}

#[test]
fn measure_writes_json_and_stops_at_a_fault() {
    let shell = Shell::new();
    shell.ok("ktour solve 6 --closed --fewest turns | ktour measure 6 - --closed -o m.json");
    let row = shell.json("m.json");
    assert_eq!((&row["row"], &row["closed"], &row["turns"]), (&1.into(), &true.into(), &32.into()));
    let faulty = "(ktour list 5 --limit 2; seq -s, 0 24) | ktour measure 5 -";
    shell.fails(faulty, 1, "row 3");
    shell.fails(&format!("{faulty} -o m.csv"), 1, "row 3");
    assert_eq!(shell.files(), ["m.json"]);
}

#[test]
fn the_optimum_is_named_and_stored() {
    let shell = Shell::new();
    for job in ["count", "list", "sample -n 2 --seed 1", "solve"] {
        let messages = shell.ok(&format!("ktour {job} 6 --closed --fewest turns 2>&1 >/dev/null"));
        assert!(messages.contains("the fewest turns: 32\n"), "{job}: {messages}");
    }
    let table = shell.ok("ktour count 4 6 --closed --fewest turns --format csv | cut -d, -f1,4,5");
    assert_eq!(table, "board,count,optimum\n4x4,0,\n6x6,36,32\n");
    shell.ok(
        "ktour count 4 --most turns -o none.json; ktour list 6 --closed --fewest turns -o t.csv",
    );
    assert_eq!(shell.json("none.json").get("optimum"), Some(&serde_json::Value::Null));
    assert_eq!(shell.json("t.csv.meta.json")["optimum"], 32);
}

#[test]
fn verify_refutes_a_tour_that_is_not_best() {
    let shell = Shell::new();
    let verify = "ktour verify 6 - --closed --fewest turns";
    shell.ok(&format!("ktour list 6 --closed --fewest turns | {verify} --complete"));
    shell.fails(&format!("ktour list 6 --closed --most turns | {verify}"), 1, "the best have 32");
}

#[test]
fn a_time_limit_gives_a_bound_and_no_optimum() {
    let shell = Shell::new();
    let outcome =
        shell.fails("ktour count 8 --most crossings --time-limit 8s", 3, "no tour has more than 1");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_histogram_is_drawn_with_a_bar_for_each_value() {
    let shell = Shell::new();
    shell.ok("ktour count 6 --closed --by turns -o bars.svg");
    assert_eq!(shell.text("bars.svg").matches("</title></rect>").count(), 5);
}

#[test]
fn wrong_measures_are_refused_with_what_there_is() {
    let shell = Shell::new();
    for (job, cause) in [
        ("count 6 --fewest bends", "angle-37, angle-53"),
        ("count 6 --by angle-45", "start, ends, move, next"),
        ("list 4 --piece king --most angle-37", "angle-45"),
        ("solve 6 --wrap both --fewest turns", "flat boards"),
        ("measure 2x3x4 /dev/null", "flat boards"),
        ("count 6 --fewest turns --most turns", "cannot be used with"),
        ("draw 6 /dev/null --fewest turns", "are for count"),
        ("solve 6 --fewest turns --order wirth", "does not go with --fewest"),
        ("sample 6 --fewest turns -n 1 --method 2", "--method 1"),
    ] {
        shell.fails(&format!("ktour {job}"), 2, cause);
    }
    shell.fails("ktour count 20 --closed --fewest turns", 3, "too wide");
    shell.fails("ktour solve 4 --fewest turns", 1, "no tour");
}
