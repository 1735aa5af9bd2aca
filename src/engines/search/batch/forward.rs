//! Takes some subtrees down to the last move, one level at a time. A *level* is all their positions of one depth.
//!
//! A position goes into the bucket of its hash, so equal ones meet there. One thread merges a bucket, prunes it and
//! sorts its children into the buckets of the next level.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::children::{Children, Expansion, PARENTS_AT_ONCE};
use super::crew::Crew;
use super::layout::Layout;
use super::pages::{Abandoned, Buckets, Page, Sorter, read_ahead, words_in};
use super::positions::{Merger, Tag, hash};
use super::steps::{Arrival, Arrivals, Place};
use crate::base::set::Set;
use crate::engines::search::Purpose;
use crate::run::locked;

/// No level is expected to be more than so many times as large as the one before.
const MOST_GROWTH: usize = 4;

/// What the way forward has found.
#[derive(Default)]
pub(super) struct Survey<'a> {
    /// For a count, the weighted tours.
    pub tours: u128,
    /// Those that were made, before equal ones were merged.
    pub positions: u64,
    /// For a list, the buckets of each level. The last level is that of the whole tours, and none is left out
    /// before it. If it was not reached there are none.
    pub levels: Vec<Vec<Mutex<Arrivals<'a>>>>,
    /// The most words that were held at once.
    pub peak_words: usize,
}

/// A layout with the width of its bitboards hidden.
pub(super) trait Forward: Sync {
    fn survey<'a>(
        &self,
        crew: &Crew<'_, 'a>,
        purpose: Purpose,
        prefixes: &[Vec<u32>],
    ) -> Result<Survey<'a>, Abandoned>;
}

impl<const W: usize> Forward for Layout<W> {
    /// In a count, the load of a position is the number of ways to it. In a list, it is the [`Place`] that it came from.
    fn survey<'a>(
        &self,
        crew: &Crew<'_, 'a>,
        purpose: Purpose,
        prefixes: &[Vec<u32>],
    ) -> Result<Survey<'a>, Abandoned> {
        let mut waiting = vec![Vec::new(); self.steps()];
        for (index, prefix) in prefixes.iter().enumerate() {
            waiting[prefix.len() - 1].push(index);
        }
        let scratches = Vec::from_iter((0..crew.threads).map(|_| Mutex::new(None)));
        let mut survey = Survey::default();
        let mut buckets = Buckets::new(1);
        let (mut before, mut positions, mut arrivals) = (1, 0, 0);
        let mut prefixes_left = prefixes.len();
        for (depth, waiting) in waiting.iter().enumerate().skip_while(|(_, here)| here.is_empty()) {
            let mut sorter = Sorter::new(crew.pool, &buckets);
            for &index in waiting {
                let (free, mut tag) = self.after(&prefixes[index]);
                if purpose == Purpose::List {
                    tag = tag.carrying(Place::of_prefix(index).0);
                }
                sorter.add(bucket_of(free, tag, buckets.len()), free.0, tag.0)?;
            }
            drop(sorter);
            positions += waiting.len();
            survey.positions += positions as u64;
            prefixes_left -= waiting.len();
            survey.peak_words = survey.peak_words.max(arrivals + positions * (W + 1));
            if survey.peak_words > crew.usable_words() {
                return Err(Abandoned);
            }

            let expected = (positions * positions / before).min(MOST_GROWTH * positions);
            let next = crew.buckets_for(expected * (W + 1));
            let level = LevelPass::new(self, crew, purpose, depth, buckets);
            crew.share(level.buckets.len(), &next, &scratches, &|bucket, scratch, sorter| {
                let scratch = scratch.get_or_insert_with(|| Workbench::new(self));
                level.work_on(bucket, scratch, sorter)
            })?;
            (buckets, before, positions) = (next, positions.max(1), level.children.into_inner());
            arrivals += level.arrivals.into_inner();
            survey.tours += *locked(&level.tours);
            survey.levels.push(level.kept);

            if positions + prefixes_left == 0 && depth + 1 < self.steps() {
                survey.levels.clear();
                break;
            }
        }
        Ok(survey)
    }
}

#[inline(always)]
fn bucket_of<const W: usize>(free: Set<W>, tag: Tag, buckets: usize) -> usize {
    (((hash(free, tag) >> 32) * buckets as u64) >> 32) as usize
}

/// What one thread needs for a bucket.
struct Workbench<const W: usize> {
    merger: Merger<W>,
    children: Children<W>,
    /// That of each child.
    buckets: Vec<usize>,
    arrivals: Vec<u64>,
}

impl<const W: usize> Workbench<W> {
    fn new(layout: &Layout<W>) -> Self {
        let children = Children::new(layout);
        Self { merger: Merger::new(), children, buckets: Vec::new(), arrivals: Vec::new() }
    }
}

/// The work on one level, and what comes of it.
struct LevelPass<'p, 'a, const W: usize> {
    layout: &'p Layout<W>,
    crew: &'p Crew<'p, 'a>,
    purpose: Purpose,
    depth: usize,
    buckets: Buckets<'a>,
    kept: Vec<Mutex<Arrivals<'a>>>,
    children: AtomicUsize,
    arrivals: AtomicUsize,
    tours: Mutex<u128>,
}

impl<'p, 'a, const W: usize> LevelPass<'p, 'a, W> {
    fn new(
        layout: &'p Layout<W>,
        crew: &'p Crew<'p, 'a>,
        purpose: Purpose,
        depth: usize,
        buckets: Buckets<'a>,
    ) -> Self {
        let kept = (0..buckets.len()).map(|_| Mutex::default()).collect();
        let (children, arrivals, tours) = Default::default();
        Self { layout, crew, purpose, depth, buckets, kept, children, arrivals, tours }
    }

    fn work_on(
        &self,
        bucket: usize,
        bench: &mut Workbench<W>,
        sorter: &mut Sorter<'_, 'a>,
    ) -> Result<(), Abandoned> {
        let pages = self.buckets.take(bucket);
        self.merge(bucket, &pages, bench)?;
        sorter.stock.give_back(pages);
        if self.depth + 1 < self.layout.steps() {
            self.expand(bench, sorter)?;
        } else {
            self.add_tours(&bench.merger);
        }
        if self.purpose == Purpose::List {
            self.arrivals.fetch_add(bench.arrivals.len(), Relaxed);
            let pages = sorter.stock.keep(&bench.arrivals)?;
            *locked(&self.kept[bucket]) = Arrivals { positions: bench.merger.positions.len, pages };
        }
        Ok(())
    }

    #[inline(never)]
    fn merge(
        &self,
        bucket: usize,
        pages: &[Page],
        Workbench { merger, arrivals, .. }: &mut Workbench<W>,
    ) -> Result<(), Abandoned> {
        let count = words_in(pages) / (W + 1);
        if count >= Place::MOST_POSITIONS {
            return Err(Abandoned);
        }
        let pages = read_ahead(pages);
        if self.purpose == Purpose::Count {
            merger.merge(pages, count, true, |_, _| {});
            return Ok(());
        }
        arrivals.resize(count, 0);
        let mut places = arrivals.iter_mut();
        let vertices = &self.layout.vertices[..];
        merger.merge(pages, count, false, |tag, index| {
            let arrival = Arrival::new(Place(tag.load()), vertices[tag.here() as usize], index);
            *places.next().expect("they were counted") = arrival.0;
        });
        let positions = &mut merger.positions;
        for (index, tag) in positions.tags[..positions.len].iter_mut().enumerate() {
            *tag = Tag(*tag).carrying(Place::new(bucket, index).0).0;
        }
        Ok(())
    }

    #[inline(never)]
    fn expand(
        &self,
        Workbench { merger, children, buckets, .. }: &mut Workbench<W>,
        sorter: &mut Sorter<'_, 'a>,
    ) -> Result<(), Abandoned> {
        let &Self { layout, depth, .. } = self;
        let parents = &merger.positions;
        let load_per_sibling = u64::from(self.purpose == Purpose::List);
        let mut made = 0;

        for first in (0..parents.len).step_by(PARENTS_AT_ONCE) {
            let range = first..parents.len.min(first + PARENTS_AT_ONCE);
            Expansion { layout, parents, range, depth, load_per_sibling, children }
                .run(self.crew.instructions);
            buckets.resize(children.positions.len, 0);
            for (bucket, (free, tag)) in buckets.iter_mut().zip(children.positions.iter()) {
                *bucket = bucket_of(free, tag, sorter.buckets());
            }
            for (&bucket, (free, tag)) in buckets.iter().zip(children.positions.iter()) {
                sorter.add(bucket, free.0, tag.0)?;
            }
            made += children.positions.len;
        }
        self.children.fetch_add(made, Relaxed);
        Ok(())
    }

    fn add_tours(&self, merger: &Merger<W>) {
        let tours = merger.positions.iter().map(|(_, tag)| {
            let is_doubled = self.layout.ends[tag.class()].doubled.contains(tag.here());
            u128::from(tag.load()) << u8::from(is_doubled)
        });
        *locked(&self.tours) += tours.sum::<u128>();
    }
}
