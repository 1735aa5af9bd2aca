//! A request to join the results of shards.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Destination, TourShards, Writing};
use crate::base::error::{Result, invalid};
use crate::formats::files::{Input, Output, TourWriter};
use crate::jobs::count::{Count, Partial};
use crate::jobs::list::Bookmark;
use crate::model::query::Query;
use crate::run::Run;

/// The files of some shards, and where their sum goes.
#[derive(Clone, Debug)]
pub struct MergeRequest {
    to: Destination,
    has_tours: bool,
}

impl MergeRequest {
    /// Tells from their metadata whether the files hold tours or counts, and refuses to write over any.
    pub fn new(mut files: Vec<PathBuf>, output: Option<PathBuf>) -> Result<Self> {
        // A wildcard brings in the metadata along with the tours.
        let companions = HashSet::<_>::from_iter(files.iter().map(TourShards::metadata_path));
        files.retain(|file| !companions.contains(file));
        let has_tours = files.iter().any(|file| TourShards::metadata_path(file).exists());
        let to = Destination { inputs: files, output, ..Destination::default() };
        if has_tours {
            to.check_with_metadata()?
        } else {
            to.check()?
        }
        Ok(Self { to, has_tours })
    }

    /// Whether they are the shards of a list or a sample, and not of a count.
    pub fn has_tours(&self) -> bool {
        self.has_tours
    }

    /// How many shards there are.
    #[cfg(feature = "cli")]
    pub(crate) fn shards(&self) -> usize {
        self.to.inputs.len()
    }

    /// Adds up the shards of a count, which has no use for a way of `writing` tours.
    pub fn count(
        &self,
        writing: Writing,
        open: impl Fn(&Path) -> Result<Input>,
    ) -> Result<(Query, Count)> {
        if writing.format.is_some() || writing.notation.is_some() {
            invalid!(
                "this `format` or `notation` is for tours, and these are the shards of a count"
            );
        }
        let parts = self.to.inputs.iter().map(|file| Partial::read_from(open(file)?));
        let parts: Vec<Partial> = parts.collect::<Result<_>>()?;
        let count = Partial::merge(&parts)?;
        Ok((parts[0].query().clone(), count))
    }

    /// Checks every row of the shards, and writes them all. Squares are written as the shards have them,
    /// unless `writing` says otherwise.
    pub fn write_tours(&self, writing: Writing, output: Output, run: &Run) -> Result<Bookmark> {
        let shards = TourShards::open(&self.to.inputs)?;
        let query = shards.whole().query();
        let (format, mut notation) = writing.chosen(self.to.output.as_deref(), query.board())?;
        if writing.notation.is_none() && format.has_notations() {
            notation = shards.notation();
        }
        shards.merge(TourWriter::new(output, query, format, notation, run)?, run)?;
        Ok(shards.whole().clone())
    }
}
