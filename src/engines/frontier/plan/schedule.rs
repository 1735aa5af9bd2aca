//! Turns an order of the squares into steps.

use std::sync::Arc;

use super::model::Model;
use crate::base::error::invalid;
use crate::engines::frontier::failure::{Failure, Result};
use crate::engines::frontier::intern::Interner;
use crate::engines::frontier::step::choices::{
    Choice, FIRST_END, LAST_END, Link, MAX_WIDTH, ODD, Step,
};
use crate::model::problem::{FoldShape, orbit};
use crate::model::query::undirected;

#[derive(Clone)]
pub(crate) struct Schedule {
    pub order: Vec<u32>,
    /// Steps that are alike are shared, as most are on a long board.
    pub steps: Vec<Arc<Step>>,
}

pub(crate) const TOO_MANY_SQUARES: Failure = Failure::TooWide { most: MAX_WIDTH, of: "squares" };

impl Schedule {
    pub fn new(model: &Model, order: Vec<u32>) -> Result<Self> {
        let graph = &model.graph;
        let mut step_of = vec![usize::MAX; graph.len()];
        for (position, &vertex) in order.iter().chain(model.untaken()).enumerate() {
            if let Some(step) = step_of.get_mut(vertex as usize) {
                *step = position;
            }
        }
        if order.len() + model.untaken().len() != graph.len() || step_of.contains(&usize::MAX) {
            invalid!("the saved order of the squares does not fit the board");
        }
        let is_turned =
            model.fold.as_ref().is_some_and(|fold| matches!(fold.shape, FoldShape::Turned(_)));
        let parity = if is_turned { ODD } else { 0 };
        let ends = EndPlaces::new(model, &step_of);
        let mut moves_left: Vec<usize> =
            graph.vertices().map(|vertex| graph.degree(vertex)).collect();
        let mut frontier = Vec::new();
        let mut steps = Vec::new();
        let mut known = Interner::default();

        for (now, &vertex) in order.iter().enumerate() {
            let was_waiting = frontier.first() == Some(&vertex);
            frontier.drain(..usize::from(was_waiting));
            let later = || {
                (0..)
                    .zip(graph.neighbours(vertex))
                    .filter(|&(_, &other)| step_of[other as usize] > now)
            };
            let mut newcomers: Vec<u32> = later()
                .map(|(_, &other)| other)
                .filter(|other| !frontier.contains(other))
                .collect();
            // A fold may have several edges to one neighbour.
            newcomers.dedup();
            frontier.extend(&newcomers);
            frontier.sort_unstable_by_key(|&other| step_of[other as usize]);
            if frontier.len() > MAX_WIDTH {
                return Err(TOO_MANY_SQUARES);
            }
            later().for_each(|(_, &other)| moves_left[other as usize] -= 1);

            let units_where = |holds: &dyn Fn(usize) -> bool| {
                let units =
                    frontier.iter().enumerate().filter(|&(_, &other)| holds(other as usize));
                units.map(|(digit, _)| 1 << (2 * digit)).collect::<Vec<u64>>()
            };
            let mask_where = |holds: &dyn Fn(usize) -> bool| units_where(holds).iter().sum::<u64>();
            let mut offers: Vec<_> = later()
                .map(|(index, &other)| {
                    (Link::Neighbour(index), mask_where(&|v| v == other as usize), 1)
                })
                .collect();
            offers.extend(ends.offers(vertex as usize));
            let choices = choices(&offers, was_waiting, model.is_optional(vertex));
            let (choices, choices_from) =
                allowed(choices, model, vertex, |other| step_of[other as usize] > now);
            let fresh = units_where(&|other| newcomers.contains(&(other as u32)));
            let all_ends = if model.ends.is_some() { FIRST_END | LAST_END } else { 0 };
            let all_are_waiting = now + 1 + frontier.len() == graph.len();
            let finished = all_are_waiting.then(|| (2 * mask_where(&|_| true)) | all_ends | parity);
            let may_be_empty = order[..=now].iter().all(|&vertex| model.is_optional(vertex));
            let half = if now + 1 == order.len() { model.half.as_ref() } else { None };
            steps.push(
                known.share(
                    Step {
                        choices,
                        choices_from,
                        own_digit: if was_waiting { 3 } else { 0 },
                        insertions: fresh.iter().map(|unit| !(unit - 1)).collect(),
                        newcomers: 3 * fresh.iter().sum::<u64>(),
                        one_move_left: mask_where(&|other| moves_left[other] == 1),
                        no_move_left: mask_where(&|other| moves_left[other] == 0),
                        may_be_first: mask_where(&|other| ends.first_weight[other] > 0),
                        may_be_last: mask_where(&|other| ends.last_weight[other] > 0),
                        ends_due: all_ends & ends.due(now),
                        without_ends: finished.or(may_be_empty.then_some(0)),
                        partnering: half.map(|half| half.partnering),
                        undoings: Vec::new(),
                        hindrances: Vec::new(),
                    }
                    .with_undoings(),
                ),
            );
        }
        Ok(Self { order, steps })
    }
}

/// A link, with its increment and its weight.
type Offer = (Link, u64, u32);

fn choices(offers: &[Offer], may_have_moves: bool, is_optional: bool) -> Vec<Choice> {
    let choice = |taken: &[Offer]| Choice {
        degree: 2 - taken.len() as u64,
        links: [0, 1].map(|index| taken.get(index).map(|offer| offer.0)),
        increment: taken.iter().map(|offer| offer.1).sum(),
        decrement: 0,
        weight: taken.iter().map(|offer| offer.2).product(),
    };
    let mut choices = Vec::from_iter(is_optional.then(|| Choice { degree: 0, ..choice(&[]) }));
    for (index, &a) in
        offers.iter().enumerate().filter(|(_, offer)| matches!(offer.0, Link::Neighbour(_)))
    {
        choices.extend(offers[index + 1..].iter().filter(|b| b.1 != a.1).map(|&b| choice(&[a, b])));
    }
    if may_have_moves {
        choices.extend(offers.iter().map(|&offer| choice(&[offer])));
        choices.push(choice(&[]));
    }
    choices
}

/// The choices that make every required move, sorted as [`Step`] has them. One that uses an odd
/// number of a fold's marked edges becomes two: from even to odd, and from odd to even.
fn allowed(
    mut choices: Vec<Choice>,
    model: &Model,
    vertex: u32,
    is_later: impl Fn(u32) -> bool,
) -> (Vec<Choice>, [usize; 4]) {
    for (index, &other) in (0..).zip(model.graph.neighbours(vertex)) {
        if is_later(other) && model.required.binary_search(&undirected(vertex, other)).is_ok() {
            choices.retain(|choice| choice.links.contains(&Some(Link::Neighbour(index))));
        }
    }
    // A required move that a clue has ruled out leaves no choice at all.
    let is_lost = |&(a, b): &(u32, u32)| a == vertex && !model.graph.joins(a, b);
    let own_required = &model.required[model.required.partition_point(|edge| edge.0 < vertex)..];
    if own_required.iter().take_while(|edge| edge.0 == vertex).any(is_lost) {
        choices.clear();
    }
    if let Some(fold) = &model.fold {
        choices.retain(|choice| {
            !fold.on_mirror[vertex as usize] || choice.increment & (FIRST_END | LAST_END) != 0
        });
        let is_marked = |link: &&Link| matches!(link, Link::Neighbour(index) if fold.is_marked(vertex, *index as usize));
        let by_parity =
            |choice: Choice| match choice.links.iter().flatten().filter(is_marked).count() {
                1 => vec![
                    Choice { increment: choice.increment + ODD, ..choice },
                    Choice { decrement: ODD, ..choice },
                ],
                _ => vec![choice],
            };
        choices = choices.into_iter().flat_map(by_parity).collect();
    }
    let choices_from =
        [0, 1, 2, 3].map(|degree| choices.partition_point(|choice| choice.degree < degree));
    (choices, choices_from)
}

/// Of each class of symmetric squares only the last in the order may be the first end, and it
/// stands for them all. That keeps this end out of the states for as long as possible.
struct EndPlaces {
    first_weight: Vec<u32>,
    last_weight: Vec<u32>,
    /// The last turns on which each end can be placed.
    deadlines: [usize; 2],
}

impl EndPlaces {
    fn new(model: &Model, step_of: &[usize]) -> Self {
        let (mut first_weight, mut last_weight) = (vec![0; step_of.len()], vec![0; step_of.len()]);
        if let Some(ends) = &model.ends {
            last_weight = ends.last.iter().map(|&ways| ways.into()).collect();
            for vertex in model.graph.vertices().filter(|&vertex| ends.first[vertex as usize] > 0) {
                let class = orbit(&ends.symmetries, vertex);
                if class.iter().all(|&other| step_of[other as usize] <= step_of[vertex as usize]) {
                    first_weight[vertex as usize] =
                        class.len() as u32 * u32::from(ends.first[vertex as usize]);
                }
            }
        }
        let deadline = |holds: &dyn Fn(usize) -> bool| {
            (0..step_of.len()).filter(|&v| holds(v)).map(|v| step_of[v]).max().unwrap_or(0)
        };
        let deadlines = [deadline(&|v| first_weight[v] > 0), deadline(&|v| last_weight[v] > 0)];
        Self { first_weight, last_weight, deadlines }
    }

    fn offers(&self, vertex: usize) -> impl Iterator<Item = Offer> {
        [
            (Link::FirstEnd, FIRST_END, self.first_weight[vertex]),
            (Link::LastEnd, LAST_END, self.last_weight[vertex]),
        ]
        .into_iter()
        .filter(|offer| offer.2 > 0)
    }

    fn due(&self, now: usize) -> u64 {
        [FIRST_END, LAST_END]
            .iter()
            .zip(self.deadlines)
            .filter(|&(_, deadline)| deadline <= now)
            .map(|(end, _)| end)
            .sum()
    }
}
