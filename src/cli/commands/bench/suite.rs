//! The jobs that a benchmark runs, and how each one's answer is checked.

use anyhow::Result;
use clap::ValueEnum;
use ktour::{Board, Closure, Query, Workload};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum WorkloadKind {
    Search,
    Frontier,
    List,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Size {
    Small,
    Medium,
    Large,
}

pub struct BenchTask {
    /// Such as `search-small-v1`. Results compare only under one name.
    pub name: String,
    pub workload: Workload,
    pub query: Query,
}

impl BenchTask {
    pub fn new(kind: WorkloadKind, size: Size) -> Result<Self> {
        let (rows, columns, closure) = match (kind, size) {
            (WorkloadKind::Search, Size::Small) => (5, 10, Closure::Closed),
            (WorkloadKind::Search, Size::Medium) => (6, 8, Closure::Closed),
            (WorkloadKind::Search, Size::Large) => (5, 10, Closure::Any),
            (WorkloadKind::Frontier, Size::Small) => (7, 8, Closure::Closed),
            (WorkloadKind::Frontier, Size::Medium) => (7, 8, Closure::Any),
            (WorkloadKind::Frontier, Size::Large) => (8, 10, Closure::Closed),
            (WorkloadKind::List, Size::Small) => (6, 6, Closure::Any),
            (WorkloadKind::List, Size::Medium) => (5, 8, Closure::Any),
            (WorkloadKind::List, Size::Large) => (6, 7, Closure::Any),
        };
        // A version is raised by any change to the boards above, or to the nodes or states that they take.
        let (workload, version) = match kind {
            WorkloadKind::Search => (Workload::Search, 1),
            WorkloadKind::Frontier => (Workload::Frontier, 1),
            WorkloadKind::List => (Workload::List, 1),
        };
        let name = format!("{}-{}-v{version}", name_of(&kind), name_of(&size));
        Ok(Self {
            name,
            workload,
            query: Query::new(Board::new(rows, columns)?).with_closure(closure),
        })
    }

    pub fn unit(&self) -> &'static str {
        if self.workload == Workload::Frontier { "states" } else { "nodes" }
    }
}

fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map_or_else(String::new, |value| value.get_name().to_owned())
}

#[cfg(test)]
mod tests {
    use ktour::{Benchmark, Run};

    use super::*;

    /// If this fails, raise that workload's version and add its new lines. Old lines never change.
    #[test]
    fn each_workload_does_the_work_of_its_version() {
        let recorded = include_str!("../../../../tests/data/workloads.txt");
        let run = Run::new();
        let mut unknown = String::new();
        for &kind in WorkloadKind::value_variants() {
            for &size in Size::value_variants() {
                let task = BenchTask::new(kind, size).unwrap();
                let benchmark = Benchmark::new(task.workload, &task.query, &run).unwrap();
                let line = format!("{} {:016x}\n", task.name, benchmark.fingerprint(&run).unwrap());
                let is_named = |known: &&str| known.split(' ').next() == Some(&task.name);
                if recorded.split_inclusive('\n').find(is_named) != Some(&line) {
                    unknown += &line;
                }
            }
        }
        assert!(unknown.is_empty(), "these are not as recorded:\n{unknown}");
    }
}
