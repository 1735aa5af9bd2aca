//! The seconds that one core takes for each kind of work, as measured on an AMD EPYC.
//!
//! A forecast rests on these where a trial of the job does not finish. So do the choices of an engine and
//! of an order, which must be the same on every machine. A change here can therefore change how shards
//! are cut. Sampling method 1 has its own copies, which must never change.

/// A node of the plain kernel: when it counts, when it lists, and when `tree` or `bench` watches it.
pub(crate) const COUNTED_NODE: f64 = 2e-8;
pub(crate) const LISTED_NODE: f64 = 1e-8;
pub(crate) const WATCHED_NODE: f64 = 1.2e-8;
#[cfg(feature = "cli")]
pub(crate) const BENCHMARKED_NODE: f64 = 1.5e-8;
/// In a large count, which meets many positions again, this is multiplied by the nodes to the power 7/8.
pub(crate) const REMEMBERED_NODE: f64 = 6e-8;
pub(crate) const LISTED_TOUR: f64 = 1e-7;
/// About how many times as fast as the plain kernel the search by batches is.
pub(crate) const SPEED_UP_OF_BATCHES: f64 = 5.0;

/// A node and a tour of the search for symmetric tours.
pub(crate) const SYMMETRIC_NODE: f64 = 6e-8;
pub(crate) const SYMMETRIC_TOUR: f64 = 2e-7;
/// A step of a tour that is measured.
pub(crate) const MEASURED_STEP: f64 = 3e-9;
/// A move of the magic search under the tuned rules.
pub(crate) const MAGIC_MOVE: f64 = 150e-9;
pub(crate) const MAGIC_MOVE_IN_4_LANES: f64 = 25e-9;
pub(crate) const MAGIC_MOVE_IN_8_LANES: f64 = 7e-9;
/// The same under the general rules, for each word of a set.
pub(crate) const MAGIC_WORD: f64 = 25e-9;

/// In a count by the frontier engine: each state of a bound, each further limb of its count, and a
/// signature. They give the times of knights, kings and wazirs to within a factor of about 3.
pub(crate) const COUNTED_STATE: f64 = 4e-9;
pub(crate) const COUNTED_LIMB: f64 = 2.2e-9;
pub(crate) const COUNTED_SIGNATURE: f64 = 3e-7;
/// Finding a signature, and bounding its bucket.
pub(crate) const BOUNDED_SIGNATURE: f64 = 1.5e-7;
/// What a step takes even where the layers are tiny.
pub(crate) const PLANNED_STEP: f64 = 1e-4;
/// Writing a byte to a scratch file and reading it back.
pub(crate) const STREAMED_BYTE: f64 = 2e-9;

/// Each guessed signature and state in the set-up of a sampler.
pub(crate) const SAMPLED_SIGNATURE: f64 = 1e-7;
pub(crate) const SAMPLED_STATE: f64 = 1e-8;
/// Each step of a candidate, of a row from stored tours, and of a row that is found by its rank.
pub(crate) const CANDIDATE_STEP: f64 = 2.5e-8;
pub(crate) const STORED_STEP: f64 = 1e-7;
pub(crate) const UNRANKED_STEP: f64 = 1e-6;
