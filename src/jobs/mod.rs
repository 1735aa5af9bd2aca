//! The questions that ktour answers. Each job chooses among the engines, and drives them within a run.
//! A job imports only those above it here.
//!
//! | job | answers |
//! | --- | --- |
//! | `find` | a tour or a few, by methods that take turns |
//! | `best` | histograms, and the best tours by a measure |
//! | `count` | how many tours there are |
//! | `sample` | the tours that a seed draws |
//! | `list` | the rows of a list or of a sample, in order |
//! | `solve` | one tour, or why there is none |
//! | `puzzle` | puzzles with one solution |
//! | `prefixes` | how many tours go on from each prefix |
//! | `completion` | whether a path can still become a tour |
//! | `dataset` | questions with their answers, in splits that share none |
//! | `shown` | what a search does: its subtrees, its threads and its dead ends |
//! | `benchmark` | how fast the machine is |

pub(crate) mod benchmark;
pub(crate) mod best;
pub(crate) mod completion;
pub(crate) mod count;
pub(crate) mod dataset;
pub(crate) mod find;
pub(crate) mod list;
pub(crate) mod prefixes;
pub(crate) mod puzzle;
pub(crate) mod sample;
pub(crate) mod shown;
pub(crate) mod solve;
