//! A part of list order, which is how the work of a search is shared out and saved.

use serde::{Deserialize, Serialize};

use super::Tile;

/// The most that an engine takes, if it visits tours or lists them.
pub(crate) const MAX_SQUARES: usize = 512;

/// The tours from `from` up to but not including `to`, in list order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TourRange {
    pub from: Vec<u32>,
    pub to: Vec<u32>,
}

impl TourRange {
    pub fn whole() -> Self {
        Self { from: Vec::new(), to: vec![MAX_SQUARES as u32] }
    }

    pub fn holds(&self, tour: &[u32]) -> bool {
        (&self.from[..]..&self.to[..]).contains(&tour)
    }

    /// Whether it may hold a tour that begins with `prefix`.
    pub fn meets(&self, prefix: &[u32]) -> bool {
        self.from < Self::after(prefix) && prefix < &self.to[..]
    }

    pub fn tile(&self) -> Tile {
        let whole = Self::whole();
        let numbers = |prefix: &[u32]| prefix.iter().map(|&vertex| vertex.into()).collect();
        Tile {
            frame: 0,
            from: if self.from == whole.to { vec![Tile::END] } else { numbers(&self.from) },
            to: (self.to != whole.to).then(|| numbers(&self.to)),
        }
    }

    /// The first place in list order after all the tours that begin with `prefix`.
    pub fn after(prefix: &[u32]) -> Vec<u32> {
        let mut place = prefix.to_vec();
        place[prefix.len() - 1] += 1;
        place
    }
}
