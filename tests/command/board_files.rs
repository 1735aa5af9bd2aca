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
