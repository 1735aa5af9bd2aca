//! Batches of tours on their way from the workers to the caller.

use std::ops::ControlFlow;

use super::bookmark::Bookmark;

use crate::base::error::Result;
use crate::model::problem::Problem;
use crate::run::{Finding, Job, Outbox};

type Encoder<'a> = Box<dyn FnMut(&[u32]) -> Vec<u8> + 'a>;
type Take<'a> = dyn FnMut(&[u32], &[u8], &Bookmark) -> ControlFlow<()> + 'a;

pub(super) struct Batch {
    pub rows: u64,
    /// Left empty unless someone will look at them.
    pub tours: Vec<u32>,
    bytes: Vec<u8>,
}

impl Batch {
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
    new_encoder: &'a (dyn Fn() -> Encoder<'a> + Sync),
}

impl<'a> Packer<'a> {
    /// One thread's function that encodes tours of vertices, and empties their buffer.
    pub fn for_thread(self) -> impl FnMut(&mut Vec<u32>) -> Batch + 'a {
        let mut encode = (self.new_encoder)();
        move |tours| {
            self.problem.embedding.to_squares(tours);
            let batch = Batch {
                rows: (tours.len() / self.problem.len()) as u64,
                tours: if self.keeps_tours { tours.clone() } else { Vec::new() },
                bytes: if tours.is_empty() { Vec::new() } else { encode(tours) },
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
        new_encoder: &'a (dyn Fn() -> Encoder<'a> + Sync),
        take: &'a mut Take<'a>,
    ) -> Self {
        let packer = Packer { problem, keeps_tours, new_encoder };
        let limit = bookmark.limit.unwrap_or(u64::MAX);
        Self { bookmark, packer, limit, job, encode: new_encoder(), take, is_refused: false }
    }

    pub fn is_at_limit(&self) -> bool {
        self.bookmark.rows >= self.limit
    }

    /// Whether a batch goes past the limit, and cannot be cut short for want of its tours.
    pub fn must_refuse(&self, batch: &Batch) -> bool {
        !self.packer.keeps_tours && batch.rows > self.limit - self.bookmark.rows
    }

    /// Hands over a batch, whose tours may have been thinned out since it was encoded.
    pub fn hand_over(&mut self, mut batch: Batch) -> ControlFlow<()> {
        if self.packer.keeps_tours {
            let steps = self.packer.problem.len();
            let rows = ((batch.tours.len() / steps) as u64).min(self.limit - self.bookmark.rows);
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
        self.hand_over(Batch { rows, tours, bytes })
    }

    pub fn finish(self) -> Bookmark {
        if self.is_refused {
            self.bookmark
        } else {
            Bookmark { complete: true, remainder: None, ..self.bookmark }
        }
    }
}
