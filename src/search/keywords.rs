//! BM25F over one view.

use super::{Query, query, segment::FIELDS, terms::name_term, view::View};

const FIELD_WEIGHTS: [f32; FIELDS] = [3.0, 2.0, 2.0, 0.3];
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;
const MAX_NAME_BYTES: usize = 1024;

pub struct Keywords {
    view: View,
    /// For each document, what one occurrence in each field counts.
    scales: Vec<[f32; FIELDS]>,
}

impl Keywords {
    pub fn new(view: View) -> Self {
        let means: [f32; FIELDS] = std::array::from_fn(|field| {
            let lengths = || view.shapes.iter().map(|shape| u64::from(shape.lengths[field])).filter(|n| *n > 0);
            (lengths().sum::<u64>() as f32 / lengths().count().max(1) as f32).max(1.0)
        });
        let scales = view.shapes.iter().map(|shape| {
            std::array::from_fn(|field| {
                FIELD_WEIGHTS[field]
                    / (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * shape.lengths[field] as f32 / means[field])
            })
        });
        Self { scales: scales.collect(), view }
    }

    /// For each document, the share of the query that it matches.
    pub fn score(&self, query: Query<'_>) -> Vec<f32> {
        let (mut scores, mut matches, mut total) = (vec![0.0; self.scales.len()], Vec::new(), 0.0);
        for (term, wanted) in query::parse(&[query.text, query.english.unwrap_or_default()]) {
            matches.clear();
            self.view.postings(term, |index, counts| {
                let count: f32 = counts.iter().zip(self.scales[index]).map(|(n, scale)| f32::from(*n) * scale).sum();
                matches.push((index, count / (count + SATURATION)));
            });
            let rarity = ((scores.len() as f32 + 1.0) / (matches.len() as f32 + 0.5)).ln();
            let weight = wanted.weight * rarity * if wanted.is_unspaced { 0.5 } else { 1.0 };
            matches.iter().for_each(|(index, strength)| scores[*index] += weight * strength);
            total += weight;
        }
        scores.iter_mut().for_each(|score| *score /= f32::max(total, f32::MIN_POSITIVE));
        if query.text.len() <= MAX_NAME_BYTES {
            self.view.postings(name_term(query.text), |index, _| scores[index] = 1.0);
        }
        self.view.twins.iter().for_each(|&(twin, first)| scores[twin] = scores[first]);
        scores
    }
}
