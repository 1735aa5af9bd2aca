//! The flags that say how a file of tours is read.

use std::path::Path;

use anyhow::Result;
use ktour::{Layout, Query, ReadOptions, Run, TourReader};

use crate::cli::paths;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadingFlags {
    /// What the file holds, where ktour cannot tell: squares in the order visited, or numbered grids
    #[arg(long, value_parser = super::choice::<Layout>(), requires = "file", hide_short_help = true)]
    layout: Option<Layout>,
    /// Whether indices, rows and columns, or the steps of a grid count from 0 or from 1
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(..=1), requires = "file", hide_short_help = true)]
    base: Option<u8>,
}

impl ReadingFlags {
    /// Adds these flags to `options`.
    pub fn open<'a>(
        &self,
        file: &Path,
        query: &'a Query,
        options: ReadOptions,
        run: &Run,
    ) -> Result<TourReader<'a>> {
        let options = options.memory(run.usable_memory());
        let options = self.layout.map_or(options, |layout| options.layout(layout));
        let options = self.base.map_or(options, |base| options.base(base));

        Ok(TourReader::with_options(paths::input(file)?, query, options)?)
    }
}
