//! Sharing memory through a remote, and settling what two sides changed.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{follow_skills, store, viewer};
use crate::{
    error::Result,
    memory::{
        conflicts::{self, Conflict, Settled, Strategy},
        remote::{self, Synced},
    },
    ops::{Call, Effect, NoParams, Op},
};

pub static CONNECT: Op<ConnectParams, Synced> =
    Op::new("memory.connect", "Gives memory a remote, and syncs with it.", Effect::Writes, connect).user_only();
pub static SYNC: Op<NoParams, Synced> = Op::new(
    "memory.sync",
    "Fetches, merges and pushes. It fails with `conflict` while both sides have changed a file.",
    Effect::Writes,
    sync,
)
.user_only();
pub static CONFLICTS: Op<NoParams, Conflicts> =
    Op::new("memory.conflicts", "Lists the files that a sync could not merge.", Effect::Reads, |call, _| {
        Ok(Conflicts { conflicts: conflicts::list(&store(call)?, &viewer(call))? })
    });
pub static RESOLVE: Op<ResolveParams, Resolved> =
    Op::new("memory.resolve", "Settles one conflict. The last one ends the merge.", Effect::Writes, resolve);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConnectParams {
    /// A git URL or a local path; `memory.repo_url` if not given.
    pub url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryConflicts")]
pub struct Conflicts {
    pub conflicts: Vec<Conflict>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MemoryResolveParams")]
pub struct ResolveParams {
    /// As `memory.conflicts` gives it.
    pub path: String,
    #[serde(alias = "side")]
    pub strategy: Strategy,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ResolvedConflict")]
pub struct Resolved {
    pub path: String,
    /// How many conflicts are left.
    pub remaining: usize,
    /// The merge, once none is.
    pub commit: Option<String>,
    /// A copy of the file, if it held edits of the user's that are now overwritten.
    pub kept: Option<PathBuf>,
}

fn connect(call: &Call, params: ConnectParams) -> Result<Synced> {
    let store = store(call)?;
    let typed = params.url.as_deref().map(str::trim).filter(|url| !url.is_empty());
    let url = typed.map(|url| remote::anchored(&store, url, &call.cwd));
    call.progress("memory.connect", "Connecting", None);
    remote::connect(&store, url.clone())?;
    // A setting that named the old remote would stop each later sync.
    if let Some((url, _)) = url.zip(remote::configured_url(&store)).filter(|(new, old)| !remote::is_same(new, old)) {
        call.library.home.set("memory.repo_url", Some(url.into()), &call.cancel)?;
    }
    sync(call, NoParams {})
}

fn sync(call: &Call, _: NoParams) -> Result<Synced> {
    let synced = remote::sync(&store(call)?, |doing| call.progress("memory.sync", doing, None));
    follow_skills(call);
    synced
}

fn resolve(call: &Call, params: ResolveParams) -> Result<Resolved> {
    let store = store(call)?;
    let Settled { path, commit, kept } = conflicts::resolve(&store, &viewer(call), &params.path, params.strategy)?;
    follow_skills(call);
    Ok(Resolved { path, remaining: store.unmerged()?.len(), commit, kept })
}
