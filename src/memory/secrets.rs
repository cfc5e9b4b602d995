//! Finding secrets and personal details in text, and telling them from ordinary technical text.

use std::{ops::Range, sync::OnceLock};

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

/// What surrounds a match, for the tests that a pattern cannot make.
struct Candidate<'a> {
    before: &'a str,
    value: &'a str,
    after: &'a str,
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

static SECRETS: [(Kind, Rule); 14] = [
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
            |found| !is_reference(found) && (is_quoted(found) || !is_common(found.value)),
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
            |found| found.value.len() >= 16 && is_random(found.value) && !is_reference(found),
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

fn is_quoted(found: &Candidate) -> bool {
    found.before.ends_with(['"', '\'', '“'])
}

/// Words that follow "password:" in prose, in a type or in an example.
fn is_common(value: &str) -> bool {
    const WORDS: &str = "a an the it is are was be in on at to of for from by with via and or if not no yes none null nil \
        true false undefined empty blank unset default required optional string str text int number bool boolean any \
        see ask use used set get read keep kept store stored saved same must should can will never always only do don't \
        your my our their this that pass password secret token key hidden hashed encrypted expired expires invalid \
        missing wrong incorrect correct valid changed change reset rotate rotated minimum min max run check enter write \
        needed unknown weak strong sent shown ignored disabled enabled";
    WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(value.trim_end_matches(':')))
}

/// A variable, a call, a path or a placeholder: it says where the secret is, and is none.
fn is_reference(found: &Candidate) -> bool {
    let value = found.value;
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphabetic() || "_.:".contains(c))
    };
    let is_variable =
        |name: &str| is_name(&name.replace(|c: char| c.is_ascii_digit(), "")) && name == name.to_uppercase();
    let names_a_secret =
        || ["pass", "pwd", "token", "secret", "key"].iter().any(|cue| value.to_lowercase().contains(cue));
    ["${", "$(", "{{", "<", "~/", "./", "../", "&str", "$env:", "%("].iter().any(|start| value.starts_with(start))
        || value
            .strip_prefix(['$', '%'])
            .is_some_and(|name| is_variable(name.trim_end_matches('%')) || is_name(name) && names_a_secret())
        || value.starts_with('{') && value.ends_with('}')
        || value.starts_with('/') && value[1..].contains('/') && !value.contains(['+', '=']) && !is_mixed_case(value)
        || value.chars().all(|c| "*xX.-_=>|{[\\".contains(c))
        || value.to_lowercase().starts_with("your") && names_a_secret() && !is_random(value)
        || is_variable(value) && value.contains('_') && names_a_secret()
        || !is_quoted(found)
            && value
                .split_once(['(', '[', '<'])
                .is_some_and(|(name, _)| is_name(name) && (name.len() > 3 || name == "env"))
        || !is_quoted(found) && is_name(value) && value.contains('.') && names_a_secret()
}

fn is_mixed_case(value: &str) -> bool {
    value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && value.contains(|c: char| c.is_ascii_digit())
}

/// Whether it looks drawn by chance, and not written in words.
fn is_random(value: &str) -> bool {
    let has_both = value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
    let is_unbroken = value.len() >= 20 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    !value.contains(' ') && (has_both || is_unbroken)
}

fn is_said_password(found: &Candidate) -> bool {
    const ALGORITHMS: [&str; 7] = ["sha", "md5", "argon2", "pbkdf2", "base64", "aes", "utf"];
    let before = found.before.trim_end_matches(['"', '\'', '`', '“', ' ', ':', '：']);
    let is_stated =
        [" is", " was", " now", "是", "为", "為", "成", "--password"].iter().any(|end| before.ends_with(end));
    let is_last = found.after.trim_start_matches(['.', ' ']).lines().next().is_none_or(str::is_empty);
    let is_word = found.value.chars().all(|c| c.is_alphabetic() || "-_/:=' ".contains(c));
    let is_odd = !is_word && found.value.len() >= 6;
    let is_plain = is_quoted(found)
        || is_last && found.value.len() >= 6 && !found.value.ends_with("ed") && !found.value.contains('-');
    !is_reference(found)
        && !is_common(found.value)
        && !ALGORITHMS.iter().any(|name| found.value.len() <= 10 && found.value.to_lowercase().starts_with(name))
        && !found.value.contains("://")
        && if is_stated { is_odd || is_plain } else { is_odd && is_random(found.value) }
}

fn is_assigned_key(found: &Candidate) -> bool {
    let is_count = found.value.len() < 8 && found.value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_prose = found.value.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
        && found.value.len() < 16
        && found.before.trim_end().ends_with(':')
        && found.after.starts_with(' ');
    found.value.len() >= 6
        && !is_count
        && !is_prose
        && !is_reference(found)
        && !is_common(found.value)
        && !found.value.contains("://")
}

/// Not a piece of a version, a decimal, a UUID or a path.
fn stands_alone(found: &Candidate) -> bool {
    fn joins(mut outward: impl Iterator<Item = char>) -> bool {
        matches!(outward.next(), Some('.' | '-' | '/')) && outward.next().is_some_and(|c| c.is_ascii_hexdigit())
    }
    !joins(found.before.chars().rev()) && !joins(found.after.chars())
}

fn is_card(found: &Candidate) -> bool {
    let digits: Vec<u32> = found.value.chars().filter_map(|c| c.to_digit(10)).collect();
    let passes = |digits: &[u32]| {
        let is_issued = match (digits[0] * 10 + digits[1], digits.len()) {
            (22..=27 | 35 | 40..=58, 16) | (34 | 37, 15) | (30 | 36 | 38, 14) | (60..=65, 16) | (62, 17..=19) => true,
            (40..=49, 13 | 19) => !found.value.bytes().all(|byte| byte.is_ascii_digit()) || digits.len() == 13,
            _ => false,
        };
        let doubled = |(place, digit): (usize, &u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
        is_issued && digits.iter().rev().enumerate().map(doubled).sum::<u32>() % 10 == 0
    };
    // Three digits after four groups may be the card's security code.
    stands_alone(found) && (passes(&digits) || found.value.len() == 23 && passes(&digits[..16]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        find(text).into_iter().map(|(_, range)| &text[range]).collect()
    }

    #[test]
    fn finds_exactly_the_secret() {
        // Put together here, so that scanners do not take this file for a leak.
        let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        let tokens =
            ["ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-", "AIza", "npm_", "hf_"];
        for token in
            tokens.map(|start| format!("{start}{random}")).into_iter().chain([format!("AKIA{}", "IOSFODNN7EXAMPLE")])
        {
            assert_eq!(found(&format!("用{token}登录, or ({token}).")), [&token, &token]);
        }
        let key = format!("-----BEGIN RSA {0}-----\nMIIEow\n{random}\n-----END RSA {0}-----", "PRIVATE KEY");
        assert_eq!(found(&format!("a\n{key}\nb")), [&key]);
        let cut = key.split("\n-----END").next().unwrap().replace("MIIEow\n", "");
        assert_eq!(found(&format!("{cut}\nand so on")), [&cut]);
        for (text, secret) in [
            ("password: hunter2", "hunter2"),
            ("Password = swordfish for staging", "swordfish"),
            ("DB_PASSWORD=p@ss,w0rd!", "p@ss,w0rd!"),
            ("password: $ecr3t", "$ecr3t"),
            ("**Password:** hunter2", "hunter2"),
            (r#"{"password": "two words"}"#, "two words"),
            ("the password is hunter2.", "hunter2"),
            ("the password for the staging box is Tr0ub4dor", "Tr0ub4dor"),
            ("my password is swordfish", "swordfish"),
            ("the password password=hunter2", "password=hunter2"),
            ("login --password hunter22 now", "hunter22"),
            ("数据库密码是Abc12345，别外传", "Abc12345"),
            ("密码：123456", "123456"),
            ("api_key: abcdef123456", "abcdef123456"),
            ("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
            ("the API key is 9f8e7d6c5b4a39281706", "9f8e7d6c5b4a39281706"),
            ("postgres://app:s3cret@db:5432/app", "s3cret"),
            ("curl -u me:s3cret https://example.com", "s3cret"),
            ("mysql -u root -ps3cret app", "s3cret"),
            ("Authorization: Bearer abc.def.123", "abc.def.123"),
            ("card 4111 1111 1111 1111.", "4111 1111 1111 1111"),
            ("card 4111 1111 1111 1111 123", "4111 1111 1111 1111 123"),
            ("amex 3782-822463-10005", "3782-822463-10005"),
            ("卡号5555555555554444", "5555555555554444"),
            ("身份证11010519491231002X。", "11010519491231002X"),
            ("SSN 123-45-6789", "123-45-6789"),
        ] {
            assert_eq!(found(text), [secret], "{text}");
        }
    }

    #[test]
    fn leaves_technical_text_alone() {
        for text in [
            "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8 and 1234567",
            "at 2027-01-04T12:00:46.123Z, 1798977646123, 1798977646123456789 and 20270104120046",
            "clone git@github.com:me/repo.git or ssh://git@host.example:22/a, then scp me@box.example:/tmp",
            "react@18.3.1, v10.200.3000, 192.168.100.200:8080, 0.4111111111111111",
            "550e8400-e29b-41d4-a716-446655440000",
            "token: $GITHUB_TOKEN, password=${DB_PASSWORD}, api_key: <your key>, secret: {{ vault }}",
            "token = os.environ['TOKEN']; password = config.password; apiKey: process.env.API_KEY",
            "password: string; max_token: 4096; PWD=/home/me/app; id-token: write",
            "The password is stored in the vault. Password: see the wiki. The token is short-lived.",
            "The password is bcrypt-hashed, and the password reset page uses token authentication.",
            "pip install sk-learn-contrib-extras-bundle; mysql -p app; Bearer authentication",
            "password: <REDACTED> and https://me:<REDACTED>@host",
            "密码是必填项，令牌为空时重试",
        ] {
            assert_eq!(found(text), [""; 0], "{text}");
            assert!(!has_contact(text), "{text}");
        }
    }

    #[test]
    fn notices_contacts() {
        for text in ["mail ann@example.com: soon", "电话13812345678", "+1 415 555 0100", "(415) 555-0100"] {
            assert!(has_contact(text) && find(text).is_empty(), "{text}");
        }
    }
}
