//! Keeps the engine's tables within a memory cap, and recycles the pages that states live in.

use std::sync::{Arc, Mutex};

use crate::frontier::failure::{Failure, Result};
use crate::run::locked;

pub(crate) struct Budget {
    cap: usize,
    /// What to ask for if the cap turns out to be too low.
    advised: f64,
    page_words: usize,
    account: Mutex<Account>,
}

#[derive(Default)]
struct Account {
    claimed: usize,
    /// The allocator keeps freed pages for itself, where they are of little use to large tables.
    /// So pages leave room for as much as was ever claimed.
    peak_claimed: usize,
    /// In use or spare.
    pages: usize,
    /// Fresh memory costs a page fault every few kilobytes, so pages are kept for the next layer.
    spare_pages: Vec<Box<[u32]>>,
}

/// Bytes that count against the budget until this is dropped.
pub(crate) struct Claim {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Drop for Claim {
    fn drop(&mut self) {
        locked(&self.budget.account).claimed -= self.bytes;
    }
}

impl Budget {
    /// A page holds at least `state_words`.
    pub fn new(cap: usize, state_words: usize, advised: f64) -> Arc<Self> {
        let page_words = (cap >> 14).clamp(1 << 6, 1 << 13).max(state_words).next_power_of_two();
        Arc::new(Self {
            cap,
            advised: advised.max(2.0 * cap as f64),
            page_words,
            account: Mutex::default(),
        })
    }

    pub fn page_words(&self) -> usize {
        self.page_words
    }

    /// A good size for a block, where states have so much `room`: small beside that, yet several pages.
    pub fn block_bytes(&self, room: usize) -> usize {
        (room / 512).min(1 << 20).max(self.bytes_of(4))
    }

    /// The bytes that pages could still take up.
    pub fn room(&self) -> usize {
        let account = locked(&self.account);
        self.cap.saturating_sub(
            account.peak_claimed + self.bytes_of(account.pages - account.spare_pages.len()),
        )
    }

    /// Says that the claims so far will not come back.
    pub fn forget_peak(&self) {
        let mut account = locked(&self.account);
        account.peak_claimed = account.claimed;
    }

    pub fn exceeded(&self) -> Failure {
        Failure::OutOfMemory { needed: self.advised, allowed: self.cap }
    }

    pub fn claim(self: &Arc<Self>, bytes: usize) -> Result<Claim> {
        let mut account = locked(&self.account);
        let claimed = account.claimed.saturating_add(bytes);
        if claimed > self.cap - self.bytes_of(account.pages - account.spare_pages.len()) {
            return Err(self.exceeded());
        }
        while claimed + self.bytes_of(account.pages) > self.cap {
            account.spare_pages.pop();
            account.pages -= 1;
        }
        (account.claimed, account.peak_claimed) = (claimed, account.peak_claimed.max(claimed));
        Ok(Claim { budget: Arc::clone(self), bytes })
    }

    /// A page with any contents. It counts against the budget for good, so [`recycle`](Self::recycle) it.
    pub fn page(&self) -> Result<Box<[u32]>> {
        let mut account = locked(&self.account);
        if let Some(page) = account.spare_pages.pop() {
            return Ok(page);
        }
        if account.peak_claimed + self.bytes_of(account.pages + 1) > self.cap {
            return Err(self.exceeded());
        }
        account.pages += 1;
        drop(account);
        Ok(vec![0; self.page_words].into())
    }

    pub fn recycle(&self, pages: &mut Vec<Box<[u32]>>) {
        locked(&self.account).spare_pages.append(pages);
    }

    fn bytes_of(&self, pages: usize) -> usize {
        4 * self.page_words * pages
    }
}
