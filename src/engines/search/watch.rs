//! Notices when the cutting of a list has stayed too long below one position, and has it looked into.
//!
//! On a long board, pruning lets through mistakes whose subtrees are vast and have no tour. Only a
//! subtree that is proved to have none is left out, so the list is the same.

use std::sync::Arc;

use crate::run::memory::{Account, Claim};

/// A state that a look ahead has seen, in a set that is being doubled.
const BYTES_PER_STATE: usize = 64;
/// Work is counted in positions entered. A subtree that is handed out counts as many as this.
const WORK_PER_SUBTREE: u64 = 64;
/// The work between two looks doubles from the first of these to the second while nothing is wrong.
const SHORTEST_GAP: u64 = 2048;
const LONGEST_GAP: u64 = 1 << 18;
/// The states that a look may use are doubled whenever so many in a row have brought no progress.
const FEWEST_STATES: usize = 4096;
const LOOKS_PER_DOUBLING: u32 = 3;

/// Looks further ahead than the rules of the search do.
pub(crate) trait Lookahead: Sync {
    /// Whether some tour begins with `prefix` and finishes among `ends`. It may wrongly say that one
    /// does, but never that none does. `None` if it cannot tell with so many states.
    fn has_tour(&self, prefix: &[u32], ends: &[u32], most_states: usize) -> Option<bool>;
}

pub(super) struct Watch<'a> {
    lookahead: &'a dyn Lookahead,
    for_states: Claim,
    work: u64,
    gap: u64,
    next_look: u64,
    /// For each position along the path, the work that was done before it.
    entered_at: Vec<u64>,
    /// The prefixes of up to this length are known to have tours.
    sound_len: usize,
    /// The longest prefix that was cut off since the last sure answer, and the looks since then.
    record_len: usize,
    idle_looks: u32,
}

impl<'a> Watch<'a> {
    pub fn new(lookahead: &'a dyn Lookahead, memory: &Arc<Account>) -> Self {
        Self {
            lookahead,
            for_states: memory.grant(BYTES_PER_STATE << 21, 4),
            work: 0,
            gap: SHORTEST_GAP,
            next_look: SHORTEST_GAP,
            entered_at: Vec::new(),
            sound_len: 0,
            record_len: 0,
            idle_looks: 0,
        }
    }

    /// Notes that the path has a new last step.
    pub fn enter(&mut self, path: &[u32], is_handed_out: bool) {
        self.entered_at.truncate(path.len() - 1);
        self.entered_at.resize(path.len(), self.work);
        self.sound_len = self.sound_len.min(path.len() - 1);
        self.work += if is_handed_out { WORK_PER_SUBTREE } else { 1 };
    }

    pub fn is_due(&self) -> bool {
        self.work >= self.next_look
    }

    /// The length of the shortest prefix of `path` that is found to have no tour.
    pub fn look(&mut self, path: &[u32], ends: &[u32]) -> Option<usize> {
        let lasting_len = self.entered_at.partition_point(|&at| at + self.gap / 2 <= self.work);
        let states = (FEWEST_STATES << (self.idle_looks / LOOKS_PER_DOUBLING).min(20))
            .min(self.for_states.bytes() / BYTES_PER_STATE);
        let mut dead_len = lasting_len + 1;
        // The first round uses no states, and is quick. The mistake is often where it says.
        for states in [0, states] {
            let mut open_len = self.sound_len;
            let mut leap = 1;
            while open_len + 1 < dead_len {
                let len = dead_len.saturating_sub(leap).max((open_len + dead_len) / 2);
                leap *= 8;
                match self.lookahead.has_tour(&path[..len], ends, states) {
                    Some(false) => dead_len = len,
                    Some(true) => (open_len, self.sound_len) = (len, len),
                    None => open_len = len,
                }
            }
        }
        let is_sure = self.sound_len + 1 >= dead_len;
        let dead_len = Some(dead_len).filter(|&len| len <= lasting_len);
        if is_sure || dead_len.is_some_and(|len| len > self.record_len) {
            (self.record_len, self.idle_looks) = (dead_len.unwrap_or(0), 0);
        } else {
            self.idle_looks += 1;
        }
        self.gap = if dead_len.is_some() { SHORTEST_GAP } else { (2 * self.gap).min(LONGEST_GAP) };
        self.next_look = self.work + self.gap;
        dead_len
    }
}
