//! A job's memory: one account, on which each of its tables, buffers, readers and solvers draws.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::base::system;
pub(crate) use crate::base::system::{available, return_freed, threads_within_addresses};
pub(crate) use crate::base::text::in_mebibytes;

/// What the program, its stacks and its small allocations take, whatever the job.
const OVERHEAD: u64 = 12 << 20;

#[derive(Default)]
pub(crate) struct Account {
    cap: Option<u64>,
    /// Asking the system takes time, which a job that claims nothing is spared.
    total: OnceLock<usize>,
    claimed: AtomicUsize,
    peak: AtomicUsize,
}

/// Bytes that count against an account until this is dropped.
pub(crate) struct Claim {
    account: Arc<Account>,
    bytes: usize,
}

impl Account {
    pub fn under(cap: Option<u64>) -> Arc<Self> {
        Arc::new(Self { cap, ..Self::default() })
    }

    pub fn of_bytes(total: usize) -> Arc<Self> {
        Arc::new(Self { total: total.into(), ..Self::default() })
    }

    /// What there is for tables under the cap, or under most of what the system has free.
    pub fn total(&self) -> usize {
        *self.total.get_or_init(|| {
            let cap = self.cap.unwrap_or(u64::MAX).min(available() / 10 * 9);
            system::hold_back_little_of(cap.try_into().unwrap_or(usize::MAX));
            // A tenth is left for what the allocator holds back. A cap below what the bare program
            // needs cannot be kept, so it is taken to be meant for the tables.
            ((cap - OVERHEAD.min(cap / 2)) / 10 * 9).try_into().unwrap_or(usize::MAX)
        })
    }

    pub fn claimed(&self) -> usize {
        self.claimed.load(Relaxed)
    }

    /// The most that was ever claimed at once.
    pub fn peak(&self) -> usize {
        self.peak.load(Relaxed)
    }

    pub fn free(&self) -> usize {
        self.total() - self.claimed()
    }

    /// A claim of no bytes, which can grow.
    pub fn open(self: &Arc<Self>) -> Claim {
        Claim { account: Arc::clone(self), bytes: 0 }
    }

    /// `None` if there are not so many bytes free.
    pub fn claim(self: &Arc<Self>, bytes: usize) -> Option<Claim> {
        let mut claim = self.open();
        claim.resize(bytes).then_some(claim)
    }

    /// For a table that can do with less: what is `wanted`, or one part in `parts` of what is free.
    pub fn grant(self: &Arc<Self>, wanted: usize, parts: usize) -> Claim {
        self.claim(wanted.min(self.free() / parts)).unwrap_or_else(|| self.open())
    }
}

impl Claim {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns `false`, and stays as it is, if the account lacks the bytes.
    pub fn resize(&mut self, bytes: usize) -> bool {
        let resized = |claimed: usize| {
            (claimed - self.bytes).checked_add(bytes).filter(|&sum| sum <= self.account.total())
        };
        let fits = self.account.claimed.try_update(Relaxed, Relaxed, resized).is_ok();
        self.account.peak.fetch_max(self.account.claimed(), Relaxed);
        self.bytes = if fits { bytes } else { self.bytes };
        fits
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.account.claimed.fetch_sub(self.bytes, Relaxed);
    }
}

/// A round cap that leaves so many bytes for tables, or else the machine that it would take.
pub(crate) fn advice(bytes: f64) -> String {
    let least = (bytes / 0.9).min(1e18) as u64 + OVERHEAD;
    let cap = least.next_multiple_of(least.next_power_of_two() / 8);
    match cap >> 20 {
        _ if cap > available() / 10 * 9 => {
            format!("a machine with {} free", in_mebibytes(least as f64 / 0.9))
        }
        mebibytes if mebibytes % 1024 == 0 => format!("`memory={}GiB`", mebibytes >> 10),
        mebibytes => format!("`memory={mebibytes}MiB`"),
    }
}
