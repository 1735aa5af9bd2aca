//! Keeps the candidates that a board's splits still lack, and makes rows of them.

use std::collections::HashSet;

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::impossible::Spoiler;
use super::question::{Wording, board_text};
use super::solutions::Solutions;
use super::splits::{Shares, Splitter};
use super::{DataSplit, Dataset, DatasetRow, Task};
use crate::base::error::{Error, Result};
use crate::base::random::Random;
use crate::jobs::completion::Completer;
use crate::jobs::list::Sampler;
use crate::model::query::{Closure, Query};
use crate::run::Job;

/// It gives up after so many tours in a row that no split wants. A split of 1% takes one opening in 10,000.
const PATIENCE: u64 = 1 << 21;
/// The same for puzzles, whose maker has given up on its own if there are no more.
const PATIENCE_FOR_PUZZLES: u64 = 1 << 13;
const STEPS_PER_BATCH: usize = 1 << 19;
/// The streams of a seed's attempt that choose which rows are impossible.
const PLACES_OF_IMPOSSIBLE: u64 = u64::MAX - 1;

pub(crate) type TakeRows<'a> = dyn FnMut(DataSplit, Vec<DatasetRow>) -> Result<()> + 'a;

/// What one split wants of one board.
#[derive(Clone, Copy, Default)]
pub(super) struct Quota {
    pub first_row: u64,
    pub rows: u64,
    pub impossible: u64,
}

/// A question and its answer, in vertices.
#[derive(Clone)]
pub(super) struct Draft {
    /// Among all the candidates of the board.
    pub number: u64,
    /// If the question is impossible, it has only the opening.
    pub tour: Vec<u32>,
    /// The length of the opening.
    pub given: usize,
    pub puzzle: Option<Box<Query>>,
}

/// A draft with its split and its fingerprint.
pub(super) type Placed = (Draft, DataSplit, u128);

pub(super) struct Placer<'a> {
    pub task: Task,
    pub splitter: Splitter,
    pub completer: Completer,
    query: &'a Query,
    wording: Wording,
}

impl Placer<'_> {
    /// `None` if its opening belongs to another split than its tour. A puzzle has one solution, so it can only go with that.
    pub fn place(&self, draft: Draft) -> Option<Placed> {
        let tour = &draft.tour;
        let is_cycle =
            tour.len() > 2 && self.completer.problem.graph.joins(tour[0], tour[tour.len() - 1]);
        let split = self.splitter.of_path(tour, is_cycle);
        if self.task == Task::Complete
            && self.splitter.of_path(&tour[..draft.given], false) != split
        {
            return None;
        }
        let fingerprint = self.fingerprint(&draft, split);
        Some((draft, split, fingerprint))
    }

    /// The same for two rows of a split that are the same.
    pub fn fingerprint(&self, draft: &Draft, split: DataSplit) -> u128 {
        let mut hasher = Xxh3::with_seed(((draft.given as u64) << 2) | split as u64);
        match &draft.puzzle {
            Some(puzzle) => hasher.update(board_text(&puzzle.board).as_bytes()),
            None => hasher.update(self.wording.board.as_bytes()),
        }
        hasher.update(&Vec::from_iter(
            draft.tour.iter().flat_map(|&vertex| (vertex as u16).to_le_bytes()),
        ));
        hasher.digest128()
    }

    fn row(
        &self,
        id: String,
        draft: &Draft,
        is_solvable: bool,
        solutions: Option<String>,
    ) -> DatasetRow {
        let own_wording = draft.puzzle.as_deref().map(Wording::new);
        let wording = own_wording.as_ref().unwrap_or(&self.wording);
        let mut tour = draft.tour.clone();
        self.completer.problem.embedding.to_squares(&mut tour);
        let opening = tour[..draft.given].to_vec();
        if !is_solvable {
            tour.clear();
        }
        DatasetRow {
            id,
            task: self.task,
            board: wording.board.clone(),
            piece: self.query.piece.to_string(),
            closed: self.query.closure == Closure::Closed,
            prompt: wording.prompt(&opening),
            answer: wording.answer(&tour),
            opening,
            tour,
            solvable: is_solvable,
            solutions,
        }
    }
}

/// One split of one board, as it fills.
struct Bin {
    quota: Quota,
    /// What it still lacks, and the number of the next row that is handed over.
    left: Quota,
    random: Random,
    /// Each with whether it is to stay solvable.
    waiting: Vec<(Draft, bool)>,
}

pub(super) struct Filling<'a, 't> {
    pub dataset: &'a Dataset,
    pub job: &'a Job<'a>,
    pub query: &'a Query,
    pub placer: Placer<'a>,
    solutions: Solutions,
    bins: [Bin; 3],
    seen: &'a mut HashSet<u128>,
    fruitless: u64,
    take: &'a mut TakeRows<'t>,
}

impl<'a, 't> Filling<'a, 't> {
    pub fn new(
        dataset: &'a Dataset,
        job: &'a Job<'a>,
        query: &'a Query,
        quotas: [Quota; 3],
        seen: &'a mut HashSet<u128>,
        take: &'a mut TakeRows<'t>,
    ) -> Result<Self> {
        let splitter = Splitter::new(&query.board, Shares(dataset.shares));
        let (completer, wording) = (Completer::new(query)?, Wording::new(query));
        let bins = DataSplit::ALL.map(|split| {
            let quota = quotas[split as usize];
            let random = Random::for_attempt(
                dataset.seed,
                quota.first_row << 2 | split as u64,
                PLACES_OF_IMPOSSIBLE,
            );
            Bin { quota, left: quota, random, waiting: Vec::new() }
        });
        let placer = Placer { task: dataset.task, splitter, completer, query, wording };
        Ok(Self {
            dataset,
            job,
            query,
            placer,
            solutions: Solutions::default(),
            bins,
            seen,
            fruitless: 0,
            take,
        })
    }

    /// Also refuses at once to look for more rows than there are.
    pub fn prepare_to_count(&mut self, sampler: &Sampler) -> Result<()> {
        let lengths = self.dataset.lengths(self.query);
        self.solutions =
            Solutions::new(self.job, self.query, &self.placer.completer, sampler, lengths.clone())?;
        let wanted: u64 = self.bins.iter().map(|bin| bin.quota.rows - bin.quota.impossible).sum();
        let rows =
            self.solutions.all_tours().map(|tours| tours.saturating_mul(lengths.count() as u64));
        match rows {
            Some(rows) if rows < wanted => Err(Error::OutOfReach(format!(
                "the {} give at most {rows} different rows, and {wanted} are asked for. Ask for fewer, or take a larger board",
                self.query
            ))),
            _ => Ok(()),
        }
    }

    pub fn is_full(&self) -> bool {
        self.bins.iter().all(|bin| bin.left.rows == 0)
    }

    pub fn offer(&mut self, placed: Option<Placed>) -> Result<()> {
        let is_wanted = |(_, split, fingerprint): &Placed| {
            self.bins[*split as usize].left.rows > 0 && !self.seen.contains(fingerprint)
        };
        let Some((draft, split, fingerprint)) = placed.filter(is_wanted) else {
            self.fruitless += 1;
            let patience =
                if self.dataset.task == Task::Puzzle { PATIENCE_FOR_PUZZLES } else { PATIENCE };
            return if self.fruitless > patience && !self.is_full() {
                Err(self.shortage())
            } else {
                Ok(())
            };
        };
        self.fruitless = 0;
        let Bin { left, random, waiting, .. } = &mut self.bins[split as usize];
        // An impossible question is made from a possible one, and takes its place. So their lengths are alike.
        let is_solvable =
            left.impossible == 0 || random.below(left.rows as usize) as u64 >= left.impossible;
        if is_solvable {
            self.seen.insert(fingerprint);
        } else {
            left.impossible -= 1;
        }
        left.rows -= 1;
        waiting.push((draft, is_solvable));
        if left.rows == 0 || waiting.len() * self.query.board.square_count() >= STEPS_PER_BATCH {
            self.hand_over(split)?;
        } else if self.dataset.task == Task::Puzzle {
            self.report();
        }
        Ok(())
    }

    fn report(&self) {
        let rows = |of: fn(&Bin) -> u64| self.bins.iter().map(of).sum::<u64>() as f64;
        self.job.report(1.0 - rows(|bin| bin.left.rows) / rows(|bin| bin.quota.rows));
    }

    pub fn shortage(&self) -> Error {
        let bins = DataSplit::ALL.into_iter().zip(&self.bins).filter(|(_, bin)| bin.left.rows > 0);
        let lacks = bins.map(|(split, Bin { quota, left, .. })| {
            format!(
                "the {split} split has {} of the {} that are asked for",
                quota.rows - left.rows,
                quota.rows
            )
        });
        Error::OutOfReach(format!(
            "the {} give too few different rows: {}. Ask for fewer, or take a larger board",
            self.query,
            Vec::from_iter(lacks).join(", and ")
        ))
    }

    fn hand_over(&mut self, split: DataSplit) -> Result<()> {
        let bin = &mut self.bins[split as usize];
        let mut drafts = std::mem::take(&mut bin.waiting);
        let first = bin.left.first_row;
        bin.left.first_row += drafts.len() as u64;
        let &mut Self { dataset, job, query, ref placer, ref solutions, .. } = self;
        let impossible =
            drafts.iter_mut().filter(|(_, is_solvable)| !is_solvable).map(|(draft, _)| draft);
        Spoiler { job, query, placer, split, seed: dataset.seed }
            .spoil_all(impossible.collect(), self.seen)?;

        let row = |(place, (draft, is_solvable)): (usize, &(Draft, bool))| {
            job.check()?;
            // The last part tells the ids of one dataset from those of another.
            let mark = placer.fingerprint(draft, split) as u32 >> 8;
            let id = format!("{split}-{}-{mark:06x}", first + place as u64);
            let count = if *is_solvable {
                solutions.of(job, &placer.completer, draft)?
            } else {
                Some("0".to_owned())
            };
            Ok(placer.row(id, draft, *is_solvable, count))
        };
        let rows =
            job.pool.install(|| drafts.par_iter().enumerate().map(row).collect::<Result<_>>())?;
        self.report();
        (self.take)(split, rows)
    }
}
