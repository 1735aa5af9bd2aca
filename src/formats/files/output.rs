//! Where results go. A file appears under its name only once it is complete.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::context::{Context, ensure};
use super::metadata::Metadata;
use super::replacement::Replacement;
use crate::base::error::Result;

/// A file or stream to write. An older file of the same name survives until [`commit`](Self::commit),
/// and dropping an output that was not committed leaves no file behind.
pub struct Output {
    destination: Outlet,
    name: String,
    is_terminal: bool,
}

enum Outlet {
    Stream(Box<dyn Write + Send>),
    /// With the path as it was given.
    File(Replacement, PathBuf),
}

impl Output {
    /// A file. A device or named pipe is written directly.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());

        if let Some(file) = regular_file(path)? {
            let file = Replacement::new(file).cannot("write", path)?;
            return Ok(Self {
                destination: Outlet::File(file, path.to_owned()),
                name,
                is_terminal: false,
            });
        }
        let device = File::options().append(true).open(path).cannot("write", path)?;
        Ok(Self { is_terminal: device.is_terminal(), ..Self::from_writer(name, device) })
    }

    /// Standard output.
    pub fn stdout() -> Self {
        let stdout = io::stdout();
        Self { is_terminal: stdout.is_terminal(), ..Self::from_writer("standard output", stdout) }
    }

    /// Any stream.
    pub fn from_writer(name: impl Into<String>, writer: impl Write + Send + 'static) -> Self {
        Self {
            destination: Outlet::Stream(Box::new(writer)),
            name: name.into(),
            is_terminal: false,
        }
    }

    /// Whether a person will see the bytes as they come.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Flushes a stream, or gives a file its name. ktour's metadata for an older file of that name goes.
    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        match self.destination {
            Outlet::File(new, path) => Metadata::remove_during(&path, || {
                new.commit().context(|| format!("cannot write {}", self.name))
            }),
            Outlet::Stream(_) => Ok(()),
        }
    }

    /// Keeps what a job wrote before it was stopped, and leaves any older file as it is. For `counts.csv`, that
    /// is `counts.unfinished.csv`, with a number in it if the name is taken. A stream is only flushed, and gives `None`.
    pub fn keep_unfinished(mut self) -> Result<Option<PathBuf>> {
        self.flush()?;
        let Outlet::File(new, path) = self.destination else { return Ok(None) };
        let path = if path.is_symlink() { resolved(&path) } else { path };
        let name = |number: usize| {
            let mark =
                if number == 1 { "unfinished".to_owned() } else { format!("unfinished-{number}") };
            path.with_extension(mark).with_added_extension(path.extension().unwrap_or_default())
        };
        let free =
            (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        new.commit_as(&free).cannot("write", &free)?;
        Ok(Some(free))
    }

    /// Gives a file another name than the one that it was made for, on the same disk.
    pub(crate) fn commit_as(mut self, name: &Path) -> Result<()> {
        self.flush()?;
        match self.destination {
            Outlet::File(new, _) => new.commit_as(name).cannot("write", name),
            Outlet::Stream(_) => Ok(()),
        }
    }

    /// Lets nobody read the file who could not read `other`, if there is such a file.
    pub(crate) fn restrict_to(&self, other: &Path) -> io::Result<()> {
        match (&self.destination, other.metadata()) {
            (Outlet::File(new, _), Ok(other)) => new.restrict_to(&other),
            _ => Ok(()),
        }
    }

    /// Writes the whole result, and commits it.
    pub fn commit_with(mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(bytes.as_ref())?;
        self.commit()
    }

    /// The path, if this is an ordinary file.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.destination {
            Outlet::File(_, path) => Some(path),
            Outlet::Stream(_) => None,
        }
    }

    /// Goes back to the start of an ordinary file. A stream stays where it is.
    pub(crate) fn rewind(&mut self) -> io::Result<()> {
        match &mut self.destination {
            Outlet::File(new, _) => io::Seek::rewind(&mut new.file),
            Outlet::Stream(_) => Ok(()),
        }
    }

    fn named<T>(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        let outcome = match &mut self.destination {
            Outlet::Stream(stream) => action(stream),
            Outlet::File(new, _) => action(&mut new.file),
        };
        outcome.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
        })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.named(|destination| destination.write(bytes))?;
        if let Outlet::File(new, _) = &mut self.destination {
            new.note_written(written);
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.named(|destination| destination.flush())
    }
}

/// The file that writing to `path` replaces, past any link. `None` for a device or a pipe.
pub(crate) fn regular_file(path: &Path) -> Result<Option<PathBuf>> {
    let ends_in_slash = path.to_string_lossy().ends_with(std::path::is_separator);
    ensure!(
        !path.is_dir() && !ends_in_slash,
        "{} is a folder: name a file to write",
        path.display()
    );
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|root| path.starts_with(root));
    ensure!(
        is_descriptor || !resolved(path).is_symlink(),
        "{} is a loop of symbolic links",
        path.display()
    );
    Ok((!is_descriptor && (path.is_file() || !path.exists())).then(|| resolved(path)))
}

/// Where a path leads, past symbolic links, even if there is no file there yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.with_file_name("").join(target);
    }
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    in_real_folder().unwrap_or(path)
}
