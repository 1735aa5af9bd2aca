//! Files of tours, and the results of shards.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ktour::{
    Checker, Destination, Error, MergeRequest, Notation, Output, ReadOptions, TourReader,
    TourWriter, Writing,
};
use pyo3::prelude::*;

use crate::arrays::{Bytes, extend, handed_over};
use crate::counts::{Counted, picture};
use crate::error::{Result, invalid};
use crate::pipes;
use crate::query::{Query, named};
use crate::rows::{Cells, faulty};
use crate::watch::{Resources, warn};

/// The fields of `ktour._arguments.Files`.
#[derive(FromPyObject)]
pub struct Files {
    /// The files that must not be written over.
    reads: Vec<PathBuf>,
    output: Option<PathBuf>,
    pub format: Option<String>,
    notation: Option<String>,
    shard: Option<String>,
    checkpoint: Option<PathBuf>,
    checkpoint_interval: Option<f64>,
}

impl Files {
    pub fn destination(&self) -> Result<Destination, Error> {
        let duration = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        Ok(Destination {
            inputs: self.reads.clone(),
            output: self.output.clone(),
            shard: self.shard.as_deref().map(str::parse).transpose()?,
            checkpoint: self.checkpoint.clone(),
            checkpoint_interval: self.checkpoint_interval.map(duration),
        })
    }

    pub fn writing(&self) -> Result<Writing, Error> {
        Ok(Writing {
            format: self.format.as_ref().map(|name| named("format", name)).transpose()?,
            notation: self.notation.as_ref().map(|name| named("notation", name)).transpose()?,
        })
    }

    pub fn path(&self) -> Result<&Path, Error> {
        self.output.as_deref().map_or_else(|| invalid("give an `output` for the tours"), Ok)
    }
}

#[pyfunction]
pub fn read<'py>(
    py: Python<'py>,
    query: &Query,
    path: PathBuf,
    layout: Option<&str>,
    base: Option<u8>,
    resources: Resources,
) -> Result<Bytes<'py>> {
    let layout = layout.map(|layout| named("layout", layout)).transpose()?;
    let options = base.into_iter().fold(ReadOptions::new(), ReadOptions::base);
    let options = layout.into_iter().fold(options, ReadOptions::layout);
    let (bytes, warning) = resources.run(py, |run| {
        let room = run.usable_memory();
        let width = query.0.board().index_bytes();
        let input = pipes::input(&path, run)?;
        let mut reader = TourReader::with_options(input, &query.0, options.memory(room))?;
        let mut bytes = Vec::new();
        while let Some(tour) = reader.next() {
            extend(&mut bytes, &tour?, width);
            reader.report("reading", run)?;
            if bytes.len() as u64 > room {
                return Err(Error::OutOfReach(format!(
                    "the tours of {} do not fit in memory",
                    path.display()
                )));
            }
        }
        Ok((bytes, (reader.lines_skipped() > 0).then(|| reader.reading())))
    })?;
    if let Some(warning) = warning {
        warn(py, &format!("{}: {warning}", path.display()))?;
    }
    Ok(handed_over(py, bytes))
}

#[pyfunction]
pub fn write(
    py: Python,
    query: &Query,
    cells: Cells,
    files: Files,
    resources: Resources,
) -> Result<()> {
    let rows = cells.rows(query)?;
    let query = &query.0;
    let writing = files.writing()?;
    let (format, notation) = writing.chosen(Some(files.path()?), query.board())?;
    // An array of indices is written as it is, even for a graph with names.
    let notation = if writing.notation.is_some() { notation } else { Notation::Index };
    files.destination()?.check()?;
    resources.run(py, |run| {
        let output = pipes::output(files.path()?, run)?;
        let mut writer = TourWriter::new(output, query, format, notation, run)?;
        let mut checker = Checker::new(query);
        let mut tour = Vec::new();
        for row in 0..rows.len {
            checker.check(rows.load(row, &mut tour)).map_err(|fault| faulty(row, fault))?;
            run.check().and_then(|()| writer.push(&tour))?;
        }
        writer.finish()
    })
}

/// The count that the shards add up to, or the number of their rows.
#[pyfunction]
pub fn merge(py: Python, files: Files, resources: Resources) -> Result<Counted> {
    let request = MergeRequest::new(files.reads.clone(), files.output.clone())?;
    let writing = files.writing()?;
    resources.run(py, |run| {
        if request.has_tours() {
            let whole = request.write_tours(writing, pipes::output(files.path()?, run)?, run)?;
            return Ok(Counted::Total(whole.rows().to_le_bytes().into()));
        }
        let (query, count) = request.count(writing, |file| pipes::input(file, run))?;
        if let Some(path) = &files.output {
            Output::format_for(Some(path), &[("svg", ())])?;
            pipes::output(path, run)?.commit_with(picture(&query, &count)?)?;
        }
        Ok(count.into())
    })
}
