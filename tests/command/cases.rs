//! Files that are easy to misread, each with its command in `index.tsv`.
//!
//! The output must begin as the column `right` does. Where the last column is not `-`, a refusal is right too,
//! if it has one of the phrases there. Where `right` is `-`, only a refusal is.

use crate::shell::Shell;

#[test]
fn each_file_gives_its_result_or_a_refusal_that_names_the_cause() {
    let shell = Shell::with_files("tests/data/cases");
    let index = shell.text("index.tsv");
    assert!(index.lines().count() > 20);
    for case in index.lines().skip(1) {
        let [file, command, right, causes] = Vec::from_iter(case.split('\t'))[..] else {
            panic!("{case}");
        };
        let outcome = shell.script(&format!("ktour {} -q", command.replace("FILE", file)));
        let is_right = match outcome.code {
            Some(0) => {
                outcome.stdout.strip_prefix(right).is_some_and(|rest| rest.starts_with([' ', '\n']))
            }
            Some(2) => {
                causes != "-" && causes.split('|').any(|cause| outcome.stderr.contains(cause))
            }
            _ => false,
        };
        assert!(is_right, "{case}: {outcome:?}");
    }
}

#[test]
fn any_file_may_be_compressed_or_in_utf_16() {
    let shell = Shell::with_files("tests/data/cases");
    shell.write("graphs", "C~\nD~{\n");
    for filter in ["gzip", "iconv -t UTF-16", "iconv -t UTF-16 | gzip"] {
        for (file, flags, count) in [
            ("tall-cells.txt", "--piece king", "3\n"),
            ("hashtag.csv", "--graph --closed", "2\n"),
            ("graphs", "--graph --closed", "6\n24\n"),
        ] {
            let job = format!(
                "({filter}) < {file} > f; ktour count f {flags}; ktour count - {flags} < f"
            );
            assert_eq!(shell.ok(&job), count.repeat(2), "{job}");
        }
    }
}

#[test]
fn a_word_that_could_be_graph6_is_a_vertex_on_a_pipe_too() {
    assert_eq!(
        Shell::with_files("tests/data/cases").ok("ktour count - --graph < lone-first.txt"),
        "2\n"
    );
}
