//! Fixed-rate bit streams, least significant bit first.

/// How many bits a value needs.
pub(super) fn width(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// Appends fields to words, starting on a new word.
pub(super) struct Writer<'a> {
    words: &'a mut Vec<u32>,
    pending: u64,
    filled: u32,
}

impl<'a> Writer<'a> {
    pub(super) fn new(words: &'a mut Vec<u32>) -> Self {
        Self { words, pending: 0, filled: 0 }
    }

    /// `value` must fit in `bits`, which is at most 32.
    pub(super) fn put(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.filled;
        self.filled += bits;
        if self.filled >= 32 {
            self.words.push(self.pending as u32);
            self.pending >>= 32;
            self.filled -= 32;
        }
    }

    pub(super) fn finish(self) {
        if self.filled > 0 {
            self.words.push(self.pending as u32);
        }
    }
}

/// Takes fields from words, which must go on for a word past the last field.
pub(super) struct Reader<'a> {
    words: &'a [u32],
    at: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(words: &'a [u32]) -> Self {
        Self { words, at: 0 }
    }

    pub(super) fn take(&mut self, bits: u32) -> u32 {
        let pair = u64::from(self.words[self.at / 32]) | u64::from(self.words[self.at / 32 + 1]) << 32;
        let value = pair >> (self.at % 32) & ((1 << bits) - 1);
        self.at += bits as usize;
        value as u32
    }
}
