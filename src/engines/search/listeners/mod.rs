//! Visitors of the kernel that show what a search does. An ordinary job has none of them in its loop.

mod setback;
mod subtrees;
mod trace;

pub(crate) use setback::Setback;
pub(super) use subtrees::lone_counter;
pub(crate) use subtrees::{Effort, LoneCounter};
pub(super) use trace::trace;
pub(crate) use trace::{Happening, Tracing};

/// Judges a whole tour, where its moves and ends do not tell whether it is wanted.
pub(crate) type Accepts<'a> = Box<dyn FnMut(&[u32]) -> bool + 'a>;
