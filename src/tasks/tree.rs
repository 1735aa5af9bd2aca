//! A request to show the tree of a search.

use super::Destination;
use crate::base::error::{Result, invalid};
use crate::formats::files::Output;
use crate::formats::shown::{TreeFormat, TreeReport};
use crate::jobs::shown::{Saving, SearchTree, check_workers};
use crate::model::query::Query;
use crate::run::Run;

/// Which searches to measure and how to write them, as flags or keywords say it.
#[derive(Clone, Debug, Default)]
pub struct TreeRequest {
    /// See [`SearchTree::split_depths`].
    pub split_depths: Vec<usize>,
    /// Each is the name of a [`Saving`] to search without, or `all`.
    pub without: Vec<String>,
    /// See [`SearchTree::measure_savings`].
    pub savings: bool,
    /// See [`TreeReport::workers`].
    pub workers: Option<usize>,
    /// If none is given, it is that of the output's extension.
    pub format: Option<TreeFormat>,
}

/// The savings that some names stand for.
pub(super) fn savings_named(names: &[String]) -> Result<Vec<Saving>> {
    let mut savings = Vec::new();
    for name in names.iter().flat_map(|names| names.split(',')).map(str::trim) {
        match name.parse() {
            Ok(saving) => savings.push(saving),
            Err(_) if name.eq_ignore_ascii_case("all") => savings.extend(Saving::ALL),
            Err(_) => invalid!(
                "`without` takes pruning, symmetry, merging or all, and not {}",
                crate::base::error::quoted(name)
            ),
        }
    }
    Ok(savings)
}

impl TreeRequest {
    /// The format, if the request can be carried out and written there.
    pub fn checked_format(&self, to: &Destination) -> Result<TreeFormat> {
        use TreeFormat::{Csv, Html, Json, Svg, Text};
        let known = [
            ("txt", Text),
            ("csv", Csv),
            ("json", Json),
            ("jsonl", Json),
            ("svg", Svg),
            ("html", Html),
            ("htm", Html),
        ];
        let format = match self.format {
            Some(format) => format,
            None => Output::format_for(to.output.as_deref(), &known)?,
        };
        savings_named(&self.without)?;
        self.workers.map(check_workers).transpose()?;
        if self.savings {
            if !self.without.is_empty() {
                invalid!("`savings` adds each saving in turn, so it does not go with `without`");
            } else if self.split_depths.len() > 1 {
                invalid!(
                    "`savings` compares searches at one depth, so give only one `split_depth`"
                );
            } else if self.workers.is_some() {
                invalid!(
                    "`savings` compares the nodes of searches, and has no replay for `workers`"
                );
            } else if matches!(format, Svg | Html) {
                invalid!(
                    "`savings` is a table, as text, CSV or JSON. To draw one of its searches, give `without`"
                );
            }
        }
        to.check().map(|()| format)
    }

    /// Searches for a report in this format. A page gets several depths, unless some are given.
    pub fn measure(&self, query: &Query, format: TreeFormat, run: &Run) -> Result<TreeReport> {
        let mut tree = SearchTree::new(query).split_depths(self.split_depths.iter().copied());
        tree = savings_named(&self.without)?.into_iter().fold(tree, SearchTree::without);
        if format == TreeFormat::Html {
            tree = tree.range_of_depths();
        }
        if self.savings {
            return Ok(TreeReport::of_savings(query, tree.measure_savings(run)?));
        }
        let report = TreeReport::new(query, tree.measure(run)?);
        self.workers.into_iter().try_fold(report, TreeReport::workers)
    }
}
