//! The memory of a batch: pages of words, which threads fill for each other and then use again.

use std::slice::ChunksExactMut;
use std::sync::Mutex;

use prefetch_index::prefetch_index;

use crate::base::huge_pages;
use crate::run::locked;

/// No power of two, so that the pages which are being filled do not fight over the same lines of a cache.
pub(super) const PAGE_WORDS: usize = 488;
/// A page is fetched this far ahead of where it is filled. No CPU foresees hundreds of streams.
const WORDS_AHEAD: usize = 2 * LINE_WORDS;
/// The words in a line of a cache.
const LINE_WORDS: usize = 8;
const PAGES_PER_REFILL: usize = 16;

/// A batch was given up, since it was too large or the job was stopped.
#[derive(Debug)]
pub(super) struct Abandoned;

#[derive(Default)]
pub(super) struct Page<'a> {
    words: &'a mut [u64],
    len: usize,
}

impl Page<'_> {
    pub fn words(&self) -> &[u64] {
        &self.words[..self.len]
    }
}

/// The number of words in some pages.
pub(super) fn words_in(pages: &[Page]) -> usize {
    pages.iter().map(|page| page.len).sum()
}

/// The words of each page. Meanwhile the next is fetched, since no CPU foresees where it lies.
#[inline(always)]
pub(super) fn read_ahead<'p>(pages: &'p [Page]) -> impl Iterator<Item = &'p [u64]> {
    pages.iter().enumerate().map(|(number, page)| {
        if let Some(next) = pages.get(number + 1) {
            (0..next.len).step_by(LINE_WORDS).for_each(|word| prefetch_index(next.words(), word));
        }
        page.words()
    })
}

/// The words that pages are cut from.
pub(super) struct Arena(Vec<u64>);

impl Arena {
    /// The system provides the memory only as it is used.
    pub fn new(bytes: usize) -> Self {
        Self(huge_pages::zeroed(bytes / size_of::<u64>()))
    }

    /// They begin at the start of a line of the cache.
    pub fn words(&mut self) -> &mut [u64] {
        let start = self.0.as_ptr().align_offset(LINE_WORDS * size_of::<u64>());
        let len = self.0.len() - LINE_WORDS;
        &mut self.0[start..][..len]
    }
}

/// The pages that no thread holds.
pub(super) struct PagePool<'a> {
    spare: Mutex<SparePages<'a>>,
    first_address: usize,
}

struct SparePages<'a> {
    returned: Vec<&'a mut [u64]>,
    /// These are taken last, since the system has yet to provide their memory.
    untouched: ChunksExactMut<'a, u64>,
}

impl<'a> PagePool<'a> {
    pub fn new(words: &'a mut [u64]) -> Self {
        let first_address = words.as_ptr().addr();
        // No page begins at word 0, which can therefore stand for none.
        let untouched = words[LINE_WORDS..].chunks_exact_mut(PAGE_WORDS);
        Self { spare: Mutex::new(SparePages { returned: Vec::new(), untouched }), first_address }
    }
}

/// One thread's spare pages. The page that it has just read is the next that it fills, and is still in its cache.
pub(super) struct Stock<'p, 'a> {
    pool: &'p PagePool<'a>,
    pages: Vec<&'a mut [u64]>,
}

impl<'p, 'a> Stock<'p, 'a> {
    pub fn new(pool: &'p PagePool<'a>) -> Self {
        Self { pool, pages: Vec::new() }
    }

    pub fn give_back(&mut self, pages: Vec<Page<'a>>) {
        self.pages.extend(pages.into_iter().map(|page| page.words));
    }

    /// Copies words into as many pages as they need.
    pub fn keep(&mut self, words: &[u64]) -> Result<Vec<Page<'a>>, Abandoned> {
        let mut pages = Vec::new();
        for part in words.chunks(PAGE_WORDS) {
            let page = self.take()?;
            page.words[..part.len()].copy_from_slice(part);
            pages.push(Page { len: part.len(), ..page });
        }
        Ok(pages)
    }

    /// A page that is never given back, after the number of its first word among those of the pool.
    pub fn take_for_good(&mut self) -> Result<(usize, &'a mut [u64]), Abandoned> {
        let words = self.take()?.words;
        Ok(((words.as_ptr().addr() - self.pool.first_address) / size_of::<u64>(), words))
    }

    fn take(&mut self) -> Result<Page<'a>, Abandoned> {
        if self.pages.is_empty() {
            let SparePages { returned, untouched } = &mut *locked(&self.pool.spare);
            let spare = std::iter::from_fn(|| returned.pop()).chain(untouched);
            self.pages.extend(spare.take(PAGES_PER_REFILL));
        }
        Ok(Page { words: self.pages.pop().ok_or(Abandoned)?, len: 0 })
    }
}

impl Drop for Stock<'_, '_> {
    fn drop(&mut self) {
        locked(&self.pool.spare).returned.append(&mut self.pages);
    }
}

/// Records of a few words each, sorted into buckets. Any thread adds to them, and then one thread takes each.
pub(super) struct Buckets<'a>(Vec<Mutex<Vec<Page<'a>>>>);

impl<'a> Buckets<'a> {
    pub fn new(count: usize) -> Self {
        Self((0..count).map(|_| Mutex::default()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn take(&self, bucket: usize) -> Vec<Page<'a>> {
        std::mem::take(&mut locked(&self.0[bucket]))
    }
}

/// One thread's way into some buckets. What it adds is sure to be there only once it is dropped.
pub(super) struct Sorter<'p, 'a> {
    pub stock: Stock<'p, 'a>,
    buckets: &'p Buckets<'a>,
    open: Vec<Page<'a>>,
}

impl<'p, 'a> Sorter<'p, 'a> {
    pub fn new(pool: &'p PagePool<'a>, buckets: &'p Buckets<'a>) -> Self {
        let open = (0..buckets.len()).map(|_| Page::default()).collect();
        Self { stock: Stock::new(pool), buckets, open }
    }

    pub fn buckets(&self) -> usize {
        self.open.len()
    }

    /// Adds a record of some words, and then one more.
    #[inline(always)]
    pub fn add<const N: usize>(
        &mut self,
        bucket: usize,
        words: [u64; N],
        last: u64,
    ) -> Result<(), Abandoned> {
        let mut page = &mut self.open[bucket];
        if page.len + N >= page.words.len() {
            page = self.turn_page(bucket)?;
        }
        let record = &mut page.words[page.len..][..=N];
        record[..N].copy_from_slice(&words);
        record[N] = last;
        page.len += N + 1;
        prefetch_index(&*page.words, page.len + WORDS_AHEAD);
        Ok(())
    }

    #[cold]
    fn turn_page(&mut self, bucket: usize) -> Result<&mut Page<'a>, Abandoned> {
        self.hand_in(bucket);
        self.open[bucket] = self.stock.take()?;
        Ok(&mut self.open[bucket])
    }

    fn hand_in(&mut self, bucket: usize) {
        let page = std::mem::take(&mut self.open[bucket]);
        if page.len > 0 {
            locked(&self.buckets.0[bucket]).push(page);
        }
    }
}

impl Drop for Sorter<'_, '_> {
    fn drop(&mut self) {
        (0..self.open.len()).for_each(|bucket| self.hand_in(bucket));
    }
}
