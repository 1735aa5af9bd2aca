//! The objects that keep threads between calls.

use std::sync::Mutex;

use ktour::{Error, TourIter, Tours};
use pyo3::prelude::*;

use crate::arrays::{Bytes, extend, handed_over, narrowed};
use crate::error::Result;
use crate::query::Query;
use crate::watch::{Resources, Watched};

/// Something with threads. A forked process lacks those, so it must neither use it nor wait for them.
struct Threaded<T> {
    process: u32,
    value: Option<T>,
}

impl<T> Threaded<T> {
    fn new(value: T) -> Self {
        Self { process: std::process::id(), value: Some(value) }
    }

    fn get(&self) -> Result<&T, Error> {
        let own = if self.process == std::process::id() { self.value.as_ref() } else { None };
        own.ok_or_else(|| {
            Error::Invalid(
                "this was started in another process: start it again in this one".to_owned(),
            )
        })
    }
}

impl<T> Drop for Threaded<T> {
    fn drop(&mut self) {
        if self.get().is_err() {
            std::mem::forget(self.value.take());
        }
    }
}

#[pyclass(frozen, module = "ktour._core")]
pub struct Batches {
    tours: Threaded<Mutex<TourIter>>,
    watched: Watched,
    width: usize,
}

#[pymethods]
impl Batches {
    #[staticmethod]
    fn start(query: &Query, limit: Option<u64>, resources: Resources) -> Result<Self> {
        let tours = limit.into_iter().fold(Tours::all(&query.0), Tours::limit);
        let watched = resources.start()?;
        Ok(Self {
            tours: Threaded::new(Mutex::new(tours.iter(&watched.run))),
            watched,
            width: query.0.board().index_bytes(),
        })
    }

    /// The next rows. There are fewer than `size` only at the end.
    fn take<'py>(&self, py: Python<'py>, size: usize, resources: Resources) -> Result<Bytes<'py>> {
        let tours = self.tours.get()?;
        let bytes = resources.watch(py, &self.watched, |run| {
            let mut bytes = Vec::new();
            let room = run.usable_memory();
            for tour in tours.lock().map_err(|_| Error::Cancelled)?.by_ref().take(size) {
                extend(&mut bytes, &tour?, self.width);
                if bytes.len() as u64 > room {
                    return Err(Error::OutOfReach(format!(
                        "a batch of {size} tours does not fit in memory"
                    )));
                }
            }
            Ok(bytes)
        })?;
        Ok(handed_over(py, bytes))
    }
}

#[pyclass(frozen, module = "ktour._core")]
pub struct Sampler {
    sampler: Threaded<ktour::Sampler>,
    width: usize,
}

#[pymethods]
impl Sampler {
    #[staticmethod]
    fn start(
        py: Python,
        query: &Query,
        seed: u64,
        method: Option<u32>,
        resources: Resources,
    ) -> Result<Self> {
        let sampler = resources.run(py, |run| match method {
            Some(method) => ktour::Sampler::with_method(&query.0, seed, method, run),
            None => ktour::Sampler::new(&query.0, seed, run),
        })?;
        Ok(Self { sampler: Threaded::new(sampler), width: query.0.board().index_bytes() })
    }

    fn rows<'py>(
        &self,
        py: Python<'py>,
        first: u64,
        end: u64,
        resources: Resources,
    ) -> Result<Bytes<'py>> {
        let sampler = self.sampler.get()?;
        let bytes =
            resources.run(py, |run| Ok(narrowed(&sampler.rows(first..end, run)?, self.width)))?;
        Ok(handed_over(py, bytes))
    }

    fn pick<'py>(
        &self,
        py: Python<'py>,
        rows: Vec<u64>,
        resources: Resources,
    ) -> Result<Bytes<'py>> {
        let sampler = self.sampler.get()?;
        let bytes = resources.run(py, |run| Ok(narrowed(&sampler.pick(rows, run)?, self.width)))?;
        Ok(handed_over(py, bytes))
    }
}
