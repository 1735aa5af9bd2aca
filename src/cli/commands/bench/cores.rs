//! The cores that the process may use, and holding a thread to one of them.

use std::io;

/// The system's numbers of those in the process's affinity, if it tells.
pub fn allowed() -> Option<Vec<usize>> {
    cfg_select! {
        target_os = "linux" => {
            let set = rustix::thread::sched_getaffinity(None).ok()?;
            Some((0..rustix::thread::CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect())
        }
        _ => None,
    }
}

/// Holds this thread to a core.
pub fn pin(_core: usize) -> io::Result<()> {
    cfg_select! {
        target_os = "linux" => {
            let mut set = rustix::thread::CpuSet::new();
            set.set(_core);
            Ok(rustix::thread::sched_setaffinity(None, &set)?)
        }
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// The core that this thread is on, in words.
pub fn current() -> String {
    cfg_select! {
        target_os = "linux" => format!("core {}", rustix::thread::sched_getcpu()),
        _ => "a core that this system does not name".to_owned(),
    }
}

/// Ascending numbers as `taskset` writes them, such as `0-3,8`.
pub fn in_ranges(cores: &[usize]) -> String {
    let ranges = cores.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(ranges).join(",")
}
