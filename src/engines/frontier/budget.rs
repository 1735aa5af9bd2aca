//! The pages that states live in, which are drawn from the job's memory and recycled.

use std::sync::{Arc, Mutex};

use crate::engines::frontier::failure::{Failure, Result};
use crate::run::locked;
use crate::run::memory::{self, Account, Claim};

pub(crate) struct Budget {
    account: Arc<Account>,
    /// What to ask for if the account turns out to be too small.
    advised: f64,
    page_words: usize,
    pool: Mutex<Pool>,
}

struct Pool {
    /// For the pages that are in use or spare.
    claim: Claim,
    /// Fresh memory costs a page fault every few kilobytes, so pages are kept for the next layer.
    spare: Vec<Box<[u32]>>,
    /// The allocator keeps freed pages for itself, where they are of little use to large tables.
    /// So pages leave room for as much as all else ever took.
    peak_of_others: usize,
}

impl Budget {
    /// A page holds at least `state_words`.
    pub fn new(account: &Arc<Account>, state_words: usize, advised: f64) -> Arc<Self> {
        let page_words = (account.total() >> 14).clamp(1 << 6, 1 << 13);
        Arc::new(Self {
            account: Arc::clone(account),
            advised: advised.max(1.5 * account.total() as f64),
            page_words: page_words.max(state_words).next_power_of_two(),
            pool: Mutex::new(Pool { claim: account.open(), spare: Vec::new(), peak_of_others: 0 }),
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
        let mut pool = locked(&self.pool);
        self.room_for_fresh(&mut pool) + self.bytes_of(pool.spare.len())
    }

    pub fn is_half_full(&self) -> bool {
        self.room() < self.account.total() / 2
    }

    /// The most that was claimed beside the pages, since the last time that it was [settled](Self::settle).
    pub fn peak(&self) -> usize {
        locked(&self.pool).peak_of_others
    }

    /// Says that a phase is over: what it has freed will not be claimed again, and its spare pages can go.
    pub fn settle(&self) {
        let mut pool = locked(&self.pool);
        let held = pool.claim.bytes();
        let in_use = held - self.bytes_of(std::mem::take(&mut pool.spare).len());
        pool.claim.resize(in_use);
        if std::mem::take(&mut pool.peak_of_others) + held > self.account.total() / 8 {
            memory::return_freed();
        }
    }

    pub fn exceeded(&self) -> Failure {
        Failure::OutOfMemory { needed: self.advised, allowed: self.account.total() }
    }

    /// Memory for anything but pages. Spare pages make way for it.
    pub fn claim(&self, bytes: usize) -> Result<Claim> {
        let mut pool = locked(&self.pool);
        loop {
            if let Some(claim) = self.account.claim(bytes) {
                self.room_for_fresh(&mut pool);
                return Ok(claim);
            }
            pool.spare.pop().ok_or_else(|| self.exceeded())?;
            let fewer = pool.claim.bytes() - self.bytes_of(1);
            pool.claim.resize(fewer);
        }
    }

    /// A page with any contents. It stays claimed for good, so [`recycle`](Self::recycle) it.
    pub fn page(&self) -> Result<Box<[u32]>> {
        let mut pool = locked(&self.pool);
        if let Some(page) = pool.spare.pop() {
            return Ok(page);
        }
        let more = pool.claim.bytes() + self.bytes_of(1);
        if self.room_for_fresh(&mut pool) < self.bytes_of(1) || !pool.claim.resize(more) {
            return Err(self.exceeded());
        }
        drop(pool);
        Ok(vec![0; self.page_words].into())
    }

    pub fn recycle(&self, pages: &mut Vec<Box<[u32]>>) {
        locked(&self.pool).spare.append(pages);
    }

    /// Also brings the peak up to date.
    fn room_for_fresh(&self, pool: &mut Pool) -> usize {
        pool.peak_of_others = pool.peak_of_others.max(self.account.claimed() - pool.claim.bytes());
        self.account.total().saturating_sub(pool.peak_of_others + pool.claim.bytes())
    }

    fn bytes_of(&self, pages: usize) -> usize {
        4 * self.page_words * pages
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        self.settle();
    }
}
