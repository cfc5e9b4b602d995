//! A pattern, with the cues that spare most text from it and the test that confirms a match.

use std::{ops::Range, sync::OnceLock};

use regex::bytes::{Captures, Regex, RegexBuilder};

use super::candidate::{Candidate, QUOTES, without_punctuation};

pub const ANY: &[&str] = &[""];
pub const DIGITS: &[&str] = &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// The secret is the last group of the pattern that takes part, or else the whole match.
pub struct Rule {
    /// Text without one of these, in lower case, cannot match. Most text so compiles no pattern at all.
    cues: &'static [&'static str],
    pattern: &'static str,
    confirms: fn(&Candidate) -> bool,
    compiled: OnceLock<Regex>,
}

pub const fn rule(cues: &'static [&'static str], pattern: &'static str, confirms: fn(&Candidate) -> bool) -> Rule {
    Rule { cues, pattern, confirms, compiled: OnceLock::new() }
}

impl Rule {
    pub fn find(&self, text: &str, lower: &str) -> Vec<Range<usize>> {
        let is_cued = if self.cues == DIGITS {
            text.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit))
        } else {
            self.cues.iter().any(|cue| lower.contains(cue))
        };
        if !is_cued {
            return Vec::new();
        }
        let compile = || RegexBuilder::new(self.pattern).unicode(false).build().expect("the pattern is valid");
        let confirmed = |groups: Captures| {
            let Range { start, end } = groups.iter().flatten().last()?.range();
            let (before, mut value) = (text.get(..start)?, text.get(start..end)?);
            if groups.len() > 1 && !before.ends_with(QUOTES) {
                value = without_punctuation(value);
            }
            let end = start + value.len();
            let candidate =
                Candidate { before, lead: text.get(groups.get_match().start()..start)?, value, after: &text[end..] };
            (!value.is_empty() && (self.confirms)(&candidate)).then_some(start..end)
        };
        let (regex, mut found, mut from) = (self.compiled.get_or_init(compile), Vec::new(), 0);
        while let Some(groups) = regex.captures_at(text.as_bytes(), from) {
            let whole = groups.get_match().range();
            // A value that is turned down may itself be the name before a secret.
            let value_start = groups.iter().skip(1).flatten().last().map(|value| value.start());
            let secret = confirmed(groups);
            from = value_start
                .filter(|at| secret.is_none() && *at > whole.start && whole.len() < 200)
                .unwrap_or(whole.end);
            found.extend(secret);
        }
        found
    }
}
