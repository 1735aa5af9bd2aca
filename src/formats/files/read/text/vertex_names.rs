//! Finds the names of a graph's vertices in a line, whatever characters they have.
//!
//! Names that are plain integers are left to the lexer, since they could be indices or labels too.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::split::{CellSplitter, Separator, unquoted};
use crate::base::text::is_plain_integer;
use crate::model::board::Network;

const SEPARATORS: &str = ",;\t";

pub(super) struct VertexNames {
    network: Arc<Network>,
    /// The ways to write a vertex without quotes.
    spellings: HashMap<String, u32>,
    /// Their lengths, the longest first.
    lengths: Vec<usize>,
}

impl VertexNames {
    /// `None` if all the names are plain integers.
    pub fn of(network: &Arc<Network>) -> Option<Self> {
        let names = network.names.iter().zip(0..).filter(|(name, _)| !is_plain_integer(name));
        names.clone().next()?;
        let is_one_cell =
            |name| CellSplitter::outside_brackets(name, Separator::Signs(SEPARATORS)).count() == 1;
        let names = names.filter(|(name, _)| is_one_cell(name));
        // Later entries win, so a name as it stands comes last.
        let spellings: HashMap<String, u32> = (names.clone())
            .map(|(name, vertex)| (name.replace(", ", ","), vertex))
            .chain(names.clone().map(|(name, vertex)| (name.clone(), vertex)))
            .chain(names.map(|(_, vertex)| (network.guarded(vertex), vertex)))
            .collect();
        let mut lengths = Vec::from_iter(spellings.keys().map(String::len));
        lengths.sort_unstable_by(|a, b| b.cmp(a));
        lengths.dedup();
        Some(Self { network: Arc::clone(network), spellings, lengths })
    }

    /// The length of the name that `line[start..]` begins with, and its vertex.
    pub fn at(&self, line: &str, start: usize) -> Option<(usize, u32)> {
        let rest = &line[start..];
        self.in_quotes(rest).or_else(|| {
            self.lengths.iter().find_map(|&length| {
                let (name, after) = rest.split_at_checked(length)?;
                let vertex = *self.spellings.get(name)?;
                let goes_on = |letter: char| letter.is_alphanumeric() || letter == '_';
                let is_part_of_word = name.ends_with(goes_on) && after.starts_with(goes_on);
                (!is_part_of_word && !self.is_several(name, line)).then_some((length, vertex))
            })
        })
    }

    /// A cell of CSV, or a string of JSON or of Python.
    fn in_quotes(&self, rest: &str) -> Option<(usize, u32)> {
        let (length, vertex) = match rest.strip_prefix('\'') {
            Some(inside) => {
                let (name, _) = inside.split_once('\'')?;
                (name.len() + 2, self.network.vertex(name)?)
            }
            None if rest.starts_with('"') => self.in_csv(rest).or_else(|| self.in_json(rest))?,
            None => return None,
        };
        (!is_plain_integer(&self.network.names[vertex as usize])).then_some((length, vertex))
    }

    fn in_csv(&self, rest: &str) -> Option<(usize, u32)> {
        let cell = CellSplitter::new(rest, Separator::Signs(",;\t )]}-")).next()?;
        Some((cell.end, self.network.vertex_in_cell(&unquoted(&rest[cell]))?))
    }

    fn in_json(&self, rest: &str) -> Option<(usize, u32)> {
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let name = strings.next()?.ok()?;
        Some((strings.byte_offset(), self.network.vertex(&name)?))
    }

    /// Where only spaces set cells apart, `a b` is two vertices if it can be.
    fn is_several(&self, name: &str, line: &str) -> bool {
        name.contains(' ')
            && name.split(' ').all(|word| self.network.vertex(word).is_some())
            && name != line.trim()
            && !line.contains(|sign| SEPARATORS.contains(sign) || ">→".contains(sign))
    }
}
