//! The files that a job will use, so that a clash between them is refused before any work.

use std::path::{Path, PathBuf};

use super::context::ensure;
use super::output::{regular_file, resolved};
use crate::error::Result;

/// Collects the paths of one job, and refuses any that would be written while it has another use.
#[derive(Debug, Default)]
pub struct Footprint {
    used: Vec<PathBuf>,
}

impl Footprint {
    /// A job without files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file that is only read. Add these first.
    pub fn reads(&mut self, path: &Path) {
        self.used.push(resolved(path));
    }

    /// Adds a file that is written.
    pub fn writes(&mut self, path: &Path) -> Result<()> {
        if let Some(file) = regular_file(path)? {
            ensure!(
                !self.used.contains(&file),
                "{} is also read by this command: write to another file",
                path.display()
            );
            self.used.push(file);
        }
        Ok(())
    }
}
