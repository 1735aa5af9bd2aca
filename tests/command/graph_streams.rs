//! Many graphs in graph6, from a file or a pipe.

use crate::shell::Shell;

const CYCLES: &str = "ktour count - --graph --closed --undirected";
/// The complete graphs of 4 and 5 vertices have 3 and 12 cycles.
const K4: &str = "C~";
const K5: &str = "D~{";

/// For 63 vertices or more.
fn ring_in_graph6(vertices: usize) -> String {
    let pairs = (0..vertices).flat_map(|to| (0..to).map(move |from| to - from));
    let edges = Vec::from_iter(pairs.map(|gap| usize::from(gap == 1 || gap == vertices - 1)));
    let sixes = edges
        .chunks(6)
        .map(|six| six.iter().zip((0..6).rev()).map(|(edge, bit)| edge << bit).sum());
    [63, 0, vertices / 64, vertices % 64]
        .into_iter()
        .chain(sixes)
        .map(|six| char::from(63 + six as u8))
        .collect()
}

/// The numbers of connected and of Hamiltonian graphs are OEIS A001349 and A003216.
#[test]
#[ignore = "needs nauty"]
fn nauty_gives_the_published_numbers_of_hamiltonian_graphs() {
    let shell = Shell::new();
    for (flags, graphs, hamiltonian) in [("-s 7", 853, 383), ("9", 261_080, 177_083)] {
        let counts = shell.ok(&format!("nauty-geng -cq {flags} | {CYCLES}"));
        assert_eq!(counts.lines().count(), graphs);
        assert_eq!(counts.lines().filter(|&count| count != "0").count(), hamiltonian);
    }
    let with = |flags| shell.ok(&format!("nauty-geng -q 6 | ktour count - --graph --open {flags}"));
    assert_eq!([with("--engine search"), with("--engine frontier")], [with(""), with("")]);
}

#[test]
fn counts_come_in_the_order_of_the_graphs() {
    let shell = Shell::new();
    // The complete graph of 13 vertices is counted by a table, and a ring of 70 is no tiny job.
    let k13 = format!("L{}", "~".repeat(13));
    let ring = ring_in_graph6(70);
    shell.write("g", format!("{K4}\n{k13}\n{ring}\n\n:CcKV\n{K5}\n").repeat(20));
    let counts = "3\n239500800\n1\n1\n12\n".repeat(20);
    assert_eq!(shell.ok(&format!("{CYCLES} < g")), counts);
    shell.ok("ktour count g --graph --closed --undirected -o counts.csv");
    assert_eq!(shell.ok("cut -d, -f4 counts.csv"), format!("count\n{counts}"));
    shell.fails("ktour solve g --graph", 2, "graph");
}

#[test]
fn a_long_stream_of_graphs_that_each_need_a_plan_is_counted() {
    let shell = Shell::new();
    shell.write("g", format!("{}\n", ring_in_graph6(66)).repeat(1000));
    assert_eq!(shell.ok(&format!("{CYCLES} --engine frontier -j 2 < g")), "1\n".repeat(1000));
}

#[test]
fn a_bad_line_is_an_error_after_the_counts_before_it() {
    let shell = Shell::new();
    for bad in ["D~", "C~~", "1 2", "&BP_"] {
        shell.write("g", format!("{K4}\n{K5}\n{bad}\n{K4}\n"));
        assert_eq!(shell.fails(&format!("{CYCLES} < g"), 2, "line 3").stdout, "3\n12\n");
    }
}

#[test]
fn a_count_does_not_wait_for_the_next_graph() {
    let graphs = format!("echo '{K4}'; until [ -s counts ]; do sleep 0.01; done; echo '{K5}'");
    let script = format!("({graphs}) | {CYCLES} --time-limit 60s > counts; cat counts");
    assert_eq!(Shell::new().ok(&script), "3\n12\n");
}

#[test]
fn cycles_that_are_counted_without_a_query_are_those_of_the_search() {
    let mut state = 1_u64;
    let mut has_edge = |percent| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % 100 < percent
    };
    let mut graphs = String::new();
    for vertices in (1..=20_u8).cycle().take(200) {
        let pairs = usize::from(vertices) * usize::from(vertices - 1) / 2;
        let percent = if vertices < 12 { 70 } else { 28 };
        let bits = Vec::from_iter((0..pairs).map(|_| has_edge(percent)));
        let byte = |bits: &[bool]| {
            bits.iter().zip((0..6).rev()).map(|(&bit, place)| u8::from(bit) << place).sum()
        };
        let bytes = [vertices].into_iter().chain(bits.chunks(6).map(byte));
        graphs.extend(bytes.map(|byte| char::from(63 + byte)).chain(['\n']));
    }
    let shell = Shell::new();
    shell.write("g", graphs);
    for flags in ["", "--undirected"] {
        let counts = shell.ok(&format!("ktour count g --graph --closed {flags}"));
        assert!(counts.lines().filter(|&count| count != "0").count() > 60);
        assert_eq!(
            counts,
            shell.ok(&format!("ktour count g --graph --closed {flags} --engine search"))
        );
    }
}
