//! Draws what each thread did when, with a panel for each cut. All the panels have one scale of time.

use std::fmt;
use std::time::Duration;

use quick_xml::escape::escape;

use super::bars::{Bar, bars};
use super::{TreeReport, savings_in_words, time_in_words, timetable_in_words};
use crate::base::text::counted;
use crate::formats::picture::{DARK, END, FONT, FRAME, INK, LIGHT, write_header};
use crate::jobs::shown::{Timetable, TreeCut};

/// All in pixels.
const WIDTH: f64 = 960.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = 930.0;
const TOP: f64 = 76.0;
const CAPTION: f64 = 38.0;
const AXIS: f64 = 56.0;
/// The lanes of a panel share this height, unless that makes them too thin or too thick.
const PANEL: f64 = 192.0;
const LANE: (f64, f64) = (2.0, 34.0);
const LABEL: f64 = 14.0;

const MOST_BARS: usize = 10_000;
const MOST_TICKS: f64 = 8.0;
/// A thread's bars take these in turn.
const SHADES: [&str; 2] = ["#2f5d94", "#7fa6d4"];

pub(super) struct Timeline<'a>(pub &'a TreeReport);

struct Panel<'a> {
    cut: &'a TreeCut,
    timetable: &'a Timetable,
    top: f64,
    lane: f64,
    pixels_per_second: f64,
}

impl fmt::Display for Timeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TreeReport { query, cuts, .. } = self.0;
        let timetables = Vec::from_iter(cuts.iter().map(|cut| self.0.timetable(cut)));
        let threads =
            timetables.iter().map(|timetable| timetable.threads()).max().unwrap_or(1) as f64;
        let lane = (PANEL / threads).clamp(LANE.0, LANE.1);
        let pitch = CAPTION + lane * threads;
        let bottom = TOP + pitch * cuts.len() as f64;
        let height = (bottom + AXIS).ceil();
        let longest = timetables.iter().map(|timetable| timetable.length().as_secs_f64());
        let longest = longest.fold(1e-6, f64::max);

        let lettering = format!(r#" {FONT} font-size="14" fill="{INK}""#);
        write_header(f, [WIDTH, height], format_args!("0 0 {WIDTH} {height}"), &lettering)?;
        let title = format!("The search for the {query}");
        writeln!(f, "<title>{}</title>", escape(&title))?;
        writeln!(f, r##"<rect width="{WIDTH}" height="{height}" fill="#fff"/>"##)?;
        writeln!(f, r#"<text x="{LEFT}" y="34" font-size="20">{}</text>"#, escape(&title))?;
        if let Some((cut, timetable)) = cuts.first().zip(timetables.first()) {
            writeln!(
                f,
                r#"<text x="{LEFT}" y="58">{}, {}. A bar is a subtree, and the largest is <tspan fill="{END}" font-weight="bold">orange</tspan>.</text>"#,
                capitalised(&savings_in_words(cut)),
                timetable_in_words(timetable)
            )?;
        }
        let pixels_per_second = (RIGHT - LEFT) / longest;
        for (number, (cut, timetable)) in cuts.iter().zip(&timetables).enumerate() {
            let top = TOP + pitch * number as f64 + CAPTION;
            let panel = Panel { cut, timetable, top, lane, pixels_per_second };
            panel.write_frame(f)?;
            panel.write_bars(f, self.0)?;
        }
        write_axis(f, longest, bottom)?;
        writeln!(f, "</svg>")
    }
}

fn capitalised(words: &str) -> String {
    words[..1].to_uppercase() + &words[1..]
}

impl Panel<'_> {
    fn x(&self, time: Duration) -> f64 {
        LEFT + time.as_secs_f64() * self.pixels_per_second
    }

    fn write_frame(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self { cut, timetable, top, lane, .. } = self;
        let subtrees = cut.subtrees().len();
        writeln!(
            f,
            r#"<text x="{LEFT}" y="{:.1}"><tspan font-weight="bold">Split depth {}:</tspan> {}{}, done in {}, a speed-up of {:.1}</text>"#,
            top - 9.0,
            cut.depth(),
            counted(subtrees, "subtree"),
            if subtrees > MOST_BARS { " (the small ones share bars)" } else { "" },
            time_in_words(timetable.length()),
            timetable.speed_up()
        )?;
        let height = lane * timetable.threads() as f64;
        let width = self.x(timetable.length()) - LEFT;
        writeln!(
            f,
            r#"<rect x="{LEFT}" y="{top:.1}" width="{width:.1}" height="{height:.1}" fill="{LIGHT}" stroke="{DARK}"/>"#
        )?;
        let gap = ((LABEL / lane).ceil() as usize).next_power_of_two();
        for thread in (0..timetable.threads()).step_by(gap) {
            let y = top + lane * (thread as f64 + 0.5) + 4.0;
            writeln!(
                f,
                r#"<text x="{}" y="{y:.1}" text-anchor="end" font-size="12">{thread}</text>"#,
                LEFT - 8.0
            )?;
        }
        writeln!(
            f,
            r#"<text transform="translate(22 {:.1}) rotate(-90)" text-anchor="middle" font-size="12">{}</text>"#,
            top + height / 2.0,
            if timetable.is_replay() { "worker" } else { "thread" }
        )
    }

    fn write_bars(&self, f: &mut fmt::Formatter<'_>, report: &TreeReport) -> fmt::Result {
        let largest = self.cut.largest();
        let mut drawn = vec![0; self.timetable.threads()];
        for bar in bars(self.cut, self.timetable, MOST_BARS) {
            let fill = if Some(bar.first) == largest { END } else { SHADES[drawn[bar.thread] % 2] };
            drawn[bar.thread] += 1;
            let x = self.x(bar.start);
            let width = (self.x(bar.end) - x).max(0.05);
            let y = self.top + self.lane * (bar.thread as f64 + 0.08);
            writeln!(
                f,
                r#"<rect class="bar" x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{:.2}" fill="{fill}"><title>{}: {}</title></rect>"#,
                0.84 * self.lane,
                escape(self.name_of(&bar, report)),
                counted(bar.nodes, "node")
            )?;
        }
        Ok(())
    }

    fn name_of(&self, bar: &Bar, report: &TreeReport) -> String {
        if bar.subtrees > 1 {
            return counted(bar.subtrees, "subtree");
        }
        let opening = self.cut.subtrees()[bar.first].opening.iter();
        Vec::from_iter(opening.map(|&square| report.query.board().algebraic(square))).join(" ")
    }
}

fn write_axis(f: &mut fmt::Formatter<'_>, seconds: f64, bottom: f64) -> fmt::Result {
    let (per_second, unit) = match seconds {
        ..1e-3 => (1e6, "microseconds"),
        ..1.0 => (1e3, "milliseconds"),
        _ => (1.0, "seconds"),
    };
    let length = seconds * per_second;
    let power = 10_f64.powf((length / MOST_TICKS).log10().floor());
    let gaps = [1.0, 2.0, 5.0].map(|factor| factor * power);
    let gap = gaps.into_iter().find(|gap| length / gap <= MOST_TICKS).unwrap_or(10.0 * power);
    let y = bottom + 8.0;
    writeln!(f, r#"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="{FRAME}"/>"#)?;
    for tick in (0..=(length / gap) as usize).map(|tick| tick as f64 * gap) {
        let x = LEFT + (RIGHT - LEFT) * tick / length;
        let decimals = usize::from(gap < 1.0);
        writeln!(f, r#"<path d="M{x:.1} {y:.1}v5" stroke="{FRAME}"/>"#)?;
        writeln!(
            f,
            r#"<text x="{x:.1}" y="{:.1}" text-anchor="middle" font-size="12">{tick:.decimals$}</text>"#,
            y + 19.0
        )?;
    }
    let middle = (LEFT + RIGHT) / 2.0;
    writeln!(f, r#"<text x="{middle}" y="{:.1}" text-anchor="middle">{unit}</text>"#, y + 38.0)
}
