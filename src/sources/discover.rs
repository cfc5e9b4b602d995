//! Finding the skills of a revision at any depth, and reading their files.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use super::{
    Context, MARKER,
    adapters::{ADAPTERS, Adapter, STANDARD},
    files::{File, Files},
    is_within, join,
    revision::{Listing, Node, Revision, is_safe_name},
    split,
};
use crate::{
    error::{Code, Error, Result},
    skill::{self, Document, Flaw, find::is_tool_folder},
    text,
};

/// About how much of a source is in memory at once.
const BATCH_BYTES: u64 = 32 << 20;

/// A skill that a source has.
pub struct Offer {
    /// Its folder in the source; empty for the root.
    pub path: String,
    pub name: String,
    /// An error if it would not load.
    pub description: Result<String>,
    adapter: Option<&'static dyn Adapter>,
}

/// An offer's files, as they are installed.
pub struct Loaded {
    pub files: Files,
    pub omitted: Vec<(String, &'static str)>,
}

impl Offer {
    pub fn adapter(&self) -> &'static str {
        self.adapter.map_or(STANDARD, Adapter::name)
    }

    /// The source's own name for the folder, so that `../sibling` still leads somewhere.
    pub fn folder_name(&self) -> &str {
        let names = [split(&self.path).1, &self.name].map(|name| name.trim_start_matches('.'));
        names.into_iter().find(|name| is_safe_name(name) && !is_tool_folder(name)).unwrap_or("skill")
    }
}

/// Every folder that holds a skill, by path, also inside another. `root_name` names a nameless one at the root.
pub fn offers(context: &Context, revision: &Revision, root_name: &str) -> Result<BTreeMap<String, Offer>> {
    let mut found = BTreeMap::new();
    for path in revision.nodes.keys() {
        let (folder, name) = split(path);
        let adapter = ADAPTERS.iter().copied().find(|one| name == one.manifest() && one.claims(revision, folder));
        let is_wanted = (adapter.is_some() || (name.eq_ignore_ascii_case(MARKER) && !found.contains_key(folder)))
            && !folder.split('/').any(|part| is_tool_folder(part) || !(folder.is_empty() || is_safe_name(part)))
            && !ADAPTERS.iter().any(|adapter| adapter.skips(revision, folder));
        if is_wanted {
            let file = match revision.file(path) {
                Some((size, key)) if size <= skill::MAX_BYTES => Ok((size, key)),
                Some(_) => Err(Error::new(Code::TooLarge, format!("{path} is over the limit of 8 MiB"))),
                None => Err(Error::new(Code::OutsideSkill, format!("{path} is a link that leaves the source"))),
            };
            found.insert(folder, (path, adapter, file));
        }
    }
    let (found, mut offers) = (Vec::from_iter(found), BTreeMap::new());
    for batch in batches(found, |(_, (_, _, file))| file.as_ref().map_or(0, |(size, _)| *size)) {
        let keys: Vec<&str> = batch.iter().filter_map(|(_, (_, _, file))| Some(file.as_ref().ok()?.1)).collect();
        let contents = revision.read(context, &keys)?;
        let contents: HashMap<String, _> = keys.into_iter().map(String::from).zip(contents).collect();
        offers.par_extend(batch.into_par_iter().map(|(folder, (path, adapter, file))| {
            let fallback = if folder.is_empty() { root_name } else { split(folder).1 };
            let read = file.and_then(|(_, key)| {
                let broken = |flaw: Flaw| Error::new(Code::Damaged, format!("{path}: {flaw}"));
                let mut text = text::decode(&contents[key]).map_err(|error| broken(error.into()))?;
                if let Some(adapter) = adapter {
                    text = adapter.frontmatter(&text)?.into();
                }
                Document::parse(&text, fallback).map(|document| (document.name, document.description)).map_err(broken)
            });
            let name = read.as_ref().map_or(fallback, |(name, _)| name).to_owned();
            let offer = Offer { path: folder.to_owned(), name, description: read.map(|(_, text)| text), adapter };
            (offer.path.clone(), offer)
        }));
        revision.remember(contents);
    }
    Ok(offers)
}

/// The skills at or below a folder, or linked from there. One inside another is that skill's file, and a copy of
/// another is none.
pub fn distinct<'a>(revision: &Revision, offers: &'a BTreeMap<String, Offer>, folder: &str) -> Vec<&'a Offer> {
    let folder = &revision.resolve(folder).unwrap_or_else(|| folder.to_owned());
    let is_skill = |path: &str| is_within(path, folder) && offers.get(path).is_some_and(|one| one.description.is_ok());
    let is_nested =
        |path: &str| !path.is_empty() && (is_skill("") || path.match_indices('/').any(|(at, _)| is_skill(&path[..at])));
    let mut found: Vec<&Offer> =
        offers.values().filter(|offer| is_within(&offer.path, folder) && !is_nested(&offer.path)).collect();
    let links = revision.below(folder).filter(|(_, node)| matches!(node, Node::Link(_)));
    let links = links.map(|(relative, _)| join(folder, relative)).filter(|link| !is_nested(link));
    let linked: HashSet<String> = links.filter_map(|link| revision.resolve(&link)).collect();
    found.extend(linked.iter().filter(|path| !is_within(path, folder)).filter_map(|path| offers.get(path)));
    // Repositories copy a skill into each host's hidden folder. The plainest path stands for them all.
    found.sort_by_key(|offer| (&offer.name, join("/", &offer.path).contains("/."), offer.path.len()));
    let mut kept = Vec::new();
    for namesakes in found.chunk_by(|left, right| left.name == right.name) {
        let mut seen = HashSet::new();
        kept.extend(namesakes.iter().filter(|offer| namesakes.len() == 1 || seen.insert(identity(revision, offer))));
    }
    kept.sort_by_key(|offer: &&Offer| &offer.path);
    kept
}

fn identity<'a>(revision: &'a Revision, offer: &Offer) -> Vec<(&'a str, String)> {
    let content = |relative: &str, node: &Node| match (revision.file(&join(&offer.path, relative)), node) {
        (Some((_, key)), _) => revision.fingerprint(key),
        (None, Node::Link(_)) => revision.resolve(&join(&offer.path, relative)).unwrap_or_default(),
        _ => String::new(),
    };
    revision.below(&offer.path).map(|(relative, node)| (relative, content(relative, node))).collect()
}

/// Reads the offers' files a batch at a time. A skill that cannot be had does not stop the others.
pub fn load<'a>(
    context: &Context,
    revision: &Revision,
    offers: &[&'a Offer],
    mut take: impl FnMut(Vec<(&'a Offer, Result<Loaded>)>) -> Result<()>,
) -> Result<()> {
    let list = |offer: &Offer| {
        let mut listing = Listing::default();
        offer.description.as_ref().map_err(Error::clone)?;
        revision.list(&offer.path, "", &mut listing)?;
        offer.adapter.map(|adapter| adapter.borrow(revision, &mut listing)).transpose()?;
        Ok(listing)
    };
    let listed: Vec<(&Offer, Result<Listing>)> = offers.iter().map(|offer| (*offer, list(offer))).collect();
    for batch in batches(listed, |(_, listing)| listing.as_ref().map_or(0, |listing| listing.bytes)) {
        let listings = batch.iter().filter_map(|(_, listing)| listing.as_ref().ok());
        let keys: Vec<&str> = listings.flat_map(|listing| listing.files.iter().map(|file| file.key)).collect();
        let mut contents = revision.read(context, &keys)?.into_iter();
        let filled: Vec<_> = batch
            .into_iter()
            .map(|(offer, listing)| {
                let count = listing.as_ref().map_or(0, |listing| listing.files.len());
                (offer, listing, contents.by_ref().take(count).collect::<Vec<_>>())
            })
            .collect();
        let loaded = filled.into_par_iter().map(|(offer, listing, contents)| {
            let loaded = listing.and_then(|Listing { files, omitted, .. }| {
                let files = files.into_iter().zip(contents);
                let by_path = files.map(|(file, bytes)| (file.path, File::new(bytes, file.executable))).collect();
                let mut files = Files { by_path, litter: Vec::new() };
                offer.adapter.map(|adapter| adapter.finish(&mut files)).transpose()?;
                Ok(Loaded { files, omitted })
            });
            (offer, loaded)
        });
        take(loaded.collect())?;
    }
    Ok(())
}

fn batches<T>(items: Vec<T>, size: impl Fn(&T) -> u64) -> Vec<Vec<T>> {
    let (mut batches, mut bytes): (Vec<Vec<T>>, _) = (Vec::new(), 0);
    for item in items {
        bytes += size(&item);
        match batches.last_mut().filter(|_| bytes <= BATCH_BYTES) {
            Some(batch) => batch.push(item),
            None => {
                bytes = size(&item);
                batches.push(vec![item]);
            }
        }
    }
    batches
}
