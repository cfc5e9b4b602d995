//! Finding secrets and personal details in text, and telling them from ordinary technical text.

mod candidate;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::OnceLock};

use candidate::{
    Candidate, is_assigned_key, is_card, is_common, is_inflected, is_quoted, is_random, is_reference, is_said_password,
    opens_sentence, stands_alone,
};
use regex::bytes::{Captures, Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SecretKind")]
pub enum Kind {
    PrivateKey,
    Token,
    Password,
    CardNumber,
    IdNumber,
}

/// The secret is the last group of the pattern that takes part, or else the whole match.
struct Rule {
    /// Text without one of these, in lower case, cannot match. Most text so compiles no pattern at all.
    cues: &'static [&'static str],
    pattern: &'static str,
    confirms: fn(&Candidate) -> bool,
    compiled: OnceLock<Regex>,
}

const fn rule(cues: &'static [&'static str], pattern: &'static str, confirms: fn(&Candidate) -> bool) -> Rule {
    Rule { cues, pattern, confirms, compiled: OnceLock::new() }
}

/// A value in quotes, or up to a space or the punctuation of a Chinese sentence.
macro_rules! value {
    () => {
        r#"(?:"([^"\r\n]+)"|'([^'\r\n]+)'|`([^`\r\n]+)`|(?u:“([^“”\r\n]+)”)|["']?([!#-&(-_a-~][!-_a-~]*))"#
    };
}
macro_rules! assigned {
    () => {
        concat!(r#"(?:\\?["'`]|\*\*)?[ \t]*(?::=|=>|[:=]|(?u:：|＝))(?:\*\* )?[ \t]*\\?"#, value!())
    };
}
macro_rules! said {
    () => {
        concat!(r"(?:(?: (?:for|of|to|on) [^ \r\n]+(?: [^ \r\n]+){0,3}?)? (?:is|was)(?: now)?:? |[ \t]*(?u:是|为|為|改成|改为|设为)(?::|(?u:：))?[ \t]*| )", value!())
    };
}

const DIGITS: &[&str] = &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
const PASSWORD_CUES: &[&str] = &["pass", "pwd", "密码", "密碼", "口令"];
const KEY_CUES: &[&str] = &["secret", "token", "key", "密钥", "密鑰", "秘钥", "令牌"];

static SECRETS: [(Kind, Rule); 17] = [
    (
        Kind::PrivateKey,
        rule(
            &["private key"],
            r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?:[^-]|-[^-])*-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|(?:(?:\s|\\n)*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info):.*))*)",
            |_| true,
        ),
    ),
    (
        Kind::Token,
        rule(
            &[
                "akia",
                "asia",
                "ltai",
                "akid",
                "aiza",
                "ghp_",
                "gho_",
                "ghu_",
                "ghs_",
                "ghr_",
                "_pat_",
                "glpat-",
                "xox",
                "xapp-",
                "_live_",
                "_test_",
                "whsec_",
                "npm_",
                "hf_",
                "pypi-",
                "ya29.",
                "sg.",
                "eyj",
                "hooks.slack",
                "age-secret",
            ],
            concat!(
                r"\b(?:A[KS]IA[0-9A-Z]{16}\b|LTAI[0-9A-Za-z]{12,}|AKID[0-9A-Za-z]{28,}|AIza[\w-]{30,}",
                r"|gh[pousr]_[0-9A-Za-z]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|(?:xox[a-z]|xapp)-[\w-]{10,}",
                r"|(?:[sr]k_(?:live|test)|whsec)_[0-9A-Za-z]{16,}|(?:npm|hf)_[0-9A-Za-z]{30,}|pypi-[\w-]{50,}",
                r"|ya29\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
                r"|hooks\.slack\.com/services/[\w/]{20,}|AGE-SECRET-KEY-[0-9A-Z]{40,})",
            ),
            |_| true,
        ),
    ),
    (
        Kind::Token,
        rule(&["sk-"], r"\bsk-[\w-]{20,}", |found| {
            found.value.split('-').any(|part| part.len() >= 16)
                || is_random(found.value) && found.value.contains(char::is_uppercase)
        }),
    ),
    (
        Kind::Token,
        rule(&["bearer"], r"(?i)\bbearer +([\w.~+/=-]{8,})", |found| is_random(found.value) && !is_reference(found)),
    ),
    (
        Kind::Token,
        rule(
            &["authorization"],
            r#"(?i)authorization["']?: *["']?(?:basic|token|bearer) +([\w.~+/=-]{8,})"#,
            |found| !is_reference(found),
        ),
    ),
    (
        Kind::Password,
        rule(&["://"], r"://[^/:@\s]*:([^/\s]+)@", |found| !is_reference(found) && !is_common(found.value)),
    ),
    (
        Kind::Password,
        rule(
            &["curl", "mysql"],
            r#"\bcurl\b.{0,200}? (?:-u|--user) *["']?[^\s:]+:([^\s"']+)|\bmysql\w* (?:.{0,100}? )?-p["']?([^\s"']+)"#,
            |found| !is_reference(found) && !is_common(found.value),
        ),
    ),
    (
        Kind::Password,
        rule(
            PASSWORD_CUES,
            concat!(r"(?i:pass(?:word|wd|phrase|code)|(?:\b|_)pwd|_pass|(?u:密码|密碼|口令))", assigned!()),
            |found| !is_reference(found) && (is_quoted(found) || !is_common(found.value) && !opens_sentence(found)),
        ),
    ),
    (
        Kind::Password,
        rule(
            PASSWORD_CUES,
            concat!(r"(?i:pass(?:word|wd|phrase|code)|(?u:密码|密碼|口令))", said!()),
            is_said_password,
        ),
    ),
    (
        Kind::Token,
        rule(
            KEY_CUES,
            concat!(
                r"(?i:secret|token|(?:api|access|secret|private|app|account|auth|master|signing|encryption|license)[_ -]?key|secret_key_base|(?u:密钥|密鑰|秘钥|令牌))",
                assigned!()
            ),
            is_assigned_key,
        ),
    ),
    (
        Kind::Token,
        rule(
            KEY_CUES,
            concat!(r"(?i:secret|token|(?:api|access|secret)[_ -]?key|(?u:密钥|密鑰|秘钥|令牌))", said!()),
            |found| {
                found.value.len() >= 16
                    && is_random(found.value)
                    && !found.value.split('-').any(is_inflected)
                    && !is_reference(found)
            },
        ),
    ),
    (
        Kind::CardNumber,
        rule(DIGITS, r"\b[2-6]\d{3}(?:\d{9,15}|[ -]\d{6}[ -]\d{4,5}|(?:[ -]\d{4}){3}(?:[ -]\d{3})?)\b", is_card),
    ),
    (
        Kind::IdNumber,
        rule(DIGITS, r"\b[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dXx]\b", stands_alone),
    ),
    (
        Kind::Password,
        rule(PASSWORD_CUES, r"(?im)(?:\bpass *[:=] *|password: *[|>]?-?\r?\n[ \t]+)([!-9;-~]{6,})\r?$", |found| {
            is_random(found.value) && !is_reference(found)
        }),
    ),
    (
        Kind::CardNumber,
        rule(
            &["card", "卡"],
            r"(?i:\bcard(?: number| no\.?)?(?: is)?|(?u:卡号|卡號|银行卡|信用卡))(?:[ :#]|(?u:：|是|为))*(\d(?:[ -]?\d){12,18})\b",
            stands_alone,
        ),
    ),
    (
        Kind::IdNumber,
        rule(
            &["passport", "ssn", "id card", "id number", "身份", "护照"],
            r"(?i:\b(?:passport|ssn|id card|id number)(?: number| no\.?)?(?: is)?|(?u:(?:身份证|护照)号?码?))(?:[ :#]|(?u:：|是|为))*([A-Z]{0,2}\d{6,17}[\dXx])\b",
            stands_alone,
        ),
    ),
    (Kind::IdNumber, rule(DIGITS, r"\b[0-8]\d\d-\d\d-\d{4}\b", stands_alone)),
];

static CONTACTS: [Rule; 2] = [
    rule(&["@"], r"[\w.%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b", |found| {
        let is_address =
            found.after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_graphic()));
        !found.value.starts_with("git@")
            && !found.value.contains("@2x.")
            && !found.before.ends_with("//")
            && !is_address
    }),
    rule(
        DIGITS,
        r"\B\+\d{1,3}(?:[ -]?\(?\d{2,4}\)?){3,4}\b|\b1[3-9]\d[ -]?\d{4}[ -]?\d{4}\b|(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4}\b",
        |found| stands_alone(found) && found.value.bytes().filter(u8::is_ascii_digit).count() >= 10,
    ),
];

impl Rule {
    fn find(&self, text: &str, lower: &str) -> Vec<Range<usize>> {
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
            if groups.len() > 1 && !before.ends_with(['"', '\'', '`', '“']) {
                value = value.trim_end_matches(['.', ',', ';', ')', '"', '\'']);
            }
            let end = start + value.len();
            let candidate = Candidate { before, value, after: &text[end..] };
            (!value.is_empty() && (self.confirms)(&candidate)).then_some(start..end)
        };
        let (regex, mut found, mut from) = (self.compiled.get_or_init(compile), Vec::new(), 0);
        while let Some(groups) = regex.captures_at(text.as_bytes(), from) {
            let whole = groups.get_match().range();
            // A value that is turned down may itself be the name before a secret.
            let value_start = groups.iter().skip(1).flatten().last().map(|value| value.start());
            let secret = confirmed(groups);
            from = value_start.filter(|_| secret.is_none() && whole.len() < 200).unwrap_or(whole.end);
            found.extend(secret);
        }
        found
    }
}

/// In order, and none overlapping another.
pub fn find(text: &str) -> Vec<(Kind, Range<usize>)> {
    let lower = text.to_ascii_lowercase();
    let each = SECRETS.iter().flat_map(|(kind, rule)| rule.find(text, &lower).into_iter().map(|range| (*kind, range)));
    let mut found: Vec<_> = each.collect();
    found.sort_by_key(|(_, range)| range.start);
    found.dedup_by(|(_, later), (_, earlier)| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    found
}

/// Whether it holds an email address or a phone number.
pub fn has_contact(text: &str) -> bool {
    CONTACTS.iter().any(|rule| !rule.find(text, text).is_empty())
}
