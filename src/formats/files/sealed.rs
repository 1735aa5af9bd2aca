//! The JSON envelope of checkpoints and shard results: a kind, a version and a checksum.

use std::io::BufRead;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::context::ensure;
use super::input::{Input, rest_of, whole_characters};
use crate::base::error::{Error, Result, invalid};

pub(crate) const ALWAYS_JSON: &str = "what ktour stores has only strings for keys";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Sealed {
    #[serde(rename = "ktour count checkpoint")]
    CountCheckpoint,
    #[serde(rename = "ktour checkpoint of several counts")]
    CountsCheckpoint,
    #[serde(rename = "ktour tours checkpoint")]
    ToursCheckpoint,
    #[serde(rename = "ktour partial count")]
    CountShard,
}

impl Sealed {
    fn in_words(self) -> &'static str {
        match self {
            Self::CountCheckpoint => "the checkpoint of a count",
            Self::CountsCheckpoint => "the checkpoint of several counts",
            Self::ToursCheckpoint => "the checkpoint of a list or sample",
            Self::CountShard => "the result of a count shard",
        }
    }
}

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: Sealed,
    version: u32,
    partial: bool,
    checksum: String,
    #[serde(borrow)]
    state: &'a RawValue,
}

/// XXH3 of the state without white space. It is stored, so it cannot learn that a string may hold `\"`.
fn checksum(state: &RawValue) -> String {
    let mut is_in_string = false;
    let matters = |&byte: &u8| {
        is_in_string ^= byte == b'"';
        is_in_string || !byte.is_ascii_whitespace()
    };
    let bytes: Vec<u8> = state.get().bytes().filter(matters).collect();
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes))
}

pub(crate) fn seal(format: Sealed, state: &impl Serialize) -> String {
    let state = &*serde_json::value::to_raw_value(state).expect(ALWAYS_JSON);
    let envelope =
        Envelope { format, version: VERSION, partial: true, checksum: checksum(state), state };
    serde_json::to_string(&envelope).expect(ALWAYS_JSON) + "\n"
}

pub(crate) fn kind_of(text: &str) -> Option<Sealed> {
    serde_json::from_str(text).ok().map(|envelope: Envelope| envelope.format)
}

pub(crate) fn unseal<T: DeserializeOwned + Serialize>(kind: Sealed, text: &str) -> Result<T> {
    let damaged =
        |error| Error::Invalid(format!("it is damaged, or is not {} ({error})", kind.in_words()));

    let envelope: Envelope = serde_json::from_str(text).map_err(damaged)?;
    if envelope.version != VERSION {
        invalid!("it is damaged, or its format {} needs a newer ktour", envelope.version);
    }
    ensure!(
        envelope.format == kind,
        "it is {}, not {}",
        envelope.format.in_words(),
        kind.in_words()
    );
    let text = envelope.state.get();
    let state = serde_json::from_str(text);
    // A tool may have laid the state out, sorted its keys or escaped its names. Written again, it is as it was.
    let is_reformatted = |state: &T| {
        let again = serde_json::value::to_raw_value(state).expect(ALWAYS_JSON);
        let [own, found] = [again.get(), text].map(|text| text.parse::<serde_json::Value>().ok());
        envelope.checksum == checksum(&again) && own == found
    };
    ensure!(
        envelope.checksum == checksum(envelope.state) || state.as_ref().is_ok_and(is_reformatted),
        "it is damaged: its checksum does not match"
    );
    state.map_err(damaged)
}

/// Reads a stored file, but no more than its start if that is no JSON.
pub(crate) fn read_json(input: Input) -> Result<String> {
    let mut stream = input.text_stream()?;
    let start = whole_characters(stream.fill_buf()?);
    let parsed = serde_json::from_str::<serde::de::IgnoredAny>(start);
    if parsed.is_err_and(|error| !error.is_eof()) {
        return Ok(start.to_owned());
    }
    rest_of(stream, String::new())
}
