//! What to add to a conversation before the model's next step, for any harness.

use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    memory,
    operation::{Effect, Op},
    search,
    skill::{OpenParams, open_entry},
};
use crate::{
    catalog::{
        Snapshot,
        conversation::{self, Shown},
        menu::{self, Group, Offer, Offers},
    },
    error::Result,
};

pub static STEP: Op<StepParams, Step> = Op::new(
    "session.step",
    "Gives the text to add before a model's step: the menu, its difference, suggestions and invoked skills.",
    Effect::Reads,
    step,
);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepParams {
    /// The `shown` of each earlier addition that the model can still see, oldest first.
    #[serde(default)]
    pub shown: Vec<Shown>,
    /// The user's new message, if this step has one.
    pub message: Option<String>,
    /// The skills that the host has from elsewhere. Leave it out while they are not known.
    pub host_skills: Option<Vec<HostSkill>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct HostSkill {
    pub name: String,
    pub description: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Step {
    /// One message each, in order, after the user's.
    pub additions: Vec<Addition>,
    /// All of them as one text.
    pub text: String,
    /// Names after a `/` that are ours and that the user may not invoke, so the host must not either.
    pub refused: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AdditionKind {
    Menu,
    Changes,
    Digest,
    Suggestions,
    Skill,
}

#[derive(Serialize, JsonSchema)]
pub struct Addition {
    pub kind: AdditionKind,
    pub text: String,
    /// For a skill: the name that was typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<Shown>,
}

impl Step {
    fn add(&mut self, kind: AdditionKind, told: Option<(String, Shown)>, known: &mut Shown) {
        if let Some((text, shown)) = told {
            known.add(shown.clone());
            self.additions.push(Addition { kind, text, name: None, shown: Some(shown) });
        }
    }
}

fn step(call: &Call, params: StepParams) -> Result<Step> {
    let (snapshot, since) = (call.snapshot()?, Instant::now());
    let config = &snapshot.layout.settings.config;
    let (mut step, mut known) = (Step::default(), Shown::together(params.shown));
    let favourites = known.favourites.clone().unwrap_or_else(|| favourites(call, &snapshot));
    let host = params.host_skills.iter().flatten().map(|skill| (skill.name.as_str(), skill.description.as_str()));
    let offers = Offers::new(&snapshot, host);
    let menu = offers.menu(&favourites, config.menu_budget_chars);
    let is_start = known.favourites.is_none() && !known.digest;
    if known.favourites.is_some() {
        step.add(
            AdditionKind::Changes,
            conversation::changes(&known, &offers, &menu, params.host_skills.is_some()),
            &mut known,
        );
    } else if offers.count() > 0 {
        step.add(AdditionKind::Menu, Some((menu.text.clone(), conversation::shown_by(&menu, favourites))), &mut known);
    }
    if is_start {
        let digest = memory::digest(call).map(|text| (text, Shown { digest: true, ..Shown::default() }));
        step.add(AdditionKind::Digest, digest, &mut known);
    }

    let message = params.message.unwrap_or_default();
    let invoked = invoke(call, &snapshot, &message, &mut step.refused);
    if config.suggestions && menu.described.len() < offers.count() && invoked.is_empty() && !message.trim().is_empty() {
        let fitting = search::suggest(call, &snapshot, &message, since)
            .into_iter()
            .filter(|entry| !known.has_described(entry.handle()));
        let offers: Vec<_> = fitting.map(|entry| Offer::of(entry, Group::Other)).collect();
        step.add(AdditionKind::Suggestions, conversation::suggestions(&offers), &mut known);
    }
    step.additions.extend(invoked);
    step.text = step.additions.iter().map(|addition| addition.text.as_str()).collect::<Vec<_>>().join("\n\n");
    Ok(step)
}

/// The skills that the user called for with `/name`. It is their act, so a skill hidden from models opens too.
fn invoke(call: &Call, snapshot: &Snapshot, message: &str, refused: &mut Vec<String>) -> Vec<Addition> {
    let mut additions = Vec::new();
    for name in conversation::invoked_names(message) {
        let text = match snapshot.lookup(name, false) {
            Ok(None) => continue,
            Ok(Some(entry)) if !entry.card.user_invocable || entry.disabled_in.is_some() => {
                refused.push(name.to_owned());
                continue;
            }
            Ok(Some(entry)) => open_entry(call, snapshot, entry, &OpenParams { force: true, ..OpenParams::default() })
                .map(|opened| opened.for_model()),
            Err(error) => Err(error),
        };
        let text =
            text.unwrap_or_else(|error| crate::text::escape_tags(&format!("The user's /{name} did not load: {error}")));
        additions.push(Addition { kind: AdditionKind::Skill, text, name: Some(name.to_owned()), shown: None });
    }
    additions
}

fn favourites(call: &Call, snapshot: &Snapshot) -> Vec<String> {
    menu::favourites(snapshot, &call.library.ledger.uses().unwrap_or_default())
}

/// The menu that a new conversation would get.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MenuSummary {
    pub menu: String,
    /// How many skills a model may use.
    pub count: usize,
    /// How many of them have a description in the menu, have only their name there, and are not there.
    pub described: usize,
    pub named: usize,
    pub omitted: usize,
    pub broken: usize,
    pub shadows: usize,
    pub chars: usize,
    pub budget_chars: usize,
    /// What every name and description would cost.
    pub full_chars: usize,
}

impl MenuSummary {
    pub(super) fn of(call: &Call, snapshot: &Snapshot) -> Self {
        let budget_chars = snapshot.layout.settings.config.menu_budget_chars;
        let offers = Offers::new(snapshot, std::iter::empty());
        let menu = offers.menu(&favourites(call, snapshot), budget_chars);
        Self {
            count: offers.count(),
            described: menu.described.len(),
            named: menu.named.len(),
            omitted: menu.omitted,
            broken: snapshot.broken.len(),
            shadows: snapshot.shadows().count(),
            chars: crate::text::utf16_length(&menu.text),
            budget_chars,
            full_chars: offers.full_length(),
            menu: menu.text,
        }
    }
}
