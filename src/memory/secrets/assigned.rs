//! Whether the value after a name such as `password` or `token` is a secret, or a type, a path or prose.

use super::{
    candidate::{
        Candidate, QUOTES, is_algorithm, is_among, is_common, is_drawn, is_file_name, is_inflected, is_quoted,
        is_random, is_reference, words,
    },
    code::is_code,
};

fn follows_colon(found: &Candidate) -> bool {
    found.lead.trim_end().ends_with(':')
}

fn ends_line(found: &Candidate) -> bool {
    found.after.trim_start_matches(['.', ' ']).chars().next().is_none_or(char::is_control)
}

/// As in `password: SecretStr`, `pass: wgpu::RenderPass` or `authToken: AuthToken`.
fn is_type(found: &Candidate) -> bool {
    const ENDINGS: &str =
        "str string bytes buffer array type field input hash hasher encoder token source provider ref";
    let value = found.value.trim_start_matches('&').trim_end_matches(['?', '{', '[', ']']);
    let is_named = || {
        words(value).count() > 1
            && (words(value).last().is_some_and(|last| is_among(ENDINGS, last))
                || found.name().replace('_', "").eq_ignore_ascii_case(value))
    };
    follows_colon(found)
        && value.chars().all(|c| c.is_ascii_alphabetic() || "_:".contains(c))
        && (value.contains("::") || value.starts_with(char::is_uppercase) && is_named())
}

/// As in "password: rotation is monthly".
fn opens_sentence(found: &Candidate) -> bool {
    let next = found.after.strip_prefix(' ').and_then(|rest| rest.split(' ').next());
    found.before.ends_with(": ") && is_inflected(found.value) && next.is_some_and(is_common)
}

pub fn is_assigned_password(found: &Candidate) -> bool {
    const OTHER_PASSES: &str = "proxy fastcgi uwsgi scgi grpc render compute shadow depth first second last next one \
        two single multi low high band must should";
    let (name, value) = (found.name(), found.value);
    let is_folder = name == "PWD" && value.starts_with('/');
    let is_other_pass = match name.strip_suffix("_pass") {
        Some(sort) => words(sort).last().is_some_and(|sort| is_among(OTHER_PASSES, sort)),
        None if name.eq_ignore_ascii_case("pass") => {
            let has_account =
                ["user", "login", "账号", "用户"].iter().any(|cue| found.near().to_lowercase().contains(cue));
            !(has_account || value.len() >= 6 && is_random(value))
        }
        None => false,
    };
    let is_address = ["http://", "https://"].iter().any(|scheme| value.starts_with(scheme));
    !(is_folder || is_other_pass || is_address || is_reference(found) || is_type(found) || is_code(found))
        && (is_quoted(found) || !is_common(value) && !opens_sentence(found))
}

/// As in "Password for staging: …", where prose follows as often as a password.
pub fn is_labelled_password(found: &Candidate) -> bool {
    let is_plain = ends_line(found) && !is_inflected(found.value) && !found.value.contains('/');
    found.value.len() >= 6
        && (is_quoted(found) || is_random(found.value) || is_plain)
        && !is_algorithm(found.value)
        && is_assigned_password(found)
}

/// Two texts in brackets are a name and its value only in a call that sets something.
pub fn is_paired(found: &Candidate) -> bool {
    let is_argument = found.lead.contains(',') && !found.lead.contains("value");
    let called = found.near().rsplit_once('(').and_then(|(call, _)| call.rsplit(|c: char| !c.is_alphabetic()).next());
    let sets =
        |call: &str| ["define", "set", "put", "env", "getenv"].iter().any(|verb| call.to_lowercase().starts_with(verb));
    !is_argument || called.is_some_and(sets)
}

/// For a name such as `STRIPE_KEY` or `TOKEN_EU`, which counts only with a value that looks drawn by chance.
pub fn is_drawn_key(found: &Candidate) -> bool {
    const HARMLESS: &str = "id ids name path file dir url uri hash sha sha256 digest fingerprint checksum public pub \
        publishable cache primary foreign partition sort row object idempotency dedup gpg pgp host commit address \
        algorithm type prefix header version";
    let (name, value) = (found.name(), found.value);
    let previous = found.near().split_whitespace().next_back().filter(|_| name.eq_ignore_ascii_case("key"));
    let is_variable = name == name.to_uppercase() && name.contains('_');
    let is_long = value.split(['-', '_', '.', '/', ':']).any(|run| run.len() >= 16 && is_random(run));
    let is_password = name.to_lowercase().contains("passw") && found.lead.contains(['=', ':']);
    let is_commit = value.len() == 40 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_drawn(value) && !is_commit || is_variable && (is_long || is_password && value.len() >= 6 && is_random(value)))
        && words(name).any(|word| is_among("key apikey token secret password passwd", word))
        && !words(name).chain(previous).any(|word| is_among(HARMLESS, word))
        && !value.contains("://")
        && !is_algorithm(value)
        && !is_reference(found)
}

/// As in "Unexpected token: identifier", a design token, or the name of a Kubernetes secret.
fn is_named_thing(found: &Candidate) -> bool {
    const PARSED: &str = "unexpected expected invalid illegal unknown unrecognized bad missing next last current";
    let (name, value) = (found.name(), found.value);
    let is_parsed = found.near().split_whitespace().next_back().is_some_and(|word| is_among(PARSED, word));
    let is_resource = name == "secret"
        && follows_colon(found)
        && value.contains('-')
        && !words(value).any(|word| is_among("super very change changeme top key", word));
    let is_style = name == "token" && found.near().to_lowercase().ends_with("design ") && !is_drawn(value);
    is_style
        || value.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
            && !is_random(value)
            && (is_resource
                || name.eq_ignore_ascii_case("token") && (is_parsed || follows_colon(found) && is_inflected(value)))
}

pub fn is_said_password(found: &Candidate) -> bool {
    let before = found.before.trim_end_matches(|c| QUOTES.contains(&c) || " :：".contains(c));
    let is_stated =
        [" is", " was", " now", "是", "为", "為", "成", "了", "--password"].iter().any(|end| before.ends_with(end));
    let is_word = found.value.chars().all(|c| c.is_alphabetic() || "-_/:=' ".contains(c));
    let is_odd = !is_word && found.value.len() >= 6;
    let is_long = found.value.len() >= if ends_line(found) { 6 } else { 9 };
    let is_plain = is_quoted(found) || is_long && !is_inflected(found.value) && !found.value.contains('-');
    !is_reference(found)
        && !is_common(found.value)
        && !is_algorithm(found.value)
        && !found.value.contains("://")
        && if is_stated { is_odd || is_plain } else { is_odd && is_random(found.value) }
}

/// For wordings that fit prose too, and so count only with a value of letters and digits.
pub fn is_odd_password(found: &Candidate) -> bool {
    let value = found.value;
    let is_place = value.contains(['/', '=']) || is_file_name(value);
    // "Pass the password to oauth2-proxy" names a recipient, and "set the password to" a password.
    let sets =
        ["set", "chang", "rotat", "updat", "switch"].iter().any(|verb| found.near().to_lowercase().contains(verb));
    let is_recipient = found.lead.trim_end_matches(|c| QUOTES.contains(&c) || c == ' ').ends_with(" to") && !sets;
    let is_call = found.lead.contains('=') && value.starts_with(char::is_lowercase) && value.contains('(');
    value.len() >= 6
        && is_random(value)
        && !(is_recipient || is_call || is_place || is_common(value) || is_algorithm(value) || is_reference(found))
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
        && !is_type(found)
        && !is_code(found)
        && !is_named_thing(found)
        && !is_algorithm(found.value)
        && !is_reference(found)
        && !is_common(found.value)
        && !found.value.contains("://")
}
