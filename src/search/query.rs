//! A query as terms and phrases.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Query, glossary,
    phrases::Phrase,
    terms::{self, Term, Token},
};

const END_BYTES: usize = 8 << 10;

/// Words that say nothing of the subject, and what is left of contractions. In order, to be searched.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be", "because", "been",
    "before", "being", "but", "by", "can", "could", "d", "did", "do", "does", "doing", "don", "for", "from", "had",
    "has", "have", "he", "her", "here", "him", "his", "how", "i", "if", "in", "into", "is", "it", "its", "just", "let",
    "ll", "m", "me", "my", "no", "not", "now", "of", "on", "or", "our", "out", "please", "re", "s", "she", "should",
    "so", "some", "t", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this", "those", "to",
    "too", "up", "us", "ve", "very", "was", "we", "were", "what", "when", "where", "which", "while", "who", "why",
    "will", "with", "would", "you", "your",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Word,
    /// Characters of a script without spaces.
    Unspaced,
    /// The English rendering, or else the glossary.
    Translation,
}

#[derive(Clone, Copy)]
pub struct Wanted {
    pub source: Source,
    pub count: u32,
}

/// In a fixed order, so that sums of floats come out the same each time.
#[derive(Default)]
pub struct Parsed {
    pub terms: BTreeMap<Term, Wanted>,
    pub phrases: BTreeSet<Phrase>,
    /// The terms are only stop words or lone characters, as there was nothing else.
    pub is_vague: bool,
    vague: BTreeMap<Term, Wanted>,
}

impl Parsed {
    pub fn new(query: Query<'_>) -> Self {
        let mut parsed = Self::default();
        let runs: Vec<_> =
            ends(query.text, END_BYTES).into_iter().flat_map(|part| parsed.read(part, Source::Word)).collect();
        match query.english.filter(|english| !english.trim().is_empty()) {
            Some(english) => {
                ends(english, END_BYTES).into_iter().for_each(|part| drop(parsed.read(part, Source::Translation)))
            }
            None => {
                for meaning in runs.iter().flat_map(|run| glossary::translate(run)) {
                    parsed.read(meaning, Source::Translation);
                }
            }
        }
        if parsed.terms.is_empty() {
            (parsed.terms, parsed.is_vague) = (std::mem::take(&mut parsed.vague), true);
        }
        parsed
    }

    /// Adds a text whose words count as `words`, and returns its runs of unspaced characters.
    fn read(&mut self, text: &str, words: Source) -> Vec<Vec<char>> {
        let (mut runs, mut previous) = (Vec::<Vec<char>>::new(), None);
        terms::tokenize(text, |token| {
            let term = token.term();
            let (source, is_vague) = match token {
                Token::Word(word) => (words, STOP_WORDS.binary_search(&word).is_ok()),
                Token::Single(character) => {
                    runs.push(vec![character]);
                    (Source::Unspaced, true)
                }
                // A pair follows its second character, and so says that this one continues the run before it.
                Token::Pair(_, second) => {
                    runs.pop();
                    runs.last_mut().into_iter().for_each(|run| run.push(second));
                    (Source::Unspaced, false)
                }
            };
            let terms = if is_vague { &mut self.vague } else { &mut self.terms };
            let wanted = terms.entry(term).or_insert(Wanted { source, count: 0 });
            wanted.count += u32::from(wanted.source == source);
            let word = (source != Source::Unspaced).then_some(term);
            let pair = std::mem::replace(&mut previous, word).zip(word);
            self.phrases.extend(pair.map(|(first, second)| Phrase::new(first, second)));
        });
        runs
    }
}

/// Of a long text, only this much of its start and of its end: that is where people put the request.
pub fn ends(text: &str, bytes: usize) -> [&str; 2] {
    if text.len() <= 2 * bytes {
        return [text, ""];
    }
    [start(text, bytes), &text[start(text, text.len() - bytes).len()..]]
}

/// As much of a text as fits in `max_bytes`.
pub fn start(text: &str, max_bytes: usize) -> &str {
    (0..=max_bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn stop_words_are_in_order() {
        assert!(super::STOP_WORDS.is_sorted());
    }
}
