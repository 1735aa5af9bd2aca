//! Asks for huge pages behind a large table that is read at random.
//!
//! With 4 KiB pages nearly every such read also misses the cache of address translations. Many Linux
//! systems give 2 MiB pages only to those who ask. Elsewhere this is an ordinary allocation.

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

#[cfg(target_os = "linux")]
fn advise<T>(table: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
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
