//! What an install, an update or a removal did, or would do.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{Code, Error, Result},
    skill::{Rule, Severity},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SourcedSkillStatus")]
pub enum Status {
    /// Just put in place.
    Installed,
    /// Its source's changes were applied.
    Updated,
    /// Its source's changes were applied, and the user's edits are still there.
    Merged,
    Removed,
    /// The source has it, and it is not installed.
    New,
    /// Its source has changes that are not applied.
    Changed,
    /// The user has edited it, and its source has no changes.
    Edited,
    /// Its source no longer has it.
    Missing,
    /// Its folder is not there.
    Absent,
    /// It was installed in the project, and the lock file no longer has it.
    Unpinned,
    /// Both changed the same lines, so it stays as the user had it.
    Conflict,
    /// `error` says why.
    Failed,
    #[default]
    Unchanged,
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "SourceFailure")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    #[serde(skip)]
    pub error: Error,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { code: error.code, message: error.to_string(), error }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "SourceFinding")]
pub struct Finding {
    pub skill: String,
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    /// From the skill's folder.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "SourcedSkillMove")]
pub struct Move {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "SourcedSkill")]
pub struct Item {
    pub name: String,
    /// The canonical id.
    pub id: String,
    pub source: String,
    pub status: Status,
    /// Its folder; null if it has none yet.
    pub path: Option<PathBuf>,
    /// Whether the user's copy differs from what was installed.
    pub edited: bool,
    /// Its old and its new id, if its source has moved it. `id` is the one that it has now.
    pub moved: Option<Move>,
    /// The files that its source changed.
    pub changed_files: Vec<String>,
    pub conflicts: Vec<String>,
    /// A folder with the files in conflict, to edit and then take with `source.resolve`.
    pub marked_copy: Option<PathBuf>,
    /// Where the user's files are kept that would otherwise be gone.
    pub kept: Vec<PathBuf>,
    /// What its source changed, if a diff was asked for.
    pub diff: Option<String>,
    /// What the user changed, if a diff was asked for.
    pub local_diff: Option<String>,
    pub scripts: Vec<String>,
    pub trusted: bool,
    /// Whether this change ends the user's trust.
    pub trust_lapsed: bool,
    /// The links that were made, or removed with it.
    pub links: Vec<PathBuf>,
    /// What the audit found in the version that comes in.
    pub findings: Vec<Finding>,
    pub error: Option<Failure>,
}

impl Item {
    pub(super) fn failed(self, error: Error) -> Self {
        Self { status: Status::Failed, error: Some(error.into()), ..self }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "SourceVisit")]
pub struct Visit {
    pub source: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub commit: Option<String>,
    /// Why it could not be read.
    pub error: Option<Failure>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "SourceReport")]
pub struct Report {
    /// False if a source or a skill failed, a conflict waits, or a check found drift.
    pub ok: bool,
    /// False for a preview.
    pub applied: bool,
    /// The project whose skills these are; null for the user's own.
    pub project: Option<PathBuf>,
    pub sources: Vec<Visit>,
    pub items: Vec<Item>,
    pub notes: Vec<String>,
}

impl Report {
    /// The ids that have changed. A project's skills go by their folders, which stay.
    pub fn moves(&self) -> Vec<&Move> {
        let moved = self.items.iter().filter_map(|item| item.moved.as_ref().filter(|moved| moved.to == item.id));
        moved.filter(|_| self.project.is_none()).collect()
    }

    /// For an operation on one skill, whose trouble is the operation's.
    pub fn check(&self) -> Result<()> {
        self.items.iter().find_map(|item| item.error.as_ref()).map_or(Ok(()), |failure| Err(failure.error.clone()))
    }
}
