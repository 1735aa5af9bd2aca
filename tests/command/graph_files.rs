//! Files of graphs. Each is read rightly, or refused.

use crate::shell::Shell;

/// Like all the spellings below, these are a square with a chord.
const GRAPHML: &str = r#"<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="undirected">
<edge source="a" target="b"><data key="d0"><node id="other"/></data></edge>
<node id="a"/><node id="b"/><node id="c"/><node id="d&amp;"/>
<edge source="b" target="c"/><edge source="c" target="d&amp;"/>
<edge source="d&amp;" target="a"/><edge source="a" target="c"/>
</graph></graphml>"#;
const JSON: &str = r#"{"directed": false, "nodes": [{"id": 1}, {"id": 2}, {"id": 3}, {"id": 4}],
"links": [{"source": 1, "target": 2}, {"source": 2, "target": 3}, {"source": 3, "target": 4},
{"source": 4, "target": 1}, {"source": 1, "target": 3, "weight": 2}]}"#;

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
        "C|\n",
        ">>graph6<<C|\r\n",
        ":CcKV\n",
        "p 4 5\n1 2\n2 3\n3 4\n4 1\n1 3\n",
        "p tw 4 5\n1 2\n2 3\n3 4\n4 1\n1 3\n",
        "p col 4 10\ne 1 2\ne 2 1\ne 2 3\ne 3 2\ne 3 4\ne 4 3\ne 4 1\ne 1 4\ne 1 3\ne 3 1\n",
        "4 5\n1 2\n2 3\n3 4\n4 1\n1 3\n",
        "4\n0 1\n1 2\n2 3\n3 0\n0 2\n",
        "source,target\n#a,#b\n#b,c\nc,d\nd,#a\n#a,c\n",
        "p sp 4 10\na 1 2 7\na 2 1 7\na 2 3 1\na 3 2 1\na 3 4 1\na 4 3 1\na 4 1 1\na 1 4 1\na 1 3 1\na 3 1 1\n",
        "&C]lg\n",
        "# Nodes: 4 Edges: 5\n1 2\n2 3\n3 4\n4 1\n1 3\n",
        "\tsource\ttarget\n0\t1\t2\n1\t2\t3\n2\t3\t4\n3\t4\t1\n4\t1\t3\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,4\n3,4,1\n4,1,3\n",
        "1: 2 3 4\n2: 1 3\n3: 1 2 4\n4: 1 3\n",
        "a: [b, c, d]\nb: [c]\nc: [d]\nd:\n",
        ",w,x,y,z\nw,0,1,1,1\nx,1,0,1,0\ny,1,1,0,1\nz,1,0,1,0\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n%\n4 4 5\n2 1\n3 1\n3 2\n4 1\n4 3\n",
        "%%MatrixMarket matrix array integer symmetric\n4 4\n0\n1\n1\n1\n0\n1\n0\n0\n1\n0\n",
        GRAPHML,
        JSON,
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
        ("graph [\n node [ id 0 ]\n]\n", "GML"),
        ("*Vertices 2\n*Edges\n1 2\n", "Pajek"),
        ("&BP_\n", "digraph6"),
        ("\tsource\ttarget\n0\ta\tb\nb\tc\n", "too few cells"),
        ("source,target\nid,no\n1,2\n2,3\n3,1\n", "'id,no'"),
        ("1,2\n#N/A,3\n3,1\n", "error of a spreadsheet"),
        (
            ",a,b,c,d,e,note\na,0,1,0,0,1,x\nb,1,0,1,0,0,x\nc,0,1,0,1,0,x\nd,0,0,1,0,1,x\ne,1,0,0,1,0,x\n",
            "many cells",
        ),
        ("0 2.5 7 1\n2.5 0 3 0\n7 3 0 9\n1 0 9 0\n", "weighted matrix"),
        ("[(1, 2), (2, 3)]\n", "one list"),
        ("p edge 3 3\ne 1 2\ne 2 3\n", "fewer edges"),
        ("p edge 3 1\ne 1 2\ne 2 3\n", "more edges"),
        ("# 5 vertices, 3 edges\n1 2\n2 3\n3 1\n", "declares 5 vertices"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n", "declares 3 entries"),
        ("DIMENSION : 3\nEDGE_DATA_SECTION\n1 2\n2 3\n", "cut off"),
        ("1: 2\n2: 1 3\n3: 1\n", "does not list it"),
        (&GRAPHML[..GRAPHML.find("</graph>").unwrap()], "cut off"),
        (&GRAPHML.replace("undirected", "directed"), "directed"),
        (&JSON.replace("false", "true"), "directed"),
        (&JSON.replace(r#""target": 4"#, r#""target": 5"#), "'5'"),
    ] {
        shell.write("g", text);
        shell.fails("ktour count g --graph", 2, cause);
    }
}

#[test]
fn a_doubtful_edge_list_is_read_only_when_its_format_is_given() {
    let shell = Shell::new();
    for (text, line) in [
        ("0,1\n1,2\n2,0\n", "0,1"),
        ("5\n1 2\n2 3\n3 4\n4 1\n1 3\n", "5"),
        ("4 9\n1 2\n2 3\n3 4\n4 1\n1 3\n", "4 9"),
        ("2 1\n3 2\n", "2 1"),
        ("1 2 3 4\n2 3\n3 4\n", "1 2 3 4"),
        ("a knows b\nb knows c\nc knows a\n", "a knows b"),
        ("1 0 2\n2 0 3\n3 0 1\n", "1 0 2"),
        ("node1 node2\nx y\ny z\nz x\n", "node1 node2"),
    ] {
        shell.write("g", text);
        let refusal = shell.fails("ktour count g --graph", 2, &format!("'{line}'"));
        assert!(refusal.stderr.contains("--graph-format"), "{}", refusal.stderr);
        shell.ok("ktour count g --graph-format edges");
    }
    shell.write("g", "1 2 3 4\n2 3\n3 4\n");
    assert_eq!(shell.ok("ktour count g --graph-format neighbours --closed"), "2\n");
    shell.fails("ktour count g --graph-format dimacs", 2, "line 1");
}

#[test]
fn an_ordinary_edge_list_is_not_doubted() {
    let shell = Shell::new();
    for (text, cycles) in [
        ("1 2 3\n2 3 1\n3 4 4\n4 1 2\n1 3 2\n", "2\n"),
        ("1 2 1\n2 3 1\n3 1 1\n", "2\n"),
        ("a b road\nb c rail\nc a road\n", "2\n"),
        ("3 4\n1 2\n2 3\n4 1\n1 3\n", "2\n"),
        ("1 2\n2 3\n7\n3 1\n", "0\n"),
    ] {
        shell.write("g", text);
        assert_eq!(shell.ok("ktour count g --graph --closed"), cycles, "{text}");
    }
}

#[test]
fn a_fixed_edge_of_tsplib_is_a_required_move() {
    let shell = Shell::new();
    let complete = "DIMENSION: 4\nEDGE_DATA_SECTION\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n-1\n";
    shell.write("g", format!("{complete}FIXED_EDGES :\n1 2\n-1\nEOF\n"));
    assert_eq!(shell.ok("ktour count g --graph --closed --undirected"), "2\n");
    shell.fails("echo 1 3 2 4 | ktour verify g --graph --closed -", 1, "row 1");
}

#[test]
fn a_cycle_is_read_in_the_forms_that_a_tour_of_a_board_has() {
    let shell = Shell::new();
    shell.write("g", "1 2\n2 3\n3 4\n4 5\n5 6\n6 1\n");
    for tour in [
        "NAME : ring\nTYPE : TOUR\nDIMENSION : 6\nTOUR_SECTION\n3\n4\n5\n6\n1\n2\n-1\nEOF\n",
        "Hamiltonian cycle:\n1 -> 2 -> 3 -> 4 -> 5 -> 6 -> 1\n",
        "1 2 3 4\n5 6\n",
        "[6, 5, 4, 3, 2, 1, 6]\n",
    ] {
        shell.write("t", tour);
        assert!(shell.ok("ktour verify g --graph --closed t").starts_with("ok: 1 valid"), "{tour}");
    }
}
