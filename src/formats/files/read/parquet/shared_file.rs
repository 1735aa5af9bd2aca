//! A file of which several threads read different parts.
//!
//! The Parquet library reads a plain `File` through clones, and those share one position.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use crate::run::locked;

pub(super) struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    pub fn new(file: File) -> Self {
        Self { file: Arc::new(Mutex::new(file)), position: 0 }
    }
}

impl Read for SharedFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut file = locked(&self.file);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(bytes).inspect(|&len| self.position += len as u64)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        locked(&self.file).len()
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(BufReader::new(Self { file: Arc::clone(&self.file), position }))
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes> {
        locked(&self.file).get_bytes(start, len)
    }
}
