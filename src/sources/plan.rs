//! One change to a scope's skills: what is decided for each, and carrying it all out at once.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use rayon::prelude::*;

use super::{
    Context,
    files::{self, Files},
    links,
    merge::Side,
    registry::{Conflict, Local, Pin, Pins, Registry},
    report::{Item, Move, Report, Status},
    scope::Scope,
    transaction::{self, Transaction},
    verdict::Verdict,
};
use crate::{
    disk::{self, Holds},
    error::{Code, Result},
};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub side: Option<Side>,
    pub diff: bool,
    /// Takes the source's files as they are, and keeps the user's aside.
    pub resets: bool,
}

pub struct Plan<'a> {
    pub context: &'a Context<'a>,
    pub scope: &'a Scope,
    pub options: Options,
    pub pins: Pins,
    pub local: Local,
    pub report: Report,
    /// The project's skill folders that git tracks.
    pub tracked: OnceLock<HashSet<String>>,
    /// The registry and the scope's pins as they were read.
    before: (Registry, Pins),
    /// `None` for a preview.
    transaction: Option<Transaction<'a>>,
    /// Marked copies that are no longer needed.
    spent: Vec<PathBuf>,
    /// The folders of removed skills, which are free for others.
    vacated: HashSet<PathBuf>,
}

/// A version of a skill that is to be installed.
pub struct Arrival {
    pub item: Item,
    pub pin: Pin,
    pub files: Files,
}

impl<'a> Plan<'a> {
    pub fn begin(context: &'a Context<'a>, scope: &'a Scope, applies: bool, options: Options) -> Result<Self> {
        let transaction = applies.then(|| Transaction::begin(context.home, scope, context.cancel)).transpose()?;
        let registry = Registry::load(context.home)?;
        let pins = if scope.project.is_some() { scope.pins()? } else { registry.pins.clone() };
        Ok(Self {
            report: Report { applied: applies, project: scope.project.clone(), ..Report::default() },
            local: registry.local.clone(),
            before: (registry, pins.clone()),
            spent: Vec::new(),
            vacated: HashSet::new(),
            tracked: OnceLock::new(),
            context,
            scope,
            options,
            pins,
            transaction,
        })
    }

    pub fn item(&self, id: &str, pin: &Pin) -> Item {
        let path = Some(self.scope.path_of(&pin.folder));
        Item { name: pin.name.clone(), id: id.to_owned(), source: pin.source.clone(), path, ..Item::default() }
    }

    pub fn read_folder(&self, pin: &Pin) -> Result<Option<Files>> {
        let path = self.scope.path_of(&pin.folder);
        if self.is_vacated(&path) {
            return Ok(None);
        }
        self.scope.check_inside(&path)?;
        Files::read(&path)
    }

    pub fn is_vacated(&self, folder: &Path) -> bool {
        // A disk that ignores letter case may spell it otherwise.
        let is_respelt = || !folder.is_symlink() && self.vacated.contains(&disk::real(folder));
        !self.vacated.is_empty() && (self.vacated.contains(folder) || is_respelt())
    }

    /// Installs, updates or merges each. A skill's own trouble goes in the report; a failed write ends the plan.
    pub fn receive(&mut self, arrivals: Vec<Arrival>) -> Result<()> {
        let judged = arrivals.into_par_iter().map(|mut arrival| {
            self.context.cancel.check()?;
            let mut verdict = self.judge(&mut arrival);
            if let (Ok(judged), Some(transaction)) = (&verdict, &self.transaction) {
                match self.stage(transaction, &arrival, judged) {
                    Err(error) if error.code == Code::Conflict => verdict = Err(error),
                    staged => staged?,
                }
            }
            Ok((arrival.item, arrival.pin, verdict))
        });
        for (item, pin, verdict) in judged.collect::<Result<Vec<_>>>()? {
            let item = match verdict {
                Ok(verdict) => self.record(item, pin, verdict)?,
                Err(error) => item.failed(error),
            };
            self.report.items.push(item);
        }
        Ok(())
    }

    /// Writes the new folder aside, and the original that a later merge starts from.
    fn stage(&self, transaction: &Transaction, arrival: &Arrival, verdict: &Verdict) -> Result<()> {
        let Arrival { item, pin, files: theirs } = arrival;
        if let Some(result) = &verdict.result {
            let folder = self.scope.path_of(&pin.folder);
            let staged = transaction.staging_for(&folder);
            // A merged text exists nowhere else, so it must outlast a power cut.
            result.write(&staged, if item.edited { Holds::UserData } else { Holds::Cache })?;
            if verdict.found.is_some() {
                files::stay_private(&folder, &staged)?;
            }
        }
        if item.status != Status::Unchanged || !self.scope.has_original(&pin.hash) {
            self.scope.save_original(&pin.hash, theirs)?;
        }
        Ok(())
    }

    fn record(&mut self, mut item: Item, pin: Pin, verdict: Verdict) -> Result<Item> {
        let (key, folder) = (self.scope.key(&item.id, &pin.folder), self.scope.path_of(&pin.folder));
        item.moved = Some(pin.id()).filter(|id| *id != item.id).map(|to| Move { from: item.id.clone(), to });
        if item.moved.is_some() && matches!(item.status, Status::Unchanged | Status::Edited) {
            item.status = self.status_of_change(item.edited);
        }
        item.trust_lapsed = verdict.changes_code && self.local.trust.contains_key(&key);
        if !self.report.applied {
            item.marked_copy = verdict.marked.and(self.local.conflicts.get(&key)).map(|one| one.marked_copy.clone());
            return Ok(item);
        }
        if let Some(marked) = verdict.marked {
            // Named after both sides, so that an update never writes over a copy that is being edited.
            let tag = files::digest(format!("{key} {} {}", pin.hash, marked.hash()).as_bytes());
            let marked_copy =
                self.context.home.folder.join("conflicts").join(&tag[..12]).join(super::split(&pin.folder).1);
            if self.local.conflicts.get(&key).is_none_or(|one| one.marked_copy != marked_copy || !marked_copy.exists())
            {
                self.drop_conflict(&key, &mut item)?;
                self.spent.retain(|copy| *copy != marked_copy);
                let _ = fs::remove_dir_all(&marked_copy);
                marked.write(&marked_copy, Holds::UserData)?;
                files::stay_private(&folder, &marked_copy)?;
            }
            item.marked_copy = Some(marked_copy.clone());
            let conflict = Conflict { pin, files: item.conflicts.clone(), marked_copy, marked_hash: marked.hash() };
            self.local.conflicts.insert(key, conflict);
            return Ok(item);
        }
        if verdict.discards {
            item.kept.push(transaction::keep(self.context.home, &folder, &folder)?);
        }
        if verdict.takes_marked {
            self.spent.extend(self.local.conflicts.remove(&key).map(|conflict| conflict.marked_copy));
        }
        self.drop_conflict(&key, &mut item)?;
        if let Some(transaction) = self.transaction.as_mut().filter(|_| verdict.result.is_some()) {
            transaction.swap(folder, true, verdict.found);
        }
        if verdict.changes_code {
            self.local.trust.remove(&key);
        }
        self.note_checkout(&item.id, &pin);
        if let Some(Move { from, to }) = &item.moved {
            let (Local { trust, links, .. }, new_key) = (&mut self.local, self.scope.key(to, &pin.folder));
            trust.remove(&key).map(|grant| trust.insert(new_key.clone(), grant));
            links.remove(&key).map(|made| links.insert(new_key, made));
            self.pins.skills.remove(from);
            item.id.clone_from(to);
        }
        self.pins.skills.insert(item.id.clone(), pin);
        Ok(item)
    }

    pub fn status_of_change(&self, keeps_edits: bool) -> Status {
        match self.report.applied {
            false => Status::Changed,
            true if keeps_edits => Status::Merged,
            true => Status::Updated,
        }
    }

    /// Work that the user has done on a marked copy is kept.
    pub fn drop_conflict(&mut self, key: &str, item: &mut Item) -> Result<()> {
        let Some(Conflict { marked_copy, marked_hash, .. }) = self.local.conflicts.remove(key) else { return Ok(()) };
        let is_edited = Files::read(&marked_copy)?.is_some_and(|files| files.hash() != marked_hash);
        if is_edited {
            item.kept.push(transaction::keep(self.context.home, &marked_copy, &marked_copy)?);
        }
        self.spent.push(marked_copy);
        Ok(())
    }

    pub fn remove(&mut self, id: &str) -> Result<()> {
        self.pins.skills.remove(id).map_or(Ok(()), |pin| self.take_away(id, &pin))
    }

    /// Takes a skill away with its links and its trust, and keeps it aside if the user may have edited it.
    pub fn take_away(&mut self, id: &str, pin: &Pin) -> Result<()> {
        let (key, folder) = (self.scope.key(id, &pin.folder), self.scope.path_of(&pin.folder));
        let mut item = Item { status: Status::Removed, ..self.item(id, pin) };
        // Of a link that the user put in its place, only the link goes.
        let ours = if folder.is_symlink() { None } else { self.read_folder(pin)? };
        let found = ours.as_ref().map(Files::hash);
        item.edited = found.as_deref().is_some_and(|found| found != self.base_pin(id, pin, Some(found)).hash);
        // Nothing tells whether a package was patched. The transaction keeps a folder that it did not expect.
        let expected = found.filter(|_| item.edited || ours.iter().flat_map(Files::packages).next().is_none());
        self.vacated.extend(ours.map(|_| disk::real(&folder)).into_iter().chain([folder.clone()]));
        if item.edited {
            item.kept.push(transaction::keep(self.context.home, &folder, &folder)?);
        }
        self.drop_conflict(&key, &mut item)?;
        item.links = links::of(self, id, pin);
        self.local.trust.remove(&key);
        self.local.links.remove(&key);
        self.local.checkouts.remove(&key);
        if let Some(transaction) = &mut self.transaction {
            item.links.iter().for_each(|link| transaction.unlink(link.clone()));
            transaction.swap(folder, false, expected);
        }
        self.report.items.push(item);
        Ok(())
    }

    /// Makes the whole change, or none of it.
    pub fn commit(mut self) -> Result<Report> {
        self.context.cancel.check()?;
        if let Some(mut transaction) = self.transaction.take() {
            let used: HashSet<&String> = self.pins.skills.values().map(|pin| &pin.source).collect();
            self.pins.sources.retain(|name, _| used.contains(name));
            let (registry, pins) = &self.before;
            let own = if self.scope.project.is_some() { &registry.pins } else { &self.pins };
            if *own != registry.pins || self.local != registry.local {
                let registry = Registry { pins: own.clone(), local: self.local.clone() };
                transaction.save(&disk::stored::backup_of(&Registry::path(self.context.home)), &registry, true)?;
                transaction.save(&Registry::path(self.context.home), &registry, true)?;
            }
            if self.scope.project.is_some() && self.pins != *pins {
                transaction.save(&self.scope.pins_file, &self.pins, false)?;
            }
            let moves = self.report.moves();
            if !moves.is_empty() {
                (self.context.before_moves)(&moves)?;
            }
            for (folder, kept) in transaction.commit()? {
                let item = self.report.items.iter_mut().find(|item| item.path.as_ref() == Some(&folder));
                item.into_iter().for_each(|item| item.kept.push(kept.clone()));
            }
            self.tidy();
        }
        let Report { sources, items, applied, .. } = &mut self.report;
        items.sort_by(|left, right| left.id.cmp(&right.id));
        for item in items.iter_mut() {
            let skill = self.pins.skills.get(&item.id).map(|pin| (self.scope.key(&item.id, &pin.folder), pin));
            item.trusted =
                skill.is_some_and(|(key, pin)| super::trust::holds(&self.local, self.scope, &key, &pin.folder));
        }
        let is_trouble = |item: &Item| item.status == Status::Failed || (item.status == Status::Conflict && *applied);
        self.report.ok = !items.iter().any(is_trouble) && sources.iter().all(|visit| visit.error.is_none());
        Ok(self.report)
    }

    fn tidy(&self) {
        let pins = self.pins.skills.values().chain(self.local.conflicts.values().map(|conflict| &conflict.pin));
        let placed = self.local.checkouts.values().flat_map(|one| one.previous.iter().chain([&one.pin.hash]));
        let needed: HashSet<&str> = pins.map(|pin| &pin.hash).chain(placed).map(String::as_str).collect();
        self.scope.retain_originals(|hash| needed.contains(hash));
        let conflicts = disk::real(&self.context.home.folder.join("conflicts"));
        for copy in self.spent.iter().filter(|copy| disk::real(copy).starts_with(&conflicts)) {
            let _ = fs::remove_dir_all(copy).and_then(|()| fs::remove_dir(copy.with_file_name("")));
        }
    }
}
