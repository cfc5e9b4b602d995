//! Deciding what a version that arrives means for a skill's folder. Nothing is written here.

use std::{collections::BTreeSet, fs};

use super::{
    files::{self, Files, is_markdown},
    inspect,
    merge::{self, Merged, Side},
    plan::{Arrival, Plan},
    registry::Pin,
    report::Status,
};
use crate::error::{Code, Error, Result};

/// What an arrival means for the folder.
#[derive(Default)]
pub struct Verdict {
    /// The hash of what is there now.
    pub found: Option<String>,
    /// What takes its place.
    pub result: Option<Files>,
    /// Whether something of the user's would be gone.
    pub discards: bool,
    pub changes_code: bool,
    /// The files in conflict, with markers.
    pub marked: Option<Files>,
    /// Whether all of the marked copy is in the result.
    pub takes_marked: bool,
}

impl Plan<'_> {
    pub fn judge(&self, arrival: &mut Arrival) -> Result<Verdict> {
        self.compare(arrival).and_then(|verdict| self.refuse_link(&arrival.pin, verdict))
    }

    /// Replacing a link of the user's would cut off the copy that it leads to.
    fn refuse_link(&self, pin: &Pin, verdict: Verdict) -> Result<Verdict> {
        let folder = self.scope.path_of(&pin.folder);
        let is_touched = (verdict.result.is_some() || verdict.marked.is_some()) && !self.is_vacated(&folder);
        let Some(target) = is_touched.then(|| fs::read_link(&folder).ok()).flatten() else { return Ok(verdict) };
        let cause = format!("{} is a link to {}, so it was left as it is", folder.display(), target.display());
        Err(Error::new(Code::Conflict, cause).hint("put the folder itself in the link's place, or remove the link"))
    }

    fn compare(&self, arrival: &mut Arrival) -> Result<Verdict> {
        let Arrival { item, pin, files: theirs } = arrival;
        let (earlier, ours) = (self.pins.skills.get(&item.id), self.read_folder(pin)?);
        let found = ours.as_ref().map(Files::hash);
        let is_same = found.as_ref() == Some(&pin.hash);
        item.scripts = inspect::scripts(theirs);
        let (Some(earlier), Some(ours)) = (earlier, ours) else {
            let discards = found.is_some() && !is_same;
            if discards && self.scope.project.is_some() && !self.options.resets {
                let cause =
                    format!("{} is there already, and is not this skill", self.scope.path_of(&pin.folder).display());
                return Err(Error::new(Code::Conflict, cause).hint("move it away, or pass `--force` to keep it aside"));
            }
            item.status = if self.report.applied { Status::Installed } else { Status::Absent };
            let changes_code = earlier.is_none_or(|earlier| self.base_pin(&item.id, earlier, None).hash != pin.hash);
            return Ok(Verdict {
                result: (!is_same).then(|| theirs.clone()),
                found,
                discards,
                changes_code,
                ..Verdict::default()
            });
        };
        let base_pin = self.base_pin(&item.id, earlier, found.as_deref());
        let base_hash = base_pin.hash.as_str();
        item.edited = !is_same && found.as_deref() != Some(base_hash);
        let is_current = is_same || (base_hash == pin.hash && !self.options.resets);
        let base = match item.edited {
            _ if is_current && !ours.differs_in_mode(theirs) && !(item.edited && self.options.diff) => Files::default(),
            true => self.base(base_pin).unwrap_or_default(),
            // Only the original tells who changed a file's mode.
            false => self.scope.original(found.as_deref().unwrap_or(base_hash)).unwrap_or_else(|| ours.clone()),
        };
        if self.options.diff && !is_same {
            (item.diff, item.local_diff) =
                (merge::diff(self.context, &base, theirs)?, merge::diff(self.context, &base, &ours)?);
        }
        if is_current && !base.differs_in_mode(theirs) {
            item.status = if item.edited { Status::Edited } else { Status::Unchanged };
            return Ok(Verdict::default());
        }
        item.changed_files = base.differences(theirs).map(String::from).collect();
        let Merged { mut files, conflicts } = match self.options.resets {
            true => {
                Merged { files: Files { litter: ours.litter.clone(), ..theirs.clone() }, conflicts: BTreeSet::new() }
            }
            false => merge::merge(self.context, &base, &ours, theirs, self.options.side)?,
        };
        let takes_marked = match self.options.side {
            None if !conflicts.is_empty() => {
                (item.status, item.conflicts) = (Status::Conflict, Vec::from_iter(conflicts));
                return Ok(Verdict {
                    marked: Some(marked(&files, theirs, &item.conflicts)),
                    found,
                    ..Verdict::default()
                });
            }
            Some(Side::Edited) if !conflicts.is_empty() => self.take_edited(&item.id, pin, &conflicts, &mut files)?,
            _ => false,
        };
        item.status = self.status_of_change(item.edited && files.hash() != pin.hash);
        let overrules = match self.options.side {
            Some(Side::Edited) => true,
            side => !conflicts.is_empty() && side != Some(Side::Ours),
        };
        let changes_code = ours.differences(&files).any(|path| !is_markdown(path));
        let displaces = ours.packages().any(|path| !files.has_room_for(path));
        let discards = overrules || displaces || (item.edited && self.options.resets);
        Ok(Verdict { discards, changes_code, found, result: Some(files), marked: None, takes_marked })
    }

    /// Takes the paths that are still in conflict from the marked copy, and says whether that was all of it.
    fn take_edited(&self, id: &str, pin: &Pin, conflicts: &BTreeSet<String>, files: &mut Files) -> Result<bool> {
        let refusal = |cause: String, hint| Err(Error::new(Code::Conflict, cause).hint(hint));
        let conflict = self.local.conflicts.get(&self.scope.key(id, &pin.folder));
        let conflict = conflict.filter(|conflict| conflicts.iter().all(|path| conflict.files.contains(path)));
        let Some((copy, Some(mut edited))) =
            conflict.map(|one| Ok((&one.marked_copy, Files::read(&one.marked_copy)?))).transpose()?
        else {
            return refusal(format!("the marked copy of `{}` is gone or out of date", pin.name), "update it again");
        };
        let is_in_conflict = |path: &str| conflicts.iter().any(|conflict| super::is_within(path, conflict));
        let is_whole = edited.by_path.keys().all(|path| is_in_conflict(path));
        edited.by_path.retain(|path, _| is_in_conflict(path));
        if let Some((path, _)) = edited.by_path.iter().find(|(_, file)| merge::has_markers(file)) {
            return refusal(format!("{} still holds conflict markers", copy.join(path).display()), "edit them away");
        }
        files.by_path.retain(|path, _| !is_in_conflict(path));
        files.by_path.extend(edited.by_path);
        if !merge::loads(files) {
            return refusal(format!("the SKILL.md in {} would not load", copy.display()), "repair its frontmatter");
        }
        Ok(is_whole)
    }
}

/// Copies of the files in conflict. One that the user deleted is the source's.
fn marked(merged: &Files, theirs: &Files, conflicts: &[String]) -> Files {
    let mut copies = Files::default();
    for conflict in conflicts {
        let within = |files: &Files| -> Vec<(String, files::File)> {
            let found = files.by_path.iter().filter(|(path, _)| super::is_within(path, conflict));
            found
                .filter_map(|(path, file)| Some((path.clone(), files::File::new(&*file.bytes()?, file.executable))))
                .collect()
        };
        copies.by_path.extend(Some(within(merged)).filter(|found| !found.is_empty()).unwrap_or_else(|| within(theirs)));
    }
    copies
}
