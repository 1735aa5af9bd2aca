//! Where results go. A file appears under its name only once it is complete.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;

use super::input::is_standard;

/// Extensions that promise a format, so that another one must not be written under them unasked.
const FORMAT_EXTENSIONS: [&str; 14] = [
    "csv", "json", "jsonl", "svg", "parquet", "gz", "zst", "xz", "bz2", "zip", "npy", "png", "pdf",
    "xlsx",
];

pub struct Output {
    sink: Sink,
    name: String,
}

enum Sink {
    Standard(io::Stdout),
    Direct(File),
    Atomic(AtomicWriteFile),
}

impl Output {
    /// Opens `path`, or standard output. It must not be one of the `inputs`.
    pub fn open<'a>(
        path: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let Some(path) = path.filter(|path| !is_standard(path)) else {
            return Ok(Self {
                sink: Sink::Standard(io::stdout()),
                name: "standard output".to_owned(),
            });
        };
        let sink = match regular_file(path, inputs)? {
            Some(file) => AtomicWriteFile::open(file).map(Sink::Atomic),
            None => File::options().append(true).open(path).map(Sink::Direct),
        };
        let name = path.display().to_string();
        Ok(Self { sink: sink.with_context(|| format!("cannot write {name}"))?, name })
    }

    pub fn is_file(&self) -> bool {
        matches!(self.sink, Sink::Atomic(_))
    }

    pub fn is_terminal(&self) -> bool {
        match &self.sink {
            Sink::Standard(stdout) => stdout.is_terminal(),
            Sink::Direct(file) => file.is_terminal(),
            Sink::Atomic(_) => false,
        }
    }

    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        match self.sink {
            Sink::Atomic(file) => {
                file.commit().with_context(|| format!("cannot write {}", self.name))
            }
            _ => Ok(()),
        }
    }

    /// Writes the whole result.
    pub fn commit_with(mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(bytes.as_ref())?;
        self.commit()
    }

    fn named<T>(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        let outcome = match &mut self.sink {
            Sink::Standard(stdout) => action(stdout),
            Sink::Direct(file) => action(file),
            Sink::Atomic(file) => action(file),
        };
        outcome.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
        })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.named(|sink| sink.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.named(|sink| sink.flush())
    }
}

/// The file that writing to `path` replaces, past any link. `None` for a device or a pipe.
pub fn regular_file<'a>(
    path: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<Option<PathBuf>> {
    let ends_in_slash = path.to_string_lossy().ends_with(std::path::is_separator);
    ensure!(
        !path.is_dir() && !ends_in_slash,
        "{} is a folder: name a file to write",
        path.display()
    );
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|root| path.starts_with(root));
    if is_standard(path) || is_descriptor || (path.exists() && !path.is_file()) {
        return Ok(None);
    }
    let file = resolved(path);
    let is_input = |input: &Path| !is_standard(input) && resolved(input) == file;
    ensure!(
        !inputs.into_iter().any(is_input),
        "{} is also read by this command: write to another file",
        path.display()
    );
    Ok(Some(file))
}

fn resolved(path: &Path) -> PathBuf {
    let in_real_folder = || {
        Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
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
