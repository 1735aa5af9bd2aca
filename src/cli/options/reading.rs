//! The flags that say how a file of tours is read.

use std::path::Path;

use anyhow::Result;
use ktour::{Layout, Query, ReadOptions, TourReader};

use crate::cli::paths;

#[derive(Clone, Copy, clap::ValueEnum)]
enum LayoutChoice {
    Names,
    Indices,
    Pairs,
    Grid,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadingFlags {
    /// What the file holds, where ktour cannot tell: squares in the order visited, or numbered grids
    #[arg(long, value_enum)]
    layout: Option<LayoutChoice>,
    /// Whether indices, rows and columns, or the steps of a grid count from 0 or from 1
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(..=1))]
    base: Option<u8>,
}

impl ReadingFlags {
    /// With `every_row`, a row that cannot be read is a faulty tour and no error.
    pub fn open<'a>(
        &self,
        file: &Path,
        query: &'a Query,
        every_row: bool,
    ) -> Result<TourReader<'a>> {
        let layout = self.layout.map(|choice| match choice {
            LayoutChoice::Names => Layout::Names,
            LayoutChoice::Indices => Layout::Indices,
            LayoutChoice::Pairs => Layout::Pairs,
            LayoutChoice::Grid => Layout::Grid,
        });
        let options = layout.into_iter().fold(ReadOptions::new(), ReadOptions::layout);
        let options = self.base.into_iter().fold(options, ReadOptions::base);
        let options = if every_row { options.every_row() } else { options };
        Ok(TourReader::with_options(paths::input(file)?, query, options)?)
    }
}
