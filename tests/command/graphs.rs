//! Graphs, wrapped boards and boxes from the command line.

use crate::shell::Shell;

#[test]
fn what_has_no_meaning_on_a_graph_is_refused() {
    let shell = Shell::new();
    shell.write("g", "p edge 4 3\ne 1 2\ne 2 3\ne 3 1\n");
    shell.fails("ktour solve g --graph", 1, "4 cannot be reached from 1");
    for flags in ["--distinct", "--symmetry any"] {
        shell.fails(&format!("ktour count g --graph {flags}"), 2, "flat boards only");
    }
    shell.fails("ktour solve 3x4x4 -o x.svg", 2, "not boxes or graphs");
}

#[test]
fn names_stay_text_and_come_back_from_every_format() {
    let shell = Shell::new();
    shell.write(
        "g",
        "New York,=1+1\n=1+1,\"a,\"\"b\"\na-b,New York\n\"a,\"\"b\",a-b\n'x,a-b\n'x,New York\n",
    );
    let first = "\"New York\",'=1+1,\"a,\"\"b\",a-b,''x\n";
    assert_eq!(shell.ok("ktour list g --graph --limit 1 | sed 1d"), first);
    assert_eq!(
        shell.ok("ktour count g --graph --start 'New York' --require \"a-b-'x\" --closed"),
        "2\n"
    );
    for output in ["t.csv", "t.csv.zst", "t.parquet", "t.npy", "i.csv --notation index"] {
        let file = output.split(' ').next().unwrap();
        shell.ok(&format!(
            "ktour list g --graph -o {output} && ktour verify g --graph {file} --complete"
        ));
        assert_eq!(shell.ok(&format!("ktour convert g --graph {file}")), shell.text("t.csv"));
    }
    assert_eq!(shell.json("t.npy.meta.json")["query"]["graph"]["names"][1], "=1+1");
    shell.ok("ktour solve g --graph | ktour verify g --graph -");
    shell.ok("for i in 0 1; do ktour list g --graph --shard $i/2 -o s$i.csv; done; ktour merge s?.csv | cmp - t.csv");
}

#[test]
fn tours_of_a_graph_are_checked_in_its_own_names() {
    let shell = Shell::new();
    shell.write("g", "1 2\n2 3\n3 4\n");
    for tour in ["1 2 3 4", "[4, 3, 2, 1]", "My path\n1 -> 2 -> 3 -> 4", "1\n2\n3\n4"] {
        shell.write("t", tour);
        assert!(shell.ok("ktour verify g --graph t").starts_with("ok: 1 valid"), "{tour}");
    }
    shell.fails("echo 0 1 2 3 | ktour verify g --graph -", 2, "--layout indices --base 0");
    shell.ok("echo 0 1 2 3 | ktour verify g --graph - --layout indices");
    shell.ok("ktour list g --graph --notation index | ktour verify g --graph - --complete");
    shell.fails("echo 1 2 4 3 | ktour verify g --graph -", 1, "step 3: 2 to 4 is not an edge");
    shell.fails("echo 1 2 3 x | ktour verify g --graph -", 2, "'x' is not a vertex");
}

#[test]
fn boxes_are_named_by_layer_row_and_column() {
    let shell = Shell::new();
    let job = "2x2x3 --piece wazir --start 1,0,2";
    assert_eq!(shell.ok(&format!("ktour solve {job}")).split("\n\n").count(), 2);
    shell.ok(&format!("ktour solve {job} | ktour verify {job} -"));
    for format in ["grid", "csv"] {
        shell.ok(&format!("ktour list {job} --format {format} | ktour verify {job} - --complete"));
    }
    let triples = "awk -F, 'NR > 1 { for (i = 1; i <= NF; i++) printf \"(%d, %d, %d) \", $i / 6, $i % 6 / 3, $i % 3; print \"\" }'";
    shell.ok(&format!("ktour list {job} | {triples} | ktour verify {job} - --complete"));
}

#[test]
fn a_move_that_wraps_is_drawn_as_leaving_and_entering() {
    let svg = Shell::new().ok("echo 1,2,0 | ktour draw 1x3 - --piece wazir --wrap columns");
    assert!(svg.contains(r#"class="wrap" d="M2 0l0.75 0.00M0 0l-0.75 0.00""#), "{svg}");
}
