//! Compresses each batch as a gzip member or a zstd frame of its own. Those may simply be joined.

use crate::base::error::Result;
use crate::formats::files::format::Format;

pub(super) type Compressor = Box<dyn FnMut(Vec<u8>) -> Vec<u8>>;

// Neighbouring rows are so alike that higher levels than these gain little.
pub(super) fn compressor(format: Format) -> Result<Compressor> {
    match format {
        #[cfg(feature = "gzip")]
        Format::CsvGzip => Ok(Box::new(|text| {
            use std::io::Write;
            let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(2));
            member.write_all(&text).and_then(|()| member.finish()).expect("memory takes any bytes")
        })),
        #[cfg(not(feature = "gzip"))]
        Format::CsvGzip => Err(crate::formats::files::format::left_out("gzip")),
        #[cfg(feature = "zstd")]
        Format::CsvZstd => {
            let mut compressor = zstd::bulk::Compressor::new(3)?;
            compressor.include_checksum(true)?;
            Ok(Box::new(move |text| {
                let mut frame = compressor.compress(&text).expect("memory takes any bytes");
                frame.shrink_to_fit();
                frame
            }))
        }
        #[cfg(not(feature = "zstd"))]
        Format::CsvZstd => Err(crate::formats::files::format::left_out("zstd")),
        _ => Ok(Box::new(|text| text)),
    }
}
