//! The query that ktour recorded with a file of puzzles or tours, by which that file is read again.

use std::path::Path;

use serde::Deserialize;

use super::context::Context;
use super::input::Input;
use super::metadata::Metadata;
use crate::base::error::{Error, Result};
use crate::formats::boards::BoardFile;
use crate::model::board::Board;
use crate::model::query::{Query, Selection};

#[derive(Deserialize)]
pub(super) struct Recorded {
    query: Query,
    /// For puzzles, whether their numbers are an order to keep, and no steps.
    #[serde(default)]
    waypoints: bool,
}

impl Recorded {
    /// `None` if ktour did not write the file, or wrote it for a board of another shape.
    pub fn of(file: &Path, board: &Board) -> Result<Option<Self>> {
        let beside = Metadata::path_beside(file);
        let json = match Metadata::is_own(&beside) {
            true => Some(Input::open(&beside)?.text().cannot("read", &beside)?),
            false => json_inside(file),
        };
        let Some(json) = json else { return Ok(None) };
        let recorded: Self = serde_json::from_str(&json).map_err(|error| {
            Error::Invalid(format!(
                "the metadata of {} is damaged ({error}). Delete {}, and give the piece and the selection yourself",
                file.display(),
                beside.display()
            ))
        })?;
        Ok(recorded.query.board.has_shape_of(board).then_some(recorded))
    }

    /// A puzzle's start, end and opening are among its clues, so only its rules are taken.
    pub fn apply_to_board(&self, file: &mut BoardFile) {
        let all = Selection::of(&self.query);
        let waypoints = self.waypoints && file.board.clues().next().is_some();
        file.selection = Selection {
            closure: all.closure,
            required: all.required.clone(),
            via: if waypoints { Vec::new() } else { all.via.clone() },
            waypoints,
            ..all.moves_only()
        };
        let numbers = if waypoints { ", and has waypoints" } else { "" };
        file.summary += &format!(
            "; by its metadata it is for {}{numbers}, unless you say otherwise",
            self.query
        );
    }
}

/// A file of Parquet has its metadata inside it too.
fn json_inside(file: &Path) -> Option<String> {
    cfg_select! {
        feature = "parquet" => super::read::metadata_in_parquet(file),
        _ => {
            let _ = file;
            None
        }
    }
}

impl Selection {
    /// Fills in what this leaves unsaid from the metadata that ktour wrote with a file of the board's `tours`.
    /// The piece and the walls are taken one by one. The rest is taken only if this selects nothing itself.
    ///
    /// With the selection comes a sentence for people, if anything was taken.
    pub fn or_recorded(self, tours: &Path, board: &BoardFile) -> Result<(Self, Option<String>)> {
        let recorded = if tours.is_file() { Recorded::of(tours, &board.board)? } else { None };
        let Some(Recorded { query, .. }) = recorded else { return Ok((self, None)) };
        let mut all = Self::of(&query);
        let numbered = Vec::from_iter(board.board.clues().map(|(_, square)| square));
        if !numbered.is_empty() {
            all.waypoints = query.has_numbered_waypoints() && numbered == query.via;
            all.via.retain(|_| !all.waypoints);
            all.clues.clear();
        }
        let with_moves = self.clone().or(&all.moves_only());
        let selects_nothing = self == self.moves_only();
        let filled = if selects_nothing && with_moves.piece == all.piece {
            Self { wrap: with_moves.wrap, forbidden: with_moves.forbidden, ..all }
        } else {
            with_moves
        };
        let is_new = filled.query(board.board.clone()).ok() != self.query(board.board.clone()).ok();
        let note =
            format!("by its metadata, {} has {query}, unless you say otherwise", tours.display());
        Ok((filled, is_new.then_some(note)))
    }
}
