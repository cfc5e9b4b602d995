//! The names of the audit's rules, and what breaking one looks like.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    error::{Code, Error},
    frontmatter::{Fault, FaultKind},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    Unreadable,
    NotText,
    TooLarge,
    FrontmatterMissing,
    FrontmatterUnclosed,
    YamlInvalid,
    KeyConflict,
    DescriptionMissing,
    LinkLeavesProject,
    // The rules above keep a skill from loading. Those below are warnings.
    YamlRepaired,
    YamlSubset,
    KeyRepeated,
    NameMissing,
    NameFormat,
    NameMismatch,
    DescriptionCut,
    DescriptionShort,
    DescriptionLong,
    DescriptionRepeatsName,
    FieldType,
    FieldLong,
    BodyEmpty,
    BodyLong,
    BodyNoHeadings,
    LinkMissing,
    Shadowed,
    TooDeep,
    InvisibleUnicode,
    DownloadAndRun,
    SiblingMissing,
    NotCopied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Fatal,
    Warning,
}

impl Rule {
    pub fn severity(self, strict: bool) -> Severity {
        if strict || self <= Self::LinkLeavesProject { Severity::Fatal } else { Severity::Warning }
    }

    /// What to do about it, where the message alone does not say.
    pub fn fix(self) -> &'static str {
        match self {
            Self::Unreadable => "repair it so that it can be read, or remove it",
            Self::NotText => "save the file as UTF-8",
            Self::TooLarge => "move the bulk into other files of the skill",
            Self::FrontmatterMissing => {
                "start the file with `---`, `name: …`, `description: …` and `---`, each on a line"
            }
            Self::FrontmatterUnclosed => "add a `---` line after the last key",
            Self::YamlInvalid => "correct the indentation there, or put the value in double quotes",
            Self::YamlRepaired => "put the value in double quotes",
            Self::KeyConflict | Self::KeyRepeated => "keep one of the two",
            Self::DescriptionMissing => "add a `description:` that says what the skill does and when to use it",
            Self::LinkLeavesProject => "copy the skill into the project, or link it from one of your own zones",
            Self::NameMissing | Self::NameFormat | Self::NameMismatch => {
                "give the skill and its folder the same kebab-case name"
            }
            Self::Shadowed => "rename or remove one of the two, or open this one by its id",
            Self::TooDeep => "move it up, or raise `max_scan_depth`",
            _ => "change the file as the message says",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One breach of one rule in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaw {
    pub rule: Rule,
    pub line: Option<usize>,
    pub message: String,
}

impl Flaw {
    pub fn new(rule: Rule, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { rule, line, message: message.into() }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{} (line {line})", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl From<Fault> for Flaw {
    fn from(fault: Fault) -> Self {
        let rule = match fault.kind {
            FaultKind::Missing => Rule::FrontmatterMissing,
            FaultKind::Unclosed => Rule::FrontmatterUnclosed,
            FaultKind::TooLarge | FaultKind::AliasBomb => Rule::TooLarge,
            FaultKind::InvalidYaml => Rule::YamlInvalid,
        };
        let message =
            if rule == Rule::FrontmatterMissing { format!("no frontmatter: {}", fault.cause) } else { fault.cause };
        Self::new(rule, Some(fault.line), message)
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        let rule = match error.code {
            Code::TooLarge => Rule::TooLarge,
            Code::NotText => Rule::NotText,
            _ => Rule::Unreadable,
        };
        let line = error.cause.strip_prefix("line ").and_then(|rest| rest.split(' ').next()?.parse().ok());
        Self::new(rule, line, if line.is_some() { "the file is not UTF-8 text" } else { &error.cause })
    }
}
