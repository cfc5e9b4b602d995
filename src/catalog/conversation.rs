//! What one conversation has been shown of the catalog, and the little that it must be told next.
//! The harness keeps each message's `Shown` beside it, so this holds no state and survives a resume.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::menu::{self, Group, Menu, Offer, Offers};
use crate::text::{escape_tags, one_line, utf16_length};

/// The most characters that the lines of one difference take.
const CHANGES_BUDGET: usize = 700;
const CHANGED_DESCRIPTION: usize = 160;
const SUGGESTED_DESCRIPTION: usize = 160;
/// Stands for the fingerprint of a skill whose name was shown without its description.
const NAME_ONLY: u32 = 0;

/// What one message of ours told the model. A harness stores it and hands it back unread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Shown {
    /// On a menu: the order of use that it was made with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub favourites: Option<Vec<String>>,
    /// A fingerprint of each description, by skill.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: BTreeMap<String, u32>,
    /// Those of them that are the host's.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub host: BTreeSet<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withdrawn: Vec<String>,
    /// How many skills the menu was said to leave out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<usize>,
    /// Whether it was the digest of memory.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub digest: bool,
}

impl Shown {
    /// All that the messages told, oldest first, as one.
    pub fn together(messages: impl IntoIterator<Item = Self>) -> Self {
        messages.into_iter().fold(Self::default(), |mut all, message| {
            all.add(message);
            all
        })
    }

    pub fn add(&mut self, message: Self) {
        for handle in &message.withdrawn {
            self.skills.remove(handle);
            self.host.remove(handle);
        }
        for (handle, fingerprint) in message.skills {
            let known = self.skills.entry(handle).or_insert(NAME_ONLY);
            *known = if fingerprint == NAME_ONLY && message.favourites.is_some() { *known } else { fingerprint };
        }
        self.host.extend(message.host);
        self.favourites = self.favourites.take().or(message.favourites);
        self.omitted = message.omitted.or(self.omitted);
        self.digest |= message.digest;
    }

    pub fn has_described(&self, handle: &str) -> bool {
        self.skills.get(handle).is_some_and(|fingerprint| *fingerprint != NAME_ONLY)
    }

    fn note(&mut self, offer: &Offer, is_described: bool) {
        self.skills.insert(offer.handle.to_owned(), if is_described { fingerprint(offer) } else { NAME_ONLY });
        self.host.extend((offer.group == Group::Host).then(|| offer.handle.to_owned()));
    }
}

fn fingerprint(offer: &Offer) -> u32 {
    (xxhash_rust::xxh3::xxh3_64(offer.description.as_bytes()) as u32).max(1)
}

pub fn shown_by(menu: &Menu, favourites: Vec<String>) -> Shown {
    let mut shown = Shown { favourites: Some(favourites), omitted: Some(menu.omitted), ..Shown::default() };
    menu.described.iter().for_each(|offer| shown.note(offer, true));
    menu.named.iter().for_each(|offer| shown.note(offer, false));
    shown
}

/// The difference between what was shown and the menu as it would be now. While the host's list is
/// not known, none of its skills is withdrawn.
pub fn changes(known: &Shown, offers: &Offers, menu: &Menu, knows_host: bool) -> Option<(String, Shown)> {
    let is_gone = |handle: &&String| offers.get(handle).is_none() && (knows_host || !known.host.contains(*handle));
    let mut shown = Shown { withdrawn: known.skills.keys().filter(is_gone).cloned().collect(), ..Shown::default() };

    let is_new = |offer: &&Offer| !known.skills.contains_key(offer.handle);
    let added = menu.described.iter().chain(&menu.named).filter(is_new);
    let promoted = menu
        .described
        .iter()
        .filter(|offer| offer.group == Group::Hot && known.skills.get(offer.handle) == Some(&NAME_ONLY));
    let described = known.skills.iter().filter(|(_, seen)| **seen != NAME_ONLY);
    let edited = described.filter_map(|(handle, seen)| offers.get(handle).filter(|offer| fingerprint(offer) != *seen));
    let news: Vec<Offer> = promoted.chain(added).copied().chain(edited).collect();

    let mut text = String::new();
    if !news.is_empty() {
        text += "New or changed:\n";
        let mut unsaid = Vec::new();
        for offer in news {
            let line = offer.line(CHANGED_DESCRIPTION);
            let fits = unsaid.is_empty() && utf16_length(&text) + utf16_length(&line) <= CHANGES_BUDGET;
            shown.note(&offer, fits);
            if fits { text += &line } else { unsaid.push(offer) }
        }
        // The host's skills cannot be searched for, so their names come first.
        unsaid.sort_by_key(|offer| offer.group != Group::Host);
        text += &names("Also", unsaid.iter().map(|offer| offer.name()));
    }
    text += &names("No longer available", shown.withdrawn.iter().map(|handle| escape_tags(&one_line(handle))));
    if known.omitted != Some(menu.omitted) && (knows_host || known.host.is_empty()) {
        shown.omitted = Some(menu.omitted);
        text.extend((menu.omitted > 0).then(|| menu::more_line(menu.omitted)));
    }
    (!text.is_empty()).then(|| (format!("<skill_menu_update>\n{text}</skill_menu_update>"), shown))
}

/// One line of as many names as the budget holds, or nothing if there are none.
fn names(label: &str, names: impl ExactSizeIterator<Item = String>) -> String {
    let (count, mut used) = (names.len(), 0);
    let fitting: Vec<String> = names
        .take_while(|name| {
            used += utf16_length(name) + 2;
            used <= CHANGES_BUDGET
        })
        .collect();
    match count - fitting.len() {
        _ if count == 0 => String::new(),
        0 => format!("{label}: {}\n", fitting.join(", ")),
        rest => format!("{label}: {} and {rest} more; skill_search has the current ones.\n", fitting.join(", ")),
    }
}

pub fn suggestions(offers: &[Offer]) -> Option<(String, Shown)> {
    let mut shown = Shown::default();
    offers.iter().for_each(|offer| shown.note(offer, true));
    let lines: String = offers.iter().map(|offer| offer.line(SUGGESTED_DESCRIPTION)).collect();
    (!offers.is_empty()).then(|| {
        (format!("<skill_suggestions>\nIf one fits the request, load it:\n{lines}</skill_suggestions>"), shown)
    })
}

/// The words after a `/` that stands at the start or after white space, as DSH reads them.
pub fn invoked_names(message: &str) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let names = message.split_whitespace().filter_map(|word| word.strip_prefix('/'));
    names.filter(|name| !name.is_empty() && seen.insert(*name)).take(64).collect()
}
