//! Files of tours, and the results of shards.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ktour::{
    Board, Checker, Checkpoint, Error, Footprint, Format, Notation, Output, Partial, ReadOptions,
    Shard, TourReader, TourShards, TourWriter,
};
use pyo3::prelude::*;

use crate::arrays::{Bytes, extend, handed_over};
use crate::counts::{Counted, picture};
use crate::error::{Result, invalid};
use crate::pipes;
use crate::query::{Query, named};
use crate::rows::{Cells, faulty};
use crate::watch::{Resources, warn};

/// The fields of `ktour._arguments.Destination`.
#[derive(FromPyObject)]
pub struct Destination {
    /// The files that must not be written over.
    reads: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub format: Option<String>,
    notation: Option<String>,
    shard: Option<String>,
    pub checkpoint: Option<PathBuf>,
    checkpoint_interval: Option<f64>,
}

impl Destination {
    pub fn path(&self) -> Result<&Path, Error> {
        self.output.as_deref().map_or_else(|| invalid("give an `output` for the tours"), Ok)
    }

    pub fn format(&self) -> Result<Format, Error> {
        match &self.format {
            Some(name) => named("format", name),
            None => Format::for_path(self.path()?),
        }
    }

    /// `usual` is for when none is asked for.
    pub fn notation(&self, board: &Board, usual: Notation) -> Result<Notation, Error> {
        let Some(name) = &self.notation else { return Ok(usual) };
        Notation::chosen(Some(named("notation", name)?), board, self.format()?)
    }

    pub fn shard(&self) -> Result<Option<Shard>, Error> {
        self.shard.as_deref().map(str::parse).transpose()
    }

    pub fn open_checkpoint(&self) -> Result<Option<Checkpoint>, Error> {
        let interval = self.checkpoint_interval.map(Duration::try_from_secs_f64);
        let interval = interval.map(|interval| interval.unwrap_or(Duration::MAX));
        let checkpoint = self.checkpoint.as_ref().map(Checkpoint::open).transpose()?;
        Ok(checkpoint.map(|opened| interval.into_iter().fold(opened, Checkpoint::interval)))
    }

    /// Refuses to write over a file that the job has another use for.
    pub fn check(&self, has_metadata: bool) -> Result<(), Error> {
        let mut footprint = Footprint::new();
        self.reads.iter().for_each(|file| footprint.reads(file));
        match &self.output {
            Some(path) if has_metadata => {
                footprint.writes_tours(path, self.checkpoint.is_some())?
            }
            Some(path) => footprint.writes(path)?,
            None => {}
        }
        self.checkpoint.iter().try_for_each(|path| footprint.saves_to(path))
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
    to: Destination,
    resources: Resources,
) -> Result<()> {
    let rows = cells.rows(query)?;
    let query = &query.0;
    let format = to.format()?;
    let notation = to.notation(query.board(), Notation::Index)?;
    to.check(false)?;
    resources.run(py, |run| {
        let output = pipes::output(to.path()?, run)?;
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
pub fn merge(py: Python, mut to: Destination, resources: Resources) -> Result<Counted> {
    // A wildcard brings in the metadata along with the tours.
    let companions = Vec::from_iter(to.reads.iter().map(TourShards::metadata_path));
    to.reads.retain(|file| !companions.contains(file));
    let has_tours = to.reads.iter().any(|file| TourShards::metadata_path(file).exists());
    to.check(has_tours)?;
    resources.run(py, |run| {
        if has_tours {
            let shards = TourShards::open(&to.reads)?;
            let format = to.format()?;
            let inherited =
                if format.has_notations() { shards.notation() } else { Notation::Index };
            let whole = shards.whole();
            let notation = to.notation(whole.query().board(), inherited)?;
            let output = pipes::output(to.path()?, run)?;
            shards.merge(TourWriter::new(output, whole.query(), format, notation, run)?, run)?;
            return Ok(Counted::Total(whole.rows().to_le_bytes().into()));
        }
        if to.format.is_some() || to.notation.is_some() {
            return invalid(
                "format and notation are for tours, and these are the shards of a count",
            );
        }
        let parts = to.reads.iter().map(|file| Partial::read_from(pipes::input(file, run)?));
        let parts: Vec<Partial> = parts.collect::<Result<_, _>>()?;
        let count = Partial::merge(&parts)?;
        if let Some(path) = &to.output {
            Output::format_for(Some(path), &[("svg", ())])?;
            pipes::output(path, run)?.commit_with(picture(parts[0].query(), &count)?)?;
        }
        Ok(count.into())
    })
}
