//! A new version of a file, which takes the old one's place only when it is complete.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};

use same_file::Handle;

pub(super) struct Replacement {
    pub file: File,
    target: PathBuf,
    /// Whether the file has its temporary name yet. On Linux it has none until it is complete.
    is_named: bool,
}

/// The one temporary name of a file's new version, so that a later run can find what a killed one
/// left. It is a hash, since the file's own name may be as long as a name can be.
pub(super) fn temporary_path(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().as_encoded_bytes();
    target.with_file_name(format!(".ktour-{:016x}.tmp", xxhash_rust::xxh3::xxh3_64(name)))
}

impl Replacement {
    /// `target` must not be a symbolic link.
    pub fn new(target: PathBuf) -> io::Result<Self> {
        let temporary = temporary_path(&target);
        remove_if_abandoned(&temporary);
        let unnamed = unnamed_file(&target);
        let is_named = unnamed.is_none();
        let create = || File::options().read(true).write(true).create_new(true).open(&temporary);
        let replacement =
            Self { file: unnamed.map_or_else(create, Ok).map_err(in_use)?, target, is_named };
        // Where files cannot be locked, they cannot be found abandoned either.
        let _ = replacement.file.try_lock();
        if let Ok(old) = replacement.target.metadata() {
            copy_access(&old, &replacement.file)?;
        }
        Ok(replacement)
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        let temporary = temporary_path(&self.target);
        if !self.is_named {
            link(&self.file, &temporary).map_err(in_use)?;
            self.is_named = true;
        }
        move_over(&mut self.file, &temporary, &self.target)?;
        self.is_named = false;
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if self.is_named {
            let _ = fs::remove_file(temporary_path(&self.target));
        }
    }
}

/// Gives `file`, which is at `from`, the name `target`. A target that has other names too, or is
/// mounted where it is, cannot be replaced, and gets a copy of the contents.
pub(super) fn move_over(file: &mut File, from: &Path, target: &Path) -> io::Result<()> {
    let old = target.metadata().ok();
    old.iter().try_for_each(|old| copy_access(old, file))?;
    let renamed = match old.as_ref().is_some_and(has_other_names) {
        true => Err(ErrorKind::ResourceBusy.into()),
        false => fs::rename(from, target),
    };
    match renamed {
        Err(error)
            if matches!(error.kind(), ErrorKind::ResourceBusy | ErrorKind::CrossesDevices) =>
        {
            let mut copy = File::create(target)?;
            file.rewind().and_then(|()| io::copy(file, &mut copy))?;
            copy.sync_all().and_then(|()| fs::remove_file(from))
        }
        Err(error) => Err(error),
        Ok(()) => {
            // The new name is safe from a power cut only once its folder is. Not every system can do that.
            let _ = target.parent().map(|folder| File::open(folder)?.sync_all());
            Ok(())
        }
    }
}

fn in_use(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::AlreadyExists => io::Error::new(error.kind(), "another process is writing it"),
        _ => error,
    }
}

/// A living writer holds a lock on its temporary file.
fn remove_if_abandoned(temporary: &Path) {
    let Ok(left) = Handle::from_path(temporary) else { return };
    let is_held = matches!(left.as_file().try_lock(), Err(TryLockError::WouldBlock));
    if !is_held && Handle::from_path(temporary).is_ok_and(|named| named == left) {
        let _ = fs::remove_file(temporary);
    }
}

fn copy_access(old: &Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away.
        let _ = fchown(file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())
}

fn has_other_names(file: &Metadata) -> bool {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::nlink(file) > 1,
        _ => false,
    }
}

/// A file in the target's folder that vanishes with the process, if the system has such.
#[cfg(target_os = "linux")]
fn unnamed_file(target: &Path) -> Option<File> {
    use rustix::fs::{Mode, OFlags, open};
    let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
    let can_be_linked = Path::new("/proc/self/fd").exists();
    Some(open(target.parent().filter(|_| can_be_linked)?, flags, Mode::from(0o666)).ok()?.into())
}

#[cfg(target_os = "linux")]
fn link(file: &File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let descriptor = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn unnamed_file(_: &Path) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_killed_writer_left_is_cleared_but_a_living_one_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("t.csv");
        let living = File::create(temporary_path(&target)).unwrap();
        living.lock().unwrap();
        assert!(Replacement::new(target.clone()).and_then(Replacement::commit).is_err());
        assert!(temporary_path(&target).exists());
        drop(living);
        Replacement::new(target.clone()).unwrap().commit().unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
