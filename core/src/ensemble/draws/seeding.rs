//! Random numbers that depend only on the seed, the input and the sample's number.

use rand::SeedableRng;

/// The generator that one sample draws from.
pub type SampleRng = rand::rngs::Xoshiro256PlusPlus;

/// The finaliser of SplitMix64: a bijection in which every bit of the input moves half of the output's.
#[inline]
fn scatter(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// A hash of two words. With either of them fixed, it is a bijection of the other.
#[inline]
pub(crate) fn mix(key: u64, word: u64) -> u64 {
    scatter(scatter(key.wrapping_add(0x9e37_79b9_7f4a_7c15)) ^ word)
}

/// A hash that is the same on every platform and in every release. It detects accidents, not forgery.
pub(crate) fn digest(key: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words = words
        .iter()
        .map(|word| u64::from_le_bytes(*word))
        .chain(rest.iter().map(|&byte| u64::from(byte)));
    words.fold(mix(key, bytes.len() as u64), mix)
}

#[inline]
pub(crate) fn generator(stream: u64, sample: u64) -> SampleRng {
    SampleRng::seed_from_u64(mix(stream, sample))
}

/// The place of `index` in a shuffle of `0..count`.
pub(super) fn shuffled(key: u64, index: u64, count: u64) -> u64 {
    // A Feistel network permutes a power of four; walking its cycle until it lands in range permutes the range.
    let half = count.next_power_of_two().ilog2().div_ceil(2).max(1);
    let mask = (1 << half) - 1;
    let mut place = index;
    loop {
        let (mut left, mut right) = (place >> half, place & mask);
        for round in 0..6 {
            (left, right) = (right, left ^ mix(key.wrapping_add(round), right) & mask);
        }
        place = left << half | right;
        if place < count {
            return place;
        }
    }
}
