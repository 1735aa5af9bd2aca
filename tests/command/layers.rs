//! Layers of the frontier engine in scratch files and beside checkpoints.

use std::time::Duration;

use crate::shell::{Shell, finish};

const CLOSED_7X8: &str = "69048864632\n";

#[test]
fn a_scratch_folder_is_left_empty_and_keeps_what_others_put_there() {
    let (shell, job) = (Shell::new(), "ktour count 7x8 --closed --memory 24MiB --scratch s");
    shell.ok("mkdir s; echo mine > s/notes; touch s/.ktour-scratch-1-0");
    assert_eq!(shell.ok(&format!("{job}; ls -A s")), format!("{CLOSED_7X8}notes\n"));
    let shards =
        format!("for i in 0 1; do {job} --shard $i/2 -o $i.json; done; ktour merge ?.json");
    assert_eq!(shell.ok(&shards), CLOSED_7X8);
    shell.fails("ktour count 7x8 --closed --scratch s/notes", 2, "scratch folder");
}

#[test]
fn a_full_disk_is_an_error_that_loses_no_saved_work() {
    let (shell, job) =
        (Shell::new(), "ktour count 7x8 --closed --checkpoint c --checkpoint-interval 0s");
    shell.fails(
        "ulimit -f 100; ktour count 7x8 --closed --memory 24MiB --scratch s",
        2,
        "scratch folder",
    );
    shell.fails(&format!("ulimit -f 1000; {job}"), 2, "c.layer");
    assert!(shell.json("c")["state"]["remainder"]["frontier"]["layer"].as_u64() > Some(0));
    assert!(shell.path("c.layer").exists());
    assert_eq!(shell.ok(job), CLOSED_7X8);
    assert_eq!(shell.files(), ["c", "s"]);
}

#[test]
fn too_little_disk_is_refused_before_any_work() {
    let shell = Shell::new();
    shell.fails("ktour count 8 --closed --memory 16MiB", 3, "--scratch");
    let job = "ktour count 8x11 --closed --memory 500MiB --scratch s --estimate --format json";
    let plan: serde_json::Value = serde_json::from_str(&shell.ok(job)).unwrap();
    assert!(plan["bytes_of_disk"].as_f64() > Some(1e8) || plan["in_reach"] == false, "{plan}");
    assert!(shell.files().is_empty());
    // No disk holds this, and the cap is enough for its signatures.
    shell.fails(
        "ktour count 9x2000 --closed --scratch s --memory 4GiB --engine frontier --whole-sweep",
        3,
        "in the scratch folder",
    );
}

#[test]
fn a_layer_saved_in_memory_carries_on_from_disk_and_back() {
    // On a busy machine, a kill can come too late.
    assert!((0..10).any(|_| is_killed_twice_and_finished()), "no run was killed in time");
}

fn is_killed_twice_and_finished() -> bool {
    let shell = Shell::new();
    let layer = || shell.json("c")["state"]["remainder"]["frontier"]["layer"].as_u64();
    for (flags, steps) in [("", 15), ("--memory 24MiB --scratch s", 21)] {
        let job =
            format!("count 7x8 --closed --checkpoint c --checkpoint-interval 0s -j 1 {flags}");
        let mut child = shell.spawn(&job);
        while child.try_wait().unwrap().is_none()
            && !(shell.path("c").exists() && layer() >= Some(steps))
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        if let Some(code) = finish(child).code {
            assert_eq!(code, 0);
            return false;
        }
        assert!(layer() >= Some(steps));
        if layer() > Some(steps + 5) {
            return false;
        }
        // A layer that was passed over would give the right count too.
        let job =
            "cp c.layer sound; truncate -s -1 c.layer; ktour count 7x8 --closed --checkpoint c";
        shell.fails(job, 2, "damaged");
        shell.ok("mv sound c.layer");
    }
    assert_eq!(shell.ok("ktour count 7x8 --closed --checkpoint c; ls -A s"), CLOSED_7X8);
    true
}

#[test]
fn a_truncated_or_flipped_layer_is_refused_and_left_alone() {
    let shell = Shell::with_files("tests/data/format-2");
    let (job, sound) =
        ("count 6 --closed --checkpoint words.ckpt", shell.bytes("words.ckpt.layer"));
    for place in (0..60)
        .step_by(3)
        .chain((60..sound.len()).step_by(sound.len() / 30))
        .chain([sound.len() - 1])
    {
        let mut flipped = sound.clone();
        flipped[place] ^= 1 << (place % 8);
        for damaged in [&flipped[..], &sound[..place]] {
            shell.write("words.ckpt.layer", damaged);
            let outcome = finish(shell.spawn(job));
            assert!(
                outcome.code == Some(2) && outcome.stderr.contains("damaged"),
                "{place}: {outcome:?}"
            );
            assert!(shell.bytes("words.ckpt.layer") == damaged);
        }
    }
    assert_eq!(shell.ok(&format!("rm words.ckpt.layer; ktour {job}")), "19724\n");
}

#[test]
fn the_layer_of_another_count_is_not_used() {
    let shell = Shell::with_files("tests/data/format-2");
    let job = "mv bits.ckpt.layer words.ckpt.layer; ktour count 6 --closed --checkpoint words.ckpt";
    assert_eq!(shell.ok(job), "19724\n");
}
