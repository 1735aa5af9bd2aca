//! The examples in the README and the manual.

use crate::shell::{Shell, project};

/// Runs each `$` line of the page's console blocks, and compares what it prints.
fn check_examples(page: &str) -> usize {
    let (shell, text) = (Shell::new(), std::fs::read_to_string(project(page)).unwrap());
    let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let check = |example: &str| {
        let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
        assert_eq!(shell.ok(command).trim_end(), expected.trim_end(), "{page}: {command}");
    };
    blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(check).count()
}

#[test]
fn examples_print_what_they_say() {
    for page in [
        "README.md",
        "docs/walk-through.md",
        "docs/conventions.md",
        "docs/questions.md",
        "docs/other-boards.md",
        "docs/board-files.md",
        "docs/solving.md",
        "docs/puzzles.md",
        "docs/pictures.md",
        "docs/frontier.md",
        "docs/checking.md",
        "docs/measures.md",
        "docs/magic.md",
        "docs/search.md",
        "docs/watching.md",
    ] {
        assert!(check_examples(page) > 0, "{page}");
    }
}

#[test]
fn the_stored_tours_of_5x5_are_current() {
    let stored = std::fs::read_to_string(project("results/tours-5x5.csv")).unwrap();
    assert!(Shell::new().ok("ktour list 5") == stored);
}

#[test]
fn every_command_has_examples_completions_and_a_manual_section() {
    let shell = Shell::new();
    let (manual, completions) =
        (shell.ok("ktour completions man"), shell.ok("ktour completions bash"));
    for command in [
        "count",
        "list",
        "sample",
        "solve",
        "puzzle",
        "verify",
        "draw",
        "convert",
        "measure",
        "dataset",
        "score",
        "tree",
        "trace",
        "merge",
        "bench",
        "completions",
    ] {
        assert!(
            shell.ok(&format!("ktour {command} --help")).contains(&format!("  ktour {command} "))
        );
        assert!(
            manual.contains(&format!(".SH {}", command.to_uppercase()))
                && completions.contains(command)
        );
    }
}

#[test]
fn the_stored_shards_add_up_to_the_stated_counts() {
    for folder in ["results/9x9", "results/10x10"] {
        let count = Shell::with_files(folder).ok("ktour merge *.json");
        for page in ["README.md", "results/README.md", "results/counts.csv"] {
            let text = std::fs::read_to_string(project(page)).unwrap();
            assert!(text.replace(',', "").contains(count.trim()), "{folder} in {page}");
        }
    }
}
