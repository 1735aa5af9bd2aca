//! Hashes that are the same on every machine, so that they can be stored and compared.

use xxhash_rust::xxh3::Xxh3Default;

/// A hash of a tour, so long that two different tours never share one in practice.
pub(crate) fn of_tour(tour: &[u32]) -> u128 {
    if cfg!(target_endian = "little") {
        return xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(tour));
    }
    let words: Vec<_> = tour.iter().map(|square| square.to_le_bytes()).collect();
    xxhash_rust::xxh3::xxh3_128(words.as_flattened())
}

pub(crate) fn of_numbers(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let mut hasher = Xxh3Default::new();
    numbers.into_iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    hasher.digest()
}

/// A hash of some tours in their order, whatever format they are stored in.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct RowsHash(#[serde(with = "crate::base::decimal")] u64);

impl RowsHash {
    pub fn add(&mut self, tour: &[u32]) {
        self.0 = xxhash_rust::xxh3::xxh3_64_with_seed(&of_tour(tour).to_le_bytes(), self.0);
    }
}
