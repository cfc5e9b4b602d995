//! Telling a skill that has moved within its source from one that is gone.

use std::collections::HashMap;

use super::{
    discover::{self, Offer},
    install::Opened,
    is_within,
    plan::Plan,
    registry::Pin,
};
use crate::skill::Document;

/// The id that each skill is installed under, by the path that it has moved to.
pub type Moves = HashMap<String, String>;

/// A skill has moved if its path is gone and exactly one other skill, which the user has not declined, has its name.
pub fn find<'a>(plan: &Plan, opened: &Opened, ids: impl IntoIterator<Item = &'a String>) -> Moves {
    let mut named: HashMap<&str, (Vec<_>, Vec<&Offer>)> = HashMap::new();
    for (id, pin) in ids.into_iter().filter_map(|id| plan.pins.skills.get_key_value(id)) {
        if !opened.offers.contains_key(&pin.path) {
            named.entry(&pin.name).or_default().0.push((id, pin));
        }
    }
    let Some(source) = plan.pins.sources.get(&opened.address.name).filter(|_| !named.is_empty()) else {
        return Moves::new();
    };
    for offer in discover::distinct(&opened.revision, &opened.offers, "") {
        let is_free = !source.passed_over.contains(&offer.path) && !plan.pins.skills.contains_key(&opened.id_of(offer));
        if let Some((_, offers)) = named.get_mut(offer.name.as_str()).filter(|_| is_free && offer.description.is_ok()) {
            offers.push(offer);
        }
    }
    let moved = named.values().filter_map(|(gone, offers)| {
        let [(id, pin)] = gone[..] else { return None };
        // Outside the folders that were installed from, a namesake such as a translation may always have been there.
        let is_same = |offer: &&&Offer| {
            source.subfolders.iter().any(|folder| is_within(&offer.path, folder))
                || description(plan, pin).as_ref() == offer.description.as_ref().ok()
        };
        let [offer] = offers.iter().filter(is_same).collect::<Vec<_>>()[..] else { return None };
        Some((offer.path.clone(), id.clone()))
    });
    moved.collect()
}

/// As the source gave it.
fn description(plan: &Plan, pin: &Pin) -> Option<String> {
    let text = plan.base(pin)?.marker()?.1.text()?;
    Document::parse(&text, &pin.name).ok().map(|document| document.description)
}
