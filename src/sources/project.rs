//! Making a project's skills what its lock file says, and telling where they are not.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{
    Context,
    address::Address,
    discover,
    inspect::{self, Surroundings},
    install::Opened,
    plan::{Arrival, Options, Plan},
    registry::{Kind, LOCK_FILE, Pin},
    report::{Item, Report, Status, Visit},
    scope::Scope,
    update::in_parallel,
};
use crate::error::{Code, Error, Result};

/// A skill's id and its pin.
type Pinned<'a> = (&'a String, &'a Pin);

fn require_lock_file(scope: &Scope) -> Result<()> {
    if scope.pins_file.exists() {
        return Ok(());
    }
    Err(Error::not_found(format!("there is no {LOCK_FILE} in {}", scope.base().display()))
        .hint("name a source to install from; with `--project` it is pinned for the whole team"))
}

/// Each pinned skill against its folder, and the skills that have lost their pin. It needs no network and changes nothing.
pub fn check(context: &Context, scope: &Scope) -> Result<Report> {
    require_lock_file(scope)?;
    let mut plan = Plan::begin(context, scope, false, Options::default())?;
    plan.report.items = plan.pins.skills.par_iter().map(|(id, pin)| plan.survey(id, pin)).collect();
    for (id, pin) in plan.unpinned().into_iter().filter(|(_, pin)| scope.path_of(&pin.folder).exists()) {
        let item = Item { status: Status::Unpinned, error: None, ..plan.survey(&id, &pin) };
        plan.report.items.push(item);
    }
    let report = plan.commit()?;
    Ok(Report { ok: report.items.iter().all(|item| item.status == Status::Unchanged), ..report })
}

/// Installs exactly what is pinned. Edits stay as an update leaves them, unless `force` sets them aside.
pub fn restore(context: &Context, scope: &Scope, force: bool) -> Result<Report> {
    let (surveyed, pins) = (check(context, scope)?.items, scope.pins()?);
    let is_in_place = |item: &Item| item.status == Status::Unchanged || (item.status == Status::Edited && !force);
    let (in_place, wanted): (Vec<Item>, Vec<Item>) =
        surveyed.into_iter().filter(|item| item.status != Status::Unpinned).partition(is_in_place);
    let mut groups: BTreeMap<_, Vec<Pinned>> = BTreeMap::new();
    for (id, pin) in wanted.iter().filter_map(|item| pins.skills.get_key_value(&item.id)) {
        groups.entry((&pin.source, &pin.commit)).or_default().push((id, pin));
    }
    let groups = Vec::from_iter(groups);
    let open = |source: &String, commit: Option<String>| {
        Opened::new(context, scope, Address::of(source, &pins.sources[source], scope.base())?, commit)
    };
    let opened = in_parallel(&groups, |((source, commit), _)| open(source, (*commit).clone()));
    let mut plan = Plan::begin(context, scope, true, Options { resets: force, ..Options::default() })?;
    if plan.pins != pins {
        return Err(Error::new(Code::Busy, format!("{LOCK_FILE} changed during the install")).hint("try again"));
    }
    plan.unpinned().iter().try_for_each(|(id, pin)| plan.take_away(id, pin))?;
    for item in in_place {
        plan.note_checkout(&item.id, &pins.skills[&item.id]);
        plan.report.items.push(item);
    }
    for (((source, commit), mut skills), mut opened) in groups.into_iter().zip(opened) {
        let reference = skills[0].1.reference.clone();
        if let Ok(opened) = &opened {
            skills = reproduce(&mut plan, opened, skills)?;
        }
        // A folder may have been pinned with changes that its commit does not have.
        if !skills.is_empty() && commit.is_some() && pins.sources[source].kind == Kind::Folder {
            opened = open(source, None);
            if let Ok(opened) = &opened {
                skills = reproduce(&mut plan, opened, skills)?;
            }
        }
        for (id, pin) in skills.into_iter().filter(|_| opened.is_ok()) {
            let cause = format!("what {source} gives for it does not have the hash in {LOCK_FILE}");
            let hint =
                "find out who changed the source or the file; `repertoire update --project` pins what is there now";
            plan.report.items.push(plan.item(id, pin).failed(Error::new(Code::Conflict, cause).hint(hint)));
        }
        let error = opened.err().map(Into::into);
        plan.report.sources.push(Visit { source: source.clone(), reference, commit: commit.clone(), error });
    }
    plan.commit()
}

/// Gives back the skills that the revision does not have as they are pinned.
fn reproduce<'a>(plan: &mut Plan, opened: &Opened, skills: Vec<Pinned<'a>>) -> Result<Vec<Pinned<'a>>> {
    let (offered, mut left): (Vec<Pinned>, _) =
        skills.into_iter().partition(|(_, pin)| opened.offers.contains_key(&pin.path));
    let offers: Vec<_> = offered.iter().map(|(_, pin)| &opened.offers[&pin.path]).collect();
    let installed = plan.pins.of_source(&opened.address.name).map(|(_, pin)| pin.path.clone()).collect();
    let (around, mut offered) =
        (Surroundings { revision: &opened.revision, installed: &installed }, offered.into_iter());
    discover::load(plan.context, &opened.revision, &offers, |batch| {
        let mut arrivals = Vec::new();
        for ((offer, loaded), (id, pin)) in batch.into_iter().zip(&mut offered) {
            match loaded {
                Ok(loaded) if loaded.files.hash() == pin.hash => {
                    let findings = inspect::findings(plan.context.config, offer, &loaded, &around);
                    let item = Item { findings, ..plan.item(id, pin) };
                    arrivals.push(Arrival { item, pin: pin.clone(), files: loaded.files });
                }
                _ => left.push((id, pin)),
            }
        }
        plan.receive(arrivals)
    })?;
    Ok(left)
}
