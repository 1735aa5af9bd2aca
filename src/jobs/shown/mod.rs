//! The search, made visible: the subtrees of a cut and the threads that took them, or each move to one tour.

mod cut;
mod trace;
mod tree;

#[cfg(feature = "files")]
pub(crate) use self::cut::check_workers;
pub use self::cut::{Subtree, Timetable, TreeCut};
pub use self::trace::{BackReason, Trace, TraceEnd, TraceEvent};
pub use self::tree::SearchTree;
use crate::base::error::{Result, invalid};
use crate::engines::search::Accepts;
use crate::model::check::Checker;
use crate::model::problem::Problem;
use crate::model::query::{Numbering, Query};

/// A way in which ktour's search does less than the textbook's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Saving {
    /// A move that plainly leads to no tour is not made.
    Pruning,
    /// Of the openings that are images of each other, only one is searched.
    Symmetry,
    /// A position that is reached again is not searched again.
    Merging,
}

impl Saving {
    /// Without all of these, the search is the textbook's.
    pub const ALL: [Self; 3] = [Self::Pruning, Self::Symmetry, Self::Merging];
}

fn problem_of(query: &Query) -> Result<Problem> {
    if query.goal.is_some() {
        invalid!(
            "`fewest` and `most` compare all the tours, and this shows a search that judges each by itself"
        );
    }
    Problem::new(query)
}

/// Whether it takes a look at a whole tour to tell that it is one of a query's.
fn is_judged_whole(query: &Query, problem: &Problem) -> bool {
    query.magic || query.symmetry.is_some() || problem.has_other_forms()
}

fn judge<'a>(query: &Query, problem: &'a Problem) -> Accepts<'a> {
    if !is_judged_whole(query, problem) {
        return Box::new(|_| true);
    }
    let numbering = Numbering::new(query);
    let mut checker = Checker::new(query);
    Box::new(move |vertices| {
        let mut squares = vertices.to_vec();
        problem.embedding.to_squares(&mut squares);
        numbering.is_canonical(vertices) && checker.check(&squares).is_ok()
    })
}
