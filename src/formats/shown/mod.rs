//! Writes what was seen of a search: the cuts of a tree, and the trace to one tour.
//!
//! | file | writes |
//! | --- | --- |
//! | `table`, `records` | cuts as text, and their subtrees as CSV or JSON |
//! | `timeline` | the threads' work as SVG, with the `bars` that the page has too |
//! | `tree_page`, `trace_page` | the data of the two pages, whose HTML, CSS and scripts are in `pages` |
//! | `page` | puts a page together |

mod bars;
mod page;
mod records;
mod table;
mod timeline;
mod trace_page;
mod tree_page;

use std::borrow::Cow;
use std::io::Write;
use std::time::Duration;

pub(crate) use self::records::EventWriter;
pub use self::trace_page::TracePage;
use crate::base::error::Result;
use crate::base::text::{counted, listed};
use crate::jobs::shown::{Timetable, TreeCut, check_workers};
use crate::model::query::Query;

/// How the cuts of a tree are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum TreeFormat {
    /// A short table.
    Text,
    /// A row for each subtree.
    Csv,
    /// An object on a line for each subtree.
    Json,
    /// The threads' timeline.
    Svg,
    /// A page with controls for the depth and the number of workers.
    Html,
}

/// The cuts of a [`SearchTree`](crate::SearchTree), ready to be written.
///
/// ```
/// use ktour::{Query, Run, SearchTree, TreeFormat, TreeReport};
/// let query = Query::new("5x5".parse()?);
/// let cuts = SearchTree::new(&query).split_depths([1, 3]).measure(&Run::new())?;
/// let mut svg = Vec::new();
/// TreeReport::new(&query, cuts).workers(16)?.write(TreeFormat::Svg, &mut svg)?;
/// assert!(svg.starts_with(b"<svg"));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TreeReport {
    query: Query,
    cuts: Vec<TreeCut>,
    workers: Option<usize>,
    is_of_savings: bool,
}

impl TreeReport {
    /// For the cuts of [`measure`](crate::SearchTree::measure).
    pub fn new(query: &Query, cuts: Vec<TreeCut>) -> Self {
        Self { query: query.clone(), cuts, workers: None, is_of_savings: false }
    }

    /// For the cuts of [`measure_savings`](crate::SearchTree::measure_savings). Each is then one row or record.
    pub fn of_savings(query: &Query, cuts: Vec<TreeCut>) -> Self {
        Self { is_of_savings: true, ..Self::new(query, cuts) }
    }

    /// Shows a [replay](TreeCut::replay) on so many workers.
    pub fn workers(self, workers: usize) -> Result<Self> {
        check_workers(workers).map(|()| Self { workers: Some(workers), ..self })
    }

    /// Those that it was given.
    pub fn cuts(&self) -> &[TreeCut] {
        &self.cuts
    }

    /// The timetable that it shows for one of its cuts: the replay, if there is one.
    pub fn timetable<'a>(&self, cut: &'a TreeCut) -> Cow<'a, Timetable> {
        let replay = self.workers.and_then(|workers| cut.replay(workers).ok());
        replay.map_or(Cow::Borrowed(cut.timetable()), Cow::Owned)
    }

    /// Writes all of it.
    pub fn write(&self, format: TreeFormat, output: &mut dyn Write) -> Result<()> {
        let text = match format {
            TreeFormat::Csv | TreeFormat::Json => return records::write(self, format, output),
            TreeFormat::Text if self.is_of_savings => table::of_savings(self),
            TreeFormat::Text => table::of_cuts(self),
            TreeFormat::Svg => timeline::Timeline(self).to_string(),
            TreeFormat::Html => tree_page::page(self),
        };
        Ok(output.write_all(text.as_bytes())?)
    }
}

/// Such as `with pruning and symmetry`.
fn savings_in_words(cut: &TreeCut) -> String {
    match cut.savings() {
        [] => "by the textbook's backtracker".to_owned(),
        savings => format!("with {}", listed(savings)),
    }
}

/// Such as `measured on 2 threads`.
fn timetable_in_words(timetable: &Timetable) -> String {
    if timetable.is_replay() {
        format!("replayed on {}", counted(timetable.threads(), "worker"))
    } else {
        format!("measured on {}", counted(timetable.threads(), "thread"))
    }
}

/// A time in three digits, with its unit.
fn time_in_words(time: Duration) -> String {
    let (amount, unit) = match time.as_secs_f64() {
        seconds @ ..1e-3 => (1e6 * seconds, "µs"),
        seconds @ ..1.0 => (1e3 * seconds, "ms"),
        seconds => (seconds, "s"),
    };
    let decimals = usize::from(amount < 10.0) + usize::from(amount < 100.0);
    format!("{amount:.decimals$} {unit}")
}
