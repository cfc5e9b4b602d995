//! Uninstalling one skill, or all of a source.

use super::{
    Context, fetch,
    plan::{Options, Plan},
    report::Report,
    scope::{Installed, Scope},
    update::find_source,
};
use crate::error::Result;

pub fn uninstall(context: &Context, skill: &Installed) -> Result<Report> {
    let mut plan = Plan::begin(context, &skill.scope, true, Options::default())?;
    if let Some(pin) = plan.pins.skills.get(&skill.id) {
        plan.pins.sources.entry(pin.source.clone()).or_default().passed_over.insert(pin.path.clone());
    }
    plan.remove(&skill.id)?;
    plan.commit()
}

pub fn source(context: &Context, scope: &Scope, typed: &str) -> Result<Report> {
    let mut plan = Plan::begin(context, scope, true, Options::default())?;
    let name = find_source(context, scope, &plan.pins, typed)?;
    let ids: Vec<String> = plan.pins.of_source(&name).map(|(id, _)| id.clone()).collect();
    ids.iter().try_for_each(|id| plan.remove(id))?;
    let report = plan.commit()?;
    let _ = std::fs::remove_dir_all(fetch::cache_of(context, &name));
    Ok(report)
}
