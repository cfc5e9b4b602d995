//! Applying the other hosts' rules to one skill.

use std::path::{Path, PathBuf};

use super::{
    Doctor, Host, HostVerdict, Verdict,
    host_rules::{Clash, HOSTS, HostRules},
    quirks::Observed,
};
use crate::{
    catalog::{DisabledIn, Snapshot},
    skill::Location,
};

pub(super) struct OtherHosts<'a> {
    snapshot: &'a Snapshot,
    /// For each of `HOSTS`: its folders, and whether each is the project's.
    folders: Vec<Vec<(PathBuf, bool)>>,
}

/// Where a file lies for one host.
struct Place<'a> {
    /// Which of the host's folders. Plugins come last, and never clash.
    rank: Option<usize>,
    root: &'a Path,
    relative: &'a Path,
    in_project: bool,
}

impl<'a> OtherHosts<'a> {
    pub fn new(doctor: &Doctor<'a>) -> Self {
        let folders =
            HOSTS.iter().map(|rules| rules.folders(doctor.environment, &doctor.snapshot.layout.project, doctor.cwd));
        Self { snapshot: doctor.snapshot, folders: folders.collect() }
    }

    /// For each host, the best that any copy of the skill gets.
    pub fn verdicts(&self, name: &str, copies: &[Location]) -> Vec<HostVerdict> {
        let observed: Vec<Observed> = copies.iter().map(Observed::of).collect();
        let verdicts = HOSTS.iter().zip(&self.folders).map(|(rules, folders)| {
            let placed = copies
                .iter()
                .zip(&observed)
                .filter_map(|(copy, observed)| Some((copy, observed, self.place(rules, folders, copy)?)));
            let verdicts = placed.map(|(copy, observed, place)| {
                let alone = self.alone(rules, name, copy, observed, &place);
                let shadow = (alone.verdict != Verdict::No)
                    .then(|| self.shadow(rules, folders, copy, observed, &place))
                    .flatten();
                shadow.unwrap_or(alone)
            });
            verdicts.min_by_key(|verdict| verdict.verdict).unwrap_or_else(|| not_read(rules, folders))
        });
        verdicts.collect()
    }

    fn place<'p>(
        &'p self,
        rules: &HostRules,
        folders: &'p [(PathBuf, bool)],
        location: &'p Location,
    ) -> Option<Place<'p>> {
        let own = folders.iter().enumerate().map(|(rank, (root, in_project))| (Some(rank), root, *in_project));
        let plugins = self
            .snapshot
            .layout
            .zones
            .iter()
            .filter(|zone| rules.host == Host::ClaudeCode && zone.plugin_root.is_some());
        let mut roots = own.chain(plugins.map(|zone| (None, &zone.root, false)));
        roots.find_map(|(rank, root, in_project)| {
            Some(Place { rank, root, relative: location.file.strip_prefix(root).ok()?, in_project })
        })
    }

    /// The verdict if no other skill were there.
    fn alone(
        &self,
        rules: &HostRules,
        name: &str,
        location: &Location,
        observed: &Observed,
        place: &Place,
    ) -> HostVerdict {
        let (host, (max_depth, deeper)) = (rules.host, rules.depth);
        let mut verdicts = Vec::new();
        if place.relative.iter().count() - 1 > if location.is_flat { 0 } else { max_depth } {
            let cause = format!(
                "it lies too deep: {} looks {} below {}",
                host.title(),
                crate::text::count(max_depth, "folder"),
                place.root.display()
            );
            verdicts.push(HostVerdict::new(
                host,
                deeper,
                cause,
                format!("move it to {}", place.root.join(&*location.folder_name()).display()),
            ));
        }
        if place.relative.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
            verdicts.push(HostVerdict::new(
                host,
                rules.in_hidden_folder,
                "it lies in a hidden folder",
                "take the dot out of the folder's name",
            ));
        }
        let garbling = observed.observations.iter().find(|seen| rules.garbling.contains(&seen.quirk));
        verdicts.extend(observed.observations.iter().map(|seen| {
            // A flag counts only if the frontmatter was read.
            let verdict = match rules.verdict_on(seen.quirk) {
                Verdict::Hidden if garbling.is_some() => Verdict::Unknown,
                verdict => verdict,
            };
            HostVerdict { line: seen.line, ..HostVerdict::new(host, verdict, &seen.cause, seen.fix) }
        }));
        let switches = &self.snapshot.layout.switches;
        let disabled_in = match host {
            Host::ClaudeCode if place.rank.is_some() => switches
                .claude_override([name, &location.folder_name()], place.in_project)
                .map(|_| DisabledIn::ClaudeCode),
            Host::Codex => switches.is_off_in_codex(name, &location.file).then_some(DisabledIn::Codex),
            _ => None,
        };
        verdicts.extend(disabled_in.map(|place| {
            HostVerdict::new(
                host,
                Verdict::Hidden,
                format!("it is disabled by {}", place.setting()),
                "switch it on there",
            )
        }));
        // Of equals, the first is the one to fix first.
        let worst = verdicts.into_iter().rev().max_by_key(|verdict| verdict.verdict);
        let caveat = garbling.map(|seen| {
            let cause = format!("{}, so the model may get its first line in place of a description", seen.cause);
            HostVerdict { line: seen.line, ..HostVerdict::new(host, Verdict::Loads, cause, seen.fix) }
        });
        worst.filter(|worst| worst.verdict != Verdict::Loads).or(caveat).unwrap_or_else(|| HostVerdict::loads(host))
    }

    fn shadow(
        &self,
        rules: &HostRules,
        folders: &[(PathBuf, bool)],
        location: &Location,
        observed: &Observed,
        place: &Place,
    ) -> Option<HostVerdict> {
        let rank = place.rank?;
        let rivals: Vec<Location> = match rules.clash {
            Clash::BothLoad => return None,
            Clash::ByFolder => folders[..rank]
                .iter()
                .map(|(root, _)| Location { file: root.join(place.relative), is_flat: false })
                .filter(|rival| rival.file.exists())
                .collect(),
            Clash::ByName => self.snapshot.all_named(observed.name.as_deref()?).map(|entry| entry.location()).collect(),
        };
        let order = |place: &Place| (place.rank, place.relative.iter().next().map(|part| part.to_ascii_lowercase()));
        let winner = rivals.iter().filter(|rival| *rival != location).find(|rival| {
            let Some(theirs) = self
                .place(rules, folders, rival)
                .filter(|theirs| theirs.rank.is_some() && order(theirs) < order(place))
            else {
                return false;
            };
            let seen = Observed::of(rival);
            (rules.clash == Clash::ByFolder || seen.name == observed.name)
                && self.alone(rules, "", rival, &seen, &theirs).verdict != Verdict::No
        })?;
        Some(HostVerdict::new(
            rules.host,
            Verdict::No,
            format!("it is shadowed by {}", winner.file.display()),
            "rename or remove one of the two",
        ))
    }
}

fn not_read(rules: &HostRules, folders: &[(PathBuf, bool)]) -> HostVerdict {
    let own = folders
        .iter()
        .find(|(_, in_project)| !in_project)
        .map(|(root, _)| root.display().to_string())
        .unwrap_or_default();
    let through =
        if rules.host == Host::Dsh { "add the Repertoire bundle" } else { "add `repertoire serve` as an MCP server" };
    let (cause, fix) = (
        format!("it is in a folder that {} does not read", rules.host.title()),
        format!("{through}, or move or link it into {own}"),
    );
    HostVerdict { elsewhere: true, ..HostVerdict::new(rules.host, Verdict::No, cause, fix) }
}
