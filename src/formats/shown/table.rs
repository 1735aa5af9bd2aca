//! The cuts of a tree as a short table.

use super::{TreeReport, savings_in_words, time_in_words, timetable_in_words};
use crate::base::text::aligned;
use crate::jobs::shown::TreeCut;

/// Of more threads, only the busiest and the least busy are shown.
const MOST_THREADS_SHOWN: usize = 16;

/// A column for each depth.
pub(super) fn of_cuts(report: &TreeReport) -> String {
    let TreeReport { query, cuts, .. } = report;
    let Some(first) = cuts.first() else { return String::new() };
    let row = |label: &str, cell: &dyn Fn(&TreeCut) -> String| {
        Vec::from_iter([label.to_owned()].into_iter().chain(cuts.iter().map(cell)))
    };
    let mut rows = vec![
        row("split depth", &|cut| cut.depth().to_string()),
        row("tours", &|cut| cut.count().to_string()),
        row("nodes", &|cut| cut.nodes().to_string()),
        row("subtrees", &|cut| cut.subtrees().len().to_string()),
        row("largest subtree", &|cut| format!("{:.1}%", 100.0 * cut.largest_share())),
        row("best speed-up", &|cut| format!("{:.1}x", cut.best_speed_up())),
        Vec::new(),
        row(&timetable_in_words(first.timetable()), &|cut| time_in_words(cut.timetable().length())),
    ];
    let busy_times = |cut: &TreeCut| cut.timetable().busy_times().into_iter();
    match first.timetable().threads() {
        threads @ ..=MOST_THREADS_SHOWN => rows.extend((0..threads).map(|thread| {
            let time =
                |cut: &TreeCut| time_in_words(busy_times(cut).nth(thread).unwrap_or_default());
            row(&format!("  thread {thread} busy"), &time)
        })),
        _ => rows.extend([
            row("  busiest thread", &|cut| {
                time_in_words(busy_times(cut).max().unwrap_or_default())
            }),
            row("  least busy", &|cut| time_in_words(busy_times(cut).min().unwrap_or_default())),
        ]),
    }
    if let Some(workers) = report.workers {
        let label = timetable_in_words(&report.timetable(first));
        let speed_up = |cut: &TreeCut| report.timetable(cut).speed_up();
        rows.extend([
            Vec::new(),
            row(&label, &|cut| time_in_words(report.timetable(cut).length())),
            row("  speed-up", &|cut| format!("{:.1}x", speed_up(cut))),
            row("  efficiency", &|cut| format!("{:.0}%", 100.0 * speed_up(cut) / workers as f64)),
        ]);
    }
    format!("The {query}, {}\n\n{}", savings_in_words(first), aligned(&rows))
}

/// A row for each search.
pub(super) fn of_savings(TreeReport { query, cuts, .. }: &TreeReport) -> String {
    let Some(first) = cuts.first() else { return String::new() };
    let header = ["search", "tours", "nodes", "seconds", "times fewer nodes"];
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    rows.extend(cuts.iter().map(|cut| {
        let gain = first.nodes() as f64 / cut.nodes() as f64;
        vec![
            added_saving(cut),
            cut.count().to_string(),
            cut.nodes().to_string(),
            format!("{:.6}", cut.timetable().length().as_secs_f64()),
            if gain.is_finite() { format!("{gain:.1}") } else { "-".to_owned() },
        ]
    }));
    let threads = timetable_in_words(first.timetable());
    format!("The {query}, at split depth {}, {threads}\n\n{}", first.depth(), aligned(&rows))
}

fn added_saving(cut: &TreeCut) -> String {
    cut.savings().last().map_or("textbook".to_owned(), |saving| format!("+ {saving}"))
}
