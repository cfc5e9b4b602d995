//! Whether what a pattern matched is a secret, or only looks like one.

/// What surrounds a match, for the tests that a pattern cannot make.
pub struct Candidate<'a> {
    pub before: &'a str,
    /// The end of `before` that belongs to the match.
    pub lead: &'a str,
    pub value: &'a str,
    pub after: &'a str,
}

pub const QUOTES: [char; 5] = ['"', '\'', '`', '“', '「'];
/// Looking no further back than this keeps the gate linear.
const NEAR_BYTES: usize = 64;

impl<'a> Candidate<'a> {
    /// What stands just before the match, on its line.
    pub fn near(&self) -> &'a str {
        let start = self.before.len() - self.lead.len();
        let near = (start.saturating_sub(NEAR_BYTES)..start).find_map(|from| self.before.get(from..start));
        near.and_then(|near| near.rsplit('\n').next()).unwrap_or_default()
    }

    /// The whole identifier in which the match begins.
    pub fn name(&self) -> &'a str {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let start = self.before.len() - self.lead.len();
        let (back, on) = (self.near().bytes().rev().take_while(is_part), self.lead.bytes().take_while(is_part));
        &self.before[start - back.count()..start + on.count()]
    }
}

/// Without the signs of the sentence or call around it. A bracket that it opened itself is part of it.
pub fn without_punctuation(value: &str) -> &str {
    let bare = value.trim_end_matches(['.', ',', ';', ')', '"', '\'']);
    let is_open = bare.matches('(').count() > bare.matches(')').count() && value[bare.len()..].starts_with(')');
    &value[..bare.len() + usize::from(is_open)]
}

/// `words` has a space between each two.
pub fn is_among(words: &str, value: &str) -> bool {
    words.split(' ').any(|word| word.eq_ignore_ascii_case(value))
}

/// The words of `snake_case`, `kebab-case` or `camelCase`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let humps = name.as_bytes().chunk_by(|one, next| !(one.is_ascii_lowercase() && next.is_ascii_uppercase()));
    humps.filter_map(|hump| str::from_utf8(hump).ok()).flat_map(|hump| hump.split(['_', '-']))
}

pub fn is_quoted(found: &Candidate) -> bool {
    found.before.ends_with(['"', '\'', '“', '「'])
}

/// Words that follow "password:" in prose, in a type or in an example.
pub fn is_common(value: &str) -> bool {
    const WORDS: &str = "a an the it is are was be in on at to of for from by with via and or if not no yes none null nil \
        true false undefined empty blank unset default required optional string str text int number bool boolean any \
        see ask use used set get read keep kept store stored saved same must should can will never always only do don't \
        your my our their this that pass password secret token key hidden hashed encrypted expired expires invalid \
        missing wrong incorrect correct valid changed change reset rotate rotated minimum min max run check enter write \
        needed unknown weak strong sent shown ignored disabled enabled authorization_code await new post 1password";
    is_among(WORDS, value.trim_end_matches([':', ')']))
}

/// A lower-case word with one of the endings of English prose.
pub fn is_inflected(value: &str) -> bool {
    const ENDINGS: &str = "ed ing ly ble ive ent ant al ion ous ary ory ic ful less ts ds ns where thing";
    value.bytes().all(|byte| byte.is_ascii_lowercase()) && ENDINGS.split(' ').any(|ending| value.ends_with(ending))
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
        || ["pass", "pw", "token", "secret", "key"].iter().any(|cue| value.to_lowercase().contains(cue));
    let is_cut_short = value.ends_with("...") || found.after.starts_with("...") && value.ends_with(['-', '_']);
    ["${", "$(", "{{", "<", "~/", "./", "../", "&str", "$env:", "%("].iter().any(|start| value.starts_with(start))
        || value
            .strip_prefix(['$', '%'])
            .is_some_and(|name| is_variable(name.trim_end_matches('%')) || is_name(name) && names_a_secret())
        || value.starts_with('{') && value.ends_with('}')
        || value.contains('/') && [".key", ".pem", ".json", ".txt"].iter().any(|suffix| value.ends_with(suffix))
        || value.starts_with('/') && value[1..].contains('/') && !value.contains(['+', '=']) && !is_mixed_case(value)
        || value.chars().all(|c| "*xX.-_=>|{[\\#".contains(c))
        || value.len() <= 12 && is_cut_short
        || value.ends_with("-here") && value.contains("your-")
        || value.to_lowercase().starts_with("your") && names_a_secret() && !is_random(value)
        || is_variable(value) && value.contains('_') && names_a_secret()
        || !is_quoted(found)
            && value.split_once(['(', '[', '<']).is_some_and(|(name, rest)| {
                // `args[1]` and `token_hex(16)` are code; `Admin[123]` and `Summer(2024)` are not.
                let is_small = rest.bytes().take_while(u8::is_ascii_digit).count() <= 2;
                let is_code = name.contains(['_', '.'])
                    || name.starts_with(char::is_lowercase)
                        && (rest.ends_with(']') || name.contains(char::is_uppercase));
                is_name(name)
                    && (name.len() > 3 || name == "env")
                    && (!rest.starts_with(char::is_numeric) || is_small && is_code)
            })
        || !is_quoted(found)
            && is_name(value)
            && value.contains('.')
            && value.starts_with(char::is_lowercase)
            && names_a_secret()
}

pub fn is_file_name(value: &str) -> bool {
    let is_suffix = |end: &str| (2..=4).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_lowercase());
    value.rsplit_once('.').is_some_and(|(_, end)| is_suffix(end))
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

/// A stricter test, for names that say little: a long hexadecimal, or a long run that keeps changing its kind of sign.
pub fn is_drawn(value: &str) -> bool {
    let is_change = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    };
    value.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)).any(|run| {
        run.len() >= 32 && run.bytes().all(|byte| byte.is_ascii_hexdigit())
            || run.len() >= 16 && run.as_bytes().windows(2).filter(is_change).count() * 4 >= run.len()
    })
}

/// As `ed25519`, `AES-256-GCM` or `id_rsa`.
pub fn is_algorithm(value: &str) -> bool {
    const NAMES: &str = "sha md argon bcrypt scrypt pbkdf base aes utf rsa ed x ecdsa secp hs rs es sm hmac chacha poly \
        gcm cbc id ssh oauth k r";
    const SIZES: &str = "1 2 3 4 5 8 16 20 32 64 128 192 256 384 512 1024 1305 2048 3072 4096 25519";
    let parts = value.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    let mut parts = parts.flat_map(|part| part.split(|byte| b"-_".contains(byte))).filter(|part| !part.is_empty());
    value.starts_with(char::is_alphabetic)
        && parts.all(|part| str::from_utf8(part).is_ok_and(|part| is_among(NAMES, part) || is_among(SIZES, part)))
}

pub fn is_url_password(found: &Candidate) -> bool {
    let is_port = found
        .value
        .split_once(['?', '#'])
        .is_some_and(|(port, query)| port.parse::<u16>().is_ok() && query.contains('='));
    !is_port && !is_reference(found) && !is_common(found.value)
}

/// Not the ports of a container, nor an option of the next command.
pub fn is_command_password(found: &Candidate) -> bool {
    let start = ["mysql", "redis-cli", " login "].iter().filter_map(|command| found.lead.rfind(command)).max();
    let mut unquoted = found.lead[start.unwrap_or(0)..].split(['"', '\'']).step_by(2);
    let is_elsewhere = !found.lead.starts_with("curl")
        && unquoted.any(|part| part.contains([';', '|']) || part.contains("&&") || part.contains(" mkdir "));
    let is_ports = found.value.contains(':') && found.value.chars().all(|c| c.is_ascii_digit() || ".:".contains(c));
    !is_elsewhere && !is_ports && !is_reference(found) && !is_common(found.value)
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
