//! Readers and writers: boards and graphs as text, `files` of tours with their metadata, and pictures.
//! They turn bytes into the values of the model and back, and choose no job.

pub(crate) mod boards;
#[cfg(feature = "files")]
pub(crate) mod files;
pub(crate) mod picture;
