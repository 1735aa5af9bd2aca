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
