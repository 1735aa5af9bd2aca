//! Plays tours by a style sheet alone, since GitHub and `<img>` run no script.
//!
//! The steps are drawn in *frames*, each a group that is hidden until its time. A viewer without
//! animations, or one that is asked for less motion, hides nothing, and so shows the whole tour.

use std::fmt::{self, Write};
use std::ops::Range;

/// A longer tour has several moves in a frame.
const MOST_FRAMES: usize = 400;
const SECONDS_PER_FRAME: f64 = 0.35;
const LONGEST_PLAY: f64 = 40.0;
/// How long the whole tour stays before it is played again.
const PAUSE: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Frames {
    count: usize,
    steps_each: usize,
}

impl Frames {
    pub const STILL: Self = Self { count: 1, steps_each: usize::MAX };

    pub fn of(steps: usize) -> Self {
        let steps_each = steps.div_ceil(MOST_FRAMES).max(1);
        Self { count: steps.div_ceil(steps_each), steps_each }
    }

    /// Pictures in one web page share their style sheets, so the name tells the timing too.
    fn class(self, frame: usize) -> String {
        format!("f{frame}of{}", self.count)
    }

    pub fn write_style(self, svg: &mut String) -> fmt::Result {
        if self.count <= 1 {
            return Ok(());
        }
        let play = (self.count as f64 * SECONDS_PER_FRAME).min(LONGEST_PLAY);
        let period = play + PAUSE;
        writeln!(svg, "<style>@media (prefers-reduced-motion: no-preference) {{")?;
        for frame in 1..self.count {
            let class = self.class(frame);
            let due = 100.0 * play / period * frame as f64 / self.count as f64;
            write!(svg, ".{class}{{animation:{class} {period:.2}s step-end infinite}}")?;
            writeln!(svg, "@keyframes {class}{{from{{opacity:0}}{due:.3}%,to{{opacity:1}}}}")?;
        }
        writeln!(svg, "}}</style>")
    }

    /// Has `write` draw each frame's share of so many steps.
    pub fn write_each(
        self,
        svg: &mut String,
        steps: usize,
        write: impl Fn(&mut String, Range<usize>) -> fmt::Result,
    ) -> fmt::Result {
        if self.count <= 1 {
            return write(svg, 0..steps);
        }
        for (frame, first) in (0..steps).step_by(self.steps_each).enumerate() {
            writeln!(svg, r#"<g class="{}">"#, self.class(frame))?;
            write(svg, first..steps.min(first + self.steps_each))?;
            writeln!(svg, "</g>")?;
        }
        Ok(())
    }
}
