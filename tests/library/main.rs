//! Tests of the library, against a plain reference and each other.

mod counting;
mod interface;
mod listing;
mod measures;
mod other_boards;
mod puzzles;
mod reference;
mod sampling;
mod solving;
mod specimens;
#[cfg(feature = "files")]
mod spellings;
mod waypoints;
