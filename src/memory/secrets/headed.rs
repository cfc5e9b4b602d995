//! A value alone on its line, under a title or a line that says what it is.

use std::ops::Range;

use super::{
    Kind,
    candidate::{Candidate, is_algorithm, is_common, is_drawn, is_file_name, is_inflected, is_random, is_reference},
};

const MAX_HEADING_BYTES: usize = 200;
const PASSWORDS: [&str; 9] = ["password", "passwd", "passphrase", "passcode", "pwd", "密码", "密碼", "口令", "授权码"];
const KEYS: [&str; 7] = ["key", "token", "secret", "密钥", "密鑰", "秘钥", "令牌"];

/// The kind of secret that "Staging DB password" or "API key (prod):" announces. "Password policy" announces none.
fn announced(line: &str) -> Option<Kind> {
    const OTHERS: [&str; 8] = ["public", "cache", "primary", "foreign", "gpg", "host", "sort", "idempotency"];
    let line = (line.len() <= MAX_HEADING_BYTES).then(|| line.to_ascii_lowercase())?;
    let ends = [" for ", " of ", " to ", " on ", "(", "（"].iter().filter_map(|qualifier| line.find(qualifier));
    ends.chain([line.len()]).find_map(|end| {
        let subject = line[..end].trim_end_matches([':', '：', '*', ' ', '是', '为']);
        let is_key = |key| {
            subject
                .strip_suffix(key)
                .is_some_and(|sort: &str| !OTHERS.iter().any(|other| sort.trim_end().ends_with(other)))
        };
        let is_password = PASSWORDS.iter().any(|name| subject.ends_with(name));
        is_password.then_some(Kind::Password).or_else(|| KEYS.into_iter().any(is_key).then_some(Kind::Token))
    })
}

/// `is_sure`: nothing else can be meant, so that a plain word counts too.
fn is_value(kind: Kind, value: &str, is_sure: bool) -> bool {
    let is_pin = value.bytes().all(|byte| byte.is_ascii_digit());
    let is_word = is_sure && !is_inflected(value) && !is_common(value) && !value.ends_with('.');
    value.len() >= 6
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && !(is_file_name(value) || value.ends_with(':') || value.contains("://") || is_algorithm(value))
        && !value.trim_end_matches('=').contains('=')
        && !is_reference(&Candidate { before: "", lead: "", value, after: "" })
        && match kind {
            Kind::Password => is_random(value) || is_pin || is_word,
            _ => is_drawn(value) || value.len() >= 16 && !value.contains(['-', '_']) && is_random(value),
        }
}

pub fn find(title: &str, text: &str) -> Vec<(Kind, Range<usize>)> {
    let titled = announced(title).map(|kind| (kind, !text.trim().contains('\n')));
    let (mut found, mut above, mut start) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        let is_wrapping = |c: char| c.is_whitespace() || "`\"'“”「」。".contains(c);
        let (value, at) =
            (line.trim_matches(is_wrapping), start + line.len() - line.trim_start_matches(is_wrapping).len());
        start += line.len();
        if value.is_empty() || line.starts_with("```") && line.trim_end().matches("```").count() == 1 {
            continue;
        }
        let heading = above.into_iter().chain(titled).find(|(kind, is_sure)| is_value(*kind, value, *is_sure));
        found.extend(heading.map(|(kind, _)| (kind, at..at + value.len())));
        above = announced(value).map(|kind| (kind, value.ends_with([':', '：'])));
    }
    found
}
