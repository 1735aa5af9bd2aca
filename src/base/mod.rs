//! What any program needs, with nothing about tours in it: errors, text, sets, random numbers,
//! groups, and what the CPU and the system offer. It imports no other folder.

pub(crate) mod cpu;
pub(crate) mod decimal;
pub(crate) mod error;
pub(crate) mod fingerprint;
pub(crate) mod group;
pub(crate) mod huge_pages;
pub(crate) mod lanes;
pub(crate) mod random;
pub(crate) mod set;
pub(crate) mod setting;
pub(crate) mod split;
pub(crate) mod system;
pub(crate) mod text;
