//! Links that make an installed skill native to other hosts.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Context,
    plan::{Options, Plan},
    registry::Pin,
    report::Report,
    scope::Scope,
    split,
};
use crate::{
    disk,
    error::{Code, Error, IoContext, Result},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "LinkHost")]
pub enum Host {
    Claude,
    Codex,
    Agents,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Agents];

    /// Where the link goes, and what it says. `None` where the host reads the skill's own folder.
    fn link(self, plan: &Plan, pin: &Pin) -> Option<(PathBuf, PathBuf)> {
        let (environment, name) = (&plan.context.home.environment, split(&pin.folder).1);
        let (host, target) = match (&plan.scope.project, self) {
            (Some(project), Self::Claude) => {
                (project.join(".claude"), ["..", "..", ".agents", "skills", name].iter().collect())
            }
            (Some(_), _) => return None,
            (None, Self::Claude) => (environment.claude_home(), plan.scope.path_of(&pin.folder)),
            (None, Self::Codex) => (environment.codex_home(), plan.scope.path_of(&pin.folder)),
            (None, Self::Agents) => (environment.agents_home(), plan.scope.path_of(&pin.folder)),
        };
        Some((host.join("skills").join(name), target))
    }
}

/// The links that lead to a skill now. One that the user has replaced is theirs.
pub(super) fn of(plan: &Plan, id: &str, pin: &Pin) -> Vec<PathBuf> {
    let recorded = plan.local.links.get(&plan.scope.key(id, &pin.folder)).cloned().unwrap_or_default();
    let usual = Host::ALL.iter().filter_map(|host| host.link(plan, pin));
    let folder = plan.scope.path_of(&pin.folder);
    let links: BTreeSet<PathBuf> = usual.map(|(link, _)| link).chain(recorded).collect();
    let is_ours = |link: &PathBuf| {
        let says = |target: PathBuf| {
            target == folder
                || (plan.scope.project.is_some() && target.ends_with(Path::new(".agents/skills").join(&pin.folder)))
        };
        fs::read_link(link).is_ok_and(|target| says(target) || disk::real(link) == disk::real(&folder))
            && plan.scope.check_inside(&link.with_file_name("")).is_ok()
    };
    links.into_iter().filter(is_ours).collect()
}

/// Makes the links, or with `removes` takes them away. Nothing of the user's is replaced.
pub fn change(context: &Context, scope: &Scope, ids: &[String], hosts: &[Host], removes: bool) -> Result<Report> {
    let mut plan = Plan::begin(context, scope, true, Options::default())?;
    for id in ids {
        let Some(pin) = plan.pins.skills.get(id).cloned() else { continue };
        let (mut item, present) = (plan.item(id, &pin), of(&plan, id, &pin));
        let (key, folder) = (scope.key(id, &pin.folder), disk::real(&scope.path_of(&pin.folder)));
        let mut links: Vec<(PathBuf, PathBuf)> = hosts.iter().filter_map(|host| host.link(&plan, &pin)).collect();
        links.retain(|(link, _)| !removes || present.contains(link));
        let is_taken = |link: &Path| !removes && link.symlink_metadata().is_ok() && disk::real(link) != folder;
        let changed = links.iter().try_for_each(|(link, _)| match is_taken(link) {
            true => {
                Err(Error::new(Code::Conflict, format!("{} is there already, and is not this skill", link.display()))
                    .hint("move it away, then run `repertoire link`"))
            }
            false => scope.check_inside(&link.with_file_name("")),
        });
        let changed = changed.and_then(|()| {
            for (link, target) in links {
                let recorded = plan.local.links.entry(key.clone()).or_default();
                if removes {
                    remove(&link)?;
                    recorded.remove(&link);
                } else if !link.exists() {
                    fs::create_dir_all(link.with_file_name("")).on("create the folder of", &link)?;
                    create(&target, &link, true)?;
                    recorded.insert(link.clone());
                }
                item.links.push(link);
            }
            Ok(())
        });
        plan.local.links.retain(|_, links| !links.is_empty());
        plan.report.items.push(match changed {
            Ok(()) => item,
            Err(error) => item.failed(error),
        });
    }
    plan.commit()
}

#[cfg(unix)]
pub(super) fn create(target: &Path, link: &Path, _is_folder: bool) -> Result<()> {
    std::os::unix::fs::symlink(target, link).on("make the link", link)
}

#[cfg(windows)]
pub(super) fn create(target: &Path, link: &Path, is_folder: bool) -> Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let made = if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) };
    made.on("make the link", link).map_err(|error| error.hint("Windows allows links once Developer Mode is on"))
}

pub(super) fn remove(link: &Path) -> Result<()> {
    if !link.is_symlink() {
        return Ok(());
    }
    // Windows takes a link to a folder for a folder.
    fs::remove_file(link).or_else(|_| fs::remove_dir(link)).on("remove", link)
}
