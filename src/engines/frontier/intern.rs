//! Shares equal values, which keeps the tables of a long board as small as those of a short one.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

pub(crate) struct Interner<T>(HashSet<Arc<T>, Xxh3DefaultBuilder>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self(HashSet::default())
    }
}

impl<T: Eq + Hash> Interner<T> {
    pub fn share(&mut self, value: T) -> Arc<T> {
        if let Some(known) = self.0.get(&value) {
            return Arc::clone(known);
        }
        let shared = Arc::new(value);
        self.0.insert(Arc::clone(&shared));
        shared
    }
}
