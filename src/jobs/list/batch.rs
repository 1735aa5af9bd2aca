//! Batches of tours on their way from the workers to the caller.

use std::ops::ControlFlow;

use super::bookmark::Bookmark;

use crate::base::error::Result;
use crate::engines::search::Spelling;
use crate::model::problem::Problem;
use crate::run::{Finding, Job, Outbox};

pub(crate) type Encoder<'a> = Box<dyn FnMut(&[u32]) -> Vec<u8> + 'a>;
pub(crate) type Finisher<'a> = Box<dyn FnMut(Vec<u8>) -> Vec<u8> + 'a>;
pub(super) type Take<'a> = dyn FnMut(&[u32], &[u8], &Bookmark) -> ControlFlow<()> + 'a;

/// Turns tours into bytes, on the workers.
pub(crate) trait Encode: Sync {
    /// One thread's function from tours that are laid end to end.
    fn encoder(&self) -> Encoder<'_>;

    /// Where an encoder only writes each square's name and then calls a [`finisher`](Self::finisher): the names
    /// of these squares, and the byte that ends a row in place of its last. The search then writes them itself.
    fn names(&self, _squares: &[u32]) -> Option<(Vec<Vec<u8>>, Option<u8>)> {
        None
    }

    fn finisher(&self) -> Finisher<'_> {
        Box::new(|rows| rows)
    }
}

/// The encoders that a function makes.
pub(super) struct Encoders<'a>(pub &'a (dyn Fn() -> Encoder<'a> + Sync));

impl Encode for Encoders<'_> {
    fn encoder(&self) -> Encoder<'_> {
        self.0()
    }
}

#[derive(Default)]
pub(super) struct Batch {
    pub rows: u64,
    /// Left empty unless someone will look at them.
    pub tours: Vec<u32>,
    pub bytes: Vec<u8>,
}

impl Batch {
    pub fn of_bytes(rows: u64, bytes: Vec<u8>) -> Self {
        Self { rows, tours: Vec::new(), bytes }
    }

    pub fn send_to(self, outbox: &Outbox<Self>) -> Result<()> {
        let bytes = self.bytes();
        outbox.send(self, bytes)
    }
}

impl Finding for Batch {
    fn bytes(&self) -> usize {
        self.bytes.capacity() + self.tours.bytes()
    }
}

/// The workers' side.
#[derive(Clone, Copy)]
pub(super) struct Packer<'a> {
    problem: &'a Problem,
    pub keeps_tours: bool,
    encode: &'a dyn Encode,
}

impl<'a> Packer<'a> {
    /// How the search can write the rows itself, for a [`finisher`](Self::finisher).
    pub fn spelling(self) -> Option<Spelling> {
        let (names, ending) = self.encode.names(&self.problem.embedding.squares)?;
        if self.keeps_tours { None } else { Spelling::new(&names, ending) }
    }

    pub fn finisher(self) -> Finisher<'a> {
        self.encode.finisher()
    }

    /// One thread's function that encodes tours of vertices, and empties their buffer.
    pub fn for_thread(self) -> impl FnMut(&mut Vec<u32>) -> Batch + 'a {
        let mut encode = self.encode.encoder();
        move |tours| {
            self.problem.embedding.to_squares(tours);
            let batch = Batch {
                rows: (tours.len() / self.problem.len()) as u64,
                bytes: if tours.is_empty() { Vec::new() } else { encode(tours) },
                tours: if self.keeps_tours { tours.clone() } else { Vec::new() },
            };
            tours.clear();
            batch
        }
    }
}

/// The caller's side.
pub(super) struct Delivery<'a> {
    pub bookmark: Bookmark,
    pub packer: Packer<'a>,
    /// The number of rows at which the job is done, even if more would come.
    pub limit: u64,
    job: &'a Job<'a>,
    encode: Encoder<'a>,
    take: &'a mut Take<'a>,
    is_refused: bool,
}

impl<'a> Delivery<'a> {
    pub fn new(
        job: &'a Job,
        problem: &'a Problem,
        bookmark: Bookmark,
        keeps_tours: bool,
        encode: &'a dyn Encode,
        take: &'a mut Take<'a>,
    ) -> Self {
        let packer = Packer { problem, keeps_tours, encode };
        let limit = bookmark.limit.unwrap_or(u64::MAX);
        Self { bookmark, packer, limit, job, encode: encode.encoder(), take, is_refused: false }
    }

    pub fn rows_left(&self) -> u64 {
        self.limit - self.bookmark.rows
    }

    pub fn is_at_limit(&self) -> bool {
        self.bookmark.rows >= self.limit
    }

    /// Whether a batch goes past the limit, and cannot be cut short for want of its tours.
    pub fn must_refuse(&self, batch: &Batch) -> bool {
        !self.packer.keeps_tours && batch.rows > self.rows_left()
    }

    /// Hands over a batch, whose tours may have been thinned out since it was encoded.
    pub fn hand_over(&mut self, batch: &mut Batch) -> ControlFlow<()> {
        if self.packer.keeps_tours {
            let steps = self.packer.problem.len();
            let rows = ((batch.tours.len() / steps) as u64).min(self.rows_left());
            if rows < batch.rows {
                batch.tours.truncate(rows as usize * steps);
                batch.bytes = if rows == 0 { Vec::new() } else { (self.encode)(&batch.tours) };
                batch.rows = rows;
            }
        }
        if let Some(hash) = &mut self.bookmark.rows_hash {
            batch.tours.chunks_exact(self.packer.problem.len()).for_each(|tour| hash.add(tour));
        }
        self.bookmark.rows += batch.rows;
        self.job.report_tours(self.bookmark.rows as f64);
        self.is_refused = (self.take)(&batch.tours, &batch.bytes, &self.bookmark).is_break();
        if self.is_refused || self.is_at_limit() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Encodes tours on this thread, and hands them over.
    pub fn hand_over_vertices(&mut self, vertices: &[u32]) -> ControlFlow<()> {
        let problem = self.packer.problem;
        let mut tours = vertices.to_vec();
        problem.embedding.to_squares(&mut tours);
        let rows = (tours.len() / problem.len()) as u64;
        let bytes = if rows == 0 { Vec::new() } else { (self.encode)(&tours) };
        self.hand_over(&mut Batch { rows, tours, bytes })
    }

    pub fn finish(self) -> Bookmark {
        if self.is_refused {
            self.bookmark
        } else {
            Bookmark { complete: true, remainder: None, ..self.bookmark }
        }
    }
}
