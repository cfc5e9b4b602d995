//! A token with no known prefix and no name before it, told from hashes, ids and identifiers by its shape.

use super::candidate::{Candidate, is_among};

/// The ids that services hand out are mostly shorter.
const MIN_CHARS: usize = 32;
/// Anything longer is encoded data.
const MAX_CHARS: usize = 200;

pub fn is_bare_token(found: &Candidate) -> bool {
    // As `lin_api_` or `tvly-`.
    let prefixed = found.value.split_inclusive(['_', '-']).take_while(|part| {
        part.ends_with(['_', '-']) && part.len() > 2 && !part.contains(|c: char| c.is_ascii_uppercase())
    });
    let (prefix, body) = found.value.split_at(prefixed.map(str::len).sum());
    is_by_chance(body.trim_end_matches('=')) && !is_public(found, prefix, body) && !is_part_of_more(found)
}

/// Digits and both cases, with few separators and little that could be a word.
fn is_by_chance(body: &str) -> bool {
    let count = |is_kind: fn(&u8) -> bool| body.bytes().filter(is_kind).count();
    let is_word = |run: &&str| run.len() >= 3 && run.contains(['a', 'e', 'i', 'o', 'u']);
    let in_words: usize = body.split(|c: char| !c.is_ascii_lowercase()).filter(is_word).map(str::len).sum();
    (MIN_CHARS..=MAX_CHARS).contains(&body.len())
        && count(u8::is_ascii_digit) > 0
        && count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)) * 6 >= body.len()
        && count(u8::is_ascii_punctuation) * 8 <= body.len()
        && count(u8::is_ascii_hexdigit) + "x".len() < body.len()
        && in_words * 3 < body.len()
}

/// Its start, or a word just before it, says that it is an id, a hash or a public key.
fn is_public(found: &Candidate, prefix: &str, body: &str) -> bool {
    const LABELS: &str = "id ids uid cid hash sha1 sha256 sha384 sha512 md5 h1 checksum digest integrity fingerprint \
        etag nonce challenge cursor base64 public pub pubkey publickey publishable pk sitekey address wallet mint verification \
        sheet spreadsheet symbol";
    const CHINESE: [&str; 5] = ["公钥", "哈希", "指纹", "地址", "编号"];
    // An SSH key, a PNG and a DER structure in base64, an IPFS address, and a C++ symbol.
    const STARTS: [&str; 5] = ["AAAA", "iVBOR", "MII", "Qm", "_ZN"];
    let near = found.near();
    let names = [near, prefix].into_iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()));
    let is_label = |name: &str| is_among(LABELS, name) || name.ends_with("Id") || name.ends_with("ID");
    names.filter(|name| !name.is_empty()).rev().take(3).any(is_label)
        || CHINESE.iter().any(|label| near.contains(label))
        || STARTS.iter().any(|start| body.starts_with(start))
}

/// A piece of an address, of a file's name or of a block of base64. A URL's signature grants access, and is none.
fn is_part_of_more(found: &Candidate) -> bool {
    let word = found.near().rsplit(|c: char| !c.is_ascii_graphic() || "\"'`".contains(c)).next().unwrap_or_default();
    let is_signature = ["sig=", "signature="].iter().any(|name| word.to_ascii_lowercase().ends_with(name));
    let has_suffix = found.after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let above = found.before.trim_end_matches([' ', '\t']).strip_suffix('\n').and_then(|text| text.lines().next_back());
    let is_block = above
        .map(str::trim)
        .is_some_and(|line| line.starts_with("-----BEGIN") || [64, 76].contains(&line.len()) && !line.contains(' '));
    let is_in_address = word.contains(['/', '?', '&', '#']) || word.ends_with(['.', ':']) && found.value.contains('/');
    is_in_address && !is_signature || is_path(found.value) || has_suffix || is_block
}

fn is_path(value: &str) -> bool {
    let is_folder = |part: &str| part.len() >= 4 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    value.contains('/') && value.split('/').any(is_folder)
}
