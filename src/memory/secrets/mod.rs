//! Finding secrets and personal details in text, and telling them from ordinary technical text.

mod assigned;
mod bare;
mod candidate;
mod code;
mod headed;
mod patterns;
mod rule;
#[cfg(test)]
mod tests;

use std::ops::Range;

use patterns::{CONTACTS, SECRETS};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SecretKind")]
pub enum Kind {
    PrivateKey,
    Token,
    Password,
    CardNumber,
    IdNumber,
}

/// In order, and none overlapping another. `title` is what stands over the text, if anything does.
pub fn find(title: &str, text: &str) -> Vec<(Kind, Range<usize>)> {
    let lower = text.to_ascii_lowercase();
    let each = SECRETS.iter().flat_map(|(kind, rule)| rule.find(text, &lower).into_iter().map(|range| (*kind, range)));
    let mut found: Vec<_> = each.chain(headed::find(title, text)).collect();
    found.sort_by_key(|(_, range)| range.start);
    found.dedup_by(|(_, later), (_, earlier)| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    found
}

/// Whether it holds an email address or a phone number.
pub fn has_contact(text: &str) -> bool {
    CONTACTS.iter().any(|rule| !rule.find(text, text).is_empty())
}
