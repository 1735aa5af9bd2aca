use crate::shell::Shell;

#[test]
fn one_board_in_many_spellings() {
    let shell = Shell::with_files("tests/data/boards");
    let spellings = [
        "plain.txt",
        "padded-underscores.txt",
        "blank-holes.txt",
        "short-rows.txt",
        "title-and-size.txt",
        "excel-semicolons.csv",
        "excel-unicode.txt",
        "quoted-floats.csv",
        "ambiguous-dot-hash.txt --hole '#'",
        "ambiguous-zero-underscore.txt --hole _",
        "- < plain.txt",
        "<(sed 's/[.]0/.0e+00/g' quoted-floats.csv)",
    ];
    for spelling in spellings {
        assert_eq!(shell.ok(&format!("ktour count {spelling}")), "84\n", "{spelling}");
    }
    assert_eq!(shell.ok("ktour count lone-dash.txt lone-blank.csv"), "16\n16\n");
    assert!(shell.script("ktour count plain.txt").stderr.contains("26 squares"));
    assert_eq!(shell.script("ktour count plain.txt -q").stderr, "");
}

#[test]
fn doubtful_and_faulty_boards_are_refused() {
    let shell = Shell::with_files("tests/data/boards");
    shell.fails("ktour count ambiguous-dot-hash.txt", 2, "--hole");
    shell.fails("ktour count ambiguous-zero-underscore.txt", 2, "--hole");
    shell.fails("ktour count bad-repeated-clue.txt", 2, "is repeated");
    shell.fails("ktour count bad-clue-too-large.txt", 2, "line ");
    shell.fails("printf '3 2\\n. 1\\n' | ktour count -", 2, "solved board");
    shell.fails("printf '. .\\n' | ktour count - --hole .", 2, "no squares");
    shell.fails("printf '0 .\\n' | ktour count - --start 0,1", 2, "is a hole");
    shell.fails("sed '1s/0/NaN/' excel-semicolons.csv | ktour count -", 2, "title or a row");
    shell.fails("ktour count - < /dev/null", 2, "empty");
    shell.fails("ktour count /dev/zero", 2, "64 MiB");
}

#[test]
fn boards_in_brackets_and_frames() {
    let shell = Shell::new();
    let rows = [["1", "0", "0"], ["0", "0", "0"], ["0", "0", "9"]];
    let table = |left: &str, between: &str, right: &str, after: &str| {
        Vec::from_iter(rows.iter().map(|row| format!("{left}{}{right}", row.join(between))))
            .join(after)
    };
    let files = [
        format!("[{}]", table("[", ", ", "]", ", ")),
        format!("array([{}])", table("[", ", ", "]", ",\n       ")),
        format!("[{}]", table("[", " ", "]", "\n ")),
        format!("{{\n \"board\": [\n{}\n]}}", table("[\n", ",\n", "\n]", ",\n"))
            .replace('0', "null"),
        format!("[{}]", table("\"", "", "\"", ", ")),
        table("| ", " | ", " |", "\n"),
        table("", " | ", "", "\n---+---+---\n"),
        format!("+---+\n{}\n+---+", table("| ", " ", " |", "\n")),
        format!("╔═╦═╦═╗\n{}\n╚═╩═╩═╝", table("║", "║", "║", "\n╠═╬═╬═╣\n")).replace('0', " "),
        format!("| a | b | c |\n|:-:|:-:|:-:|\n{}", table("| ", " | ", " |", "\n")),
        table("| ", " | ", " |", "\n").replacen('\n', "\n|---|---|---|\n", 1),
        format!("3\n{}", table("", "\t", "", "\n")),
        format!("A puzzle\n3\n\n{}", table("", " ", "", "\n")),
    ];
    for file in files {
        shell.write("b", &file);
        assert_eq!(shell.ok("ktour count b --piece wazir"), "2\n", "{file}");
    }
    assert_eq!(shell.ok("printf 'xxx\\nx x\\nxxx\\n' | ktour count - --piece wazir"), "16\n");
}

#[test]
fn what_may_be_padding_gets_a_warning() {
    let shell = Shell::new();
    for (text, edge) in [("1,,\\n,,4\\n,,\\n", "last row"), ("1,,\\n,4,\\n", "last column")] {
        let note = shell.script(&format!("printf '{text}' | ktour count - --piece king")).stderr;
        assert!(note.contains(&format!("warning: the blank {edge} may be padding")), "{note}");
    }
    assert!(!shell.script("printf '1,,\\n,,4\\n' | ktour count -").stderr.contains("warning"));
}

#[test]
fn a_refusal_names_the_cell_or_the_mark_to_mend() {
    let shell = Shell::new();
    shell.fails("printf '0,#DIV/0!,0\\n0,0,0\\n' | ktour count -", 2, "'#DIV/0!'");
    shell.fails("printf '* . .\\n. . .\\n. . *\\n' | ktour count -", 2, "--hole '*'");
    shell.fails("printf '0 \\xb7 0\\n' | ktour count -", 2, "not UTF-8");
    shell.fails("printf '0 0\\n' | iconv -t UTF-16LE | ktour count -", 2, "byte-order mark");
}

#[test]
fn a_note_below_a_board_and_commas_at_the_ends_of_its_rows_make_no_difference() {
    let shell = Shell::new();
    for file in ["1 0 0\n0 0 0\n0 0 9\n\nFrom the Sunday paper\n", "3 3\n1,0,0,\n0,0,0,\n0,0,9,\n"]
    {
        shell.write("b", file);
        assert_eq!(shell.ok("ktour count b --piece wazir"), "2\n", "{file}");
    }
}

#[test]
fn a_single_column_may_have_long_clues() {
    let shell = Shell::new();
    let count = |last: &str| {
        shell.ok(&format!(
            "(printf '0\\n%.0s' {{1..11}}; echo {last}) | ktour count - --piece wazir"
        ))
    };
    assert_eq!([count("1"), count("12"), count("11")], ["1\n", "1\n", "0\n"]);
}
