//! The data of the page that plays a trace.

use std::collections::HashMap;

use serde_json::json;

use super::page::{PageSources, assemble};
use crate::jobs::shown::{BackReason, TraceEnd, TraceEvent};
use crate::model::query::Query;

const SOURCES: PageSources = PageSources {
    body: include_str!("pages/trace.html"),
    style: include_str!("pages/trace.css"),
    script: include_str!("pages/trace.js"),
};

/// Records the events of a [`Trace`](crate::Trace) for a page that plays them.
///
/// ```
/// use std::ops::ControlFlow;
/// use ktour::{Query, Run, Trace, TracePage};
/// let query = Query::new("5x5".parse()?);
/// let mut page = TracePage::new(&query);
/// let end = Trace::new(&query).visit(&Run::new(), |event| ControlFlow::Continue(page.push(&event)))?;
/// assert!(page.html(&end).starts_with("<!doctype html>"));
/// # Ok::<(), ktour::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TracePage<'a> {
    query: &'a Query,
    speed: f64,
    /// For each event, its square, and 0 for a move or else the number of its reason.
    squares: Vec<u32>,
    causes: Vec<u32>,
    reasons: HashMap<BackReason, u32>,
}

impl<'a> TracePage<'a> {
    /// The events a second at which a trace is played, unless it is given a speed.
    pub const USUAL_SPEED: f64 = 4.0;

    /// A page without events.
    pub fn new(query: &'a Query) -> Self {
        let (squares, causes, reasons) = Default::default();
        Self { query, speed: Self::USUAL_SPEED, squares, causes, reasons }
    }

    /// Begins with so many events a second.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Adds the next event.
    pub fn push(&mut self, event: &TraceEvent) {
        let next = self.reasons.len() as u32 + 1;
        let number = |reason: &BackReason| *self.reasons.entry(reason.clone()).or_insert(next);
        self.causes.push(event.reason.as_ref().map_or(0, number));
        self.squares.push(event.square);
    }

    /// The whole page, which says how the trace ended.
    pub fn html(&self, end: &TraceEnd) -> String {
        let mut reasons = Vec::from_iter(&self.reasons);
        reasons.sort_by_key(|&(_, number)| number);
        let reasons = reasons.into_iter().map(|(reason, _)| {
            json!({"words": reason.words(), "squares": reason.squares(), "isDeadEnd": reason.is_dead_end()})
        });
        let data = json!({
            "squares": self.squares,
            "causes": self.causes,
            "reasons": Vec::from_iter(reasons),
            "speed": self.speed,
            "isCutShort": *end == TraceEnd::CutShort,
            "noTour": match end {
                TraceEnd::NoTour(reason) => Some(reason),
                _ => None,
            },
        });
        assemble(&SOURCES, self.query, data)
    }
}
