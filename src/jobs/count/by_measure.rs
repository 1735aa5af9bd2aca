//! Counts that keep a tally: histograms, and those of the best tours and of magic ones.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::partial::{Partial, Remainder};
use super::recorder::Recorder;
use super::table::Table;
use super::{By, Counter, Engine, Saver};
use crate::base::error::{Error, Result, invalid};
use crate::jobs::best::{TallyMethod, Unfinished, rehearsed};
use crate::model::measure::{Grouping, Question, Tally};
use crate::model::problem::Problem;
use crate::model::query::Query;
use crate::run::{Estimate, Job, Shard};

impl Counter<'_> {
    pub(super) fn is_measured(&self) -> bool {
        self.measure.is_some() || self.query.needs_tally()
    }

    pub(super) fn count_measured(
        &self,
        job: &Job,
        shard: Shard,
        savers: &mut [Box<Saver>],
    ) -> Result<Partial> {
        if let Some(state) = self.resumed.as_ref().filter(|state| state.next.is_none()) {
            return Ok(state.clone());
        }
        self.with_method(job, shard, |question, method| {
            let engine =
                method.as_ref().map_or(self.engine.unwrap_or(Engine::Search), TallyMethod::engine);
            let mut partial = Partial::new(self.query, self.by, shard, engine);
            partial.measure = self.measure;
            partial.tally = Some(Tally::default());
            let mut recorder = Recorder::new(partial, savers);
            let outcome =
                method.map_or(Ok(()), |method| self.record(job, question, &method, &mut recorder));
            if outcome.is_ok() {
                recorder.move_on(None);
            }
            recorder.save();
            outcome.map(|()| recorder.partial)
        })
    }

    fn record(
        &self,
        job: &Job,
        question: &Question,
        method: &TallyMethod,
        recorder: &mut Recorder,
    ) -> Result<()> {
        let shard = recorder.partial.shard;
        let (cut, tile) = method.cut(shard);
        recorder.partial.cut = cut as u32;
        if shard != Shard::WHOLE {
            recorder.partial.tiles.extend(tile);
        }
        if let Some(state) = &self.resumed {
            let is_same_cut = state.cut == recorder.partial.cut;
            recorder.partial = state.clone();
            if !is_same_cut {
                invalid!(
                    "the saved work was cut differently: carry on with the ktour that began it"
                );
            }
        }
        let left = recorder.partial.remainder.clone().map(|remainder| -> Result<_> {
            match remainder {
                Remainder::Measured(left) => Ok(left),
                _ => invalid!("the saved work is not that of a measure"),
            }
        });
        let start = (recorder.partial.tally.clone().unwrap_or_default(), left.transpose()?);
        let tally =
            method.tally(job, question, shard, start, &mut |tally: &Tally, left: Unfinished| {
                recorder.partial.tally = Some(tally.clone());
                recorder.leave(Remainder::Measured(left));
                recorder.save_unless_just_saved();
            })?;
        recorder.partial.tally = Some(tally);
        Ok(())
    }

    pub(super) fn estimate_measured(&self, job: &Job, shard: Shard) -> Result<Estimate> {
        let estimate = self.with_method(job, shard, |question, method| {
            let Some(method) = method else { return Ok(Estimate::of_nothing()) };
            let start = (Tally::default(), None);
            let attempt = |run: &_| {
                method.tally(&Job::new(run)?, question, shard, start, &mut |_, _| {}).map(drop)
            };
            method.estimate(job, question).map_or_else(|| rehearsed(job, attempt), Ok)
        });
        match estimate {
            Err(Error::OutOfReach(reason)) => Ok(Estimate::refused(reason)),
            estimate => estimate,
        }
    }

    /// There is no method where there is plainly no tour.
    fn with_method<T>(
        &self,
        job: &Job,
        shard: Shard,
        work: impl FnOnce(&Question, Option<TallyMethod>) -> Result<T>,
    ) -> Result<T> {
        self.measure.into_iter().try_for_each(|measure| measure.check(self.query))?;
        Table::new(self.query, self.by)?;
        // In these tables, a cycle starts on each of its squares.
        let any_start = self.query.any_start
            || (self.query.is_cyclic() && matches!(self.by, Some(By::Start | By::Ends)));
        let query = &Query { any_start, ..self.query.clone() };
        let problem = &Problem::new(query)?;
        let grouping = self.measure.map(Grouping::Value).or(self.by.map(Grouping::Table));
        let question = &Question { query, problem, grouping: grouping.unwrap_or(Grouping::None) };
        let engine = self.resumed.as_ref().map(|state| state.engine).or(self.engine);
        let may_have_tours =
            problem.obstacle().is_none() && self.disproof(job, problem, shard)?.is_none();
        let method = may_have_tours.then(|| TallyMethod::choose(job, question, engine, shard));
        work(question, method.transpose()?)
    }
}

/// The entries of a tally, by their squares if they are those of a table.
pub(super) fn entries_of(tally: &Tally, table: &Table) -> BTreeMap<Vec<u32>, BigUint> {
    let mut entries = BTreeMap::new();
    if table.by != Some(By::Ends) {
        entries.extend(table.classes.iter().flatten().map(|key| (key.clone(), BigUint::ZERO)));
    }
    let squares = &table.whole.embedding.squares;
    for (key, tours) in tally.entries().filter(|entry| !entry.0.is_empty()) {
        let square =
            |&number: &u32| table.by.and(squares.get(number as usize).copied()).unwrap_or(number);
        entries.insert(key.iter().map(square).collect(), tours.clone());
    }
    entries
}
