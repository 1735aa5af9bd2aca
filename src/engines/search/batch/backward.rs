//! Goes back up the levels of a list, drops the dead ends, and joins what is left into arcs.
//!
//! Each position with a tour sends an arc to every position that has a move into it. A position that gets a single
//! arc passes that on, one move longer. Only the others are stored, in the pages that the way back sets free.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::arcs::{ARC_BYTES, ARC_WORDS, ARCS_PER_LINE, ArcWords, Name, TextArc};
use super::crew::Crew;
use super::pages::{Abandoned, Buckets, PAGE_WORDS, Page, Sorter, Stock, read_ahead, words_in};
use super::steps::{Arrival, Arrivals, Place};
use crate::base::cpu;
use crate::run::locked;

const ARCS_PER_PAGE: usize = PAGE_WORDS / ARC_WORDS;

/// What the way back has found.
pub(super) struct Endings {
    /// For each prefix, the arc that begins with its last square. It has no tours if the prefix has none.
    pub of_prefixes: Vec<TextArc>,
    /// The most words that were held at once.
    pub peak_words: usize,
}

/// A position with too many tours to count has `u32::MAX`.
pub(super) fn join<'a>(
    crew: &Crew<'_, 'a>,
    mut levels: Vec<Vec<Mutex<Arrivals<'a>>>>,
    prefixes: usize,
    names: &[Name],
) -> Result<Endings, Abandoned> {
    let kept = levels.iter().flatten().map(|arrivals| words_in(&locked(arrivals).pages));
    let joiner = Joiner {
        names,
        longest_name: names.iter().map(|name| name.length()).max().unwrap_or(0),
        of_prefixes: Mutex::new(vec![TextArc::default(); prefixes]),
        held_words: AtomicUsize::new(kept.sum()),
    };
    let scratches = Vec::from_iter((0..crew.threads).map(|_| Mutex::new(Outlook::default())));
    let mut received: Option<Buckets> = None;
    let mut peak_words = 0;
    while let Some(level) = levels.pop() {
        let above = Buckets::new(levels.last().map_or(0, Vec::len));
        crew.share(level.len(), &above, &scratches, &|bucket, outlook, sorter| {
            let arrivals = std::mem::take(&mut *locked(&level[bucket]));
            let received = received.as_ref().map(|received| received.take(bucket));
            cpu::tuned!(join_arcs, joiner.work_on(received, arrivals, outlook, sorter))
        })?;
        received = Some(above);
        peak_words = peak_words.max(joiner.held_words.load(Relaxed));
        if peak_words > crew.usable_words() {
            return Err(Abandoned);
        }
    }
    Ok(Endings { of_prefixes: std::mem::take(&mut locked(&joiner.of_prefixes)), peak_words })
}

/// What lies below each position of one bucket.
#[derive(Default)]
struct Outlook {
    branches: Vec<Branch>,
    /// The rest of any arc that leads into the position. It is stale for a position without tours.
    onward: Vec<TextArc>,
    /// Room for the indices of some positions, or for some arrivals.
    chosen: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Branch {
    /// A bit for each move that has a tour.
    moves: u32,
    tours: u32,
    /// Where its arcs are stored among the bucket's pages. Page 0 is for those that are not stored.
    page: u16,
    first_arc: u16,
}

impl Outlook {
    fn end_tours(&mut self, positions: usize) {
        self.branches = vec![Branch { tours: 1, ..Branch::default() }; positions];
        self.onward = vec![TextArc::leading_to(0, 1); positions];
    }

    #[inline(always)]
    fn tally(&mut self, positions: usize, received: &[Page]) {
        self.branches.clear();
        self.branches.resize(positions, Branch::default());
        self.onward.resize(positions.max(self.onward.len()), TextArc::default());
        let (branches, onward) = (&mut self.branches[..], &mut self.onward[..]);
        for words in read_ahead(received) {
            for (arc, place) in arcs_in(words) {
                let branch = &mut branches[place.index()];
                branch.moves |= 1 << place.sibling();
                branch.tours = branch.tours.saturating_add(arc.tours());
                onward[place.index()] = arc;
            }
        }
    }
}

/// Each arc with the place that it leaves.
#[inline(always)]
fn arcs_in(words: &[u64]) -> impl Iterator<Item = (TextArc, Place)> {
    let records = words.as_chunks::<{ ARC_WORDS + 1 }>().0.iter();
    records.map(|&[arc @ .., place]| (TextArc(arc), Place(place)))
}

/// The numbers that pass a test. Which do cannot be predicted, so they are gathered without a branch.
#[inline(always)]
fn choose(
    chosen: &mut Vec<u64>,
    numbers: impl ExactSizeIterator<Item = u64>,
    passes: impl Fn(u64) -> bool,
) -> &[u64] {
    chosen.resize(chosen.len().max(numbers.len()), 0);
    let chosen = &mut chosen[..];
    let mut len = 0;
    for number in numbers {
        chosen[len] = number;
        len += usize::from(passes(number));
    }
    &chosen[..len]
}

struct Joiner<'j> {
    names: &'j [Name],
    longest_name: usize,
    of_prefixes: Mutex<Vec<TextArc>>,
    held_words: AtomicUsize,
}

impl Joiner<'_> {
    /// The last level has `received` nothing, since its positions are whole tours.
    #[inline(always)]
    fn work_on<'a>(
        &self,
        received: Option<Vec<Page<'a>>>,
        arrivals: Arrivals<'a>,
        outlook: &mut Outlook,
        sorter: &mut Sorter<'_, 'a>,
    ) -> Result<(), Abandoned> {
        if let Some(received) = received {
            outlook.tally(arrivals.positions, &received);
            self.store_branches(&received, outlook, &mut sorter.stock)?;
            self.give_back(received, &mut sorter.stock);
        } else {
            outlook.end_tours(arrivals.positions);
        }
        self.send_up(&arrivals.pages, outlook, sorter)?;
        self.give_back(arrivals.pages, &mut sorter.stock);
        Ok(())
    }

    fn give_back<'a>(&self, pages: Vec<Page<'a>>, stock: &mut Stock<'_, 'a>) {
        self.held_words.fetch_sub(words_in(&pages), Relaxed);
        stock.give_back(pages);
    }

    /// Stores the arcs that cannot be passed on, since they have siblings or are full.
    #[inline(always)]
    fn store_branches(
        &self,
        received: &[Page],
        Outlook { branches, onward, chosen }: &mut Outlook,
        stock: &mut Stock,
    ) -> Result<(), Abandoned> {
        let (branches, onward) = (&mut branches[..], &mut onward[..]);
        let is_stored = |index: u64| {
            let is_full = onward[index as usize].length() + self.longest_name > ARC_BYTES;
            branches[index as usize].moves.count_ones() > u32::from(!is_full)
        };
        let stored = choose(chosen, (0..branches.len()).map(|index| index as u64), is_stored);

        let mut unstored = [ArcWords::default(); 1];
        let mut pages = vec![&mut unstored[..]];
        let (mut page_start, mut filled, mut all_arcs) = (0, ARCS_PER_PAGE, 0);
        for &index in stored {
            let branch = &mut branches[index as usize];
            let arcs = (branch.moves.count_ones() as usize).next_multiple_of(ARCS_PER_LINE);
            if filled + arcs > ARCS_PER_PAGE {
                let (first_word, words) = stock.take_for_good()?;
                pages.push(words.as_chunks_mut().0);
                (page_start, filled) = (first_word / ARC_WORDS, 0);
            }
            (branch.page, branch.first_arc) = (pages.len() as u16 - 1, filled as u16);
            let line = (page_start + filled) / ARCS_PER_LINE;
            onward[index as usize] = TextArc::leading_to(line, branch.tours);
            filled += arcs;
            all_arcs += arcs;
        }
        self.held_words.fetch_add(all_arcs * ARC_WORDS, Relaxed);

        for page in received {
            for (arc, place) in arcs_in(page.words()) {
                let Branch { moves, page, first_arc, .. } = branches[place.index()];
                let from_this_on = (moves >> place.sibling()).count_ones();
                let earlier = (moves.count_ones() - from_this_on) as usize;
                pages[usize::from(page)][usize::from(first_arc) + earlier] =
                    arc.with_sibling_if(from_this_on > 1).0;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn send_up(
        &self,
        arrivals: &[Page],
        Outlook { branches, onward, chosen }: &mut Outlook,
        sorter: &mut Sorter,
    ) -> Result<(), Abandoned> {
        let (branches, onward) = (&branches[..], &onward[..]);
        let mut sent = 0;
        for words in read_ahead(arrivals) {
            let has_tour = |arrival| branches[Arrival(arrival).index()].tours > 0;
            for arrival in
                choose(chosen, words.iter().copied(), has_tour).iter().copied().map(Arrival)
            {
                let arc = onward[arrival.index()].after(self.names[arrival.vertex()]);
                let from = arrival.from();
                if let Some(bucket) = from.bucket() {
                    sorter.add(bucket, arc.0, from.0)?;
                    sent += 1;
                } else {
                    locked(&self.of_prefixes)[from.index()] = arc;
                }
            }
        }
        self.held_words.fetch_add(sent * (ARC_WORDS + 1), Relaxed);
        Ok(())
    }
}
