//! Encodes one column of one row group of a Parquet file.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::{ColumnCloseResult, get_column_writer, get_typed_column_writer};
use parquet::data_type::Int32Type;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterProperties;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

pub(super) const ROWS_PER_PAGE: usize = 1 << 18;

/// `runs` are the column's indices, each in so many little-endian bytes.
pub(super) fn encode<'a>(
    column: &ColumnDescPtr,
    properties: &Arc<WriterProperties>,
    runs: impl Iterator<Item = &'a [u8]>,
    index_bytes: usize,
) -> Result<(Bytes, ColumnCloseResult)> {
    let mut chunk = TrackedWrite::new(Vec::new());
    let pages = SerializedPageWriter::new(&mut chunk);
    let summary = if index_bytes == 1 {
        write_bytes(column, properties, &Vec::from_iter(runs).concat(), pages)?
    } else {
        let writer = get_column_writer(Arc::clone(column), Arc::clone(properties), Box::new(pages));
        let mut writer = get_typed_column_writer::<Int32Type>(writer);
        let little_endian =
            |index: &[u8]| index.iter().rev().fold(0, |value, &byte| value << 8 | i32::from(byte));
        for run in runs {
            writer.write_batch(
                &Vec::from_iter(run.chunks_exact(index_bytes).map(little_endian)),
                None,
                None,
            )?;
        }
        writer.close()?
    };
    Ok((chunk.into_inner()?.into(), summary))
}

/// The library's writer hashes every value to find it in a dictionary, which takes most of the time
/// of a list. With the dictionary 0, 1, 2, ..., a byte is its own entry, and a page is a plain copy.
fn write_bytes(
    column: &ColumnDescPtr,
    properties: &WriterProperties,
    indices: &[u8],
    mut pages: impl PageWriter,
) -> Result<ColumnCloseResult> {
    let (least, most) = indices
        .iter()
        .fold((u8::MAX, 0), |(least, most), &index| (least.min(index), most.max(index)));
    let mut compressor = zstd::bulk::Compressor::new(1)?;
    let dictionary = Vec::from_iter((0..=i32::from(most)).flat_map(i32::to_le_bytes));
    let buf = compressor.compress(&dictionary)?.into();
    let num_values = u32::from(most) + 1;
    let page =
        Page::DictionaryPage { buf, num_values, encoding: Encoding::PLAIN, is_sorted: false };
    let mut written = vec![pages.write_page(CompressedPage::new(page, dictionary.len()))?];

    for indices in indices.chunks(ROWS_PER_PAGE) {
        let bytes = hybrid(indices);
        let page = Page::DataPage {
            buf: compressor.compress(&bytes)?.into(),
            num_values: indices.len() as u32,
            encoding: Encoding::RLE_DICTIONARY,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        written.push(pages.write_page(CompressedPage::new(page, bytes.len()))?);
    }
    pages.close()?;

    let metadata = ColumnChunkMetaData::builder(Arc::clone(column))
        .set_compression(properties.compression(column.path()))
        .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
        .set_num_values(indices.len() as i64)
        .set_total_compressed_size(written.iter().map(|page| page.compressed_size as i64).sum())
        .set_total_uncompressed_size(written.iter().map(|page| page.uncompressed_size as i64).sum())
        .set_dictionary_page_offset(Some(written[0].offset as i64))
        .set_data_page_offset(written[1].offset as i64)
        .set_statistics(Statistics::int32(
            Some(least.into()),
            Some(most.into()),
            None,
            Some(0),
            false,
        ))
        .build()?;
    Ok(ColumnCloseResult {
        bytes_written: written.iter().map(|page| page.bytes_written).sum(),
        rows_written: indices.len() as u64,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    })
}

/// Parquet's hybrid of repeats and bit-packed runs, with 8 bits to a value. A run's header is a
/// varint: twice the length of a repeat, or twice the number of its groups of eight, plus 1.
fn hybrid(indices: &[u8]) -> Vec<u8> {
    /// Some readers take no more groups than fit a header of one byte.
    const LONGEST_RUN: usize = 63 * 8;
    let mut bytes = Vec::with_capacity(indices.len() + indices.len() / 256 + 16);
    bytes.push(8);
    for run in indices.chunks(LONGEST_RUN) {
        if run.len() >= 64 && run[1..] == run[..run.len() - 1] {
            bytes.extend([(2 * run.len()) as u8 | 0x80, (run.len() >> 6) as u8, run[0]]);
        } else {
            bytes.push(2 * run.len().div_ceil(8) as u8 + 1);
            bytes.extend(run);
            bytes.resize(bytes.len() + run.len().next_multiple_of(8) - run.len(), 0);
        }
    }
    bytes
}
