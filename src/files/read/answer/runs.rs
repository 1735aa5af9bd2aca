//! Joins the pieces of an answer into *runs*, each of which may be an attempt at a tour.

use super::pieces::{Gap, Kind, Piece};

/// A sentence that mentions so few squares is about them, and no part of the list beside it.
const MOST_MENTIONED: usize = 2;

pub(super) struct Run<'a> {
    pub pieces: Vec<&'a Piece>,
    squares: usize,
}

/// For a board of so many `steps`, in the order in which they begin.
pub(super) fn of(pieces: &[Piece], steps: usize) -> Vec<Run<'_>> {
    let mut runs: Vec<Run> = Vec::new();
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
            runs.push(Run { pieces: Vec::new(), squares: 0 });
            runs.len() - 1
        });
        runs[index].pieces.push(piece);
        runs[index].squares += piece.squares;
        listed = piece.label.map(|label| (label, index)).or(listed);
        latest = Some(index);
    }
    runs
}

impl Run<'_> {
    fn begins_like(&self, piece: &Piece) -> bool {
        let first_square =
            if piece.kind == Kind::Pairs { piece.values.len() / piece.squares } else { 1 };
        piece.kind != Kind::Numbers
            && self.pieces[0].values.starts_with(&piece.values[..first_square])
    }

    /// Whether the piece is of its kind, and not plainly an attempt of its own.
    fn may_take(&self, piece: &Piece, steps: usize) -> bool {
        let is_long = 2 * piece.squares >= steps && piece.squares > 3;
        let is_whole = |piece: &Piece| piece.squares >= steps && steps > 3;
        self.pieces[0].kind == piece.kind
            && !(is_whole(piece) || is_whole(self.pieces[0]))
            && !(is_long && (self.begins_like(piece) || self.squares >= steps))
    }

    fn bridges_gap_to(&self, piece: &Piece, steps: usize) -> bool {
        let is_mention = |piece: &Piece, squares| {
            piece.is_in_prose && squares <= MOST_MENTIONED && piece.label.is_none()
        };
        let begins_again = piece.squares > 1 && self.begins_like(piece);
        match piece.gap_before {
            _ if is_mention(self.pieces[0], self.squares) && piece.kind != Kind::Numbers => false,
            Gap::Line => !(begins_again && self.squares == 1),
            Gap::Pause => {
                self.squares + piece.squares <= steps
                    && !begins_again
                    && !is_mention(piece, piece.squares)
            }
            Gap::Words => false,
        }
    }
}
