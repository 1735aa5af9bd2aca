//! The bars of a timeline. Where there are too many subtrees to draw, the small ones share bars.

use std::time::Duration;

use crate::jobs::shown::{Timetable, TreeCut};

/// One subtree, or several that one thread searched in a row.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    pub thread: usize,
    pub start: Duration,
    pub end: Duration,
    /// The number of its first subtree, and how many it has.
    pub first: usize,
    pub subtrees: usize,
    pub nodes: u64,
}

/// A bar for each subtree if there are at most `most`. Otherwise there are no more than that, and one for each thread.
/// The largest subtree always has its own.
pub(super) fn bars(cut: &TreeCut, timetable: &Timetable, most: usize) -> Vec<Bar> {
    let is_grouped = cut.subtrees().len() > most;
    let nodes_of_full = if is_grouped { 2 * cut.nodes_below() / most as u64 } else { 0 };
    let largest = cut.largest();
    let mut bars = Vec::<Bar>::new();
    let mut open = vec![None::<usize>; timetable.threads()];
    for (number, (subtree, shift)) in cut.subtrees().iter().zip(timetable.shifts()).enumerate() {
        let nodes = subtree.nodes;
        let is_alone = nodes >= nodes_of_full || Some(number) == largest;
        match open[shift.thread].map(|bar| &mut bars[bar]) {
            Some(bar) if !is_alone && bar.nodes < nodes_of_full => {
                bar.end = shift.end();
                bar.subtrees += 1;
                bar.nodes += nodes;
            }
            _ => {
                open[shift.thread] = (!is_alone).then_some(bars.len());
                let (thread, start, end) = (shift.thread, shift.start, shift.end());
                bars.push(Bar { thread, start, end, first: number, subtrees: 1, nodes });
            }
        }
    }
    bars
}
