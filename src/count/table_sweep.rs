//! Lets the entries of a table share the first steps of the frontier engine.

use std::collections::HashMap;

use num_bigint::BigInt;

use super::table::{self, By, Class};
use super::{Tally, terms};
use crate::error::Result;
use crate::frontier::{Branches, Failure, FrontierPlan, Model, OrderTuning};
use crate::problem::Problem;
use crate::run::Job;

/// An entry that is counted alone gets an order of its own, which is worth about a quarter of its work.
const MOST_SHARED_WORK: f64 = 0.75;

/// The plan for counting all the classes of a table together.
pub(super) struct TableSweep {
    /// The number of classes, and the indices of those that may have tours.
    classes: usize,
    counted: Vec<usize>,
    /// For each term, the models of those classes, and their factors.
    terms: Vec<(Branches, Vec<BigInt>)>,
}

impl TableSweep {
    /// `None` if the classes are better counted one by one.
    pub fn new(job: &Job, tally: &Tally) -> Result<Option<Self>> {
        match tally.by.filter(|_| tally.classes.len() > 1) {
            Some(by) => unless_beyond_reach(Self::plan(job, tally, by)).map(Option::flatten),
            None => Ok(None),
        }
    }

    fn plan(job: &Job, tally: &Tally, by: By) -> Result<Option<Self>, Failure> {
        let whole = FrontierPlan::new(job, Model::exact(&tally.whole), &OrderTuning::COUNTING)?;
        let squares =
            whole.order().iter().map(|&vertex| tally.whole.embedding.squares[vertex as usize]);
        let step_of: HashMap<u32, usize> = squares.zip(0..).collect();
        // Any entry of a class will do, and the one whose squares are taken last shares the most.
        let problem_of = |class: &Class| {
            let steps = |key: &&Vec<u32>| {
                let steps = || key.iter().map(|square| step_of[square]);
                (steps().min(), steps().next_back())
            };
            let key = class.iter().max_by_key(steps).expect("a class has an entry");
            Problem::new(&table::query_of_entry(by, key, &tally.query, &tally.whole)?)
        };

        let (mut counted, mut factors) = (Vec::new(), Vec::<Vec<BigInt>>::new());
        for (index, class) in tally.classes.iter().enumerate() {
            job.check()?;
            let problem = problem_of(class)?;
            if problem.obstacle().is_none() {
                counted.push(index);
                factors.push(terms::models(&problem).map(|(_, factor)| factor).collect());
            }
        }
        let mut terms = Vec::new();
        for term in 0..factors.first().map_or(0, Vec::len) {
            // One more pin rules out more moves. They can stay, since the pinned moves are required.
            let model_of = |&index: &usize| {
                let model = terms::models(&problem_of(&tally.classes[index])?).nth(term);
                let (model, _) = model.expect("the entries of a table have the same terms");
                Ok(Model { graph: whole.model.graph.clone(), ..model })
            };
            let most_sweeps = MOST_SHARED_WORK * counted.len() as f64;
            match Branches::new(job, whole.order(), counted.iter().map(model_of))? {
                Some(branches) if branches.sweeps() <= most_sweeps && branches.may_fit(job) => {
                    terms.push((branches, factors.iter().map(|own| own[term].clone()).collect()));
                }
                _ => return Ok(None),
            }
        }
        Ok((!terms.is_empty()).then_some(Self { classes: tally.classes.len(), counted, terms }))
    }

    /// The guessed work, as a multiple of that of one class.
    pub fn sweeps(&self) -> f64 {
        self.terms[0].0.sweeps()
    }

    /// The sum of the terms of each class, or `None` if the layers do not fit after all.
    pub fn count(&self, job: &Job) -> Result<Option<Vec<BigInt>>> {
        let mut sums = vec![BigInt::ZERO; self.classes];
        for (index, (branches, factors)) in self.terms.iter().enumerate() {
            // A second term is the cycles, which are about a tenth of the work of the paths.
            let first_share = if self.terms.len() == 1 { 1.0 } else { 0.9 };
            let share = if index == 0 { 0.0..first_share } else { first_share..1.0 };
            let Some(counts) = unless_beyond_reach(job.within(share, || branches.count(job)))?
            else {
                return Ok(None);
            };
            for ((&class, count), factor) in self.counted.iter().zip(counts).zip(factors) {
                sums[class] += BigInt::from(count) * factor;
            }
        }
        Ok(Some(sums))
    }
}

/// What is too wide or too large for a shared sweep may still be counted entry by entry.
fn unless_beyond_reach<T>(outcome: Result<T, Failure>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Failure::Other(stop)) => Err(stop),
        Err(_) => Ok(None),
    }
}
