//! A question as the bounded method sees it: a layout, and automata that add up a cost.

use super::automata::Automata;
use super::factors;
use super::layout::Itinerary;
use super::mates::MOST_SLOTS;
use crate::base::fingerprint;
use crate::base::group::Permutation;
use crate::model::measure::tally::{Grouping, Question};
use crate::model::measure::{Goal, Measure};
use crate::model::problem::Problem;
use crate::model::query::{Closure, Equivalence};

pub(super) const MOST_WORDS: usize = 4;
/// Without a bound, nothing wider than a chessboard would ever finish.
const MOST_SLOTS_OF_A_HISTOGRAM: usize = 18;
const MOST_CHOICES: usize = u64::BITS as usize;

pub(crate) struct BoundedSweep {
    pub(super) layout: Itinerary,
    /// `None` if there is plainly no tour.
    pub(super) automata: Option<Automata>,
    /// That of a histogram is to have the fewest.
    pub(super) goal: Goal,
    /// The cost of one unit of the measure.
    pub(super) scale: i32,
    /// Whether the board is more than twice as long as it is wide, or else very large.
    pub(super) is_long: bool,
    /// A symmetry that swaps the first half of the sweep with the second, on a board that is not long.
    pub(super) mirror: Option<Permutation>,
}

impl BoundedSweep {
    /// For three squares or more. The error says why the method does not apply.
    pub fn new(question: &Question) -> Result<Self, &'static str> {
        let Question { query, problem, grouping } = *question;
        let (goal, most_slots) = match (query.goal, grouping) {
            (Some(goal), _) => (goal, MOST_SLOTS),
            (None, Grouping::Value(measure)) => (Goal::Fewest(measure), MOST_SLOTS_OF_A_HISTOGRAM),
            (None, _) => unreachable!("a question has a measure"),
        };
        let too_wide = "the board is too wide for the frontier engine to measure its tours";
        let layout = Itinerary::new(problem);
        if layout.slot_count > most_slots {
            return Err(too_wide);
        }
        let too_many_moves =
            "the piece has too many moves for the frontier engine to measure its tours";
        if layout.choices.iter().any(|choices| choices.len() > MOST_CHOICES) {
            return Err(too_many_moves);
        }
        let (factors, scale) =
            factors::of(problem, &layout, goal.measure()).ok_or(too_many_moves)?;
        let automata = Automata::new(&layout, factors, goal);
        let is_too_large =
            |it: &Automata| it.words > MOST_WORDS || it.ceiling - it.floor > i16::MAX.into();
        if automata.as_ref().is_some_and(is_too_large) {
            return Err(too_wide);
        }
        let (rows, columns) = problem.embedding.extent();
        let is_long = rows.max(columns) > 2 * rows.min(columns) || layout.steps() > 256;
        let mirror = if query.goal.is_some() && !is_long { mirror(problem, &layout) } else { None };
        Ok(Self { layout, automata, goal, scale, is_long, mirror })
    }

    /// It tells apart sweeps whose signatures, and so whose slices, differ.
    pub fn fingerprint(&self) -> u64 {
        let levels =
            self.automata.iter().flat_map(|it| &it.machines).flat_map(|machine| &machine.levels);
        let fields = levels
            .flat_map(|level| [level.states.len(), level.field.word, level.field.shift as usize]);
        fingerprint::of_numbers(fields.map(|number| number as u64))
    }

    pub(super) fn is_of_crossings(&self) -> bool {
        self.goal.measure() == Measure::Crossings
    }
}

fn mirror(problem: &Problem, layout: &Itinerary) -> Option<Permutation> {
    let (rows, columns) = problem.embedding.extent();
    let row_of = |vertex: u32| {
        let (row, column) = problem.embedding.position(vertex);
        if rows >= columns { row } else { column }
    };
    let length = rows.max(columns);
    let swaps_halves = |image: &Permutation| {
        let is_swapped = |vertex: u32| {
            let other = image[vertex as usize];
            image[other as usize] == vertex && row_of(vertex) + row_of(other) + 1 == length
        };
        problem.graph.vertices().all(is_swapped) && layout.images_of_edges(image).is_some()
    };

    problem.symmetries().into_iter().find(swaps_halves)
}

/// The ways to number a set of edges: in two directions, and under `any_start` from every square.
pub(crate) fn forms(problem: &Problem) -> usize {
    2 * if problem.has_every_numbering() { problem.len() } else { 1 }
}

/// Gives a traced tour one of its [`forms`], and says whether that fits the pins.
pub(crate) fn turn_into_form(problem: &Problem, form: usize, tour: &mut [u32]) -> bool {
    if form % 2 == 1 {
        tour.reverse();
    }
    if problem.closure == Closure::Closed {
        problem.number_cycle(tour);
        tour.rotate_left(form / 2);
    }
    problem.admits(tour)
}

/// How many tours each set of edges stands for, or `None` if each must be looked at.
pub(super) fn tours_per_route(problem: &Problem) -> Option<usize> {
    match (problem.equivalence, problem.pins.len()) {
        _ if problem.is_sieved() => None,
        (Equivalence::Distinct, _) => None,
        (Equivalence::Directed, 0) => Some(forms(problem)),
        (Equivalence::Directed, 1) if problem.closure == Closure::Closed => Some(2),
        _ => Some(1),
    }
}
