//! Measures a sound tour by table, in time proportional to its length.

use super::Measure;
use super::geometry::{self, Corner, Vector};
use crate::base::cpu;
use crate::base::error::{Result, invalid};
use crate::model::query::{Closure, Query};

/// The table of crossings grows with the square of this.
const LONGEST_LEAP: usize = 64;

/// It numbers the cells of the board with a margin round it, so that the difference of two such *places*
/// tells the move between them. A move that goes to a higher place is *forward*.
#[derive(Clone)]
pub(crate) struct Ruler {
    places: Vec<u32>,
    is_cycle: bool,
    /// The direction of each difference of places, from the most negative. Directions ascend with that
    /// difference, so that the second half are the forward ones.
    directions: Vec<u8>,
    direction_count: usize,
    /// The kinds of corner, and which of them each direction makes with each that comes after it.
    corners: Vec<Corner>,
    corner_of: Vec<u16>,
    /// For each forward direction, equally many pairs: how far on a later place is, and the forward
    /// moves from there that cross this one, as bits.
    crossers: Vec<(u32, u32)>,
    crossers_each: usize,

    /// Of the tour in hand: the direction of each move, how often it has each kind of corner, and its
    /// forward moves from each place.
    moves: Vec<u8>,
    corner_counts: Vec<u64>,
    leaving: Vec<u32>,
    /// Each of its moves as the lower place and the forward direction.
    forward: Vec<(usize, usize)>,
}

impl Ruler {
    /// For tours that are given as vertices.
    pub fn of_vertices(query: &Query) -> Result<Self> {
        Self::new(query, query.board.squares())
    }

    /// For tours that are given as the indices of their squares.
    pub fn of_squares(query: &Query) -> Result<Self> {
        Self::new(query, 0..(query.board.rows() * query.board.columns()) as u32)
    }

    fn new(query: &Query, cells: impl Iterator<Item = u32>) -> Result<Self> {
        Measure::all_of(query)?;
        let board = &query.board;
        let mut leaps = query.piece.moves();
        leaps.retain(|leap| {
            leap.0.unsigned_abs() < board.rows() && leap.1.unsigned_abs() < board.columns()
        });
        let reach = leaps.iter().map(|leap| leap.0.max(leap.1)).max().unwrap_or(0);
        if reach as usize > LONGEST_LEAP {
            invalid!("measures take leaps of up to {LONGEST_LEAP} rows or columns");
        }
        let stride = board.columns() as isize + 4 * reach;
        let offset = |(down, across): Vector| down * stride + across;
        let farthest = offset((reach, reach));
        let mut directions = vec![0; 2 * farthest as usize + 1];
        for (direction, &leap) in (0..).zip(&leaps) {
            directions[(farthest + offset(leap)) as usize] = direction;
        }

        let corner = |(a, b): (&Vector, &Vector)| Corner::between((-a.0, -a.1), *b);
        let pairs = leaps.iter().flat_map(|a| leaps.iter().map(move |b| (a, b)));
        let mut corners = Vec::from_iter(pairs.clone().map(corner));
        corners.sort_unstable();
        corners.dedup();
        let kind = |pair| corners.partition_point(|&other| other < corner(pair)) as u16;

        let forward = &leaps[leaps.len() / 2..];
        let mut crossers =
            Vec::from_iter(forward.iter().map(|&leap| crossers_of(leap, forward, reach, offset)));
        let crossers_each = crossers.iter().map(Vec::len).max().unwrap_or(0);
        crossers.iter_mut().for_each(|list| list.resize(crossers_each, (0, 0)));

        let place = |cell: u32| {
            let (row, column) = board.position(cell);
            offset((row as isize, column as isize)) as u32
        };
        Ok(Self {
            places: cells.map(place).collect(),
            is_cycle: query.closure == Closure::Closed,
            directions,
            direction_count: leaps.len(),
            corner_of: pairs.map(kind).collect(),
            corner_counts: vec![0; corners.len()],
            corners,
            crossers: crossers.concat(),
            crossers_each,
            moves: Vec::new(),
            forward: Vec::new(),
            leaving: vec![0; (board.rows() + reach as usize + 1) * stride as usize],
        })
    }

    pub fn value(&mut self, measure: Measure, tour: &[u32]) -> u64 {
        self.find_moves(tour);
        if measure == Measure::Crossings {
            return self.crossings(tour);
        }
        self.count_corners();
        self.corners_of(measure)
    }

    /// Sets `values` to those of the `measures`.
    pub fn values(&mut self, measures: &[Measure], tour: &[u32], values: &mut Vec<u64>) {
        self.find_moves(tour);
        self.count_corners();
        values.clear();
        values.extend(measures.iter().map(|&measure| match measure {
            Measure::Crossings => self.crossings(tour),
            _ => self.corners_of(measure),
        }));
    }

    fn find_moves(&mut self, tour: &[u32]) {
        let direction = |from: u32, to: u32| {
            let [from, to] = [from, to].map(|cell| self.places[cell as usize] as usize);
            self.directions[self.directions.len() / 2 + to - from]
        };
        self.moves.clear();
        self.moves.extend(tour.array_windows().map(|&[from, to]| direction(from, to)));
        if self.is_cycle {
            self.moves.push(direction(tour[tour.len() - 1], tour[0]));
        }
    }

    fn count_corners(&mut self) {
        self.corner_counts.fill(0);
        let closing = self.is_cycle.then(|| [self.moves[self.moves.len() - 1], self.moves[0]]);
        self.moves.array_windows().copied().chain(closing).for_each(|[before, after]| {
            let pair = usize::from(before) * self.direction_count + usize::from(after);
            self.corner_counts[usize::from(self.corner_of[pair])] += 1;
        });
    }

    fn corners_of(&self, measure: Measure) -> u64 {
        let kinds = self.corners.iter().zip(&self.corner_counts);
        kinds.map(|(&corner, &count)| u64::from(measure.counts(corner)) * count).sum()
    }

    fn crossings(&mut self, tour: &[u32]) -> u64 {
        let Self {
            places, moves, forward, leaving, crossers, crossers_each, direction_count, ..
        } = self;
        let places = &places[..];
        let leaving = &mut leaving[..];
        let each = *crossers_each;
        let count = *direction_count;
        let made_forward = |((&from, &to), &direction): ((&u32, &u32), &u8)| {
            let direction = usize::from(direction).max(count - 1 - usize::from(direction));
            (places[from as usize].min(places[to as usize]) as usize, direction - count / 2)
        };
        forward.clear();
        forward.extend(tour.iter().zip(&tour[1..]).zip(&*moves).map(made_forward));
        forward.extend(
            moves
                .get(tour.len() - 1)
                .map(|closing| made_forward(((&tour[tour.len() - 1], &tour[0]), closing))),
        );
        let forward = &forward[..];
        let crossers = &crossers[..];
        cpu::tuned!(count_crossings, {
            forward.iter().for_each(|&(place, direction)| leaving[place] |= 1 << direction);
            let mut crossings = 0;
            for &(place, direction) in forward {
                for &(offset, crossing) in &crossers[direction * each..][..each] {
                    crossings +=
                        u64::from((leaving[place + offset as usize] & crossing).count_ones());
                }
            }
            forward.iter().for_each(|&(place, _)| leaving[place] = 0);
            crossings
        })
    }
}

/// The moves that cross a `leap` from place 0, and begin at later places.
fn crossers_of(
    leap: Vector,
    forward: &[Vector],
    reach: isize,
    offset: impl Fn(Vector) -> isize,
) -> Vec<(u32, u32)> {
    let crossing_from = |start: Vector| {
        let crosses = |&(_, other): &(usize, &Vector)| {
            let end = (start.0 + other.0, start.1 + other.1);
            geometry::crossing([(0, 0), leap], [start, end]).is_some()
        };
        forward.iter().enumerate().filter(crosses).map(|(direction, _)| 1 << direction).sum()
    };
    let starts =
        (0..=leap.0).flat_map(|row| (-2 * reach..=2 * reach).map(move |column| (row, column)));
    let later = starts.filter(|&start| start > (0, 0));
    let crossers = later.map(|start| (offset(start) as u32, crossing_from(start)));
    crossers.filter(|&(_, crossing)| crossing != 0).collect()
}
