//! Recovers single paths and cycles from the layers: by rank for sampling, and one after another
//! for solving.

mod cover_layer;
mod covers;
mod descent;
mod limbs;
mod probe;

mod signature_graph;
mod tables;
mod trace;
mod trial;

pub(crate) use covers::CoverUnranker;

pub(crate) use signature_graph::SignatureGraph;
pub(crate) use tables::TableUnranker;
