//! Whether each skill loads in Repertoire, DSH, Claude Code and Codex, and if not, why and what to do.

mod elsewhere;
mod host_rules;
mod other_hosts;
mod quirks;

use std::path::{Path, PathBuf};

use other_hosts::OtherHosts;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    entry::{Broken, DisabledIn, Entry},
    snapshot::Snapshot,
};
use crate::{
    environment::Environment,
    skill::{Location, Rule},
};

const HIDDEN_BY_FLAG: (&str, &str) =
    ("`disable-model-invocation` hides it from the model", "remove that line, or call it yourself with /NAME");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Host {
    Repertoire,
    Dsh,
    ClaudeCode,
    Codex,
}

impl Host {
    pub fn title(self) -> &'static str {
        ["Repertoire", "DSH", "Claude Code", "Codex"][self as usize]
    }
}

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Loads,
    /// The host's rules are silent on something in it.
    Unknown,
    /// The host has it, but its model is not told.
    Hidden,
    No,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HostVerdict {
    pub host: Host,
    pub verdict: Verdict,
    /// Whether the host's model gets it. Null if that is unknown.
    pub loads: Option<bool>,
    /// Why not; or what goes wrong although it loads.
    pub cause: Option<String>,
    pub fix: Option<String>,
    pub line: Option<usize>,
    /// Whether it merely lies in a folder that this host does not read.
    pub elsewhere: bool,
}

impl HostVerdict {
    fn loads(host: Host) -> Self {
        Self { host, verdict: Verdict::Loads, loads: Some(true), cause: None, fix: None, line: None, elsewhere: false }
    }

    fn new(host: Host, verdict: Verdict, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            verdict,
            loads: (verdict != Verdict::Unknown).then_some(verdict == Verdict::Loads),
            cause: Some(cause.into()),
            fix: Some(fix.into()),
            ..Self::loads(host)
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub name: String,
    /// Null if it is not in the catalog.
    pub id: Option<String>,
    /// Its file.
    pub path: PathBuf,
    /// Repertoire, DSH, Claude Code and Codex.
    pub hosts: Vec<HostVerdict>,
}

#[derive(Serialize, JsonSchema)]
pub struct RuleSource {
    pub host: Host,
    pub read_from: &'static str,
}

pub fn rule_sources() -> Vec<RuleSource> {
    host_rules::HOSTS.iter().map(|rules| RuleSource { host: rules.host, read_from: rules.read_from }).collect()
}

/// One skill, with every copy of it, and our own verdict.
struct Patient {
    name: String,
    id: Option<String>,
    copies: Vec<Location>,
    ours: HostVerdict,
}

pub struct Doctor<'a> {
    pub snapshot: &'a Snapshot,
    pub environment: &'a Environment,
    pub cwd: &'a Path,
}

impl Doctor<'_> {
    /// Every skill that `sees` accepts, those that do not load for us first.
    pub fn all(&self, sees: impl Fn(&Entry) -> bool) -> Vec<Diagnosis> {
        let mut patients: Vec<Patient> = self
            .snapshot
            .broken
            .iter()
            .filter(|broken| broken.zone.is_some())
            .map(|broken| self.of_broken(broken))
            .collect();
        patients.extend(self.snapshot.too_deep().into_iter().map(|(_, location)| self.of_stray(location)));
        patients.extend(self.distinct_entries().filter(|entry| sees(entry)).map(|entry| self.of_entry(entry)));
        patients.sort_by_key(|patient| std::cmp::Reverse(patient.ours.verdict));
        self.diagnose(patients)
    }

    /// The skills that go by a name or id, or lie in a folder of that name. If the catalog has none, the
    /// likely wrong places are searched, unless `stay_in_zones`.
    pub fn named(&self, name: &str, sees: impl Fn(&Entry) -> bool, stay_in_zones: bool) -> Vec<Diagnosis> {
        let folded = name.to_lowercase();
        let is_it = |other: &str| other.to_lowercase() == folded;
        let entries = self
            .distinct_entries()
            .filter(|entry| sees(entry) && (is_it(entry.name()) || is_it(entry.folder_name()) || entry.id == name));
        let mut patients: Vec<Patient> = entries.map(|entry| self.of_entry(entry)).collect();
        let declares_it = |broken: &Broken| {
            self.locate(&broken.path).read_text().is_ok_and(|text| {
                crate::text::lines(&text)
                    .take(30)
                    .filter_map(|line| line.strip_prefix("name:"))
                    .any(|typed| is_it(typed.trim().trim_matches(['"', '\''])))
            })
        };
        patients.extend(
            self.snapshot
                .broken
                .iter()
                .filter(|broken| broken.zone.is_some() && (is_it(&broken.name) || declares_it(broken)))
                .map(|broken| self.of_broken(broken)),
        );
        if patients.is_empty() && !stay_in_zones {
            let layout = &self.snapshot.layout;
            let config = &layout.settings.config;
            let zones = layout
                .zones
                .iter()
                .map(|zone| zone.root.clone())
                .chain(config.added_zones().map(|(_, root)| root.clone()));
            patients.extend(
                elsewhere::look(name, &config.marker, self.environment, &layout.project, zones)
                    .into_iter()
                    .map(|location| Patient { name: name.to_owned(), ..self.of_stray(location) }),
            );
        }
        self.diagnose(patients)
    }

    pub fn of_skill(&self, entry: &Entry) -> Vec<HostVerdict> {
        self.diagnose(vec![self.of_entry(entry)]).into_iter().flat_map(|diagnosis| diagnosis.hosts).collect()
    }

    fn diagnose(&self, patients: Vec<Patient>) -> Vec<Diagnosis> {
        let hosts = OtherHosts::new(self);
        let diagnoses = patients.into_par_iter().map(|Patient { name, id, copies, ours }| {
            let verdicts = std::iter::once(ours).chain(hosts.verdicts(&name, &copies)).collect();
            Diagnosis { name, id, path: copies[0].file.clone(), hosts: verdicts }
        });
        diagnoses.collect()
    }

    fn distinct_entries(&self) -> impl Iterator<Item = &Entry> {
        self.snapshot.skills.iter().chain(self.snapshot.shadows().map(|shadow| &shadow.entry))
    }

    fn of_entry(&self, entry: &Entry) -> Patient {
        let others = self.snapshot.unlisted_named(entry.name());
        let ours = |verdict, cause: &str, fix: &str| HostVerdict::new(Host::Repertoire, verdict, cause, fix);
        let ours = match (others.iter().find(|other| other.entry.id == entry.id && !other.is_twin), entry.disabled_in) {
            (Some(shadow), _) => {
                let cause =
                    format!("it is shadowed by {}", self.snapshot.skills[shadow.winner].location().file.display());
                ours(
                    Verdict::No,
                    &cause,
                    &format!("rename or remove one of the two, or open it by its id, `{}`", entry.id),
                )
            }
            (_, Some(DisabledIn::Repertoire)) => {
                ours(Verdict::Hidden, "it is disabled", &format!("run `repertoire enable {}`", entry.handle()))
            }
            (_, Some(place)) => {
                ours(Verdict::Hidden, &format!("it is disabled by {}", place.setting()), "switch it on there")
            }
            _ if !entry.card.model_invocable => ours(Verdict::Hidden, HIDDEN_BY_FLAG.0, HIDDEN_BY_FLAG.1),
            _ => HostVerdict::loads(Host::Repertoire),
        };
        let twins = others
            .iter()
            .filter(|other| other.is_twin && other.entry.card.hash == entry.card.hash && other.entry.id != entry.id);
        let copies = std::iter::once(entry).chain(twins.map(|twin| &twin.entry)).map(Entry::location).collect();
        Patient { name: entry.name().to_owned(), id: Some(entry.id.clone()), copies, ours }
    }

    fn of_broken(&self, broken: &Broken) -> Patient {
        let ours = HostVerdict {
            line: broken.line,
            ..HostVerdict::new(Host::Repertoire, Verdict::No, &broken.reason, &broken.fix)
        };
        Patient { name: broken.name.clone(), id: None, copies: vec![self.locate(&broken.path)], ours }
    }

    /// A broken entry's path is its file, or a folder or link that could not be entered.
    fn locate(&self, path: &Path) -> Location {
        let marker = &self.snapshot.layout.settings.config.marker;
        let is_marker = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(marker));
        let is_flat = !is_marker && path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("md"));
        Location { file: if is_marker || is_flat { path.to_owned() } else { path.join(marker) }, is_flat }
    }

    /// A file that the scan never reached.
    fn of_stray(&self, location: Location) -> Patient {
        let layout = &self.snapshot.layout;
        let config = &layout.settings.config;
        let file_name = location.file.file_name().unwrap_or_default().to_string_lossy();
        let zone = layout.zones.iter().find_map(|zone| Some((zone, location.file.strip_prefix(&zone.root).ok()?)));
        let container = self.snapshot.entries().find(|entry| {
            !entry.is_flat
                && zone.is_some_and(|(zone, _)| entry.zone == *zone)
                && location.file.starts_with(entry.path())
        });
        let (cause, fix) = match (zone, container) {
            _ if file_name.ends_with(".zip") || file_name.ends_with(".skill") => {
                ("it is an archive".to_owned(), "unpack it into a zone".to_owned())
            }
            _ if !location.is_flat && !file_name.eq_ignore_ascii_case(&config.marker) => {
                (format!("the file is named {file_name}"), format!("rename it to {}", config.marker))
            }
            (None, _) => {
                let disabled = if config.disabled_zones.is_empty() { "" } else { ", or is in `disabled_zones`" };
                let cause =
                    format!("it is in the wrong folder: {} is in no zone{disabled}", location.folder().display());
                (
                    cause,
                    format!(
                        "move it to {}, or add its zone to `extra_zone_paths`",
                        self.environment.dsh_home().join("skills").display()
                    ),
                )
            }
            (Some((_, relative)), _) if relative.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) => {
                ("it lies in a hidden folder".to_owned(), "take the dot out of the folder's name".to_owned())
            }
            (_, Some(outer)) => (
                format!("it lies inside the skill `{}`, and so is one of its files", outer.name()),
                "move it beside that skill".to_owned(),
            ),
            (Some((_, relative)), _) if location.is_flat && relative.iter().count() == 1 => {
                ("it has no frontmatter".to_owned(), Rule::FrontmatterMissing.fix().to_owned())
            }
            _ if location.is_flat => (
                "a single file is a skill only directly in a zone".to_owned(),
                format!("move it to NAME/{}", config.marker),
            ),
            (Some((zone, _)), _) => (
                format!("it lies too deep: more than {} folders below {}", config.max_scan_depth, zone.root.display()),
                Rule::TooDeep.fix().to_owned(),
            ),
        };
        Patient {
            name: location.folder_name().into_owned(),
            id: None,
            ours: HostVerdict::new(Host::Repertoire, Verdict::No, cause, fix),
            copies: vec![location],
        }
    }
}
