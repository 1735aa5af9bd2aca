//! Pieces, as sets of leaps.

use std::fmt;
use std::str::FromStr;

use super::{MAX_SIDE, number};
use crate::base::error::{Error, Result, invalid, quoted};

const MAX_LEAPS: usize = 8;

const NAMED: [(&str, &[(usize, usize)]); 6] = [
    ("knight", &[(1, 2)]),
    ("king", &[(0, 1), (1, 1)]),
    ("wazir", &[(0, 1)]),
    ("camel", &[(1, 3)]),
    ("zebra", &[(2, 3)]),
    ("giraffe", &[(1, 4)]),
];

/// A piece that leaps. Every leap goes in all directions. The default is the knight.
///
/// ```
/// use ktour::Piece;
/// assert_eq!("2,1".parse::<Piece>()?, Piece::default());
/// assert_eq!("1,1+0,1".parse::<Piece>()?.to_string(), "king");
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Sorted and without repeats, the shorter side of each first, so equal pieces compare equal.
    leaps: Vec<(usize, usize)>,
}

impl Piece {
    /// Whether the piece can go between two `(row, column)` positions in one move.
    pub(crate) fn joins(&self, from: (usize, usize), to: (usize, usize)) -> bool {
        let down = from.0.abs_diff(to.0);
        let across = from.1.abs_diff(to.1);
        self.leaps.contains(&(down.min(across), down.max(across)))
    }

    pub(crate) fn leaps(&self) -> &[(usize, usize)] {
        &self.leaps
    }

    /// Every move as `(rows, columns)`, in ascending order.
    pub(crate) fn moves(&self) -> Vec<(isize, isize)> {
        let mut moves = Vec::new();
        for &(short, long) in &self.leaps {
            let short = short as isize;
            let long = long as isize;
            for (down, across) in [(short, long), (long, short)] {
                moves.extend([(down, across), (down, -across), (-down, across), (-down, -across)]);
            }
        }
        moves.sort_unstable();
        moves.dedup();
        moves
    }
}

impl Default for Piece {
    fn default() -> Self {
        Self { leaps: NAMED[0].1.to_vec() }
    }
}

/// Reads a name (`knight`, `king`, `wazir`, `camel`, `zebra`, `giraffe`), a leap such as `2,3`,
/// or up to eight leaps joined by `+`.
impl FromStr for Piece {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut leaps = Vec::new();
        for part in text.split('+').map(str::trim) {
            match NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(part)) {
                Some((_, named)) => leaps.extend(*named),
                None => leaps.push(leap(part)?),
            }
        }
        leaps.sort_unstable();
        leaps.dedup();
        if leaps.len() > MAX_LEAPS {
            invalid!("a piece may have at most {MAX_LEAPS} leaps");
        }
        Ok(Self { leaps })
    }
}

fn leap(text: &str) -> Result<(usize, usize)> {
    match text.split_once(',').and_then(|(a, b)| number(a).zip(number(b))) {
        None => invalid!(
            "{} is not a piece: use {}, or leaps such as 2,3 or 0,3+2,2",
            quoted(text),
            NAMED.map(|(name, _)| name).join(", ")
        ),
        Some((0, 0)) => invalid!("the leap 0,0 goes nowhere: one of its sides must be above 0"),
        Some((a, b)) if a.max(b) > MAX_SIDE => invalid!("a leap may be at most {MAX_SIDE} long"),
        Some((a, b)) => Ok((a.min(b), a.max(b))),
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, _)) = NAMED.iter().find(|(_, leaps)| *leaps == self.leaps) {
            return f.write_str(name);
        }
        let leaps: Vec<_> = self.leaps.iter().map(|(a, b)| format!("{a},{b}")).collect();
        f.write_str(&leaps.join("+"))
    }
}
