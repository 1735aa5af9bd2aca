//! The shortcuts that a problem allows. A new rule about the numbering must be weighed here.
//!
//! An engine may count or list one tour for its images under [`symmetries`](Problem::symmetries), one for
//! its reverse if the problem [`is_reversible`](Problem::is_reversible), and the tours of
//! [`reversed`](Problem::reversed) for the problem's own.
//!
//! The search also remembers positions, which is right under every rule so far: the squares that are
//! left tell both the number of the next step and which waypoint is due. They do not tell the sums of the
//! lines, so neither engine is given a magic problem: that has [a search of its own](crate::engines::magic).

use super::{Pin, Problem};
use crate::base::group::Permutation;
use crate::model::query::{Move, undirected};

impl Problem {
    /// The board's symmetries that leave every pin and waypoint in place, and the required and the forbidden
    /// moves as they are. The identity is first.
    pub fn symmetries(&self) -> Vec<Vec<u32>> {
        let mut symmetries = self.embedding.symmetries();
        let fixed = || self.pins.iter().map(|pin| pin.vertex).chain(self.via.iter().copied());
        symmetries.retain(|image| fixed().all(|vertex| image[vertex as usize] == vertex));
        for edges in [&self.required, &self.forbidden] {
            let holds = |image: &Permutation, &(a, b): &Move| {
                edges.binary_search(&undirected(image[a as usize], image[b as usize])).is_ok()
            };
            symmetries.retain(|image| edges.iter().all(|edge| holds(image, edge)));
        }
        symmetries
    }

    /// The problem whose tours are the reverses of this one's.
    pub fn reversed(&self) -> Self {
        let reverse = |pin: &Pin| Pin { depth: self.len() - 1 - pin.depth, ..*pin };
        let via = self.via.iter().rev().copied().collect();
        Self { pins: self.pins.iter().rev().map(reverse).collect(), via, ..self.clone() }
    }

    /// Whether the reverse of a tour is always a tour, as is then every numbering of a cycle.
    pub fn is_reversible(&self) -> bool {
        self.pins.is_empty() && self.via.is_empty()
    }

    /// Whether it takes more than a tour's moves and ends to tell that it is selected. The frontier
    /// engine sees no more than those.
    pub fn is_puzzle(&self) -> bool {
        self.has_scattered_pins() || !self.via.is_empty()
    }

    /// Whether it is a puzzle with so many clues that they may leave only a few tours.
    pub fn is_dense_puzzle(&self) -> bool {
        const SQUARES_PER_CLUE: usize = 16;
        self.is_puzzle() && SQUARES_PER_CLUE * (self.pins.len() + self.via.len()) >= self.len()
    }
}
