//! Checks tours against a query by geometry alone, sharing nothing with the engines.

use crate::base::group::Permutation;
use crate::model::board::Board;
use crate::model::fault::{Category, Fault};
use crate::model::query::{Closure, Numbering, Query, is_symmetric, undirected};

/// A board of up to so many cells gets a table of its moves.
const MOST_TABLED_CELLS: usize = 256;

/// Checks tours made by any program.
///
/// ```
/// use ktour::{Checker, Query};
/// let mut checker = Checker::new(&Query::new("3x4".parse()?));
/// assert!(checker.check(&[0, 6, 8, 1, 7, 9, 2, 4, 10, 3, 5, 11]).is_ok());
/// assert_eq!(checker.check(&[0, 6, 7]).unwrap_err().step(), 3);
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone)]
pub struct Checker {
    query: Query,
    numbering: Numbering,
    pins: Vec<(usize, u32)>,
    wanted_symmetries: Option<Vec<Permutation>>,
    squares: Vec<u32>,
    vertices: Vec<u32>,
    /// For a flat board, on which they make a move quicker to check.
    positions: Vec<(u16, u16)>,
    /// For a small board, the squares that are a move from each cell, as bits.
    moves: Vec<[u64; MOST_TABLED_CELLS / 64]>,
    /// For each cell, whether it is a waypoint.
    is_waypoint: Vec<bool>,
    /// For each cell, the step at which the tour in hand came there, or 0.
    step_at: Vec<u32>,
}

impl Checker {
    /// A checker for the tours that `query` selects.
    pub fn new(query: &Query) -> Self {
        let board = &query.board;
        let cells = board.rows() * board.columns();
        let position = |index| {
            let (row, column) = board.position(index);
            (row as u16, column as u16)
        };
        let tabled =
            if cells <= MOST_TABLED_CELLS && query.required.is_empty() && query.via.is_empty() {
                0..cells as u32
            } else {
                0..0
            };
        let is_move =
            |from, to| board.is_square(from) && board.is_square(to) && query.is_move(from, to);
        let moves_from = |from| {
            let mut bits = [0; MOST_TABLED_CELLS / 64];
            tabled
                .clone()
                .filter(|&to| is_move(from, to))
                .for_each(|to| bits[to as usize / 64] |= 1 << (to % 64));
            bits
        };
        let mut is_waypoint = vec![false; cells];
        query.via.iter().for_each(|&square| is_waypoint[square as usize] = true);
        Self {
            is_waypoint,
            moves: tabled.clone().map(moves_from).collect(),
            query: query.clone(),
            numbering: Numbering::new(query),
            pins: query.pins().collect(),
            wanted_symmetries: query.wanted_symmetries(),
            squares: board.squares().collect(),
            vertices: board.vertices(),
            positions: if board.is_flat() {
                (0..cells as u32).map(position).collect()
            } else {
                Vec::new()
            },
            step_at: vec![0; cells],
        }
    }

    /// Checks moves, clues and the whole selection. Any numbering of a cycle passes, if it need not be
    /// magic, as does any member of a class.
    pub fn check(&mut self, tour: &[u32]) -> Result<(), Fault> {
        self.find_fault(tour, Board::name)
    }

    /// As [`check`](Self::check), with other names for the squares.
    #[cfg(feature = "files")]
    pub(crate) fn check_naming(
        &mut self,
        tour: &[u32],
        name: impl Fn(u32) -> String,
    ) -> Result<(), Fault> {
        self.find_fault(tour, |_, square| name(square))
    }

    /// A quick way to pass the steps of a sound tour of a small board, whose cells fit `WORDS`.
    fn has_sound_steps<const WORDS: usize>(&self, tour: &[u32]) -> bool {
        if self.moves.is_empty() || tour.len() != self.squares.len() || tour.len() < 2 {
            return false;
        }
        // Only a square has moves, so the first step needs no test of its own.
        let mut visited = [0_u64; WORDS];
        let mut allowed = &[!0; MOST_TABLED_CELLS / 64];
        let mut are_moves = 1;
        for &square in tour {
            let (Some(moves), word) =
                (self.moves.get(square as usize), square as usize / 64 % WORDS)
            else {
                return false;
            };
            are_moves &= allowed[word] >> (square % 64);
            visited[word] |= 1 << (square % 64);
            allowed = moves;
        }
        are_moves == 1
            && visited.iter().map(|word| word.count_ones() as usize).sum::<usize>() == tour.len()
            && self.pins.iter().all(|&(step, square)| tour[step - 1] == square)
    }

    fn check_steps(
        &mut self,
        tour: &[u32],
        name: impl Fn(&Board, u32) -> String,
    ) -> Result<(), Fault> {
        let Self { query, positions, step_at, .. } = self;
        let board = &query.board;
        let name = |square| name(board, square);
        let fault = |step, category, problem| {
            let is_past_end = step > board.square_count();
            Err(Fault::new(step, if is_past_end { Category::Long } else { category }, problem))
        };
        let position = |square: u32| {
            let (row, column) = positions[square as usize];
            (usize::from(row), usize::from(column))
        };
        let joins = |from: u32, to: u32| match positions.is_empty() {
            false => query.piece.joins(position(from), position(to)),
            true => board.joins(&query.piece, from, to),
        };
        let mut pins = self.pins.iter().peekable();
        let mut waypoints = query.via.iter();
        let has_walls = !query.forbidden.is_empty();
        step_at.fill(0);
        for (step, &square) in (1..).zip(tour) {
            if !board.is_square(square) {
                if (square as usize) < step_at.len() {
                    return fault(
                        step,
                        Category::OffBoard,
                        format!("{} is a hole, not a square", name(square)),
                    );
                }
                return board
                    .check_square(square)
                    .or_else(|error| fault(step, Category::OffBoard, error.to_string()));
            }
            let earlier = std::mem::replace(&mut step_at[square as usize], step as u32);
            if earlier != 0 {
                let name = name(square);
                return fault(
                    step,
                    Category::Revisit,
                    format!("{name} was already visited at step {earlier}"),
                );
            }
            if step > 1 && !joins(tour[step - 2], square) {
                let from = name(tour[step - 2]);
                let to = name(square);
                return fault(
                    step,
                    Category::IllegalMove,
                    format!("{from} to {to} is not {}", query.move_in_words()),
                );
            }
            if step > 1
                && has_walls
                && query.forbidden.contains(&undirected(tour[step - 2], square))
            {
                return fault(
                    step,
                    Category::NotSelected,
                    format!("{} to {} is forbidden", name(tour[step - 2]), name(square)),
                );
            }
            if self.is_waypoint[square as usize]
                && let Some(&due) = waypoints.next()
                && due != square
            {
                return fault(
                    step,
                    Category::NotSelected,
                    format!("{} must come after {}", name(square), name(due)),
                );
            }
            while let Some(&(_, wanted)) = pins.next_if(|pin| pin.0 == step) {
                if wanted != square {
                    let wanted = name(wanted);
                    let found = name(square);
                    return fault(
                        step,
                        Category::NotSelected,
                        format!("it must be on {wanted}, but is on {found}"),
                    );
                }
            }
        }
        let steps = tour.len();
        let squares = board.square_count();
        if steps < squares {
            return fault(
                steps + 1,
                Category::Short,
                format!("the tour stops after {steps} of {squares} squares"),
            );
        }
        Ok(())
    }

    fn find_fault(
        &mut self,
        tour: &[u32],
        name: impl Fn(&Board, u32) -> String,
    ) -> Result<(), Fault> {
        let is_sound = match self.moves.len() {
            ..=64 => self.has_sound_steps::<1>(tour),
            _ => self.has_sound_steps::<{ MOST_TABLED_CELLS / 64 }>(tour),
        };
        if !is_sound {
            self.check_steps(tour, &name)?;
        }
        let Self { query, step_at, .. } = &*self;
        let name = |square| name(&query.board, square);
        let fault = |step, problem| Err(Fault::new(step, Category::NotSelected, problem));
        let steps = tour.len();
        let is_cycle = query.closure == Closure::Closed;
        // A missing move shows at the step that leaves the earlier of its squares for another.
        let missed = query.required.iter().filter_map(|&(a, b)| {
            let (earlier, later) = undirected(step_at[a as usize], step_at[b as usize]);
            let is_made =
                later - earlier == 1 || (is_cycle && (later - earlier) as usize == steps - 1);
            (!is_made).then_some((earlier as usize + 1, a, b))
        });
        if let Some((step, a, b)) = missed.min() {
            return fault(
                step,
                format!("the required move between {} and {} is not made", name(a), name(b)),
            );
        }
        let sums = if query.magic { query.board.line_sums(tour) } else { Vec::new() };
        if let Some(line) = sums.iter().find(|line| !line.is_magic()) {
            let name = line.name(&query.board);
            let sum = line.sum;
            let wanted = line.wanted();
            return fault(steps, format!("{name} adds up to {sum}, but a magic tour has {wanted}"));
        }
        let lacks = |wanted: &Vec<Permutation>| {
            let vertices =
                Vec::from_iter(tour.iter().map(|&square| self.vertices[square as usize]));
            !wanted.iter().any(|image| is_symmetric(&vertices, is_cycle, image))
        };
        match query.closure {
            Closure::Open if query.is_closed(tour) => {
                fault(steps, "the tour is closed, but open ones were asked for".to_owned())
            }
            Closure::Closed if !query.is_closed(tour) => {
                fault(steps, "the last square is not one move from the first".to_owned())
            }
            _ if self.wanted_symmetries.as_ref().is_some_and(lacks) => {
                fault(steps, "the tour lacks the symmetry that was asked for".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// Checks a tour, then renumbers it as a list would have it. Two tours are repeats exactly
    /// when this makes them equal.
    pub fn canonicalise(&mut self, tour: &mut [u32]) -> Result<(), Fault> {
        self.check(tour).map(|()| self.renumber(tour))
    }

    #[cfg(feature = "files")]
    pub(crate) fn steps(&self) -> usize {
        self.squares.len()
    }

    /// Whether a sound tour takes less time to check than to hand to another thread.
    #[cfg(feature = "files")]
    pub(crate) fn is_quick(&self) -> bool {
        !self.moves.is_empty()
            && !self.numbering.has_several_forms()
            && !self.query.magic
            && self.wanted_symmetries.is_none()
    }

    /// Whether renumbering would leave a sound tour as it is.
    #[cfg(feature = "files")]
    pub(crate) fn is_canonical(&self, tour: &[u32]) -> bool {
        let vertices = || Vec::from_iter(tour.iter().map(|&square| self.vertices[square as usize]));
        !self.numbering.has_several_forms() || self.numbering.is_canonical(&vertices())
    }

    /// Renumbers a tour that is known to be sound.
    pub(crate) fn renumber(&self, tour: &mut [u32]) {
        if self.numbering.has_several_forms() {
            tour.iter_mut().for_each(|square| *square = self.vertices[*square as usize]);
            self.numbering.canonicalise(tour);
            tour.iter_mut().for_each(|vertex| *vertex = self.squares[*vertex as usize]);
        }
    }
}
