//! Whether what follows a name such as `password` is a program's way to the secret, and not the secret.

use super::candidate::{Candidate, is_among, is_quoted, words};

pub fn is_code(found: &Candidate) -> bool {
    if is_quoted(found) {
        is_prompt(found) || is_message(found.value)
    } else {
        is_expression(found) || is_syntax(found)
    }
}

/// In `input("Password: ")` the quote closes a text, and opens no value.
fn is_prompt(found: &Candidate) -> bool {
    let quote = found.before.chars().next_back().unwrap_or_default();
    let is_inside = [found.near(), found.lead].concat().matches(quote).count() % 2 == 0;
    is_inside && found.value.starts_with([')', ',', ';', ' '])
}

/// As in `errors.password = "Password is too short"`. A passphrase may hold the word too, but says nothing of it.
fn is_message(value: &str) -> bool {
    const SAYINGS: &str = "must required invalid incorrect cannot should too enter match";
    let has = |among| value.split(' ').any(|word| is_among(among, word.trim_end_matches('.')));
    let is_chinese =
        value.contains("密码") && ["请", "不能", "不正确", "错误", "必", "至少"].iter().any(|cue| value.contains(cue));
    has("password") && has(SAYINGS) || is_chinese && !value.contains(|c: char| c.is_ascii_alphabetic())
}

/// As in `api_key=api_key`, `token = refreshToken` or `const secret = req.body.value`.
fn is_expression(found: &Candidate) -> bool {
    const OWNERS: &str = "self this req request res response form body data args options props params config settings \
        session ctx process";
    let (name, value) = (found.name(), found.value.trim_end_matches(['}', ')', '!']));
    let (name_end, value_end) = (words(name).last().unwrap_or_default(), words(value).last().unwrap_or_default());
    let is_in_program = name.contains(char::is_lowercase) && !name.contains('-') && found.lead.contains('=');
    // A file of settings, where the value is the secret itself, has neither calls nor, as a rule, spaces.
    let is_passed_on = (found.near().contains('(') || found.lead.contains(" = "))
        && name_end.eq_ignore_ascii_case(value_end)
        && words(value).count() > 1
        && !words(value).any(|word| is_among("my super top very", word));
    let is_in_dictionary = found.lead.contains(['"', '\'']) && is_among("password token key secret", value_end);
    let is_member = value.split_once(['.', '?']).is_some_and(|(owner, _)| is_among(OWNERS, owner));
    let is_declared = found.near().split_whitespace().rev().take(2).any(|word| is_among("const let var val", word))
        && value.contains('.');
    value.starts_with(char::is_lowercase)
        && value.chars().all(|c| c.is_ascii_alphabetic() || "_.?".contains(c))
        && (is_member || is_in_dictionary || is_in_program && (is_passed_on || is_declared))
}

/// YAML's way to a vault, a path such as `Token::new`, or a shell's `${TOKEN:?}`, but not its `${TOKEN:-default}`.
fn is_syntax(found: &Candidate) -> bool {
    let is_expansion = found.near().trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').ends_with("${");
    let goes_on =
        |signs: &[&str]| found.before.ends_with(':') && signs.iter().any(|sign| found.value.starts_with(sign));
    is_among("!vault !secret !env !ref !sub", found.value)
        || goes_on(&[":"])
        || is_expansion && goes_on(&["?", "+", "-$", "-}"])
}
