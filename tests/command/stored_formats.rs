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

#[test]
fn version_2_files_carry_on_and_merge() {
    let shell = Shell::with_files("tests/data/format-2");
    assert_eq!(
        shell.ok("ktour merge distinct-*.json"),
        shell.ok("ktour count 6x7 --closed --distinct")
    );
    assert_eq!(shell.ok("ktour merge moves-*.json"), shell.ok("ktour count 6 --closed --by move"));
    assert_eq!(
        shell.ok("ktour merge symmetric-?.npy"),
        shell.ok("ktour list 6 --closed --symmetry any")
    );
    assert_eq!(
        shell.ok("ktour merge sample-?.csv"),
        shell.ok("ktour sample 6 --closed --any-start --forbid c3-d5 -n 9 --seed 1")
    );
    for (job, name) in
        [("6x8 --closed --by move", "table"), ("5 6 7x8 --closed --distinct", "several")]
    {
        assert_eq!(
            shell.ok(&format!("ktour count {job} --checkpoint {name}.ckpt")),
            shell.ok(&format!("ktour count {job}"))
        );
    }
}

/// A change here needs a new sampling method number too.
#[test]
fn version_2_files_of_other_boards_merge_and_keep_their_rows() {
    let shell = Shell::with_files("tests/data/format-2");
    for (name, job) in [
        ("graph", "graph.txt --graph --closed"),
        ("torus", "4x6 --wrap both --closed"),
        ("box", "2x3x4"),
    ] {
        assert_eq!(
            shell.ok(&format!("ktour merge {name}-?.csv")),
            shell.ok(&format!("ktour sample {job} -n 4 --seed 1"))
        );
        assert_eq!(
            shell.ok(&format!("ktour merge {name}-?.json")),
            shell.ok(&format!("ktour count {job}"))
        );
    }
}

#[test]
fn saved_layers_carry_on() {
    let shell = Shell::with_files("tests/data/format-2");
    for (name, job, count) in [("words", "6 --closed", "19724\n"), ("bits", "7", "165575218320\n")]
    {
        // A layer that is passed over gives the right count too. That it is read shows when it is cut short.
        let (job, layer) =
            (format!("ktour count {job} --checkpoint {name}.ckpt"), format!("{name}.ckpt.layer"));
        shell.fails(&format!("cp {layer} sound; truncate -s -1 {layer}; {job}"), 2, "damaged");
        assert_eq!(shell.ok(&format!("mv sound {layer}; {job}")), count);
        assert!(!shell.path(&layer).exists());
    }
}

#[test]
fn version_3_files_carry_on_and_merge() {
    let shell = Shell::with_files("tests/data/format-3");
    assert_eq!(
        shell.ok("ktour merge moves-*.json"),
        shell.ok("ktour count 6x7 --closed --by move")
    );
    let job = "ktour count 6x8 --closed --by move";
    let cut_short = "cp table.ckpt.layer sound; truncate -s -1 table.ckpt.layer";
    shell.fails(&format!("{cut_short}; {job} --checkpoint table.ckpt"), 2, "damaged");
    shell.ok(&format!("mv sound table.ckpt.layer; cmp <({job} --checkpoint table.ckpt) <({job})"));
    let job = "ktour count 6x8 --closed --checkpoint half.ckpt";
    shell.fails(
        &format!("cp half.ckpt.layer sound; truncate -s -1 half.ckpt.layer; {job}"),
        2,
        "damaged",
    );
    assert_eq!(shell.ok(&format!("mv sound half.ckpt.layer; {job}")), "110976284\n");
    shell.ok("ktour list 5x6 -o list.csv.zst --checkpoint list.ckpt");
    shell.ok("cmp <(ktour merge list.csv.zst) <(ktour list 5x6)");
}

#[test]
fn version_3_files_of_measures_carry_on_and_merge() {
    let shell = Shell::with_files("tests/data/format-3");
    for (files, job) in [
        ("fewest-?.json", "count 6x7 --closed --fewest crossings"),
        ("histogram-?.json", "count 5x6 --by turns"),
        ("best-?.csv", "list 6 --closed --fewest turns"),
    ] {
        assert_eq!(shell.ok(&format!("ktour merge {files}")), shell.ok(&format!("ktour {job}")));
    }
    let job = "ktour count 6x8 --closed --fewest angle-53";
    assert_eq!(shell.ok(&format!("{job} --checkpoint ladder.ckpt")), shell.ok(job));
    let job = "ktour sample 6 --closed --most acute -n 3 --seed 1";
    assert_eq!(shell.ok(job), shell.text("best-sample.csv"));
    let job = "ktour sample 6x8 --piece wazir --closed --most crossings --any-start -n 3 --seed 1";
    assert_eq!(shell.ok(job), shell.text("many-best-sample.csv"));
}

/// A shard of today must merge with the stored one, so the representatives and their deal must stay.
#[test]
fn version_4_files_of_magic_tours_carry_on_and_merge() {
    let shell = Shell::with_files("tests/data/format-4");
    let magic = "--piece 1,2+0,3 --magic";
    assert_eq!(shell.ok(&format!("ktour count 4x8 {magic} --checkpoint count.ckpt")), "2920\n");
    shell.ok(&format!("ktour count 4x8 {magic} --shard 1/2 -o count-1.json"));
    assert_eq!(shell.ok("ktour merge count-?.json"), "2920\n");
    let job = format!("ktour list 4x8 {magic} --distinct");
    shell.ok(&format!("{job} --checkpoint list.ckpt -o list.csv && cmp list.csv <({job})"));
    let job = format!("ktour list 4x6 {magic}");
    shell.ok(&format!(
        "{job} --shard 1/2 -o tours-1.csv && cmp <(ktour merge tours-?.csv) <({job})"
    ));
}

/// A shard of today must merge with the stored one, so the cases must keep their order.
#[test]
fn version_5_counts_carry_on_and_merge() {
    let shell = Shell::with_files("tests/data/format-5");
    assert!(shell.text("join.ckpt").contains("joined_below"));
    assert_eq!(shell.ok("ktour count 7x8 --closed --checkpoint join.ckpt"), "69048864632\n");
    let job = "ktour count 4x13 --wrap columns";
    assert!(shell.text("cases.ckpt").contains("by_cases"));
    assert_eq!(shell.ok(&format!("{job} --checkpoint cases.ckpt")), "10619010554152\n");
    shell.ok(&format!("{job} --shard 1/2 -o cases-1.json"));
    assert_eq!(shell.ok("ktour merge cases-?.json"), "10619010554152\n");
    assert!(shell.text("none-0.json").contains("disproof"));
    assert_eq!(shell.ok("ktour merge none-?.json"), "0\n");
}

#[test]
fn a_new_shard_is_refused_among_those_that_were_cut_by_another_rule() {
    let shell = Shell::with_files("tests/data/format-1");
    shell.ok("ktour count 6 --open --engine frontier --whole-sweep --shard 1/2 -o new.json");
    shell.fails("ktour merge count-0.json new.json", 2, "cut differently");
}
