use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::shell::{Shell, finish};

/// Kills the job at seeded moments after a save, again and again, and returns what it prints at last.
fn run_with_kills(shell: &Shell, job: &str) -> String {
    let (mut random, mut kills) = (ChaCha8Rng::seed_from_u64(1), 0);
    let saved = || std::fs::read(shell.path("saved")).ok();
    loop {
        let before = saved();
        let mut child = shell.spawn(&format!(
            "{job} --checkpoint saved --checkpoint-interval 0s -j {}",
            1 + kills % 3
        ));
        // Some kills come before any progress, and others at a random time after some.
        while kills % 4 != 3 && saved() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        std::thread::sleep(Duration::from_micros((random.next_u64() % 4000) * (kills + 1)));
        child.kill().unwrap();
        let outcome = finish(child);
        if outcome.code.is_some() {
            assert!(
                outcome.code == Some(0) && kills >= 2,
                "{job}, after {kills} kills: {outcome:?}"
            );
            return outcome.stdout;
        }
        kills += 1;
    }
}

#[test]
fn counts_survive_kills() {
    for job in [
        "count 5x10 --closed --engine search",
        "count 7 --start a1",
        "count 4x30",
        "count 5x9 --engine frontier",
    ] {
        let shell = Shell::new();
        let count = shell.ok(&format!("ktour {job}"));
        assert_eq!(run_with_kills(&shell, job), count);
        assert_eq!(shell.ok(&format!("ktour {job} --checkpoint saved --time-limit 0s")), count);
    }
}

#[test]
fn lists_and_samples_survive_kills() {
    let jobs = [
        ("list 4x9", "t.csv"),
        ("list 6 --start c1", "t.csv.gz"),
        ("sample 6 -n 100000 --seed 1", "t.csv.zst"),
        ("sample 5x6 -n 20000 --unique --seed 1", "t.csv"),
    ];
    for (job, file) in jobs {
        let shell = Shell::new();
        run_with_kills(&shell, &format!("{job} -o {file}"));
        shell.ok(&format!(
            "ktour {job} -o {file} --checkpoint saved && cmp <(ktour merge {file}) <(ktour {job})"
        ));
        assert!(!shell.path(&format!("{file}.partial")).exists());
    }
}

#[test]
fn a_full_disk_loses_nothing_and_a_sample_keeps_its_seed() {
    let (shell, job) = (
        Shell::new(),
        "ktour sample 6 -n 20000 -o t.csv --checkpoint saved --checkpoint-interval 0s",
    );
    shell.fails(&format!("ulimit -f 700; {job}"), 2, "cannot write");
    assert!(
        !shell.path("t.csv").exists()
            && shell.json("saved")["state"]["bookmark"]["rows"].as_u64() > Some(0)
    );
    shell.ok(job);
    let seed = shell.json("t.csv.meta.json")["seed"].to_string();
    shell.ok(&format!("ktour sample 6 -n 20000 --seed {seed} | cmp - t.csv"));
}

#[test]
fn a_checkpoint_in_use_is_refused_and_a_signal_saves_it() {
    let (shell, job) = (Shell::new(), "count 7 --engine search --checkpoint saved");
    let child = shell.spawn(job);
    while !shell.path("saved").exists() {
        std::thread::sleep(Duration::from_millis(5));
    }
    shell.fails(&format!("ktour {job}"), 2, "in use");
    shell.ok(&format!("kill -TERM {}", child.id()));
    let outcome = finish(child);
    assert!(
        outcome.code == Some(143)
            && outcome.stdout.is_empty()
            && outcome.stderr.contains("carry on")
    );
    assert_eq!(shell.files(), ["saved"]);
}

#[test]
fn damaged_checkpoints_are_refused_and_left_alone() {
    let shell = Shell::new();
    for job in ["count 5 --checkpoint saved", "list 3x4 -o t.csv --checkpoint saved"] {
        shell.ok(&format!("rm -f saved; ktour {job}"));
        let sound = shell.bytes("saved");
        for place in (0..sound.len() - 1).step_by(5) {
            let mut flipped = sound.clone();
            flipped[place] ^= 1 << (place % 8);
            for damaged in [&flipped[..], &sound[..place]] {
                shell.write("saved", damaged);
                assert_eq!(
                    finish(shell.spawn(job)).code,
                    Some(2),
                    "{}",
                    String::from_utf8_lossy(damaged)
                );
                assert_eq!(shell.bytes("saved"), damaged);
            }
        }
    }
}

#[test]
fn what_cannot_be_resumed_is_refused() {
    let shell = Shell::new();
    for output in ["", "-o t.parquet", "-o /dev/null"] {
        shell.fails(&format!("ktour list 5 {output} --checkpoint saved"), 2, "--shard");
    }
    shell.fails("ktour count 5 -o saved --checkpoint saved", 2, "another file");
    assert!(shell.files().is_empty());
    shell.ok("ktour count 5 --checkpoint c && ktour list 5 -o t.csv --checkpoint l");
    for job in [
        "count 6 --checkpoint c",
        "count 5 --shard 0/2 --checkpoint c",
        "list 5 --open -o t.csv --checkpoint l",
        "list 5 -o t.gz --checkpoint l",
    ] {
        shell.fails(&format!("ktour {job}"), 2, "another job");
    }
    shell.fails("ktour count 5 --checkpoint l", 2, "checkpoint of a list");
    shell.fails(
        "echo 1 >> t.csv; ktour list 5 -o t.csv --checkpoint l",
        2,
        "not what the checkpoint saved",
    );
}
