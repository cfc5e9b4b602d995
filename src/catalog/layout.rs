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
    disk::stored,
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
    pub inputs: Inputs,
}

impl Layout {
    pub(super) fn read(home: &Home, settings: Arc<Settings>, project: &Path, bundled: &Bundled) -> Self {
        let mut inputs = Inputs::default();
        let choices = inputs.read(&Choices::path(home), stored::load);
        let (switches, plugins) = hosts::read(&home.environment, project, &mut inputs);
        let all = zones::all(home, &settings.config, project, plugins, || bundled.folder(home));
        let (doubled_zones, zones) =
            all.iter().cloned().map(Arc::new).partition(|zone| zones::is_users_own(zone, &all));
        Self { project: project.to_owned(), settings, zones, doubled_zones, choices, switches, inputs }
    }
}
