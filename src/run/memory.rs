//! How much memory a job may use.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// What the program, its stacks and its small allocations take, whatever the job.
const OVERHEAD: u64 = 8 << 20;

/// The bytes left for tables under `cap`, or under most of what is free if there is none.
pub(super) fn for_tables(cap: Option<u64>) -> u64 {
    let available = available() / 10 * 9;
    let cap = cap.unwrap_or(u64::MAX).min(available);
    // A tenth is left for what the allocator holds back. A cap below what the bare program needs
    // cannot be kept, so it is taken to be meant for the tables.
    (cap - OVERHEAD.min(cap / 2)) / 10 * 9
}

fn available() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let in_cgroup = sysinfo::get_current_pid().ok().and_then(|pid| {
        let bare = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, bare);
        let limits = system.process(pid)?.cgroup_limits()?;
        // The group's own "free" leaves out its file cache, which the kernel would give back.
        Some(limits.total_memory.saturating_sub(limits.rss))
    });
    system.available_memory().min(in_cgroup.unwrap_or(u64::MAX))
}

pub(crate) fn in_mebibytes(bytes: f64) -> String {
    match bytes / f64::from(1 << 20) {
        mebibytes if mebibytes < 10.0 => format!("{mebibytes:.2} MiB"),
        mebibytes if mebibytes < 4096.0 => format!("{mebibytes:.0} MiB"),
        mebibytes => format!("{:.0} GiB", mebibytes / 1024.0),
    }
}
