//! `verify --each` on the answers of a model.

use crate::shell::Shell;

const TOUR: &str = "a3 c2 a1 b3 d2 b1 c3 a2 c1 d3 b2 d1";
const OTHER: &str = "a3 c2 a1 b3 d2 b1 c3 d1 b2 d3 c1 a2";

#[test]
fn each_line_is_a_row_with_its_category() {
    let shell = Shell::new();
    let answers = [
        ("I cannot solve this", "unreadable"),
        (TOUR, "valid"),
        ("", "unreadable"),
        ("a3 c2 e1", "off-board"),
        ("a3 c2 a3", "revisit"),
        ("a3 c2 c1", "illegal-move"),
        ("a3 c2 a1", "short"),
        (&format!("{TOUR} c3"), "long"),
        (OTHER, "not-selected"),
        (TOUR, "duplicate"),
        ("", "unreadable"),
    ];
    shell.write("t", String::from_iter(answers.map(|(answer, _)| format!("{answer}\n"))));
    let job = "ktour verify 3x4 t --end d1 --each --one-per-line --format json";
    let verdicts = shell.fails(job, 1, "1 of 11").stdout;
    let verdicts = verdicts.lines().map(|line| serde_json::from_str(line).unwrap());
    let verdicts: Vec<serde_json::Value> = verdicts.collect();
    assert_eq!(verdicts.len(), answers.len());
    for (index, (verdict, (_, category))) in verdicts.iter().zip(answers).enumerate() {
        assert_eq!(verdict["row"], index + 1);
        assert_eq!(verdict["category"], category, "{verdict}");
        assert_eq!(verdict["valid"], category == "valid");
    }
}

#[test]
fn only_its_own_header_is_no_row() {
    let verdicts = Shell::new().ok("ktour list 3x4 | ktour verify 3x4 - --each --one-per-line");
    assert_eq!(verdicts.matches("true").count(), 16);
}

#[test]
fn the_share_says_how_many_lines_were_passed_over() {
    let shell = Shell::new();
    for (text, said) in [
        (format!("{TOUR}\n\n{OTHER}\n\n"), "2 lines"),
        (format!("No tour exists\n{TOUR}\n"), "1 line"),
    ] {
        shell.write("t", text);
        let notes = shell.script("ktour verify 3x4 t --each").stderr;
        let summary = notes.lines().find(|line| line.contains("100.0%")).unwrap();
        assert!(summary.contains(said) && summary.contains("passed over"), "{summary}");
    }
    let notes = shell.script(&format!("echo {TOUR} | ktour verify 3x4 - --each")).stderr;
    assert!(!notes.contains("passed over"), "{notes}");
}
