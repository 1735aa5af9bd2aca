//! Offers a board's tours or puzzles to its splits, until they are full.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::Task;
use super::filling::{Draft, Filling};
use crate::base::error::{Error, Result};
use crate::base::random::Random;
use crate::jobs::list::Sampler;
use crate::jobs::puzzle::Puzzles;

/// Tours are drawn in rounds, which double up to this many steps.
const FIRST_ROUND: u64 = 256;
const MOST_STEPS_PER_ROUND: u64 = 1 << 21;
/// The streams of a seed's attempt that choose the lengths of openings. The sampler's attempts are far below.
const LENGTHS: u64 = u64::MAX;

pub(super) fn fill(mut filling: Filling) -> Result<()> {
    if filling.is_full() {
        return Ok(());
    }
    let outcome = if filling.dataset.task == Task::Puzzle {
        offer_puzzles(&mut filling)
    } else {
        offer_tours(&mut filling)
    };
    outcome.map_err(|error| match error {
        Error::NoTour(reason) => {
            Error::NoTour(format!("there are no {}, since {reason}", filling.query))
        }
        error => error,
    })
}

fn offer_tours(filling: &mut Filling) -> Result<()> {
    let &mut Filling { dataset, job, query, .. } = filling;
    let run = &job.inner_run();
    job.begin("preparing to sample");
    let sampler = Sampler::new(&query.numbered(), dataset.seed, run)?;
    filling.prepare_to_count(&sampler)?;
    job.begin("making rows");

    let steps = query.board.square_count();
    let vertices = query.board.vertices();
    let lengths = dataset.lengths(query);
    let mut rows = 0..FIRST_ROUND;
    while !filling.is_full() {
        let tours = sampler.rows(rows.clone(), run)?;
        let draft = |(place, squares): (usize, &[u32])| {
            let number = rows.start + place as u64;
            let length = || {
                Random::for_attempt(dataset.seed, number, LENGTHS).below(lengths.clone().count())
            };
            let given = lengths.start() + if dataset.task == Task::Complete { length() } else { 0 };
            let tour = squares.iter().map(|&square| vertices[square as usize]).collect();
            Draft { number, tour, given, puzzle: None }
        };
        let placer = &filling.placer;
        let tours = tours.par_chunks(steps).enumerate();
        let placed: Vec<_> =
            job.pool.install(|| tours.map(|tour| placer.place(draft(tour))).collect());
        placed.into_iter().try_for_each(|placed| filling.offer(placed))?;
        rows = rows.end..rows.end + rows.end.min(MOST_STEPS_PER_ROUND / steps as u64);
    }
    Ok(())
}

fn offer_puzzles(filling: &mut Filling) -> Result<()> {
    let &mut Filling { dataset, job, query, .. } = filling;
    job.begin("making puzzles");
    let puzzles =
        dataset.grade.into_iter().fold(Puzzles::new(query, u64::MAX, dataset.seed), Puzzles::grade);
    let vertices = query.board.vertices();
    let mut number = 0;
    let mut offered = Ok(());
    let made = puzzles.visit(&job.inner_run(), |puzzle| {
        let tour = puzzle.solution().iter().map(|&square| vertices[square as usize]).collect();
        let draft =
            Draft { number, tour, given: 0, puzzle: Some(Box::new(puzzle.query().clone())) };
        number += 1;
        offered = filling.offer(filling.placer.place(draft));
        if offered.is_err() || filling.is_full() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    match made {
        Err(Error::OutOfReach(_)) if number > 0 => Err(filling.shortage()),
        made => made.and(offered),
    }
}
