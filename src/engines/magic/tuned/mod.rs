//! The search for boards of up to 8x8. A board is 64 bits, with a byte for each row.
//!
//! | file | job |
//! | --- | --- |
//! | `rules` | one move, and each rule that prunes after it |
//! | `bounds` | the tables by which the rules bound a line |
//! | `levels` | the search, which keeps the registers full |

mod bounds;
mod levels;
mod rules;

use std::collections::BTreeMap;

use self::bounds::SumBounds;
use self::levels::{Descent, Levels};
use self::rules::{Mover, Position};
use super::classes::Centre;
use super::lines::MagicLines;
use super::tree::{MagicRules, Searcher};
use crate::base::lanes::{Instructions, Lanes};
use crate::model::problem::Problem;
use crate::run::{Job, pace};

const SIDE: usize = 8;

/// In how many directions the piece moves, if the board fits.
pub(super) fn directions(problem: &Problem) -> Option<usize> {
    let (rows, columns) = problem.embedding.extent();
    (rows.max(columns) <= SIDE).then(|| moves_by_shift(problem).len())
}

fn square_of(problem: &Problem, vertex: u32) -> u64 {
    let (row, column) = problem.embedding.position(vertex);
    1 << (SIDE * row + column)
}

/// For each distance between the bits of a move, the lower ends of those moves.
fn moves_by_shift(problem: &Problem) -> BTreeMap<u64, u64> {
    let mut moves = BTreeMap::new();
    for a in problem.graph.vertices() {
        for &b in problem.graph.neighbours(a).iter().filter(|&&b| a < b) {
            let a = square_of(problem, a);
            let b = square_of(problem, b);
            *moves.entry((b / a).ilog2().into()).or_default() |= a;
        }
    }
    moves
}

/// A [`Centre`] with bitboards for its discs.
struct Discs {
    discs: [u64; 3],
    half: usize,
    allowance: u64,
}

/// For a piece that moves in up to `K` directions.
pub(super) struct Tuned<const K: usize> {
    problem: Problem,
    lines: MagicLines,
    instructions: Instructions,
    squares: Vec<u64>,
    shifts: [u64; K],
    moves: [u64; K],
    centre: Option<Discs>,
    /// For each depth, the squares that the clues allow. One more follows the last, and is empty.
    windows: Vec<u64>,
    /// For the moment after each step.
    bounds: Vec<SumBounds>,
}

impl<const K: usize> Tuned<K> {
    pub fn new(
        problem: &Problem,
        lines: &MagicLines,
        centre: Option<Centre>,
        instructions: Instructions,
    ) -> Self {
        let board =
            |vertices: Vec<u32>| vertices.into_iter().map(|at| square_of(problem, at)).sum();
        let (mut shifts, mut moves) = ([0; K], [0; K]);
        for (direction, found) in moves_by_shift(problem).into_iter().enumerate() {
            (shifts[direction], moves[direction]) = found;
        }
        Self {
            problem: problem.clone(),
            lines: lines.clone(),
            instructions,
            squares: problem.graph.vertices().map(|at| square_of(problem, at)).collect(),
            shifts,
            moves,
            centre: centre.map(|centre| Discs {
                discs: centre.discs.map(board),
                half: centre.half,
                allowance: centre.allowance.into(),
            }),
            windows: problem.windows().map(board).chain([0]).collect(),
            bounds: (1..=problem.len()).map(|placed| SumBounds::new(lines, placed)).collect(),
        }
    }

    fn square(&self, vertex: u32) -> u64 {
        self.squares[vertex as usize]
    }

    fn squares_where(&self, holds: impl Fn(u32) -> bool) -> u64 {
        self.problem.graph.vertices().filter(|&at| holds(at)).map(|at| self.square(at)).sum()
    }

    #[inline(always)]
    fn vertices_left(&self, placed: usize) -> usize {
        self.squares.len() - placed
    }

    /// The sums of an empty board. A line that the board lacks has reached its goal.
    fn first_sums(&self) -> [u64; 2] {
        let MagicLines { rows, columns, .. } = self.lines;
        let sums = |count: usize, sum: i32| -> [u8; SIDE] {
            let needed = |line| if line < count { sum } else { 0 };
            std::array::from_fn(|line| (bounds::goal(&self.lines) - needed(line)).min(255) as u8)
        };
        // A flipped board has its last column first.
        [
            u64::from_le_bytes(sums(rows, self.lines.sum(0))),
            u64::from_be_bytes(sums(columns, self.lines.sum(rows))),
        ]
    }
}

impl<const K: usize> MagicRules for Tuned<K> {
    /// With the squares that have odd numbers.
    type Position = (Position<Lanes<u64>, K>, u64);

    fn before(&self, start: u32) -> Self::Position {
        let ends = self.squares_where(|end| self.problem.may_be_ends(start, end));
        let position = Position {
            moves: self.moves.map(Lanes),
            free: Lanes(self.squares_where(|_| true)),
            next: Lanes(self.square(start) & self.windows[0]),
            last: Lanes(ends & self.windows[self.squares.len() - 1]),
            sums: self.first_sums().map(Lanes),
        };
        (position, self.squares_where(|vertex| self.lines.is_odd(start, vertex)))
    }

    fn candidates(&self, (position, _): &Self::Position) -> Vec<u32> {
        self.problem.graph.vertices().filter(|&at| position.next.0 & self.square(at) != 0).collect()
    }

    fn step(&self, position: &Self::Position, number: usize, to: u32) -> Option<Self::Position> {
        let (mut child, odd) = *position;
        let dead = Mover::new(self, number, odd).advance(&mut child, Lanes(self.square(to)));
        (dead & 1 == 0).then_some((child, odd))
    }

    fn searcher<'a>(&'a self, job: &'a Job) -> Searcher<'a> {
        let mut levels = Levels::new(self);
        let search = move |levels: &mut Levels<K>| self.instructions.run(Descent { levels, job });
        Box::new(move |prefix| levels.paths(prefix, &self.after(prefix), search))
    }

    fn seconds_per_move(&self) -> f64 {
        let seconds = match self.instructions.lanes() {
            1 => pace::MAGIC_MOVE,
            4 => pace::MAGIC_MOVE_IN_4_LANES,
            _ => pace::MAGIC_MOVE_IN_8_LANES,
        };
        seconds * (K + 8) as f64 / 12.0
    }
}
