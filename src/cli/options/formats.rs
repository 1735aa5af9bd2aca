//! The values of the flags that say how tours are written.

use std::path::Path;

use anyhow::Result;
use ktour::{Board, Format, Notation};

use crate::cli::paths::check_extension;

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
            return match path.and_then(Format::of_path) {
                Some(format) => Ok(format),
                None => check_extension(path, &["csv", "gz", "zst", "parquet", "npy"])
                    .map(|()| Format::Csv),
            };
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
    /// Text has the names of a graph's vertices unless indices are asked for.
    pub fn choose(asked: Option<Self>, board: &Board, format: Format) -> Notation {
        let has_names = board.is_graph() && format.has_notations();
        asked.unwrap_or(if has_names { Self::Algebraic } else { Self::Index }).into()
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
