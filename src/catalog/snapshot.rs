//! One project's catalog at one moment: which skill holds each name, and what became of the rest.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    census::Census,
    entry::{self, Broken, DisabledIn, Entry, Unlisted},
    layout::Layout,
    scan::{Reading, Scan},
    zones::Zone,
};
use crate::{
    error::{Code, Error, Result},
    nearest::nearest,
    skill::{Card, Location, Rule, find},
    text::shorten,
};

/// How far below the depth limit a misplaced skill is still looked for.
const TOO_DEEP_LEVELS: usize = 5;

pub struct Snapshot {
    pub layout: Layout,
    /// By name.
    pub skills: Vec<Entry>,
    pub unlisted: Vec<Unlisted>,
    pub broken: Vec<Broken>,
    /// One for each of the layout's zones.
    pub(super) scans: Vec<Arc<Scan>>,
    /// The user's, and a model's.
    censuses: [OnceLock<Census>; 2],
    /// Places among `entries`, in the order of their ids.
    by_id: OnceLock<Vec<usize>>,
}

/// What a new snapshot changed, by skill id.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "CatalogChange")]
pub struct Change {
    pub project: PathBuf,
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
    /// How many skills are listed now.
    pub count: usize,
}

impl Snapshot {
    pub(super) fn build(layout: Layout, scans: Vec<Arc<Scan>>) -> Self {
        let config = &layout.settings.config;
        let mut broken: Vec<Broken> = layout.inputs.problems.iter().map(unreadable_input).collect();
        let mut found = Vec::with_capacity(scans.iter().map(|scan| scan.branches.len()).sum());
        for (rank, (zone, scan)) in layout.zones.iter().zip(&scans).enumerate() {
            broken.extend(scan.flaw.iter().map(|flaw| Broken::new(zone, "", &config.marker, flaw)));
            for sighting in scan.branches.iter().flat_map(|branch| &branch.sightings) {
                let flaw = match &sighting.reading {
                    Reading::Other => continue,
                    Reading::Broken(flaw) => flaw,
                    Reading::Skill(card) => match card.irregularity.as_ref().filter(|_| config.strict) {
                        Some(flaw) => flaw,
                        None => {
                            found.push((rank, new_entry(&layout, zone, &sighting.relative, card)));
                            continue;
                        }
                    },
                };
                broken.push(Broken::new(zone, &sighting.relative, zone.shape(config).0, flaw));
            }
        }
        // Stable, so that among equals the first by path wins.
        let precedence = |(rank, entry): &(usize, Entry)| (*rank, entry.folder_name() != entry.name());
        found.sort_by(|left, right| {
            left.1.name().cmp(right.1.name()).then_with(|| precedence(left).cmp(&precedence(right)))
        });
        let mut snapshot = Self {
            skills: Vec::with_capacity(found.len()),
            unlisted: Vec::new(),
            broken,
            layout,
            scans,
            censuses: Default::default(),
            by_id: OnceLock::new(),
        };
        for (_, entry) in found {
            snapshot.place(entry);
        }
        snapshot
    }

    /// Entries arrive by name, the winner of each name first.
    fn place(&mut self, mut entry: Entry) {
        let winner = self.skills.len().saturating_sub(1);
        let Some(holder) = self.skills.last_mut().filter(|holder| holder.name() == entry.name()) else {
            return self.skills.push(entry);
        };
        entry.owns_name = false;
        if holder.zone.name == "installed" && entry.zone.name == "installed" {
            holder.owns_name = false;
            return self.skills.push(entry);
        }
        let is_twin = holder.card.hash == entry.card.hash;
        if is_twin {
            // A project's copy gains nothing from the user's skill, though it does not get round a ban either.
            holder.hot |= entry.hot && (holder.zone.project.is_none() || entry.zone.project.is_some());
            holder.disabled_in =
                holder.disabled_in.or(entry.disabled_in.filter(|place| *place == DisabledIn::Repertoire));
            entry.disabled_in = entry.disabled_in.or(holder.disabled_in);
        }
        self.unlisted.push(Unlisted { entry, winner, is_twin });
    }

    /// Listed or not.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.skills.iter().chain(self.unlisted.iter().map(|unlisted| &unlisted.entry))
    }

    pub fn census(&self, for_model: bool) -> &Census {
        self.censuses[usize::from(for_model)].get_or_init(|| Census::of(&self.skills, &self.layout.zones, for_model))
    }

    pub fn at<'a>(&'a self, places: &'a [usize]) -> impl ExactSizeIterator<Item = &'a Entry> {
        places.iter().map(|place| &self.skills[*place])
    }

    /// The skill with that id, listed or not.
    pub fn with_id(&self, id: &str) -> Option<&Entry> {
        let at =
            |place: usize| self.skills.get(place).unwrap_or_else(|| &self.unlisted[place - self.skills.len()].entry);
        let places = self.by_id.get_or_init(|| {
            let mut places: Vec<usize> = (0..self.skills.len() + self.unlisted.len()).collect();
            places.sort_by_key(|place| &at(*place).id);
            places
        });
        let first = places.get(places.partition_point(|place| *at(*place).id < *id))?;
        Some(at(*first)).filter(|entry| entry.id == id)
    }

    pub fn listed_with_id(&self, id: &str) -> Option<&Entry> {
        self.named(self.with_id(id)?.name()).iter().find(|entry| entry.id == id)
    }

    /// The listed skills that have a count in `uses`, most used first.
    pub fn by_use(&self, uses: &HashMap<String, u64>) -> Vec<(&Entry, u64)> {
        let mut used: Vec<_> = uses.iter().filter_map(|(id, count)| Some((self.listed_with_id(id)?, *count))).collect();
        used.sort_by_key(|(entry, count)| (std::cmp::Reverse(*count), &entry.id));
        used
    }

    pub fn shadows(&self) -> impl Iterator<Item = &Unlisted> {
        self.unlisted.iter().filter(|unlisted| !unlisted.is_twin)
    }

    /// Each HOT skill once, also one that a project's skill of the same name shadows.
    pub fn hot(&self) -> impl Iterator<Item = &Entry> {
        let displaced = self.unlisted.iter().filter(|other| !(other.is_twin && self.skills[other.winner].hot));
        self.at(&self.census(false).hot).chain(displaced.map(|other| &other.entry).filter(|entry| entry.hot))
    }

    /// The listed skills of one name: more than one only if they are installed from different sources.
    pub fn named(&self, name: &str) -> &[Entry] {
        let start = self.skills.partition_point(|entry| entry.name() < name);
        let count = self.skills[start..].iter().take_while(|entry| entry.name() == name).count();
        &self.skills[start..start + count]
    }

    /// Every skill of that name, listed or not.
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        self.named(name).iter().chain(self.unlisted_named(name).iter().map(|unlisted| &unlisted.entry))
    }

    /// The skills of that name that are not listed.
    pub fn unlisted_named(&self, name: &str) -> &[Unlisted] {
        let start = self.unlisted.partition_point(|unlisted| unlisted.entry.name() < name);
        let count = self.unlisted[start..].iter().take_while(|unlisted| unlisted.entry.name() == name).count();
        &self.unlisted[start..start + count]
    }

    /// The skill with that name or id. For a model, hidden skills do not exist.
    pub fn lookup(&self, name: &str, for_model: bool) -> Result<Option<&Entry>> {
        let is_visible = |entry: &&Entry| entry.is_seen(for_model);
        // Ids come first, or a project's skill could take another's id as its name.
        if let Some(entry) = name.contains(':').then(|| self.with_id(name)).flatten() {
            return Ok(Some(entry).filter(is_visible));
        }
        match self.named(name).iter().filter(is_visible).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [entry] => Ok(Some(entry)),
            ref several => {
                let ids: Vec<&str> = several.iter().map(|entry| entry.id.as_str()).collect();
                let cause = format!("{} installed skills are named `{name}`", ids.len());
                Err(Error::new(Code::Ambiguous, cause).hint(format!("use one of their ids: {}", ids.join(", "))))
            }
        }
    }

    /// `lookup`, with an error that says why there is no such skill, or which was probably meant.
    pub fn find(&self, name: &str, for_model: bool) -> Result<&Entry> {
        self.lookup(name.trim(), for_model)?.ok_or_else(|| {
            let error = Error::not_found(format!("no skill named `{}`", shorten(name, 200)));
            if let Some(broken) = self.broken.iter().find(|broken| broken.name == name && broken.zone.is_some()) {
                return error.hint(format!("{} is broken: {}; {}", broken.path.display(), broken.reason, broken.fix));
            }
            let visible = self.at(&self.census(for_model).places);
            error.hint(match nearest(name, visible.map(Entry::name)) {
                Some(near) => format!("did you mean `{near}`?"),
                None if for_model => "search the skills for one that fits".to_owned(),
                None => {
                    "`repertoire search` finds skills, and `repertoire doctor NAME` says why one is missing".to_owned()
                }
            })
        })
    }

    /// Each zone, and whether its folder is there.
    pub fn zones(&self) -> impl Iterator<Item = (&Arc<Zone>, bool)> {
        self.layout.zones.iter().zip(self.scans.iter().map(|scan| scan.exists))
    }

    /// The skills that lie below the depth limit. It walks the disk.
    pub fn too_deep(&self) -> Vec<(&Zone, Location)> {
        let marker = &self.layout.settings.config.marker;
        let mut found = Vec::new();
        for (zone, scan) in self.layout.zones.iter().zip(&self.scans) {
            let stays = |location: &Location| {
                zone.project.as_ref().is_none_or(|project| crate::disk::real(&location.file).starts_with(project))
            };
            for folder in scan.branches.iter().flat_map(|branch| &branch.unexplored) {
                let below = find::below(&zone.path_of(folder), marker, TOO_DEEP_LEVELS, |name| !name.starts_with('.'));
                found.extend(below.into_iter().filter(stays).map(|location| (&**zone, location)));
            }
        }
        found
    }

    /// `None` if nothing that a caller could see is different.
    pub(super) fn change_since(&self, earlier: &Self) -> Option<Change> {
        // Both lists are sorted, so a small change leaves a long common start and end.
        let start = earlier.skills.iter().zip(&self.skills).take_while(|(old, new)| old == new).count();
        let (old, new) = (&earlier.skills[start..], &self.skills[start..]);
        let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let mut old: HashMap<&str, &Entry> =
            old[..old.len() - end].iter().map(|entry| (entry.id.as_str(), entry)).collect();
        let mut change = Change { project: self.layout.project.clone(), count: self.skills.len(), ..Change::default() };
        for entry in &new[..new.len() - end] {
            match old.remove(entry.id.as_str()) {
                None => change.added.push(entry.id.clone()),
                Some(was) if was != entry => change.changed.push(entry.id.clone()),
                Some(_) => {}
            }
        }
        change.removed = old.into_keys().map(String::from).collect();
        change.removed.sort();
        let is_same = change.added.is_empty() && change.changed.is_empty() && change.removed.is_empty();
        (!is_same || self.broken != earlier.broken || self.unlisted != earlier.unlisted).then_some(change)
    }
}

fn new_entry(layout: &Layout, zone: &Arc<Zone>, relative: &Arc<str>, card: &Arc<Card>) -> Entry {
    let origin = layout.origin(zone, entry::stem(relative));
    // A project's lock file could claim any canonical id, and with it the user's HOT choice.
    let canonical = origin.as_ref().filter(|_| zone.name == "installed").map(|origin| origin.id.clone());
    let id = canonical.unwrap_or_else(|| zone.id_of(entry::stem(relative)));
    let mut entry = Entry {
        hot: layout.choices.hot.contains(&id),
        disabled_in: layout.choices.disabled.contains(&id).then_some(DisabledIn::Repertoire),
        id,
        card: card.clone(),
        zone: zone.clone(),
        relative: relative.clone(),
        is_flat: zone.is_flat(relative, &layout.settings.config.marker),
        owns_name: true,
        origin,
    };
    entry.disabled_in = entry.disabled_in.or_else(|| match zone.name.as_str() {
        "claude" | "workspace-claude" => layout
            .switches
            .claude_override([entry.name(), entry.folder_name()], zone.project.is_some())
            .map(|_| DisabledIn::ClaudeCode),
        "codex" => layout.switches.is_off_in_codex(entry.name(), &entry.location().file).then_some(DisabledIn::Codex),
        _ => None,
    });
    entry
}

fn unreadable_input((path, error): &(PathBuf, Error)) -> Broken {
    Broken {
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        path: path.clone(),
        zone: None,
        rule: Rule::Unreadable,
        line: None,
        reason: error.cause.clone(),
        fix: error.hint.clone().unwrap_or_else(|| "repair the file".to_owned()),
    }
}
