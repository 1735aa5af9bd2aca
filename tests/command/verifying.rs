use crate::shell::Shell;

const COMPLETE: &str = "ok: 16 valid tours, no repeats, none missing\n";

fn rows(shell: &Shell, job: &str) -> Vec<Vec<String>> {
    shell.ok(job).lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

fn lines(rows: &[Vec<String>], line: impl Fn(usize, &[String]) -> String) -> String {
    rows.iter().enumerate().map(|(id, row)| line(id, row) + "\n").collect()
}

#[test]
fn files_of_other_programs_are_read() {
    let shell = Shell::new();
    let (tours, named) =
        (rows(&shell, "ktour list 3x4"), rows(&shell, "ktour list 3x4 --notation algebraic"));
    let plain = lines(&tours, |_, row| row.join(","));
    let header = |prefix: &str, first| {
        (first..first + 12).map(|column| format!("{prefix}{column}")).collect::<Vec<_>>().join(",")
    };
    let from_1 = |row: &[String]| {
        row.iter().map(|index| (index.parse::<u32>().unwrap() + 1).to_string()).collect::<Vec<_>>()
    };
    let files = [
        plain.clone(),
        plain.replace('\n', "\r"),
        format!(
            "\u{feff}Tours of 3x4, 16 in all\r\n\r\n{}",
            plain.replace('\n', "\r\n").replace(',', ";")
        ),
        format!("{}\n{plain}", header("", 0)),
        format!("{}\n{plain}# the end\n", header("s", 1)),
        format!(
            ",{}\n{}",
            header("", 0),
            lines(&tours, |id, row| format!("{id},{}", row.join(",")))
        ),
        lines(&tours, |id, row| format!("\"tour, no. {id}\",{}.0,", row.join(".0, "))),
        lines(&tours, |id, row| format!("{id}\t{}", from_1(row).join("\t"))),
        lines(&tours, |_, row| format!("[{}]", from_1(row).join(", "))),
        lines(&named, |_, row| row.join(" ").to_uppercase()),
        format!("{}\n{}", header("Step ", 1), plain.replace(',', ".0e+00 ")),
        plain.lines().rev().collect::<Vec<_>>().join("\n"),
    ];
    for file in files {
        shell.write("t.txt", &file);
        assert_eq!(shell.ok("ktour verify 3x4 t.txt --complete"), COMPLETE, "{file}");
    }
    shell.write(
        "t.txt",
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(shell.ok("ktour verify 3x4 - --complete < t.txt"), COMPLETE);
}

#[test]
fn numbered_grids_are_read() {
    let shell = Shell::with_files("tests/data/boards");
    for board in
        ["plain.txt", "12 --closed", "1", "1x5 --piece wazir --start 0,4", "5x1 --piece wazir"]
    {
        shell.ok(&format!("ktour solve {board} | ktour verify {board} -"));
    }
    shell.fails("sed 's/25/24/' wirth-5.txt | ktour verify 5 -", 1, "row 1");
    shell.fails("head -n 3 wirth-5.txt | ktour verify 5 -", 2, "stops after line 3");
}

#[test]
fn faults_are_named_by_row_and_step() {
    let shell = Shell::new();
    shell.ok("ktour list 3x4 -o t.csv");
    let cases = [
        ("sed '3s/^0,6,/6,0,/' t.csv", "", "row 2 (line 3), step 3"),
        ("sed '2s/,[0-9]*$//' t.csv", "", "row 1 (line 2), step 12"),
        ("sed '4s/$/,0/' t.csv", "", "row 3 (line 4), step 13"),
        ("sed '2s/^0/99/' t.csv", "", "step 1"),
        ("cat t.csv", "--closed", "step 12"),
        ("cat t.csv", "--start 0,0", "row 3"),
        ("cat t.csv", "--undirected", "repeats the tour of row"),
        ("sed '5p' t.csv", "", "row 5 (line 6) repeats the tour of row 4"),
        ("cat t.csv t.csv", "", "row 17 (line 19) repeats the tour of row 1"),
        ("sed 9d t.csv", "--complete", "missing"),
    ];
    for (source, flags, cause) in cases {
        shell.fails(&format!("{source} | ktour verify 3x4 - {flags}"), 1, cause);
        shell.fails(&format!("{source} > bad.csv; ktour verify 3x4 bad.csv {flags}"), 1, cause);
    }
    shell.ok("cat t.csv t.csv | ktour verify 3x4 - --allow-repeats");
    shell.fails("sed '1d; 2s/,6,/,six,/' t.csv | ktour verify 3x4 -", 2, "line 1, column 2");
    shell.fails("sed '2s/^0/#REF!/' t.csv | ktour verify 3x4 -", 2, "line 2, column 1");
    shell.fails("ktour verify 3x4 /dev/null", 2, "no tours");
    shell.fails("ktour verify 3x4 /dev/zero", 2, "64 MiB");
}

#[test]
fn any_numbering_of_a_cycle_will_do() {
    Shell::new().ok("ktour list 5x6 --closed --start 2,2 | ktour verify 5x6 - --closed --complete");
}

#[test]
fn cut_off_files_are_errors() {
    let shell = Shell::new();
    for file in ["t.csv.gz", "t.csv.zst", "t.parquet"] {
        shell.fails(
            &format!("ktour list 5 -q -o {file}; head -c -5 {file} > cut; ktour verify 5 cut"),
            2,
            "cut",
        );
    }
}
