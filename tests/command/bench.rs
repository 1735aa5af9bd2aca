use crate::shell::Shell;

/// A change to any of these numbers needs a new version of the workloads.
#[test]
fn workloads_do_fixed_work_and_check_their_answers() {
    let shell = Shell::new();
    let table = shell.ok("ktour bench -j 1,3 --repeat 1 --format json --plot p.svg");
    let row = |line| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{} {} {} {}", row["workload"], row["threads"], row["work"], row["count"])
            .replace('"', "")
    };
    let expected = [
        "search-small-v1 _ 541241319 26622536",
        "frontier-small-v1 _ 31486820 69048864632",
        "list-small-v1 _ 127905912 6637920",
    ];
    let expected: Vec<_> = expected
        .iter()
        .flat_map(|row| ["1", "3"].map(|threads| row.replace('_', threads)))
        .collect();
    assert_eq!(table.lines().map(row).collect::<Vec<_>>(), expected);
    assert!(shell.text("p.svg").contains("ideal"));
}

#[test]
fn a_labelled_result_is_saved_shown_and_compared_with_those_of_the_release() {
    let shell = Shell::with_files("tests/data/format-1");
    let table =
        shell.ok("ktour bench --workload frontier -j 1,2 --repeat 1 --label '=<new>' -o new.json");
    assert!(table.starts_with("=<new>: ") && table.contains("frontier-small-v1"));
    let table = shell.ok("ktour bench --compare bench.json bench.csv new.json --plot p.svg");
    assert!(
        table.contains("=<new> did not run search-small-v1") && table.contains("1.00x"),
        "{table}"
    );
    assert!(shell.text("p.svg").contains("=&lt;new&gt;"));
    assert!(
        shell.ok("ktour bench --compare bench.json new.json --format csv").contains(",'=<new>,")
    );
}

#[test]
fn ratios_are_taken_at_one_thread_and_at_the_best_and_never_across_versions() {
    let shell = Shell::new();
    let save = |name: &str, version: u32, rates: [u32; 2]| {
        let row = |(threads, rate)| {
            format!("search-small-v{version},,{threads},{rate},nodes,chip,2,0.1.0\n")
        };
        let header = "workload,split_depth,threads,work_per_second,unit,cpu,cores,version\n";
        shell.write(name, header.to_owned() + &String::from_iter((1..).zip(rates).map(row)));
    };
    save("a.csv", 1, [100, 200]);
    save("b.csv", 1, [300, 250]);
    save("c.csv", 2, [100, 200]);
    assert_eq!(
        shell.ok("ktour bench --compare a.csv b.csv --format csv | cut -d, -f2-4,6"),
        "at,machine,threads,ratio\n1 thread,a,1,1.0\n1 thread,b,1,3.0\nbest,a,2,1.0\nbest,b,1,1.5\n"
    );
    assert!(shell.ok("ktour bench --compare a.csv b.csv c.csv").contains("different versions"));
    shell.fails("ktour bench --compare a.csv c.csv", 2, "different versions");
    shell.fails("echo 1728 > x; ktour bench --compare a.csv x", 2, "not a saved result");
    shell.fails("ktour bench --compare a.csv b.csv -o a.csv", 2, "a.csv");
}

#[test]
fn what_was_not_measured_is_not_shown() {
    let shell = Shell::new();
    shell.fails("ktour bench --workload frontier -j 1000 --repeat 1 -o r.json", 0, "too few cores");
    let row = shell.json("r.json");
    assert!(["spread", "speedup", "efficiency"].iter().all(|field| row[field].is_null()), "{row}");
    assert!(row["warning"].as_str().unwrap().contains("the threads share"), "{row}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_disturbed_run_keeps_its_warning() {
    let shell = Shell::new();
    let on_one_core = "taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//')";
    let rival =
        format!("{on_one_core} timeout 60 sh -c 'while :; do :; done' & trap 'kill $!' EXIT");
    let bench = format!("{on_one_core} ktour bench --workload frontier --repeat 1 -o busy.csv");
    shell.fails(&format!("{rival}; {bench}"), 0, "other work disturbed 1 of 1 run");
    assert!(shell.ok("ktour bench --compare busy.csv busy.csv").contains("other work disturbed"));
}

#[test]
fn scores_are_compared_only_if_they_are_of_the_same_workloads() {
    let shell = Shell::with_files("tests/data/format-1");
    let has_score = |table: &str| table.lines().any(|line| line.starts_with("score"));
    assert!(has_score(&shell.ok("ktour bench --compare bench.json bench.json")));
    let table = shell.ok("ktour bench --compare bench.json bench.csv");
    assert!(!has_score(&table) && table.contains("different workloads"), "{table}");
}
