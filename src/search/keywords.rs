//! The evidence that a query's words give for each document: BM25F, with a bonus for names and phrases.
//!
//! Its unit is a word that only one document has, so that a threshold means the same at any size.

use super::{
    Hit,
    phrases::Phrase,
    query::{Parsed, Source},
    segment::{BODY, FIELDS, Shape},
    terms::name_term,
    view::View,
};

const FIELD_WEIGHTS: [f32; FIELDS] = [4.0, 2.0, 2.0, 0.3];
/// How far a field's counts are divided by its length.
const LENGTH_EFFECTS: [f32; FIELDS] = [0.5, 0.5, 0.5, 0.9];
const SATURATION: f32 = 0.7;
/// Pairs of characters overlap, and many are no word.
const UNSPACED_WEIGHT: f32 = 0.5;
/// For a query that has every word of the name.
const NAME_BONUS: f32 = 0.4;
const PHRASE_WEIGHT: f32 = 0.12;
const PHRASE_CANDIDATES: usize = 128;
/// Rarity is judged as if there were this many more documents, since a handful says little about it.
const UNSEEN_DOCUMENTS: usize = 16;
const MAX_NAME_BYTES: usize = 1024;

pub struct Keywords {
    view: View,
    places: Vec<(u32, u32)>,
    /// For each document, what one occurrence in each field counts.
    scales: Vec<[f32; FIELDS]>,
    /// How many documents are written in a script without spaces.
    unspaced: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// By `Source`.
    sums: [f32; 3],
    words_of_name: f32,
    of_heading: f32,
}

/// By document.
pub struct Evidence {
    /// Infinite where the whole query is the document's name.
    pub whole: Vec<f32>,
    /// What the query's words that occur in the heading add to it.
    pub of_heading: Vec<f32>,
}

impl Keywords {
    pub fn new(view: View) -> Self {
        let means: [f32; FIELDS] = std::array::from_fn(|field| {
            let lengths = || view.shapes.iter().map(|shape| u64::from(shape.lengths[field])).filter(|n| *n > 0);
            (lengths().sum::<u64>() as f32 / lengths().count().max(1) as f32).max(1.0)
        });
        let scale = |shape: &Shape, field: usize| {
            FIELD_WEIGHTS[field] / (1.0 + LENGTH_EFFECTS[field] * (shape.lengths[field] as f32 / means[field] - 1.0))
        };
        Self {
            scales: view.shapes.iter().map(|shape| std::array::from_fn(|field| scale(shape, field))).collect(),
            unspaced: view.shapes.iter().filter(|shape| shape.pairs * 20 > shape.lengths.iter().sum()).count(),
            places: view.locate(),
            view,
        }
    }

    pub fn evidence(&self, text: &str, query: &Parsed) -> Evidence {
        let tallies = self.tally(query);
        let mut of_heading: Vec<f32> = tallies.iter().map(|tally| tally.of_heading).collect();
        let mut evidence: Vec<f32> = (tallies.iter().zip(&self.view.shapes))
            .map(|(Tally { sums: [words, unspaced, translated], words_of_name, .. }, shape)| {
                // A document that matches a word and its translation has not matched twice.
                let sum = words + unspaced + translated - 0.5 * unspaced.min(*translated);
                sum * (1.0 + NAME_BONUS * (words_of_name / shape.lengths[0].max(1) as f32).min(1.0).powi(2))
            })
            .collect();
        self.add_phrases(query, &mut evidence);
        if text.len() <= MAX_NAME_BYTES && !text.trim().is_empty() {
            self.view.postings(name_term(text), |index, _| {
                (evidence[index], of_heading[index]) = (f32::INFINITY, f32::INFINITY)
            });
        }
        for &(twin, first) in &self.view.twins {
            (evidence[twin], of_heading[twin]) = (evidence[first], of_heading[first]);
        }
        Evidence { whole: evidence, of_heading }
    }

    fn tally(&self, query: &Parsed) -> Vec<Tally> {
        let (mut tallies, mut matches) = (vec![Tally::default(); self.scales.len()], Vec::new());
        for (&term, wanted) in &query.terms {
            matches.clear();
            self.view.postings(term, |index, counts| {
                let count: f32 = counts.iter().zip(self.scales[index]).map(|(n, scale)| f32::from(*n) * scale).sum();
                matches.push((index, count / (count + SATURATION), counts));
            });
            // Every Chinese word is rare among English documents, so it is judged among those that could have it.
            let weight = (wanted.count as f32).sqrt()
                * match wanted.source {
                    Source::Unspaced => UNSPACED_WEIGHT * rarity(matches.len(), self.unspaced.max(matches.len())),
                    Source::Word | Source::Translation => rarity(matches.len(), tallies.len()),
                };
            for &(index, strength, counts) in &matches {
                let tally = &mut tallies[index];
                tally.sums[wanted.source as usize] += weight * strength;
                tally.words_of_name += f32::from(counts[0] > 0);
                tally.of_heading += weight * strength * f32::from(counts[..BODY] != [0; BODY]);
            }
        }
        tallies
    }

    /// A phrase counts by how well it tells the best matches apart, and double in a heading.
    fn add_phrases(&self, query: &Parsed, evidence: &mut [f32]) {
        let candidates = best(evidence, |_| true, if query.phrases.is_empty() { 0 } else { PHRASE_CANDIDATES });
        let has = |hit: &Hit, phrase: Phrase| phrase.is_in(self.view.phrases(self.places[hit.index]));
        for &phrase in &query.phrases {
            let holders: Vec<&Hit> = candidates.iter().filter(|hit| has(hit, phrase)).collect();
            let weight = PHRASE_WEIGHT * rarity(holders.len(), candidates.len());
            for hit in holders {
                evidence[hit.index] += if has(hit, phrase.in_heading()) { 2.0 * weight } else { weight };
            }
        }
    }
}

/// Inverse document frequency, from 0 to about 1.
fn rarity(holders: usize, documents: usize) -> f32 {
    let documents = (documents + UNSEEN_DOCUMENTS) as f32;
    (documents / (holders as f32 + 0.5)).ln() / documents.ln()
}

/// The highest scores above 0. Ties go to the earlier document.
pub fn best(scores: &[f32], keep: impl Fn(usize) -> bool, limit: usize) -> Vec<Hit> {
    let (mut hits, mut floor) = (Vec::new(), 0.0);
    let cut = |hits: &mut Vec<Hit>| {
        hits.sort_by(|one, other| other.score.total_cmp(&one.score));
        hits.truncate(limit);
    };
    for (index, &score) in scores.iter().enumerate() {
        if score > floor && keep(index) {
            hits.push(Hit { index, score });
            if hits.len() / 2 > limit {
                cut(&mut hits);
                floor = hits.last().map_or(f32::INFINITY, |last| last.score);
            }
        }
    }
    cut(&mut hits);
    hits
}
