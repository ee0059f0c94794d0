//! Rice codes: small numbers in few bits, with a parameter for each list.
//!
//! Residuals fall off geometrically, which these codes fit with no tables to build or store.

/// A quotient this large is followed by the whole number instead.
const ESCAPE: u32 = 20;

pub(super) fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

pub(super) fn unzigzag(code: u32) -> i32 {
    (code >> 1) as i32 ^ -((code & 1) as i32)
}

#[derive(Default)]
pub(super) struct Encoder {
    bytes: Vec<u8>,
    pending: u64,
    filled: u32,
}

impl Encoder {
    /// `value` must fit in `bits`, which is at most 32.
    pub(super) fn bits(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.filled;
        self.filled += bits;
        if self.filled >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.filled -= 32;
        }
    }

    /// A lone number, after its width.
    pub(super) fn number(&mut self, value: u32) {
        let width = (value | 1).ilog2();
        self.bits(width, 5);
        self.bits(value, width + 1);
    }

    pub(super) fn list(&mut self, values: &[u32]) {
        let sum: u64 = values.iter().map(|&value| u64::from(value)).sum();
        if sum == 0 {
            return self.bits(0, 5);
        }
        // A few outliers raise the mean, so try the parameters below the one that it suggests.
        let highest = ((sum / values.len() as u64) | 1).ilog2().min(30);
        let size = |low: &u32| values.iter().map(|value| (value >> low).min(ESCAPE + 12) + low).sum::<u32>();
        let low = (highest.saturating_sub(2)..=highest).min_by_key(size).unwrap_or(0);
        self.bits(low + 1, 5);
        for &value in values {
            let quotient = (value >> low).min(ESCAPE);
            self.bits(1 << quotient, quotient + 1);
            if quotient == ESCAPE { self.bits(value, 32) } else { self.bits(value & ((1 << low) - 1), low) }
        }
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.filled.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Reads zeros past the end, and remembers having done so.
pub(super) struct Decoder<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// At least the next 57 bits.
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.at / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.at % 8)
    }

    pub(super) fn bits(&mut self, bits: u32) -> u32 {
        let value = self.peek() & ((1 << bits) - 1);
        self.at += bits as usize;
        value as u32
    }

    pub(super) fn number(&mut self) -> u32 {
        let width = self.bits(5);
        self.bits(width + 1)
    }

    pub(super) fn list(&mut self, values: &mut [u32]) {
        let Some(low) = self.bits(5).checked_sub(1) else { return values.fill(0) };
        for value in values {
            let word = self.peek();
            let quotient = word.trailing_zeros().min(ESCAPE);
            let (high, bits) = if quotient == ESCAPE { (0, 32) } else { (quotient << low, low) };
            *value = high | (word >> (quotient + 1) & ((1 << bits) - 1)) as u32;
            self.at += (quotient + 1 + bits) as usize;
        }
    }

    /// Whether exactly the given bytes have been read.
    pub(super) fn is_done(&self) -> bool {
        self.at.div_ceil(8) == self.bytes.len()
    }
}
