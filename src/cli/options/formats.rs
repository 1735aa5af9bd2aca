//! The values of the flags that say how tours are written.

use ktour::{Format, Notation, Writing};

pub fn writing(format: Option<TourFormat>, notation: Option<NotationChoice>) -> Writing {
    Writing { format: format.map(Into::into), notation: notation.map(Into::into) }
}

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
    Jsonl,
}

impl From<TourFormat> for Format {
    fn from(format: TourFormat) -> Self {
        match format {
            TourFormat::Csv => Self::Csv,
            TourFormat::Gzip => Self::CsvGzip,
            TourFormat::Zstd => Self::CsvZstd,
            TourFormat::Parquet => Self::Parquet,
            TourFormat::Npy => Self::Npy,
            TourFormat::Grid => Self::Grid,
            TourFormat::Jsonl => Self::Jsonl,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum NotationChoice {
    Index,
    #[value(alias = "names")]
    Algebraic,
}

impl From<NotationChoice> for Notation {
    fn from(choice: NotationChoice) -> Self {
        match choice {
            NotationChoice::Index => Self::Index,
            NotationChoice::Algebraic => Self::Algebraic,
        }
    }
}
