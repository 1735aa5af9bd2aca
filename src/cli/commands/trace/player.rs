//! Plays a trace in the terminal. The search waits while the player holds an event.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use anyhow::Result;
use ktour::{Error, Query, Run, TraceEnd, TraceEvent, TracePage, TraceRequest};

use super::moment::{Moment, Playing};
use super::screen::{Key, Screen};
use crate::cli::{paths, stop};

/// So many events can be stepped back through.
const HISTORY: usize = 100_000;
/// The screen is drawn no more often than this. A resize or a signal waits no longer.
const FRAME_TIME: Duration = Duration::from_millis(30);

pub fn play(request: &TraceRequest, query: &Query, run: &Run) -> Result<TraceEnd> {
    let trace = request.trace(query)?;
    // What is refused, or has no events, is said on the ordinary screen.
    if let end @ TraceEnd::NoTour(_) = trace.limit(0).visit(run, |_| Break(()))? {
        return Ok(end);
    }
    let mut player = Player {
        run,
        screen: Screen::open()?,
        moment: Moment::new(query),
        speed: request.speed.unwrap_or(TracePage::USUAL_SPEED),
        is_paused: false,
        past: VecDeque::new(),
        undone: Vec::new(),
        due: Instant::now(),
        drawn: None,
    };
    let mut state = Ok(Continue(()));
    let end = trace.visit(run, |event| {
        player.advance(event);
        state = player.wait(false);
        *state.as_ref().unwrap_or(&Break(()))
    })?;
    if state?.is_continue() && player.is_paused {
        let _ = player.wait(true)?;
    }
    let Player { screen, moment, past, .. } = player;
    drop(screen);
    paths::output(None)?.commit_with(moment.lines(past.back(), None).join("\n") + "\n")?;
    Ok(end)
}

struct Player<'a> {
    run: &'a Run,
    screen: Screen,
    moment: Moment<'a>,
    speed: f64,
    is_paused: bool,
    /// The latest events up to the one that is shown, and those after it that were stepped back through.
    past: VecDeque<TraceEvent>,
    undone: Vec<TraceEvent>,
    /// When the next event should be shown.
    due: Instant,
    /// When the screen was last drawn, and with what size and lines.
    drawn: Option<(Instant, (usize, usize), Vec<String>)>,
}

impl Player<'_> {
    fn advance(&mut self, event: TraceEvent) {
        self.moment.apply(&event);
        if self.past.len() == HISTORY {
            self.past.pop_front();
        }
        self.past.push_back(event);
        // A slow terminal must not run up a debt of moves.
        let earliest = Instant::now() - 2 * FRAME_TIME;
        self.due = self.due.max(earliest) + Duration::from_secs_f64(self.speed.recip());
    }

    fn step_back(&mut self) {
        if self.past.len() > 1
            && let Some(event) = self.past.pop_back()
        {
            self.moment.undo(&event);
            self.undone.push(event);
        }
    }

    /// Returns once a new event is wanted, or with a break if the user quits. If the search `is_over`, a step asks for none.
    fn wait(&mut self, is_over: bool) -> Result<ControlFlow<()>> {
        loop {
            let now = Instant::now();
            let patience = match self.is_paused {
                true => FRAME_TIME,
                false => self.due.saturating_duration_since(now).min(FRAME_TIME),
            };
            let is_stale = self.drawn.as_ref().is_none_or(|drawn| now - drawn.0 >= FRAME_TIME);
            if is_stale || patience == FRAME_TIME {
                self.run.check()?;
                self.draw(is_over)?;
            }
            let key =
                if is_stale || !patience.is_zero() { self.screen.key(patience)? } else { None };
            match key {
                Some(Key::Quit) => return Ok(Break(())),
                Some(Key::Interrupt) => {
                    stop::interrupt();
                    return Err(Error::Cancelled.into());
                }
                Some(key) => self.press(key),
                None => {}
            }
            let is_due = !self.is_paused && Instant::now() >= self.due;
            if is_due || key == Some(Key::Forth) {
                match self.undone.pop() {
                    Some(event) => self.advance(event),
                    None if is_over && self.is_paused => {}
                    None => return Ok(Continue(())),
                }
            }
        }
    }

    fn press(&mut self, key: Key) {
        match key {
            Key::Pause => self.is_paused = !self.is_paused,
            Key::Back | Key::Forth => self.is_paused = true,
            Key::Faster => self.speed = (2.0 * self.speed).min(1e9),
            Key::Slower => self.speed = (self.speed / 2.0).max(0.01),
            Key::Quit | Key::Interrupt => {}
        }
        if key == Key::Back {
            self.step_back();
        }
        self.due = Instant::now();
    }

    fn draw(&mut self, is_over: bool) -> Result<()> {
        let state = match self.is_paused {
            true if is_over && self.undone.is_empty() => "the search is over".to_owned(),
            true => "paused".to_owned(),
            false => format!("{} a second", self.speed),
        };
        let size = self.screen.size();
        let lines = self.moment.lines(self.past.back(), Some(Playing { size, state }));
        if self.drawn.as_ref().is_none_or(|drawn| (drawn.1, &drawn.2) != (size, &lines)) {
            self.screen.show(&lines)?;
        }
        self.drawn = Some((Instant::now(), size, lines));
        Ok(())
    }
}
