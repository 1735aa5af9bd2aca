//! Says why the search backs out of a position.

use crate::base::set::Set;
use crate::engines::search::rules::Position;
use crate::engines::search::tree::Tree;

pub(crate) enum Setback {
    /// No free square is a move away.
    NoMove,
    /// Every move is against a clue, a waypoint or a required move.
    NoLegalMove,
    /// The board is full, but the tour may not end here.
    WrongEnd,
    /// The board is full, but the tour is none of those that are wanted.
    Unwanted,
    /// No free square may be the last.
    NoEndLeft,
    /// The clues leave no step for this square.
    Overdue(u32),
    /// Any move would strand one of these squares.
    Stranding(Vec<u32>),
    /// The only move is to the one square that can be the last.
    Reserved(u32),
    /// More squares need this one than it has moves for.
    Crowded(u32),
    /// This is the one square that can be the last, and it is not yet time.
    TooSoon,
    /// Two other squares need this one.
    Taken,
    /// Every move was made and taken back.
    Exhausted,
    /// The same, but for some moves that do not fit the clues.
    ExhaustedWithinClues,
}

impl Setback {
    /// For a position that is left after some moves were made from it.
    pub(super) fn after_moves<const W: usize>(
        tree: &Tree<W>,
        position: &Position<W>,
        moves_made: usize,
    ) -> Self {
        if moves_made == tree.rules.free_neighbours(position, position.here).count() {
            Self::Exhausted
        } else {
            Self::ExhaustedWithinClues
        }
    }

    /// For a legal move that is pruned, from a position that has others.
    pub(super) fn of_pruned_move<const W: usize>(
        tree: &Tree<W>,
        from: &Position<W>,
        ends: Set<W>,
        to: u32,
    ) -> Self {
        let free_ends = ends & from.free;
        let urgent = from.tight() & !free_ends;
        if tree.rules.moves(from, ends).contains(to) {
            Self::Taken
        } else if !urgent.is_empty() {
            Self::Stranding(urgent.iter().collect())
        } else if free_ends == Set::only(to) {
            Self::TooSoon
        } else {
            Self::Stranding(from.tight().iter().collect())
        }
    }

    /// For a position from which the tree has no move. The cases follow the rules, with the plainest first.
    pub(super) fn of_dead_end<const W: usize>(
        tree: &Tree<W>,
        position: &Position<W>,
        ends: Set<W>,
    ) -> Self {
        let rules = &tree.rules;
        if position.free.is_empty() {
            return if ends.contains(position.here) { Self::Unwanted } else { Self::WrongEnd };
        }
        let legal = rules.legal_moves::<false>(position);
        let unpruned = rules.moves(position, ends);
        let free_ends = ends & position.free;
        // The one square that may be the last needs only one exit.
        let at_risk = position.tight() & !free_ends.only_if(!free_ends.has_several());
        if rules.free_neighbours(position, position.here).is_empty() {
            Self::NoMove
        } else if legal.is_empty() {
            Self::NoLegalMove
        } else if free_ends.is_empty() {
            Self::NoEndLeft
        } else if !position.cut_off().is_empty() {
            Self::Stranding(vec![position.cut_off().first()])
        } else if !rules.overdue(position).is_empty() {
            Self::Overdue(rules.overdue(position).first())
        } else if !unpruned.is_empty() {
            Self::Crowded(rules.crowded(position, ends, unpruned).first())
        } else if at_risk.is_empty() {
            Self::Reserved(legal.first())
        } else {
            Self::Stranding(at_risk.iter().collect())
        }
    }
}
