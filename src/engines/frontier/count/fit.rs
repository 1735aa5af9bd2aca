//! Decides how a count is made to fit: in memory, with scratch files, in slices, or with both.

use std::path::Path;

use crate::engines::frontier::failure::{Failure, Result};
use crate::engines::frontier::store::scratch;
use crate::run::memory::in_mebibytes;

/// Cut any finer, slices would mostly repeat each other's work.
const MOST_SLICES: f64 = 16.0;
/// A slice is cut into so many pieces at a time, at most.
const MOST_PIECES: usize = 64;
/// A piece is up to this much wider than its even share, in the layers beside the cut.
const SPARE_PIECES: f64 = 1.3;
/// A cut thins only the layers near it, so it does nothing once all together are so many of the widest.
const WIDTHS_THAT_CUT_AT_ALL: f64 = 40.0;
/// What is left for layers beside the blocks that are being worked on.
const RESIDENT_SHARE: f64 = 0.6;
/// A scratch file is freed only with its last block, so the files of two layers overlap.
const DISK_PER_BYTE: f64 = 1.5;

/// What there is to hold layers.
#[derive(Clone, Copy)]
pub(super) struct Room<'a> {
    pub memory: f64,
    /// The scratch folder, and the bytes that are free there.
    pub disk: Option<(&'a Path, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fit {
    pub pieces: usize,
    /// For each piece.
    pub disk_bytes: f64,
}

impl<'a> Room<'a> {
    pub fn new(memory: f64, scratch: Option<&'a Path>) -> Self {
        Self { memory, disk: scratch.map(|folder| (folder, scratch::free_bytes(folder, memory))) }
    }

    /// The plan for layers of so many bytes at their peak, which together are `widths` of the widest.
    pub fn fit(self, bytes: f64, widths: f64) -> Result<Fit> {
        let pieces_within =
            |room: f64| ((SPARE_PIECES * bytes / room).ceil() as usize).min(MOST_PIECES);
        let needed_disk = if bytes > self.memory { self.disk } else { None };
        let Some((folder, free)) = needed_disk else {
            // On a long board a piece is no smaller than the whole, so the only way to know is to try.
            let is_cut = bytes > self.memory && widths < WIDTHS_THAT_CUT_AT_ALL;
            return Ok(Fit {
                pieces: if is_cut { pieces_within(self.memory) } else { 1 },
                disk_bytes: 0.0,
            });
        };
        let needed = DISK_PER_BYTE * (bytes - RESIDENT_SHARE * self.memory);
        let pieces = pieces_within(RESIDENT_SHARE * self.memory + free / DISK_PER_BYTE);
        // A folder that is itself in memory may have no room at all, and slices then serve.
        if needed <= free {
            Ok(Fit { pieces: 1, disk_bytes: needed })
        } else if widths < WIDTHS_THAT_CUT_AT_ALL && pieces as f64 <= MOST_SLICES {
            Ok(Fit { pieces, disk_bytes: free })
        } else {
            Err(Failure::OutOfDisk(format!(
                "the layers need about {} in the scratch folder {}, which has {} free. Give a larger one, or more `memory`",
                in_mebibytes(needed),
                folder.display(),
                in_mebibytes(free)
            )))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_comes_first_then_disk_then_slices_and_too_little_disk_is_refused() {
        let fit = |bytes, widths, free: Option<f64>| {
            let fit = Room { memory: 100.0, disk: free.map(|free| (Path::new("s"), free)) }
                .fit(bytes, widths);
            fit.ok().map(|fit| (fit.pieces, fit.disk_bytes > 0.0))
        };
        assert_eq!(fit(90.0, 10.0, Some(1e6)), Some((1, false)));
        assert_eq!(fit(400.0, 10.0, Some(1e6)), Some((1, true)));
        assert_eq!(fit(400.0, 10.0, None), Some((6, false)));
        assert_eq!(fit(400.0, 10.0, Some(150.0)), Some((4, true)));
        assert_eq!(fit(400.0, 50.0, Some(150.0)), None);
        assert_eq!(fit(1e5, 10.0, Some(150.0)), None);
    }
}
