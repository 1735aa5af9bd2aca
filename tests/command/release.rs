//! Replays commands whose exit code and output were stored by the release that brought them.
//!
//! Each line of a file has the exit code, the `cksum` of standard output and the command, between
//! tabs. The lines are never regenerated.

use crate::shell::{Shell, project};

fn replay(file: &str, fewest: usize) {
    let recorded = std::fs::read_to_string(project(file)).unwrap();
    assert!(recorded.lines().count() >= fewest);
    for line in recorded.lines() {
        let command = line.splitn(3, '\t').nth(2).unwrap();
        // The board of a picture has since got an id of its own, and metadata a later version.
        let filter = match command {
            _ if command.contains("svg") || command.contains("draw") => {
                "| sed -E 's/board-[0-9a-f]{16}/board/'"
            }
            _ if command.contains("version") => r#"| sed 's/"version": [45]/"version": 1/'"#,
            _ => "",
        };
        // The changelog gives this step, where the default method has changed.
        let upgraded =
            command.replace("sample 12 --piece wazir", "sample 12 --piece wazir --method 1");
        let outcome = Shell::new().script(&format!("({upgraded}) {filter} | cksum"));
        let replayed =
            format!("{}\t{}\t{command}", outcome.code.unwrap(), outcome.stdout.trim_end());
        assert_eq!(replayed, line, "{}", outcome.stderr);
    }
}

#[test]
fn commands_print_what_the_release_did() {
    replay("tests/data/format-1/commands.tsv", 40);
    replay("tests/data/format-2/commands.tsv", 27);
}

/// If this fails, something that sampling method 1 depends on has changed, and must be put back.
#[test]
fn every_kind_of_sample_has_the_rows_of_the_release() {
    replay("tests/data/format-1/samples.tsv", 40);
}

/// The same for sampling method 2, and for the rule that makes it the default.
#[test]
fn samples_by_method_2_keep_their_rows() {
    replay("tests/data/format-2/samples.tsv", 8);
}

#[test]
fn samples_by_method_3_keep_their_rows() {
    replay("tests/data/format-5/samples.tsv", 4);
}
