//! Where data comes from. This is the one place where bytes are unpacked, and become text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::context::{Context, ensure};
use crate::base::error::{Result, invalid, quoted};

/// The limit for a file that is read whole, and for a line of any other.
pub(crate) const MAX_TEXT_BYTES: usize = 64 << 20;
const BUFFER_BYTES: usize = 1 << 17;
const MOST_COMPRESSIONS: usize = 2;

const GZIP: &[u8] = b"\x1f\x8b";
/// pzstd begins with a skippable frame.
const ZSTD: [&[u8]; 2] = [b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"];

/// Formats that are not read, each with the bytes that begin it and what to do about it.
const FOREIGN: [(&[u8], &str); 10] = [
    (b"\xfd7zXZ", "compressed with xz: unpack it first, as in `xz -dc FILE | ktour ...`"),
    (b"BZh", "compressed with bzip2: unpack it first, as in `bzip2 -dc FILE | ktour ...`"),
    (b"\x04\x22\x4d\x18", "compressed with lz4: unpack it first, as in `lz4 -dc FILE | ktour ...`"),
    (
        b"PK\x03\x04",
        "a zip archive, such as .zip, .npz or .xlsx: unpack it, or save it as CSV or .npy",
    ),
    (b"7z\xbc\xaf", "a 7z archive: unpack it first"),
    (b"ARROW1\0", "an Arrow or Feather file: save it as Parquet or CSV"),
    (b"\x89HDF", "an HDF5 file: save it as .npy or CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel .xls file: save it as CSV"),
    (b"SQLite format", "an SQLite database: export the table as CSV"),
    (b"\x80", "a Python pickle: save it as .npy or CSV"),
];

/// A file or stream to read, with a name for messages.
pub struct Input {
    pub(crate) name: String,
    pub(crate) stream: Box<dyn Read + Send>,
    /// Set for an ordinary file, which can be read again and may have metadata beside it.
    pub(crate) path: Option<PathBuf>,
    is_unpacked_copy: bool,
}

/// Text in UTF-8. Any byte that was no text has become U+FFFD, which no reader takes for a cell.
pub(crate) type TextStream = BufReader<Box<dyn Read + Send>>;

impl Input {
    /// A file, device or named pipe.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        ensure!(!path.is_dir(), "{name} is a folder, not a file");
        let file = File::open(path).cannot("open", path)?;
        Ok(Self { path: path.is_file().then(|| path.to_owned()), ..Self::from_reader(name, file) })
    }

    /// Any stream, such as standard input or bytes in memory.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), stream: Box::new(reader), path: None, is_unpacked_copy: false }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Takes off gzip or zstd, and refuses a format that ktour does not read.
    pub(crate) fn unpacked(mut self) -> Result<Self> {
        for _ in 0..=MOST_COMPRESSIONS {
            if self.begins_with(GZIP)? {
                self.stream = without_gzip(self.stream)?;
            } else if self.begins_with(ZSTD[0])? || self.begins_with(ZSTD[1])? {
                self.stream = without_zstd(self.stream)?;
            } else {
                for (start, advice) in FOREIGN {
                    ensure!(!self.begins_with(start)?, "it is {advice}");
                }
                return Ok(self);
            }
            self.is_unpacked_copy = true;
        }
        invalid!("it is compressed several times over: unpack it first")
    }

    /// Reads no further than the first byte that differs, so that it does not wait on a slow pipe.
    pub(crate) fn begins_with(&mut self, start: &[u8]) -> io::Result<bool> {
        let mut seen = Vec::new();
        while seen.len() < start.len()
            && start.starts_with(&seen)
            && self.stream.by_ref().take(1).read_to_end(&mut seen)? > 0
        {}
        let is_match = seen == start;
        let rest = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        self.stream = Box::new(Cursor::new(seen).chain(rest));
        Ok(is_match)
    }

    /// The text of an input that is unpacked. It is UTF-8, unless a byte-order mark says UTF-16.
    pub(crate) fn decoded(self) -> Result<TextStream> {
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build_with_buffer(self.stream, vec![0; BUFFER_BYTES])?;
        Ok(BufReader::with_capacity(BUFFER_BYTES, Box::new(decoder)))
    }

    /// The text as it comes.
    pub(crate) fn text_stream(self) -> Result<TextStream> {
        self.unpacked()?.decoded()
    }

    /// All of the text.
    pub(crate) fn text(self) -> Result<String> {
        rest_of(self.text_stream()?, String::new())
    }

    /// The file itself, or for a pipe or a compressed file a temporary copy.
    #[cfg(any(feature = "npy", feature = "parquet"))]
    pub(crate) fn seekable(mut self) -> io::Result<File> {
        if let (Some(path), false) = (&self.path, self.is_unpacked_copy) {
            return File::open(path);
        }
        let mut file = tempfile::tempfile()?;
        io::copy(&mut self.stream, &mut file)?;
        io::Seek::rewind(&mut file)?;
        Ok(file)
    }
}

/// Adds what is left of a stream to the `text` that was read from it.
pub(crate) fn rest_of(mut stream: TextStream, mut text: String) -> Result<String> {
    loop {
        let piece = whole_characters(stream.fill_buf()?);
        let length = piece.len();
        if length == 0 {
            return Ok(text);
        }
        ensure!(
            text.len() + length <= MAX_TEXT_BYTES,
            "it is over the limit of 64 MiB. It begins {}",
            quoted(&text[..text.floor_char_boundary(100)])
        );
        text.push_str(piece);
        stream.consume(length);
    }
}

/// Bytes of a [`TextStream`] that are cut only at ASCII, or where a read ended.
pub(crate) fn whole_characters(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("the decoder gives whole characters")
}

fn without_gzip(stream: Box<dyn Read + Send>) -> Result<Box<dyn Read + Send>> {
    cfg_select! {
        feature = "gzip" => Ok(Box::new(flate2::read::MultiGzDecoder::new(stream))),
        _ => {
            drop(stream);
            Err(super::format::left_out("gzip"))
        }
    }
}

fn without_zstd(stream: Box<dyn Read + Send>) -> Result<Box<dyn Read + Send>> {
    cfg_select! {
        feature = "zstd" => Ok(Box::new(zstd::Decoder::new(stream)?)),
        _ => {
            drop(stream);
            Err(super::format::left_out("zstd"))
        }
    }
}
