//! Where a checkpoint lets the frontier engine keep a layer.

use std::io::{Read, Write};
use std::time::Duration;

use crate::base::error::Result;

/// What such a file begins with, so that ktour never replaces another program's.
pub(crate) const LAYER_MAGIC: &[u8; 12] = b"ktour layer\n";

pub(crate) trait LayerFile: Send + Sync {
    fn name(&self) -> String;

    /// The shortest time between two saves.
    fn interval(&self) -> Duration;

    /// The time since the last save, or since the checkpoint was opened.
    fn age(&self) -> Duration;

    /// `None` if nothing is saved.
    fn open(&self) -> Result<Option<Box<dyn Read + Send>>>;

    /// Keeps the old contents unless `write` succeeds.
    fn replace(&self, write: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<()>;
}
