//! Creating a skill, here or through a host's sandbox.

use std::{path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    audit::findings_text,
    call::Call,
    catalog::check_zone,
    events::Event,
    operation::{Effect, Op},
    tools::ToolText,
};
use crate::{
    catalog::{
        Zone,
        audit::{self, Finding},
    },
    disk,
    error::{Code, Error, Result},
    ledger::Activity,
    skill::forge::{self, Blueprint, Plan, Template},
};

const DEFAULT_ZONE: &str = "workspace";
/// Zones whose content something else manages, and would replace.
const MANAGED_ZONES: [&str; 4] = ["learned", "installed", "claude-plugins", "bundled"];

pub static FORGE: Op<ForgeParams, Forged> =
    Op::new("skill.forge", "Creates a skill and checks it.", Effect::Writes, forge).for_model(forged_text);
pub static PLAN_FORGE: Op<ForgeParams, Plan> = Op::new(
    "skill.plan_forge",
    "Checks a new skill, and gives its files for a host to write in its own sandbox.",
    Effect::Reads,
    plan_forge,
);
pub static FINISH_FORGE: Op<FinishForgeParams, ToolText> = Op::new(
    "skill.finish_forge",
    "Lists a skill that the host wrote, or rolls back one that it could not.",
    Effect::Reads,
    finish_forge,
);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForgeParams {
    /// Lower-case letters, digits and single hyphens.
    pub name: String,
    /// What it does and when to use it.
    pub description: String,
    /// The instructions, in Markdown. Without them the skill gets an outline.
    pub body: Option<String>,
    /// `standard` adds scripts/, references/ and assets/.
    #[serde(default)]
    pub template: Template,
    /// `workspace` if not given, and always for a model.
    pub zone: Option<String>,
    pub version: Option<String>,
    pub license: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ForgedSkill")]
pub struct Forged {
    pub name: String,
    pub id: String,
    pub zone: String,
    /// The new folder.
    pub path: PathBuf,
    pub findings: Vec<Finding>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FinishForgeParams {
    /// From the plan.
    pub name: String,
    /// Why the host could not write the files.
    pub failure: Option<String>,
}

fn target_zone(call: &Call, name: &str) -> Result<Arc<Zone>> {
    let snapshot = call.snapshot()?;
    check_zone(&snapshot, name)?;
    if call.is_model() && name != DEFAULT_ZONE {
        return Err(
            Error::new(Code::Forbidden, "a model forges only into the `workspace` zone").hint("leave `zone` out")
        );
    }
    if MANAGED_ZONES.contains(&name) {
        return Err(Error::invalid(format!("the `{name}` zone is not one to write skills in"))
            .hint("use `workspace` or `personal`"));
    }
    let layout = &snapshot.layout;
    let zone = layout.zones.iter().chain(&layout.doubled_zones).find(|zone| zone.name == name);
    let zone = zone.ok_or_else(|| {
        Error::invalid(format!("the `{name}` zone is disabled")).hint("take it out of `disabled_zones`")
    })?;
    let existing = zone.root.ancestors().find(|path| path.symlink_metadata().is_ok()).map(dunce::canonicalize);
    let leaves = |project: &PathBuf| {
        project.exists() && !existing.is_some_and(|real| real.is_ok_and(|real| real.starts_with(project)))
    };
    if zone.project.as_ref().is_some_and(leaves) {
        return Err(Error::new(Code::Forbidden, format!("{} is a link that leaves the project", zone.root.display()))
            .hint("remove the link"));
    }
    Ok(zone.clone())
}

fn plan_forge(call: &Call, params: ForgeParams) -> Result<Plan> {
    let ForgeParams { name, description, body, template, zone, version, license, tags } = &params;
    let zone = target_zone(call, zone.as_deref().unwrap_or(DEFAULT_ZONE))?;
    let blueprint = Blueprint {
        name,
        description,
        body: body.as_deref(),
        template: *template,
        version: version.as_deref(),
        license: license.as_deref(),
        tags,
    };
    let snapshot = call.snapshot()?;
    let plan = blueprint.plan(&zone.root, &snapshot.layout.settings.config)?;
    match snapshot.all_named(name).find(|entry| entry.zone.root == zone.root) {
        Some(taken) => Err(forge::exists(&taken.path())),
        None => Ok(plan),
    }
}

fn forge(call: &Call, params: ForgeParams) -> Result<Forged> {
    let plan = plan_forge(call, params)?;
    forge::execute(&plan)?;
    announce(call, &plan.name, plan.path)
}

fn finish_forge(call: &Call, params: FinishForgeParams) -> Result<ToolText> {
    forge::check_name(&params.name)?;
    let path = target_zone(call, DEFAULT_ZONE)?.root.join(&params.name);
    if let Some(failure) = params.failure {
        forge::roll_back(&path);
        return Err(
            Error::new(Code::Io, format!("cannot write {}: {failure}", path.display())).hint("nothing was left behind")
        );
    }
    Ok(ToolText { text: forged_text(&announce(call, &params.name, path)?) })
}

fn announce(call: &Call, name: &str, path: PathBuf) -> Result<Forged> {
    let root = path.parent().map(disk::real);
    let snapshot = call.rescan_zones(|zone| Some(disk::real(&zone.root)) == root)?;
    let entry = snapshot.all_named(name).find(|entry| disk::real(&entry.path()) == disk::real(&path));
    let entry = entry.ok_or_else(|| {
        Error::not_found(format!("{} does not load as a skill", path.display())).hint("check it by its path")
    })?;
    let (name, id, zone) = (name.to_owned(), entry.id.clone(), entry.zone.name.clone());
    call.library.ledger.record(Activity::Forge, &id);
    call.emit(Event::Forged { name: name.clone(), id: id.clone(), zone: zone.clone(), path: path.clone() });
    Ok(Forged { name, id, zone, path, findings: audit::of_entry(&snapshot, entry) })
}

fn forged_text(forged: &Forged) -> String {
    format!("Created the skill {} at {}.\n{}", forged.name, forged.path.display(), findings_text(&forged.findings))
        .trim_end()
        .to_owned()
}
