//! Files for the blocks that do not fit in memory.
//!
//! A file loses its name as soon as it is made, so the system frees it however the job ends. It
//! holds many blocks, and is closed once the last of them is dropped.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::error::Error;
use crate::engines::frontier::failure::Result;
use crate::run::locked;

const PREFIX: &str = ".ktour-scratch-";
/// A layer is spread over about so many files: enough that space comes back while a step runs, and
/// far fewer than a process may have open.
const FILES_PER_LAYER: u64 = 64;

pub(crate) struct Scratch {
    folder: PathBuf,
    /// The file that each thread is adding to.
    current: Vec<Mutex<Weak<ScratchFile>>>,
    bytes_per_file: AtomicU64,
}

struct ScratchFile {
    folder: PathBuf,
    file: Mutex<File>,
}

/// Some bytes in a scratch file, and their checksum.
pub(crate) struct Extent {
    file: Arc<ScratchFile>,
    start: u64,
    checksum: u64,
}

impl Scratch {
    /// Makes the folder if it is missing, and checks that files can be made in it. A rehearsal leaves no folder.
    pub fn new(folder: &Path, threads: usize, is_rehearsal: bool) -> Result<Self> {
        let folder = if is_rehearsal { nearest_existing(folder) } else { folder };
        let failed = |error| failure("cannot use", folder, error);
        fs::create_dir_all(folder).map_err(failed)?;
        // A run that was killed between making a file and removing its name left it empty.
        for entry in folder.read_dir().map_err(failed)?.flatten() {
            let is_own = entry.file_name().to_string_lossy().starts_with(PREFIX);
            if is_own && entry.metadata().is_ok_and(|file| file.len() == 0) {
                let _ = fs::remove_file(entry.path());
            }
        }
        unnamed_file(folder).map_err(failed)?;
        let current = (0..threads).map(|_| Mutex::default()).collect();
        Ok(Self { folder: folder.to_owned(), current, bytes_per_file: 0.into() })
    }

    /// Starts new files, for a layer of about this size.
    pub fn begin_layer(&self, bytes: usize) {
        self.current.iter().for_each(|file| *locked(file) = Weak::new());
        self.bytes_per_file.store((bytes as u64 / FILES_PER_LAYER).max(1 << 20), Relaxed);
    }

    pub fn write(&self, parts: &[&[u8]]) -> Result<Extent> {
        let write = || {
            let mut current = locked(&self.current[rayon::current_thread_index().unwrap_or(0)]);
            let most = self.bytes_per_file.load(Relaxed);
            let has_room = |open: &Arc<ScratchFile>| {
                locked(&open.file).metadata().is_ok_and(|file| file.len() < most)
            };
            let file = match current.upgrade().filter(has_room) {
                Some(open) => open,
                None => {
                    let file = Mutex::new(unnamed_file(&self.folder)?);
                    Arc::new(ScratchFile { folder: self.folder.clone(), file })
                }
            };
            *current = Arc::downgrade(&file);
            let mut open = locked(&file.file);
            let mut checksum = 0;
            let start = open.seek(SeekFrom::End(0))?;
            for part in parts {
                checksum = xxh3_64_with_seed(part, checksum);
                open.write_all(part)?;
            }
            drop(open);
            Ok(Extent { file, start, checksum })
        };
        Ok(write().map_err(|error| failure("cannot write a layer to", &self.folder, error))?)
    }
}

impl Extent {
    /// Fills parts of the sizes that were written.
    pub fn read<'a>(&self, parts: impl Iterator<Item = &'a mut [u8]>) -> Result<()> {
        let read = || {
            let mut open = locked(&self.file.file);
            let mut checksum = 0;
            open.seek(SeekFrom::Start(self.start))?;
            for part in parts {
                open.read_exact(part)?;
                checksum = xxh3_64_with_seed(part, checksum);
            }
            match checksum == self.checksum {
                true => Ok(()),
                false => Err(io::Error::new(
                    ErrorKind::InvalidData,
                    "it is damaged, so the disk may be faulty",
                )),
            }
        };
        Ok(read().map_err(|error| failure("cannot read a layer from", &self.file.folder, error))?)
    }
}

/// A folder, or the nearest above it that exists.
fn nearest_existing(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."))
}

/// The bytes that can still be written to a folder, by a job that may yet claim `unclaimed` bytes of
/// memory. Infinite if the system does not say.
#[cfg_attr(not(all(target_os = "linux", feature = "files")), expect(unused_variables))]
pub(crate) fn free_bytes(folder: &Path, unclaimed: f64) -> f64 {
    let free = cfg_select! {
        all(unix, feature = "files") => rustix::fs::statvfs(nearest_existing(folder))
            .map_or(f64::INFINITY, |disk| disk.f_bavail as f64 * disk.f_frsize as f64),
        _ => f64::INFINITY,
    };
    // The files of such a folder take the same memory as the job's tables do.
    #[cfg(all(target_os = "linux", feature = "files"))]
    if rustix::fs::statfs(nearest_existing(folder))
        .is_ok_and(|disk| disk.f_type == libc::TMPFS_MAGIC as rustix::fs::FsWord)
    {
        return free.min(0.8 * crate::run::memory::available() as f64 - unclaimed).max(0.0);
    }
    free
}

fn unnamed_file(folder: &Path) -> io::Result<File> {
    static MADE: AtomicU64 = AtomicU64::new(0);
    loop {
        let path =
            folder.join(format!("{PREFIX}{}-{}", std::process::id(), MADE.fetch_add(1, Relaxed)));
        match File::create_new(&path) {
            // A process on another machine may have the same id.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            // If the name is gone already, another run has cleared it.
            file => return file.inspect(|_| drop(fs::remove_file(path))),
        }
    }
}

fn failure(action: &str, folder: &Path, error: io::Error) -> Error {
    let message = format!("{action} the scratch folder {}: {error}", folder.display());
    Error::Io {
        kind: error.kind(),
        message,
        code: error.raw_os_error(),
        path: Some(folder.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(all(target_os = "linux", feature = "files"))]
    fn a_folder_in_memory_has_only_what_the_job_leaves() {
        let free = |unclaimed| free_bytes(Path::new("/dev/shm/new"), unclaimed);
        assert!(free(0.0) > 0.0 && free(crate::run::memory::available() as f64) == 0.0);
    }

    #[test]
    fn a_flipped_bit_or_a_lost_tail_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let scratch = Scratch::new(folder.path(), 1, false).unwrap();
        let extent = scratch.write(&[b"first", b"second"]).unwrap();
        let read = || {
            let mut bytes = [0; 11];
            let (first, second) = bytes.split_at_mut(5);
            extent.read([first, second].into_iter()).ok().map(|()| bytes)
        };
        assert_eq!(read(), Some(*b"firstsecond"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        for (place, byte) in (0..).zip(b"firstsecond") {
            for (written, is_sound) in [(byte ^ 4, false), (*byte, true)] {
                let mut file = locked(&extent.file.file);
                file.seek(SeekFrom::Start(place)).and_then(|_| file.write_all(&[written])).unwrap();
                drop(file);
                assert_eq!(read().is_some(), is_sound);
            }
        }
        locked(&extent.file.file).set_len(10).unwrap();
        assert_eq!(read(), None);
    }
}
