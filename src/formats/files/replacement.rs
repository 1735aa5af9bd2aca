//! A new version of a file, which takes the old one's place only when it is complete.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

pub(crate) struct Replacement {
    pub file: File,
    target: PathBuf,
    /// Whether the file has its temporary name yet. On Linux it has none until it is complete.
    is_named: bool,
    /// The bytes that were written since the disk was last told to begin on them.
    unsent: usize,
}

/// The one temporary name of a file's new version, so that a later run can find what a killed one
/// left. It is a hash, since the file's own name may be as long as a name can be.
pub(crate) fn temporary_path(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().as_encoded_bytes();
    target.with_file_name(format!(".ktour-{:016x}.tmp", xxhash_rust::xxh3::xxh3_64(name)))
}

impl Replacement {
    /// `target` must not be a symbolic link.
    pub fn new(target: PathBuf) -> io::Result<Self> {
        let temporary = temporary_path(&target);
        remove_if_abandoned(&temporary, |file| file.try_lock().is_ok());
        let unnamed = unnamed_file(&target);
        let is_named = unnamed.is_none();
        let create = || File::options().read(true).write(true).create_new(true).open(&temporary);
        let replacement = Self {
            file: unnamed.map_or_else(create, Ok).map_err(in_use)?,
            target,
            is_named,
            unsent: 0,
        };
        // Where files cannot be locked, they cannot be found abandoned either.
        let _ = replacement.file.try_lock();
        if let Ok(old) = replacement.target.metadata() {
            copy_access(&old, &replacement.file)?;
        }
        Ok(replacement)
    }

    /// Has the disk begin on a large file while the rest is being made. Otherwise all of it would wait for the commit.
    pub fn note_written(&mut self, bytes: usize) {
        const WORTH_SENDING: usize = 8 << 20;
        self.unsent += bytes;
        if self.unsent < WORTH_SENDING {
            return;
        }
        // On Linux, this advice starts to write what is not yet on the disk, and does not wait for it.
        #[cfg(target_os = "linux")]
        if let Ok(end) = self.file.stream_position() {
            let start = end.saturating_sub(self.unsent as u64);
            let _ = rustix::fs::fadvise(&self.file, start, None, rustix::fs::Advice::DontNeed);
        }
        self.unsent = 0;
    }

    /// Takes the owner of `other`, and gives up any right that it does not grant.
    pub fn restrict_to(&self, other: &Metadata) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let own = self.file.metadata()?.permissions().mode();
            let mode = own & (other.permissions().mode() | 0o600);
            copy_access(other, &self.file)?;
            self.file.set_permissions(PermissionsExt::from_mode(mode))?;
            // One that is overwritten in place keeps its own mode.
            if self.target.exists() {
                fs::set_permissions(&self.target, PermissionsExt::from_mode(mode))?;
            }
        }
        #[cfg(not(unix))]
        let _ = other;
        Ok(())
    }

    pub fn commit(self) -> io::Result<()> {
        let target = self.target.clone();
        self.commit_as(&target)
    }

    /// Gives the new version this name, in the same folder.
    pub fn commit_as(mut self, name: &Path) -> io::Result<()> {
        where_possible(self.file.sync_all())?;
        let temporary = temporary_path(&self.target);
        if !self.is_named {
            link(&self.file, &temporary).map_err(in_use)?;
            self.is_named = true;
        }
        let moved = move_over(&mut self.file, &temporary, name);
        self.is_named = false;
        // The old contents may be spoilt by now, so the new ones must outlast the next run.
        moved.map_err(|error| {
            let rescued = (1..)
                .map(|number| self.target.with_added_extension(format!("new-{number}")))
                .find(|path| !path.exists());
            let rescued = rescued
                .filter(|rescued| fs::rename(&temporary, rescued).is_ok())
                .unwrap_or(temporary);
            io::Error::new(
                error.kind(),
                format!("{error}. The new contents are in {}", rescued.display()),
            )
        })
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
pub(crate) fn move_over(file: &mut File, from: &Path, target: &Path) -> io::Result<()> {
    let old = target.metadata().ok();
    if let Some(old) = &old {
        copy_access(old, file)?;
    }
    let renamed = match old.as_ref().is_some_and(has_other_names) {
        true => Err(ErrorKind::ResourceBusy.into()),
        false => fs::rename(from, target),
    };
    match renamed {
        Err(error)
            if matches!(error.kind(), ErrorKind::ResourceBusy | ErrorKind::CrossesDevices) =>
        {
            let mut copy = File::options().write(true).create(true).truncate(false).open(target)?;
            overwrite((&mut copy, old.map_or(0, |old| old.len())), file, |copy, len| {
                copy.set_len(len)
            })?;
            where_possible(copy.sync_all()).and_then(|()| fs::remove_file(from))
        }
        Err(error) => Err(error),
        Ok(()) => {
            // The new name is safe from a power cut only once its folder is. Not every system can do that.
            let _ = target.parent().map(|folder| File::open(folder)?.sync_all());
            Ok(())
        }
    }
}

/// Writes the part past the old end first, so that a full disk leaves the old contents as they were.
fn overwrite<W: Write + Seek>(
    (old, old_len): (&mut W, u64),
    new: &mut (impl Read + Seek),
    set_len: impl Fn(&mut W, u64) -> io::Result<()>,
) -> io::Result<()> {
    let new_len = new.seek(SeekFrom::End(0))?;
    old.seek(SeekFrom::Start(old_len)).and(new.seek(SeekFrom::Start(old_len)))?;
    io::copy(new, old).inspect_err(|_| drop(set_len(old, old_len)))?;
    old.rewind().and(new.rewind())?;
    io::copy(&mut new.take(old_len), old).and_then(|_| set_len(old, new_len))
}

/// Some FUSE and network mounts cannot flush a file to the disk, which is no reason to lose it.
pub(crate) fn where_possible(flushed: io::Result<()>) -> io::Result<()> {
    flushed.or_else(|error| match error.kind() {
        ErrorKind::Unsupported | ErrorKind::InvalidInput => Ok(()),
        _ => Err(error),
    })
}

fn in_use(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::AlreadyExists => io::Error::new(
            error.kind(),
            "another process is writing it, or has left a file .ktour-*.tmp beside it",
        ),
        _ => error,
    }
}

/// A living writer holds a lock on its temporary file. Only taking that lock proves that none does,
/// and on NFS it takes a file that is open for writing.
fn remove_if_abandoned(temporary: &Path, locks: impl Fn(&File) -> bool) {
    let Ok(left) =
        File::options().read(true).write(true).open(temporary).and_then(Handle::from_file)
    else {
        return;
    };
    if locks(left.as_file()) && Handle::from_path(temporary).is_ok_and(|named| named == left) {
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
    if !can_be_linked {
        return None;
    }
    Some(open(target.parent()?, flags, Mode::from(0o666)).ok()?.into())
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
    fn a_file_is_abandoned_only_if_its_lock_is_taken_through_a_writable_handle() {
        let folder = tempfile::tempdir().unwrap();
        let temporary = folder.path().join("t");
        fs::write(&temporary, "rows").unwrap();
        remove_if_abandoned(&temporary, |_| false);
        assert!(temporary.exists());
        remove_if_abandoned(&temporary, |file| file.set_len(4).is_ok());
        assert!(!temporary.exists());
    }

    #[test]
    fn a_disk_that_fills_leaves_the_old_contents() {
        let on_disk_of_6 = |new: &[u8]| {
            let mut disk = io::Cursor::new(*b"old\0\0\0");
            let len = std::cell::Cell::new(3);
            let is_written = overwrite((&mut disk, 3), &mut io::Cursor::new(new), |_, new| {
                len.set(new as usize);
                Ok(())
            })
            .is_ok();
            (is_written, disk.get_ref()[..len.get()].to_vec())
        };
        assert_eq!(on_disk_of_6(b"too long"), (false, b"old".to_vec()));
        assert_eq!(
            [&b"longer"[..], b"n"].map(on_disk_of_6),
            [(true, b"longer".to_vec()), (true, b"n".to_vec())]
        );
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn only_a_flush_that_is_not_supported_is_passed_over() {
        let is_passed = |code| where_possible(Err(io::Error::from_raw_os_error(code))).is_ok();
        assert_eq!([libc::ENOTSUP, libc::EINVAL, libc::EIO].map(is_passed), [true, true, false]);
    }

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
