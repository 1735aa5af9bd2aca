//! Finds the rows of a list of magic tours.
//!
//! The quickest search does not meet them in list order, so they are held until it ends. A list with a
//! limit uses a slower search that does, and so can stop early.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::Bookmark;
use super::batch::Delivery;
use crate::base::error::{Error, Result, invalid};
use crate::engines::magic::MagicSearch;
use crate::model::problem::Problem;
use crate::run::TourRange;
use crate::run::{Job, in_words};

/// A checkpoint has what is held, and must stay small enough to be read.
const MOST_HELD_STEPS: usize = 1 << 22;
/// For each step that is held: the 16 forms of its tour, as vectors, end to end, as squares and as text.
const BYTES_PER_HELD_STEP: usize = 16 * 20;
/// Each bookmark that is handed over is copied, with all that it holds.
const GAP_BETWEEN_BOOKMARKS: Duration = Duration::from_millis(100);

pub(super) fn plan(job: &Job, problem: &Problem, bookmark: &Bookmark) -> Result<MagicSearch> {
    if bookmark.limit.is_some() {
        return MagicSearch::in_list_order(job, &bookmark.query, problem);
    }
    let search = MagicSearch::new(job, &bookmark.query, problem, bookmark.shard)?;
    if !search.is_in_reach() {
        return Err(Error::OutOfReach(format!(
            "this list is out of reach: it would take about {} of one core.\nGive clues or an \
             `opening`, or a `limit` to get tours as they are found.",
            in_words(search.seconds(&[]))
        )));
    }
    Ok(search)
}

pub(super) fn deliver(job: &Job, problem: &Problem, delivery: &mut Delivery) -> Result<()> {
    let search = &plan(job, problem, &delivery.bookmark)?;
    delivery.packer.keeps_tours = true;
    if delivery.bookmark.remainder.is_some() && delivery.bookmark.cut != search.cut() {
        invalid!("the saved work was cut differently: carry on with the ktour that began it");
    }
    delivery.bookmark.cut = search.cut();
    let range = &delivery.bookmark.remainder.clone().unwrap_or_else(TourRange::whole);
    if delivery.bookmark.limit.is_some() {
        return search.run(job, range, |found, left| {
            let tours = Vec::from_iter(found.iter().flat_map(|tour| search.tours_for(tour)));
            delivery.bookmark.remainder = Some(left);
            delivery.hand_over_vertices(&tours.concat())
        });
    }
    job.forecast(search.estimate(job, &range.from).seconds, None);
    if hold_all(job, search, range, delivery)?.is_continue() {
        let held = std::mem::take(&mut delivery.bookmark.held);
        let held = held.chunks_exact(problem.len());
        let mut tours = Vec::from_iter(held.flat_map(|tour| search.tours_for(tour)));
        tours.sort_unstable();
        delivery.bookmark.remainder =
            Some(TourRange { from: range.to.clone(), to: range.to.clone() });
        let _ = delivery.hand_over_vertices(&tours.concat());
    }
    Ok(())
}

/// Runs the search to its end, unless the caller wants no more.
fn hold_all(
    job: &Job,
    search: &MagicSearch,
    range: &TourRange,
    delivery: &mut Delivery,
) -> Result<ControlFlow<()>> {
    let room = MOST_HELD_STEPS.min(job.memory.total() / BYTES_PER_HELD_STEP);
    let mut flow = ControlFlow::Continue(());
    let mut last_told = Instant::now();
    let outcome = search.run(job, range, |found, left| {
        delivery.bookmark.held.extend(found.concat());
        delivery.bookmark.remainder = Some(left);
        if last_told.elapsed() >= GAP_BETWEEN_BOOKMARKS {
            flow = delivery.hand_over_vertices(&[]);
            last_told = Instant::now();
        }
        if delivery.bookmark.held.len() > room { ControlFlow::Break(()) } else { flow }
    });
    if delivery.bookmark.held.len() > room {
        return Err(Error::OutOfReach(
            "there are too many magic tours to sort at once: cut the list up with `shard`, or give a \
             `limit` to get them as they are found"
                .to_owned(),
        ));
    }
    if outcome.is_err() && flow.is_continue() {
        let _ = delivery.hand_over_vertices(&[]);
    }
    outcome.map(|()| flow)
}
