//! A query in words.

use std::fmt;

use super::{Closure, Equivalence, Query};
use crate::model::board::Symmetry;

/// More waypoints than this are only counted.
const MOST_NAMED: usize = 8;

impl Query {
    /// The selection in words, such as `all` or `undirected closed from a1`.
    pub fn selection(&self) -> String {
        let words = self.adjectives() + self.conditions().trim_start();
        if words.is_empty() { "all".to_owned() } else { words.trim_end().to_owned() }
    }

    pub(crate) fn move_in_words(&self) -> String {
        if self.board.is_graph() { "an edge".to_owned() } else { format!("a {} move", self.piece) }
    }

    fn adjectives(&self) -> String {
        let equivalence = match self.equivalence {
            Equivalence::Directed => "",
            Equivalence::Undirected => "undirected ",
            Equivalence::Distinct => "distinct ",
        };
        let closure = match self.closure {
            Closure::Any => "",
            Closure::Open => "open ",
            Closure::Closed => "closed ",
        };
        let symmetry = match self.symmetry {
            None => String::new(),
            Some(Symmetry::Any) => "symmetric ".to_owned(),
            Some(symmetry) => format!("{symmetry} symmetric "),
        };
        let magic = if self.magic { "magic " } else { "" };
        format!("{equivalence}{closure}{symmetry}{magic}")
    }

    fn conditions(&self) -> String {
        let name = |square| self.board.algebraic(square);
        let ends = [(" from ", self.start), (" to ", self.end)].into_iter();
        let ends = ends.filter_map(|(word, square)| Some(word.to_owned() + &name(square?)));
        let moves = [(" with ", &self.required), (" without ", &self.forbidden)].into_iter();
        let moves = moves.flat_map(|(word, moves)| {
            moves.iter().map(move |&(a, b)| format!("{word}{}-{}", name(a), name(b)))
        });
        let wrap = self.board.wrap.map(|wrap| format!(" with wrapped {wrap}"));
        let via = match self.via.len() {
            0 => None,
            1..=MOST_NAMED => Some(format!(
                " via {}",
                Vec::from_iter(self.via.iter().copied().map(name)).join(" ")
            )),
            waypoints => Some(format!(" via {waypoints} waypoints")),
        };
        wrap.into_iter()
            .chain(ends)
            .chain(via)
            .chain(self.any_start.then(|| " from any start".to_owned()))
            .chain(moves)
            .chain(self.goal.map(|goal| format!(" with {goal}")))
            .collect()
    }
}

/// Says in words which tours are meant.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.board.is_graph() {
            write!(f, "{}tours of the {}", self.adjectives(), self.board)?;
        } else {
            write!(f, "{}{} tours of {}", self.adjectives(), self.piece, self.board)?;
        }
        match (self.board.has_holes(), self.board.clues().next().is_some()) {
            (true, true) => f.write_str(" with holes and clues")?,
            (true, false) => f.write_str(" with holes")?,
            (false, true) => f.write_str(" with clues")?,
            (false, false) => {}
        }
        f.write_str(&self.conditions())
    }
}
