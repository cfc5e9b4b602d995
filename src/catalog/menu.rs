//! The menu that a model is shown: as much of the catalog as a budget of characters holds.

use std::collections::HashMap;

use super::{entry::Entry, snapshot::Snapshot};
use crate::text::{escape_tags, one_line, shorten, utf16_length as length};

const HEAD: &str = "<skill_menu>\nWhen a task matches a skill, or the user names one, load it with the skill tool first and follow it.\n";
const FOOT: &str = "</skill_menu>";
const NAMES_HEAD: &str = "By name only (skill_search describes them): ";
/// A catalog of up to this many keeps every name that fits, even if not all do.
const ALWAYS_NAMED: usize = 200;
/// How many of the most used skills are favoured.
const FAVOURITES: usize = 12;
/// A description cut shorter than this says too little to be worth its room.
const SHORTEST_DESCRIPTION: usize = 48;
const LONGEST_SHORTENED: usize = 500;
/// How much longer a favoured skill's description stays than the others'.
const FAVOUR: usize = 3;
/// What a menu that leaves descriptions out keeps free for suggestions, as a share of the budget.
const SUGGESTION_SHARE: usize = 10;

/// In the menu's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Hot,
    Project,
    /// One of the most used.
    Used,
    /// The host's own. Our search cannot find these, so the menu is their only way in.
    Host,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Offer<'a> {
    pub handle: &'a str,
    pub description: &'a str,
    pub group: Group,
}

impl<'a> Offer<'a> {
    pub fn of(entry: &'a Entry, group: Group) -> Self {
        Self { handle: entry.handle(), description: &entry.card.description, group }
    }

    /// Its line, with at most `cap` characters of description.
    pub fn line(&self, cap: usize) -> String {
        // Twice the cap is ample for the white space that is about to go.
        let description = one_line(&shorten(self.description, cap.saturating_mul(2)));
        format!("- {}: {}\n", self.name(), escape_tags(&shorten(&description, cap)))
    }

    pub fn name(&self) -> String {
        escape_tags(&self.handle.replace(char::is_control, " "))
    }
}

#[derive(Debug, Default)]
pub struct Menu<'a> {
    pub text: String,
    pub described: Vec<Offer<'a>>,
    pub named: Vec<Offer<'a>>,
    /// How many are not there at all.
    pub omitted: usize,
}

/// The ids of the most used skills, most used first.
pub fn favourites(snapshot: &Snapshot, uses: &HashMap<String, u64>) -> Vec<String> {
    let offered = snapshot.by_use(uses).into_iter().filter(|(entry, _)| entry.is_offered());
    offered.take(FAVOURITES).map(|(entry, _)| entry.id.clone()).collect()
}

/// What a model may be offered: our skills, and those that its host has from elsewhere.
pub struct Offers<'a> {
    snapshot: &'a Snapshot,
    /// By name.
    host: Vec<Offer<'a>>,
}

impl<'a> Offers<'a> {
    /// `host` holds names and descriptions.
    pub fn new(snapshot: &'a Snapshot, host: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut host: Vec<_> = host.filter(|(name, _)| snapshot.named(name).is_empty()).collect();
        host.sort_unstable();
        host.dedup_by_key(|(name, _)| *name);
        let offer = |(handle, description)| Offer { handle, description, group: Group::Host };
        Self { snapshot, host: host.into_iter().map(offer).collect() }
    }

    pub fn count(&self) -> usize {
        self.snapshot.census(true).places.len() + self.host.len()
    }

    /// The offer that goes by this handle. Its group tells only whether it is the host's.
    pub fn get(&self, handle: &str) -> Option<Offer<'a>> {
        if let Ok(at) = self.host.binary_search_by_key(&handle, |offer| offer.handle) {
            return Some(self.host[at]);
        }
        let has_it = |entry: &&Entry| entry.is_offered() && entry.handle() == handle;
        let named = self.snapshot.named(handle).iter().find(has_it);
        named
            .or_else(|| self.snapshot.listed_with_id(handle).filter(has_it))
            .map(|entry| Offer::of(entry, Group::Other))
    }

    /// What a menu of our every name and description in full would cost.
    pub fn full_length(&self) -> usize {
        let census = self.snapshot.census(true);
        let lines = census.chars + census.places.len() * "- : \n".len();
        if lines == 0 { 0 } else { HEAD.len() + lines + FOOT.len() }
    }

    pub fn menu(&self, favourites: &[String], budget: usize) -> Menu<'a> {
        let (snapshot, census) = (self.snapshot, self.snapshot.census(true));
        let is_plain = |entry: &&Entry| entry.is_offered() && !entry.hot && !entry.zone.is_workspace();
        let mut used: Vec<&Entry> = Vec::new();
        for entry in favourites.iter().filter_map(|id| snapshot.listed_with_id(id)).filter(is_plain) {
            used.extend((!used.contains(&entry)).then_some(entry));
        }
        let others = snapshot.at(&census.places).filter(is_plain).filter(|entry| !favourites.contains(&entry.id));
        let in_order = (snapshot.at(&census.hot).map(|entry| Offer::of(entry, Group::Hot)))
            .chain(snapshot.at(&census.of_project).map(|entry| Offer::of(entry, Group::Project)))
            .chain(used.into_iter().map(|entry| Offer::of(entry, Group::Used)))
            .chain(self.host.iter().copied())
            .chain(others.map(|entry| Offer::of(entry, Group::Other)));
        // Those that follow could not be in any menu, as the names before them overflow it already.
        let (mut leading, mut names) = (Vec::new(), 0);
        for offer in in_order {
            if names > budget {
                break;
            }
            names += length(offer.handle);
            leading.push(offer);
        }
        render(&leading, self.count(), budget)
    }
}

/// The richest menu that fits, of `count` offers of which these are the first. The same offers and budget give the same bytes.
pub fn render<'a>(offers: &[Offer<'a>], count: usize, budget: usize) -> Menu<'a> {
    if offers.is_empty() {
        return Menu::default();
    }
    let favoured = offers.partition_point(|offer| offer.group != Group::Other);
    let draft = |described, named, cap| Draft { offers, count, described, named, cap };
    let all = offers.len();
    let with_room = budget - budget / SUGGESTION_SHARE;
    let in_full = draft(all, all, usize::MAX / FAVOUR).fit(budget);
    let shortened = || largest(SHORTEST_DESCRIPTION, LONGEST_SHORTENED, |cap| draft(all, all, cap).fit(budget));
    // Favoured descriptions shorten, and only then are given up, last first.
    let by_name = |named: usize, room: usize| {
        let described = favoured.min(named);
        let shortest = SHORTEST_DESCRIPTION.div_ceil(FAVOUR);
        largest(shortest, LONGEST_SHORTENED / FAVOUR, |cap| draft(described, named, cap).fit(room))
            .or_else(|| largest(0, described, |described| draft(described, named, shortest).fit(room)))
    };
    let all_named = || {
        by_name(all, with_room).or_else(|| {
            largest(if count <= ALWAYS_NAMED { favoured } else { all }, all, |named| draft(0, named, 0).fit(budget))
        })
    };
    // A large catalog gets a small menu, unless the favoured skills' names alone need more.
    let favoured_only = || {
        by_name(favoured, budget * 2 / 5).or_else(|| largest(0, favoured, |named| draft(0, named, 0).fit(with_room)))
    };
    let only_the_count =
        || Menu { text: format!("<skill_menu>\n{}{FOOT}", more_line(count)), omitted: count, ..Menu::default() };
    in_full.or_else(shortened).or_else(all_named).or_else(favoured_only).unwrap_or_else(only_the_count)
}

/// The first `described` offers with descriptions, and the rest of the first `named` by name.
struct Draft<'a, 'b> {
    offers: &'b [Offer<'a>],
    count: usize,
    described: usize,
    named: usize,
    cap: usize,
}

impl<'a> Draft<'a, '_> {
    /// Gives up as soon as it is over, so that a try costs no more than the budget.
    fn fit(&self, budget: usize) -> Option<Menu<'a>> {
        let (described, named) = self.offers[..self.named].split_at(self.described);
        let omitted = self.count - self.named;
        let lines = described.iter().map(|offer| {
            offer.line(if offer.group < Group::Host { self.cap * FAVOUR } else { self.cap.max(SHORTEST_DESCRIPTION) })
        });
        let names = named.iter().enumerate().map(|(index, offer)| {
            [
                if index == 0 { NAMES_HEAD } else { ", " },
                &offer.name(),
                if index + 1 == named.len() { "\n" } else { "" },
            ]
            .concat()
        });
        let ending = (omitted > 0).then(|| more_line(omitted)).into_iter().chain([FOOT.to_owned()]);
        let (mut text, mut room) = (String::new(), budget);
        for part in std::iter::once(HEAD.to_owned()).chain(lines).chain(names).chain(ending) {
            room = room.checked_sub(length(&part))?;
            text += &part;
        }
        Some(Menu { text, described: described.to_vec(), named: named.to_vec(), omitted })
    }
}

pub(super) fn more_line(omitted: usize) -> String {
    format!("{omitted} more skills are not listed. Before a specialised task, look for one with skill_search.\n")
}

/// What `attempt` gives for the largest number from `low` to `high` at which it succeeds.
fn largest<T>(mut low: usize, mut high: usize, attempt: impl Fn(usize) -> Option<T>) -> Option<T> {
    let mut best = attempt(low)?;
    while low < high {
        let middle = (low + high).div_ceil(2);
        match attempt(middle) {
            Some(result) => (best, low) = (result, middle),
            None => high = middle - 1,
        }
    }
    Some(best)
}
