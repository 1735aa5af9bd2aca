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

fn records(json: &str) -> Vec<serde_json::Value> {
    json.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_quick_run_saves_two_scores_with_their_rounds_and_circumstances() {
    let shell = Shell::new();
    let outcome =
        shell.fails("ktour bench --quick --repeat 2 --progress -o q.json --plot q.svg", 0, " left");
    assert!(
        outcome.stderr.contains("measuring the score of ") && !outcome.stderr.contains("planning")
    );
    let saved = shell.json("q.json");
    let mean = |name: &str| {
        saved[name].as_array().unwrap().iter().map(|it| it.as_f64().unwrap()).sum::<f64>() / 2.0
    };
    for kind in ["single", "multi"] {
        let rates =
            ["search", "batch", "frontier"].map(|drill| mean(&format!("{kind}_{drill}_rates")));
        let score = saved[format!("{kind}_score")].as_f64().unwrap();
        assert!((rates.iter().product::<f64>().cbrt() / 1e6 / score - 1.0).abs() < 1e-3, "{saved}");
        assert!(outcome.stdout.contains(&format!("\n{kind}-thread score: ")));
    }
    for field in ["date", "system", "kernel", "compiler", "vector_instructions", "logical_cores"] {
        assert!(!saved[field].is_null(), "{field} of {saved}");
    }
    assert!(shell.text("q.svg").contains("all threads"));
    shell.ok("ktour bench --compare q.json q.json --fail-below 100%");
}

#[test]
fn a_sustained_run_has_each_row_in_its_file_at_once_and_keeps_them_when_stopped() {
    let shell = Shell::new();
    let rows = records(&shell.ok("ktour bench --duration 1s --interval 400ms --format json"));
    assert!(rows.len() <= 3 && rows.last().unwrap()["elapsed_s"].as_f64() >= Some(1.0));
    assert_eq!(rows[0]["share_of_first"], 1.0);
    let job = "ktour bench --duration 1h --interval 200ms -o load.csv --plot load.svg &
        until [ $(cat load.csv | wc -l) -gt 2 ]; do sleep 0.05; done; kill $!; wait $!";
    assert!(shell.fails(job, 143, "interrupted").stdout.contains("of the first"));
    assert!(shell.text("load.csv").starts_with("elapsed_s,rate,share_of_first,"));
    assert!(shell.text("load.svg").contains("under load"));
    shell.fails("ktour bench --compare load.csv load.csv", 2, "--duration");
}

#[test]
#[cfg(target_os = "linux")]
fn only_the_cores_of_the_affinity_are_scored() {
    let shell = Shell::new();
    let core = shell.ok("taskset -cp $$ | sed 's/.*[ ,-]//'");
    let job = format!("taskset -c {} ktour bench --per-core --repeat 1 --format json", core.trim());
    let [row] = &records(&shell.ok(&job))[..] else { panic!("there is one core") };
    assert_eq!(
        (row["core"].to_string(), &row["affinity"]),
        (core.trim().to_owned(), &core.trim().into())
    );
    assert_eq!((&row["group"], &row["cores"]), (&1.into(), &1.into()));
}

#[test]
fn a_gate_fails_on_either_score_and_needs_scores_of_one_version() {
    let shell = Shell::with_files("tests/data/format-1");
    for (name, scores) in
        [("old", "100,400,1"), ("near", "95,390,1"), ("half", "101,200,1"), ("v2", "100,400,2")]
    {
        let header = "single_score,multi_score,score_version,cpu,cores,version";
        shell.write(&format!("{name}.csv"), format!("{header}\n{scores},chip,4,0.2.0\n"));
    }
    let gate = |new: &str| format!("ktour bench --compare old.csv {new} --fail-below 95%");
    shell.ok(&gate("near.csv"));
    let failed = shell.fails(
        &gate("near.csv half.csv"),
        1,
        "multi-thread score of half is 50% of that of old",
    );
    assert!(failed.stdout.contains("0.50x"));
    shell.fails(&gate("v2.csv"), 2, "version");
    shell.fails("ktour bench --compare bench.json bench.json --fail-below 95%", 2, "has none");
    shell.fails("ktour bench --compare old.csv near.csv --fail-below 95", 2, "percentage");
    shell.fails("ktour bench --quick --fail-below 95%", 2, "--compare OLD NEW");

    let csv = shell
        .ok("ktour bench --compare old.csv near.csv half.csv v2.csv --format csv --plot bars.svg");
    assert!(
        csv.contains("\nmulti_score,all threads,half,4,200000000.0,0.5,101.0,200.0,1\n"),
        "{csv}"
    );
    assert!(!csv.contains("v2") && shell.text("bars.svg").contains("390.0"));
}

#[test]
fn the_second_format_is_compared_with_the_first() {
    let shell = Shell::with_files("tests/data/bench-2");
    let first = crate::shell::project("tests/data/format-1/bench.json");
    let table =
        shell.ok(&format!("ktour bench --compare '{}' whole.json quick.csv", first.display()));
    assert!(
        table.contains("\nmulti-thread score\n") && table.contains("\nsearch-small-v1, best\n"),
        "{table}"
    );
    assert!(table.contains("bench has no single-thread and multi-thread scores"), "{table}");
    shell.ok(r"sed 's/release,/release/; s/,/\t/g' quick.csv | ktour bench --compare - quick.csv --fail-below 100%");
    for file in ["sustained.csv", "per-core.json"] {
        shell.fails(&format!("ktour bench --compare {file}"), 2, "no scores of a whole machine");
    }
}
