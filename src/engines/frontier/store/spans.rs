//! Which buckets of a layer are in which block.

use std::ops::Range;

/// Most blocks have `2^bits` buckets. Where buckets are large, such a span is shared out among several.
#[derive(Clone)]
pub(crate) struct Spans {
    bits: u32,
    /// The first bucket of each block, and then the number of buckets.
    starts: Vec<usize>,
    /// The block that has each multiple of `2^bits`.
    first_blocks: Vec<usize>,
}

impl Spans {
    /// Blocks that end before these buckets. One must end at each multiple of `2^bits`.
    pub fn new(bits: u32, ends: impl IntoIterator<Item = usize>) -> Self {
        let starts = Vec::from_iter([0].into_iter().chain(ends));
        let is_first = |&block: &usize| starts[block].is_multiple_of(1 << bits);
        Self { bits, first_blocks: (0..starts.len()).filter(is_first).collect(), starts }
    }

    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// The block that has a bucket, and the bucket's place in it.
    #[inline(always)]
    pub fn find(&self, bucket: usize) -> (usize, usize) {
        let mut block = self.first_blocks[bucket >> self.bits];
        while self.starts[block + 1] <= bucket {
            block += 1;
        }
        (block, bucket - self.starts[block])
    }

    pub fn buckets_of(&self, blocks: &Range<usize>) -> Range<usize> {
        self.starts[blocks.start]..self.starts[blocks.end]
    }

    /// The blocks that have some of these buckets, each with the share of its own that are among them.
    pub fn overlaps(&self, buckets: Range<usize>) -> impl Iterator<Item = (usize, f64)> {
        let blocks = match buckets.is_empty() {
            true => 0..0,
            false => self.find(buckets.start).0..self.find(buckets.end - 1).0 + 1,
        };
        blocks.map(move |block| {
            let start = self.starts[block];
            let end = self.starts[block + 1];
            let shared = end.min(buckets.end) - start.max(buckets.start);
            (block, shared as f64 / (end - start) as f64)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_are_found_in_blocks_of_any_length() {
        let spans = Spans::new(2, [4, 5, 6, 8, 10]);
        let places = Vec::from_iter([0, 3, 4, 5, 7, 8, 9].map(|bucket| spans.find(bucket)));
        assert_eq!(places, [(0, 0), (0, 3), (1, 0), (2, 0), (3, 1), (4, 0), (4, 1)]);
        assert_eq!(Vec::from_iter(spans.overlaps(3..7)), [(0, 0.25), (1, 1.0), (2, 1.0), (3, 0.5)]);
        assert_eq!(spans.overlaps(10..10).count(), 0);
    }
}
