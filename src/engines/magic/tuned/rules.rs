//! One move, and the rules that prune after it, for as many positions as a register has lanes.
//!
//! The free squares are yet to be joined into one path. Each needs two *links*: a move to another, or the
//! right to take the next number, or the right to take the last. A rule that fails returns some bits.

use super::Tuned;
use super::bounds::{ODD_SQUARE, SumBounds, TAKES_NEAREST, TAKES_SECOND};
use crate::base::lanes::{Lanes, Register};
use crate::engines::magic::classes::DISC_WEIGHTS;

/// `K` is the number of directions in which the piece moves, a move and its opposite being one.
#[derive(Clone, Copy)]
pub(in crate::engines::magic) struct Position<T, const K: usize> {
    /// For each direction, the moves between free squares that a tour may still make, at their lower ends.
    pub moves: [T; K],
    pub free: T,
    /// The squares that can take the next number, and the last.
    pub next: T,
    pub last: T,
    /// The sum of each row so far, and that of each column, a byte each.
    pub sums: [T; 2],
}

/// Puts one number on the board.
pub(super) struct Mover<'a, R, const K: usize> {
    tuned: &'a Tuned<K>,
    number: usize,
    bounds: &'a SumBounds,
    shifts: [Lanes<R>; K],
    /// The squares with odd numbers, by rows and by columns.
    odd: [Lanes<R>; 2],
}

/// The squares that have at least two links, and at least three.
struct Degrees<R> {
    two: Lanes<R>,
    three: Lanes<R>,
}

impl<'a, R: Register, const K: usize> Mover<'a, R, K> {
    #[inline(always)]
    pub fn new(tuned: &'a Tuned<K>, number: usize, odd: u64) -> Self {
        let odd = Lanes::splat(odd);
        let mut shifts = [odd; K];
        for (lanes, &shift) in shifts.iter_mut().zip(&tuned.shifts) {
            *lanes = Lanes::splat(shift);
        }
        Self { tuned, number, bounds: &tuned.bounds[number - 1], shifts, odd: [odd, odd.flipped()] }
    }

    /// Puts the number on `square`. Returns a bit for each lane from which no representative can come.
    #[inline(always)]
    pub fn advance(&self, position: &mut Position<Lanes<R>, K>, square: Lanes<R>) -> u8 {
        self.place(position, square);
        // With one square left, the next is the last, and the rules take them for two.
        match self.tuned.vertices_left(self.number) {
            0 => return 0,
            1 => return R::empty_lanes(position.next.0),
            _ => {}
        }
        position.next = position.next & !position.last.if_single();

        let faults = self.keep_first_half_light(position)
            | self.force_links(position)
            | self.bound_lines(position);
        !R::empty_lanes(faults.0)
            | R::empty_lanes(position.next.0)
            | R::empty_lanes(position.last.0)
    }

    #[inline(always)]
    fn place(&self, position: &mut Position<Lanes<R>, K>, square: Lanes<R>) {
        position.free = position.free ^ square;
        position.last = position.last & !square;
        position.next = self.neighbours(&position.moves, square)
            & Lanes::splat(self.tuned.windows[self.number]);
        for (moves, &shift) in position.moves.iter_mut().zip(&self.shifts) {
            *moves = *moves & !(square | (square >> shift));
        }
        let [rows, columns] = &mut position.sums;
        *rows = rows.add_bytewise(square.marked(self.number as u8));
        *columns = columns.add_bytewise(square.flipped().marked(self.number as u8));
    }

    /// The first half of a representative weighs no more than its second, and so at most half of all. No
    /// square has a negative weight, so neither does any part of that half weigh more.
    #[inline(always)]
    fn keep_first_half_light(&self, position: &mut Position<Lanes<R>, K>) -> Lanes<R> {
        let Some(centre) = self.tuned.centre.as_ref().filter(|centre| self.number <= centre.half)
        else {
            return Lanes::splat(0);
        };
        let mut weight = Lanes::splat(0);
        for (disc, each) in centre.discs.into_iter().zip(DISC_WEIGHTS) {
            let taken = (Lanes::splat(disc) & !position.free).count();
            weight = weight + (taken << Lanes::splat(each.ilog2().into()));
        }
        let allowance = Lanes::splat(centre.allowance);
        if self.number < centre.half {
            for (disc, each) in centre.discs.into_iter().zip(DISC_WEIGHTS) {
                let is_full = (weight + Lanes::splat(each.into())).exceeds(allowance);
                position.next = position.next & !(is_full & Lanes::splat(disc));
            }
        }
        weight.exceeds(allowance)
    }

    /// A square with fewer than two links cannot be passed. One with just two needs both, and only one
    /// square can take the next number, or the last.
    #[inline(always)]
    fn force_links(&self, position: &mut Position<Lanes<R>, K>) -> Lanes<R> {
        let Degrees { two, three } = self.degrees(&position.moves, [position.next, position.last]);
        let tight = position.free & !three;
        let next = tight & position.next;
        let last = tight & position.last;
        position.next = next.or_else(position.next);
        position.last = last.or_else(position.last);
        let mut forced = position.moves;
        for (moves, &shift) in forced.iter_mut().zip(&self.shifts) {
            *moves = *moves & (tight | (tight >> shift));
        }
        (position.free & !two)
            | next.without_first()
            | last.without_first()
            | self.drop_spare_links(position, &forced, [next, position.last.if_single()])
    }

    /// A tour uses two links of each square. So where two are forced it uses no other, and three cannot be.
    #[inline(always)]
    fn drop_spare_links(
        &self,
        position: &mut Position<Lanes<R>, K>,
        forced: &[Lanes<R>; K],
        [next, last]: [Lanes<R>; 2],
    ) -> Lanes<R> {
        let Degrees { two: full, three } = self.degrees(forced, [next, last]);
        for ((moves, &forced), &shift) in position.moves.iter_mut().zip(forced).zip(&self.shifts) {
            *moves = forced | (*moves & !(full | (full >> shift)));
        }
        position.next = next | (position.next & !full);
        position.last = last | (position.last & !full);
        three
    }

    /// The open squares of a line can add no less than their earliest numbers, and no more than their
    /// latest. Those depend on their colours, and on which of the next two and the last two they can take.
    #[inline(always)]
    fn bound_lines(&self, position: &mut Position<Lanes<R>, K>) -> Lanes<R> {
        let Position { ref moves, free, next, last, sums } = *position;
        // Once only one square can be last, it is counted as if it were placed.
        let settled = last.if_single();
        let second = self.neighbours(moves, next);
        let last_but_one = self.neighbours(moves, last);
        let by_rows = [free ^ settled, settled, next, second, last ^ settled, last_but_one];
        let mut by_columns = by_rows;
        for squares in &mut by_columns {
            *squares = squares.flipped();
        }
        let (row_faults, rows) = self.bound_parallel_lines(sums[0], self.odd[0], by_rows);
        let (faults, columns) = self.bound_parallel_lines(sums[1], self.odd[1], by_columns);
        position.next = next & rows[0] & columns[0].flipped_lines();
        position.last = settled | (last & rows[1] & columns[1].flipped_lines());
        row_faults | faults
    }

    /// Also returns the lines that may take the next number, and those that may take the last.
    #[inline(always)]
    fn bound_parallel_lines(
        &self,
        sums: Lanes<R>,
        odd: Lanes<R>,
        [open, settled, next, second, last, last_but_one]: [Lanes<R>; 6],
    ) -> (Lanes<R>, [Lanes<R>; 2]) {
        let SumBounds { ceilings, floors, ceilings_with_last, floors_with_next } = self.bounds;
        let sums = sums.add_bytewise(settled.marked(self.tuned.bounds.len() as u8));
        let odd_squares = (open & odd).count_bytewise() << Lanes::splat(ODD_SQUARE.ilog2().into());
        let squares = open.count_bytewise() + odd_squares;
        let without_next = squares | second.marked(TAKES_SECOND);
        let without_last = squares | last_but_one.marked(TAKES_SECOND);
        let early = without_next | next.marked(TAKES_NEAREST);
        let late = without_last | last.marked(TAKES_NEAREST);
        let faults =
            sums.sub_bytewise(early.look_up(ceilings)) | late.look_up(floors).sub_bytewise(sums);
        let for_next = Self::lines_for_number(
            sums.sub_bytewise(without_next.look_up(ceilings)),
            late.look_up(floors_with_next).sub_bytewise(sums),
        );
        let for_last = Self::lines_for_number(
            without_last.look_up(floors).sub_bytewise(sums),
            sums.sub_bytewise(early.look_up(ceilings_with_last)),
        );
        (faults, [for_next, for_last])
    }

    /// A number goes to a line that would be out of bounds without it, if there is one, and never to a line
    /// that would be out of bounds with it.
    #[inline(always)]
    fn lines_for_number(faults_without: Lanes<R>, faults_with: Lanes<R>) -> Lanes<R> {
        (!faults_without.is_empty_bytewise() | faults_without.is_empty())
            & faults_with.is_empty_bytewise()
    }

    #[inline(always)]
    fn neighbours(&self, moves: &[Lanes<R>; K], squares: Lanes<R>) -> Lanes<R> {
        let mut neighbours = Lanes::splat(0);
        for (&moves, &shift) in moves.iter().zip(&self.shifts) {
            neighbours = neighbours | ((moves & squares) << shift) | (moves & (squares >> shift));
        }
        neighbours
    }

    /// Adds up the links of all squares at once, two at a time.
    #[inline(always)]
    fn degrees(&self, moves: &[Lanes<R>; K], [next, last]: [Lanes<R>; 2]) -> Degrees<R> {
        let mut is_odd = next ^ last;
        let mut two = next & last;
        let mut four = Lanes::splat(0);
        for (&up, &shift) in moves.iter().zip(&self.shifts) {
            let down = up << shift;
            let carry = (up & down) | (is_odd & (up | down));
            is_odd = is_odd ^ up ^ down;
            four = four | (two & carry);
            two = two | carry;
        }
        Degrees { two, three: four | (two & is_odd) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::lanes::Instructions;
    use crate::engines::magic::classes::Classes;
    use crate::engines::magic::lines::MagicLines;
    use crate::engines::magic::tests::{plain_search, problems};
    use crate::engines::magic::tree::MagicRules;
    use crate::engines::magic::tuned::directions;

    type Rule = fn(&Mover<u64, 8>, &mut Position<Lanes<u64>, 8>) -> Lanes<u64>;

    /// With this rule alone, the plain search must try fewer moves, and still find each representative.
    fn check_alone(rule: Rule) {
        let mut tried = [0, 0];
        for problem in problems().filter(|problem| directions(problem).is_some()) {
            let classes = Classes::of(&problem);
            let lines = MagicLines::new(&problem);
            let tuned = Tuned::new(&problem, &lines, classes.centre.clone(), Instructions::best());
            let rules: [Rule; 2] = [|_, _| Lanes(0), rule];
            let [without, with] = [0, 1].map(|index| {
                let step = |parent: &Option<_>, number, vertex| {
                    let (mut position, odd) = parent.unwrap_or_else(|| tuned.before(vertex));
                    let mover = Mover::new(&tuned, number, odd);
                    let square = tuned.square(vertex);
                    if position.next.0 & square == 0 {
                        return None;
                    }
                    tried[index] += 1;
                    mover.place(&mut position, Lanes(square));
                    let is_alive = tuned.vertices_left(number) < 2
                        || rules[index](&mover, &mut position).0 == 0;
                    is_alive.then_some(Some((position, odd)))
                };
                let mut tours = plain_search(&problem, None, step);
                tours.retain(|tour| classes.is_representative(tour));
                tours
            });
            assert!(!without.is_empty() && with == without);
        }
        assert!(tried[1] < tried[0], "{tried:?}");
    }

    #[test]
    fn a_light_first_half_loses_no_class() {
        check_alone(|mover, position| mover.keep_first_half_light(position));
    }

    #[test]
    fn forced_and_spare_links_lose_no_tour() {
        check_alone(|mover, position| mover.force_links(position));
    }

    #[test]
    fn bounds_on_lines_lose_no_tour() {
        check_alone(|mover, position| mover.bound_lines(position));
    }
}
