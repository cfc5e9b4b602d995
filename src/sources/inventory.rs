//! What is installed, by source, as the registry and the lock file have it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    registry::{Kind, Pin, Registry, State},
    scope::Scope,
    trust,
};
use crate::{config::Home, error::Result, git::without_credentials};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "InstalledSource")]
pub struct Listed {
    pub source: String,
    pub kind: Kind,
    pub url: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub commit: Option<String>,
    /// Whether it is the project's, not the user's own.
    pub project: bool,
    pub skills: Vec<Skill>,
    /// The names of its skills that were new at the last update, and are not installed.
    pub new: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "InstalledSkill")]
pub struct Skill {
    pub name: String,
    pub id: String,
    pub path: PathBuf,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub commit: Option<String>,
    pub hash: String,
    pub adapter: String,
    pub state: State,
    pub trusted: bool,
    pub links: Vec<PathBuf>,
    /// The files of a conflict that waits to be settled.
    pub conflicts: Vec<String>,
    pub marked_copy: Option<PathBuf>,
}

pub fn list(home: &Home, scopes: &[Scope]) -> Result<Vec<Listed>> {
    let (Registry { pins: own, local }, mut listed) = (Registry::load(home)?, Vec::new());
    for scope in scopes {
        let pins = if scope.project.is_some() { &scope.pins()? } else { &own };
        let skill = |(id, pin): (&String, &Pin)| {
            let (key, Pin { name, folder, reference, commit, hash, adapter, state, .. }) =
                (scope.key(id, &pin.folder), pin.clone());
            let conflict = local.conflicts.get(&key);
            Skill {
                id: id.clone(),
                path: scope.path_of(&folder),
                trusted: trust::holds(&local, scope, &key, &folder),
                links: local.links.get(&key).into_iter().flatten().filter(|link| link.is_symlink()).cloned().collect(),
                conflicts: conflict.map(|conflict| conflict.files.clone()).unwrap_or_default(),
                marked_copy: conflict.map(|conflict| conflict.marked_copy.clone()),
                name,
                reference,
                commit,
                hash,
                adapter,
                state,
            }
        };
        listed.extend(pins.sources.iter().map(|(name, source)| Listed {
            source: name.clone(),
            kind: source.kind,
            url: without_credentials(&source.url).into_owned(),
            reference: source.reference.clone(),
            commit: source.commit.clone(),
            project: scope.project.is_some(),
            skills: pins.of_source(name).map(skill).collect(),
            new: source.new.values().cloned().collect(),
        }));
    }
    Ok(listed)
}
