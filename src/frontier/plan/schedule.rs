//! Turns an order of the squares into steps.

use std::sync::Arc;

use super::model::Model;
use crate::error::invalid;
use crate::frontier::failure::{Failure, Result};
use crate::frontier::intern::Interner;
use crate::frontier::step::choices::{Choice, FIRST_END, LAST_END, Link, MAX_WIDTH, Step};
use crate::problem::orbit;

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
        for (position, &vertex) in order.iter().enumerate() {
            step_of.get_mut(vertex as usize).into_iter().for_each(|step_of| *step_of = position);
        }
        if order.len() != graph.len() || step_of.contains(&usize::MAX) {
            invalid!("the saved order of the squares does not fit the board");
        }
        let ends = EndPlaces::new(model, &step_of);
        let mut moves_left: Vec<usize> =
            graph.vertices().map(|vertex| graph.degree(vertex)).collect();
        let (mut frontier, mut steps, mut known) = (Vec::new(), Vec::new(), Interner::default());

        for (now, &vertex) in order.iter().enumerate() {
            let was_waiting = frontier.first() == Some(&vertex);
            frontier.drain(..usize::from(was_waiting));
            let later = || {
                (0..)
                    .zip(graph.neighbours(vertex))
                    .filter(|&(_, &other)| step_of[other as usize] > now)
            };
            let newcomers: Vec<u32> = later()
                .map(|(_, &other)| other)
                .filter(|other| !frontier.contains(other))
                .collect();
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
            let (choices, choices_from) = choices(&offers, was_waiting);
            let fresh = units_where(&|other| newcomers.contains(&(other as u32)));
            let all_ends = if model.ends.is_some() { FIRST_END | LAST_END } else { 0 };
            let all_are_waiting = now + 1 + frontier.len() == order.len();
            steps.push(known.share(Step {
                choices,
                choices_from,
                own_digit: if was_waiting { 3 } else { 0 },
                insertions: fresh.iter().map(|unit| !(unit - 1)).collect(),
                newcomers: 3 * fresh.iter().sum::<u64>(),
                one_move_left: mask_where(&|other| moves_left[other] == 1),
                no_move_left: mask_where(&|other| moves_left[other] == 0),
                may_be_first: mask_where(&|other| ends.first_weight[other] > 0),
                may_be_last: mask_where(&|other| ends.may_be_last[other]),
                ends_due: all_ends & ends.due(now),
                finished: all_are_waiting.then(|| (2 * mask_where(&|_| true)) | all_ends),
            }));
        }
        Ok(Self { order, steps })
    }
}

/// A link, with its increment and its weight.
type Offer = (Link, u64, u32);

fn choices(offers: &[Offer], may_have_moves: bool) -> (Vec<Choice>, [usize; 4]) {
    let choice = |taken: &[Offer]| Choice {
        degree: 2 - taken.len() as u64,
        links: [0, 1].map(|index| taken.get(index).map(|offer| offer.0)),
        increment: taken.iter().map(|offer| offer.1).sum(),
        weight: taken.iter().map(|offer| offer.2).product(),
    };
    let mut choices = Vec::new();
    for (index, &a) in
        offers.iter().enumerate().filter(|(_, offer)| matches!(offer.0, Link::Neighbour(_)))
    {
        choices.extend(offers[index + 1..].iter().map(|&b| choice(&[a, b])));
    }
    if may_have_moves {
        choices.extend(offers.iter().map(|&offer| choice(&[offer])));
        choices.push(choice(&[]));
    }
    let choices_from =
        [0, 1, 2, 3].map(|degree| choices.partition_point(|choice| choice.degree < degree));
    (choices, choices_from)
}

/// Of each class of symmetric squares only the last in the order may be the first end, and it
/// stands for them all. That keeps this end out of the states for as long as possible.
struct EndPlaces {
    first_weight: Vec<u32>,
    may_be_last: Vec<bool>,
    /// The last turns on which each end can be placed.
    deadlines: [usize; 2],
}

impl EndPlaces {
    fn new(model: &Model, step_of: &[usize]) -> Self {
        let (mut first_weight, mut may_be_last) =
            (vec![0; step_of.len()], vec![false; step_of.len()]);
        if let Some(ends) = &model.ends {
            may_be_last.clone_from(&ends.last);
            for vertex in model.graph.vertices().filter(|&vertex| ends.first[vertex as usize]) {
                let class = orbit(&ends.symmetries, vertex);
                if class.iter().all(|&other| step_of[other as usize] <= step_of[vertex as usize]) {
                    first_weight[vertex as usize] = class.len() as u32;
                }
            }
        }
        let deadline = |holds: &dyn Fn(usize) -> bool| {
            (0..step_of.len()).filter(|&v| holds(v)).map(|v| step_of[v]).max().unwrap_or(0)
        };
        let deadlines = [deadline(&|v| first_weight[v] > 0), deadline(&|v| may_be_last[v])];
        Self { first_weight, may_be_last, deadlines }
    }

    fn offers(&self, vertex: usize) -> impl Iterator<Item = Offer> {
        let last_weight = u32::from(self.may_be_last[vertex]);
        [
            (Link::FirstEnd, FIRST_END, self.first_weight[vertex]),
            (Link::LastEnd, LAST_END, last_weight),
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
