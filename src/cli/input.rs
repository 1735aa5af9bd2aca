//! Opens what the user names as input.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// The limit for a board file, and for a line of a file of tours.
pub const MAX_TEXT_BYTES: usize = 64 << 20;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn check_reads_standard_once<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let times = paths.into_iter().filter(|path| is_standard(path)).count();
    ensure!(times < 2, "'-' is given twice, but standard input can be read only once");
    Ok(())
}

pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_standard(path) {
        return Ok(Box::new(std::io::stdin()));
    }
    ensure!(!path.is_dir(), "{} is a folder, not a file", path.display());
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

pub fn read_board_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?
        .take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| name(path))?;
    if bytes.len() > MAX_TEXT_BYTES {
        bail!("{} is over the limit of 64 MiB for a board file", name(path));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
