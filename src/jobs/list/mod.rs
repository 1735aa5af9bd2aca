//! Hands out tours, all of them in list order or a sample.

mod batch;
mod bookmark;
mod dead_ends;
mod drawn;
mod estimate;
mod iter;
mod listed;
mod magic;
mod sampler;
mod searched;

use std::ops::ControlFlow;

use batch::{Delivery, Encoders};
#[cfg(feature = "files")]
pub(crate) use batch::{Encode, Encoder, Finisher};
pub use bookmark::Bookmark;
use bookmark::Sampling;
pub use iter::TourIter;
pub use sampler::Sampler;

pub(crate) use self::dead_ends::DeadEnds;
use crate::base::error::{Result, invalid};
use crate::jobs::find::disproof;
use crate::jobs::sample;
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::{Job, Run, Shard};

/// A sequence of tours, found in parallel and handed out in order, in bounded memory.
///
/// ```
/// use ktour::{Query, Tours};
///
/// let query = Query::new("5x5".parse()?);
/// for tour in Tours::all(&query) {
///     let tour = tour?;
///     if tour[24] == 12 {
///         println!("this one ends in the centre: {tour:?}");
///         break;
///     }
/// }
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tours {
    start: Bookmark,
}

impl Tours {
    /// Every tour, in list order: lexicographic by the indices of steps 1, 2, and so on.
    pub fn all(query: &Query) -> Self {
        Self { start: Bookmark::new(query, None) }
    }

    /// `size` tours, each drawn independently and exactly uniformly from [`all`](Self::all).
    /// With the same seed, a smaller sample is a prefix of a larger one.
    ///
    /// ```
    /// use ktour::{Checker, Query, Run, Tours};
    /// let query = Query::new("6x6".parse()?);
    /// let tours = Tours::sample(&query, 3, 42).to_vec(&Run::new())?;
    /// assert!(Checker::new(&query).check(&tours[2]).is_ok());
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn sample(query: &Query, size: u64, seed: u64) -> Self {
        let method = if query.goal.is_some() { 1 } else { sample::UNCHOSEN };
        let sampling = Sampling { size, seed, unique: false, method };
        Self { start: Bookmark::new(query, Some(sampling)) }
    }

    /// Draws again whenever a sample would repeat a tour. A list has no repeats in any case.
    pub fn unique(mut self) -> Self {
        if let Some(sampling) = &mut self.start.sample {
            sampling.unique = true;
        }
        self
    }

    /// Samples by this method: 1, 2 or 3. With the seed, it fixes the rows for good. Without this call the
    /// method is chosen from the query, and is 1 unless that would be slow.
    pub fn method(mut self, method: u32) -> Result<Self> {
        sample::check_method(method)?;
        if let Some(sampling) = &mut self.start.sample {
            sampling.method = method;
        }
        Ok(self)
    }

    /// Stops after this many tours.
    pub fn limit(mut self, tours: u64) -> Self {
        self.start.limit = Some(tours);
        self
    }

    /// Only one part of the tours. This does not go with a limit or with unique samples.
    pub fn shard(mut self, shard: Shard) -> Self {
        self.start.shard = shard;
        self
    }

    /// Carries on after the tours that an earlier run of the same job handed out. Call this last.
    pub fn resume(mut self, mut bookmark: Bookmark) -> Result<Self> {
        // A job keeps the method that it began with.
        if let (Some(own), Some(saved)) = (&mut self.start.sample, &mut bookmark.sample)
            && own.method.min(saved.method) == sample::UNCHOSEN
        {
            own.method = own.method.max(saved.method);
            saved.method = own.method;
        }
        self.start.check_is_same_job(&bookmark)?;
        Ok(Self { start: bookmark })
    }

    /// The tours one by one. Dropping the iterator stops the workers, and leaves `run` usable.
    pub fn iter(self, run: &Run) -> TourIter {
        TourIter::new(self, run)
    }

    /// Shows `visit` each tour, on this thread, until there are no more or it breaks. This is
    /// faster than [`iter`](Self::iter), since it makes no vector for each tour.
    pub fn visit(self, run: &Run, mut visit: impl FnMut(&[u32]) -> ControlFlow<()>) -> Result<()> {
        let steps = self.steps();
        self.visit_batches(run, |tours| tours.chunks_exact(steps).try_for_each(&mut visit))
            .map(drop)
    }

    /// All the tours laid end to end in one array, so that step `s` of tour `i` is at
    /// `i * steps + s`.
    ///
    /// ```
    /// use ktour::{Query, Run, Tours};
    /// let squares = Tours::all(&Query::new("3x4".parse()?)).to_flat_vec(&Run::new())?;
    /// assert_eq!((squares.len(), &squares[..3]), (16 * 12, &[0, 6, 8][..]));
    /// # Ok::<(), ktour::Error>(())
    /// ```
    pub fn to_flat_vec(self, run: &Run) -> Result<Vec<u32>> {
        let mut squares = Vec::new();
        self.visit_batches(run, |tours| {
            squares.extend_from_slice(tours);
            ControlFlow::Continue(())
        })?;
        Ok(squares)
    }

    /// All the tours at once.
    pub fn to_vec(self, run: &Run) -> Result<Vec<Vec<u32>>> {
        let mut tours = Vec::new();
        self.visit(run, |tour| {
            tours.push(tour.to_vec());
            ControlFlow::Continue(())
        })?;
        Ok(tours)
    }

    /// Turns the tours into bytes on the worker threads, which is the fast way to write them.
    ///
    /// Each thread makes its own encoders, and gives them batches of whole tours laid end to end. `write`
    /// gets the bytes in order, on this thread, with the bookmark that follows them. The bytes are
    /// empty where there is only progress to tell. Returns the last bookmark.
    pub fn encode<E: FnMut(&[u32]) -> Vec<u8>>(
        self,
        run: &Run,
        new_encoder: impl Fn() -> E + Sync,
        mut write: impl FnMut(&[u8], &Bookmark) -> ControlFlow<()>,
    ) -> Result<Bookmark> {
        self.encode_as(run, &Encoders(&|| Box::new(new_encoder())), &mut write)
    }

    pub(crate) fn encode_as(
        self,
        run: &Run,
        encode: &dyn batch::Encode,
        write: &mut dyn FnMut(&[u8], &Bookmark) -> ControlFlow<()>,
    ) -> Result<Bookmark> {
        self.deliver(run, false, encode, &mut |_, bytes, bookmark| write(bytes, bookmark))
    }

    /// What these are tours of.
    pub fn query(&self) -> &Query {
        &self.start.query
    }

    /// How far it has come before it is run.
    #[cfg(feature = "files")]
    pub(crate) fn bookmark(&self) -> &Bookmark {
        &self.start
    }

    fn check_is_possible(&self) -> Result<()> {
        self.start.sample.map_or(Ok(()), |_| sample::check_query(self.query()))
    }

    fn steps(&self) -> usize {
        self.query().board.square_count()
    }

    fn visit_batches(
        self,
        run: &Run,
        mut visit: impl FnMut(&[u32]) -> ControlFlow<()>,
    ) -> Result<Bookmark> {
        let no_bytes = Encoders(&|| Box::new(|_| Vec::new()));
        self.deliver(run, true, &no_bytes, &mut |tours, _, _| visit(tours))
    }

    fn deliver(
        self,
        run: &Run,
        wants_tours: bool,
        encode: &dyn batch::Encode,
        take: &mut batch::Take,
    ) -> Result<Bookmark> {
        let Bookmark { sample, limit, shard, complete, .. } = self.start;
        let is_unique = sample.is_some_and(|sampling| sampling.unique);
        if shard != Shard::WHOLE && (limit.is_some() || is_unique) {
            invalid!(
                "`limit` and `unique` do not go with `shard`: a shard cannot see the rows of the others"
            );
        }
        self.check_is_possible()?;
        if complete {
            return Ok(self.start);
        }
        let problem = Problem::new(&self.start.query)?;
        let tiny_list = listed::if_tiny(&self.start, &problem, run);
        let job = if tiny_list.is_some() { Job::tiny(run)? } else { Job::new(run)? };
        let short_list = match tiny_list {
            None => listed::if_few(&job, &problem, &self.start)?,
            tours => tours,
        };
        let keeps_tours = wants_tours || sample.is_some();
        let mut delivery = Delivery::new(&job, &problem, self.start, keeps_tours, encode, take);
        match sample {
            None if let Some(tours) = short_list => listed::hand_out_few(&tours, &mut delivery),
            None if delivery.is_at_limit() => {}
            None if let Some(reason) =
                disproof(&job, &delivery.bookmark.query, &problem, shard)? =>
            {
                delivery.bookmark.disproof = Some(reason);
            }
            None if delivery.bookmark.query.magic => magic::deliver(&job, &problem, &mut delivery)?,
            None => listed::deliver(&job, &problem, &mut delivery)?,
            Some(sampling) => drawn::deliver(&job, &problem, sampling, &mut delivery)?,
        }
        Ok(delivery.finish())
    }
}
