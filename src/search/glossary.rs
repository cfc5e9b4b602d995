//! English for the common Chinese, Japanese and Korean words of a query, as most skills are written in English.

use std::sync::LazyLock;

use ahash::AHashMap;

use super::terms::simplified;

const MAX_WORD_CHARACTERS: usize = 10;

static ENGLISH: LazyLock<AHashMap<Vec<char>, &str>> = LazyLock::new(|| {
    let lines = include_str!("glossary.txt").lines().filter(|line| !line.starts_with('#'));
    let mut english = AHashMap::new();
    for (meaning, words) in lines.filter_map(|line| line.split_once(':')) {
        for word in words.split_whitespace() {
            english.entry(word.chars().map(simplified).collect()).or_insert(meaning);
        }
    }
    english
});

/// The meanings of the known words in a run of characters, taking the longest word at each point.
pub fn translate(mut run: &[char]) -> Vec<&'static str> {
    let mut meanings = Vec::new();
    while !run.is_empty() {
        let mut lengths = (2..=run.len().min(MAX_WORD_CHARACTERS)).rev();
        let found = lengths.find_map(|length| Some((length, *ENGLISH.get(&run[..length])?)));
        meanings.extend(found.map(|(_, meaning)| meaning));
        run = &run[found.map_or(1, |(length, _)| length)..];
    }
    meanings
}
