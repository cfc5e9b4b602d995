//! Text into terms: stemmed words, and pairs of characters where words are not spaced.

use std::sync::LazyLock;

use ahash::AHashMap;
use frostem::{Algorithm, Stemmer};
use unicode_normalization::{
    UnicodeNormalization,
    char::{decompose_canonical, is_combining_mark},
};
use xxhash_rust::xxh3::xxh3_64;

/// A term is known by its hash alone.
pub type Term = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// In lower case and without accents, but not yet stemmed.
    Word(&'a str),
    /// Two neighbours in a script without spaces, or in Korean, whose words carry their particles.
    Pair(char, char),
    /// One character of such a script.
    Single(char),
}

impl Token<'_> {
    /// Tells tokens apart at a fraction of the cost of `term`.
    pub fn spelling(self) -> u64 {
        match self {
            Self::Word(word) => xxh3_64(word.as_bytes()),
            Self::Pair(first, second) => u64::from(first) << 32 | u64::from(second),
            Self::Single(character) => u64::from(character),
        }
    }

    pub fn term(self) -> Term {
        match self {
            Self::Word(word) if word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                xxh3_64(Stemmer::new(Algorithm::English).stem(word).as_bytes())
            }
            other => other.spelling(),
        }
    }
}

/// The term that only a document of just this name holds.
pub fn name_term(name: &str) -> Term {
    // No word has a space in it.
    xxh3_64(format!("name {}", name.trim().nfkc()).to_lowercase().as_bytes())
}

/// A longer run is data, and only its start is kept.
const MAX_WORD_BYTES: usize = 48;

pub fn tokenize(text: &str, emit: impl FnMut(Token<'_>)) {
    let mut tokenizer = Tokenizer { word: String::new(), previous: None, emit };
    let mut rest = text;
    while !rest.is_empty() {
        let (plain, other) = rest.split_at(rest.bytes().position(|byte| !byte.is_ascii()).unwrap_or(rest.len()));
        plain.bytes().for_each(|byte| tokenizer.push_ascii(byte));
        let (wide, after) = other.split_at(other.bytes().position(|byte| byte.is_ascii()).unwrap_or(other.len()));
        wide.nfkc().for_each(|character| tokenizer.push(character));
        rest = after;
    }
    tokenizer.end_word();
}

struct Tokenizer<F> {
    word: String,
    previous: Option<char>,
    emit: F,
}

impl<F: FnMut(Token<'_>)> Tokenizer<F> {
    #[inline]
    fn push_ascii(&mut self, byte: u8) {
        self.previous = None;
        if byte.is_ascii_alphanumeric() { self.extend_word(byte.to_ascii_lowercase().into()) } else { self.end_word() }
    }

    fn push(&mut self, character: char) {
        if is_unspaced(character) {
            self.end_word();
            let character = simplified(character);
            (self.emit)(Token::Single(character));
            if let Some(previous) = self.previous.replace(character) {
                (self.emit)(Token::Pair(previous, character));
            }
            return;
        }
        self.previous = None;
        if !character.is_alphanumeric() && !is_combining_mark(character) {
            return self.end_word();
        }
        for lower in character.to_lowercase() {
            decompose_canonical(lower, |part| {
                // Accents, and the selectors that follow an emoji.
                if !matches!(part, '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}') {
                    self.extend_word(part);
                }
            });
        }
    }

    #[inline]
    fn extend_word(&mut self, character: char) {
        if self.word.len() < MAX_WORD_BYTES {
            self.word.push(character);
        }
    }

    #[inline]
    fn end_word(&mut self) {
        if !self.word.is_empty() {
            (self.emit)(Token::Word(&self.word));
            self.word.clear();
        }
    }
}

fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// Han, kana, Hangul, Thai and Lao.
fn is_unspaced(character: char) -> bool {
    is_han(character)
        || matches!(character, '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{ac00}'..='\u{d7a3}'
            | '\u{e01}'..='\u{eff}')
}

/// Traditional characters are indexed as simplified ones, so that either script finds both.
pub fn simplified(character: char) -> char {
    SIMPLIFIED.get(&character).copied().unwrap_or(character)
}

static SIMPLIFIED: LazyLock<AHashMap<char, char>> = LazyLock::new(|| {
    let pairs = hanconv::RawDictionary::TSCharacters.iter();
    pairs.filter_map(|(from, to)| from.chars().next().zip(to.chars().next())).collect()
});

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        tokenize(text, |token| terms.push(token.term()));
        terms
    }

    #[test]
    fn spellings_of_one_text_give_the_same_terms() {
        for (one, other) in [
            ("Merging PDFs, tables", "merged pdfs table"),
            ("ＰＤＦ", "pdf"),
            ("Résumé", "resume"),
            ("re\u{301}sume\u{301}", "résumé"),
            ("週報數據", "周报数据"),
            ("ﾃﾞｰﾀ", "データ"),
            ("\u{1112}\u{1161}\u{11ab}글", "한글"),
            ("合并PDF文件", "合并 pdf，文件"),
            ("ОТЧЁТ", "отчет"),
        ] {
            assert_eq!(terms(one), terms(other), "{one}");
        }
    }

    #[test]
    fn pairs_stop_at_punctuation() {
        let mut pairs = Vec::new();
        tokenize("写周报。发送", |token| {
            if let Token::Pair(first, second) = token {
                pairs.push(format!("{first}{second}"));
            }
        });
        assert_eq!(pairs, ["写周", "周报", "发送"]);
    }
}
