//! One module for each command: its arguments, and what it does with them.

pub mod bench;
pub mod completions;
pub mod convert;
pub mod count;
pub mod dataset;
pub mod draw;
pub mod list;
pub mod measure;
pub mod merge;
pub mod puzzle;
pub mod score;
pub mod solve;
pub mod trace;
pub mod tree;
pub mod verify;
