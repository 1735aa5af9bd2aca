//! Finds a signature among those of a layer.

use super::choices::Step;

/// Finds the neighbours, one step away, of signatures that come in ascending order.
///
/// Each choice keeps signatures in order, so each has a cursor that only moves forward.
pub(crate) struct Finder<'a> {
    signatures: &'a [u64],
    cursors: Vec<usize>,
}

impl<'a> Finder<'a> {
    pub fn new(step: &Step, signatures: &'a [u64]) -> Self {
        Self { signatures, cursors: vec![0; step.choices.len()] }
    }

    /// The index of a signature that `choice` leads to or from.
    #[inline(always)]
    pub fn find(&mut self, (choice, wanted): (usize, u64)) -> Option<usize> {
        let cursor = &mut self.cursors[choice];
        let rest = &self.signatures[*cursor..];
        *cursor += match rest.first_chunk::<8>() {
            Some(near) if near[7] >= wanted => near.iter().filter(|&&other| other < wanted).count(),
            _ => gallop(rest, wanted),
        };
        (self.signatures.get(*cursor) == Some(&wanted)).then_some(*cursor)
    }
}

#[inline(never)]
fn gallop(signatures: &[u64], wanted: u64) -> usize {
    let mut reach = 32;
    while signatures.get(reach).is_some_and(|&other| other < wanted) {
        reach *= 8;
    }
    signatures[..reach.min(signatures.len())].partition_point(|&other| other < wanted)
}
