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
fn lines_that_may_have_been_answers_count_against_the_share() {
    let shell = Shell::new();
    for (text, share) in [
        (format!("{TOUR}\n\n{OTHER}\n\n"), "2 of 4 possible answers are valid (50.0%)"),
        (
            format!("No tour exists\nI cannot do that.\n{TOUR}\n\n"),
            "1 of 4 possible answers are valid (25.0%)",
        ),
        (format!("I give up\n{TOUR}\nI give up\n{OTHER}\n"), "2 of 4 possible answers"),
        (format!("{TOUR}\n...?\n---\n"), "1 of 3"),
    ] {
        shell.write("t", text);
        assert!(!shell.fails("ktour verify 3x4 t --each", 1, share).stderr.contains("100"));
    }
    for text in
        [format!("# from model 1\n{TOUR}\n"), format!("Tour 1:\n{TOUR}\nTour 2:\n{OTHER}\n")]
    {
        shell.write("t", text);
        shell.fails("ktour verify 3x4 t --each", 0, "(100.0%)");
    }
    shell.fails("ktour list 3x4 --format grid | ktour verify 3x4 - --each", 0, "16 of 16 rows");
}
