//! The values of the flags that say how tours are written.

use std::path::Path;

use anyhow::Result;
use ktour::{Board, Format, Notation};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TourFormat {
    Csv,
    #[value(name = "csv.gz", alias = "gz")]
    Gzip,
    #[value(name = "csv.zst", alias = "zst")]
    Zstd,
    Parquet,
    Npy,
    Grid,
}

impl TourFormat {
    pub fn choose(asked: Option<Self>, path: Option<&Path>) -> Result<Format> {
        let Some(asked) = asked else {
            return Ok(path.map_or(Ok(Format::Csv), Format::for_path)?);
        };
        Ok(match asked {
            Self::Csv => Format::Csv,
            Self::Gzip => Format::CsvGzip,
            Self::Zstd => Format::CsvZstd,
            Self::Parquet => Format::Parquet,
            Self::Npy => Format::Npy,
            Self::Grid => Format::Grid,
        })
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum NotationChoice {
    Index,
    #[value(alias = "names")]
    Algebraic,
}

impl NotationChoice {
    pub fn choose(asked: Option<Self>, board: &Board, format: Format) -> Result<Notation> {
        Ok(Notation::chosen(asked.map(Into::into), board, format)?)
    }
}

impl From<NotationChoice> for Notation {
    fn from(choice: NotationChoice) -> Self {
        match choice {
            NotationChoice::Index => Self::Index,
            NotationChoice::Algebraic => Self::Algebraic,
        }
    }
}
