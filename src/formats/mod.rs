//! Readers and writers: boards and graphs as text, `files` of tours with their metadata, pictures, the files of a `dataset`, and what is `shown` of a search.
//! They turn bytes into the values of the model and back, and choose no job.

pub(crate) mod boards;
#[cfg(feature = "files")]
pub(crate) mod dataset;
#[cfg(feature = "files")]
pub(crate) mod files;
pub(crate) mod picture;
#[cfg(feature = "files")]
pub(crate) mod shown;
