//! The state of memory, and what can be done with it.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::{recall::broken, store, view};
use crate::{
    config::PrivacyMode,
    error::Result,
    git::without_credentials,
    memory::{
        Kind, State, Unreadable,
        clusters::{self, Cluster},
        drafts::{self, Stage},
        remote,
    },
    ops::{Call, Effect, NoParams, Op},
};

pub static STATUS: Op<NoParams, Status> = Op::new(
    "memory.status",
    "Gives the state of the store, and the records that could become a skill.",
    Effect::Reads,
    status,
);
pub static HELP: Op<NoParams, Help> =
    Op::new("memory.help", "Gives the grammar of `/evolve`.", Effect::Reads, |_, _| Ok(Help { text: USAGE }))
        .for_model(|help| help.text.into());

const USAGE: &str = "\
/evolve <command> in DSH, or repertoire evolve <command>

Records (kinds: session, skill, warning, persona, note)
  remember <kind> <title> [--expires <iso>] [--tag t] [--global] :: <content>
  search <q> [--kind k] [--tag t] [--limit n]
  update <id> [--merge] [--title t] [--tag t] :: <content>
  show <id> | forget <id> | restore <id>
  global <id> | local <id>          for every project, or for this one
  timeline [--status forgotten|superseded|expired] [--limit n]
  export [--format json|markdown]   without secret records
  status

Skills
  skill draft <kind> <title> [--name n] [--description d] :: <content>
  skill draft [<title>] --from <id>,<id>
  skill list | skill promote <name> | skill demote <name>
  skill sync                        copy evolve-process to the drafts

History
  branches | branch switch <name> [--create] | branch diff <a> [b]
  rollback <ref> [--dry] | branch revert <ref>

Sharing
  connect [url] | sync
  conflicts | resolve <path> <ours|theirs|both>  (or `edited`, once you have settled it by hand)

Settings
  config show | config set <key> <value> | config unset <key>
";

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryHelp")]
pub struct Help {
    pub text: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryStatus")]
pub struct Status {
    pub enabled: bool,
    /// The repository, and whether it has been made yet.
    pub path: PathBuf,
    pub exists: bool,
    /// This project, as records note it.
    pub project: String,
    pub privacy_mode: PrivacyMode,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub remote: Option<String>,
    /// In commits, as of the last sync.
    pub ahead: usize,
    pub behind: usize,
    /// Whether everything is committed.
    pub clean: bool,
    /// A model is told of no file here, in `conflicts` or in `broken`.
    pub uncommitted: Vec<String>,
    pub conflicts: Vec<String>,
    pub broken: Vec<Unreadable>,
    /// How many records are live, in all and by kind.
    pub count: usize,
    pub kinds: BTreeMap<Kind, usize>,
    pub superseded: usize,
    pub expired: usize,
    pub forgotten: usize,
    pub drafts: usize,
    pub promoted: usize,
    /// Groups of similar records: candidates for a skill.
    pub clusters: Vec<Cluster>,
}

fn status(call: &Call, _: NoParams) -> Result<Status> {
    let store = store(call)?;
    let (view, branch, uncommitted) = (view(call, &store), store.branch()?, store.uncommitted()?);
    let url = remote::url(&store)?;
    let (ahead, behind) = match branch.as_ref().filter(|_| url.is_some()) {
        Some(branch) => remote::ahead_and_behind(&store, branch)?,
        None => (0, 0),
    };
    let mut kinds = BTreeMap::new();
    view.live().for_each(|record| *kinds.entry(record.kind).or_default() += 1);
    let count = |state| view.visible().filter(|record| view.state(record) == state).count();
    let for_user = |paths: Vec<String>| if call.is_model() { Vec::new() } else { paths };
    Ok(Status {
        enabled: store.config().enabled,
        path: store.layout.folder.clone(),
        exists: store.exists(),
        project: view.viewer.project.clone(),
        privacy_mode: store.config().privacy_mode,
        branch,
        head: store.find_commit("HEAD")?,
        remote: url.or_else(|| remote::configured_url(&store)).map(|url| without_credentials(&url).into_owned()),
        ahead,
        behind,
        clean: uncommitted.is_empty(),
        uncommitted: for_user(uncommitted),
        conflicts: for_user(store.unmerged()?),
        broken: broken(&view),
        count: kinds.values().sum(),
        kinds,
        superseded: count(State::Superseded),
        expired: count(State::Expired),
        forgotten: count(State::Forgotten),
        drafts: drafts::list(&store, Stage::Draft).len(),
        promoted: drafts::list(&store, Stage::Enabled).len(),
        clusters: clusters::find(&view),
    })
}
