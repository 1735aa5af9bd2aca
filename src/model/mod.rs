//! What a board, a query and a tour are, and the small types that all the other folders name.
//!
//! A `query` says which tours are meant, and a `problem` is that query as a graph, which is all that the engines
//! see. Nothing here searches, starts a thread or knows a file's format.

pub(crate) mod board;
pub(crate) mod check;
pub(crate) mod counting;
pub(crate) mod fault;
pub(crate) mod forms;
pub(crate) mod measure;
pub(crate) mod problem;
pub(crate) mod query;
