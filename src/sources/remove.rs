//! Uninstalling one skill, or all of a source.

use super::{
    Context, fetch,
    plan::{Options, Plan},
    report::Report,
    scope::{Installed, Scope},
    update::{find_source, skills_of},
};
use crate::error::Result;

pub fn uninstall(context: &Context, skill: &Installed) -> Result<Report> {
    let mut plan = Plan::begin(context, &skill.scope, true, Options::default())?;
    pass_over(&mut plan, &skill.id)?;
    plan.commit()
}

/// An address with a subfolder takes only the skills in that.
pub fn source(context: &Context, scope: &Scope, typed: &str) -> Result<Report> {
    let mut plan = Plan::begin(context, scope, true, Options::default())?;
    let name = find_source(context, scope, &plan.pins, typed)?;
    let ids = skills_of(context, scope, &plan.pins, &name, typed)?;
    ids.iter().try_for_each(|id| pass_over(&mut plan, id))?;
    let is_emptied = plan.pins.of_source(&name).next().is_none();
    let report = plan.commit()?;
    if is_emptied {
        let _ = std::fs::remove_dir_all(fetch::cache_of(context, &name));
    }
    Ok(report)
}

/// Removes a skill, so that it does not come back as new.
fn pass_over(plan: &mut Plan, id: &str) -> Result<()> {
    if let Some(pin) = plan.pins.skills.get(id) {
        plan.pins.sources.entry(pin.source.clone()).or_default().passed_over.insert(pin.path.clone());
    }
    plan.remove(id)
}
