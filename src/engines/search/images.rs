//! Lists a subtree without searching it, if a symmetry carries an earlier subtree onto it.
//!
//! A subtree that finds no recording is searched. So the list is the same whichever thread gets
//! where first, wherever its range begins, and however little memory there is.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::recording::{Recording, Renaming};
use super::{List, Sink};
use crate::base::error::Result;
use crate::model::problem::Problem;
use crate::model::query::Equivalence;
use crate::run::memory::Claim;
use crate::run::{Job, locked};

const MOST_BYTES: usize = 64 << 20;
/// For its prefix, its place in the table and the allocator's own needs.
const BYTES_PER_SUBTREE: usize = 200;

/// A subtree's recording, with the symmetry that carries its prefix onto the least of its images.
type Original = (Arc<Recording>, usize);

/// The subtrees that were searched, shared by all threads.
pub(crate) struct Images {
    /// The identity is first.
    symmetries: Vec<Vec<u32>>,
    /// A guess at the memory that the recordings will take.
    pub bytes: f64,
    /// The most that one thread holds while it records.
    bytes_per_thread: usize,
    store: Mutex<ImageStore>,
    _claim: Claim,
}

struct ImageStore {
    /// By the least image of the prefix.
    originals: HashMap<Vec<u32>, Original>,
    spare_bytes: usize,
}

impl Images {
    /// For a list of about so many tours in so many subtrees. There is none if the list has no
    /// symmetry, or if too few of its tours could be kept.
    pub(super) fn new(job: &Job, problem: &Problem, tours: f64, subtrees: f64) -> Option<Self> {
        // Any other list has only some of the images of a tour, or is not found in this tree.
        let has_every_image =
            problem.equivalence == Equivalence::Directed && problem.wanted_symmetries.is_none();
        if !has_every_image || u8::try_from(problem.len()).is_err() {
            return None;
        }
        let mut symmetries = problem.symmetries();
        symmetries.retain(|image| !problem.is_cyclic() || image[0] == 0);

        let claim = job.memory.grant(MOST_BYTES, 8);
        let spare_bytes = claim.bytes();
        let all_bytes = tours * (problem.len() + Recording::BYTES_PER_TOUR) as f64
            + subtrees * BYTES_PER_SUBTREE as f64;
        let bytes = all_bytes / symmetries.len() as f64;
        // The number of tours is a rough guess, and half of the recordings are still worth having.
        (symmetries.len() > 1 && bytes <= 2.0 * spare_bytes as f64).then(|| Self {
            symmetries,
            bytes: bytes.min(spare_bytes as f64),
            bytes_per_thread: spare_bytes / 4 / job.threads(),
            store: Mutex::new(ImageStore { originals: HashMap::new(), spare_bytes }),
            _claim: claim,
        })
    }

    /// About how much of the whole tree is still searched.
    pub(super) fn searched_share(&self) -> f64 {
        1.0 / self.symmetries.len() as f64
    }

    /// One symmetry, and then the inverse of another.
    fn renaming(&self, there: usize, back: usize) -> Renaming {
        let (mut inverse, mut renaming): (Renaming, Renaming) = ([0; _], [0; _]);
        for (vertex, &image) in (0..).zip(&self.symmetries[back]) {
            inverse[image as usize] = vertex;
        }
        for (name, &image) in renaming.iter_mut().zip(&self.symmetries[there]) {
            *name = inverse[image as usize];
        }
        renaming
    }
}

/// A lister that asks `searcher` only for the subtrees that it cannot rename.
pub(super) struct Renamer<'a> {
    pub images: &'a Images,
    pub searcher: Box<dyn List + 'a>,
}

impl List for Renamer<'_> {
    fn list(&mut self, prefix: &[u32], sink: &mut dyn Sink) -> Result<u64> {
        let images = self.images;
        let searcher = &mut self.searcher;
        let image = |symmetry: usize| {
            prefix.iter().map(move |&vertex| images.symmetries[symmetry][vertex as usize])
        };
        let symmetries = 0..images.symmetries.len();
        let to_least = symmetries.clone().min_by(|&a, &b| image(a).cmp(image(b))).unwrap_or(0);
        let least: Vec<u32> = image(to_least).collect();

        let (original, spare_bytes) = {
            let store = locked(&images.store);
            (store.originals.get(&least).cloned(), store.spare_bytes)
        };
        if let Some((recording, from_original)) = original {
            return recording
                .replay(prefix, &images.renaming(from_original, to_least), sink)
                .map(|()| 0);
        }
        let steps = images.symmetries[0].len() - prefix.len();
        let comes_again = symmetries.into_iter().any(|symmetry| image(symmetry).gt(image(0)));
        if !comes_again || steps == 0 || spare_bytes == 0 {
            return searcher.list(prefix, sink);
        }

        let most_tours = images.bytes_per_thread / (steps + Recording::BYTES_PER_TOUR);
        let room = most_tours.min(Recording::MOST_TOURS) * steps;
        let mut keeper = EndingKeeper { sink, steps, room, endings: Some(Vec::new()) };
        let nodes = searcher.list(prefix, &mut keeper)?;
        if let Some(endings) = keeper.endings {
            let recording = Arc::new(Recording::new(&endings, steps));
            locked(&images.store).keep(least, (recording, to_least));
        }
        Ok(nodes)
    }
}

impl ImageStore {
    fn keep(&mut self, least: Vec<u32>, original: Original) {
        let bytes = original.0.bytes() + BYTES_PER_SUBTREE;
        if bytes <= self.spare_bytes {
            self.originals.insert(least, original);
        }
        self.spare_bytes = self.spare_bytes.saturating_sub(bytes);
    }
}

/// Passes tours on and keeps their last `steps`, unless those come to more than `room` in all.
struct EndingKeeper<'a> {
    sink: &'a mut dyn Sink,
    steps: usize,
    room: usize,
    endings: Option<Vec<u8>>,
}

impl Sink for EndingKeeper<'_> {
    fn tour(&mut self, vertices: &[u32]) -> Result<()> {
        let ending = &vertices[vertices.len() - self.steps..];
        match &mut self.endings {
            Some(endings) if endings.len() < self.room => {
                endings.extend(ending.iter().map(|&vertex| vertex as u8));
            }
            _ => self.endings = None,
        }
        self.sink.tour(vertices)
    }

    fn pause(&mut self) -> Result<()> {
        self.sink.pause()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::search::{Purpose, SearchPlan, Split, TourRange};
    use crate::{Query, Run};

    /// The subtrees of a range of 5x5 at depth 4, and how many of them had to be searched.
    fn subtrees_and_searches(range: TourRange, memory: u64) -> (usize, usize) {
        let run = Run::new().threads(1).memory(memory);
        let job = Job::new(&run).unwrap();
        let problem = Problem::new(&Query::new("5x5".parse().unwrap())).unwrap();
        let plan = SearchPlan::new(&problem, Purpose::List).unwrap();
        let images = Images::new(&job, &problem, 0.0, 0.0).unwrap();
        let mut plain = plan.lister(&job, None);
        let mut renamer = Renamer { images: &images, searcher: plan.lister(&job, None) };
        let mut subtrees = 0;
        let mut searches = 0;
        for prefix in plan.search().prefixes(&job, range, Split::Depth(4), None) {
            let prefix = prefix.unwrap();
            let mut expected = Vec::new();
            let mut listed = Vec::new();
            plain.list(&prefix, &mut expected).unwrap();
            let nodes = renamer.list(&prefix, &mut listed).unwrap();
            assert_eq!(listed, expected, "{prefix:?}");
            subtrees += 1;
            searches += usize::from(nodes > 0);
        }
        (subtrees, searches)
    }

    #[test]
    fn one_subtree_of_each_class_is_searched() {
        let (subtrees, searches) = subtrees_and_searches(TourRange::whole(), 1 << 30);
        assert_eq!(subtrees, 8 * searches);
    }

    #[test]
    fn a_range_that_lacks_the_first_of_a_class_records_another() {
        let range = TourRange { from: vec![12], ..TourRange::whole() };
        let (subtrees, searches) = subtrees_and_searches(range, 1 << 30);
        assert!(2 * searches < subtrees, "{searches} of {subtrees}");
    }

    #[test]
    fn what_does_not_fit_is_searched_again() {
        let (subtrees, searches) = subtrees_and_searches(TourRange::whole(), 1 << 16);
        assert!(subtrees / 8 < searches && searches < subtrees, "{searches} of {subtrees}");
    }
}
