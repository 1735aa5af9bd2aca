use crate::shell::Shell;

#[test]
fn every_format_converts_to_every_other() {
    let shell = Shell::new();
    shell.write("holes.txt", ". 0 0 0\n0 0 0 0\n0 0 0 .\n");
    let formats = ["csv", "csv.gz", "csv.zst", "parquet", "npy", "grid"];
    for (job, board) in
        [("list", "3x7"), ("list", "holes.txt --piece king"), ("sample -n 9 --seed 1", "3x90")]
    {
        let plain = shell.ok(&format!("ktour {job} {board}"));
        for from in formats {
            shell.ok(&format!("ktour {job} {board} --format {from} -o first"));
            assert!(shell.ok("ktour merge first") == plain, "{board} as {from}");
            for to in formats {
                let script =
                    format!("ktour convert {board} first --format {to} | ktour convert {board} -");
                assert!(shell.ok(&script) == plain, "{board} from {from} to {to}");
            }
        }
    }
}

#[test]
fn a_part_of_a_file_is_converted_or_drawn() {
    let shell = Shell::new();
    shell.ok("ktour list 3x4 -o t.csv && sed -i '2s/.*/junk,1/' t.csv");
    assert_eq!(
        shell.ok("ktour convert 3x4 t.csv --skip 1 --limit 2 --format grid"),
        shell.ok("ktour list 3x4 --limit 3 --format grid | tail -n 7")
    );
    assert_eq!(shell.ok("ktour draw 3x4 t.csv --skip 13").matches("<polyline").count(), 3);
    shell.fails("ktour draw 3x4 t.csv --skip 16", 2, "no tours to draw");
    shell.fails("ktour convert 3x4 t.csv -o u.npy", 2, "line 2");
    shell.fails("ktour convert 3x4 t.csv --skip 1 --closed -o u.npy", 1, "row 2");
    assert!(!shell.path("u.npy").exists());
}

#[test]
fn grids_carry_on_from_a_checkpoint() {
    let shell = Shell::new();
    let job = "ktour list 5x6 --format grid";
    shell.fails(
        &format!("ulimit -f 900; {job} -o g.txt --checkpoint c --checkpoint-interval 0s"),
        2,
        "cannot write",
    );
    shell.ok(&format!("{job} -o g.txt --checkpoint c && {job} | cmp - g.txt"));
}

#[test]
fn faults_are_drawn_on_request() {
    let shell = Shell::new();
    shell.write("t.txt", "a3 c2 a1 d3 b2 d3 z9");
    shell.fails("ktour draw 3x4 t.txt", 2, "--allow-faults");
    // One jump, one square met twice, and seven missed.
    assert_eq!(
        shell.ok("ktour draw 3x4 t.txt --allow-faults").matches("class=\"fault\"").count(),
        9
    );
    assert!(!shell.ok("ktour solve 3x4 | ktour draw 3x4 - --allow-faults").contains("fault"));
}

#[test]
fn the_columns_of_a_parquet_file_are_read_side_by_side() {
    let shell = Shell::new();
    shell.ok("ktour list 5x6 -o t.csv; ktour list 5x6 --memory 8MiB -o t.parquet");
    shell.ok("set -e; for i in $(seq 10); do ktour convert 5x6 t.parquet -j 8 --format csv | cmp - t.csv; done");
}
