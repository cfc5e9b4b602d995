//! The user's word that an installed skill's scripts may run.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    call::Call,
    choices::Switched,
    operation::{Effect, NoParams, Op},
    sources::{InstalledParams, find, scopes, within},
};
use crate::{
    catalog::Entry,
    error::Result,
    sources::{
        self, Installed,
        registry::Registry,
        trust::{self, Trusted},
    },
};

pub static ADD: Op<InstalledParams, Switched> = Op::new(
    "trust.add",
    "Lets an installed skill's scripts run, until one of its files other than Markdown changes.",
    Effect::Writes,
    |call, params| switch(call, params, "trust.add", true),
)
.user_only();
pub static REMOVE: Op<InstalledParams, Switched> =
    Op::new("trust.remove", "Ends the trust in a skill's scripts.", Effect::Writes, |call, params| {
        switch(call, params, "trust.remove", false)
    })
    .user_only();
pub static LIST: Op<NoParams, TrustedSkills> =
    Op::new("trust.list", "Lists the skills whose scripts may run.", Effect::Reads, list).user_only();

#[derive(Serialize, JsonSchema)]
pub struct TrustedSkills {
    pub items: Vec<Trusted>,
    /// Those that were trusted until one of their files changed on disk.
    pub lapsed: Vec<Trusted>,
}

fn switch(call: &Call, params: InstalledParams, operation: &'static str, on: bool) -> Result<Switched> {
    within(call, operation, |context| {
        let skill = find(call, &params.name, params.project)?;
        let changed = trust::set(context, &skill.scope, std::slice::from_ref(&skill), on)?;
        Ok(Switched { name: skill.name, id: skill.id, changed })
    })
}

fn list(call: &Call, _: NoParams) -> Result<TrustedSkills> {
    sources::finish_interrupted(&call.library.home)?;
    let (local, mut granted) = (Registry::load(&call.library.home)?.local, Vec::new());
    for scope in scopes(call) {
        let skills = Installed::all(&scope, &scope.pins()?).into_iter();
        granted.extend(
            skills.filter(|skill| local.trust.contains_key(&skill.key())).map(|skill| Trusted::of(&local, &skill)),
        );
    }
    let (items, lapsed) = granted.into_iter().partition(|skill| skill.trusted);
    Ok(TrustedSkills { items, lapsed })
}

/// Fails with `untrusted` if the skill came from a source and is not trusted as it is now.
pub(super) fn require(call: &Call, entry: &Entry) -> Result<()> {
    let handle = if entry.zone.project.is_some() { &entry.id } else { entry.handle() };
    trust::require(&call.library.home, &call.project(), &entry.path(), handle)
}

/// Whether it came from a source, and the user has trusted it.
pub(super) fn is_trusted(call: &Call, entry: &Entry) -> bool {
    entry.origin.is_some() && require(call, entry).is_ok()
}
