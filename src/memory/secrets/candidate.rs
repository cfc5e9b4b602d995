//! Whether what a pattern matched is a secret, or only looks like one.

/// What surrounds a match, for the tests that a pattern cannot make.
pub struct Candidate<'a> {
    pub before: &'a str,
    pub value: &'a str,
    pub after: &'a str,
}

pub fn is_quoted(found: &Candidate) -> bool {
    found.before.ends_with(['"', '\'', '“'])
}

/// Words that follow "password:" in prose, in a type or in an example.
pub fn is_common(value: &str) -> bool {
    const WORDS: &str = "a an the it is are was be in on at to of for from by with via and or if not no yes none null nil \
        true false undefined empty blank unset default required optional string str text int number bool boolean any \
        see ask use used set get read keep kept store stored saved same must should can will never always only do don't \
        your my our their this that pass password secret token key hidden hashed encrypted expired expires invalid \
        missing wrong incorrect correct valid changed change reset rotate rotated minimum min max run check enter write \
        needed unknown weak strong sent shown ignored disabled enabled";
    WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(value.trim_end_matches(':')))
}

/// A lower-case word with one of the endings of English prose.
pub fn is_inflected(value: &str) -> bool {
    const ENDINGS: &str = "ed ing ly ble ive ent ant al ion ous ary ory ic ful less ts ds ns where thing";
    value.bytes().all(|byte| byte.is_ascii_lowercase()) && ENDINGS.split(' ').any(|ending| value.ends_with(ending))
}

/// As in "password: rotation is monthly".
pub fn opens_sentence(found: &Candidate) -> bool {
    let next = found.after.strip_prefix(' ').and_then(|rest| rest.split(' ').next());
    found.before.ends_with(": ") && is_inflected(found.value) && next.is_some_and(is_common)
}

/// A variable, a call, a path or a placeholder: it says where the secret is, and is none.
pub fn is_reference(found: &Candidate) -> bool {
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
            && value.split_once(['(', '[', '<']).is_some_and(|(name, rest)| {
                is_name(name)
                    && (name.len() > 3 || name == "env")
                    && (!rest.starts_with(char::is_numeric) || rest.ends_with(']'))
            })
        || !is_quoted(found)
            && is_name(value)
            && value.contains('.')
            && value.starts_with(char::is_lowercase)
            && names_a_secret()
}

fn is_mixed_case(value: &str) -> bool {
    value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && value.contains(|c: char| c.is_ascii_digit())
}

/// Whether it looks drawn by chance, and not written in words.
pub fn is_random(value: &str) -> bool {
    let has_both = value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
    let is_unbroken = value.len() >= 20 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    !value.contains(' ') && (has_both || is_unbroken)
}

pub fn is_said_password(found: &Candidate) -> bool {
    const ALGORITHMS: [&str; 7] = ["sha", "md5", "argon2", "pbkdf2", "base64", "aes", "utf"];
    let before = found.before.trim_end_matches(['"', '\'', '`', '“', ' ', ':', '：']);
    let is_stated =
        [" is", " was", " now", "是", "为", "為", "成", "--password"].iter().any(|end| before.ends_with(end));
    let is_last = found.after.trim_start_matches(['.', ' ']).chars().next().is_none_or(char::is_control);
    let is_word = found.value.chars().all(|c| c.is_alphabetic() || "-_/:=' ".contains(c));
    let is_odd = !is_word && found.value.len() >= 6;
    let is_long = found.value.len() >= if is_last { 6 } else { 9 };
    let is_plain = is_quoted(found) || is_long && !is_inflected(found.value) && !found.value.contains('-');
    !is_reference(found)
        && !is_common(found.value)
        && !ALGORITHMS.iter().any(|name| found.value.len() <= 10 && found.value.to_lowercase().starts_with(name))
        && !found.value.contains("://")
        && if is_stated { is_odd || is_plain } else { is_odd && is_random(found.value) }
}

pub fn is_assigned_key(found: &Candidate) -> bool {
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
pub fn stands_alone(found: &Candidate) -> bool {
    fn joins(mut outward: impl Iterator<Item = char>) -> bool {
        matches!(outward.next(), Some('.' | '-' | '/')) && outward.next().is_some_and(|c| c.is_ascii_hexdigit())
    }
    !joins(found.before.chars().rev()) && !joins(found.after.chars())
}

pub fn is_card(found: &Candidate) -> bool {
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
