//! Small text transforms, among them those that keep a stranger's text plain text.

use std::borrow::Cow;

use crate::error::{Code, Error, Result};

/// Bytes as text: UTF-8, or UTF-16 when a byte order mark says so.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => {
            let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            Err(Error::new(Code::NotText, format!("line {line} is not UTF-8 text")).hint("save the file as UTF-8"))
        }
    }
}

/// The line, counted from 1, on which a byte offset lies.
pub fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset]);
    ends.filter(|at| !bytes[*at..].starts_with(b"\r\n")).count() + 1
}

/// `str::lines`, but a lone carriage return ends a line too, as it does in YAML and Markdown.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    lines_with_ends(text).map(|line| line.trim_end_matches(['\r', '\n']))
}

pub fn lines_with_ends(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', text.as_bytes());
        let line;
        (line, text) = text.split_at(end.map_or(text.len(), |at| at + 1 + usize::from(text[at..].starts_with("\r\n"))));
        Some(line).filter(|line| !line.is_empty())
    })
}

/// Characters that show as nothing but can reorder text or carry hidden instructions.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2064}' | '\u{2066}'..='\u{2069}'
        | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line with single spaces, without control or invisible characters.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.extend(word.chars().filter(|c| !is_invisible(*c)));
    }
    line
}

/// At most `max_chars` characters, the last of them `…` if anything was cut.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    if text.len() <= max_chars || text.chars().nth(max_chars).is_none() {
        return text.into();
    }
    let end = text.char_indices().nth(max_chars.saturating_sub(1)).map_or(0, |(at, _)| at);
    format!("{}…", text[..end].trim_end()).into()
}

/// Characters as JavaScript counts them, which is never fewer than any other way.
pub fn utf16_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// Text that cannot open or close a tag of the frame that a model is given.
pub fn escape_tags(text: &str) -> String {
    text.replace('<', "&lt;").replace('>', "&gt;")
}

/// Text that cannot drive a terminal: every control character but line ends and tabs is spelt out.
pub fn for_terminal(text: &str) -> Cow<'_, str> {
    let drives = |c: char| (c.is_control() && c != '\n' && c != '\t') || is_invisible(c);
    if !text.contains(drives) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if drives(character) && !text[at..].starts_with("\r\n") {
            safe.extend(character.escape_unicode());
        } else {
            safe.push(character);
        }
    }
    safe.into()
}

/// `1 skill`, `2 skills`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortens_by_characters() {
        assert_eq!(shorten("周报生成", 4), "周报生成");
        assert_eq!(shorten("周报生成器", 4), "周报生…");
    }

    #[test]
    fn spells_out_terminal_escapes() {
        assert_eq!(for_terminal("a\x1b[2Jb\r\n"), "a\\u{1b}[2Jb\r\n");
    }
}
