//! The user's own switches: which skills are HOT, and which are disabled.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    call::Call,
    item::Item,
    operation::{Effect, NameParams, NoParams, Op},
};
use crate::{
    catalog::Choices,
    disk::stored,
    error::{Code, Error, Result},
};

pub static HOT_ADD: Op<NameParams, Switched> = Op::new(
    "hot.add",
    "Makes a skill HOT: first in the menu, and its own MCP tool.",
    Effect::Writes,
    |call, params| switch(call, params, hot, true),
)
.user_only();
pub static HOT_REMOVE: Op<NameParams, Switched> =
    Op::new("hot.remove", "Makes a skill ordinary again.", Effect::Writes, |call, params| {
        switch(call, params, hot, false)
    })
    .user_only();
pub static HOT_LIST: Op<NoParams, HotSkills> =
    Op::new("hot.list", "Lists the HOT skills.", Effect::Reads, hot_list).user_only();
pub static DISABLE: Op<NameParams, Switched> =
    Op::new("skill.disable", "Hides a skill from models.", Effect::Writes, |call, params| {
        switch(call, params, disabled, true)
    })
    .user_only();
pub static ENABLE: Op<NameParams, Switched> =
    Op::new("skill.enable", "Offers a disabled skill to models again.", Effect::Writes, enable).user_only();

#[derive(Serialize, JsonSchema)]
pub struct Switched {
    pub name: String,
    pub id: String,
    /// False if it was that way already.
    pub changed: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct HotSkills {
    pub items: Vec<Item>,
    /// HOT ids that are not in this catalog: of a skill that is gone, or of another project's.
    pub absent: Vec<String>,
}

fn hot(choices: &mut Choices) -> &mut BTreeSet<String> {
    &mut choices.hot
}

fn disabled(choices: &mut Choices) -> &mut BTreeSet<String> {
    &mut choices.disabled
}

fn switch(
    call: &Call,
    params: NameParams,
    set: fn(&mut Choices) -> &mut BTreeSet<String>,
    on: bool,
) -> Result<Switched> {
    let (name, ids) = match call.find(&params.name) {
        Ok((snapshot, entry)) => {
            // The choice may have been made on another copy of the same skill.
            let twins = snapshot
                .unlisted_named(entry.name())
                .iter()
                .filter(|other| !on && other.entry.card.hash == entry.card.hash);
            (
                entry.name().to_owned(),
                [entry.id.clone()].into_iter().chain(twins.map(|twin| twin.entry.id.clone())).collect(),
            )
        }
        Err(_) if !on && set(&mut call.snapshot()?.layout.choices.clone()).contains(&params.name) => {
            (params.name.clone(), vec![params.name])
        }
        Err(error) => return Err(error),
    };
    let changed = Choices::update(&call.library.home, &call.cancel, |choices| {
        let set = set(choices);
        let before = set.len();
        if on {
            set.extend(ids.iter().cloned())
        } else {
            set.retain(|id| !ids.contains(id))
        }
        set.len() != before
    })?;
    call.snapshot()?;
    Ok(Switched { name, id: ids[0].clone(), changed })
}

fn enable(call: &Call, params: NameParams) -> Result<Switched> {
    let switched = switch(call, params, disabled, false)?;
    match call.snapshot()?.lookup(&switched.id, false)?.and_then(|entry| entry.disabled_in) {
        Some(place) => {
            Err(Error::new(Code::Conflict, format!("`{}` is disabled by {}", switched.name, place.setting()))
                .hint("switch it on there"))
        }
        None => Ok(switched),
    }
}

fn hot_list(call: &Call, _: NoParams) -> Result<HotSkills> {
    let snapshot = call.snapshot()?;
    let Choices { hot: mut absent, .. } = stored::load(&Choices::path(&call.library.home))?;
    absent.retain(|id| snapshot.with_id(id).is_none());
    Ok(HotSkills {
        items: snapshot.hot().map(|entry| Item::of(call, entry)).collect(),
        absent: absent.into_iter().collect(),
    })
}
