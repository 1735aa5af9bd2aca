//! How much memory and CPU time the system has for a job.

use std::fs::read_to_string;
use std::path::Path;

use sysinfo::System;

/// glibc reserves 64 MiB of address space for each thread that allocates, beside its stack.
const ADDRESSES_PER_THREAD: u64 = 68 << 20;

/// The least that the machine, the process's cgroups, Slurm and `ulimit` leave.
pub(crate) fn available() -> u64 {
    let in_machine = System::new().ok().map(|mut system| {
        system.refresh_memory();
        // macOS calls memory available even while other programs are using it.
        let unused = system.total_memory().saturating_sub(system.used_memory());
        system.available_memory().min(unused)
    });
    let in_cgroups = read_to_string("/proc/self/cgroup")
        .ok()
        .and_then(|groups| left_in_cgroups(Path::new("/sys/fs/cgroup"), &groups));
    // Freed memory keeps its addresses for a while, so only some of them can be counted on.
    let by_addresses = free_addresses().map(|bytes| bytes / 4 * 3);
    [in_machine, in_cgroups, granted_by_slurm(), by_addresses]
        .into_iter()
        .flatten()
        .min()
        .unwrap_or(u64::MAX)
}

/// The most threads whose reservations take no more than a third of what `ulimit -v` leaves.
pub(crate) fn threads_within_addresses() -> u64 {
    free_addresses().map_or(u64::MAX, |bytes| bytes / 3 / ADDRESSES_PER_THREAD)
}

/// The number after `name` in a line of a file such as `/proc/self/status`.
fn field(text: &str, name: &str) -> Option<u64> {
    let rest = text
        .lines()
        .find_map(|line| line.strip_prefix(name).filter(|rest| rest.starts_with([' ', '\t'])))?;
    rest.split_whitespace().next()?.parse().ok()
}

/// What `ulimit -v` and `ulimit -d` leave, if either is set.
fn free_addresses() -> Option<u64> {
    let limits = read_to_string("/proc/self/limits").ok()?;
    let left = |(limit, used): (&str, &str)| {
        let limit = field(&limits, limit)?;
        Some(limit.saturating_sub(field(&read_to_string("/proc/self/status").ok()?, used)? << 10))
    };
    [("Max address space", "VmSize:"), ("Max data size", "VmData:")]
        .into_iter()
        .filter_map(left)
        .min()
}

/// Slurm gives sizes in MiB, and 0 for all of a node's memory.
fn granted_by_slurm() -> Option<u64> {
    let variable = |name| std::env::var(name).ok()?.parse::<u64>().ok().filter(|&value| value > 0);
    let cpus =
        || variable("SLURM_CPUS_PER_TASK").or_else(|| variable("SLURM_CPUS_ON_NODE")).unwrap_or(1);
    let mebibytes = variable("SLURM_MEM_PER_NODE")
        .or_else(|| Some(variable("SLURM_MEM_PER_CPU")?.saturating_mul(cpus())))?;
    Some(mebibytes.saturating_mul(1 << 20))
}

/// A limit may be on any group above the process's own, and is then shared with all below it.
fn left_in_cgroups(root: &Path, groups: &str) -> Option<u64> {
    let left_in = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, [limit, used, prefix]) = match controllers {
            "" => (root.to_owned(), ["memory.max", "memory.current", ""]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_"])
            }
            _ => return None,
        };
        let left = |group: &Path| {
            let read = |name| read_to_string(root.join(group).join(name)).ok();
            let number = |name| read(name)?.trim().parse::<u64>().ok();
            // Past `memory.high` the kernel slows a process to a crawl.
            let limit = [limit, "memory.high"].into_iter().filter_map(number).min()?;
            let details = read("memory.stat").unwrap_or_default();
            // The kernel gives the cache of files back when it must.
            let cache = ["active_file", "inactive_file"]
                .into_iter()
                .filter_map(|name| field(&details, &format!("{prefix}{name}")));
            Some(limit.saturating_sub(number(used)?.saturating_sub(cache.sum())))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(left).min()
    };
    groups.lines().filter_map(left_in).min()
}

/// The number of cores' worth of time to which the process's cgroups hold it, if any does.
#[cfg(feature = "cli")]
pub(crate) fn cpu_quota() -> Option<f64> {
    quota_in_cgroups(Path::new("/sys/fs/cgroup"), &read_to_string("/proc/self/cgroup").ok()?)
}

#[cfg(feature = "cli")]
fn quota_in_cgroups(root: &Path, groups: &str) -> Option<f64> {
    let quota_in = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, files) = match controllers {
            "" => (root.to_owned(), &["cpu.max"][..]),
            _ if controllers.split(',').any(|name| name == "cpu") => {
                (root.join("cpu"), &["cpu.cfs_quota_us", "cpu.cfs_period_us"][..])
            }
            _ => return None,
        };
        // Either way there is a time and then its period. No limit is `max` or -1.
        let quota = |group: &Path| {
            let texts = files.iter().map(|name| read_to_string(root.join(group).join(name)).ok());
            let text = texts.collect::<Option<String>>()?;
            let mut numbers = text.split_whitespace().map(|word| word.parse::<u32>().ok());
            Some(f64::from(numbers.next()??) / f64::from(numbers.next()??))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(quota).reduce(f64::min)
    };
    groups.lines().filter_map(quota_in).reduce(f64::min)
}

/// Has the allocator hand freed memory back. glibc would keep it, where no large table can use it.
pub(crate) fn return_freed() {
    // SAFETY: it takes no pointer, and touches only memory that is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    let _ = unsafe { libc::malloc_trim(0) };
}

/// Has the allocator return at once what is large beside a cap. Left alone, glibc learns to keep up to
/// 64 MiB for each thread, which [`return_freed`] does not reach.
pub(crate) fn hold_back_little_of(_cap: usize) {
    // SAFETY: it takes no pointer, and changes only where later allocations are put.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    if _cap < 2 << 30 {
        let large = (_cap / 128).max(1 << 20) as libc::c_int;
        unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, large) };
        unsafe { libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * large) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(feature = "cli")]
    fn the_tightest_quota_above_a_process_holds() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(root.path().join(name), text).unwrap();
        for folder in ["job/task", "cpu/old"] {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        write("job/cpu.max", "150000 100000\n");
        write("job/task/cpu.max", "max 100000\n");
        write("cpu/old/cpu.cfs_quota_us", "50000\n");
        write("cpu/old/cpu.cfs_period_us", "100000\n");
        assert_eq!(quota_in_cgroups(root.path(), "0::/job/task\n"), Some(1.5));
        assert_eq!(quota_in_cgroups(root.path(), "3:cpu,cpuacct:/old\n"), Some(0.5));
        assert_eq!(quota_in_cgroups(root.path(), "0::/other\n"), None);
    }

    #[test]
    fn what_siblings_use_of_a_shared_limit_is_not_free() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(root.path().join(name), text).unwrap();
        std::fs::create_dir_all(root.path().join("job/task")).unwrap();
        write("job/memory.max", "1000\n");
        write("job/memory.current", "900\n");
        write("job/memory.stat", "anon 700\ninactive_file 150\nactive_file 50\n");
        write("job/task/memory.max", "max\n");
        write("job/task/memory.current", "10\n");
        assert_eq!(left_in_cgroups(root.path(), "0::/job/task\n"), Some(300));
        assert_eq!(left_in_cgroups(root.path(), "3:cpu:/job\n0::/other\n"), None);
        write("job/task/memory.high", "110\n");
        assert_eq!(left_in_cgroups(root.path(), "0::/job/task\n"), Some(100));
    }
}
