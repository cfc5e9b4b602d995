//! A query as weighted terms.

use std::collections::BTreeMap;

use super::terms::{self, Term, Token};

/// Of a longer text, this much of its start and of its end are read: that is where people put the request.
const END_BYTES: usize = 8 << 10;
const SINGLE_WEIGHT: f32 = 0.2;

#[derive(Clone, Copy)]
pub struct Wanted {
    pub weight: f32,
    pub is_unspaced: bool,
}

pub fn parse(texts: &[&str]) -> BTreeMap<Term, Wanted> {
    let mut wanted = BTreeMap::new();
    for part in texts.iter().flat_map(|text| ends(text)) {
        terms::tokenize(part, |token| {
            let weight = if matches!(token, Token::Single(_)) { SINGLE_WEIGHT } else { 1.0 };
            wanted.insert(token.term(), Wanted { weight, is_unspaced: !matches!(token, Token::Word(_)) });
        });
    }
    if wanted.values().any(|term| term.is_unspaced && term.weight > SINGLE_WEIGHT) {
        wanted.retain(|_, term| term.weight > SINGLE_WEIGHT);
    }
    wanted
}

fn ends(text: &str) -> [&str; 2] {
    if text.len() <= 2 * END_BYTES {
        return [text, ""];
    }
    let boundary = |at: usize| (at..).find(|at| text.is_char_boundary(*at)).unwrap_or(at);
    [&text[..boundary(END_BYTES)], &text[boundary(text.len() - END_BYTES)..]]
}
