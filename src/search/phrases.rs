//! Which words follow each other in a document. Phrases only reorder the best matches, so they need no postings:
//! a Bloom filter for each document does, in a tenth of the space.

use super::terms::Term;

/// With these, about one phrase in 250 is taken to be there when it is not.
const BITS_PER_PHRASE: usize = 12;
const PROBES: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Phrase(u64);

impl Phrase {
    pub fn new(first: Term, second: Term) -> Self {
        Self(first.rotate_left(21) ^ second)
    }

    /// Stands for the same words in the name, description or keywords.
    pub fn in_heading(self) -> Self {
        Self(self.0.swap_bytes())
    }

    pub fn is_in(self, filter: &[u8]) -> bool {
        !filter.is_empty() && self.bits(filter.len()).all(|bit| filter[bit / 8] & 1 << (bit % 8) != 0)
    }

    fn bits(self, bytes: usize) -> impl Iterator<Item = usize> {
        let (start, step) = (self.0 as u32, (self.0 >> 32) as u32);
        (0..PROBES).map(move |probe| {
            let hash = start.wrapping_add(step.wrapping_mul(probe));
            ((u64::from(hash) * bytes as u64 * 8) >> 32) as usize
        })
    }
}

pub fn filter(mut phrases: Vec<Phrase>) -> Vec<u8> {
    phrases.sort_unstable();
    phrases.dedup();
    let bytes = (phrases.len() * BITS_PER_PHRASE).div_ceil(64) * 8;
    let mut filter = vec![0; bytes];
    phrases.iter().flat_map(|phrase| phrase.bits(bytes)).for_each(|bit| filter[bit / 8] |= 1 << (bit % 8));
    filter
}
