//! Where a benchmark's result and its picture go.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use ktour::Output;

use super::record::{Record, lines};
use crate::cli::exit::Refuted;
use crate::cli::paths;
use crate::cli::results::Results;
use crate::cli::table::TableFormat;

/// What was measured, in each form.
pub struct Findings {
    pub table: String,
    pub records: Vec<Record>,
}

/// The outputs are opened before anything is measured, so that a wrong name costs no time.
pub struct Outlets {
    pub format: TableFormat,
    pub output: Output,
    pub plot: Option<Output>,
    /// Whether standard output is free to show the table of a result that goes to a file.
    pub shows_table: bool,
}

impl Outlets {
    pub fn open(format: TableFormat, output: Option<&Path>, plot: Option<&Path>) -> Result<Self> {
        Ok(Self {
            format,
            // A name without an extension may be standard output itself, as /dev/stdout is.
            shows_table: output.and_then(Path::extension).is_some()
                && !plot.is_some_and(paths::is_standard),
            output: paths::output(output)?,
            plot: plot.map(|path| paths::output(Some(path))).transpose()?,
        })
    }

    /// After a stop, the rows that were measured are kept. A machine that has counted wrongly has no results.
    pub fn finish(
        self,
        findings: &Findings,
        draw: impl FnOnce() -> Result<String>,
        outcome: Result<()>,
    ) -> Result<()> {
        let Self { format, output, plot, shows_table } = self;
        let text = match format {
            TableFormat::Text => findings.table.clone(),
            _ => lines(&findings.records, format)?,
        };
        if let Err(error) = outcome {
            if !findings.records.is_empty() && !error.is::<Refuted>() {
                let results = Results::new(output, "row");
                results.push(text, findings.records.len())?;
                results.flush()?;
            }
            return Err(error);
        }
        if let Some(plot) = plot {
            plot.commit_with(draw()?)?;
        }
        output.commit_with(text)?;
        if shows_table && format != TableFormat::Text {
            Output::stdout().commit_with(&findings.table)?;
        }
        Ok(())
    }
}

/// An output whose rows are on the disk as soon as they are written, since a machine under load may crash.
/// An older file stays until there is a first row.
pub enum Journal {
    Unwritten(Output),
    Stream(Output),
    File(File),
}

impl Journal {
    pub fn after(self, text: &str) -> Result<Self> {
        match self {
            Self::Unwritten(output) => {
                let Some(path) = output.path().map(Path::to_owned) else {
                    return Self::Stream(output).after(text);
                };
                output.commit_with(text)?;
                let file = File::options().append(true).open(&path);
                Ok(Self::File(file.with_context(|| format!("cannot write {}", path.display()))?))
            }
            Self::Stream(mut output) => {
                output.write_all(text.as_bytes()).and_then(|()| output.flush())?;
                Ok(Self::Stream(output))
            }
            Self::File(mut file) => {
                let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_data());
                written.context("cannot write a row")?;
                Ok(Self::File(file))
            }
        }
    }
}
