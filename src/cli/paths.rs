//! What the paths on a command line mean. `-` is standard input or standard output.

use std::path::Path;

use anyhow::{Result, ensure};
use ktour::{Destination, Input, Output};

pub(super) use crate::formats::files::check_extension;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn input(path: &Path) -> Result<Input, ktour::Error> {
    if is_standard(path) {
        return Ok(Input::from_reader("standard input", std::io::stdin()));
    }
    Input::open(path)
}

pub fn output(path: Option<&Path>) -> Result<Output> {
    Ok(path
        .filter(|path| !is_standard(path))
        .map_or_else(|| Ok(Output::stdout()), Output::create)?)
}

/// Refuses a command that would read standard input twice.
pub fn destination<'a>(
    reads: impl IntoIterator<Item = &'a Path>,
    output: Option<&Path>,
) -> Result<Destination> {
    let (standard, files): (Vec<_>, Vec<_>) = reads.into_iter().partition(|path| is_standard(path));
    ensure!(standard.len() < 2, "'-' is given twice, but standard input can be read only once");
    Ok(Destination {
        inputs: files.into_iter().map(Path::to_owned).collect(),
        output: output.filter(|path| !is_standard(path)).map(Path::to_owned),
        ..Destination::default()
    })
}

/// The same, and one that would write over a file that it reads.
pub fn check<'a>(reads: impl IntoIterator<Item = &'a Path>, output: Option<&Path>) -> Result<()> {
    Ok(destination(reads, output)?.check()?)
}

/// The format that was asked for, or else the one that the extension of `path` stands for.
/// The first of `known` is the default.
pub fn choose_format<F: Copy>(
    asked: Option<F>,
    path: Option<&Path>,
    known: &[(&str, F)],
) -> Result<F> {
    Ok(asked.map_or_else(|| Output::format_for(path, known), Ok)?)
}
