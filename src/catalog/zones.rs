//! The folders that skills are looked for in.

use std::path::{Path, PathBuf};

use crate::{
    config::{Config, Home, ZONE_NAMES},
    disk, sources, text,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Zone {
    pub name: String,
    pub root: PathBuf,
    /// What its skills' ids start with. A project's zone names the project, so that nothing granted to
    /// a skill there passes to a skill of the same name in another project.
    pub id_prefix: String,
    /// For a project's zone, the real folder that no link may leave.
    pub project: Option<PathBuf>,
    /// The folder of the Claude Code plugin that it belongs to.
    pub plugin_root: Option<PathBuf>,
}

impl Zone {
    pub fn new(name: &str, root: PathBuf) -> Self {
        Self { name: name.to_owned(), root, id_prefix: format!("{name}:"), project: None, plugin_root: None }
    }

    pub fn is_workspace(&self) -> bool {
        self.name.starts_with("workspace")
    }

    /// The id of the skill in that folder of the zone, unless a source gives it another.
    pub fn id_of(&self, folder: &str) -> String {
        [&self.id_prefix, folder].concat()
    }

    pub fn path_of(&self, relative: &str) -> PathBuf {
        let mut path = PathBuf::with_capacity(self.root.as_os_str().len() + relative.len() + 1);
        path.push(&self.root);
        path.extend(relative.split_terminator('/'));
        path
    }

    /// The name of a skill's file, and how deep a skill may lie. We lay out the installed zone ourselves.
    pub(super) fn shape<'a>(&self, config: &'a Config) -> (&'a str, usize) {
        if self.name == "installed" && !config.zone_paths.contains_key(&self.name) {
            return (sources::MARKER, sources::DEPTH);
        }
        (&config.marker, config.max_scan_depth)
    }

    pub(super) fn is_flat(&self, relative: &str, marker: &str) -> bool {
        // A plugin may declare one skill's own folder as a place for skills.
        !(relative.contains('/') || (self.plugin_root.is_some() && relative == marker))
    }

    fn in_project(name: &str, folder: &str, project: &Path) -> Self {
        let real = disk::real(project);
        // A cryptographic hash, as a cloned repository has a say in its own path.
        let digest = <sha2::Sha256 as sha2::Digest>::digest(real.as_os_str().as_encoded_bytes());
        let tag = text::hex(&digest[..6]);
        Self {
            id_prefix: format!("{name}@{tag}:"),
            project: Some(real),
            ..Self::new(name, project.join(folder).join("skills"))
        }
    }
}

/// Every zone that is not disabled, highest priority first.
pub(super) fn all(
    home: &Home,
    config: &Config,
    project: &Path,
    mut plugins: Vec<Zone>,
    bundled: impl Fn() -> PathBuf,
) -> Vec<Zone> {
    let environment = &home.environment;
    let is_enabled = |name: &str| !config.disabled_zones.iter().any(|disabled| disabled == name);
    let mut zones = Vec::new();
    for name in ZONE_NAMES.into_iter().filter(|name| is_enabled(name)) {
        let zone = |root| Zone::new(name, root);
        match name {
            _ if config.zone_paths.contains_key(name) => zones.push(zone(config.zone_paths[name].clone())),
            "workspace" => zones.push(Zone::in_project(name, ".dsh", project)),
            "workspace-agents" => zones.push(Zone::in_project(name, ".agents", project)),
            "workspace-claude" => zones.push(Zone::in_project(name, ".claude", project)),
            "personal" => zones.push(zone(environment.dsh_home().join("skills"))),
            "learned" => zones.push(zone(config.memory.enabled_skills(&home.folder))),
            "installed" => zones.push(zone(sources::Scope::home(home).root)),
            "agents" => zones.push(zone(environment.agents_home().join("skills"))),
            "claude" => zones.push(zone(environment.claude_home().join("skills"))),
            "codex" => zones.push(zone(environment.codex_home().join("skills"))),
            "magpie" => zones.push(zone(environment.config_home().join("magpie").join("library").join("skills"))),
            "claude-plugins" => zones.append(&mut plugins),
            _ => zones.push(zone(bundled())),
        }
    }
    let added = config.added_zones().filter(|(name, _)| is_enabled(name));
    zones.extend(added.map(|(name, root)| Zone::new(&name, root.clone())));
    zones
}

/// In the user's home folder a "project" zone is one of their own, and its skills keep their own ids.
pub(super) fn is_users_own(zone: &Zone, zones: &[Zone]) -> bool {
    let Some(project) = &zone.project else { return false };
    let tail: PathBuf = zone.root.iter().skip(zone.root.iter().count() - 2).collect();
    let base = |other: &Zone| other.root.ancestors().nth(2).map(disk::real);
    zones
        .iter()
        .any(|other| other.project.is_none() && other.root.ends_with(&tail) && base(other).as_ref() == Some(project))
}
