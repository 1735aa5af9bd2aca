//! Opens a file of tours in any format, which its first bytes tell.

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use super::text::{Next, TextRecords};

use super::{Layout, ReadOptions};
use crate::error::{Result, invalid};
use crate::query::Query;

/// Formats that are not read, each with the bytes that begin it and what to do about it.
const FOREIGN: [(&[u8], &str); 9] = [
    (b"\xfd7zXZ", "compressed with xz: unpack it first, as in `xz -dc FILE | ktour ...`"),
    (b"BZh", "compressed with bzip2: unpack it first, as in `bzip2 -dc FILE | ktour ...`"),
    (b"\x04\x22\x4d\x18", "compressed with lz4: unpack it first, as in `lz4 -dc FILE | ktour ...`"),
    (
        b"PK\x03\x04",
        "a zip archive, such as .zip, .npz or .xlsx: unpack it, or save it as CSV or .npy",
    ),
    (b"7z\xbc\xaf", "a 7z archive: unpack it first"),
    (b"ARROW1", "an Arrow or Feather file: save it as Parquet or CSV"),
    (b"\x89HDF", "an HDF5 file: save it as .npy or CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel .xls file: save it as CSV"),
    (b"SQLite", "an SQLite database: export the table as CSV"),
];

pub(super) enum Source {
    Text(Box<TextRecords>),

    #[cfg(feature = "npy")]
    Npy(Box<super::npy::NpyRecords>),
    #[cfg(feature = "parquet")]
    Parquet(Box<super::parquet::ParquetRecords>),
}

impl Source {
    /// `path` names a file that has the bytes of `stream`, if there is one.
    #[cfg_attr(not(any(feature = "npy", feature = "parquet")), expect(unused_variables))]
    pub fn open(
        mut stream: Box<dyn Read + Send>,
        path: Option<&Path>,
        query: &Query,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut magic = Vec::new();
        stream.by_ref().take(6).read_to_end(&mut magic)?;
        let stream = Cursor::new(magic.clone()).chain(stream);

        match magic[..] {
            #[cfg(feature = "gzip")]
            [0x1f, 0x8b, ..] => Self::open(
                Box::new(flate2::read::MultiGzDecoder::new(stream)),
                None,
                query,
                &options.unpacked()?,
            ),
            #[cfg(not(feature = "gzip"))]
            [0x1f, 0x8b, ..] => Err(crate::files::format::left_out("gzip")),
            // pzstd begins with a skippable frame.
            #[cfg(feature = "zstd")]
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self::open(Box::new(zstd::Decoder::new(stream)?), None, query, &options.unpacked()?)
            }
            #[cfg(not(feature = "zstd"))]
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Err(crate::files::format::left_out("zstd")),
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1', ..] => Ok(Self::Parquet(Box::new(
                super::parquet::ParquetRecords::new(seekable(stream, path)?, &query.board)?,
            ))),
            #[cfg(not(feature = "parquet"))]
            [b'P', b'A', b'R', b'1', ..] => Err(crate::files::format::left_out("parquet")),
            #[cfg(feature = "npy")]
            [0x93, b'N', b'U', b'M', ..] => Ok(Self::Npy(Box::new(super::npy::NpyRecords::new(
                seekable(stream, path)?,
                &query.board,
            )?))),
            #[cfg(not(feature = "npy"))]
            [0x93, b'N', b'U', b'M', ..] => Err(crate::files::format::left_out("npy")),
            [0x80, 2..=5, ..] => invalid!("it is a Python pickle: save it as .npy or CSV"),
            _ => match FOREIGN.iter().find(|(start, _)| magic.starts_with(start)) {
                Some((_, advice)) => invalid!("it is {advice}"),
                None => Ok(Self::Text(Box::new(TextRecords::new(stream, query, options)?))),
            },
        }
    }

    pub fn as_text(&self) -> Option<&TextRecords> {
        match self {
            Self::Text(text) => Some(text),
            #[cfg(any(feature = "npy", feature = "parquet"))]
            _ => None,
        }
    }

    /// What the shape of the file says that its numbers are.
    pub fn layout(&self) -> Layout {
        match self {
            Self::Text(records) => records.layout(),

            #[cfg(feature = "npy")]
            Self::Npy(records) => records.layout,
            #[cfg(feature = "parquet")]
            Self::Parquet(records) => records.layout,
        }
    }

    /// The number of steps, if the file says itself that each of its rows is a list of so many.
    pub fn declared_steps(&self) -> Option<usize> {
        match self {
            Self::Text(records) => records.named_steps(),

            #[cfg(feature = "npy")]
            Self::Npy(_) => None,
            #[cfg(feature = "parquet")]
            Self::Parquet(records) => records.named_steps,
        }
    }

    /// With `plain`, a row of nothing but indices may go straight there.
    pub fn next(&mut self, plain: Option<&mut Vec<u32>>) -> Result<Next> {
        match self {
            Self::Text(records) => records.next(plain),

            #[cfg(feature = "npy")]
            Self::Npy(records) => Ok(records.next()?.map_or(Next::End, Next::Record)),
            #[cfg(feature = "parquet")]
            Self::Parquet(records) => records.next(plain),
        }
    }
}

/// The file itself, or for a pipe a temporary copy.
#[cfg_attr(not(any(feature = "npy", feature = "parquet")), expect(dead_code))]
fn seekable(mut stream: impl Read, path: Option<&Path>) -> std::io::Result<File> {
    let Some(path) = path else {
        let mut file = tempfile::tempfile()?;
        std::io::copy(&mut stream, &mut file)?;
        return file.rewind().map(|()| file);
    };
    File::open(path)
}
