//! A request to show the search for one tour.

use std::io::Write;
use std::ops::ControlFlow;

use super::Destination;
use super::tree::savings_named;
use crate::base::error::{Result, invalid};
use crate::formats::files::Output;
use crate::formats::shown::{EventWriter, TracePage};
use crate::jobs::find::Order;
use crate::jobs::shown::{Saving, Trace, TraceEnd};
use crate::model::query::Query;
use crate::run::Run;

const MOST_ON_A_PAGE: u64 = 5_000_000;

/// How the events of a trace are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum TraceFormat {
    /// A row for each event.
    Csv,
    /// A page that plays them.
    Html,
}

/// Which search to trace and how to write it, as flags or keywords say it.
#[derive(Clone, Debug, Default)]
pub struct TraceRequest {
    /// See [`Trace::order`].
    pub order: Option<Order>,
    /// Each is `pruning`, or `all`, which is the same here.
    pub without: Vec<String>,
    /// See [`Trace::limit`].
    pub limit: Option<u64>,
    /// See [`TracePage::speed`].
    pub speed: Option<f64>,
    /// If none is given, it is that of the output's extension.
    pub format: Option<TraceFormat>,
}

impl TraceRequest {
    /// How many events are kept in memory, as on a page, unless there is a limit.
    pub const USUALLY_KEPT: u64 = 100_000;

    /// The format, if the request can be carried out and written there.
    pub fn checked_format(&self, to: &Destination) -> Result<TraceFormat> {
        use TraceFormat::{Csv, Html};
        let known = [("csv", Csv), ("html", Html), ("htm", Html)];
        let format = match self.format {
            Some(format) => format,
            None => Output::format_for(to.output.as_deref(), &known)?,
        };
        if self.speed.is_some_and(|speed| !(0.01..=1e9).contains(&speed)) {
            invalid!("`speed` is the moves a second, from 0.01 to a billion");
        }
        if format == Html && self.limit.is_some_and(|limit| limit > MOST_ON_A_PAGE) {
            invalid!(
                "a page holds at most {MOST_ON_A_PAGE} events: give a lower `limit`, or write CSV"
            );
        }
        to.check().map(|()| format)
    }

    /// The job for a query.
    pub fn trace<'a>(&self, query: &'a Query) -> Result<Trace<'a>> {
        let mut trace = self.order.into_iter().fold(Trace::new(query), Trace::order);
        trace = self.limit.into_iter().fold(trace, Trace::limit);
        match &savings_named(&self.without)?[..] {
            [] => Ok(trace),
            savings if savings.contains(&Saving::Pruning) => Ok(trace.without_pruning()),
            _ => {
                invalid!("a trace has no symmetry or merging to do without: give `without=pruning`")
            }
        }
    }

    /// Searches, and writes CSV as it goes, or a page at the end.
    pub fn write(
        &self,
        query: &Query,
        format: TraceFormat,
        output: &mut dyn Write,
        run: &Run,
    ) -> Result<TraceEnd> {
        let trace = self.trace(query)?;
        if format == TraceFormat::Html {
            let mut page = self.speed.into_iter().fold(TracePage::new(query), TracePage::speed);
            let end =
                trace.limit(self.limit.unwrap_or(Self::USUALLY_KEPT)).visit(run, |event| {
                    page.push(&event);
                    ControlFlow::Continue(())
                })?;
            output.write_all(page.html(&end).as_bytes())?;
            return Ok(end);
        }
        if self.speed.is_some() {
            invalid!(
                "`speed` is for playing a trace in a terminal or on a page, and CSV is not played"
            );
        }
        // A query that is refused must not leave a header behind.
        trace.limit(0).visit(run, |_| ControlFlow::Break(()))?;
        let mut writer = EventWriter::new(output)?;
        let mut written = Ok(());
        let end = trace.visit(run, |event| {
            written = writer.push(&event);
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        written.and_then(|()| writer.finish()).map(|()| end)
    }
}
