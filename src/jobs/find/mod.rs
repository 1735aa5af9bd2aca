//! The methods that look for a tour or a few.
//!
//! No one method suits every board, so they take `turns`, the cheapest first. Each has a budget of
//! work and not of time, so the answer is the same on every machine. Each hands what it meets to the same `finds`.

pub(crate) mod backtrack;
mod cover;
mod cut;
mod cycles;
mod descend;
mod finds;
mod first_look;
mod patch;
mod pieces;
mod puzzle;
mod reorder;
mod stir;
pub(crate) mod symmetric;
mod trials;
pub(crate) mod turns;
pub(crate) mod warnsdorff;

pub(crate) use cut::forbids_cycle;
pub(crate) use finds::{Finds, SEARCHED_IN_VAIN, Status};
pub(crate) use first_look::{disproof, few_tours, few_tours_or_shortage};
pub(crate) use stir::stir;
pub(crate) use trials::solutions;

use crate::base::error::{Result, invalid};
use crate::model::board::Board;

/// An order in which plain backtracking tries moves. The first tour that it meets is the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Order {
    /// As in Wirth's program: (1,2), (2,1), (2,-1) and on round the compass, in rows and columns.
    Wirth,
    /// By index, which gives the first tour in list order.
    Lexicographic,
    /// The square with the fewest onward moves first, and of those the lowest. It takes a board of any size.
    Warnsdorff,
}

impl Order {
    pub(crate) fn check_suits(self, board: &Board) -> Result<()> {
        if self == Self::Wirth && !board.is_flat() {
            invalid!("`order=wirth` goes round the compass, which only a flat board has");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
