//! A measure as a sum of *factors*, each of which looks at a few edges only.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{Edge, Itinerary};
use crate::model::measure::Measure;
use crate::model::measure::geometry::{self, Corner, Vector, way};
use crate::model::problem::Problem;

/// A cell has an option for each subset of its edges.
const MOST_EDGES_IN_A_CELL: usize = 12;

/// Two edges, and how many cells share their crossing.
type Crossing = ([u32; 2], i32);

/// Each subset of a factor's edges that a tour may have, and what that costs.
type Options = Vec<(Vec<u32>, i32)>;

pub(super) struct Factor<'a> {
    /// Twice the row of its centre, or `None` for the phantom's.
    pub double_row: Option<isize>,
    /// Its edges, in ascending order.
    pub scope: Vec<u32>,
    /// They are listed only when wanted, since those of all the cells together take much memory.
    pub options: Box<dyn FnOnce() -> Options + 'a>,
}

/// The factors, and what one unit of the measure costs in them. `None` if a cell has too many edges.
pub(super) fn of<'a>(
    problem: &Problem,
    layout: &'a Itinerary,
    measure: Measure,
) -> Option<(Vec<Factor<'a>>, i32)> {
    let (mut factors, scale) =
        if measure == Measure::Crossings { cells(layout)? } else { (Vec::new(), 1) };
    factors.extend((0..layout.places.len()).map(|position| {
        let centre = layout.places[position];
        let towards = |other: usize| layout.places.get(other).map(|&place| way(centre, place));
        let cost = |a, b| {
            let corner = towards(a).zip(towards(b)).map(|(a, b)| Corner::between(a, b));
            Some(i32::from(corner.is_some_and(|corner| measure.counts(corner))))
        };
        two_edges_at(layout, position, Some(2 * centre.0), cost)
    }));
    if layout.has_phantom {
        let may_go = |start: u32, end: u32| {
            let fits = |pin: Option<u32>, vertex| pin.is_none_or(|pin| pin == vertex);
            fits(problem.start(), start)
                && fits(problem.end(), end)
                && problem.may_be_ends(start, end)
        };
        let cost = |a: usize, b: usize| {
            let [a, b] = [a, b].map(|position| layout.vertices[position]);
            (may_go(a, b) || may_go(b, a)).then_some(0)
        };
        factors.push(two_edges_at(layout, layout.places.len(), None, cost));
    }
    Some((factors, scale))
}

/// `cost` is told the far ends of the two edges.
fn two_edges_at(
    layout: &Itinerary,
    position: usize,
    double_row: Option<isize>,
    cost: impl Fn(usize, usize) -> Option<i32>,
) -> Factor<'static> {
    let edges =
        Vec::from_iter((0..).zip(&layout.edges).filter(|(_, edge)| edge.ends.contains(&position)));
    let required = edges.iter().filter(|(_, edge)| edge.is_required).count();
    let mut options = Vec::new();
    for (index, &(first, a)) in edges.iter().enumerate() {
        for &(second, b) in &edges[index + 1..] {
            if usize::from(a.is_required) + usize::from(b.is_required) == required {
                let cost = cost(a.far_from(position), b.far_from(position));
                options.extend(cost.map(|cost| (vec![first, second], cost)));
            }
        }
    }
    let scope = edges.iter().map(|edge| edge.0).collect();
    Factor { double_row, scope, options: Box::new(|| options) }
}

/// A factor for each *cell*, which has the centres of four squares as its corners. A crossing on the
/// border of cells is shared between them, which keeps the factors as symmetric as the board.
fn cells(layout: &Itinerary) -> Option<(Vec<Factor<'_>>, i32)> {
    let segment = |(index, edge): (u32, &Edge)| {
        Some((index, [layout.places[edge.ends[0]], *layout.places.get(edge.ends[1])?]))
    };
    let segments = Vec::from_iter((0..).zip(&layout.edges).filter_map(segment));
    let mut crossings = BTreeMap::<_, Vec<Crossing>>::new();
    let mut scale = 1;
    for (index, &(first, a)) in segments.iter().enumerate() {
        for &(second, b) in segments[index + 1..].iter().take_while(|(_, b)| b[0].0 <= a[1].0) {
            let Some((point, whole)) = geometry::crossing(a, b) else { continue };
            let around = |part: isize| (part - 1).div_euclid(whole)..=part.div_euclid(whole);
            let cells = Vec::from_iter(
                around(point.0).flat_map(|row| around(point.1).map(move |column| (row, column))),
            );
            scale = scale.max(cells.len() as i32);
            for &cell in &cells {
                crossings.entry(cell).or_default().push(([first, second], cells.len() as i32));
            }
        }
    }
    let factor = |((row, _), crossings): (Vector, Vec<Crossing>)| {
        let scope =
            Vec::from_iter(BTreeSet::from_iter(crossings.iter().flat_map(|crossing| crossing.0)));
        (scope.len() <= MOST_EDGES_IN_A_CELL).then(|| Factor {
            double_row: Some(2 * row + 1),
            scope: scope.clone(),
            options: Box::new(move || options_of_cell(layout, &scope, &crossings, scale)),
        })
    };
    Some((crossings.into_iter().map(factor).collect::<Option<_>>()?, scale))
}

fn options_of_cell(
    layout: &Itinerary,
    scope: &[u32],
    crossings: &[Crossing],
    scale: i32,
) -> Options {
    let option = |subset: usize| {
        let edges = (0..scope.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| scope[bit]);
        let edges = Vec::from_iter(edges);
        let made =
            crossings.iter().filter(|(pair, _)| pair.iter().all(|edge| edges.contains(edge)));
        let cost = made.map(|(_, sharers)| scale / sharers).sum();
        (edges, cost)
    };
    let is_possible = |(edges, _): &(Vec<u32>, i32)| {
        let ends = || edges.iter().flat_map(|&edge| layout.edges[edge as usize].ends);
        ends().all(|end| ends().filter(|&other| other == end).count() <= 2)
    };
    (0..1 << scope.len()).map(option).filter(is_possible).collect()
}
