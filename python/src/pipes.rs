//! Opens files so that a job still stops when a pipe has stalled.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::channel;

use ktour::{Error, Input, Output, Run};

use crate::watch::POLL;

pub fn input(path: &Path, run: &Run) -> Result<Input, Error> {
    Ok(match Pipe::open(path, File::options().read(true), run)? {
        Some(pipe) => Input::from_reader(path.display().to_string(), pipe),
        None => Input::open(path)?,
    })
}

pub fn output(path: &Path, run: &Run) -> Result<Output, Error> {
    Ok(match Pipe::open(path, File::options().append(true), run)? {
        Some(pipe) => Output::from_writer(path.display().to_string(), pipe),
        None => Output::create(path)?,
    })
}

struct Pipe {
    file: Arc<File>,
    run: Run,
}

impl Pipe {
    /// `None` for anything but a pipe or a device.
    fn open(path: &Path, options: &OpenOptions, run: &Run) -> io::Result<Option<Self>> {
        if !path.exists() || path.is_file() || path.is_dir() {
            return Ok(None);
        }
        let path = PathBuf::from(path);
        let options = options.clone();
        let file = until_stopped(run, move || options.open(path))?;
        Ok(Some(Self { file: Arc::new(file), run: run.clone() }))
    }
}

/// A call that is blocked cannot be interrupted, so it has a thread that can be left behind.
fn until_stopped<T: Send + 'static>(
    run: &Run,
    call: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let (reply, answer) = channel();
    run.check().map_err(io::Error::other)?;
    std::thread::Builder::new().spawn(move || reply.send(call()).is_ok())?;
    loop {
        match answer.recv_timeout(POLL) {
            Ok(outcome) => return outcome,
            Err(_) => run.check().map_err(io::Error::other)?,
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (file, mut bytes) = (Arc::clone(&self.file), vec![0; buffer.len()]);
        let (len, bytes) =
            until_stopped(&self.run, move || Ok(((&*file).read(&mut bytes)?, bytes)))?;
        (&bytes[..len]).read(buffer)
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = Arc::clone(&self.file);
        let bytes = bytes.to_vec();
        until_stopped(&self.run, move || (&*file).write(&bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
