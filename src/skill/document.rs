//! What a SKILL.md says: loaded leniently, with each irregularity on record.

use serde_json::Value;

use super::rules::{Flaw, Rule};
use crate::{frontmatter::Frontmatter, text::shorten};

/// From the Agent Skills specification.
const MAX_NAME_CHARS: usize = 64;
pub(super) const HIDE_FROM_MODEL: &str = "disable-model-invocation";
pub(super) const USER_INVOCABLE: &str = "user-invocable";

pub struct Document<'a> {
    pub name: String,
    pub description: String,
    pub frontmatter: Frontmatter<'a>,
    folder_name: &'a str,
}

impl<'a> Document<'a> {
    /// `folder_name` is the skill's folder, or a flat file's name without `.md`.
    pub fn parse(text: &'a str, folder_name: &'a str) -> Result<Self, Flaw> {
        let frontmatter = Frontmatter::parse(text)?;
        let mut conflicts =
            frontmatter.repeats.iter().filter(|repeat| repeat.differs).map(|repeat| repeat.key.as_str());
        if let Some(key) = conflicts.find(|key| ["name", "description"].contains(key)) {
            let message = format!("duplicate key: `{key}` is given twice, with different values");
            return Err(Flaw::new(Rule::KeyConflict, frontmatter.line_of(key), message));
        }
        let Some(description) = frontmatter.text("description").map(String::from) else {
            let line = frontmatter.line_of("description").unwrap_or(1);
            return Err(Flaw::new(Rule::DescriptionMissing, Some(line), "the description is missing or empty"));
        };
        let is_usable = |name: &str| !name.contains(|c: char| c == '/' || c == '\\' || c.is_control());
        let name = frontmatter
            .text("name")
            .filter(|name| is_usable(name))
            .map_or_else(|| folder_name.to_owned(), String::from);
        Ok(Self { name, description, frontmatter, folder_name })
    }

    /// `None` if it is absent or unreadable.
    pub fn flag(&self, key: &str) -> Option<bool> {
        Self::read_flag(self.frontmatter.get(key)?)
    }

    /// A flag in any of the spellings that DSH takes.
    pub fn read_flag(value: &Value) -> Option<bool> {
        match value.as_str().map_or_else(|| value.to_string(), str::to_ascii_lowercase).as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// An author who wrote the flag unclearly, or in DSH's retired spellings, still meant to hide the skill.
    pub fn is_model_invocable(&self) -> bool {
        let is_unclear = self.frontmatter.get(HIDE_FROM_MODEL).is_some() && self.flag(HIDE_FROM_MODEL).is_none();
        let is_contradicted =
            self.frontmatter.repeats.iter().any(|repeat| repeat.differs && repeat.key == HIDE_FROM_MODEL);
        let is_hidden = [HIDE_FROM_MODEL, "disableModelInvocation", "disable_model_invocation"]
            .iter()
            .any(|key| self.flag(key) == Some(true));
        !(is_unclear || is_contradicted || is_hidden || self.flag("modelInvocable") == Some(false))
    }

    pub fn is_user_invocable(&self) -> bool {
        self.flag(USER_INVOCABLE).or_else(|| self.flag("userInvocable")) != Some(false)
    }

    /// Tags and `whenToUse`: what search ranks beside the name and the description.
    pub fn keywords(&self) -> String {
        let mut words = self.frontmatter.list("tags");
        words
            .extend(["whenToUse", "when_to_use"].iter().filter_map(|key| self.frontmatter.text(key)).map(String::from));
        words.join(", ")
    }

    /// What a strict reader refuses. These are warnings, and `strict` unlists the skill for them.
    pub fn irregularities(&self) -> Vec<Flaw> {
        let frontmatter = &self.frontmatter;
        let repaired = frontmatter.repaired_lines.iter().map(|line| {
            Flaw::new(
                Rule::YamlRepaired,
                Some(*line),
                "invalid YAML, so the value was taken as typed; put it in double quotes, with \\ before any \" or \\ in it",
            )
        });
        let mut flaws: Vec<Flaw> = repaired.collect();
        let mut add = |rule, key: &str, message: String| flaws.push(Flaw::new(rule, frontmatter.line_of(key), message));
        match frontmatter.text("name") {
            None => {
                add(Rule::NameMissing, "name", format!("there is no `name`, so the folder's is used: `{}`", self.name))
            }
            Some(typed) => {
                if !is_kebab_case(&typed) {
                    let rule = "lower-case letters, digits and single hyphens, at most 64 characters";
                    add(
                        Rule::NameFormat,
                        "name",
                        format!("the name `{}` is not kebab-case ({rule})", shorten(&typed, 80)),
                    );
                }
                if self.name != self.folder_name {
                    let message =
                        format!("the name `{}` differs from its folder `{}`", shorten(&typed, 80), self.folder_name);
                    add(Rule::NameMismatch, "name", message);
                }
            }
        }
        if let Some(repeat) = frontmatter.repeats.first() {
            add(Rule::KeyRepeated, &repeat.key, format!("`{}` is given more than once", repeat.key));
        }
        // The specification itself gives `metadata` a mapping.
        if let Some((key, _)) =
            frontmatter.fields.iter().find(|(key, value)| *key != "metadata" && holds_mapping(value))
        {
            add(
                Rule::YamlSubset,
                key,
                format!("`{key}` holds a nested mapping, which hosts that read a subset of YAML refuse"),
            );
        }
        flaws
    }
}

fn holds_mapping(value: &Value) -> bool {
    value.is_object() || value.as_array().is_some_and(|items| items.iter().any(holds_mapping))
}

pub fn is_kebab_case(name: &str) -> bool {
    name.len() <= MAX_NAME_CHARS && has_kebab_shape(name)
}

/// `is_kebab_case`, at any length.
pub fn has_kebab_shape(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    name.split('-').all(is_word)
}
