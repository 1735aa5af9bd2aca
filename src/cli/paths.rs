//! What the paths on a command line mean. `-` is standard input or standard output.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use ktour::{Footprint, Input, Output};

/// Extensions that promise a format, so that another one must not be written under them unasked.
const FORMAT_EXTENSIONS: [&str; 14] = [
    "csv", "json", "jsonl", "svg", "parquet", "gz", "zst", "xz", "bz2", "zip", "npy", "png", "pdf",
    "xlsx",
];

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

/// Refuses a name for a picture that promises another format.
pub fn check_is_for_svg(path: Option<&Path>) -> Result<()> {
    let is_text = path
        .and_then(Path::extension)
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    ensure!(!is_text, "this command does not write .txt files: use .svg");
    choose_format(None, path, &[("svg", ())])
}

/// The format that was asked for, or else the one that the extension of `path` stands for.
/// The first of `known` is the default.
pub fn choose_format<F: Copy>(
    asked: Option<F>,
    path: Option<&Path>,
    known: &[(&str, F)],
) -> Result<F> {
    let extension =
        path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase();
    match asked
        .or_else(|| known.iter().find(|(name, _)| *name == extension).map(|&(_, format)| format))
    {
        Some(format) => Ok(format),
        None if FORMAT_EXTENSIONS.contains(&&*extension) => {
            let names: Vec<_> = known.iter().map(|(name, _)| format!(".{name}")).collect();
            bail!("this command does not write .{extension} files: use {}", names.join(", "))
        }
        None => Ok(known[0].1),
    }
}
