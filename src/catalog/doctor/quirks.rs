//! The things about a skill's file that some host minds, found without regard to any host.

use serde_json::Value;

use crate::{
    disk,
    frontmatter::{self, Fault, FaultKind, Frontmatter},
    skill::{self, Document, Flaw, Location, Rule},
    text::{self, shorten},
};

const MAX_NAME_CHARS: usize = 64;
const FLAGS: [&str; 2] = ["disable-model-invocation", "user-invocable"];
const RETIRED_FLAGS: [&str; 3] = ["disableModelInvocation", "modelInvocable", "userInvocable"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quirk {
    Unreadable,
    /// Past a limit of ours, so we cannot tell more.
    Oversized,
    NotUtf8,
    HoldsNul,
    Utf8Bom,
    WrongFileName,
    Flat,
    BlankBeforeFence,
    SpaceAfterFence,
    NoFrontmatter,
    UnclosedFence,
    /// Invalid only by `: ` in a plain value, or a value that opens with one of ``[{@` ``.
    ProseInYaml,
    InvalidYaml,
    LooseIndentation,
    AliasBomb,
    RepeatedKey,
    RepeatedNameOrDescription,
    NameMissing,
    NameIsNumber,
    NameIsList,
    NameNotKebabCase,
    NameLong,
    DescriptionMissing,
    DescriptionBlank,
    DescriptionIsNumber,
    DescriptionIsList,
    MetadataNotMapping,
    FlagUnreadable,
    FlagRetired,
    HiddenByFlag,
    HiddenByCodexPolicy,
    LimitedToPaths,
}

#[derive(Debug)]
pub(super) struct Observation {
    pub quirk: Quirk,
    pub line: Option<usize>,
    pub cause: String,
    pub fix: &'static str,
}

#[derive(Debug, Default)]
pub(super) struct Observed {
    /// The `name` exactly as YAML gives it, if that is text.
    pub name: Option<String>,
    pub observations: Vec<Observation>,
}

impl Observed {
    fn add(&mut self, quirk: Quirk, line: Option<usize>, cause: impl Into<String>, fix: &'static str) {
        self.observations.push(Observation { quirk, line, cause: cause.into(), fix });
    }

    fn add_flaw(&mut self, quirk: Quirk, flaw: Flaw) {
        self.add(quirk, flaw.line, flaw.to_string(), flaw.rule.fix());
    }

    pub fn of(location: &Location) -> Self {
        let mut observed = Self::default();
        let file_name = location.file.file_name().unwrap_or_default().to_string_lossy();
        if location.is_flat && !file_name.ends_with(".md") {
            observed.add(
                Quirk::WrongFileName,
                None,
                format!("{file_name} does not end in .md"),
                "make it NAME/SKILL.md",
            );
        } else if location.is_flat {
            observed.add(
                Quirk::Flat,
                None,
                "it is a single file, not a folder with a SKILL.md",
                "move it to NAME/SKILL.md",
            );
        } else if !location.folder().join("SKILL.md").exists() && location.file.exists() {
            observed.add(
                Quirk::WrongFileName,
                None,
                format!("the file is named {file_name}, not SKILL.md"),
                "rename it to SKILL.md",
            );
        }
        match disk::read(&location.file, skill::MAX_BYTES).map_err(Flaw::from) {
            Ok(bytes) => observed.read_bytes(&bytes),
            Err(flaw) => {
                observed.add_flaw(if flaw.rule == Rule::TooLarge { Quirk::Oversized } else { Quirk::Unreadable }, flaw)
            }
        }
        let policy = disk::read_text(&location.folder().join("agents").join("openai.yaml"), 1 << 20).ok();
        if policy
            .and_then(|text| frontmatter::from_yaml::<Value>(&text).ok())
            .is_some_and(|yaml| yaml["policy"]["allow_implicit_invocation"] == false)
        {
            observed.add(
                Quirk::HiddenByCodexPolicy,
                None,
                "agents/openai.yaml sets `allow_implicit_invocation: false`",
                "remove that line, or call the skill by name",
            );
        }
        observed
    }

    fn read_bytes(&mut self, bytes: &[u8]) {
        let Ok(text) = str::from_utf8(bytes) else {
            return self.add(Quirk::NotUtf8, None, "the file is not UTF-8 text", Rule::NotText.fix());
        };
        if let Some(at) = text.find('\0') {
            self.add(Quirk::HoldsNul, Some(text::line_at(text, at)), "the file holds a NUL character", "remove it");
        }
        let text = text.strip_prefix('\u{feff}').map_or(text, |rest| {
            self.add(Quirk::Utf8Bom, Some(1), "the file starts with a byte order mark", "save it as UTF-8 without one");
            rest
        });
        match Frontmatter::parse(text) {
            Ok(frontmatter) => {
                self.read_fences(text, &frontmatter);
                self.read_fields(&frontmatter);
            }
            Err(fault) => self.add_flaw(quirk_of(&fault), fault.into()),
        }
    }

    fn read_fences(&mut self, text: &str, frontmatter: &Frontmatter) {
        if !text.starts_with("---") {
            self.add(
                Quirk::BlankBeforeFence,
                Some(1),
                "there is blank space before the opening `---`",
                "make `---` the first line",
            );
        }
        if !text.contains('\n') {
            self.add(
                Quirk::NoFrontmatter,
                Some(1),
                "its lines end in a bare carriage return",
                "save it with LF or CRLF line ends",
            );
        }
        let head: Vec<&str> = text::lines(text).take(frontmatter.body_line - 1).collect();
        if let Some(index) = head.iter().position(|line| *line != "---" && line.trim_end() == "---") {
            self.add(
                Quirk::SpaceAfterFence,
                Some(index + 1),
                format!("there are spaces after the `---` on line {}", index + 1),
                "remove them",
            );
        }
        let Some(line) = frontmatter.line_of_strict_fault() else { return };
        if frontmatter.repaired_lines.is_empty() {
            self.add(
                Quirk::LooseIndentation,
                Some(line),
                format!("invalid YAML at line {line}: it is not indented enough"),
                "indent it",
            );
        }
        for &line in &frontmatter.repaired_lines {
            let value = head.get(line - 1).and_then(|text| text.split_once(':')).map_or("", |(_, value)| value.trim());
            let is_wrapped = head.get(line).is_some_and(|next| next.starts_with(' ') && !next.contains(':'));
            let is_prose = !is_wrapped
                && !value.starts_with(['"', '\'', '|', '>'])
                && (value.contains(": ") || value.starts_with(['[', '{', '@', '`']));
            self.add(
                if is_prose { Quirk::ProseInYaml } else { Quirk::InvalidYaml },
                Some(line),
                format!("invalid YAML at line {line}"),
                Rule::YamlRepaired.fix(),
            );
        }
    }

    /// Hosts know keys in lower case only.
    fn read_fields(&mut self, frontmatter: &Frontmatter) {
        let field = |key: &str| frontmatter.fields.get(key).filter(|value| !value.is_null() && **value != "");
        let at = |key: &str| frontmatter.line_of(key);
        if let Some(line) = frontmatter.line_of_repeated_key() {
            let is_main = frontmatter
                .repeats
                .iter()
                .any(|repeat| ["name", "description", "metadata"].contains(&repeat.key.as_str()));
            let quirk = if is_main { Quirk::RepeatedNameOrDescription } else { Quirk::RepeatedKey };
            self.add(
                quirk,
                Some(line),
                format!("invalid YAML at line {line}: a key is given twice"),
                Rule::KeyRepeated.fix(),
            );
        }
        let keys = [
            ("name", [Quirk::NameMissing, Quirk::NameIsNumber, Quirk::NameIsList]),
            ("description", [Quirk::DescriptionMissing, Quirk::DescriptionIsNumber, Quirk::DescriptionIsList]),
        ];
        for (key, [missing, number, list]) in keys {
            match field(key) {
                Some(Value::String(_)) => {}
                None if frontmatter.text(key).is_some() => self.add(
                    missing,
                    at(key),
                    format!("the key `{key}` is not in lower case"),
                    "write it in lower case",
                ),
                None => self.add(missing, at(key), format!("there is no `{key}`"), "add it to the frontmatter"),
                Some(value) => {
                    let quirk = if value.is_array() || value.is_object() { list } else { number };
                    self.add(
                        quirk,
                        at(key),
                        format!("YAML does not read the `{key}` as text"),
                        Rule::YamlRepaired.fix(),
                    );
                }
            }
        }
        if let Some(name) = field("name").and_then(Value::as_str) {
            if !skill::has_kebab_shape(name) {
                self.add(
                    Quirk::NameNotKebabCase,
                    at("name"),
                    format!("the name `{}` is not kebab-case", shorten(name, 80)),
                    "use lower-case letters, digits and single hyphens",
                );
            }
            if text::one_line(name).chars().count() > MAX_NAME_CHARS {
                self.add(Quirk::NameLong, at("name"), "the name is over 64 characters", "shorten it");
            }
            self.name = Some(name.to_owned());
        }
        if field("description").and_then(Value::as_str).is_some_and(|typed| typed.trim().is_empty()) {
            self.add(Quirk::DescriptionBlank, at("description"), "the `description` is blank", "write one");
        }
        if !frontmatter.list("paths").is_empty() && field("paths").is_some() {
            let cause = "`paths` keeps it from the model until a matching file is in use";
            self.add(Quirk::LimitedToPaths, at("paths"), cause, "remove that key to have it always");
        }
        if field("metadata").is_some_and(|value| !value.is_object()) {
            self.add(
                Quirk::MetadataNotMapping,
                at("metadata"),
                "`metadata` is not a mapping",
                "make it `key: value` lines, or remove it",
            );
        }
        for key in FLAGS
            .into_iter()
            .filter(|key| frontmatter.fields.get(*key).is_some_and(|value| Document::read_flag(value).is_none()))
        {
            self.add(
                Quirk::FlagUnreadable,
                at(key),
                format!("`{key}` is neither true nor false"),
                "make it one of them",
            );
        }
        for key in RETIRED_FLAGS.into_iter().filter(|key| frontmatter.fields.contains_key(*key)) {
            self.add(
                Quirk::FlagRetired,
                at(key),
                format!("`{key}` is a retired key"),
                "use `disable-model-invocation` or `user-invocable`",
            );
        }
        if field(FLAGS[0]).and_then(Document::read_flag) == Some(true) {
            self.add(Quirk::HiddenByFlag, at(FLAGS[0]), super::HIDDEN_BY_FLAG.0, super::HIDDEN_BY_FLAG.1);
        }
    }
}

fn quirk_of(fault: &Fault) -> Quirk {
    match fault.kind {
        FaultKind::Missing => Quirk::NoFrontmatter,
        FaultKind::Unclosed => Quirk::UnclosedFence,
        FaultKind::InvalidYaml => Quirk::InvalidYaml,
        FaultKind::AliasBomb => Quirk::AliasBomb,
        FaultKind::TooLarge => Quirk::Oversized,
    }
}
