//! The ways to give one square its remaining moves, as arithmetic on signatures.
//!
//! A signature has a base-4 digit for each frontier square, which is its degree so far. The square
//! that is taken soonest has the lowest digit. The top two digits say whether the tour's first and
//! last end are placed. A choice adds a constant, so it keeps signatures in order.
//!
//! The examples here write signatures in base 4, with the lowest digit on the right. So `201` says
//! that the next square has one move, the one after it none, and the third has both.

use std::ops::Range;

use rayon::prelude::*;

use super::pairing::Change;
use super::partners::Partnering;

pub(crate) const MAX_WIDTH: usize = 30;
pub(crate) const FIRST_END: u64 = 1 << 60;
pub(crate) const LAST_END: u64 = 1 << 62;
/// A cycle has no ends, so on a fold both their digits together say that it has an odd number of
/// marked edges so far. Together they are no loose end.
pub(crate) const ODD: u64 = FIRST_END | LAST_END;
const SQUARES: u64 = FIRST_END - 1;
/// The low bit of every digit.
pub(crate) const UNITS: u64 = 0x5555_5555_5555_5555;

/// What a square can be joined to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    /// The neighbour with this index among the square's neighbours in the graph.
    Neighbour(u32),
    FirstEnd,
    LastEnd,
}

/// Links that bring a square of some degree up to 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Choice {
    pub degree: u64,
    pub links: [Option<Link>; 2],
    /// The digits that it raises by 1.
    pub increment: u64,
    /// [`ODD`] if it takes a signature from odd to even, and otherwise 0.
    pub decrement: u64,
    /// How many symmetric choices this one stands for.
    pub weight: u32,
}

impl Choice {
    /// Going from odd to even where it is even already wraps round, to a signature that is not viable.
    #[inline(always)]
    pub fn applied_to(&self, carried: u64) -> u64 {
        (carried + self.increment).wrapping_sub(self.decrement)
    }
}

/// A set of frontier squares is a mask with the low bit of each one's digit.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    /// Sorted by degree. Those for degree `d` are at `choices_from[d]..choices_from[d + 1]`.
    pub choices: Vec<Choice>,
    pub choices_from: [usize; 4],
    /// The digit of the square that is taken, or 0 if it is not on the frontier.
    pub own_digit: u64,
    /// For each square that joins the frontier, in ascending order, the bits from its digit up.
    pub insertions: Vec<u64>,
    pub newcomers: u64,
    /// Squares with one undecided move left after this step, and with none.
    pub one_move_left: u64,
    pub no_move_left: u64,
    pub may_be_first: u64,
    pub may_be_last: u64,
    /// The tour ends for which no square is left.
    pub ends_due: u64,
    /// The one signature after this step that may have no loose ends: that of a finished tour, or the
    /// empty one while only optional vertices are taken.
    pub without_ends: Option<u64>,
    /// Set in the last step of half a sweep.
    pub partnering: Option<Partnering>,
    /// For each choice, its increment, and what undoing it adds to a signature that is carried back.
    pub undoings: Vec<(u64, u64)>,
    /// For each choice, the bits of a signature that must be just its degree: the taken square's digit,
    /// and the bit of each raised digit that says that it is full.
    pub hindrances: Vec<u64>,
}

impl Step {
    /// Works out the `undoings` and the `hindrances` from the other fields.
    pub fn with_undoings(self) -> Self {
        let raised = |choice: &Choice| self.carry_back(choice.increment & !self.newcomers);
        let undoing = |choice: &Choice| {
            (choice.increment, (choice.degree + choice.decrement).wrapping_sub(raised(choice)))
        };
        let hindrance =
            |raised: u64| self.own_digit | (raised & SQUARES) << 1 | (raised & !SQUARES);
        Self {
            undoings: self.choices.iter().map(undoing).collect(),
            hindrances: self.choices.iter().map(raised).map(hindrance).collect(),
            ..self
        }
    }

    /// A step that makes every signature that this one or the `other` does, on the same frontier.
    pub fn united_with(&self, other: &Self) -> Self {
        let mut choices = self.choices.clone();
        choices.extend(other.choices.iter().filter(|choice| !self.choices.contains(choice)));
        choices.sort_by_key(|choice| choice.degree);
        Self {
            choices_from: [0, 1, 2, 3]
                .map(|degree| choices.partition_point(|choice| choice.degree < degree)),
            choices,
            insertions: self.insertions.clone(),
            may_be_first: self.may_be_first | other.may_be_first,
            may_be_last: self.may_be_last | other.may_be_last,
            ends_due: self.ends_due & other.ends_due,
            undoings: Vec::new(),
            hindrances: Vec::new(),
            ..*self
        }
        .with_undoings()
    }

    /// Whether it changes no state between two layers, and only drops the digit of a square that has both
    /// its moves. The layers of a table may hold signatures that only other steps make, so each is checked.
    pub fn is_idle(&self, from: &[u64], to: &[u64]) -> bool {
        let [Choice { degree, increment: 0, decrement: 0, weight: 1, .. }] = self.choices[..]
        else {
            return false;
        };
        let is_carried = |(&old, &new): (&u64, &u64)| {
            self.own_degree(old) == degree && self.carry_over(old) == new
        };
        from.len() == to.len() && from.par_iter().zip(to).with_min_len(1 << 14).all(is_carried)
    }

    /// The memory that it takes up.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.choices[..]) + size_of_val(&self.undoings[..])
    }

    /// The sum of the choices' weights.
    pub fn weight(&self) -> u32 {
        self.choices.iter().map(|choice| choice.weight).sum()
    }

    /// All that says what the step does to a state, for a hash that is stored.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        let of_choice = |choice: &Choice| {
            [choice.degree, choice.increment, choice.decrement, choice.weight.into()]
        };
        let frontier = [self.own_digit, self.newcomers, self.choices.len() as u64];
        frontier.into_iter().chain(self.choices.iter().flat_map(of_choice))
    }

    /// A signature without the taken square's digit, and with a 0 for each newcomer.
    ///
    /// `2101` first loses its lowest digit, which leaves `210`. A newcomer at digit 1 must move
    /// `21` up one place. Adding three times that part multiplies it by 4: `210 + 3 * 210 = 2100`.
    #[inline(always)]
    pub fn carry_over(&self, signature: u64) -> u64 {
        let squares = (signature & SQUARES) >> self.own_bits();
        let spread =
            self.insertions.iter().fold(squares, |squares, above| squares + 3 * (squares & above));
        spread | (signature & !SQUARES)
    }

    /// [`carry_over`](Self::carry_over) for many signatures, in loops that vectorise.
    #[inline(always)]
    pub fn carry_all_over(&self, signatures: &mut [u64]) {
        signatures
            .iter_mut()
            .for_each(|s| *s = (*s & SQUARES) >> self.own_bits() | (*s & !SQUARES));
        for above in &self.insertions {
            signatures.iter_mut().for_each(|s| *s += 3 * (*s & above & SQUARES));
        }
    }

    /// Undoes [`carry_over`](Self::carry_over), for a signature whose newcomers have no moves.
    /// The taken square's digit comes back as 0, so the example there gives `2100` again.
    #[inline(always)]
    pub fn carry_back(&self, signature: u64) -> u64 {
        let close_up = |squares: u64, above: &u64| (squares & !above) | (squares & above) >> 2;
        let squares = self.insertions.iter().rev().fold(signature & SQUARES, close_up);
        squares << self.own_bits() | (signature & !SQUARES)
    }

    #[inline(always)]
    pub fn own_degree(&self, signature: u64) -> u64 {
        signature & self.own_digit
    }

    /// The indices of the choices that can follow a signature, each with the signature it makes.
    #[inline(always)]
    pub fn successors(&self, signature: u64) -> impl Iterator<Item = (usize, u64)> {
        let degree = self.own_degree(signature) as usize;
        let carried = self.carry_over(signature);
        let first = self.choices_from[degree];
        let hindrances = &self.hindrances[first..self.choices_from[degree + 1]];
        places_where(hindrances, move |hindrance| signature & hindrance == degree as u64)
            .map(move |place| (first + place, self.choices[first + place].applied_to(carried)))
            .filter(
                #[inline(always)]
                |&(_, next)| self.is_viable(next),
            )
    }

    /// The indices of the choices that can make a signature, each with the signature before.
    ///
    /// A choice fits if every digit that it raises is above 0, and taking it back leaves every
    /// newcomer at 0. For `2110` with a newcomer at digit 1, the increment `0110` fits. `1100` does
    /// not, since it leaves the newcomer with a move, and `0011` does not, since digit 0 is 0.
    #[inline(always)]
    pub fn predecessors(&self, signature: u64) -> impl Iterator<Item = (usize, u64)> {
        let touched = (signature | signature >> 1) & UNITS;
        let arrived = signature & self.newcomers;
        let carried = self.carry_back(signature ^ arrived);
        let fits = move |(increment, _): (u64, u64)| {
            (increment & !touched) | ((increment & self.newcomers) ^ arrived) == 0
        };
        places_where(&self.undoings, fits)
            .map(move |choice| (choice, carried.wrapping_add(self.undoings[choice].1)))
    }

    /// The places in a layer of all the signatures that a choice could take into a range.
    pub fn sources(&self, choice: &Choice, layer: &[u64], made: Range<u64>) -> Range<usize> {
        let place = |bound| {
            layer.partition_point(|&s| {
                (self.carry_over(s) + choice.increment).saturating_sub(choice.decrement) < bound
            })
        };
        place(made.start)..place(made.end)
    }

    /// Whether no degree is too high, and each can still reach 2.
    ///
    /// `touched` marks the digits above 0 and `full` those above 1: for `3210` they are `1110` and
    /// `1100`. A full digit that is also odd is a 3, which is too high. So is 2 for a tour's end.
    #[inline(always)]
    pub fn is_viable(&self, signature: u64) -> bool {
        let touched = (signature | signature >> 1) & UNITS;
        let full = (signature >> 1) & UNITS;
        let overfull = full & (signature | !SQUARES);
        let is_sound =
            overfull | (self.no_move_left & !touched) | (self.ends_due & !signature) == 0;
        // A square that is short of moves must take one of the tour's ends.
        let short = (self.one_move_left & !touched) | (self.no_move_left & !full);
        let may_be_first = if signature & FIRST_END == 0 { self.may_be_first } else { 0 };
        let may_be_last = if signature & LAST_END == 0 { self.may_be_last } else { 0 };
        let without_one =
            |squares: u64, has_end: bool| squares & squares.wrapping_sub(has_end.into());
        let beyond_help = without_one(without_one(short, may_be_first != 0), may_be_last != 0);
        let can_go_on = (short & !(may_be_first | may_be_last)) | beyond_help == 0;
        let has_ends = path_ends(signature) != 0;
        is_sound
            & ((has_ends & can_go_on)
                | (!has_ends & (signature == self.without_ends.unwrap_or(u64::MAX))))
    }

    /// What a choice that makes `signature` does to the pairing.
    ///
    /// The loose ends are the digits that are 1, numbered from the right. A move to a square of
    /// degree 0 gains an end, and a move to one of degree 1 loses an end. If the taken square had
    /// one move, it was itself end 0, and the other ends were numbered one higher.
    ///
    /// | the taken square had | before the choice | after | change |
    /// | --- | --- | --- | --- |
    /// | no move | `1001` | `1111` | `Begin(1, 2)`: a new path between two new ends |
    /// | no move | `1010` | `1021` | `Extend(0, 0)`, which is `Keep`: the end keeps its number |
    /// | no move | `1111` | `2121` | `Join(1, 3)`: two paths become one |
    /// | one move | `0010` | `0110` | `Extend(0, 1)`: its path now ends at the new end 1 |
    /// | one move | `1110` | `1210` | `Join(0, 2)`: its path meets the one that ended at digit 2 |
    #[inline(always)]
    pub fn change(&self, choice: usize, signature: u64) -> Change {
        let choice = &self.choices[choice];
        let before = path_ends(signature - choice.increment);
        let after = path_ends(signature);
        let own = u8::from(choice.degree == 1);
        // The number of an end is the number of ends below it.
        let index_in = |ends: u64, end: u64| (ends & (end - 1)).count_ones() as u8;
        let lowest = |ends: u64| ends & ends.wrapping_neg();
        let lost = before & !after;
        let gained = after & !before;
        match (lost, gained) {
            (0, 0) => Change::Keep,
            (0, _) if own == 1 => Change::extend(0, index_in(after, gained)),
            (_, 0) if own == 1 => Change::Join(0, 1 + index_in(before, lost)),
            (0, _) => Change::Begin(
                index_in(after, lowest(gained)),
                index_in(after, gained ^ lowest(gained)),
            ),
            (_, 0) => {
                Change::Join(index_in(before, lowest(lost)), index_in(before, lost ^ lowest(lost)))
            }
            _ => Change::extend(index_in(before, lost), index_in(after, gained)),
        }
    }

    #[inline(always)]
    fn own_bits(&self) -> u64 {
        // The mask 3 gives a shift of 2, and the mask 0 none.
        self.own_digit & 2
    }
}

/// The places of the items that fit, in ascending order. Which those are is hard to predict, so they are
/// first marked, 64 at a time, without a branch.
#[inline(always)]
fn places_where<T: Copy>(items: &[T], fits: impl Fn(T) -> bool) -> impl Iterator<Item = usize> {
    let mut groups = items.chunks(64).enumerate();
    let mut first = 0;
    let mut marks = 0_u64;
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while marks == 0 {
                let (group, items) = groups.next()?;
                first = 64 * group;
                for &item in items.iter().rev() {
                    marks = 2 * marks + u64::from(fits(item));
                }
            }
            let place = first + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            Some(place)
        },
    )
}

/// The loose ends of a signature's paths. A tour's two ends are thought of as joined through one
/// more vertex, which is a loose end while just one of them is placed. So paths are cycles too.
///
/// A square's digit is odd only if it is 1, so `2101 & 1111 = 0101` marks the loose ends.
#[inline(always)]
fn path_ends(signature: u64) -> u64 {
    (signature & UNITS & SQUARES) | ((signature ^ signature >> 2) & FIRST_END)
}

#[inline(always)]
pub(crate) fn loose_ends(signature: u64) -> usize {
    path_ends(signature).count_ones() as usize
}

/// Whether the imaginary square is a loose end.
pub(crate) fn has_one_end(signature: u64) -> bool {
    path_ends(signature) & FIRST_END != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_idle_only_if_it_carries_each_signature_to_its_place() {
        let stay = Choice { degree: 2, links: [None; 2], increment: 0, decrement: 0, weight: 1 };
        let step = Step { choices: vec![stay], own_digit: 3, ..Step::default() };
        assert!(step.is_idle(&[0b01_10, 0b10_10], &[0b01, 0b10]));
        assert!(!step.is_idle(&[0b01_01, 0b10_10], &[0b01, 0b10]));
        assert!(!step.is_idle(&[0b00_10, 0b01_10], &[0b01, 0b10]));
    }
}
