//! The file beside a checkpoint that holds a layer of the frontier engine.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::base::error::Result;
use crate::formats::files::context::{Context, ensure};
use crate::formats::files::output::Output;
use crate::run::{LAYER_MAGIC, LayerFile, locked};

pub(super) struct LayerBeside {
    path: PathBuf,
    pub interval: Duration,
    opened: Instant,
    last_save: Mutex<Option<Instant>>,
}

pub(super) fn layer_path(checkpoint: &Path) -> PathBuf {
    checkpoint.with_added_extension("layer")
}

impl LayerBeside {
    pub fn new(checkpoint: &Path, interval: Duration) -> Self {
        Self {
            path: layer_path(checkpoint),
            interval,
            opened: Instant::now(),
            last_save: Mutex::default(),
        }
    }

    pub fn last_save(&self) -> Option<Instant> {
        *locked(&self.last_save)
    }

    /// Removes the file once its counts are over, if ktour made it.
    pub fn remove(&self) {
        if self.is_own() {
            let _ = std::fs::remove_file(&self.path);
        }
    }

    fn is_own(&self) -> bool {
        let mut magic = [0; LAYER_MAGIC.len()];
        File::open(&self.path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && magic == *LAYER_MAGIC
    }
}

impl LayerFile for LayerBeside {
    fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn interval(&self) -> Duration {
        self.interval
    }

    fn age(&self) -> Duration {
        self.last_save().unwrap_or(self.opened).elapsed()
    }

    fn open(&self) -> Result<Option<Box<dyn Read + Send>>> {
        match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            file => Ok(Some(Box::new(BufReader::new(
                file.context(|| format!("cannot read {}", self.name()))?,
            )))),
        }
    }

    fn replace(&self, write: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<()> {
        ensure!(
            self.is_own() || !self.path.exists(),
            "{} is not ktour's, and is in the way of the checkpoint",
            self.name()
        );
        let mut output = Output::create(&self.path)?;
        write(&mut output).and_then(|()| output.commit())?;
        *locked(&self.last_save) = Some(Instant::now());
        Ok(())
    }
}
