//! Trials within trials, which find every solution.
//!
//! The next trial is made where there are few options and many conflicts have been, the recent
//! ones above all. That is the rule dom/wdeg of Boussemart, Hemery, Lecoutre and Sais (2004).

use std::ops::ControlFlow;

use super::rules::Level;
use super::sheet::{Conflict, Sheet};
use super::{Fact, Trials};
use crate::base::error::Result;
use crate::base::set::Set;

/// Each conflict weighs this much more than the one before.
const GROWTH: f64 = 1.02;

/// How much the conflicts at each step and square weigh.
struct Blame {
    steps: Vec<f64>,
    squares: Vec<f64>,
    next: f64,
}

/// Returns whether it has met every solution.
pub(super) fn search<const W: usize>(
    mut first: Sheet<W>,
    trials: Trials,
    take: &mut dyn FnMut(&[u32]) -> ControlFlow<()>,
) -> Result<bool> {
    let mut blame =
        Blame { steps: vec![1.0; first.len()], squares: vec![1.0; first.len()], next: 1.0 };
    if let Some(fact) = trials.denied {
        first.deny(fact);
    }
    let mut waiting = vec![first];
    let mut last_tried = None;
    for _ in 0..trials.budget {
        let Some(mut sheet) = waiting.pop() else { break };
        trials.job.check()?;
        if let Err(conflict) = sheet.deduce(Level::Distances..=Level::Distances, None) {
            blame.add(conflict, last_tried);
        } else if !sheet.is_full() {
            let options = blame.options(&sheet);
            let fact = options[(trials.choose)(&options)];
            last_tried = Some(fact);
            let mut without = sheet.clone();
            without.deny(fact);
            waiting.push(without);
            waiting.extend(sheet.write(fact).ok().map(|()| sheet));
        } else if take(&Vec::from_iter(sheet.places.iter().map(|places| places.first()))).is_break()
        {
            return Ok(false);
        }
    }
    Ok(waiting.is_empty())
}

impl<const W: usize> Sheet<'_, W> {
    fn deny(&mut self, fact: Fact) {
        match fact {
            Fact::Step(step, vertex) => self.keep(step, !Set::only(vertex)),
            Fact::Link(a, b) => self.bar(a, b),
            Fact::Corridor(_) => unreachable!("a corridor is never tried"),
        }
    }
}

impl Blame {
    fn add(&mut self, conflict: Conflict, tried: Option<Fact>) {
        let weight = self.next;
        match conflict {
            Conflict::NoSquareFor(step)
            | Conflict::OneSquareFor(step, _)
            | Conflict::Misplaced(step) => self.steps[step] += weight,
            Conflict::NoStepFor(at)
            | Conflict::DeadEnd(at)
            | Conflict::CutOff(at)
            | Conflict::NoWay(at, _) => self.squares[at as usize] += weight,
        }
        match tried {
            Some(Fact::Step(step, _)) => self.steps[step] += weight,
            Some(Fact::Link(at, _)) => self.squares[at as usize] += weight,
            _ => {}
        }
        self.next *= GROWTH;
        if self.next > 1e100 {
            self.next *= 1e-100;
            self.steps
                .iter_mut()
                .chain(&mut self.squares)
                .for_each(|sum| *sum = *sum * 1e-100 + 1e-50);
        }
    }

    /// The places of one step, or the open ways of one square.
    fn options<const W: usize>(&self, sheet: &Sheet<W>) -> Vec<Fact> {
        let open_ways = |vertex: u32| sheet.square(vertex).ways ^ sheet.square(vertex).links;
        let steps = sheet.unplaced.iter().map(|step| {
            (sheet.places[step as usize].count() as f64 / self.steps[step as usize], true, step)
        });
        let squares =
            sheet.problem.graph.vertices().filter(|&vertex| !open_ways(vertex).is_empty());
        let squares = squares.map(|vertex| {
            let ways = open_ways(vertex).count();
            let lacks_two = sheet.square(vertex).links.count() + 2 == sheet.moves_at(vertex);
            let choices = if lacks_two { (ways * (ways - 1) / 2).max(1) } else { ways };
            (choices as f64 / self.squares[vertex as usize], false, vertex)
        });
        match steps.chain(squares).min_by(|a, b| a.0.total_cmp(&b.0)).expect("a step is missing") {
            (_, true, step) => sheet.places[step as usize]
                .iter()
                .map(|vertex| Fact::Step(step as usize, vertex))
                .collect(),
            (_, false, vertex) => {
                open_ways(vertex).iter().map(|other| Fact::Link(vertex, other)).collect()
            }
        }
    }
}
