//! A finished puzzle.

use std::fmt;

use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use super::Puzzles;
use crate::engines::deduce::{self, Grade};
use crate::model::problem::Problem;
use crate::model::query::Query;

/// A puzzle with its only solution. It displays as a board file, with 0 for an empty square and `.` for a hole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    query: Query,
    solution: Vec<u32>,
    grade: Grade,
    /// For each cell, the number that is printed in it, or 0.
    numbers: Vec<u32>,
    seed: u64,
    method: u32,
}

impl Puzzle {
    /// `problem` has the clues, and `tour` is its solution.
    pub(super) fn new(puzzles: &Puzzles, problem: &Problem, tour: &[u32]) -> Self {
        let square = |vertex: u32| problem.embedding.squares[vertex as usize];
        let clues =
            Vec::from_iter(problem.pins.iter().map(|pin| (pin.depth + 1, square(pin.vertex))));
        let via = Vec::from_iter(problem.via.iter().copied().map(square));
        let board = puzzles.query.board.clone().without_clues();
        let mut numbers = vec![0; board.rows() * board.columns()];
        let printed =
            if puzzles.waypoints { (1..).zip(via.clone()).collect() } else { clues.clone() };
        printed.into_iter().for_each(|(number, square)| numbers[square as usize] = number as u32);
        let board = board.with_clues(clues).expect("the clues are steps of a tour");
        Self {
            query: Query { board, via, start: None, end: None, ..puzzles.query.clone() },
            solution: tour.iter().copied().map(square).collect(),
            grade: deduce::grade(problem),
            numbers,
            seed: puzzles.seed,
            method: puzzles.method,
        }
    }

    /// The query that has the solution for its only tour.
    pub fn query(&self) -> &Query {
        &self.query
    }

    /// The squares in the order visited.
    pub fn solution(&self) -> &[u32] {
        &self.solution
    }

    /// By the hardest deduction that it needs.
    pub fn grade(&self) -> Grade {
        self.grade
    }

    /// How many numbers are given.
    pub fn clues(&self) -> usize {
        self.numbers.iter().filter(|&&number| number > 0).count()
    }

    /// The given numbers, row by row, with 0 for an empty square and -1 for a hole.
    pub fn rows(&self) -> Vec<Vec<i32>> {
        self.in_rows(&self.numbers)
    }

    /// The step of each square, row by row, with -1 for a hole.
    pub(crate) fn solved_rows(&self) -> Vec<Vec<i32>> {
        let mut steps = vec![0; self.numbers.len()];
        (1..).zip(&self.solution).for_each(|(step, &square)| steps[square as usize] = step);
        self.in_rows(&steps)
    }

    /// One line of JSON, with `puzzle` and `solution` as lists of rows, `clues` and `grade`.
    pub fn to_json(&self) -> String {
        let puzzle = json!(self.rows());
        let solution = json!(self.solved_rows());
        let clues = self.clues();
        let grade = self.grade;
        format!(r#"{{"puzzle":{puzzle},"solution":{solution},"clues":{clues},"grade":"{grade}"}}"#)
    }

    fn in_rows(&self, numbers: &[u32]) -> Vec<Vec<i32>> {
        let board = &self.query.board;
        let cell = |(index, &number)| if board.is_square(index) { number as i32 } else { -1 };
        let cells = Vec::from_iter((0..).zip(numbers).map(cell));
        cells.chunks(board.columns()).map(<[i32]>::to_vec).collect()
    }

    /// The seed and the method that it was made with.
    pub(crate) fn origin(&self) -> (u64, u32) {
        (self.seed, self.method)
    }

    /// The same for puzzles that look the same.
    pub(super) fn fingerprint(&self) -> u128 {
        xxh3_128(bytemuck::cast_slice(&self.numbers))
    }
}

impl fmt::Display for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.solution.len().to_string().len();
        f.write_str(&self.query.board.grid(width, |square| self.numbers[square as usize]))
    }
}
