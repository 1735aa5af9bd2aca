//! Tests of the library, against a plain reference and each other.

#[cfg(feature = "files")]
mod answers;
mod counting;
mod datasets;
#[cfg(feature = "files")]
mod drawings;
mod graph_forms;
mod interface;
mod labels;
mod layout;
mod listing;
mod magic;
mod measures;
mod other_boards;
mod puzzles;
mod reference;
mod sampling;
mod shown;
mod simpler;
mod solving;
mod specimens;
#[cfg(feature = "files")]
mod spellings;
mod waypoints;
