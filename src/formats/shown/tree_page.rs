//! The data of the page that shows the cuts of a tree. Every replay is worked out here.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::bars::bars;
use super::page::{PageSources, assemble};
use super::{TreeReport, savings_in_words, time_in_words, timetable_in_words};
use crate::jobs::shown::{Timetable, TreeCut};

const SOURCES: PageSources = PageSources {
    body: include_str!("pages/tree.html"),
    style: include_str!("pages/tree.css"),
    script: include_str!("pages/tree.js"),
};
const WORKERS: [usize; 9] = [1, 2, 4, 8, 16, 32, 64, 128, 256];
/// A chart has at most about so many bars.
const MOST_BARS: usize = 1000;
/// The times of bars are whole numbers of this part of their timeline.
const TICKS: f64 = 100_000.0;

pub(super) fn page(report: &TreeReport) -> String {
    let workers = Vec::from_iter(BTreeSet::from_iter(WORKERS.into_iter().chain(report.workers)));
    let cuts = report.cuts.iter().map(|cut| cut_data(cut, &workers));
    // The measured timetable is the first of each cut.
    let shown =
        workers.iter().position(|&count| Some(count) == report.workers).map_or(0, |at| at + 1);
    let data = json!({"cuts": Vec::from_iter(cuts), "firstTimetable": shown, "ticks": TICKS});
    assemble(&SOURCES, &report.query, data)
}

fn cut_data(cut: &TreeCut, workers: &[usize]) -> Value {
    let subtrees = cut.subtrees();
    // A group of subtrees is drawn as the largest of them.
    let group = subtrees.len().div_ceil(MOST_BARS).max(1);
    let largest_of_group = |first: usize| {
        let numbers = first..subtrees.len().min(first + group);
        numbers.rev().max_by_key(|&number| subtrees[number].nodes)
    };
    let sizes = Vec::from_iter((0..subtrees.len()).step_by(group).filter_map(largest_of_group));

    let mut named = BTreeSet::from_iter(sizes.iter().copied());
    let mut timetables = vec![timetable_data(cut, cut.timetable(), &mut named)];
    for replay in workers.iter().flat_map(|&count| cut.replay(count)) {
        timetables.push(timetable_data(cut, &replay, &mut named));
    }
    let details = BTreeMap::from_iter(named.into_iter().map(|number| {
        let subtree = &subtrees[number];
        (number, json!([subtree.opening, subtree.weight, subtree.nodes, subtree.tours as f64]))
    }));
    json!({
        "depth": cut.depth(),
        "savings": savings_in_words(cut),
        "count": cut.count() as f64,
        "nodes": cut.nodes(),
        "nodesBelow": cut.nodes_below(),
        "subtrees": subtrees.len(),
        "largest": cut.largest(),
        "largestShare": cut.largest_share(),
        "bestSpeedUp": cut.best_speed_up(),
        "group": group,
        "sizes": sizes,
        "details": details,
        "timetables": timetables,
    })
}

/// Adds to `named` the subtrees that have a bar of their own.
fn timetable_data(cut: &TreeCut, timetable: &Timetable, named: &mut BTreeSet<usize>) -> Value {
    let bars = bars(cut, timetable, MOST_BARS);
    named.extend(bars.iter().filter(|bar| bar.subtrees == 1).map(|bar| bar.first));
    let length = timetable.length();
    let tick = |time: std::time::Duration| (TICKS * time.div_duration_f64(length)).round() as usize;
    let bars = bars.iter().map(|bar| {
        [bar.thread, tick(bar.start), tick(bar.end) - tick(bar.start), bar.first, bar.subtrees]
    });
    json!({
        "words": timetable_in_words(timetable),
        "threads": timetable.threads(),
        "isReplay": timetable.is_replay(),
        "length": time_in_words(length),
        "speedUp": timetable.speed_up(),
        "bars": Vec::from_iter(bars),
    })
}
