//! The audit of a whole catalog, of one of its skills, or of any folder of skills.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    entry::{Broken, Entry, Unlisted},
    snapshot::Snapshot,
};
use crate::{
    config::Config,
    error::{Error, Result},
    skill::{Card, Flaw, Location, Rule, Severity, audit::audit, files, find, hazards},
};

/// Deeper than any repository of skills, and shallow enough to end in a tree that links to itself.
const MAX_CHECK_DEPTH: usize = 12;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub skill: String,
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub path: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

impl Finding {
    fn new(skill: &str, path: &Path, flaw: Flaw, config: &Config) -> Self {
        let Flaw { rule, line, message } = flaw;
        Self {
            skill: skill.to_owned(),
            rule,
            severity: rule.severity(config.strict),
            message,
            path: path.to_owned(),
            line,
        }
    }
}

/// The skill's name and its findings.
pub fn of_location(location: &Location, config: &Config) -> (String, Vec<Finding>) {
    let (name, flaws) = audit(location, config);
    let own = flaws.into_iter().map(|flaw| Finding::new(&name, &location.file, flaw, config));
    let others = hazards::in_other_files(location).into_iter().map(|(path, flaw)| {
        // A model is shown no path.
        let flaw = Flaw { message: format!("in `{path}`, {}", flaw.message), ..flaw };
        Finding::new(&name, &location.folder().join(path), flaw, config)
    });
    let findings = own.chain(others).collect();
    (name, findings)
}

/// Its own findings, and one for each skill that it shadows or is shadowed by.
pub fn of_entry(snapshot: &Snapshot, entry: &Entry) -> Vec<Finding> {
    let (_, mut findings) = of_location(&entry.location(), &snapshot.layout.settings.config);
    let concerns = |shadow: &&Unlisted| {
        (shadow.entry.id == entry.id || snapshot.skills[shadow.winner].id == entry.id) && differs(snapshot, shadow)
    };
    findings.extend(
        snapshot.unlisted_named(entry.name()).iter().filter(concerns).map(|shadow| of_shadow(snapshot, shadow)),
    );
    findings
}

pub fn of_broken(snapshot: &Snapshot, broken: &Broken) -> Finding {
    let message = broken
        .reason
        .rsplit_once(" (line ")
        .filter(|_| broken.line.is_some())
        .map_or(&*broken.reason, |(message, _)| message);
    Finding::new(
        &broken.name,
        &broken.path,
        Flaw::new(broken.rule, broken.line, message),
        &snapshot.layout.settings.config,
    )
}

/// The scan compares SKILL.md alone. An audit can afford to see whether two copies have other files.
fn differs(snapshot: &Snapshot, other: &Unlisted) -> bool {
    let contents = |entry: &Entry| -> Vec<_> {
        let location = entry.location();
        files::list(&location)
            .into_iter()
            .map(|path| (location.folder().join(&path).metadata().ok().map(|found| found.len()), path))
            .collect()
    };
    !other.is_twin || contents(&other.entry) != contents(&snapshot.skills[other.winner])
}

fn of_shadow(snapshot: &Snapshot, shadow: &Unlisted) -> Finding {
    let (entry, winner) = (&shadow.entry, &snapshot.skills[shadow.winner]);
    let message = format!(
        "the copy in `{}` is shadowed by {} in `{}`; it opens by its id, `{}`",
        entry.zone.name,
        winner.location().file.display(),
        winner.zone.name,
        entry.id
    );
    Finding::new(
        entry.name(),
        &entry.location().file,
        Flaw::new(Rule::Shadowed, None, message),
        &snapshot.layout.settings.config,
    )
}

/// Fatal findings first. Only the skills that `keep` accepts are read.
pub fn of_catalog(snapshot: &Snapshot, keep: impl Fn(&Entry) -> bool + Sync) -> Vec<Finding> {
    let config = &snapshot.layout.settings.config;
    let mut findings: Vec<Finding> = snapshot.broken.iter().map(|broken| of_broken(snapshot, broken)).collect();
    let displaced = snapshot.unlisted.iter().filter(|other| keep(&other.entry) && differs(snapshot, other));
    findings.extend(displaced.map(|shadow| of_shadow(snapshot, shadow)));
    findings.extend(snapshot.too_deep().into_iter().map(|(zone, location)| {
        let message = format!(
            "it lies more than {} folders below {}, so it is not loaded",
            config.max_scan_depth,
            zone.root.display()
        );
        Finding::new(&location.folder_name(), &location.file, Flaw::new(Rule::TooDeep, None, message), config)
    }));
    findings.par_extend(
        snapshot
            .skills
            .par_iter()
            .filter(|entry| keep(entry))
            .flat_map_iter(|entry| of_location(&entry.location(), config).1),
    );
    findings.sort_by_key(|finding| finding.severity);
    findings
}

/// How many skills lie at or below the path, and their findings.
pub fn of_path(path: &Path, config: &Config) -> Result<(usize, Vec<Finding>)> {
    let flat = |file: PathBuf| Location {
        is_flat: !file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&config.marker)),
        file,
    };
    let mut locations = vec![flat(path.to_owned())];
    if path.is_dir() {
        locations = find::below(path, &config.marker, MAX_CHECK_DEPTH, |name| {
            !name.starts_with('.') || find::HOST_FOLDERS.contains(&name)
        });
        if locations.first().is_none_or(|first| first.folder() != path) {
            let files = std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
            let is_skill = |location: &Location| !Card::read(location).is_err_and(|flaw| location.is_no_skill(&flaw));
            locations.extend(
                files.filter(|file| file.extension().is_some_and(|suffix| suffix == "md")).map(flat).filter(is_skill),
            );
        }
    }
    if locations.is_empty() || !path.exists() {
        let error = Error::not_found(format!("there is no {} at or below {}", config.marker, path.display()));
        return Err(error.hint("give a skill's folder, or a folder of skills"));
    }
    let audited: Vec<_> = locations.par_iter().map(|location| of_location(location, config)).collect();
    let (mut findings, mut first_by_name) = (Vec::new(), HashMap::new());
    for (location, (name, own)) in locations.iter().zip(audited) {
        findings.extend(own);
        let first = *first_by_name.entry(name.clone()).or_insert(location);
        if first != location && first.read_text().ok() != location.read_text().ok() {
            let flaw = Flaw::new(
                Rule::Shadowed,
                None,
                format!("{} has the same name, so one would shadow the other", first.file.display()),
            );
            findings.push(Finding::new(&name, &location.file, flaw, config));
        }
    }
    Ok((locations.len(), findings))
}
