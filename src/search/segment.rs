//! An immutable inverted index of some documents. Its bytes are the same in memory and on disk:
//!
//! | Part | Bytes, little-endian |
//! |---|---|
//! | header | checksum of all that follows (8), documents (4), terms (4) |
//! | each document | key (16), tokens in each field (4 × 4), pairs in all of them (4), where its phrases end (4) |
//! | each document | its phrases, as a Bloom filter |
//! | each term, ascending | hash (8), where its postings end (4) |
//! | each posting | a varint of twice the step to its document, plus 1 if it is in the heading; the count in the body (1); if in the heading, the counts there (1) |

use std::io::Read;

use ahash::AHashMap;
use memmap2::MmapMut;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Heading,
    phrases::{self, Phrase},
    terms::{self, Term, Token},
};

/// Name, description, keywords, body.
pub const FIELDS: usize = 4;
pub const BODY: usize = 3;
/// The most that one segment holds, which bounds the memory of a build and the work lost when one is cut short.
pub const MAX_DOCUMENTS: usize = 4096;

const HEADER_BYTES: usize = 16;
const DOCUMENT_BYTES: usize = 40;
const TERM_BYTES: usize = 12;
/// Counts stop here, long after a further one has ceased to matter.
const MAX_COUNTS: Counts = [3, 15, 3, 255];

/// How often a term occurs in each field of one document.
pub type Counts = [u8; FIELDS];

#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub lengths: [u32; FIELDS],
    /// How many of those tokens are pairs of characters.
    pub pairs: u32,
}

pub struct Segment {
    bytes: MmapMut,
    phrases_at: usize,
    terms_at: usize,
    postings_at: usize,
    /// The same for the same documents, so that two processes that index them write one file.
    pub id: u64,
}

impl Segment {
    /// `None` if the bytes are not just as they were written. They are copied, not mapped: a mapped file that
    /// someone cuts short kills the process.
    pub fn read(mut source: impl Read, length: usize) -> Option<Self> {
        let mut bytes = MmapMut::map_anon(Some(length).filter(|length| *length >= HEADER_BYTES)?).ok()?;
        // Faulting in small pages would take longer than reading them.
        #[cfg(target_os = "linux")]
        let _ = bytes.advise(memmap2::Advice::HugePage);
        source.read_exact(&mut bytes).ok()?;
        if u64::from_le_bytes(array(&bytes, 0)) != xxh3_64(&bytes[8..]) {
            return None;
        }
        let phrases_at = HEADER_BYTES + number(&bytes, 8) * DOCUMENT_BYTES;
        let id = xxh3_64(bytes.get(HEADER_BYTES..phrases_at)?);
        let terms_at = phrases_at + number(&bytes, phrases_at - 4);
        let postings_at = terms_at + number(&bytes, 12) * TERM_BYTES;
        (postings_at <= bytes.len()).then_some(Self { id, bytes, phrases_at, terms_at, postings_at })
    }

    /// The keys in a stored segment, unchecked, without reading the rest of it.
    pub fn peek_keys(mut file: impl Read) -> Option<Vec<u128>> {
        let mut header = [0; HEADER_BYTES];
        file.read_exact(&mut header).ok()?;
        let mut table = vec![0; Some(number(&header, 8)).filter(|count| *count <= MAX_DOCUMENTS)? * DOCUMENT_BYTES];
        file.read_exact(&mut table).ok()?;
        Some(table.chunks(DOCUMENT_BYTES).map(|row| u128::from_le_bytes(array(row, 0))).collect())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn documents(&self) -> impl ExactSizeIterator<Item = (u128, Shape)> {
        self.bytes[HEADER_BYTES..self.phrases_at].chunks(DOCUMENT_BYTES).map(|row| {
            let lengths = std::array::from_fn(|field| number(row, 16 + 4 * field) as u32);
            (u128::from_le_bytes(array(row, 0)), Shape { lengths, pairs: number(row, 32) as u32 })
        })
    }

    pub fn phrases(&self, place: usize) -> &[u8] {
        let end = |place: usize| self.phrases_at + number(&self.bytes, HEADER_BYTES + (place + 1) * DOCUMENT_BYTES - 4);
        self.bytes.get(place.checked_sub(1).map_or(self.phrases_at, end)..end(place)).unwrap_or_default()
    }

    fn terms(&self) -> &[[u8; TERM_BYTES]] {
        self.bytes[self.terms_at..self.postings_at].as_chunks().0
    }

    /// Calls `visit` with the place in this segment of each document that holds the term.
    pub fn postings(&self, term: Term, visit: impl FnMut(usize, Counts)) {
        if let Ok(row) = self.terms().binary_search_by_key(&term, |row| u64::from_le_bytes(array(row, 0))) {
            self.postings_of_row(row, visit);
        }
    }

    fn postings_of_row(&self, row: usize, mut visit: impl FnMut(usize, Counts)) {
        let end = |row: usize| self.postings_at + number(&self.terms()[row], 8);
        let start = row.checked_sub(1).map_or(self.postings_at, end);
        let mut bytes = self.bytes.get(start..end(row)).unwrap_or_default().iter().copied();
        let mut place = 0;
        while let Some(low) = bytes.next() {
            let mut next = || bytes.next().unwrap_or(0);
            let step = if low < 128 { usize::from(low) } else { usize::from(low & 127) | usize::from(next()) << 7 };
            let body = next();
            let heading = if step & 1 == 1 { next() } else { 0 };
            place += step >> 1;
            visit(place, [heading >> 6, heading & 15, heading >> 4 & 3, body]);
        }
    }
}

fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|offset| bytes[at + offset])
}

fn number(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(array(bytes, at)) as usize
}

#[derive(Clone, Copy, Default)]
struct Posting {
    slot: u32,
    place: u16,
    counts: Counts,
}

/// Takes up to `MAX_DOCUMENTS` documents. Each distinct term has a slot, numbered as it first appears.
#[derive(Default)]
pub struct Builder {
    /// With the phrases of each.
    documents: Vec<(u128, Shape, Vec<u8>)>,
    slots: AHashMap<Term, u32>,
    /// Saves stemming a word twice.
    spellings: AHashMap<u64, u32>,
    /// For each slot, its term and its latest posting.
    latest: Vec<(Term, usize)>,
    postings: Vec<Posting>,
}

impl Builder {
    pub fn add(&mut self, key: u128, heading: &Heading<'_>, body: &str) {
        let (mut shape, mut phrases) = (Shape::default(), Vec::new());
        for (field, text) in [heading.name, heading.description, &heading.keywords, body].into_iter().enumerate() {
            let mut previous = None;
            terms::tokenize(text, |token| {
                shape.lengths[field] += u32::from(!matches!(token, Token::Single(_)));
                shape.pairs += u32::from(matches!(token, Token::Pair(..)));
                let spelling = token.spelling();
                let slot = self.spellings.get(&spelling).copied().unwrap_or_else(|| {
                    let slot = self.slot(token.term());
                    self.spellings.insert(spelling, slot);
                    slot
                });
                self.count(slot, field);
                let word = matches!(token, Token::Word(_)).then_some(self.latest[slot as usize].0);
                if let Some((first, second)) = std::mem::replace(&mut previous, word).zip(word) {
                    let phrase = Phrase::new(first, second);
                    phrases.push(phrase);
                    phrases.extend((field != BODY).then(|| phrase.in_heading()));
                }
            });
        }
        let name = self.slot(terms::name_term(heading.name));
        self.count(name, 0);
        self.documents.push((key, shape, phrases::filter(phrases)));
    }

    /// Takes over the documents of another segment that `keep` picks by their place there.
    pub fn copy(&mut self, segment: &Segment, keep: impl Fn(usize) -> bool) {
        let mut places = vec![None; segment.documents().len()];
        for (place, (key, shape)) in segment.documents().enumerate().filter(|(place, _)| keep(*place)) {
            places[place] = Some(self.documents.len() as u16);
            self.documents.push((key, shape, segment.phrases(place).to_vec()));
        }
        for (row, entry) in segment.terms().iter().enumerate() {
            segment.postings_of_row(row, |old, counts| {
                if let Some(&Some(place)) = places.get(old) {
                    let slot = self.slot(u64::from_le_bytes(array(entry, 0)));
                    self.postings.push(Posting { slot, place, counts });
                }
            });
        }
    }

    fn slot(&mut self, term: Term) -> u32 {
        *self.slots.entry(term).or_insert_with(|| {
            self.latest.push((term, usize::MAX));
            self.latest.len() as u32 - 1
        })
    }

    #[inline]
    fn count(&mut self, slot: u32, field: usize) {
        let (place, latest) = (self.documents.len() as u16, &mut self.latest[slot as usize].1);
        if self.postings.get(*latest).is_none_or(|posting| posting.place != place) {
            *latest = self.postings.len();
            self.postings.push(Posting { slot, place, counts: Counts::default() });
        }
        let count = &mut self.postings[*latest].counts[field];
        *count += u8::from(*count < MAX_COUNTS[field]);
    }

    /// `None` if it holds no document.
    pub fn finish(self) -> Option<Segment> {
        if self.documents.is_empty() {
            return None;
        }
        let mut terms: Vec<(Term, u32)> = self.slots.into_iter().collect();
        terms.sort_unstable();
        let (postings, ends) = group(&self.postings, &terms);

        let mut bytes = vec![0; 8];
        bytes.extend([self.documents.len(), terms.len()].into_iter().flat_map(|count| (count as u32).to_le_bytes()));
        let mut phrases_end = 0;
        for (key, shape, phrases) in &self.documents {
            phrases_end += phrases.len() as u32;
            bytes.extend(key.to_le_bytes());
            bytes.extend(shape.lengths.into_iter().chain([shape.pairs, phrases_end]).flat_map(u32::to_le_bytes));
        }
        self.documents.iter().for_each(|(.., phrases)| bytes.extend(phrases));
        let (mut encoded, mut start) = (Vec::with_capacity(postings.len() * 3), 0);
        for (term, slot) in terms {
            let end = ends[slot as usize];
            encode(&postings[start..end], &mut encoded);
            bytes.extend(term.to_le_bytes());
            bytes.extend((encoded.len() as u32).to_le_bytes());
            start = end;
        }
        bytes.extend(encoded);
        let checksum = xxh3_64(&bytes[8..]);
        bytes[..8].copy_from_slice(&checksum.to_le_bytes());
        Segment::read(&bytes[..], bytes.len())
    }
}

/// A counting sort: the postings in the order of `terms`, and for each slot where its postings end.
fn group(postings: &[Posting], terms: &[(Term, u32)]) -> (Vec<Posting>, Vec<usize>) {
    let mut cursors = vec![0; terms.len()];
    postings.iter().for_each(|posting| cursors[posting.slot as usize] += 1);
    let mut total = 0;
    for (_, slot) in terms {
        total += std::mem::replace(&mut cursors[*slot as usize], total);
    }
    let mut grouped = vec![Posting::default(); postings.len()];
    for posting in postings {
        let cursor = &mut cursors[posting.slot as usize];
        grouped[*cursor] = *posting;
        *cursor += 1;
    }
    (grouped, cursors)
}

fn encode(postings: &[Posting], bytes: &mut Vec<u8>) {
    let mut previous = 0;
    for &Posting { place, counts: [name, description, keywords, body], .. } in postings {
        let heading = name << 6 | keywords << 4 | description;
        let step = (place - previous) << 1 | u16::from(heading != 0);
        if step < 128 {
            bytes.push(step as u8);
        } else {
            bytes.extend([step as u8 | 128, (step >> 7) as u8]);
        }
        bytes.push(body);
        bytes.extend((heading != 0).then_some(heading));
        previous = place;
    }
}
