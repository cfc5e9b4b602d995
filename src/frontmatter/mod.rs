//! Markdown that opens with YAML between two `---` lines, read leniently and written plainly.

mod repair;
mod yaml;

use std::{borrow::Cow, fmt::Write};

use serde_json::{Map, Value};
pub use yaml::from_yaml;

use crate::text::{line_at, lines};

pub const MAX_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Missing,
    Unclosed,
    TooLarge,
    AliasBomb,
    InvalidYaml,
}

/// Why a file's frontmatter cannot be read. Lines count from 1, in the whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub line: usize,
    pub cause: String,
}

/// A top-level key that stands more than once, in any letter case. The last value is the one kept.
#[derive(Debug, PartialEq, Eq)]
pub struct Repeat {
    pub key: String,
    pub differs: bool,
}

#[derive(Debug)]
pub struct Frontmatter<'a> {
    /// Every top-level key, spelt and ordered as in the file.
    pub fields: Map<String, Value>,
    pub repeats: Vec<Repeat>,
    /// The lines that are not valid YAML, and whose values were taken as typed.
    pub repaired_lines: Vec<usize>,
    /// What follows the closing fence.
    pub body: &'a str,
    pub body_line: usize,
    pub yaml: &'a str,
    yaml_line: usize,
}

impl<'a> Frontmatter<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let (yaml, body, yaml_line) = split(text)?;
        let in_file = |fault: Fault| Fault { line: fault.line + yaml_line - 1, ..fault };
        let (pairs, repaired_lines) = match yaml::pairs(yaml) {
            Ok(pairs) => (pairs, Vec::new()),
            Err(fault) if fault.kind != FaultKind::InvalidYaml => return Err(in_file(fault)),
            Err(_) => {
                let (repaired, lines) = repair::quote_invalid_values(yaml);
                (yaml::pairs(&repaired).map_err(in_file)?, lines.into_iter().map(|line| line + yaml_line).collect())
            }
        };
        let (fields, repeats) = without_repeats(pairs);
        let body_line = yaml_line + line_at(yaml, yaml.len());
        Ok(Self { fields, repeats, repaired_lines, body, body_line, yaml, yaml_line })
    }

    /// A key's value, whatever the key's letter case. A key with no value is not there.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let found = self.fields.iter().find(|(typed, _)| typed.eq_ignore_ascii_case(key));
        found.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// A key's value as trimmed, non-empty text. What YAML reads as a number or a list is taken as typed.
    pub fn text(&self, key: &str) -> Option<Cow<'_, str>> {
        let text: Cow<'_, str> = match self.get(key) {
            Some(Value::String(text)) => text.trim().into(),
            Some(Value::Array(items)) if items.is_empty() => return None,
            // `#1 choice` is a comment to YAML, and prose to its author.
            None => self
                .typed(key)
                .filter(|typed| typed.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_alphanumeric)))?
                .into(),
            Some(value) => match (self.typed_value(key)?.1.split(" #").next().unwrap_or_default().trim(), value) {
                // Prose with a colon, on a line of its own.
                ("", Value::Object(pairs)) => {
                    let lines = pairs.iter().filter_map(|(start, rest)| Some(format!("{start}: {}", rest.as_str()?)));
                    lines.collect::<Vec<_>>().join(" ").into()
                }
                ("", _) => self.list(key).join(" ").into(),
                (typed, _) => typed.into(),
            },
        };
        (!text.is_empty()).then_some(text)
    }

    /// What follows a top-level key on its own line.
    pub fn typed(&self, key: &str) -> Option<&'a str> {
        self.typed_value(key).map(|(_, value)| value.trim())
    }

    /// A list of words, written as a YAML list or as one line with commas.
    pub fn list(&self, key: &str) -> Vec<String> {
        let word = |item: &Value| match item {
            Value::String(text) => Some(text.trim().to_owned()),
            Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
            _ => None,
        };
        let words: Vec<String> = match self.get(key) {
            Some(Value::Array(items)) => items.iter().filter_map(word).collect(),
            Some(Value::String(text)) => text.split([',', '，']).map(|part| part.trim().to_owned()).collect(),
            other => other.and_then(word).into_iter().collect(),
        };
        words.into_iter().filter(|word| !word.is_empty()).collect()
    }

    /// The last line of the file on which a top-level key stands.
    pub fn line_of(&self, key: &str) -> Option<usize> {
        self.typed_value(key).map(|(line, _)| line)
    }

    /// Where a parser that forgives nothing would stop.
    pub fn line_of_strict_fault(&self) -> Option<usize> {
        yaml::line_of_strict_fault(self.yaml).map(|line| line + self.yaml_line - 1)
    }

    /// Where a key, at any depth, first stands a second time in the same spelling.
    pub fn line_of_repeated_key(&self) -> Option<usize> {
        yaml::line_of_repeated_key(self.yaml).map(|line| line + self.yaml_line - 1)
    }

    fn typed_value(&self, key: &str) -> Option<(usize, &'a str)> {
        let lines = lines(self.yaml).enumerate().filter_map(|(index, line)| {
            let (typed, value) = line.split_once(':')?;
            typed
                .trim_end()
                .trim_matches(['"', '\''])
                .eq_ignore_ascii_case(key)
                .then_some((index + self.yaml_line, value))
        });
        lines.last()
    }
}

/// The YAML, the body, and the line on which the YAML starts.
fn split(text: &str) -> Result<(&str, &str, usize), Fault> {
    let opened = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let line = line_at(text, text.len() - opened.len());
    let fault = |kind, cause: &str| Fault { kind, line, cause: cause.into() };
    let rest =
        after_fence(opened).ok_or_else(|| fault(FaultKind::Missing, "the file does not open with a `---` line"))?;
    let starts = std::iter::once(0).chain(memchr::memchr2_iter(b'\n', b'\r', rest.as_bytes()).map(|at| at + 1));
    let (yaml, body) = starts
        .filter_map(|at| Some((&rest[..at], after_fence(&rest[at..])?)))
        .next()
        .ok_or_else(|| fault(FaultKind::Unclosed, "the frontmatter is never closed by a second `---` line"))?;
    if yaml.len() > MAX_BYTES {
        return Err(fault(FaultKind::TooLarge, "the frontmatter is over the limit of 64 KiB"));
    }
    Ok((yaml, body, line + 1))
}

fn after_fence(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("---")?.trim_start_matches(|c: char| c.is_whitespace() && c != '\r' && c != '\n');
    ["\r\n", "\n", "\r"].iter().find_map(|line_end| rest.strip_prefix(line_end)).or(rest.is_empty().then_some(rest))
}

fn without_repeats(pairs: Vec<(String, Value)>) -> (Map<String, Value>, Vec<Repeat>) {
    let mut spellings = std::collections::HashMap::with_capacity(pairs.len());
    let (mut fields, mut repeats) = (Map::with_capacity(pairs.len()), Vec::new());
    for (key, value) in pairs {
        let key: String = spellings.entry(key.to_ascii_lowercase()).or_insert(key).clone();
        if let Some(earlier) = fields.get(&key) {
            repeats.push(Repeat { differs: *earlier != value, key: key.to_ascii_lowercase() });
        }
        fields.insert(key, value);
    }
    (fields, repeats)
}

/// A whole file. Values are JSON, which is YAML too, so that they read back the same whatever they hold.
pub fn render(fields: &Map<String, Value>, body: &str) -> String {
    let mut text = String::from("---\n");
    for (key, value) in fields {
        let is_plain =
            key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let key = if is_plain { key.clone() } else { as_yaml(&key.as_str().into()) };
        let _ = writeln!(text, "{key}: {}", as_yaml(value));
    }
    text + "---\n" + body
}

/// JSON, with the few characters escaped that it leaves bare and YAML forbids or reads as a line end.
pub fn as_yaml(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        if matches!(character, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') {
            let _ = write!(text, "\\u{:04x}", character as u32);
        } else {
            text.push(character);
        }
    }
    text
}
