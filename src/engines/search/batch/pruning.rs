//! The rules that say which moves from a position can still lead to a tour, for a register of positions at once.
//!
//! What is left of a tour is a path from the piece through all the free squares. Give each of its two ends one more
//! move, a *stub*, which leads nowhere. Then every square needs exactly two moves, and the rules follow from that.

use super::layout::{Direction, FEW_DIRECTIONS, Layout};
use super::sets::Sets;
use crate::base::lanes::Register;
use crate::engines::search::tally::Multiplicity;

/// A third round removes 3% more of the positions, and takes longer than they would.
const ROUNDS: usize = 2;

/// A bitboard of moves for each direction, each move at its lower end. There is room for `D` directions.
pub(super) struct Planes<R, const W: usize, const D: usize> {
    usable: [Sets<R, W>; D],
    /// Those that every tour from the position makes.
    taken: [Sets<R, W>; D],
}

impl<R: Register, const W: usize, const D: usize> Planes<R, W, D> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { usable: [Sets::empty(); D], taken: [Sets::empty(); D] }
    }
}

/// What is known of the rest of the tour, in each lane.
pub(super) struct Prospect<'a, R, const W: usize, const D: usize> {
    layout: &'a Layout<W>,
    directions: &'a [Direction<W>],
    planes: &'a mut Planes<R, W, D>,
    free: Sets<R, W>,
    here: Sets<R, W>,
    /// The squares on which the tour can still end, and that square if there is only one.
    ends: Sets<R, W>,
    last: Sets<R, W>,
    /// The squares at which a rule is broken. A lane that has any has no tour.
    faults: Sets<R, W>,
}

impl<'a, R: Register, const W: usize, const D: usize> Prospect<'a, R, W, D> {
    #[inline(always)]
    pub fn new(
        layout: &'a Layout<W>,
        planes: &'a mut Planes<R, W, D>,
        [free, here, ends]: [Sets<R, W>; 3],
    ) -> Self {
        // Where the compiler knows their number, it unrolls the loops over the directions.
        let count = if D == FEW_DIRECTIONS { D } else { layout.directions.len().min(D) };
        let directions = &layout.directions[..count];
        let squares = free | here;
        for (index, direction) in directions.iter().enumerate() {
            planes.usable[index] =
                Sets::splat(direction.moves) & squares & squares.lowered(direction.shift);
        }
        let none = Sets::empty();
        Self { layout, directions, planes, free, here, ends: ends & free, last: none, faults: none }
    }

    /// The squares to which the piece may move, after `depth` moves.
    #[inline(always)]
    pub fn moves(mut self, depth: usize) -> Sets<R, W> {
        for _ in 0..ROUNDS {
            self.last = self.ends.if_single();
            let usable = self.moves_at_squares(&self.planes.usable);
            self.end_where_one_move_is_left(usable);
            self.take_moves_without_alternative(usable);
            let taken = self.moves_at_squares(&self.planes.taken);
            self.fill_squares_with_two_taken(taken);
        }
        let moves = self.usable_from_here() & !self.kept_for_the_end() & !self.early_waypoints();
        self.in_reach_of_clues(moves, depth).unless(self.faults).if_any(self.ends)
    }

    /// How many of these moves each square has, with its stub.
    #[inline(always)]
    fn moves_at_squares(&self, planes: &[Sets<R, W>; D]) -> Multiplicity<Sets<R, W>> {
        let mut count = Multiplicity::of(self.here | self.last, Sets::empty());
        for (index, direction) in self.directions.iter().enumerate() {
            count = count.add(planes[index]).add(planes[index].raised(direction.shift));
        }
        count
    }

    /// A square with one usable move can only get its second as the stub of the last square. So there is no tour
    /// if two squares are like that, or one that may not be last, or if a square has no move at all.
    #[inline(always)]
    fn end_where_one_move_is_left(&mut self, usable: Multiplicity<Sets<R, W>>) {
        let short = (self.free | self.here) & !usable.twice;
        let may_get_stub = self.ends & !self.last & usable.once;
        self.faults = self.faults | short.without_first() | (short & !may_get_stub);
        self.ends = short | self.ends.unless(short);
        self.last = self.last | short;
    }

    /// A square that has two usable moves, and cannot get a stub, needs both. A required move is needed in any case.
    #[inline(always)]
    fn take_moves_without_alternative(&mut self, usable: Multiplicity<Sets<R, W>>) {
        let has_choice = usable.thrice | (self.ends & !self.last);
        for (index, direction) in self.directions.iter().enumerate() {
            let optional =
                has_choice & has_choice.lowered(direction.shift) & !Sets::splat(direction.required);
            self.planes.taken[index] = self.planes.usable[index] & !optional;
        }
    }

    /// A square with two taken moves has no room for another, nor for a stub. With three, there is no tour.
    #[inline(always)]
    fn fill_squares_with_two_taken(&mut self, taken: Multiplicity<Sets<R, W>>) {
        let full = taken.twice;
        self.faults = self.faults | taken.thrice;
        self.ends = self.last | (self.ends & !full);
        for (index, direction) in self.directions.iter().enumerate() {
            let meet_full = full | full.lowered(direction.shift);
            self.planes.usable[index] =
                self.planes.taken[index] | (self.planes.usable[index] & !meet_full);
        }
    }

    #[inline(always)]
    fn usable_from_here(&self) -> Sets<R, W> {
        let mut squares = Sets::empty();
        for (index, direction) in self.directions.iter().enumerate() {
            let usable = self.planes.usable[index];
            let above = (usable & self.here).raised(direction.shift);
            squares = squares | above | (usable & self.here.lowered(direction.shift));
        }
        squares
    }

    /// The last square cannot be entered while another is free.
    #[inline(always)]
    fn kept_for_the_end(&self) -> Sets<R, W> {
        self.last.if_any(self.free ^ self.last)
    }

    /// A waypoint cannot be entered while the one before it is free.
    #[inline(always)]
    fn early_waypoints(&self) -> Sets<R, W> {
        let mut early = Sets::empty();
        for &[before, waypoint] in self.layout.waypoints.array_windows() {
            early = early | Sets::splat(waypoint).if_any(self.free & Sets::splat(before));
        }
        early
    }

    /// The next square must be near enough to the clues, and each free square must still have a step at which it is.
    #[inline(always)]
    fn in_reach_of_clues(&self, moves: Sets<R, W>, depth: usize) -> Sets<R, W> {
        let reach = self.layout.reaches[depth + 1];
        (moves & Sets::splat(reach.now)).unless(self.free & !Sets::splat(reach.now_or_later))
    }
}
