//! Asks for huge pages behind a large table that is read at random.
//!
//! With 4 KiB pages nearly every such read also misses the cache of address translations. Many Linux
//! systems give 2 MiB pages only to those who ask. Elsewhere this is an ordinary allocation.

use rayon::prelude::*;

const HUGE_PAGE: usize = 2 << 20;

/// An empty vector with room for so many items.
pub(crate) fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut table = Vec::with_capacity(capacity);
    advise(table.spare_capacity_mut());
    table
}

/// A vector of zeros, whose memory is not touched until it is written.
pub(crate) fn zeroed<T: Clone + Default>(len: usize) -> Vec<T> {
    let mut table = vec![T::default(); len];
    advise(&mut table);
    table
}

/// Zeros that are about to be overwritten. Most of the time goes on touching fresh memory, which all the
/// threads do here, where the allocator would often do it on one.
pub(crate) fn touched<T: Copy + Default + Send>(len: usize) -> Vec<T> {
    let mut table = with_capacity(len);
    table.par_extend(
        rayon::iter::repeat_n(T::default(), len).with_min_len(HUGE_PAGE / size_of::<T>()),
    );
    table
}

pub(crate) fn concat<T: Copy + Default + Send + Sync>(runs: &[impl AsRef<[T]>]) -> Vec<T> {
    let mut table = touched(runs.iter().map(|run| run.as_ref().len()).sum());
    let mut rest = &mut table[..];
    let copies = runs
        .iter()
        .map(AsRef::as_ref)
        .filter_map(|run| Some((rest.split_off_mut(..run.len())?, run)));
    Vec::from_iter(copies)
        .into_par_iter()
        .with_min_len(8)
        .for_each(|(place, run)| place.copy_from_slice(run));
    table
}

#[cfg(target_os = "linux")]
fn advise<T>(table: &mut [T]) {
    let start = table.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let bytes = size_of_val(table).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies within `table`, and this advice changes no contents. If it is
        // refused, the pages stay small.
        #[expect(unsafe_code)]
        let _ = unsafe {
            libc::madvise(start.wrapping_add(skipped).cast(), bytes, libc::MADV_HUGEPAGE)
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise<T>(_: &mut [T]) {}
