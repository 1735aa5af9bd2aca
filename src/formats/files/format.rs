//! The ways to store tours.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::context::ensure;
use super::extensions::check_extension;
use crate::base::error::Error;
use crate::model::board::Board;

/// How a file holds tours. Some formats need a Cargo feature, and are an error without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// A header, and then one tour on each line.
    #[default]
    Csv,
    /// CSV compressed with gzip. Needs the feature `gzip`.
    #[serde(rename = "csv.gz")]
    CsvGzip,
    /// CSV compressed with zstd. Needs the feature `zstd`.
    #[serde(rename = "csv.zst")]
    CsvZstd,
    /// One column of integers for each step. Needs the feature `parquet`.
    Parquet,
    /// One NumPy array of the shape (tours, steps). Reading it needs the feature `npy`.
    Npy,
    /// Numbered boards, with an empty line between them.
    Grid,
    /// An object on each line, whose `tour` is the list of the squares.
    Jsonl,
}

impl Format {
    /// Whether a square can be written as anything but its index.
    pub(crate) fn has_notations(self) -> bool {
        matches!(self, Self::Csv | Self::CsvGzip | Self::CsvZstd | Self::Jsonl)
    }

    /// The format to write under a name: that of its extension, or else CSV. An extension that promises
    /// some other format, as `.xlsx` does, is refused.
    pub(crate) fn for_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        check_extension(Some(path.as_ref()), &["csv", "gz", "zst", "parquet", "npy", "jsonl"])?;
        Ok(Self::of_path(path).unwrap_or_default())
    }

    /// The format that a file's extension stands for, if any.
    pub(crate) fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        match &*path.as_ref().extension()?.to_str()?.to_lowercase() {
            "csv" => Some(Self::Csv),
            "gz" => Some(Self::CsvGzip),
            "zst" => Some(Self::CsvZstd),
            "parquet" => Some(Self::Parquet),
            "npy" => Some(Self::Npy),
            "jsonl" => Some(Self::Jsonl),
            _ => None,
        }
    }
}

/// How a text format writes a square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Notation {
    /// `row * columns + column`, from 0 at the top left.
    #[default]
    Index,
    /// As in chess, with `a1` at the bottom left. For a graph, the names of its vertices.
    Algebraic,
}

impl Notation {
    /// The notation that was asked for, which the format must have, or else the [usual](Self::usual) one.
    pub(crate) fn chosen(
        asked: Option<Self>,
        board: &Board,
        format: Format,
    ) -> Result<Self, Error> {
        let Some(asked) = asked else { return Ok(Self::usual(board, format)) };
        let only = match format {
            _ if format.has_notations() => return Ok(asked),
            Format::Grid if !board.is_graph() => None,
            Format::Grid => Some(Self::Algebraic),
            _ => Some(Self::Index),
        };
        ensure!(
            only == Some(asked),
            "Parquet, .npy and grids hold integers of their own: leave out `notation`, or write CSV"
        );
        Ok(Self::usual(board, format))
    }

    /// Indices, except that text has the names of a graph's vertices.
    pub(crate) fn usual(board: &Board, format: Format) -> Self {
        if board.is_graph() && format.has_notations() { Self::Algebraic } else { Self::Index }
    }
}

#[cfg_attr(
    all(feature = "gzip", feature = "zstd", feature = "parquet", feature = "npy"),
    expect(dead_code)
)]
pub(crate) fn left_out(feature: &str) -> Error {
    Error::Invalid(format!("this format needs ktour's Cargo feature `{feature}`"))
}
