//! An output of results that are finished one by one, and so are worth keeping however the command ends.

use std::io::{BufWriter, Write};
use std::sync::{Arc, Mutex};

use ktour::{Error, Output};

use super::console::counted;
use crate::run::locked;

type Shared = Arc<Mutex<Option<OpenResults>>>;

/// The file that the command is writing. A job that does not heed a stop is ended from another thread, which
/// must be able to save it.
static OPEN_FILE: Mutex<Option<Shared>> = Mutex::new(None);

struct OpenResults {
    output: BufWriter<Output>,
    /// What one result is, and how many are written.
    noun: &'static str,
    results: usize,
    may_take_new_name: bool,
    /// How many the whole job has, if that is known.
    total: Option<usize>,
}

pub struct Results {
    shared: Shared,
    pub is_terminal: bool,
}

impl Results {
    /// After a stop, those that are finished are kept beside the file that was asked for.
    pub fn new(output: Output, noun: &'static str) -> Self {
        let is_file = output.path().is_some();
        let is_terminal = output.is_terminal();
        let unfinished = OpenResults {
            output: BufWriter::new(output),
            noun,
            results: 0,
            may_take_new_name: false,
            total: None,
        };
        let shared = Arc::new(Mutex::new(Some(unfinished)));
        if is_file {
            *locked(&OPEN_FILE) = Some(Arc::clone(&shared));
        }
        Self { shared, is_terminal }
    }

    /// After a stop, they go into the file itself, unless an older one is there.
    pub fn even_under_its_name(self) -> Self {
        if let Some(unfinished) = &mut *locked(&self.shared) {
            unfinished.may_take_new_name = true;
        }
        self
    }

    pub fn expect(&self, total: usize) {
        if let Some(unfinished) = &mut *locked(&self.shared) {
            unfinished.total = Some(total);
        }
    }

    /// Takes the text of so many `results`, and may hold it back until the next flush.
    pub fn push(&self, text: impl AsRef<[u8]>, results: usize) -> Result<(), Error> {
        let mut shared = locked(&self.shared);
        let unfinished = shared.as_mut().ok_or(Error::Cancelled)?;
        unfinished.output.write_all(text.as_ref())?;
        unfinished.results += results;
        Ok(())
    }

    pub fn flush(&self) -> Result<(), Error> {
        Ok(locked(&self.shared).as_mut().map_or(Ok(()), |unfinished| unfinished.output.flush())?)
    }

    /// The output, to be committed now that it has all the results.
    pub fn finish(self) -> Result<Output, Error> {
        self.flush()?;
        let unfinished = locked(&self.shared).take().ok_or(Error::Cancelled)?;
        Ok(unfinished.output.into_parts().0)
    }
}

/// Saves the results of a command that has failed or been stopped, and says where they are.
pub fn keep_finished() -> Option<String> {
    let shared = locked(&OPEN_FILE).take()?;
    let OpenResults { output, noun, results, may_take_new_name, total } = locked(&shared).take()?;
    if results == 0 {
        return None;
    }
    let output = output.into_inner().ok()?;
    let path = output.path()?.to_owned();
    let kept = match may_take_new_name && !path.exists() {
        true => output.commit().map(|()| Some(path)),
        false => output.keep_unfinished(),
    };
    let finished = total
        .map_or(counted(results, noun), |total| format!("{results} of {}", counted(total, noun)));
    Some(match kept {
        Ok(path) => format!("{} has the first {finished}", path?.display()),
        Err(error) => format!("The first {finished} could not be kept: {error}"),
    })
}
