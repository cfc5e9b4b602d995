//! The one ranking, from the evidence of keywords and the closeness of meaning, and the rule for staying silent.

use std::ops::RangeInclusive;

use super::{
    Documents, Hit,
    keywords::{Evidence, best},
};

/// What closeness is worth, divided by the strongest evidence plus `MEANING_OFFSET`. So keywords decide where a
/// query's words were found, and meaning decides where they were not.
const MEANING_WEIGHT: f32 = 5.0;
const MEANING_OFFSET: f32 = 1.0;
/// The least closeness that makes a hit of a document without any of the query's words.
const RELATED: f32 = 0.25;

/// A suggestion needs this much evidence in its heading, and this much in all beyond the background.
const CONFIDENT_EVIDENCE: f32 = 0.45;
/// The background is half the evidence of the match at this rank: a long message has some words of every document.
const BACKGROUND_RANK: usize = 10;
/// Or it needs to be this close in meaning.
const CONFIDENT_CLOSENESS: f32 = 0.5;

const PART_OF_NAME_BYTES: RangeInclusive<usize> = 3..=64;

/// By document. `None` where it has no vector yet.
type Closeness = [Option<f32>];

pub fn top(evidence: &Evidence, closeness: Option<&Closeness>, keep: impl Fn(usize) -> bool, limit: usize) -> Vec<Hit> {
    let combined = closeness.map(|closeness| combine(&evidence.whole, closeness));
    let mut hits = best(combined.as_deref().unwrap_or(&evidence.whole), keep, limit);
    hits.iter_mut().for_each(|hit| hit.score = 1.0 / (1.0 + hit.score.recip()));
    hits
}

pub fn confident(
    evidence: &Evidence,
    closeness: Option<&Closeness>,
    keep: impl Fn(usize) -> bool,
    limit: usize,
) -> Vec<Hit> {
    let leading = best(&evidence.whole, |_| true, BACKGROUND_RANK);
    let needed = CONFIDENT_EVIDENCE + leading.get(BACKGROUND_RANK - 1).map_or(0.0, |hit| hit.score / 2.0);
    let is_confident = |index: usize| {
        evidence.whole[index] >= needed && evidence.of_heading[index] >= CONFIDENT_EVIDENCE
            || closeness.and_then(|closeness| closeness[index]) >= Some(CONFIDENT_CLOSENESS)
    };
    top(evidence, closeness, |index| is_confident(index) && keep(index), limit)
}

/// The last resort, for half a word: `kube`. The more of a name it is, the better.
pub fn by_part_of_name(documents: &dyn Documents, text: &str, keep: impl Fn(usize) -> bool, limit: usize) -> Vec<Hit> {
    if !PART_OF_NAME_BYTES.contains(&text.trim().len()) {
        return Vec::new();
    }
    let part = text.trim().to_lowercase();
    let scores = (0..documents.count()).map(|index| documents.heading(index).name.to_lowercase());
    let scores =
        scores.map(|name| if name.contains(&part) { 0.2 * part.len() as f32 / name.len() as f32 } else { 0.0 });
    best(&scores.collect::<Vec<_>>(), keep, limit)
}

fn combine(evidence: &[f32], closeness: &Closeness) -> Vec<f32> {
    let strongest = evidence.iter().copied().filter(|evidence| evidence.is_finite()).fold(f32::MIN_POSITIVE, f32::max);
    let closest = closeness.iter().flatten().copied().fold(0.0, f32::max);
    let weight = MEANING_WEIGHT / (MEANING_OFFSET + strongest);
    let scores = evidence.iter().zip(closeness).map(|(&evidence, closeness)| {
        // A document without a vector is taken to be as near the top in meaning as it is in keywords.
        let closeness = closeness.unwrap_or(closest * (evidence / strongest).min(1.0));
        if evidence > 0.0 || closeness >= RELATED { evidence + weight * closeness.max(0.0) } else { 0.0 }
    });
    scores.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(evidence: &[f32], closeness: &Closeness) -> Vec<usize> {
        let evidence = Evidence { whole: evidence.to_vec(), of_heading: evidence.to_vec() };
        top(&evidence, Some(closeness), |_| true, 5).iter().map(|hit| hit.index).collect()
    }

    #[test]
    fn meaning_decides_only_where_keywords_are_weak() {
        let closeness = [Some(0.1), Some(0.6), Some(0.1)];
        assert_eq!(order(&[0.3, 0.0, 0.0], &closeness), [1, 0]);
        assert_eq!(order(&[2.0, 0.0, 0.0], &closeness), [0, 1]);
    }

    #[test]
    fn a_document_without_a_vector_is_not_held_back() {
        assert_eq!(order(&[0.5, 0.6, 0.0], &[Some(0.7), None, None]), [1, 0]);
    }
}
