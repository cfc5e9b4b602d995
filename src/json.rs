//! JSON into typed values, with errors that name the key and suggest the nearest one.

use std::io::{self, BufRead, Read};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Code, Error, Result};

/// The most that one request may hold, on any front.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// A parsed value takes hundreds of bytes, however short its text.
const MAX_REQUEST_VALUES: usize = 500_000;

pub fn request_too_large() -> Error {
    Error::new(Code::TooLarge, "the request is over the limit of 16 MiB")
}

/// The next line, mended, or `None` at the end of the input. One that is too long is cut just past the limit.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(MAX_REQUEST_BYTES as u64 + 2).read_until(b'\n', &mut line)?;
    mend_surrogates(&mut line);
    Ok((!line.is_empty()).then_some(line))
}

/// JavaScript and Python write half a surrogate pair where a text was cut inside an emoji, and serde refuses that.
fn mend_surrogates(json: &mut [u8]) {
    let half = |json: &[u8], at: usize, digits: &[u8]| {
        json.get(at..at + 6).is_some_and(|escape| {
            escape[..3].eq_ignore_ascii_case(b"\\ud") && digits.contains(&escape[3].to_ascii_lowercase())
        })
    };
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        if half(json, at, b"89ab") && half(json, at + 6, b"cdef") {
            at += 10;
        } else if half(json, at, b"89abcdef") {
            json[at..at + 6].copy_from_slice(b"\\ufffd");
        }
        at += 2;
    }
}

/// Refuses a request that is over a limit, without parsing it.
pub fn check_size(json: &[u8]) -> Result<()> {
    if json.trim_ascii_end().len() > MAX_REQUEST_BYTES {
        return Err(request_too_large());
    }
    let (mut is_in_text, mut is_escaped) = (false, false);
    let mut openings = json.iter().filter(|byte| {
        is_in_text ^= **byte == b'"' && !is_escaped;
        is_escaped = **byte == b'\\' && !is_escaped;
        !is_in_text && b"[{,".contains(byte)
    });
    if json.len() > MAX_REQUEST_VALUES && openings.nth(MAX_REQUEST_VALUES).is_some() {
        return Err(Error::new(Code::TooLarge, "the request is over the limit of 500,000 values"));
    }
    Ok(())
}

pub fn parse_request(text: &str) -> Result<Value> {
    check_size(text.as_bytes())?;
    serde_json::from_str(text).map_err(|error| Error::invalid(format!("the request is not valid JSON: {error}")))
}

/// `subject` says whose keys these are: `skill.open`, or the path of a file.
pub fn typed<T: DeserializeOwned>(value: Value, code: Code, subject: &str) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let (path, message) = (error.path().to_string(), error.into_inner().to_string());
        if let Some(rest) = message.strip_prefix("unknown field `") {
            // serde words it as: unknown field `x`, expected one of `a`, `b`
            let (typed, expected) = rest.split_once("`, ").unwrap_or((rest, ""));
            let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
            let hint = if known.is_empty() { "it takes none".into() } else { format!("use {}", known.join(", ")) };
            return Error::new(code, format!("{subject}: unknown key `{path}`")).hint(hint).suggest(typed, known);
        }
        let place = if path == "." { String::new() } else { format!("`{path}`: ") };
        Error::new(code, format!("{subject}: {place}{}", crate::text::shorten(&in_plain_words(&message), 300)))
    })
}

/// serde names what it expected by Rust's types.
fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.to_owned() };
    let expected = match expected {
        "usize" | "u64" | "u32" => "a whole number, 0 or more",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "path string" => "a path",
        other if other == "a map" || other.starts_with("struct ") => "an object",
        other => other,
    };
    format!("{found}, expected {expected}")
}

/// Lays `over` on `base`, key by key in objects and whole elsewhere.
pub fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over.clone(),
    }
}
