//! Shows the search: the subtrees of a cut, and the moves to one tour.

use std::ops::ControlFlow;

use ktour::{TraceEnd, TraceFormat, TracePage, TraceRequest, TreeFormat, TreeReport, TreeRequest};
use pyo3::prelude::*;

use crate::error::Result;
use crate::files::Files;
use crate::pipes;
use crate::query::{Query, named};
use crate::watch::Resources;

/// The fields of `ktour._shown.Cutting`.
#[derive(FromPyObject)]
pub struct Cutting {
    split_depths: Vec<usize>,
    without: Vec<String>,
    savings: bool,
    workers: Option<usize>,
}

/// The fields of `ktour.Cut`, but for its subtrees.
#[derive(IntoPyObject)]
struct Summary {
    depth: usize,
    savings: Vec<String>,
    count: u128,
    nodes: u64,
    best_speedup: f64,
    speedup: f64,
    seconds: f64,
    busy: Vec<f64>,
    is_replay: bool,
}

/// The fields of `ktour.Subtree`, in order.
type Subtree = (Vec<u32>, u64, u64, u128, usize, f64, f64);

#[pyclass(frozen, module = "ktour._core")]
pub struct Report(TreeReport);

#[pymethods]
impl Report {
    fn written(&self, format: &str) -> Result<String> {
        let mut bytes = Vec::new();
        self.0.write(named("format", format)?, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn cuts(&self) -> Vec<(Summary, Vec<Subtree>)> {
        let plain = |cut: &ktour::TreeCut| {
            let timetable = self.0.timetable(cut);
            let summary = Summary {
                depth: cut.depth(),
                savings: cut.savings().iter().map(ToString::to_string).collect(),
                count: cut.count(),
                nodes: cut.nodes(),
                best_speedup: cut.best_speed_up(),
                speedup: timetable.speed_up(),
                seconds: timetable.length().as_secs_f64(),
                busy: timetable.busy_times().iter().map(|time| time.as_secs_f64()).collect(),
                is_replay: timetable.is_replay(),
            };
            let subtrees = cut.subtrees().iter().zip(timetable.shifts()).map(|(it, shift)| {
                let [start, length] = [shift.start, shift.length].map(|time| time.as_secs_f64());
                (it.opening.clone(), it.weight, it.nodes, it.tours, shift.thread, start, length)
            });
            (summary, subtrees.collect())
        };
        self.0.cuts().iter().map(plain).collect()
    }
}

#[pyfunction]
pub fn tree(
    py: Python,
    query: &Query,
    cutting: Cutting,
    files: Files,
    resources: Resources,
) -> Result<Report> {
    let Cutting { split_depths, without, savings, workers } = cutting;
    let format =
        files.format.as_ref().map(|name| named::<TreeFormat>("format", name)).transpose()?;
    let request = TreeRequest { split_depths, without, savings, workers, format };
    let to = files.destination()?;
    let format = request.checked_format(&to)?;
    let watched = resources.start()?.warning_of_long_jobs();
    resources.watch(py, &watched, |run| {
        let output = to.output.as_ref().map(|path| pipes::output(path, run)).transpose()?;
        let report = request.measure(&query.0, format, run)?;
        if let Some(mut output) = output {
            report.write(format, &mut output)?;
            output.commit()?;
        }
        Ok(Report(report))
    })
}

/// The fields of `ktour._shown.Tracing`.
#[derive(FromPyObject)]
pub struct Tracing {
    order: Option<String>,
    without: Vec<String>,
    limit: Option<u64>,
    speed: Option<f64>,
}

/// The fields of `ktour.Event`, in order.
type Event = (&'static str, usize, u32, Option<String>);

/// The events that are kept, whether they are all, why there is no tour if that is so, and the page.
#[pyfunction]
pub fn trace(
    py: Python,
    query: &Query,
    tracing: Tracing,
    files: Files,
    resources: Resources,
) -> Result<(Vec<Event>, bool, Option<String>, String)> {
    let Tracing { order, without, limit, speed } = tracing;
    let order = order.map(|name| named("order", &name)).transpose()?;
    let format =
        files.format.as_ref().map(|name| named::<TraceFormat>("format", name)).transpose()?;
    let request = TraceRequest { order, without, limit, speed, format };
    let to = files.destination()?;
    let format = request.checked_format(&to)?;
    let trace = request.trace(&query.0)?.limit(limit.unwrap_or(TraceRequest::USUALLY_KEPT));
    resources.run(py, |run| {
        if let Some(path) = &to.output {
            let mut output = pipes::output(path, run)?;
            request.write(&query.0, format, &mut output, run)?;
            output.commit()?;
        }
        let mut page = speed.into_iter().fold(TracePage::new(&query.0), TracePage::speed);
        let mut events = Vec::new();
        let end = trace.visit(run, |event| {
            page.push(&event);
            let reason = event.reason.as_ref().map(ToString::to_string);
            events.push((event.name(), event.step, event.square, reason));
            ControlFlow::Continue(())
        })?;
        let html = page.html(&end);
        Ok(match end {
            TraceEnd::Tour => (events, true, None, html),
            TraceEnd::NoTour(reason) => (events, true, Some(reason), html),
            TraceEnd::CutShort => (events, false, None, html),
        })
    })
}
