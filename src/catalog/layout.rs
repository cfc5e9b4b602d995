//! Everything that shapes one project's catalog apart from the skills' own files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    bundled::Bundled,
    choices::Choices,
    hosts::{self, Switches},
    inputs::Inputs,
    zones::{self, Zone},
};
use crate::{
    config::{Home, Settings},
    sources::{
        self, Scope,
        registry::{self, Origin, Origins, Registry},
    },
};

#[derive(Debug, PartialEq)]
pub struct Layout {
    pub project: PathBuf,
    pub settings: Arc<Settings>,
    /// Highest priority first.
    pub zones: Vec<Arc<Zone>>,
    /// The project's zones that are really the user's own, and so are scanned under those names.
    pub doubled_zones: Vec<Arc<Zone>>,
    pub choices: Choices,
    pub switches: Switches,
    /// Of the installed skills, and of those that the project pins.
    installed: Origins,
    pinned: Origins,
    pub inputs: Inputs,
}

impl Layout {
    pub(super) fn read(home: &Home, settings: Arc<Settings>, project: &Path, bundled: &Bundled) -> Self {
        let mut inputs = Inputs::default();
        inputs.problems.extend(sources::finish_interrupted(home).err().map(|error| (home.folder.clone(), error)));
        let origins = |path: &Path| registry::origins(path, sources::DEPTH);
        let installed = inputs.read_or_backup(&Registry::path(home), origins);
        let team = Scope::project(home, project);
        let pinned = inputs.read(&team.pins_file, |path| registry::origins(path, team.depth()));
        let choices = Choices::read(home, &mut inputs);
        let (switches, plugins) = hosts::read(&home.environment, project, &mut inputs);
        let all = zones::all(home, &settings.config, project, plugins, || bundled.folder(home));
        let (doubled_zones, zones) =
            all.iter().cloned().map(Arc::new).partition(|zone| zones::is_users_own(zone, &all));
        Self {
            project: project.to_owned(),
            settings,
            zones,
            doubled_zones,
            choices,
            switches,
            installed,
            pinned,
            inputs,
        }
    }

    /// Where the skill in a zone's folder came from, if from a source.
    pub(super) fn origin(&self, zone: &Zone, folder: &str) -> Option<Arc<Origin>> {
        match zone.name.as_str() {
            "installed" => self.installed.get(folder),
            _ => self.pinned.get(folder).filter(|_| zone.root == self.project.join(".agents").join("skills")),
        }
        .cloned()
    }
}
