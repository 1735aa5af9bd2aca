//! What the paths on a command line mean. `-` is standard input or standard output.

use std::path::Path;

use anyhow::{Result, ensure};
use ktour::{Footprint, Input, Output};

pub(super) use crate::formats::files::check_extension;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn input(path: &Path) -> Result<Input> {
    if is_standard(path) {
        return Ok(Input::from_reader("standard input", std::io::stdin()));
    }
    Ok(Input::open(path)?)
}

pub fn output(path: Option<&Path>) -> Result<Output> {
    Ok(path
        .filter(|path| !is_standard(path))
        .map_or_else(|| Ok(Output::stdout()), Output::create)?)
}

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Written<'a> {
    File(Option<&'a Path>),
    /// A list or sample, which has metadata beside it.
    Tours(Option<&'a Path>),
    Checkpoint(Option<&'a Path>),
}

/// Refuses a command that would read standard input twice, or write over a file that it uses.
pub fn check<'a>(reads: impl IntoIterator<Item = &'a Path>, writes: &[Written]) -> Result<()> {
    let (standard, files): (Vec<_>, Vec<_>) = reads.into_iter().partition(|path| is_standard(path));
    ensure!(standard.len() < 2, "'-' is given twice, but standard input can be read only once");
    let mut footprint = Footprint::new();
    files.into_iter().filter(|file| file.exists()).for_each(|file| footprint.reads(file));
    let is_resumable = writes.iter().any(|written| matches!(written, Written::Checkpoint(Some(_))));
    for &written in writes {
        match written {
            Written::File(Some(path)) if !is_standard(path) => footprint.writes(path)?,
            Written::Tours(Some(path)) if !is_standard(path) => {
                footprint.writes_tours(path, is_resumable)?
            }
            Written::Checkpoint(Some(path)) => footprint.saves_to(path)?,
            _ => {}
        }
    }
    Ok(())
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
