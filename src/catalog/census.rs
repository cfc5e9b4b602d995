//! What a snapshot adds up to. It is counted once, so that a call costs what its answer does at any size.

use std::sync::Arc;

use super::{entry::Entry, zones::Zone};
use crate::text::utf16_length;

/// Of the skills that one kind of caller sees. A place is an index into the snapshot's `skills`.
#[derive(Default)]
pub struct Census {
    pub places: Vec<usize>,
    pub hot: Vec<usize>,
    /// Those in a project's zones that are not HOT.
    pub of_project: Vec<usize>,
    /// For each of the layout's zones.
    pub by_zone: Vec<usize>,
    pub disabled: usize,
    pub bytes: u64,
    /// Of every handle and description.
    pub chars: usize,
}

impl Census {
    pub(super) fn of(skills: &[Entry], zones: &[Arc<Zone>], for_model: bool) -> Self {
        let mut census = Self { by_zone: vec![0; zones.len()], ..Self::default() };
        for (place, entry) in skills.iter().enumerate().filter(|(_, entry)| entry.is_seen(for_model)) {
            census.places.push(place);
            if entry.hot {
                census.hot.push(place);
            } else if entry.zone.is_workspace() {
                census.of_project.push(place);
            }
            if let Some(rank) = zones.iter().position(|zone| Arc::ptr_eq(zone, &entry.zone)) {
                census.by_zone[rank] += 1;
            }
            census.disabled += usize::from(entry.disabled_in.is_some());
            census.bytes += entry.card.bytes;
            census.chars += utf16_length(entry.handle()) + utf16_length(&entry.card.description);
        }
        census
    }
}
