//! Opens a file of tours in any format, which its first bytes tell.

use super::text::{Next, TextRecords};
use super::{Layout, ReadOptions};
use crate::base::error::Result;
use crate::formats::files::Input;
use crate::model::query::Query;

pub(super) enum Source {
    Text(Box<TextRecords>),

    #[cfg(feature = "npy")]
    Npy(Box<super::npy::NpyRecords>),
    #[cfg(feature = "parquet")]
    Parquet(Box<super::parquet::ParquetRecords>),
}

impl Source {
    pub fn open(input: Input, query: &Query, options: &ReadOptions) -> Result<Self> {
        let mut input = input.unpacked()?;
        if input.begins_with(b"PAR1")? {
            return cfg_select! {
                feature = "parquet" => super::parquet::ParquetRecords::new(input.seekable()?, &query.board)
                    .map(|records| Self::Parquet(Box::new(records))),
                _ => Err(crate::formats::files::format::left_out("parquet")),
            };
        }
        if input.begins_with(b"\x93NUM")? {
            return cfg_select! {
                feature = "npy" => super::npy::NpyRecords::new(input.seekable()?, &query.board)
                    .map(|records| Self::Npy(Box::new(records))),
                _ => Err(crate::formats::files::format::left_out("npy")),
            };
        }
        Ok(Self::Text(Box::new(TextRecords::new(input.decoded()?, query, options)?)))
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
            Self::Npy(records) => records.next(plain),
            #[cfg(feature = "parquet")]
            Self::Parquet(records) => records.next(plain),
        }
    }
}
