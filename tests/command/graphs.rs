//! Graph files, wrapped boards and boxes from the command line.

use crate::shell::Shell;

#[test]
fn every_spelling_of_a_graph_reads_alike() {
    let shell = Shell::new();
    for text in [
        "1 2\n2 3\n3 4\n4 1\n1 3\n",
        "\u{feff}Source;Target;Weight\r\n3;4;0,5\r\n1;2;1\r\n;;\r\n2;3;1\r\n4;1;2\r\n1;3;2\r\n",
        ",weight,from,to\n0,9,1,2\n1,9,2,3\n2,9,3,4\n3,9,4,1\n4,9,1,3\n",
        "# made by networkx\n1 2 {}\n2 3 {'weight': 2, 'colour': 'red'}\n3 4 {}\n4 1 {}\n1 3 {} # chord\n",
        "A square with a chord\n\n1\t2\n2, 3\n3;4\n\"4\",\"1\"\n1 3\n3 1\n2 2\n4\n",
        "```\n1.0 2.0\n2.0e+00 3\n3 4\n4 1\n1 3\n```\n",
        "(1, 2)\n(2, 3)\n(3, 4)\n(4, 1)\n(1, 3)\n",
        "c square\np edge 4 5\ne 1 2\ne 2 3\nE 3 4\ne 4 1\ne 1 3\n",
        "NAME : square\nTYPE : HCP\nDIMENSION: 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n1 2\n2 3\n3 4\n4 1\n1 3\n-1\nEOF\n",
        "DIMENSION : 4\nEDGE_DATA_FORMAT : ADJ_LIST\nEDGE_DATA_SECTION\n1 2 3 4 -1\n3 2 4 -1\n-1\n",
        "0 1 1 1\n1 0 1 0\n1 1 0 1\n1.0 0.0 1.0 0.0\n",
        "0111\n1010\n1101\n1010\n",
    ] {
        shell.write("g", text);
        let tours = shell.ok("ktour list g --graph --closed --notation index");
        assert_eq!(tours, "step_1,step_2,step_3,step_4\n0,1,2,3\n0,3,2,1\n", "{text}");
    }
}

#[test]
fn a_bad_graph_is_refused_with_its_line() {
    let shell = Shell::new();
    for (text, cause) in [
        ("a b\n\"b c\n", "line 2: a quote is never closed"),
        ("a,b\n,b\n", "line 2"),
        ("a -> b\n", "directed"),
        ("digraph g {\na -> b\n}\n", "DOT"),
        ("p edge 3 1\ne 1 4\n", "line 2: '4' is not a vertex from 1 to 3"),
        ("p sp 3 1\na 1 2 7\n", "directed"),
        ("p edge 100001 0\n", "100000"),
        ("0 1 0\n0 0 1\n1 0 0\n", "not symmetric"),
        ("a b c d\nb c\nc d\n", "list of neighbours"),
        ("# nothing\n", "vertices"),
    ] {
        shell.write("g", text);
        shell.fails("ktour count g --graph", 2, cause);
    }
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
    for tour in ["1 2 3 4", "[4, 3, 2, 1]", "My path\n1 -> 2 -> 3 -> 4", "1\n2\n3\n4", "0,1,2,3"] {
        shell.write("t", tour);
        assert!(shell.ok("ktour verify g --graph t").starts_with("ok: 1 valid"), "{tour}");
    }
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
