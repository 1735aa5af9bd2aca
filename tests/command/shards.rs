use crate::shell::Shell;

#[test]
fn merged_counts_print_what_count_would() {
    let shell = Shell::new();
    for job in [
        "6 --engine search",
        "6 --open --engine frontier",
        "5 --by start",
        "6 --closed --distinct",
        "3x60 --undirected",
        "4",
    ] {
        shell.ok(&format!(
            "for i in 0 1 2 3 4; do ktour count {job} --shard $i/5 -j $((i + 1)) > $i.json; done"
        ));
        assert_eq!(
            shell.ok("ktour merge 4.json [0-3].json"),
            shell.ok(&format!("ktour count {job}")),
            "{job}"
        );
    }
    assert_eq!(shell.json("0.json")["partial"], true);
    shell.ok("ktour count 6 --shard 999999/1000000 && ktour list 5 --shard 999999/1000000");
}

#[test]
fn merged_tours_are_the_rows_of_the_whole_job() {
    let shell = Shell::new();
    for job in [
        "list 5x6",
        "list 3x4 --notation algebraic",
        "sample 6 -n 1001 --seed 9",
        "sample 5 -n 2 --seed 9",
    ] {
        shell.ok(&format!("rm -f part*; for i in $(seq 0 11); do ktour {job} --shard $i/12 -o part$i.csv.zst; done"));
        assert!(shell.ok("ktour merge part*") == shell.ok(&format!("ktour {job}")), "{job}");
        shell.ok("ktour merge part* -o all.parquet");
        assert_eq!(shell.json("all.parquet.meta.json")["shard"], "0/1");
    }
}

#[test]
fn shards_that_do_not_make_a_whole_are_refused() {
    let shell = Shell::new();
    for (job, extension) in [("count", "json"), ("list", "csv")] {
        shell.ok(&format!(
            "for i in $(seq 0 7); do ktour {job} 5 --shard $i/8 -o $i.{extension}; done"
        ));
        shell.ok(&format!("ktour {job} 5 --open --shard 7/8 -o x.{extension}; ktour {job} 5 --shard 7/9 -o y.{extension}"));
        shell.fails(&format!("ktour merge [046].{extension}"), 2, "--array=1-3,5,7");
        shell.fails(
            &format!("ktour merge [0-7].{extension} 3.{extension}"),
            2,
            "3/8 is given twice",
        );
        shell.fails(&format!("ktour merge [0-6x].{extension}"), 2, "different jobs");
        shell.fails(&format!("ktour merge [0-6y].{extension}"), 2, "do not go together");
    }
    shell.fails(
        "ktour count 5 --engine frontier --shard 7/8 > z.json; ktour merge [0-6z].json",
        2,
        "cut differently",
    );
    shell.fails(
        "ktour count 5 --shard 7/8 --checkpoint c; ktour merge [0-6].json c",
        2,
        "checkpoint",
    );
    shell.fails("sed -i 's/sums\":\\[\"/&1/' 0.json; ktour merge [0-7].json", 2, "damaged");
    shell.fails("sed -i '$d' 0.csv; ktour merge [0-7].csv -o all.csv", 2, "its metadata says");
    shell.fails("rm 1.csv.meta.json; ktour merge [0-7].csv", 2, "1.csv.meta.json");
    assert!(!shell.path("all.csv").exists());
}
