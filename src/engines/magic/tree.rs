//! The search tree under either set of rules: its top, which is cut into subtrees, and its size.

use super::classes::Classes;
use super::survey::Survey;
use crate::base::error::Result;
use crate::run::Job;

/// One thread's function from a prefix to the paths through all the squares that begin with it. They
/// include every representative, and may include paths that are no tours of the query.
pub(super) type Searcher<'a> = Box<dyn FnMut(&[u32]) -> Result<Vec<Vec<u32>>> + 'a>;
pub(super) type MagicPrefixes<'a> = Box<dyn Iterator<Item = Result<Vec<u32>>> + Send + 'a>;

/// A way to number the squares from 1 up, and to give up early.
pub(super) trait MagicRules: Sync {
    type Position: Send;

    /// The empty board, of which only `start` can take the first number.
    fn before(&self, start: u32) -> Self::Position;

    /// The vertices that can take the next number, in ascending order.
    fn candidates(&self, position: &Self::Position) -> Vec<u32>;

    /// Puts `number` on a candidate. `None` if no representative can come of it.
    fn step(&self, position: &Self::Position, number: usize, vertex: u32)
    -> Option<Self::Position>;

    fn searcher<'a>(&'a self, job: &'a Job) -> Searcher<'a>;

    fn seconds_per_move(&self) -> f64;

    /// The position after a prefix that the rules have let through.
    fn after(&self, prefix: &[u32]) -> Self::Position {
        let step = |position, (number, &vertex)| self.step(&position, number, vertex);
        let position = (1..).zip(prefix).try_fold(self.before(prefix[0]), step);
        position.expect("the prefix came from these rules")
    }
}

/// A position, with the symmetries that leave its prefix in place. That of the root is `None`.
pub(super) struct MagicNode<P> {
    position: Option<P>,
    fixing: u8,
}

pub(super) struct TreeOf<R> {
    pub rules: R,
    pub classes: Classes,
    pub steps: usize,
}

impl<R: MagicRules> TreeOf<R> {
    pub const ROOT: MagicNode<R::Position> = MagicNode { position: None, fixing: u8::MAX };

    pub fn branches(&self, node: &MagicNode<R::Position>) -> Vec<u32> {
        let every = || Vec::from_iter(0..self.steps as u32);
        let mut branches =
            node.position.as_ref().map_or_else(every, |it| self.rules.candidates(it));
        branches.retain(|&vertex| self.classes.still_fixing(node.fixing, vertex).is_some());
        branches
    }

    pub fn child(
        &self,
        node: &MagicNode<R::Position>,
        number: usize,
        vertex: u32,
    ) -> Option<MagicNode<R::Position>> {
        let position = match &node.position {
            Some(position) => self.rules.step(position, number, vertex)?,
            None => {
                let empty = self.rules.before(vertex);
                self.rules.candidates(&empty).first()?;
                self.rules.step(&empty, number, vertex)?
            }
        };
        let fixing = self.classes.still_fixing(node.fixing, vertex)?;
        Some(MagicNode { position: Some(position), fixing })
    }
}

/// What a search needs of a tree, whatever its rules.
pub(super) trait MagicTree: Sync {
    fn classes(&self) -> &Classes;

    fn survey(&self, job: &Job) -> Result<Survey>;

    /// In list order from the place `from` on, the prefixes of `depth` steps, less those that begin with
    /// one that `keeps` turns down. They are longer where `from` lies within one.
    fn prefixes<'a>(
        &'a self,
        job: &'a Job,
        depth: usize,
        from: &'a [u32],
        keeps: &'a (dyn Fn(&[u32]) -> bool + Sync),
    ) -> MagicPrefixes<'a>;

    fn searcher<'a>(&'a self, job: &'a Job) -> Searcher<'a>;

    fn seconds_per_move(&self) -> f64;
}

impl<R: MagicRules> MagicTree for TreeOf<R> {
    fn classes(&self) -> &Classes {
        &self.classes
    }

    fn survey(&self, job: &Job) -> Result<Survey> {
        Survey::of(job, self)
    }

    fn prefixes<'a>(
        &'a self,
        job: &'a Job,
        depth: usize,
        from: &'a [u32],
        keeps: &'a (dyn Fn(&[u32]) -> bool + Sync),
    ) -> MagicPrefixes<'a> {
        let mut stack = vec![(Self::ROOT, self.branches(&Self::ROOT).into_iter())];
        let mut prefix = Vec::new();
        Box::new(std::iter::from_fn(move || {
            loop {
                let number = stack.len();
                let (node, branches) = stack.last_mut()?;
                let Some(vertex) = branches.next() else {
                    stack.pop();
                    continue;
                };
                prefix.truncate(number - 1);
                prefix.push(vertex);
                let is_behind = prefix[..] < *from;
                if (is_behind && !from.starts_with(&prefix)) || !keeps(&prefix) {
                    continue;
                }
                match (job.check(), self.child(node, number, vertex)) {
                    (Err(stop), _) => return Some(Err(stop)),
                    (_, None) => {}
                    _ if number >= depth && !is_behind => return Some(Ok(prefix.clone())),
                    (_, Some(child)) => {
                        let branches = self.branches(&child).into_iter();
                        stack.push((child, branches));
                    }
                }
            }
        }))
    }

    fn searcher<'a>(&'a self, job: &'a Job) -> Searcher<'a> {
        self.rules.searcher(job)
    }

    fn seconds_per_move(&self) -> f64 {
        self.rules.seconds_per_move()
    }
}
