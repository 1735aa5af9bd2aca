//! A layer as a checkpoint keeps it. `docs/formats.md` has the format.

use std::io::{self, Read, Write};
use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::block::Block;
use super::packed::{FEWEST_PAGE_WORDS, MOST_PLANES, chunk_size};
use super::scratch::Scratch;
use super::spans::Spans;
use super::states::{Packing, Shelf, States};
use super::words::Shape;
use crate::base::error::invalid;
use crate::engines::frontier::budget::Budget;
use crate::engines::frontier::failure::{Failure, Result};
use crate::run::{Job, LAYER_MAGIC};

const VERSION: u32 = 1;
const WORDS_PER_FRAME: usize = 1 << 14;

/// Which layer of which count a file holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LayerLabel {
    pub steps_taken: usize,
    /// A hash of all that the layer's states depend on.
    pub key: u64,
}

/// Writes a layer. Blocks that are in scratch files are loaded one at a time.
pub(crate) fn write(
    stream: &mut dyn Write,
    label: LayerLabel,
    states: &States,
    budget: &Arc<Budget>,
    may_go_on: impl Fn() -> crate::base::error::Result<()>,
) -> Result<()> {
    stream.write_all(LAYER_MAGIC)?;
    let mut frames = FrameWriter { stream, words: Vec::new(), checksum: 0, outcome: Ok(()) };
    let LayerLabel { steps_taken, key } = label;
    let is_packed = states.packing == Packing::Bits;
    frames.put(&[VERSION, steps_taken as u32, key as u32, (key >> 32) as u32]);
    frames.put(&[is_packed.into(), states.spans.bits()]);
    for mut shelf in states.shelves.iter().cloned() {
        may_go_on()?;
        shelf.load(budget)?;
        shelf.check()?;
        for mut bucket in shelf.held.iter().flat_map(|block| block.buckets()) {
            frames.put(&[bucket.len as u32, bucket.form]);
            if is_packed {
                std::iter::from_fn(|| bucket.next_chunk(MOST_PLANES))
                    .for_each(|chunk| frames.put(chunk));
            } else {
                bucket.for_each_page(|_, words| frames.put(words));
            }
        }

        std::mem::replace(&mut frames.outcome, Ok(()))?;
    }
    frames.flush();
    Ok(frames.outcome?)
}

/// A saved layer, of which only the label is read so far.
pub(crate) struct SavedLayer {
    pub label: LayerLabel,
    frames: FrameReader,
}

impl SavedLayer {
    pub fn open(mut stream: Box<dyn Read + Send>) -> Result<Self> {
        let mut magic = [0; LAYER_MAGIC.len()];
        if stream.read_exact(&mut magic).is_err() || magic != *LAYER_MAGIC {
            return Err(damaged());
        }
        let mut frames = FrameReader { stream, words: Vec::new(), used: 0, checksum: 0 };
        let [version, steps_taken, low, high] = frames.next()?;
        if version != VERSION {
            invalid!("its format {version} needs a newer ktour");
        }
        let key = u64::from(high) << 32 | u64::from(low);
        Ok(Self { label: LayerLabel { steps_taken: steps_taken as usize, key }, frames })
    }

    /// Reads so many buckets. With `scratch`, those that would crowd the memory go there.
    pub fn read(
        mut self,
        job: &Job,
        budget: &Arc<Budget>,
        buckets: usize,
        scratch: Option<&Scratch>,
    ) -> Result<States> {
        let [is_packed, block_bits] = self.frames.next()?;
        let room = budget.room();
        let packing = if is_packed == 1 { Packing::Bits } else { Packing::Words };
        if packing == Packing::Bits && budget.page_words() < FEWEST_PAGE_WORDS {
            return Err(budget.exceeded());
        }
        let mut shelves = Vec::new();
        let mut ends = Vec::new();
        let mut end = 0;
        while end < buckets {
            job.check()?;
            let last = buckets.min((end + 1).next_multiple_of(1 << block_bits));
            let mut block = Block::new(budget, last - end)?;
            while end < last && block.bytes() <= 2 * budget.block_bytes(room) {
                self.read_bucket(packing, &mut block)?;
                end += 1;
            }
            let mut shelf = Shelf::holding(block);
            if let Some(scratch) = scratch
                && budget.is_half_full()
            {
                shelf.evict(scratch)?;
            }
            shelves.push(shelf);
            ends.push(end);
        }
        Ok(States { shelves, spans: Spans::new(block_bits, ends), packing })
    }

    fn read_bucket(&mut self, packing: Packing, block: &mut Block) -> Result<()> {
        let [len, form] = self.frames.next()?;
        if packing == Packing::Words {
            let mut outcome = Ok(());
            block.push_words(len as usize, Shape::of_form(form), |_, words| {
                if outcome.is_ok() {
                    outcome = self.frames.fill(words);
                }
            })?;
            return outcome;
        }
        let start = block.end();
        let mut read = 0;
        while read < len as usize {
            let [header] = self.frames.next()?;
            let (numbers, words) = chunk_size(header);
            let chunk = block.take_chunk(words)?;
            chunk[0] = header;
            self.frames.fill(&mut chunk[1..])?;
            read += numbers;
        }
        block.add_bucket(start, read, form)
    }
}

fn damaged() -> Failure {
    crate::base::error::Error::Invalid("it is damaged".to_owned()).into()
}

/// Cuts words into frames, each with a checksum of itself and of all before it.
struct FrameWriter<'a> {
    stream: &'a mut dyn Write,
    words: Vec<u32>,
    checksum: u64,
    outcome: io::Result<()>,
}

impl FrameWriter<'_> {
    fn put(&mut self, words: &[u32]) {
        self.words.extend(words.iter().map(|word| word.to_le()));
        if self.words.len() >= WORDS_PER_FRAME {
            self.flush();
        }
    }

    fn flush(&mut self) {
        for frame in self.words.chunks(WORDS_PER_FRAME) {
            let bytes = cast_slice(frame);
            self.checksum = xxh3_64_with_seed(bytes, self.checksum);
            let lead = [frame.len() as u64, self.checksum].map(u64::to_le_bytes);
            if self.outcome.is_ok() {
                self.outcome = self
                    .stream
                    .write_all(lead.as_flattened())
                    .and_then(|()| self.stream.write_all(bytes));
            }
        }
        self.words.clear();
    }
}

/// Hands out no word before its frame is checked.
struct FrameReader {
    stream: Box<dyn Read + Send>,
    words: Vec<u32>,
    used: usize,
    checksum: u64,
}

impl FrameReader {
    fn next<const N: usize>(&mut self) -> Result<[u32; N]> {
        let mut words = [0; N];
        self.fill(&mut words).map(|()| words)
    }

    fn fill(&mut self, words: &mut [u32]) -> Result<()> {
        for word in words {
            if self.used == self.words.len() {
                self.read_frame()?;
            }
            *word = u32::from_le(self.words[self.used]);
            self.used += 1;
        }
        Ok(())
    }

    fn read_frame(&mut self) -> Result<()> {
        let mut read = |bytes: &mut [u8]| match self.stream.read_exact(bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(damaged()),
            outcome => Ok(outcome?),
        };
        let mut lead = [[0; 8]; 2];
        read(lead.as_flattened_mut())?;
        let [len, checksum] = lead.map(u64::from_le_bytes);
        if !(1..=WORDS_PER_FRAME as u64).contains(&len) {
            return Err(damaged());
        }
        self.words.resize(len as usize, 0);
        read(cast_slice_mut(&mut self.words))?;
        (self.used, self.checksum) = (0, xxh3_64_with_seed(cast_slice(&self.words), self.checksum));
        if self.checksum == checksum { Ok(()) } else { Err(damaged()) }
    }
}
