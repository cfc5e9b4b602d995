//! Why a skill does or does not load, and all that a page shows of one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    call::Call,
    catalog::MODEL_PAGE,
    item::Item,
    operation::{Effect, NameParams, Op},
    skill::text_of,
};
use crate::{
    catalog::{
        Broken,
        audit::{self, Finding},
        doctor::{self, Diagnosis, Doctor, HostVerdict, RuleSource},
    },
    error::Result,
    skill::{files, present},
    text::shorten,
};

/// A page stays quick whatever the skill's size.
const MAX_RENDERED_CHARS: usize = 200_000;

pub static DOCTOR: Op<DoctorParams, Diagnoses> = Op::new(
    "catalog.doctor",
    "Says whether each skill loads in Repertoire, DSH, Claude Code and Codex, and why not.",
    Effect::Reads,
    diagnose,
);
pub static INSPECT: Op<NameParams, Inspected> = Op::new(
    "skill.inspect",
    "Gives a skill's text as safe HTML, with its files, findings, uses and verdicts. It does not count as a use.",
    Effect::Reads,
    inspect,
)
.user_only();

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DoctorParams {
    /// A skill's name, folder name or id. One that is not in the catalog is looked for in the likely wrong places.
    pub name: Option<String>,
    /// How many to skip. A model gets 40 at a time.
    pub offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Diagnoses {
    pub count: usize,
    /// Those that do not load in Repertoire come first.
    pub skills: Vec<Diagnosis>,
    /// Files of settings that could not be read, so that skills may be missing or wrongly offered.
    pub problems: Vec<Broken>,
    pub rules: Vec<RuleSource>,
}

fn diagnose(call: &Call, params: DoctorParams) -> Result<Diagnoses> {
    let snapshot = call.fresh_snapshot()?;
    let doctor = Doctor { snapshot: &snapshot, environment: call.environment(), cwd: &call.cwd };
    let skills = match params.name.as_deref().map(str::trim) {
        None => doctor.all(|entry| call.sees(entry)),
        Some(name) => match doctor.named(name, |entry| call.sees(entry), call.is_model()) {
            found if !found.is_empty() => found,
            // The id of a second copy, or else an error with the nearest name.
            _ => {
                let entry = snapshot.find(name, call.is_model()).map_err(|mut error| {
                    error.cause += " in any zone or likely wrong place";
                    error.hint = error
                        .hint
                        .filter(|hint| !hint.contains("doctor"))
                        .or(Some("`repertoire status` shows the zones".into()));
                    error
                })?;
                doctor.named(entry.name(), |entry| call.sees(entry), true)
            }
        },
    };
    Ok(Diagnoses {
        count: skills.len(),
        skills: skills
            .into_iter()
            .skip(params.offset.unwrap_or(0))
            .take(if call.is_model() { MODEL_PAGE } else { usize::MAX })
            .collect(),
        problems: snapshot.broken.iter().filter(|broken| broken.zone.is_none()).cloned().collect(),
        rules: doctor::rule_sources(),
    })
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "InspectedSkill")]
pub struct Inspected {
    #[serde(flatten)]
    pub item: Item,
    /// The instructions. Nothing in it runs or loads.
    pub html: String,
    pub files: Vec<String>,
    pub findings: Vec<Finding>,
    /// Opens and runs.
    pub uses: u64,
    pub hosts: Vec<HostVerdict>,
    /// Whether its scripts may run. Null unless it came from a source, since no other needs trust.
    pub trusted: Option<bool>,
}

fn inspect(call: &Call, params: NameParams) -> Result<Inspected> {
    let (snapshot, entry) = call.find(&params.name)?;
    Ok(Inspected {
        trusted: entry.origin.is_some().then(|| super::trust::is_trusted(call, &entry)),
        item: Item::of(call, &entry),
        html: present::as_html(&shorten(present::instructions(&text_of(&entry)?), MAX_RENDERED_CHARS)),
        files: files::list(&entry.location()),
        findings: audit::of_entry(&snapshot, &entry),
        uses: call.library.ledger.uses().unwrap_or_default().get(&entry.id).copied().unwrap_or(0),
        hosts: Doctor { snapshot: &snapshot, environment: call.environment(), cwd: &call.cwd }.of_skill(&entry),
    })
}
