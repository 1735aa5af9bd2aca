//! No stop replaces a complete file with a partial one, or throws finished results away.

use crate::shell::Shell;

#[test]
fn finished_counts_are_kept_beside_an_older_file() {
    let shell = Shell::new();
    shell.write("r.txt", "complete\n");
    let job = "ktour count 5 3x4 8 --engine search -q -o r.txt";
    shell.fails(&format!("{job} --time-limit 1500ms"), 3, "r.unfinished.txt has the first 2 of 3");
    shell.fails(&format!("timeout --preserve-status 1.5 {job}"), 143, "r.unfinished-2.txt");
    assert_eq!(shell.ok("cat r.txt r.unfinished*"), "complete\n1728\n16\n1728\n16\n");
}

#[test]
fn a_stream_that_stalls_or_goes_wrong_keeps_its_counts() {
    let shell = Shell::new();
    shell.write("r", "complete\n");
    let stalled = "ktour count - --graph -o r --time-limit 500ms < <(echo 'C~'; exec sleep 5 2>&-)";
    let message = shell.fails(stalled, 3, "r.unfinished has the first 1 count").stderr;
    assert!(!message.contains("--checkpoint"), "{message}");
    shell.fails("printf 'C~\\nC~\\nD\\n' | ktour count - --graph -o r", 2, "r.unfinished-2 has");
    assert_eq!(shell.ok("cat r r.unfinished r.unfinished-2"), "complete\n24\n24\n24\n");
}

#[test]
fn the_puzzles_that_were_made_are_kept() {
    let shell = Shell::new();
    for (file, kept, mark) in
        [("p.json", "p.unfinished.json", "puzzle"), ("p.svg", "p.unfinished.svg", "</svg>")]
    {
        shell.fails(&format!("ktour puzzle 2 --piece wazir -n 999 --seed 1 -o {file}"), 3, kept);
        assert!(shell.text(kept).contains(mark) && !shell.path(file).exists());
    }
}

#[test]
fn a_benchmark_keeps_the_rows_that_it_has_measured() {
    let shell = Shell::new();
    let job = "ktour bench --workload frontier,search -j 2 -o b.csv 2> log &
        until grep -qs 'measuring search' log; do sleep 0.01; done; kill $!; wait $!";
    shell.fails(job, 143, "");
    assert!(shell.text("log").contains("b.unfinished.csv has the first 1 row"));
    assert!(shell.text("b.unfinished.csv").contains("\nfrontier-small-v1,,2,"));
}

#[test]
fn a_job_that_saved_nothing_does_not_say_to_carry_on() {
    let message = Shell::new()
        .fails("ktour count 6x2000 --closed --checkpoint c --time-limit 0s", 3, "time limit")
        .stderr;
    assert!(!message.contains("carry on"), "{message}");
}

#[test]
fn metadata_is_as_private_as_its_file() {
    let shell = Shell::new();
    for job in ["list 5", "list 5 --checkpoint c", "puzzle 5"] {
        let script = format!(
            "rm -f t*; ktour list 3x4 -o t; chmod 600 t; ktour {job} -o t; stat -c %a t t.meta.json"
        );
        assert_eq!(shell.ok(&script), "600\n600\n", "{job}");
    }
}
