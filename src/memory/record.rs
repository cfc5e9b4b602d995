//! One record: read leniently from its file, and changed without disturbing the rest of that file.

use std::fmt;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::{
    error::{Code, Error, Result},
    frontmatter::{self, Fault, Frontmatter},
    text::{self, shorten},
};

pub(super) const FORMAT_VERSION: u64 = 1;
pub(super) const MAX_FILE_BYTES: u64 = 8 << 20;
/// Two values for one of these would leave open who may see the record, or what it is.
const DECISIVE_KEYS: [&str; 7] = ["id", "kind", "title", "project", "status", "expiresat", "sensitivity"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MemoryKind")]
pub enum Kind {
    Session,
    Skill,
    Warning,
    Persona,
    #[default]
    Note,
}

impl Kind {
    pub const NAMES: [&str; 5] = ["session", "skill", "warning", "persona", "note"];

    pub fn named(name: &str) -> Option<Self> {
        let kinds = [Self::Session, Self::Skill, Self::Warning, Self::Persona, Self::Note];
        kinds.into_iter().find(|kind| Self::NAMES[*kind as usize].eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Self::NAMES[*self as usize])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sensitivity {
    #[default]
    Public,
    Internal,
    Confidential,
    Secret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "MemoryState")]
pub enum State {
    Active,
    Expired,
    Superseded,
    Forgotten,
}

/// Times are milliseconds since 1970.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// From the top of the repository.
    pub path: String,
    pub is_archived: bool,
    pub kind: Kind,
    pub title: String,
    pub content: String,
    pub tags: Vec<String>,
    /// `None` for a global record.
    pub project: Option<String>,
    /// The projects whose model has forgotten this global record.
    pub forgotten_in: Vec<String>,
    pub source: Option<String>,
    pub created_ms: Option<i64>,
    pub updated_ms: Option<i64>,
    pub expires_ms: Option<i64>,
    /// Whether its own `status` lets it be recalled.
    pub is_active: bool,
    pub supersedes: Option<String>,
    pub superseded_by: Option<String>,
    /// As its file says. Old records say nothing.
    pub sensitivity: Option<Sensitivity>,
    /// A hash of all that is searched.
    pub(super) key: u128,
}

impl Record {
    /// `name` is the part of `path` below its root, which stays the same when the record is forgotten.
    pub(super) fn parse(text: &str, path: &str, name: &str, is_archived: bool) -> Result<Self> {
        let front = Frontmatter::parse(text).map_err(unreadable)?;
        let at = |key: &str, cause: String| damaged(cause, front.line_of(key).unwrap_or(1));
        if let Some(repeat) =
            front.repeats.iter().find(|repeat| repeat.differs && DECISIVE_KEYS.contains(&&*repeat.key))
        {
            return Err(at(&repeat.key, format!("`{}` is given twice, with different values", repeat.key)));
        }
        if let Some(version) = front.get("formatVersion").and_then(Value::as_u64).filter(|n| *n > FORMAT_VERSION) {
            return Err(at("formatVersion", format!("format version {version} needs a newer Repertoire")));
        }
        let field = |key: &str| front.text(key).map(String::from);
        let time = |key: &str| parse_time(&front.text(key)?).ok().map(Timestamp::as_millisecond);
        if let Some(Err(error)) = front.text("expiresAt").map(|typed| parse_time(&typed)) {
            return Err(at("expiresAt", format!("`expiresAt`: {}", error.cause)));
        }
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let title = field("title").unwrap_or_else(|| file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned());
        let (content, mut tags) = (tidy(front.body), front.list("tags"));
        if front.get("tags").is_some_and(Value::is_string) && tags.len() == 1 {
            tags = tags[0].split_whitespace().map(String::from).collect();
        }
        let level = |typed: String| serde_json::from_value(typed.to_lowercase().into()).unwrap_or(Sensitivity::Secret);
        Ok(Self {
            id: field("id").unwrap_or_else(|| format!("{:016x}", xxh3_64(name.as_bytes()))),
            path: path.to_owned(),
            is_archived,
            kind: field("kind").and_then(|kind| Kind::named(&kind)).or(Kind::named(folder)).unwrap_or_default(),
            project: field("project"),
            forgotten_in: front.list("forgottenIn"),
            source: field("source"),
            created_ms: time("createdAt"),
            updated_ms: time("updatedAt"),
            expires_ms: time("expiresAt"),
            is_active: field("status").is_none_or(|status| status.eq_ignore_ascii_case("active")),
            supersedes: field("supersedes"),
            superseded_by: field("supersededBy"),
            sensitivity: field("sensitivity").map(level),
            key: xxh3_128([title.as_str(), &tags.join(", "), &content].join("\0").as_bytes()),
            title,
            content,
            tags,
        })
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own.eq_ignore_ascii_case(tag.trim()))
    }
}

fn damaged(cause: String, line: usize) -> Error {
    Error::new(Code::Damaged, format!("{cause} (line {line})"))
}

pub(super) fn unreadable(fault: Fault) -> Error {
    damaged(fault.cause, fault.line)
}

/// A file of any kind as text to look through, with the same line ends from every system.
pub(super) fn readable(bytes: &[u8]) -> String {
    text::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)).replace("\r\n", "\n")
}

/// Without blank lines around it, and the same from every system. The first line keeps its indent.
pub(super) fn tidy(content: &str) -> String {
    let content = content.replace("\r\n", "\n").replace('\r', "\n");
    let blank = &content[..content.len() - content.trim_start().len()];
    content[blank.rfind('\n').map_or(0, |at| at + 1)..].trim_end().to_owned()
}

/// An ISO 8601 date or time. Without an offset it is in UTC. One that is too far off is the furthest that we can hold.
pub(super) fn parse_time(text: &str) -> Result<Timestamp> {
    let text = text.trim();
    let in_utc = |_| {
        let time: DateTime = text.trim_end_matches(['Z', 'z']).parse()?;
        let furthest = if time.year() > 0 { Timestamp::MAX } else { Timestamp::MIN };
        TimeZone::UTC.to_timestamp(time).or_else(|_| Timestamp::from_second(furthest.as_second()))
    };
    text.parse().or_else(in_utc).map_err(|_| {
        Error::invalid(format!("`{}` is not an ISO 8601 time", shorten(text, 60)))
            .hint("write it as 2030-01-31 or 2030-01-31T18:00:00Z")
    })
}

/// As JavaScript writes a time, so that records sort as text.
pub(super) fn time_text(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// Sets a key in whatever letter case it has. Null takes it out.
pub(super) fn set_field(fields: &mut Map<String, Value>, key: &str, value: Value) {
    let key = fields.keys().find(|typed| typed.eq_ignore_ascii_case(key)).map_or(key, String::as_str).to_owned();
    if value.is_null() {
        fields.shift_remove(&key)
    } else {
        fields.insert(key, value)
    };
}

/// The file with these keys set, and its other lines, comments among them, as they were.
pub(super) fn with_fields(text: &str, changes: &[(&str, Value)]) -> Result<String> {
    let front = Frontmatter::parse(text).map_err(unreadable)?;
    let line_end = ["\r\n", "\r"].into_iter().find(|end| front.yaml.ends_with(end)).unwrap_or("\n");
    let mut lines: Vec<String> = crate::text::lines_with_ends(text).map(String::from).collect();
    let (mut wanted, mut added) = (front.fields.clone(), String::new());
    for (key, value) in changes {
        set_field(&mut wanted, key, value.clone());
        let line =
            if value.is_null() { String::new() } else { format!("{key}: {}{line_end}", frontmatter::as_yaml(value)) };
        match front.line_of(key) {
            Some(number) => lines[number - 1] = line,
            None => added += &line,
        }
    }
    lines[front.body_line - 2].insert_str(0, &added);
    let edited = lines.concat();
    // A value that spans lines cannot be replaced line by line.
    let is_right = Frontmatter::parse(&edited)
        .is_ok_and(|edited| edited.fields == wanted && edited.repeats.iter().all(|repeat| !repeat.differs));
    if is_right {
        return Ok(edited);
    }
    // These are read as typed, and `007` written back as a number would be another id.
    for key in ["id", "title", "project", "source", "supersedes", "supersededBy"] {
        if let Some(typed) = front.text(key).filter(|_| changes.iter().all(|(changed, _)| *changed != key)) {
            set_field(&mut wanted, key, typed.into());
        }
    }
    Ok(frontmatter::render(&wanted, front.body))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_stood_twice_does_not_come_to_contradict_itself() {
        let changed =
            with_fields("---\nstatus: active\nstatus: active\n---\nText", &[("status", "old".into())]).unwrap();
        assert_eq!(changed, "---\nstatus: \"old\"\n---\nText");
    }

    #[test]
    fn a_rewritten_file_keeps_what_was_read_as_typed() {
        let text = "---\nid: 007\ntitle: 1.10\nstatus: >\n  active\n---\nText";
        let record =
            Record::parse(&with_fields(text, &[("status", "old".into())]).unwrap(), "a.md", "a.md", false).unwrap();
        assert_eq!((record.id.as_str(), record.title.as_str(), record.is_active), ("007", "1.10", false));
    }

    #[test]
    fn sets_a_field_whatever_ends_the_lines() {
        for end in ["\n", "\r\n", "\r"] {
            let text = |lines: &str| format!("---\n# Mine\n\n{lines}---\nText").replace('\n', end);
            let changed = with_fields(&text("a: 1\n"), &[("a", 2.into()), ("b", 3.into())]).unwrap();
            assert_eq!(changed, text("a: 2\nb: 3\n"));
        }
    }

    #[test]
    fn setting_keys_leaves_the_other_lines_alone() {
        let changes = [("status", "superseded".into()), ("project", Value::Null), ("supersededBy", "b".into())];
        assert_eq!(
            with_fields("\r\n---\r\n# mine\r\nproject: p\r\nstatus: active\r\nv: 1.10\r\n---\r\nText", &changes)
                .unwrap(),
            "\r\n---\r\n# mine\r\nstatus: \"superseded\"\r\nv: 1.10\r\nsupersededBy: \"b\"\r\n---\r\nText"
        );
        assert_eq!(
            with_fields("---\nstatus: >-\n  active\nmine: 1\n---\nText", &changes).unwrap(),
            "---\nstatus: \"superseded\"\nmine: 1\nsupersededBy: \"b\"\n---\nText"
        );
    }
}
