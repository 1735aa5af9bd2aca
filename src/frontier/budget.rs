//! Keeps the engine's tables within a memory cap, and recycles the pages that states live in.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result};
use crate::run::{in_mebibytes, locked};

pub(super) struct Budget {
    cap: usize,
    used: AtomicUsize,
    page_words: usize,
    /// Fresh memory costs a page fault every few kilobytes, so pages are kept for the next layer.
    spare_pages: Mutex<Vec<Box<[u32]>>>,
}

/// Bytes that count against the budget until this is dropped.
pub(super) struct Claim {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

impl Budget {
    /// A page holds at least `state_words`.
    pub fn new(cap: usize, state_words: usize) -> Arc<Self> {
        let page_words = (cap >> 14).clamp(1 << 6, 1 << 13).max(state_words).next_power_of_two();
        Arc::new(Self { cap, used: 0.into(), page_words, spare_pages: Mutex::default() })
    }

    pub fn page_words(&self) -> usize {
        self.page_words
    }

    /// The bytes that are not in use.
    pub fn room(&self) -> usize {
        let spare = 4 * self.page_words * locked(&self.spare_pages).len();
        (self.cap + spare).saturating_sub(self.used.load(Relaxed))
    }

    pub fn exceeded(&self) -> Error {
        let cap = in_mebibytes(self.cap as f64);
        Error::OutOfReach(format!(
            "the frontier engine cannot fit its tables into the {cap} that it may use"
        ))
    }

    pub fn claim(self: &Arc<Self>, bytes: usize) -> Result<Claim> {
        self.reserve(bytes).map(|()| Claim { budget: Arc::clone(self), bytes })
    }

    /// A page with any contents. It counts against the budget for good, so [`recycle`](Self::recycle) it.
    pub fn page(&self) -> Result<Box<[u32]>> {
        if let Some(page) = locked(&self.spare_pages).pop() {
            return Ok(page);
        }
        self.reserve(4 * self.page_words).map(|()| vec![0; self.page_words].into())
    }

    pub fn recycle(&self, pages: &mut Vec<Box<[u32]>>) {
        locked(&self.spare_pages).append(pages);
    }

    fn reserve(&self, bytes: usize) -> Result<()> {
        let add = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.cap);
        while self.used.try_update(Relaxed, Relaxed, add).is_err() {
            locked(&self.spare_pages).pop().ok_or_else(|| self.exceeded())?;
            self.used.fetch_sub(4 * self.page_words, Relaxed);
        }
        Ok(())
    }
}
