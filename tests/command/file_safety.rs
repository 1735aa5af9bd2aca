//! No command may lose or damage a file.

use crate::shell::Shell;

#[test]
fn clashes_with_side_files_are_refused_before_any_work() {
    let shell = Shell::new();
    shell.ok("for i in 0 1; do ktour list 5 --shard $i/2 -o s$i.csv; done; ln s0.csv hard; ln -s t.csv soft");
    let before = (shell.files(), shell.text("s0.csv.meta.json"));
    for job in [
        "list 5 -o t.csv --checkpoint t.csv.partial",
        "list 5 -o t.csv --checkpoint t.csv.meta.json",
        "list 5 -o soft --checkpoint t.csv",
        "count 5 --checkpoint c -o c.lock",
        "count 5 -o s0.csv --format csv --checkpoint s0.csv.meta.json",
        "merge s0.csv s1.csv -o s0.csv.meta.json --format csv",
        "convert 5 s0.csv -o hard",
        "bench -o same --plot ./same",
    ] {
        shell.fails(&format!("ktour {job}"), 2, "write to another file");
    }
    assert_eq!((shell.files(), shell.text("s0.csv.meta.json")), before);
}

#[test]
fn the_files_of_others_are_left_alone() {
    let shell = Shell::new();
    let theirs = [
        ("Cargo.lock", "theirs"),
        ("empty.lock", ""),
        ("t.csv.meta.json", "{}"),
        ("u.csv.partial", "theirs"),
    ];
    theirs.iter().for_each(|(name, text)| shell.write(name, text));
    shell.ok("ktour count 5 --checkpoint Cargo && ktour count 5 --checkpoint empty && ktour solve 5 -o t.csv");
    shell.fails("ktour list 5 -o t.csv", 2, "not ktour's");
    shell.fails("ktour list 5 -o u.csv --checkpoint c", 2, "not ktour's");
    theirs.iter().for_each(|(name, text)| assert_eq!(shell.text(name), *text));
    assert!(!shell.path("c").exists());
}

#[test]
fn the_rows_of_a_stopped_job_survive_another_job() {
    let (shell, job) =
        (Shell::new(), "ktour list 5x6 -o o.csv --checkpoint a --checkpoint-interval 0s");
    shell.fails(&format!("ulimit -f 900; {job}"), 2, "cannot write");
    shell.fails("ktour list 5 -o o.csv --checkpoint b", 2, "another job");
    shell.ok(&format!("{job} && ktour list 5x6 | cmp - o.csv"));
}

#[test]
#[cfg(target_os = "linux")]
fn links_and_modes_survive() {
    for flags in ["", "--checkpoint c"] {
        let shell = Shell::new();
        shell.ok("mkdir d; ln -s d/new dangling; echo old > private; chmod 600 private; echo old > one; ln one two");
        for file in ["dangling", "private", "one"] {
            shell.ok(&format!(
                "rm -f c; ktour list 3x4 -o {file} {flags} && ktour merge {file} | cmp - {file}"
            ));
        }
        assert_eq!(
            shell.ok("readlink dangling; stat -c %a private; cmp one two; cmp one d/new; ls -A d"),
            "d/new\n600\nnew\n"
        );
    }
    Shell::new().fails("ln -s a b; ln -s b a; ktour count 5 -o a", 2, "loop");
}

#[test]
fn metadata_never_outlives_its_tours() {
    let shell = Shell::new();
    for job in ["solve 5", "count 5", "convert 5 <(ktour solve 5)"] {
        shell.ok(&format!("ktour list 5 -o y.csv && ktour {job} -o y.csv"));
        assert_eq!(shell.files(), ["y.csv"]);
    }
    shell.fails("ktour draw 5 y.csv -o one.txt", 2, "use .svg");
}

#[test]
fn several_counts_share_a_checkpoint_and_survive_a_time_limit() {
    let shell = Shell::new();
    let job = "ktour count 5 3x4 8 --engine search -o part.csv --checkpoint c";
    shell.fails(&format!("{job} --time-limit 1500ms"), 3, "the first 2 of 3 counts");
    assert_eq!(shell.ok("cut -d, -f4 part.csv"), "count\n1728\n16\n");
    assert_eq!(shell.ok("ktour count 5 3x4 --checkpoint c --time-limit 0s"), "1728\n16\n");
    shell.fails("ktour count 5 6 --checkpoint c", 2, "another job");
}

#[test]
fn rows_must_belong_to_their_metadata() {
    let shell = Shell::new();
    shell.ok("for i in 0 1; do ktour sample 6 -n 20 --seed 1 --shard $i/2 -o s$i.csv; done");
    shell.fails(
        "ktour sample 6 -n 20 --seed 2 --shard 1/2 > s1.csv; ktour merge s?.csv",
        2,
        "metadata describes",
    );
    shell.ok("for i in 0 1; do ktour list 5 --shard $i/2 -o l$i.csv; done");
    // A shard whose bounds are moved holds rows that are not its own.
    let mut metadata = shell.json("l1.csv.meta.json");
    metadata["range"]["from"] = serde_json::json!([24]);
    shell.write("l1.csv.meta.json", metadata.to_string());
    shell.fails("ktour merge l?.csv", 2, "does not meet");
}

#[test]
fn junk_is_refused_without_being_read() {
    let shell = Shell::new();
    shell.fails("(echo '{junk'; yes) | ktour merge -", 2, "damaged");
    shell.fails("truncate -s 20G big; ktour count 5 --checkpoint big", 2, "damaged");
    shell.fails("yes 0 | tr '\\n' ' ' | ktour count -", 2, "over the limit");
    shell.fails("tr '\\0' '\\377' < /dev/zero | ktour count -", 2, "not UTF-8");
}

#[test]
fn a_changed_byte_anywhere_in_the_rows_of_a_stopped_job_is_noticed() {
    let shell = Shell::new();
    let job = "ktour list 5x7 -o o.csv --checkpoint c --checkpoint-interval 0s --memory 8MiB";
    shell.fails(&format!("ulimit -f 9000; {job}"), 2, "cannot write");
    let mut rows = shell.bytes("o.csv.partial");
    rows[1000] ^= 1;
    shell.write("o.csv.partial", rows);
    shell.fails(job, 2, "o.csv.partial");
    assert!(!shell.path("o.csv").exists());
}

#[test]
fn its_own_files_are_known_however_long_or_laid_out() {
    let shell = Shell::new();
    let forbidden = (0..18).flat_map(|row| (2..19).map(move |column| (row, column)));
    let forbidden =
        forbidden.map(|(row, column)| format!(" --forbid {row},{column}-{row},{}", column + 1));
    let job =
        format!("ktour list 20 --piece wazir --limit 0 -o f.csv{}", String::from_iter(forbidden));
    shell.ok(&format!("{job}; {job}"));

    shell.write("g", "a,\"b\"\" c\"\n\"b\"\" c\",d\nd,a\n");
    shell.ok("ktour count g --graph --shard 0/1 -o s.json");
    shell.write("s.json", shell.text("s.json").replace(",\"", ",\n  \"").replace("\":", "\": "));
    assert_eq!(shell.ok("ktour merge s.json"), "6\n");
}
