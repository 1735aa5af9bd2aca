//! The algorithms. Each takes a problem and a job, and knows nothing of files or of how it was chosen.
//! No engine imports another, so each can be tested against the others.
//!
//! | engine | method |
//! | --- | --- |
//! | `search` | backtracking on bitboards, which visits every tour |
//! | `frontier` | dynamic programming, which counts without visiting |
//! | `bounded` | dynamic programming that drops whatever cannot be best by a measure |
//! | `magic` | backtracking that keeps the sums of rows and columns within reach |
//! | `deduce` | the deductions of a person who solves a puzzle |
//! | `sat` | a SAT solver that heeds stops and the memory cap |
//! | `tiny` | plain backtracking with no set-up |

pub(crate) mod bounded;
pub(crate) mod deduce;
pub(crate) mod frontier;
pub(crate) mod magic;
pub(crate) mod sat;
pub(crate) mod search;
pub(crate) mod tiny;
