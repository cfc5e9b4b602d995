//! Memory's branches and commits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{follow_skills, store, viewer};
use crate::{
    error::Result,
    memory::history::{self, FileChange, Rollback},
    ops::{Call, Effect, NoParams, Op, catalog::MODEL_PAGE},
};

pub static BRANCHES: Op<NoParams, Branches> =
    Op::new("memory.branches", "Lists memory's branches.", Effect::Reads, branches);
pub static SWITCH: Op<SwitchParams, Branches> =
    Op::new("memory.branch_switch", "Switches memory to another branch.", Effect::Writes, switch);
pub static DIFF: Op<DiffParams, Difference> =
    Op::new("memory.branch_diff", "Lists the files in which two branches or commits differ.", Effect::Reads, diff);
pub static ROLLBACK: Op<RollbackParams, Rollback> =
    Op::new("memory.rollback", "Undoes one commit with a new one.", Effect::Writes, rollback);
pub static REVERT: Op<RollbackParams, Rollback> =
    Op::new("memory.branch_revert", "Another name for `memory.rollback`.", Effect::Writes, rollback);

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryBranches")]
pub struct Branches {
    /// Null if HEAD is detached.
    pub current: Option<String>,
    pub branches: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SwitchParams {
    pub name: String,
    /// Starts it here if there is no such branch.
    #[serde(default)]
    pub create: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MemoryDiffParams")]
pub struct DiffParams {
    /// From this branch or commit.
    pub a: String,
    /// To this one; HEAD if not given.
    pub b: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryDifference")]
pub struct Difference {
    /// A model gets only the first of the files.
    pub count: usize,
    pub files: Vec<FileChange>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RollbackParams {
    /// The commit to undo.
    #[serde(rename = "ref")]
    pub reference: String,
    /// Only says what would change.
    #[serde(default, alias = "dry_run")]
    pub dry: bool,
}

fn branches(call: &Call, _: NoParams) -> Result<Branches> {
    let store = store(call)?;
    Ok(Branches { current: store.branch()?, branches: history::branches(&store)? })
}

fn switch(call: &Call, params: SwitchParams) -> Result<Branches> {
    history::switch(&store(call)?, &viewer(call), &params.name, params.create)?;
    follow_skills(call);
    branches(call, NoParams {})
}

fn diff(call: &Call, params: DiffParams) -> Result<Difference> {
    let mut files = history::diff(&store(call)?, &viewer(call), &params.a, params.b.as_deref().unwrap_or("HEAD"))?;
    let count = files.len();
    files.truncate(if call.is_model() { MODEL_PAGE } else { count });
    Ok(Difference { count, files })
}

fn rollback(call: &Call, params: RollbackParams) -> Result<Rollback> {
    history::rollback(&store(call)?, &viewer(call), &params.reference, params.dry).inspect(|_| follow_skills(call))
}
