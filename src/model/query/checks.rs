//! Refuses settings of a query that do not go together.

use super::{Closure, Equivalence, Move, Query, undirected};
use crate::base::error::{Result, invalid};
use crate::model::board::Piece;

impl Query {
    pub(super) fn checked_move(&self, a: u32, b: u32) -> Result<Move> {
        self.board.check_square(a).and(self.board.check_square(b))?;
        if !self.board.joins(&self.piece, a, b) {
            invalid!(
                "{} to {} is not {}",
                self.board.name(a),
                self.board.name(b),
                self.move_in_words()
            );
        }
        Ok(undirected(a, b))
    }

    fn check_magic(&self) -> Result<()> {
        if !self.board.is_flat() {
            invalid!(
                "`magic` is for a flat rectangle, whose rows and columns it adds up, and not for wrapped boards, boxes or graphs"
            );
        } else if self.board.has_holes() {
            invalid!("`magic` does not go with holes, which leave some rows or columns shorter");
        } else if self.any_start {
            invalid!(
                "`magic` does not go with `any_start`: each magic numbering of a cycle is a tour already"
            );
        } else if self.symmetry.is_some() || self.goal.is_some() {
            invalid!("`magic` does not go with `symmetry`, `fewest` or `most`");
        }
        Ok(())
    }

    pub(super) fn checked(self) -> Result<Self> {
        self.check_piece_and_closure()?;
        self.check_settings()?;
        Ok(self)
    }

    /// Every job begins with this, since the piece or the closure may have been changed after the settings
    /// that depend on them.
    pub(crate) fn check(&self) -> Result<()> {
        if self.board.is_graph() && self.piece != Piece::default() {
            invalid!("a piece does not go with a graph, whose edges are the moves");
        }
        for &(a, b) in self.required.iter().chain(&self.forbidden) {
            self.checked_move(a, b)?;
        }
        self.check_piece_and_closure()
    }

    fn check_piece_and_closure(&self) -> Result<()> {
        if self.any_start && self.closure != Closure::Closed {
            invalid!("`any_start` goes with `closed`: other tours start anywhere already");
        }
        if let Some(goal) = self.goal {
            goal.measure().check(self)?;
        }
        Ok(())
    }

    fn check_settings(&self) -> Result<()> {
        if self.magic {
            self.check_magic()?;
        }
        if (self.symmetry.is_some() || self.equivalence == Equivalence::Distinct)
            && !self.board.is_flat()
        {
            invalid!(
                "`distinct` and `symmetry` are for flat boards only: wrapped boards, boxes and graphs have other symmetries"
            );
        }
        if !self.via.is_empty()
            && (self.equivalence != Equivalence::Directed || self.symmetry.is_some())
        {
            invalid!(
                "`undirected`, `distinct` and `symmetry` do not go with `via` or `waypoints`, whose order tells a tour from its reverse and its images"
            );
        }
        if self.equivalence != Equivalence::Directed && self.is_pinned() {
            invalid!(
                "`undirected` and `distinct` do not go with a start, an end or clues, which \
                 already tell a tour from its reverse and its images"
            );
        }
        if self.symmetry.is_some() && self.is_pinned() {
            invalid!(
                "`symmetry` does not go with a start, an end or clues, which the symmetry would move"
            );
        }
        if (self.symmetry.is_some() || self.equivalence == Equivalence::Distinct)
            && self.has_move_rules()
        {
            invalid!(
                "`distinct` and `symmetry` do not go with `require` or `forbid`, which tell a tour from its images"
            );
        }
        if self.any_start && self.equivalence != Equivalence::Directed {
            invalid!(
                "`any_start` does not go with `undirected` or `distinct`, which keep one numbering of each cycle"
            );
        }
        Ok(())
    }
}
