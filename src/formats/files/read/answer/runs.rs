//! Joins the pieces of an answer into *runs*, each of which may be an attempt at a tour.

use super::pieces::{Fragment, Gap};
use crate::formats::files::read::record::Value;

/// A sentence that mentions so few squares is about them, and no part of the list beside it.
pub(super) const MOST_MENTIONED: usize = 2;

/// So many squares show whether a part is new.
const SAMPLED_SQUARES: usize = 16;

pub(super) struct Streak<'a> {
    pub pieces: Vec<&'a Fragment>,
    squares: usize,
}

/// For a board of so many `steps`, in the order in which they begin.
pub(super) fn of(pieces: &[Fragment], steps: usize) -> Vec<Streak<'_>> {
    let mut runs: Vec<Streak> = Vec::new();
    // The last label of a list, and the runs that took its piece and the piece just before this one.
    let (mut listed, mut latest): (Option<(i64, usize)>, Option<usize>) = (None, None);
    for piece in pieces {
        let next_in_list =
            listed.filter(|&(label, _)| piece.label == label.checked_add(1)).map(|(_, run)| run);
        let begins_list =
            piece.label.is_some_and(|label| label <= 1 && listed.is_none_or(|(last, _)| last > 2));
        // A list goes on whatever its lines say besides.
        let joined = match next_in_list.filter(|&run| runs[run].may_take(piece, steps)) {
            None if begins_list => None,
            None => latest.filter(|&run| {
                runs[run].may_take(piece, steps) && runs[run].bridges_gap_to(piece, steps)
            }),
            run => run,
        };
        let index = joined.unwrap_or_else(|| {
            runs.push(Streak { pieces: Vec::new(), squares: 0 });
            runs.len() - 1
        });
        runs[index].pieces.push(piece);
        runs[index].squares += piece.squares;
        listed = piece.label.map(|label| (label, index)).or(listed);
        latest = Some(index);
    }
    runs
}

impl Streak<'_> {
    /// A labelled part may begin with the square on which the one before it ends, which is then taken once.
    pub fn values(&self) -> Vec<Value> {
        let mut values = Vec::new();
        for piece in &self.pieces {
            let is_part =
                (piece.gap_before == Gap::Caption || piece.label.is_some()) && piece.squares > 2;
            let overlap = piece.first_square();
            let skipped = if is_part && values.ends_with(overlap) { overlap.len() } else { 0 };
            values.extend(&piece.values[skipped..]);
        }
        values
    }

    fn begins_like(&self, piece: &Fragment) -> bool {
        piece.kind.has_squares() && self.pieces[0].values.starts_with(piece.first_square())
    }

    /// Whether a piece under a caption is the next part of the tour: there is room for it, and most of it is new.
    fn goes_on_with(&self, piece: &Fragment, steps: usize) -> bool {
        let width = piece.first_square().len();
        let is_known = |square: &&[Value]| {
            self.pieces.iter().any(|part| part.values.chunks(width).any(|known| known == *square))
        };
        let sampled = piece.values.chunks(width).take(SAMPLED_SQUARES);
        let is_new = 2 * sampled.clone().filter(is_known).count() <= sampled.len();
        let squares = self.values().iter().filter(|value| value.is_square()).count() / width;
        let is_more_than_mention =
            piece.squares > MOST_MENTIONED || squares + piece.squares >= steps;
        let begins_again = self.pieces[0].values.starts_with(piece.first_square());
        squares < steps
            && squares + piece.squares <= steps + 2
            && is_new
            && is_more_than_mention
            && !begins_again
    }

    /// Whether the piece is of its kind, and not plainly an attempt of its own.
    fn may_take(&self, piece: &Fragment, steps: usize) -> bool {
        let is_long = 2 * piece.squares >= steps && piece.squares > 3;
        let is_whole = |piece: &Fragment| piece.squares >= steps && steps > 3;
        self.pieces[0].kind == piece.kind
            && !(is_whole(piece) || is_whole(self.pieces[0]))
            && !(is_long && (self.begins_like(piece) || self.squares >= steps))
    }

    fn bridges_gap_to(&self, piece: &Fragment, steps: usize) -> bool {
        let is_mention = |piece: &Fragment, squares| {
            piece.is_in_prose && squares <= MOST_MENTIONED && piece.label.is_none()
        };
        let begins_again = piece.squares > 1 && self.begins_like(piece);
        match piece.gap_before {
            _ if is_mention(self.pieces[0], self.squares) && piece.kind.has_squares() => false,
            Gap::Line => !(begins_again && self.squares == 1),
            Gap::Pause => {
                self.squares + piece.squares <= steps
                    && !begins_again
                    && !is_mention(piece, piece.squares)
            }
            Gap::Caption => self.goes_on_with(piece, steps),
            Gap::Words => false,
        }
    }
}
