//! Files that earlier releases wrote. They are never regenerated: a new version gets a new folder.

use crate::shell::Shell;

#[test]
fn version_1_checkpoints_carry_on() {
    let shell = Shell::with_files("tests/data/format-1");
    assert_eq!(shell.ok("ktour count 6x7 --closed --checkpoint search.ckpt"), "2135276\n");
    assert_eq!(shell.ok("ktour count 7x8 --closed --checkpoint frontier.ckpt"), "69048864632\n");
    for (job, name) in [("list 5x6", "list"), ("sample 5 -n 30000 --seed 1", "sample")] {
        shell.ok(&format!("ktour {job} -o {name}.csv.zst --checkpoint {name}.ckpt && cmp <(ktour merge {name}.csv.zst) <(ktour {job})"));
    }
}

#[test]
fn version_1_shards_merge() {
    let shell = Shell::with_files("tests/data/format-1");
    assert_eq!(shell.ok("ktour merge count-*.json"), "5927856\n");
    assert_eq!(shell.ok("ktour merge tours-*"), shell.ok("ktour list 3x7"));
}

/// A change here needs a new sampling method number, and the old method kept for its checkpoints.
#[test]
fn seeds_give_the_rows_of_method_1() {
    let shell = Shell::with_files("tests/data/format-1");
    let script = r#"while IFS=: read -r job row; do ktour sample $job -n 2 --seed 1 | tail -n 1 | sed "s/^/$job:/"; done < seeds.txt"#;
    assert_eq!(shell.ok(script), shell.text("seeds.txt"));
}
